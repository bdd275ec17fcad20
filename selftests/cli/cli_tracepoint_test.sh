#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each kind of file has its tracepoints' formats, and dump and trace show the fields. Also -C and -D.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
mkdir bin
ln -s "$(command -v perfmirror)" "$(command -v load)" bin
rename=task:task_rename

# renames FILE [PERF]: the new names that perf finds in the samples, and anything that it says.
renames()
{
	"${2:-perf}" script -i "$1" 2>&1 | sed -n 's/.*newcomm=\(x[^ ]*\).*/\1/p; t; /=/!p' | xargs
}

ends "a tracepoint needs no perf" 0 'wrote' env PATH="$PWD/bin" \
	perfmirror record -B -o a.data -e $rename -- load name x1
perfmirror record -q -B -A -z -o a.data -e $rename -- load name x2
check_eq "perf reads an appended file" "x1 x2, x1 x2" "$(renames a.data), $(renames a.data perf-latest)"
ends "other tracepoints are not appended" 1 'other events' \
	perfmirror record -A -o a.data -e sched:sched_switch -- true
perfmirror record -q -B -o b.data -e $rename -- true
sed 's/ newcomm\[/ nowcomm[/' b.data >c.data
ends "nor is another format" 1 "another format of $rename" \
	perfmirror record -B -A -o c.data -e $rename -- true

perfmirror record -q -B -o - -e $rename/name=mine/ -- load name x3 >pipe.data
check_eq "and a pipe, with an event of another name" "x3, x3" \
	"$(renames - <pipe.data), $(renames - perf-latest <pipe.data)"
check "which dump decodes too" has pipe.data 'SAMPLE mine .* newcomm="x3"'

start perfmirror record -q -B -o s.data --switch-output -e $rename -- \
	load name x4 create ready await go name x5
kill -USR2 $target
eventually exists 's.data.2*'
: >go
wait $target
check_eq "and each file of --switch-output" "x4,x5," "$(for file in s.data.2*; do
	printf '%s,' "$(renames "$file")"
done)"

for io in auto poll; do
	start perfmirror record -q -B --io $io --no-buffering -o k.data -e $rename,raw_syscalls:sys_enter -- \
		sh -c 'load name x6 create ready; while [ ! -e go ]; do :; done'
	eventually has k.data 'newcomm="x6"'
	kill_recorder $target k.data
	: >go
	check_eq "and that of a recorder that was killed while it wrote, with --io $io" 1 \
		"$(perf script -i k.data | grep -c newcomm=x6)"
done

ends "the flight recorder" 0 'wrote.*0 lost' env PATH="$PWD/bin" \
	perfmirror record -N -o f.data -a -g -e sched:sched_switch --overwrite=10s -- load nap 200 nap 20
# perf shows a sleep at the next switch, and the last one can come after the recording's end.
check_match "perf sched finds the sleep" 'load\[[0-9]+\] +[12][0-9][0-9]\.' \
	"$(perf sched timehist -i f.data 2>&1)"
set -- -q -B -A -o g.data -a -g -e sched:sched_switch -- load nap 20 nap 20
perfmirror record "$@"
perfmirror record "$@"
check_eq "with its call chain, in each run of an appended file" 2 \
	"$(perf sched timehist -i g.data 2>&1 | awk '/ load\[.* <- / { print $3 }' | sort -u | wc -l)"
# Each CPU's switch must start where the one before it has ended.
check_eq "no switch is missing, not even the recorder's own" "true" \
	"$(perfmirror dump -i f.data --json --type SAMPLE | jq -s 'group_by(.cpu) | map(map(.fields) |
		. as $all | [range(1; length) | $all[. - 1].next_pid == $all[.].prev_pid]) | flatten |
		length > 4 and all')"
perfmirror record -q -B -o a.data -a -e sched:sched_switch --exclude-perf -- load nap 50 &
wait $!
check_match "--exclude-perf leaves those out" '^0 [1-9]' \
	"$(count a.data "prev_pid=$! " 'prev_comm="load"')"

