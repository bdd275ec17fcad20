#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Tracepoints, breakpoints, PMU events, registers and terms: the attrs and samples are perf's.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: twice everywhere

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms

# attrs FILE: all that decides which samples each event takes, and what is in them.
attrs()
{
	perf-latest evlist -v -i "$1" | awk -F ', ' '/^dummy|^#/ { next } {
		gsub(/[{][^}]*[}]/, "a union")
		gsub(/[|](IDENTIFIER|ID|TIME|CPU)/, "")
		line = $1
		for (i = 2; i <= NF; i++)
			if ($i ~ /^(config|a union|bp_|freq|pinned|exclusive|precise|sample_[^i])/ ||
			    $i ~ /^exclude_(user|kernel|hv|idle|callchain)/)
				line = line ", " $i
		print line }'
}

# same_attrs OPTION...
same_attrs()
{
	perfmirror record -q -B --sampler=module -o ours.data "$@" -- true
	perf-latest record -q -B -N --no-bpf-event -o theirs.data "$@" -- true
	check_same "the attrs of $*" "$(attrs theirs.data)" "$(attrs ours.data)"
}

same_attrs -e 'cs:u,faults:kI,cs/period=7/,task-clock/freq=99,name=mine/,cs:Dpp,software/config=2/k' \
	-e 'sched:sched_process_*,sched:sched_switch/call-graph=fp/,mem:0x1000,mem:0x2000/8:w' \
	-e 'cs/call-graph=fp/,cs/call-graph=dwarf,stack-size=512/,cs/max-stack=5/'
same_attrs -e cs,sched:sched_switch -c 5 -g -R --intr-regs=sp --all-user --user-callchains
same_attrs -e cs,sched:sched_switch -F 50 --call-graph dwarf,256 --user-regs=sp --no-period

ours='perfmirror record -q -B --sampler=module -o ours.data'
theirs='perf record -q -B -N --no-bpf-event --sample-cpu -o theirs.data'

# both OPTIONS COMMAND...: records the one run into both files.
both()
{
	both_options=$1
	shift
	# shellcheck disable=SC2086 # lists of words
	$ours $both_options -- $theirs $both_options -- "$@"
}

# samples FILE FIELDS: those of the thread named "marked", and then their call chains as they were
# recorded. On arm64, perf script adds a frame to those, but not always the same way.
samples()
{
	perf script -i "$1" --comms marked -F "comm,event,$2" 2>/dev/null | tr -s ' \t' ' '
	perfmirror dump -i "$1" --json --type SAMPLE --comm marked | jq -c '[.event, .ip, .callchain]'
}

# same_samples NAME FIELDS REGEX: some sample must match REGEX.
same_samples()
{
	samples theirs.data "$2" | sort >theirs.txt
	samples ours.data "$2" | sort >ours.txt
	check "$1: perf has such a sample" grep -Eq -e "$3" theirs.txt
	check "$1: and call chains" grep -q '","0x[0-9a-f]*"]]$' theirs.txt
	check_eq "$1: each field is perf's" "" "$(diff theirs.txt ours.txt | head)"
}

# reader_policy OPTION...
reader_policy()
{
	# shellcheck disable=SC2016 # the inner shell expands it
	perfmirror record -q -N -o policy.data "$@" -- sh -c 'chrt -p $PPID' | sed 's/.*: //' | xargs
}

check_eq "-r sets the reader's priority" "SCHED_FIFO 5" "$(reader_policy -r 5)"
check_eq "and the last -r counts" "SCHED_OTHER 0" "$(reader_policy -r 5 -r 0)"

cp "$(command -v toucher)" marked
# On PREEMPT_RT it could be preempted within the probe that ends its watch, which only perf would see.
both '-e raw_syscalls:*,sched:sched_process_fork,sched:sched_switch -g -I --user-regs' \
	chrt -f 99 ./marked 1
same_samples "tracepoints" tid,cpu,period,trace,iregs,uregs 'sched_process_fork: .*child_comm=marked'

# The sleeper is woken by a task that neither watches. Some kernels give samples of that waker.
mkfifo wake
taskset 1 sh -c 'for _ in 1 2 3; do
	until [ -s sleeper ]; do :; done; read -r pid <sleeper; load asleep $pid; : >sleeper; echo >&3
	done; load await over' 3<>wake &
waker=$!
both '-e sched:sched_waking -g' sh -c 'for _ in 1 2 3; do echo $$ >sleeper; read -r _; done <wake
	echo $$ >pid; : "$(load asleep $$; echo)"'
read -r sleeper <pid
: >over
wakes()
{
	perfmirror dump -i "$1" --json --type SAMPLE | jq -c --arg pid "$sleeper" \
		'select(.fields | .comm == "sh" and .pid == $pid) | [.tid, .cpu, .misc, .fields, .callchain]'
}
check_same "wake-ups, also by a task that is not watched" "$(wakes theirs.data)" "$(wakes ours.data)"
diag "the waker has $(wakes ours.data | grep -c "^.$waker,") samples"
wait $waker

# QEMU tells of only one of two breakpoints at the same address, so the two take turns.
randomize=$(cat /proc/sys/kernel/randomize_va_space)
echo 0 >/proc/sys/kernel/randomize_va_space
for recorder in "$ours" "$theirs"; do
	$recorder -e mem:0x10000008/8:w,mem:0x10001000:x -d -g -- ./marked 3
done
echo "$randomize" >/proc/sys/kernel/randomize_va_space
same_samples "breakpoints" period,addr 'mem:0x10001000:x: 10001000'
check_eq "each write and call of a process and its child" "6 6" \
	"$(count ours.data 'SAMPLE mem:0x10000008' 'SAMPLE mem:0x10001000')"

four=mem:0x10000000:w,mem:0x10000008:w,mem:0x10000010:w,mem:0x10001000:x
# The delay is doubled until the first writes are over within it.
for delay in 500 1000 2000 4000 8000 16000; do
	rm -f go
	perfmirror record -B -o a.data -e $four -D $delay -- \
		sh -c '{ until grep -q enabled err; do sleep 0.05; done; : >go; } & exec toucher 5 go' 2>err
	[ "$(count a.data SAMPLE)" -gt 40 ] || break
done
check_eq "all four slots are there for threads, also after -D" "10 10 10 10" \
	"$(count a.data 'SAMPLE mem:0x10000000' 'SAMPLE mem:0x10000008' 'SAMPLE mem:0x10000010' \
		'SAMPLE mem:0x10001000')"
ends "more breakpoints than slots" 1 'no breakpoint register left' \
	perfmirror record -o a.data -e $four,$four,$four,$four,$four -- true

pmu=$(find /sys/bus/event_source/devices/ -name 'armv8_*' | sed 's,.*/,,')
if [ "$pmu" ]; then
	with_slow_interrupts same_attrs -e "r11:u,$pmu/event=0x11/u,$pmu/cpu_cycles/u,cpu_cycles:u" -c 1000000000
	for event in r11 "$pmu/cpu_cycles/"; do
		with_slow_interrupts perfmirror record -q -N --sampler=module -o a.data \
			-e "$event:u" -c 10000000 -- spinner spin 300
		check_eq "$event takes samples" count_down "$(symbols a.data)"
	done
elif [ ! -e /sys/bus/event_source/devices/cpu ]; then
	ends "a raw event needs a PMU" 1 'no hardware counter' perfmirror record -o a.data -e r3c -- true
fi
tap_done
