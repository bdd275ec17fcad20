#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror verify, and list.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

ends "a pipeline is mirrored exactly" 0 'compared [0-9]{3,} records: 0 differences' \
	perfmirror verify -- sh -c 'ls | sort'
ends "threads, with build ids" 0 ': 0 differences' \
	perfmirror verify --buildid-mmap -- profile_load faults 50
ends "a child that outlives the command, whose status is told" 0 'exited with 3.*: 0 differences' \
	perfmirror verify -- sh -c '(sleep 0.2; ls) & exit 3'
ends "no such command" 127 'no-such-command' perfmirror verify -- no-such-command

# With room for one task only, the mirror really misses the child that perf sees.
limit=/sys/module/perfmirror/parameters/max_tasks
usual=$(cat $limit)
echo 1 >$limit
ends "a real difference fails" 1 ': [1-9][0-9]* differences' perfmirror verify -- sh -c 'ls; true'
echo "$usual" >$limit
check_match "and is printed" 'COMM' "$(cat out)"

check_eq "list has every feature on this kernel, and the limit" "true $usual" \
	"$(perfmirror list --json | jq -r '(.features | length == 12 and all), .max_tasks' | xargs)"
tap_done
