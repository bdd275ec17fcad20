#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What ran, and in which container: tree, maps and shared on real recordings, ours and perf's.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms

# tree FILE FILTER: jq's answer for the list of processes.
tree()
{
	perfmirror tree -i "$1" --json | jq -cs "$2"
}

load='env true "a b"; env false; sh -c "kill -SEGV \$\$"; sleep 0.3; :'
run perfmirror record --exec-args --switch-events -o a.data -- sh -c "$load"
perf_reads "with --exec-args" a.data
check_eq "tree has each command and its status" \
	'[[1,"true a b",0],[1,"false",1],[1,"sh -c kill -SEGV $$",11],[1,"sleep 0.3",0]]' \
	"$(tree a.data '.[1:] | map([.depth, (.argv | join(" ")), .exit_code // .signal])')"
check_eq "its times and memory" true "$(tree a.data '.[4] | (.duration | tonumber) > 3e8 and
	(.cpu_time | tonumber) + 29e7 < (.duration | tonumber) and (.max_rss | tonumber) > 1e5')"
check_eq "and marks the failures" "false sh" \
	"$(perfmirror tree -i a.data | sed -n 's/.*FAILED: \([a-z]*\).*/\1/p' | xargs)"
perfmirror timeline -i a.data -o a.json
check_eq "a timeline has each process, and slices for each" '[5,5]' \
	"$(jq -c '.traceEvents | [(map(select(.ph == "X" and .cat != "cpu")) | length),
		(map(select(.cat == "cpu").pid) | unique | length)]' a.json)"

perf record -q -N -B --no-bpf-event -e dummy -o perf.data -- sh -c "$load" 2>/dev/null
check_same "perf's file gives the same tree" "$(tree a.data 'map([.depth, .comm])')" \
	"$(tree perf.data 'map([.depth, .comm])')"
check_eq "trace filters as dump does" '["true","a b"]' \
	"$(perfmirror trace -q --json --exec-args --type EXEC --comm true -- sh -c "$load" 2>/dev/null |
		jq -c .argv)"

# Each child prints its own peak in kB, but for the last, whose exec fails.
# The kernel's count of pages is short by up to a batch for each CPU that a task has run on.
# Linux 6.1 also holds some back until the task unmaps something, as cat does after each file.
taskset 1 perfmirror record -q --exec-args -o spawn.data -- big_parent cat /dev/null /proc/self/status |
	awk '$1 == "VmHWM:" { print $2 }' >peaks
# shellcheck disable=SC2016 # jq's variables
check_eq "a child's peak memory is its own, after a vfork and after a fork" "[true,true,true,0]" \
	"$(perfmirror tree -i spawn.data --json | jq -cs --slurpfile peaks peaks '
		map(.max_rss | tonumber / 1024) |
		[.[0] > 60000, (.[1] - $peaks[0] | fabs < 512), (.[2] - $peaks[1] | fabs < 512), .[3]]')"

cgroup=/sys/fs/cgroup/story
mkdir $cgroup
sleep 1000 &
outside=$!
sh -c "echo 0 >$cgroup/cgroup.procs; exec unshare -m sleep 1001" &
inside=$!
for pid in $outside $inside; do
	eventually is_asleep "$pid"
done
namespace=$(readlink /proc/$inside/ns/mnt)

perfmirror record -q --exec-args --namespaces --all-cgroups --build-ids -o b.data \
	-p $outside,$inside -- true
check_eq "a snapshot has the command lines" '[["sleep","1000"],["sleep","1001"]]' \
	"$(tree b.data 'map(.argv) | sort')"
check_eq "maps shows the container" "# $namespace, cgroup /story" \
	"$(perfmirror maps -i b.data -p $inside 2>/dev/null | head -n 1)"
check_eq "and where each path starts" "reader outside" "$(for pid in $outside $inside; do
	perfmirror maps -i b.data -p "$pid" --json 2>/dev/null | jq -r '.mappings[0].root.kind'
done | xargs)"
check_eq "shared shows each process's" '["/","/story"]' \
	"$(perfmirror shared -i b.data --json | jq -cs '.[0].processes | map(.cgroup) | sort')"
check_match "a mapping has an inode and a build id" "^$(stat -c %i /usr/bin/sleep) [0-9a-f]{40}$" \
	"$(perfmirror dump -i b.data --json --type MMAP2 | jq -r '.ino + " " + .file_build_id')"

perf record -q -N -B --no-bpf-event -e dummy --namespaces --all-cgroups -o perf.data \
	-p $outside,$inside -- true 2>/dev/null
containers()
{
	perfmirror dump -i "$1" --json --type NAMESPACES,CGROUP |
		jq -cs 'map({ namespaces, cgroup_id, path }) | unique'
}
check_same "the snapshot has the records that perf makes" "$(containers perf.data)" \
	"$(containers b.data)"
stop $outside $inside

enable_cgroup_controllers
perfmirror record -q -F 200 --namespaces --all-cgroups -o c.data -- \
	sh -c "echo 0 >$cgroup/cgroup.procs; exec profile_load split 0.3"
for perf in perf perf-latest; do
	run $perf report -i c.data --stdio --sort comm,cgroup,cgroup_id
	check_match "$perf report sorts samples by cgroup" \
		'^0 .*profile_load +/story +[0-9]+/0x[0-9a-f]{8}' "$status $(cat err)$(xargs <out)"
done
perf record -q -N -B --no-bpf-event -e cpu-clock -F 200 --all-cgroups --call-graph dwarf,64 -d -W \
	-o perf.data -- sh -c "echo 0 >$cgroup/cgroup.procs; exec profile_load split 0.3" 2>/dev/null
for file in c.data perf.data; do
	check_same "dump has a sample's cgroup in $file" "$(stat -c %i $cgroup)" \
		"$(perfmirror dump -i $file --json --type SAMPLE | jq -rs '.[-1].cgroup_id')"
done
eventually rmdir $cgroup
tap_done
