#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Attaching through the tool: -p, -t, -a and -G, stopping, and --switch-output.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

# attach OPTION...: records to the file a, until its snapshot is there. Sets $recorder.
attach()
{
	rm -f a
	perfmirror record -o a "$@" 2>err &
	recorder=$!
	eventually has a SNAPSHOT_END
}

entries()
{
	set -- "$1"/*
	echo $#
}

processes()
{
	start load threads 300 maps 3 create ready await go churn 2
	attach -p $target
	check "301 threads take at most 16 descriptors" test "$(entries /proc/$recorder/fd)" -le 16
	check_eq "and no thread but io_uring's" "perfmirror" \
		"$(grep -hv '^iou-' /proc/$recorder/task/*/comm)"

	set -- /proc/$target/task/*
	thread=${2##*/}
	[ "$thread" != $target ] || thread=${1##*/}
	ends "-p with a thread says what to use" 1 "thread of process $target; use -t $thread" \
		perfmirror record -o b -p "$thread"
	perfmirror record -q -o b -t "$thread" -- true
	check_eq "-t takes that thread, with its leader for the mappings" "2 1 1 3" \
		"$(count b COMM "COMM.*/$target\$" "COMM.*/$thread\$" load.map)"
	ends "too many threads" 1 "limited to 100 threads" \
		with_limit max_tasks 100 perfmirror record -o b -p $target

	: >go
	wait $recorder
	check_eq "-p ends with its target, and has the old and the new" "0 301 3 2 301" \
		"$? $(count a 'syn].*COMM' 'syn].*load.map' '[0-9]] .*load.map' EXIT)"
	perf_reads "-p" a perf
	wait $target
}

several_and_stopping()
{
	start load name first create ready pause
	first=$target
	start load name second create ready pause
	run perfmirror trace -p "$first,$target" -p "$first" -- sh -c 'exit 6'
	check_eq "trace takes several pids, each once, until the command ends" "6 first second" \
		"$status $(awk '/COMM/ { print $1 }' out | sort | xargs)"
	attach -p "$first"
	kill -INT $recorder
	wait $recorder
	check_match "SIGINT ends an attach well" "^0 perfmirror: wrote .* 0 lost$" "$? $(cat err)"
	check "and leaves the target running" kill -0 "$first"
	stop "$first"

	perfmirror record -q -o a -p $target -- sh -c "kill $target; exec sleep 1000"
	check_eq "the command follows the snapshot, and ends with the target" "0 1 " \
		"$? $(count a 'syn].*/usr/bin/load') $(pidof sleep)"
	wait $target 2>/dev/null
}

inheritance()
{
	for option in -p -t '--inherit -t'; do
		start load create ready await go threads 1
		# shellcheck disable=SC2086 # one or two words
		attach $option $target
		: >go
		wait $recorder $target
		exits="${exits-}$(count a EXIT)"
	done
	check_eq "-p follows new threads, and -t only with --inherit" 212 "$exits"
}

odd_targets()
{
	ends "a pid that does not exist" 1 "there is no process 4000000" perfmirror record -p 4000000
	ends "a tid that does not exist" 1 "there is no thread 4000000" perfmirror trace -t 4000000
	check "and no file is made" test ! -e perf.data
	perfmirror record -q -o a -p 2 -- true
	check "a kernel thread works" has a 'COMM: kthreadd:2/2'

	sh -c 'load await parent-is-load & echo $! >zombie; exec load create parent-is-load pause' &
	eventually sh -c 'grep zombie /proc/$(cat zombie)/status'
	ends "a target that has exited is no error" 0 "has exited already.*wrote 0 records" \
		perfmirror record -o a --no-wall-clock -p "$(cat zombie)"
	stop $!
}

# interrupt SIGNAL...: signals a recorder whose snapshot waits for room in a pipe.
interrupt()
{
	rm -f a fifo
	mkfifo fifo
	perfmirror record -o fifo -p $target 2>err &
	recorder=$!
	exec 3<fifo
	dd bs=4096 count=2 iflag=fullblock <&3 >a 2>/dev/null
	for signal; do
		kill "-$signal" $recorder
		eventually grep -E '^ShdPnd:.0+$' /proc/$recorder/status
	done
	cat <&3 >>a
	exec 3<&-
	wait $recorder
	status=$?
}

big_snapshot()
{
	start load maps 20000 create ready pause
	interrupt INT
	check_eq "one signal lets a snapshot finish" "0 20000 0" \
		"$status $(perfmirror dump -i a | grep -Fc load.map) $(grep -c abandoned err)"
	interrupt INT TERM
	check_match "a second abandons it, and says so" "^0 .*snapshot abandoned" "$status $(cat err)"
	perfmirror dump -i a >lines
	check_eq "as does the file" "1 1" \
		"$(grep -Fc ' full abandoned' lines) $(($(wc -l <lines) < 20000))"
	stop $target
}

