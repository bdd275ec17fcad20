#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Where a recording cannot know something, its summary, its file and maps all say so.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

cgroup=/sys/fs/cgroup/doubt

# doubts FILE PID [OPTION]...
doubts()
{
	doubts_file=$1 doubts_pid=$2
	shift 2
	perfmirror maps -i "$doubts_file" --pid "$doubts_pid" --json "$@" 2>/dev/null |
		sed -n 's/.*"doubts":\(\[[^]]*\]\).*/\1/p'
}

# verdicts FILE: for each line of dontfork in the file "out": right, wrong, or doubt.
verdicts()
{
	while read -r pid time; do
		case $(perfmirror maps -i "$1" --pid "$pid" --at "$time" --json 2>/dev/null) in
		*'"exact":true'*'"start":"0x10000000"'*) echo wrong ;;
		*'"exact":true'*) echo right ;;
		*'"exact":false'*) echo doubt ;;
		*) echo "no answer" ;;
		esac
	done <out | xargs
}

is_exact()
{
	read -r exact_pid _ <out && [ "$(doubts "$1" "$exact_pid")" = '[]' ]
}

# record_forks OPTION...: in the background. dontfork's children wait for finish.
record_forks()
{
	rm -f again out a
	perfmirror record --exact-maps "$@" >out 2>err &
}

finish()
{
	: >again
	wait $!
}

has_healed()
{
	[ "$(count a 'SNAPSHOT_END.*heal')" -ge "$1" ]
}

large_forks()
{
	record_forks --no-heal -m 4M -o a -- dontfork 8300 2
	finish
	check_match "a large fork without snapshots: the summary" '0 lost, 2 tasks missed$' "$(cat err)"
	check_match "and the file" '0 lost, 2 tasks missed$' "$(perfmirror dump -i a --stats)"
	check_eq "and maps" "doubt doubt doubt doubt" "$(verdicts a)"
	read -r child time <out
	check_eq "which names the fork" '["fork"]' "$(doubts a "$child" --at "$time")"
	check_match "dump --pid keeps the child's MISSED_TASK" "MISSED_TASK $child/" \
		"$(perfmirror dump -i a --pid "$child" 2>&1)"
	ends "dump --type warns of what it hides" 0 "2 tasks missed" \
		perfmirror dump -i a --type EXIT
	ends "shared warns" 0 "2 tasks missed; the list may be incomplete" perfmirror shared -i a

	record_forks -m 4M -o a -- dontfork 8300 1
	eventually is_exact a
	finish
	check_match "a large fork is right after its snapshot" '^(doubt|right) right$' "$(verdicts a)"
}

snapshots_during_a_fork()
{
	record_forks --switch-output -o s -- dontfork 4 1 hold
	eventually test -e held
	kill -USR2 $!
	eventually exists 's.2*'
	eventually has s SNAPSHOT_END
	rm held
	eventually is_exact s
	finish
	for file in s.*; do :; done
	check_match "a switch of files during a fork" '^(doubt|right) right$' "$(verdicts "$file")"

	# The recorder is stopped until a fork is held, and so has a loss to heal then.
	# shellcheck disable=SC2016 # the inner shell expands it
	record_forks -m 1 -o a -- sh -c 'kill -STOP $PPID; exec dontfork 200 2 hold'
	for fork in 1 2; do
		eventually test -e held
		kill -CONT $!
		eventually has_healed $fork
		[ $fork = 2 ] || freeze $!
		rm held
	done
	eventually is_exact a
	finish
	check_match "healing during a fork" '^((doubt|right) ?){4}$' "$(verdicts a)"
	lost=$(sed -n 's/.*, \([0-9]*\) lost.*/\1/p' err)
	check "which needs a loss" [ "$lost" -gt 0 ]
	check_match "--stats counts every loss, whatever the filter" "; $lost lost" \
		"$(perfmirror dump -i a --stats --type MMAP2 --pid 1)"
}

setuid_exec()
{
	cp /usr/bin/true setuid
	chown nobody setuid
	chmod u+s setuid
	ends "a setuid exec: the summary" 0 "0 lost, 1 task not watched after a setuid exec" \
		perfmirror record --exact-maps -o a -- sh -c 'echo $$; exec ./setuid'
	read -r pid <out
	check_eq "and maps" '["unwatched"]' "$(doubts a "$pid")"
	perfmirror record -q -o a -- sh -c ./setuid
	check_eq "and the file, without exact maps too" 1 "$(count a 'UNWATCHED reason: exec')"
	perf_reads "UNWATCHED" a
}

leaving_the_cgroup()
{
	mkdir $cgroup $cgroup/inner
	# Each move into it starts a snapshot, and until that has ended there is rightly doubt.
	cat >leave <<-EOF
		snapshots() { until [ \$(perfmirror dump -i a | grep -c SNAPSHOT_END) -ge \$1 ]; do :; done; }
		snapshots 1 2>/dev/null
		echo \$\$ >$cgroup/cgroup.procs
		snapshots 2
		echo \$\$ >$cgroup/inner/cgroup.procs
		snapshots 3
		printf before >/proc/self/comm
		echo \$\$ >/sys/fs/cgroup/cgroup.procs
		echo \$\$ >/sys/fs/cgroup/cgroup.procs
		echo \$\$
		exec sleep 0.1
	EOF
	ends "leaving the cgroup: the summary" 0 "0 lost, 1 task left the cgroup" \
		perfmirror record --exact-maps -G $cgroup -o a -- sh leave
	read -r pid <out
	check_eq "and maps" '["unwatched","after_end"]' "$(doubts a "$pid")"
	time=$(perfmirror dump -i a --type COMM | sed -n 's/.* \([0-9.]*\): .*COMM: before.*/\1/p')
	check_eq "which is exact until then" '[]' "$(doubts a "$pid" --at "$time")"
	rmdir $cgroup/inner

	ends "a cgroup that is made again" 1 "nothing more.*cgroup removed.*made again" \
		perfmirror record -G $cgroup -o a -- sh -c "rmdir $cgroup; mkdir $cgroup"
	check_eq "and the file" 1 "$(count a 'UNWATCHED reason: cgroup_removed')"
	ends "one that stays away is no failure" 0 "was removed, so nothing more" \
		perfmirror trace -G $cgroup -- rmdir $cgroup
}

after_the_end()
{
	start load create ready pause
	perfmirror record -q --exact-maps -p $! -o a -- sleep 0.2
	kill $!
	check_eq "a process that outlives the recording is exact at its end" '[]' "$(doubts a $!)"
	check_eq "but not at an epoch time" '["after_end"]' "$(doubts a $! --at 1800000000)"
	stop=$(perfmirror dump -i a --type UNWATCHED --json | sed 's/.*"time":"\([0-9]*\)".*/\1/')
	time=$(echo $((stop - 100000000)) | sed 's/.........$/.&/')
	check_eq "it is exact in the quiet time before the end" '[]' "$(doubts a $! --at "$time")"
}

if [ "$(perfmirror list --json | jq .features.exact_maps)" = false ]; then
	skip "exact recordings" "the module has no exact maps on this kernel"
	tap_done
fi
large_forks
snapshots_during_a_fork
setuid_exec
leaving_the_cgroup
after_the_end
tap_done
