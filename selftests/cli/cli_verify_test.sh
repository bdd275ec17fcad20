#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror verify, and list.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

ends "a pipeline is mirrored exactly" 0 'compared [0-9]{3,} records: 0 differences' \
	perfmirror verify -- sh -c 'ls | sort | cat'
ends "threads, with build ids" 0 ': 0 differences' \
	perfmirror verify --buildid-mmap -- profile_load faults 50
[ "$status" = 0 ] || diag "$(cat out)"
ends "a child that outlives the command, whose status is told" 0 'exited with 3.*: 0 differences' \
	perfmirror verify -- sh -c '(sleep 0.2; ls) & exit 3'
ends "no such command" 127 'no-such-command' perfmirror verify -- no-such-command

# With room for one task only, the mirror really misses the child that perf sees.
ends "a real difference fails" 1 ': [1-9][0-9]* differences' \
	with_limit max_tasks 1 perfmirror verify -- sh -c 'ls; true'
check_match "and is printed" 'COMM' "$(cat out)"

perfmirror list --json >list.json
check_eq "list has the limit" "$(cat /sys/module/perfmirror/parameters/max_tasks)" \
	"$(jq .max_tasks list.json)"
check_eq "list has the features that need nothing of the kernel" true \
	"$(jq '.features | [.build_id, .notices, .snapshot, .heal, .target_all, .prototypes] | all' \
		list.json)"

# jq is slow to start, so it runs once.
jq -r '.features | to_entries[] | "\(.key) \(.value | tojson)"' list.json >features

# listed_truly FEATURE OPTION...: record takes the options only if list has the feature.
listed_truly()
{
	feature=$1
	shift
	case $(sed -n "s/^$feature //p" features) in
	true)
		check "$feature is listed, and works" perfmirror record -o a.data "$@" -- true
		;;
	false)
		ends "$feature is not listed, and is refused" 1 'not support' \
			perfmirror record -o a.data "$@" -- true
		;;
	*)
		not_ok "list says whether there is $feature" "$(cat list.json)"
		;;
	esac
}
# These two are on by default.
listed_truly itrace_start --no-wall-clock
listed_truly wall_clock --no-itrace-start
listed_truly switch_events --no-wall-clock --no-itrace-start --switch-events
listed_truly target_cgroup --no-wall-clock --no-itrace-start -G /sys/fs/cgroup
listed_truly samples --no-wall-clock --no-itrace-start -e cpu-clock
listed_truly exact_maps --no-wall-clock --no-itrace-start --exact-maps
listed_truly exec_args --no-wall-clock --no-itrace-start --exec-args
listed_truly cgroup --no-wall-clock --no-itrace-start --all-cgroups
listed_truly text_poke --no-wall-clock --no-itrace-start --text-poke
tap_done
