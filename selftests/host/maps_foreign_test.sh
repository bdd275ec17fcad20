#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# maps and shared on other people's perf.data files, with stock perf as the reference.

# shellcheck source=../lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

if [ -z "${PERFMIRROR_PERF_DATA-}" ]; then
	skip "other people's files" "PERFMIRROR_PERF_DATA is not set"
	tap_done
fi

# "pid time ip file" for the first sample of each process in each file, up to eight.
perf_places()
{
	perf script -f -i "$1" --no-itrace -G --ns -F pid,time,ip,dso 2>/dev/null |
		awk '$4 ~ /^\(\// && $4 !~ /\.ko|vmlinux|^\(\/tmp\/perf-/ && !seen[$1 $4]++ {
			print $1, $2, $3, substr($4, 2, length($4) - 2) }' | head -n 8
}

# our_places FILE: the same for the places on standard input.
our_places()
{
	while read -r pid time ip _; do
		echo "$pid $time $ip $(perfmirror maps -i "$1" --pid "$pid" --at "$time" \
			--addr "$ip" 2>/dev/null | sed -n '1s/.* of //p')"
	done
}

for file in "$PERFMIRROR_PERF_DATA"/perf.data.*; do
	name=${file##*/perf.data.}
	check "$name: shared reads it" perfmirror shared -i "$file"
	perf_places "$file" | tee -a all_places >places
	[ ! -s places ] ||
		check_same "$name: samples are in perf's files" "$(cat places)" "$(our_places "$file" <places)"
done
check "there were samples to look up" [ -s all_places ]

# perf became echo by an exec without a flag, and has its EXIT twice.
file=$PERFMIRROR_PERF_DATA/perf.data.singleprocess-3.4
check_eq "Linux 3.4: one process" echo "$(perfmirror tree --json -i "$file" | jq -r .comm)"
check_eq "Linux 3.4: only its last program's mappings" \
	"/lib64/libc-2.15.so /lib64/ld-2.15.so /bin/echo [vdso]" \
	"$(perfmirror maps --json -i "$file" -p 4337 2>/dev/null | jq -r '.mappings[].filename' | xargs)"
tap_done
