#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What the tool says when the kernel's settings or the PMU keep it from sampling as asked.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
sysctls=/proc/sys/kernel

ends "-F gives its limit" 2 'limit is 100000' perfmirror record -F 200000 -- true

if ! turn_ftrace_off; then
	skip "ftrace is off" "this kernel does not let it be turned off"
else
	ends "ftrace is off" 1 "kernel.ftrace_enabled is 0; .*sysctl" perfmirror record -- true
	echo 1 >$sysctls/ftrace_enabled
fi

old_rate=$(cat $sysctls/perf_event_max_sample_rate)
echo 1000 >$sysctls/perf_event_max_sample_rate
ends "the frequency is lowered" 0 'from 4000 to 1000 Hz.*perf_event_max_sample_rate' \
	perfmirror record -o lowered.data -e cpu-clock -- profile_load split 0.3
check_match "the file has the frequency in use" 'sample_freq }: 1000,' \
	"$(perf evlist -v -i lowered.data | grep '^cpu-clock')"
check_eq "each sample stands for a millisecond" 1000000 \
	"$(perf script -i lowered.data -F period | sort -u | xargs)"

# As in perf, a period is left as it is.
run perfmirror record -o throttled.data -c 100000 -- profile_load split 0.3
throttles=$(count throttled.data 'RECORD_THROTTLE')
check "a period that is too short is throttled" test "$throttles" -gt 1
check_match "the summary counts it" "0 lost, sampling throttled $throttles times" "$(cat err)"
check_match "and so does dump" "0 lost, sampling throttled $throttles times" \
	"$(perfmirror dump --stats --type SAMPLE -i throttled.data 2>&1)"
echo "$old_rate" >$sysctls/perf_event_max_sample_rate

# With a real PMU, the test-only one gets no event that has a name. 32 fill either.
insmod "$PERFMIRROR_MODULES/perfmirror_test_counters.ko" for_tasks=0
with_slow_interrupts run perfmirror record -a -o turns.data \
	-e "cycles$(printf ',cycles%.0s' $(seq 31))" -- sleep 0.5
check_eq "the summary tells each event's time off the PMU" "0 32" "$status $(
	grep -Eo 'cycles off the PMU for [0-9.]+ of [0-9.]+ CPU seconds \([0-9.]+%\)' err | grep -c .)"
if [ ! -e /sys/bus/event_source/devices/cpu ]; then
	ends "an event that one type of core lacks" 0 \
		'bus-cycles is not counted on 1 of 2 CPUs.*0 lost' \
		perfmirror record -a -o hybrid.data -e bus-cycles -- true
fi
rmmod perfmirror_test_counters
tap_done