whole_system()
{
	start load name bystander create ready pause
	perfmirror record -q -o a -a --switch-events -- sh -c 'echo $PPID >us; exec sleep 0.1'
	us=$(cat us)
	check_match "-a has what ran before and what starts, and wide switches" '^1 1 0 [1-9]' \
		"$(count a 'syn].*COMM: bystander' 'exec: sleep' 'SWITCH ' ' swapper +0 .*CPU_WIDE')"
	check_eq "but nothing by the recorder, and no name for the idle task" "0 0" \
		"$(perfmirror dump --json -i a | grep -c "\"pid\":$us,") $(count a 'COMM.*:0/0$')"
	perf_reads "-a" a

	# Kernel threads switch now and then, which costs a few wake-ups in each 100 ms.
	# If the recorder's own switches woke it, it would never sleep.
	attach -a --switch-events
	mkfifo silence
	bash -c 'for i in 1 2; do
		read -t 1 <>silence
		# In one go. Line by line, bash seeks in a text whose length changes.
		[[ $(</proc/$0/status) =~ [^n]voluntary_ctxt_switches:.([0-9]+) ]] &&
			echo ${BASH_REMATCH[1]} ${EPOCHREALTIME/./}
	done' $recorder >switches
	{ read -r before start && read -r after end; } <switches
	check "an idle -a does not feed itself" \
		test $((after - before)) -le $((8 * ((end - start) / 100000 + 1)))
	stop $recorder $target
}

cgroups()
{
	group=/sys/fs/cgroup/cli_attach
	mkdir -p $group/inner
	start load name inside create ready pause
	echo $target >$group/inner/cgroup.procs
	for name in cli_attach /cli_attach $group; do
		perfmirror record -q -o a -G "$name" -- \
			sh -c "ls >/dev/null; echo \$\$ >$group/cgroup.procs; exec true"
		# Joining the cgroup gets the shell a snapshot, before or after its exec.
		check_match "-G $name has its tasks and no others" '^inside (sh|true) true$|^inside true$' \
			"$(names a)"
	done
	stop $target
	rmdir $group/inner $group

	ends "a cgroup that does not exist" 1 "no cgroup /sys/fs/cgroup/missing.*/proc/PID/cgroup" \
		perfmirror record -G missing
	mkdir v1
	mount -t cgroup -o none,name=cli_attach v1 v1
	ends "a cgroup v1" 1 "cgroup v1 hierarchy; name a cgroup v2" perfmirror record -G "$PWD/v1"
	umount v1
}

has_files()
{
	[ "$(entries "$1")" -ge "$2" ]
}

# stand_alone FOLDER: each file but the first starts with a full snapshot of load.
stand_alone()
{
	set -- "$1"/*
	shift
	for file; do
		perfmirror dump -i "$file" | grep -v WALL_CLOCK >lines
		head -n 1 lines | grep 'SNAPSHOT_BEGIN .* full' || return
		grep -q -e EXIT -e 'syn.*/usr/bin/load' lines || [ "$(wc -l <lines)" -eq 2 ] || return
	done
	[ $# -gt 0 ]
}

switching()
{
	mkdir size signal time
	perfmirror record -o size/a -m 4M --switch-output=64K -- \
		load churn 1000 await 2-files churn 1000 await 3-files churn 1000 2>err &
	for files in 2 3; do
		eventually has_files size $files
		: >$files-files
	done
	wait $!
	check_match "files switch by size" "^perfmirror: wrote .* \($(entries size) files\), 0 lost" \
		"$(cat err)"
	check "several times" has_files size 3
	check_same "their names have a timestamp" "$(entries size)" \
		"$(printf '%s\n' size/* | grep -Ec '^size/a\.[0-9]{16}$')"
	check "each stands alone" stand_alone size
	check_eq "nothing is dropped or repeated between them" 3000 "$(for file in size/*; do
		perfmirror dump -i "$file"
	done | awk -v size="$(page_size)" '$3 != "[syn]" && $NF ~ /load.map$/ {
		page = n % 1000
		if ($9 != (page ? sprintf("0x%x", page * size) : "0")) exit
		n++
	} END { print n }')"
	set -- size/*
	perf_reads "a later file" "$2" perf

	start load maps 1000 create ready pause
	perfmirror record -q -o signal/a --switch-output=4K -p $target &
	eventually has signal/a SNAPSHOT_END
	kill -USR2 $!
	eventually has_files signal 2
	eventually has signal/a SNAPSHOT_END
	stop $!
	check_eq "SIGUSR2 switches once, and a large snapshot does not" "1000 1000 " \
		"$(for file in signal/*; do count "$file" load.map; done | tr '\n' ' ')"

	perfmirror record -q -o time/a --switch-output=1s -p $target &
	eventually has_files time 3
	stop $!
	check "files switch by time" stand_alone time
	stop $target
}

processes
several_and_stopping
inheritance
odd_targets
big_snapshot
whole_system
cgroups
switching
tap_done
