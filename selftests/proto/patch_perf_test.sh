#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Off-CPU samples and deferred call chains as stock perf shows them, from a stream and under run.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

insmod "$PERFMIRROR_MODULES/perfmirror_offcpu.ko"
insmod "$PERFMIRROR_MODULES/perfmirror_deferred.ko"

# check_nap NAME: the time asleep has its stack, and is from 300 ms to as long as the command took.
check_nap()
{
	run perf report -i a.data --stdio --no-children -F period,sym -g folded,0,caller,period
	check_match "$1: perf report shows where the task slept" \
		'^[0-9]{9,} .*nanosleep.*;do_nanosleep;schedule' "$(cat out)"
	period=$(sed -n 's/^\([0-9]*\) .*do_nanosleep;schedule.*/\1/p' out | head -n 1)
	check "$1: for the time that it did" test "$period" -ge 290000000 -a "$period" -le "$took"
	check_eq "$1: with no frame of the modules" "0 0" "$status $(grep -c 'perfmirror\|_body' out)"
}

# timed COMMAND...: sets $took, in nanoseconds.
timed()
{
	read -r before _ </proc/uptime
	run "$@"
	read -r after _ </proc/uptime
	took=$(((${after%.*} - ${before%.*} + 1) * 1000000000))
}

timed perfmirror record -N -o a.data -g -e cpu-clock -F 100 --proto offcpu -- load nap 300
check_nap "a stream"
timed perfmirror run --proto offcpu -- perf record -N -o a.data -g -e cpu-clock -F 100 -- load nap 300
check_nap "under run"

# check_joined NAME
check_joined()
{
	check_match "$1: the user frames come apart from the samples" '^0 [1-9][0-9]* [1-9][0-9]*$' \
		"$status $(count a.data 'SAMPLE.* cookie: ' 'CALLCHAIN_DEFERRED cookie: ')"
	perf-latest script -i a.data -F ip,sym >joined
	check_match "$1: perf joins them" ' count_down$' "$(cat joined)"
	perf-latest script -i a.data -F ip,sym --no-merge-callchains >apart
	check_eq "$1: to every sample" "$(count a.data _SAMPLE) 0" \
		"$(grep -c '(cookie)' apart) $(grep -c cookie joined)"
}

run perfmirror run -- perf-latest record -N -o a.data --call-graph fp,defer -e cpu-clock:u -F 100 -- \
	spinner spin 200
check_joined "under run"
run perfmirror record -N -o a.data -g -e cpu-clock:u -F 100 --proto deferred -- spinner spin 200
check_joined "a stream"

rmmod perfmirror_offcpu perfmirror_deferred
tap_done
