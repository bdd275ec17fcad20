#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Stock perf makes the right profile of our samples, and the right totals of our groups.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

FAULTS=10000
if [ "${PERFMIRROR_SLOW-}" = 1 ]; then
	frequency=400 seconds=8
else
	frequency=1500 seconds=3
fi

# report PERF OPTION...: leaves the lines with figures in the file out.
report()
{
	report_perf=$1
	shift
	run "$report_perf" report --stdio "$@"
	check_eq "$report_perf report $*: silent" "0 " "$status $(cat err)"
	sed -i '/^#/d; /^$/d' out
}

perfmirror record -q -o split.data -e cpu-clock -F $frequency -g -- profile_load split $seconds
report perf -i split.data --no-children -g none -n --sort dso,sym
check_match "a symbol of the program" 'profile_load +\[\.\] seventy' "$(cat out)"
check_match "a symbol of a library" 'libc\.so\.6 +\[\.\] rand_r' "$(cat out)"
check_match "a symbol of a dlopened library" 'plugin\.so +\[\.\] plugin_work' "$(cat out)"
check_match "a symbol of the kernel" 'kallsyms\] +\[k\] [a-z_]' "$(cat out)"
check_match "70 to 30, within 5 points" '^(6[5-9]|7[0-4])\.' \
	"$(awk '/ seventy/ { a = $2 } / thirty/ { b = $2 } END { printf "%.1f", 100 * a / (a + b) }' out)"

shorten_kallsyms

# The neighbour takes faults too, on the same CPUs.
profile_load faults 100000000 &
neighbour=$!
perfmirror record -q -o group.data -F $frequency -e '{cpu-clock,page-faults,page-faults}:S' \
	-- profile_load faults $FAULTS
stop $neighbour

for perf in perf perf-latest; do
	report $perf -i group.data --group --fields period,comm
	check_eq "$perf: each thread's faults are its own, by both twins" "ok ok ok ok" \
		"$(awk -v n=$FAULTS 'function near(x) { return x >= n && x < 1.002 * n }
			/faulter/ { print near($2) && near($3) ? "ok" : $0 }' out | xargs)"
	# A sample can fall between the increments of the two page-faults counters. The next
	# sample evens that out, so only each thread's last one leaves a difference.
	check_eq "$perf: the twins agree" ok "$(awk -v threads=5 '{ a += $2; b += $3 }
		END { print (a && a - b <= threads && b - a <= threads) ? "ok" : a " " b }' out)"
done

# kinds EVENT: the processor modes that its samples have, 1 for kernel and 2 for user.
kinds()
{
	perfmirror trace -q --json -F 200 -e "$1" -- spinner kernel 100 spin 100 2>/dev/null |
		sed -n 's/.*"SAMPLE".*"misc":\([0-9]\).*/\1/p' | sort -u | xargs
}
check_eq ":u and :k" "2, 1" "$(kinds cpu-clock:u), $(kinds cpu-clock:k)"

# perf swaps the counters of sibling threads at a switch, so each is to run until it is done.
perfmirror record -q -o count.data -e page-faults:u -c 100 -- \
	taskset 1 chrt -f 1 profile_load faults 1000
check_match "-c gives one sample in so many events" '^4[0-2]$' "$(count count.data SAMPLE)"

# samples_like_perf EVENT: it is sampled if perf can sample it here, and refused if not.
samples_like_perf()
{
	rm -f ran
	# Without a PMU, perf fails or falls back to a clock, which the file then names.
	if perf record -q -N -B --no-bpf-event -o perf.data -e "$1" -- true 2>/dev/null &&
		perf evlist -i perf.data | grep -q "$1"; then
		run perfmirror record -q -o event.data -e "$1" -- profile_load faults $FAULTS
		check_match "$1: perf can sample it, and so can we" '^0 [1-9]' \
			"$status $(count event.data SAMPLE)"
	else
		ends "$1: perf cannot sample it, and cpu-clock is suggested" 1 \
			'no hardware counter.*cpu-clock' perfmirror record --sampler module -e "$1" -- touch ran
		check "and the command has not run" test ! -e ran
		ends "$1: by default, it is taken" 0 'cannot count cycles' \
			perfmirror record -B -o event.data -e "$1:u" -- profile_load faults $FAULTS
		check "and named in the file" has event.data 'SAMPLE cpu-clock:u '
	fi
}
with_slow_interrupts samples_like_perf cycles
samples_like_perf page-faults
tap_done
