#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Stock perf on the module: its commands, and the quick parts of its tests that use a ring.
# test-runs: once

# shellcheck source=selftests/lib/judge.sh
. "$PERFMIRROR_TESTLIB/judge.sh"

shorten_kallsyms

# records NAME PERF OPTION...: a profile of spinner has its loop, and nothing is refused.
records()
{
	name=$1 perf=$2
	shift 2
	rm -rf a.data
	on_module "$name" "$perf" record -N -o a.data -e cpu-clock -F 200 "$@"
	check_eq "$name" "0 count_down" \
		"$status $(grep perfmirror: err)$("$perf" script -i a.data -F ip,sym |
			grep -om1 count_down)"
}

run perf record -N -o a.data -- true
check "the kernel's rings are counted" test "$(kernel_rings)" -gt 0

records "perf record" perf -g -- spinner spin 200
records "with -a" perf-latest -a --synth=no -- spinner spin 200
records "with --threads" perf --threads -- spinner spin 200
records "with --call-graph dwarf" perf-latest --call-graph dwarf,1024 -- spinner spin 200

start spinner create ready until go
records "with -p" perf -p "$target" -- spinner spin 300

# It shows a screen each second, until the end of its input.
on_module "perf top" sh -c "until grep -q count_down out; do sleep 0.2; done |
	{ cat; echo q; } | perf top --stdio -d 1 -F 200 -e cpu-clock:u -p $target"
check "perf top shows the loop" grep -q count_down out
stop "$target"

on_module "perf trace" perf trace -F min -e sched:sched_process_exec -- cat /etc/passwd
check_match "perf trace shows a fault" 'cat/[0-9]+ minfault' "$(cat err)"
check_match "and a tracepoint" 'cat/[0-9]+ sched:sched_process_exec' "$(cat err)"

on_module "perf sched" perf sched record -N -o a.data -- sleep 0.01
check_match "perf sched shows the sleep" 'sleep\[[0-9]+\] +[1-9][0-9]+\.' \
	"$(perf sched timehist -i a.data 2>&1)"

for perf in perf perf-latest; do
	judge "$perf test" $perf test 'PERF_RECORD_' 'mmap interface' \
		openat 'keep tracking' 'Track with sched_switch' 'backward ring' \
		'Number of exit events' 'Software clock' 'Sigtrap' 'Event times'
done
judge_done
