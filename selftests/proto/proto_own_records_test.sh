#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The recorder adds no record whose number a raw prototype has taken.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

export HOME="$PWD"
insmod "$PERFMIRROR_MODULES/perfmirror_mmap2.ko"
insmod "$PERFMIRROR_MODULES/perfmirror_test_silent.ko"

record()
{
	perfmirror record -q -F 500 -o a.data "$@" 2>record.err
}

# types: those of MMAP, FORK and KSYMBOL that perf finds in the file.
types()
{
	perf report -i a.data --stats | awk '$1 ~ /^(MMAP|FORK|KSYMBOL|EXIT)$/ { print $1 }' |
		sort -u | xargs
}

bpf_load early 1000 >loaded &
eventually test -s loaded
kill -STOP $!
record -N -e cpu-clock -- true
record -N -e cpu-clock -A -- true
check_eq "it adds these for perf" "EXIT FORK KSYMBOL MMAP" "$(types)"
silent='--proto no_mmap --proto no_fork --proto no_ksymbol'
for append in '' -A; do
	# shellcheck disable=SC2086 # lists of options
	record -N -e cpu-clock $silent $append -- true
done
check_eq "but not in the place of a prototype's" EXIT "$(types)"
kill -KILL $!
wait $! 2>/dev/null

cp "$(command -v spinner)" prog
record -N -e cpu-clock:u --proto mmap2 -- sh -c \
	"./prog spin 100; rm prog; cp $(command -v spinner_rebuilt) prog; ./prog spin 100"
check_eq "a second name for a path comes in an MMAP, if MMAP2 is taken" "PERF_RECORD_MMAP" \
	"$(perf script -i a.data --show-mmap-events | grep -F /./prog | grep -Eo 'PERF_RECORD_\w+' |
		sort -u)"
check_match "and perf follows it" rebuilt_loop "$(symbols a.data)"

start spinner create ready until never
for option in -N -B; do
	record $option -e cpu-clock:u --proto mmap2 -p $target -- load ask spin
	perf script -i a.data --show-mmap-events -F time >mappings
	check_same "$option: a snapshot's raw records are not backdated" "$(count a.data ' MMAP2|_MMAP2')" \
		"$(grep PERF_RECORD_MMAP2 mappings | grep -cv '^ *0\.000000:')"
	check_match "$option: an MMAP stands in until then" '^ *0\.000000: PERF_RECORD_MMAP ' \
		"$(grep -m 1 /spinner mappings)"
	check_eq "$option: and the samples have names" "count_down count_down" \
		"$(symbols a.data) $(symbols a.data perf-latest)"
done
stop $target

rmmod perfmirror_mmap2 perfmirror_test_silent
tap_done
