#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Stock perf on the module: its commands, and the quick parts of its tests that use a ring.
# test-runs: once

# shellcheck source=selftests/lib/judge.sh
. "$PERFMIRROR_TESTLIB/judge.sh"

shorten_kallsyms

try_commands on_module
for perf in perf perf-latest; do
	judge "$perf test" $perf test 'PERF_RECORD_' 'mmap interface' \
		openat 'keep tracking' 'Track with sched_switch' 'backward ring' \
		'Software clock' 'Sigtrap' 'Event times'
done
judge_exit_events
judge_done
