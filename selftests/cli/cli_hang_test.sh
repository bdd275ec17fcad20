#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# record and trace come to an end when they can start no thread, or their output is blocked.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

PATIENCE=30

has_ended()
{
	! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# finish PID: sets $status, which is 137 if the process had to be killed.
finish()
{
	finish_tries=$((PATIENCE * 10))
	until has_ended "$1" || [ $((finish_tries -= 1)) = 0 ]; do
		sleep 0.1
	done
	kill -KILL "$1" 2>/dev/null
	wait "$1" 2>/dev/null
	status=$?
}

# limited TASKS COMMAND...: runs it in a cgroup with room for so many tasks.
limited()
{
	echo "$1" >$cgroup/pids.max
	shift
	sh -c 'echo $$ >"$0/cgroup.procs" && exec "$@"' $cgroup "$@" 2>err &
	finish $!
}

no_worker()
{
	cgroup=/sys/fs/cgroup/no_worker
	echo +pids >/sys/fs/cgroup/cgroup.subtree_control
	mkdir $cgroup
	for io in auto rearm; do
		limited 2 perfmirror record -o a --io $io -m 4M -- load churn 1000 nap 300
		check_eq "--io $io with no room for a worker" "0 1000" "$status $(count a load.map)"
	done
	check_match "the kernel did refuse a worker" '^max [1-9]' "$(cat $cgroup/pids.events)"

	start load maps 3000 create ready pause
	limited 2 perfmirror record -o - -p $target -- true >piped
	check_eq "and a snapshot, in pipe mode" "0 3000" "$status $(count piped load.map)"
	kill $target
	eventually rmdir $cgroup
	echo -pids >/sys/fs/cgroup/cgroup.subtree_control
}

no_reader()
{
	mkfifo fifo
	perfmirror record -o fifo -- touch ran &
	recorder=$!
	eventually grep -E 'wait_for_partner|fifo_open' /proc/$recorder/wchan
	kill -TERM $recorder
	finish $recorder
	check_eq "one signal ends the wait for a FIFO's reader" 143 "$status"
	check "and the command never ran" test ! -e ran
}

# stall NAME ARGUMENT...: starts perfmirror with an output that is never read.
stall()
{
	name=$1
	shift
	mkfifo "$name.fifo"
	perfmirror "$@" -- sh -c 'echo $$ >$0.pid; exec load churn 1500 create $0.full pause' "$name" \
		1<>"$name.fifo" 2>"$name.err" &
	eventually test -e "$name.full"
	kill -TERM $!
	eventually grep -E '^ShdPnd:.0+$' /proc/$!/status
	kill -HUP $!
}

# gave_up NAME PID
gave_up()
{
	finish "$2"
	check_match "$1 gives up a blocked output after two signals" \
		'^1 .*gave up waiting for the output' "$status $(cat "$1.err")"
	eventually has_ended "$(cat "$1.pid")" && ok "and ends its command"
}

stall record record -o -
stalled_record=$!
stall trace trace
stalled_trace=$!
no_worker
no_reader
gave_up record $stalled_record
gave_up trace $stalled_trace
tap_done
