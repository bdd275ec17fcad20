#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# dump, maps and shared on files that were joined with cat: all is read, or they say so.
# shellcheck disable=SC2002 # cat makes the input a pipe

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

cp "$PERFMIRROR_FIXTURES"/*.data "$PERFMIRROR_FIXTURES"/perf/*.data .
set -- format-1 format-1-pipe two-events tracepoint-pipe zstd-7.3

for name; do
	perfmirror dump --tod -i "$name.data" >"$name.txt" 2>/dev/null
done
for first; do
	for second; do
		cat "$first.txt" "$second.txt" >expected
		cat "$first.data" "$second.data" >joined
		{
			[ -s "$first.txt" ] && [ -s "$second.txt" ] || echo "one shows no record"
			{ perfmirror dump --tod -i joined || echo failed; } | cmp - expected
			{ cat joined | perfmirror dump --tod || echo failed; } | cmp - expected
		} 2>&1 | grep -v 'does not tell the time of day' >wrong
		check_eq "$first and $second, as a file and from a pipe" "" "$(cat wrong)"
	done
done

# span FILE: its first and last time.
span()
{
	perfmirror dump --stats --json -i "$1" | jq -r '.first_time, .last_time'
}

cat format-1-group.data format-1.data format-1-pipe.data >joined
check_eq "each file is a run" 3 "$(perfmirror dump --stats --json -i joined | jq .runs)"
check_same "the times span them all" \
	"$(for name in format-1-group format-1 format-1-pipe; do span $name.data; done |
		sort -n | sed -n '1p; $p')" "$(span joined)"

perfmirror dump -i format-1.data | awk '/MMAP2/ { pid = $2; time = $4 } END { print pid, time }' >last
read -r pid time <last
alone=$(perfmirror maps -i format-1.data --pid "$pid" --at "$time" 2>&1)
check_match "maps has an answer for one file" ' r-xp ' "$alone"
check_same "and the same after a file with later times" "$alone" \
	"$(cat format-1-group.data format-1.data | perfmirror maps --pid "$pid" --at "$time" 2>&1)"
cat format-1.data format-1.data >twice
ends "two runs with that pid and time get a warning" 0 "several runs may have had process $pid" \
	perfmirror maps -i twice --pid "$pid" --at "$time"

sharers()
{
	perfmirror shared --json 2>/dev/null | jq '.pids[]' | sort -u
}
check_eq "shared lists the processes of the second file too" "" \
	"$(cat tracepoint-pipe.data format-1.data | sharers >both
		cat format-1.data | sharers >one
		[ -s one ] || echo none
		comm -23 one both)"

# after NAME STATUS REGEX FIRST: FIRST, and then standard input.
after()
{
	cat "$4" - >joined
	ends "$1" "$2" "$3" perfmirror dump -i joined
}

size=$(wc -c <format-1.data)
echo junk >junk
after "stray bytes after a file of ours" 0 "ends in 5 bytes that no recording" format-1.data <junk
after "and after one of perf's" 0 "ends in 5 bytes that no recording" two-events.data <junk
head -c 50 two-events.data >short
after "a second file that ends in its header" 1 "truncated.*starts at offset $size" format-1.data <short
check_same "still gives the first" "$(cat "$PERFMIRROR_FIXTURES/format-1.txt")" "$(cat out)"
printf '2ELIFREP\0\0\0\0\0\0\0\150' >swapped
after "one of the other byte order" 1 "other byte order" format-1-pipe.data <swapped
after "a file after that of a killed perf" 0 "unfinished.*offset 4352" killed.data <format-1.data
check_same "is read too" \
	"$(perfmirror dump -i killed.data 2>/dev/null && perfmirror dump -i format-1.data)" "$(cat out)"
head -c -8 two-events.data >short
after "a file after one that lacks its end" 1 "another recording at offset $(wc -c <short)" \
	short <format-1.data
tap_done
