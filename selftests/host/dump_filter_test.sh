#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# dump's filters and --stats, on a recording with a counter group, and the spelling of -e.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

dump()
{
	perfmirror dump -i "$PERFMIRROR_FIXTURES/format-1-group.data" "$@"
}

dump >all.txt
dump --json >all.json
check_same "--type, in any case and with perf's prefix, keeps the names" \
	"$(grep -E 'PERF_RECORD_(EXIT|MMAP2)' all.txt)" "$(dump --type exit --type PERF_RECORD_MMAP2)"
check_same "--pid" "$(jq -c 'select(.pid == 4002 or .sample_pid == 4002)' all.json)" \
	"$(dump --json --pid 4002 | jq -c .)"
check_eq "--pid and --type together" "sh stamp first" \
	"$(dump --json --pid 4000 --type COMM | jq -r .comm | xargs)"
check_same "--stats --json" "$(jq -cs 'group_by(.type) | map({(.[0].type): length}) | add' all.json)" \
	"$(dump --stats --json | jq -c .types)"
check_match "--stats" "^$(wc -l <all.txt) records in 1 run, .* 0 lost" "$(dump --stats)"
check_same "--tod follows the time zone" "$(TZ=UTC-24 dump --tod --type COMM | cut -c 42-60)" \
	"$(TZ=UTC dump --tod --type COMM | cut -c 42-60)"
check "which moves the date" test "$(TZ=UTC-24 dump --tod)" != "$(TZ=UTC dump --tod)"
check_same "--comm" "$(grep '^ *stamp ' all.txt)" "$(dump --comm stamp)"

# perf script's --time chooses only among the samples.
times_in()
{
	grep -Eo '[0-9]+\.[0-9]{9}:' | uniq | xargs
}
# shellcheck disable=SC2046 # a list of words
set -- $(dump --type SAMPLE | times_in | tr -d :)
for range in "$2,$4" ",$3" "$3," "$1,$1 $3,$4"; do
	check_same "--time $range is perf script's" \
		"$(perf script -f -i "$PERFMIRROR_FIXTURES/format-1-group.data" --ns -F time \
			--time "$range" 2>&1 | times_in)" "$(dump --type SAMPLE --time "$range" | times_in)"
done
check_same "and includes both ends" "$2: $3: $4:" "$(dump --type SAMPLE --time "$2,$4" | times_in)"
ends "a range that ends before it starts" 2 "bad value '2,1' for --time" dump --time 2,1
ends "an unknown type" 2 "no type 'MMAP3'" dump --type MMAP3
ends "a bad pid" 2 "bad value 'x' for --pid" dump --pid x

# bad_event TEXT REGEX
bad_event()
{
	ends "-e '$1'" 2 "$2" perfmirror record --sampler=module -e "$1" -- true
}
bad_event page-fault "nearest: page-faults"
bad_event CPU_CLOCK "nearest: cpu-clock"
bad_event instr "nearest: .*instructions"
bad_event '{cpu-clock,cs' "expected ',' or '}' at position 14"
bad_event '{cs,{cs}}' "expected an event's name at position 5"
bad_event '{}' "expected an event's name at position 2"
bad_event 'cs}' "expected ',' or the end at position 3"
bad_event 'cs,' "expected an event's name at position 4"
bad_event '{cs,cs}:Sx' "modifiers ukhIHSDeWpP at position 10"
bad_event "$(yes cs | head -n 1025 | paste -sd,)" "more than 1024 events"
bad_event cycles:pp "cannot take precise samples at position 8"
bad_event cs/period=0/ "the term 'period': give a positive number"
bad_event cs/umask=1/ "the term 'umask': it is not known"
bad_event cs/period=1 "expected '/' at position 12"
bad_event mem:here "expected an address at position 5"
ends "-C with a falling range" 2 "give numbers and ranges" perfmirror record -C 3-1 -- true
ends "-D with ranges that overlap" 2 "rising ranges" perfmirror record -D 10-30,20-40 -- true
ends "a register that there is not" 2 "the registers are" \
	perfmirror record --sampler=module --user-regs=sp,zz -- true
ends "-F with -c" 2 "cannot be combined" perfmirror record -F 1 -c 1 -- true
ends "-F 0" 2 "positive" perfmirror record -F 0 -- true
ends "--append to a pipe" 2 "cannot be combined" perfmirror record -A -o - -- true
tap_done