name=$(printf 'a"\033[2J\377')
perfmirror trace -q --type SAMPLE -e $rename,raw_syscalls:sys_enter -- load name "$name" >out
check_match "trace shows the fields as text" 'pid=[0-9]+ oldcomm="load" newcomm="a\\"\\x1b\[2J\\xff" oom_score_adj=0' \
	"$(cat out)"
check_match "and arrays" 'id=[0-9]+ args=\[15,[0-9]+,' "$(cat out)"
perfmirror trace -q --json -e $rename,raw_syscalls:sys_exit -- load name "$name" await . >out
check_eq "in JSON, with the bytes of a name that is not UTF-8" 61221b5b324aff \
	"$(jq -r '.fields.newcomm_hex // empty' out)"
check_eq "and with signs" true "$(jq -s 'any(.fields.ret == "-2")' out)"
perfmirror record -q -B -o a.data -a -e rcu:rcu_utilization -- true
check "a pointer to one of the kernel's strings" has a.data 's="Start context switch"'
check_match "is one for perf too" 'Start context switch' "$(perf script -i a.data | head -n 100)"

perfmirror record -q -B -o a.data -e 'syscalls:sys_enter_[e-o]*' -- load create made
check_match "a wildcard can stand for many events" '^[1-9][0-9][0-9] 1$' \
	"$(perf evlist -i a.data | grep -c ^syscalls:) $(count a.data 'SAMPLE syscalls:sys_enter_exit_group')"
perfmirror record -q -B -o - -e 'syscalls:*' -- true >pipe.data
check_eq "more than one record of a pipe can describe" "1 1" \
	"$(count pipe.data 'SAMPLE syscalls:sys_enter_exit_group') $(
		perf script -i - <pipe.data | grep -c syscalls:sys_enter_exit_group)"
ends "perf would have to read so many counters" 2 'at most 32 counters' \
	perfmirror record --sampler=module -e '{syscalls:sys_enter_*}:S' -- true
ends "and to sample a member" 2 'member of a group with S' \
	perfmirror record --sampler=module -e '{cs,faults/period=10/}:S' -- true
for option in --no-buffering --aio --no-period; do
	perfmirror record -q -B -o a.data $option -- true
	check_match "$option asks for samples, as in perf" cpu-clock "$(perf evlist -i a.data)"
done
ends "one that matches none" 2 "no tracepoint 'sched:none\*'" \
	perfmirror record --sampler=module -e 'sched:none*' -- true
ends "without tracefs" 2 'mount -t tracefs' unshare -m sh -c 'umount /sys/kernel/tracing &&
	perfmirror record --sampler=module -e sched:sched_switch -- true'

perfmirror record -q -B -o a.data -C 1 -e $rename -- \
	sh -c 'taskset 1 load name x7; taskset 2 load name x8'
check_eq "-C samples on those CPUs, and names the tasks of all" "0 1 1" \
	"$(count a.data 'newcomm="x7"' 'newcomm="x8"' 'COMM: x7')"
ends "a CPU that there is not" 1 'must be some of those that are online: 0-1' \
	perfmirror record -o a.data -C 0,5 -- true

# in_time MS: whether x1 came within so long of the command's exec, and x2 within twice that.
in_time()
{
	perfmirror dump -i a.data --json --type COMM | jq -es --argjson ms "$1" '
		def at(name): map(select(.comm == name and (.synthetic | not)))[0].time | tonumber / 1e6;
		at("x1") - at("sh") < $ms and at("x2") - at("sh") < 2 * $ms' >/dev/null
}

# The times are doubled until each step comes where it should.
for target in '' -a; do
	for ms in 400 800 1600 3200 6400 12800; do
		# shellcheck disable=SC2086 # it can be empty
		perfmirror record -B -o a.data $target -e $rename -D $ms-$((2 * ms)) -- sh -c '
			await() { until grep -q $1 err; do sleep 0.02; done; }
			load name x1; await enabled; load name x2; await disabled; load name x3' 2>err
		! in_time $ms || break
	done
	check_eq "-D $target has the samples of its range, and all other records" "0 1 0 3" \
		"$(count a.data 'newcomm="x1"' 'newcomm="x2"' 'newcomm="x3"' 'COMM: x[123]')"
done
tap_done
