#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# With the function tracer on the probed functions, ftrace calls the probes with
# preemption off. They must not sleep then, nor leave out a record in silence.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

tracing=/sys/kernel/tracing
case $(uname -v) in
*PREEMPT_RT*) locks_sleep=true ;;
*) locks_sleep=false ;;
esac
exact=
[ "$(perfmirror list --json | jq .features.exact_maps)" = false ] || exact=--exact-maps

# Only d_path() can name this one.
elsewhere=$(mktemp /tmp/sleep.XXXXXX)
cp "$(realpath /usr/bin/sleep)" "$elsewhere"
chmod +x "$elsewhere"

# mappings FILE NAME: "live" or "snapshot" for each record of that program's code.
mappings()
{
	perfmirror dump -i "$1" --json | jq -r --arg name "$2" '
		select(.type == "MMAP2" and .filename == $name and .prot == 5) |
		if .synthetic then "snapshot" else "live" end' | uniq | xargs
}

perfmirror record $exact --buildid-mmap -o alone.data -- "$elsewhere" 0 2>err
check_eq 'without the tracer, a file on another mount is named at once' 'live 0' \
	"$(mappings alone.data "$elsewhere") $(count alone.data PERF_RECORD_LOST)"

# Each name would be looked up in the whole list, so give their line numbers.
probed='perf_event_(mmap|comm|exec|fork|exit_task)|unmap_vmas|move_page_tables|vm_stat_account'
probed="$probed|ldt_dup_context|uprobe_dup_mmap|cgroup_attach_task"
grep -nxE "$probed" $tracing/available_filter_functions | cut -d: -f1 >$tracing/set_ftrace_filter
echo function >$tracing/current_tracer

ends 'files on the root mount are mirrored exactly' 0 ': 0 differences' \
	perfmirror verify -- sh -c 'ls | sort'
check 'and the tracer has seen the same calls' grep -q ': perf_event_mmap ' $tracing/trace

# Where there is a reserve of watches, more than it holds.
forks=50
! $locks_sleep || forks=1200
# shellcheck disable=SC2016
run perfmirror record $exact -o forks.data -- \
	sh -c 'i=0; while [ $i -lt $0 ]; do (:); i=$((i + 1)); done' $forks
check_eq 'every child is watched' "0 $forks $((forks + 1)) 0" \
	"$status $(count forks.data PERF_RECORD_FORK PERF_RECORD_EXIT 'MISSED_TASK|RECORD_LOST')"

# check_named NAME PROGRAM OPTION...: its mapping is recorded, or else lost and then healed.
check_named()
{
	name=$1 program=$2
	shift 2
	perfmirror record $exact "$@" -o named.data -- "$program" 2 2>err
	if $locks_sleep; then
		check_match "$name: counted as lost, and healed" '^snapshot [1-9]' \
			"$(mappings named.data "$program") $(count named.data PERF_RECORD_LOST)"
	else
		check_eq "$name: recorded" 'live 0' \
			"$(mappings named.data "$program") $(count named.data PERF_RECORD_LOST)"
	fi
}
check_named 'another mount' "$elsewhere"
check_named 'a build id' "$(realpath /usr/bin/sleep)" --buildid-mmap
check 'with the id' has named.data '<[0-9a-f]{40}>.*r-xp.*/sleep$'

group=/sys/fs/cgroup/function_tracer_test
mkdir $group
perfmirror record $exact -o group.data -G $group -- sh -c "
	for i in 1 2; do
		sh -c 'echo 0 >$group/cgroup.procs; echo 0 >$group/../cgroup.procs'
	done" 2>err
check_eq 'tasks that leave a cgroup are reported' 2 "$(count group.data 'UNWATCHED.*left')"
rmdir $group

echo nop >$tracing/current_tracer
echo >$tracing/set_ftrace_filter
rm "$elsewhere"
tap_done
