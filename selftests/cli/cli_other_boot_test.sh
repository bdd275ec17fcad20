#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What one run says of the kernel's code does not name the samples of a run that is appended.
# The earlier run gets made-up files in /proc, as if the kernel had been somewhere else.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

cat /proc/kallsyms >symbols
text=$(grep -m 1 -E ' _s?text$' symbols)
address=${text%% *}
end=$(grep -m 1 -F ' _etext' symbols)
cp "$(command -v spinner)" earlier
cp earlier later

# is_right ADDRESS SYMBOL: whether kallsyms has that as the last one up to there.
is_right()
{
	# Sorting all the kernel's text is slow, so try the nearest 64 KiB first.
	for prefix in "${1%????}" "${1%??????}"; do
		{ grep "^$prefix" symbols; echo "$1 ~"; } | LC_ALL=C sort | sed '/~$/,$d' >below
		[ ! -s below ] || break
	done
	grep -q "^$(tail -n 1 below | cut -d' ' -f1) . $2$" below
}

# commonest COMM: the address, symbol and map of most of its samples.
commonest()
{
	awk -v comm="$1" '$1 == comm { print $2, $3, $4 }' samples | sort | uniq -c | sort -rn |
		awk 'NR == 1 { print $2, $3, $4 }'
}

echo 00000000-0000-0000-0000-000000000000 >boot_id
printf '%s%08x %s\n' "${address%????????}" $((0x${address#????????} - 0x200000)) "${text#* }" >kallsyms
record="perfmirror record -q -N -A -e cpu-clock:k -F 500 -o a.data --"
unshare -m sh -ec "mount --bind boot_id /proc/sys/kernel/random/boot_id
	mount --bind kallsyms /proc/kallsyms
	$record ./earlier kernel 100"
$record ./later kernel 100
for perf in perf perf-latest; do
	$perf script -i a.data -F comm,ip,sym,dso >samples
	# shellcheck disable=SC2046 # its words
	check "$perf: the later boot has the right names" is_right $(commonest later)
	# The modules, which lie outside the kernel's text, have not moved and keep their names.
	check_eq "$perf: the earlier boot has none" "[unknown]" \
		"$(awk -v from="x$address" -v to="x${end%% *}" \
			'$1 == "earlier" && "x" $2 >= from && "x" $2 < to { print $3 }' samples | sort -u)"
done
tap_done
