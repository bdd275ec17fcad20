#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each thread's samples, periods and group values are those that perf records in the same run.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
ROUNDS=60
FAULTS=$((ROUNDS * 50))
# What starting a thread, and its first call of each function, may add.
STRAY=20
perf_record='record -q -N -B --no-bpf-event -o theirs.data'

# totals PERF FILE EVENT: "SAMPLES SUM" of faulter, and then of spinner.
totals()
{
	"$1" script -i "$2" -F comm,period,event | awk -v event="$3" '
		index($3, event) == 1 { samples[$1]++; sum[$1] += $2 }
		END { print samples["faulter"] + 0, sum["faulter"] + 0, samples["spinner"] + 0, sum["spinner"] + 0 }'
}

# within NAME EXPECTED MARGIN GOT
within()
{
	check_eq "$1" "$2" "$([ "$4" -ge $(($2 - $3)) ] && [ "$4" -le $(($2 + $3)) ] && echo "$2" || echo "$4")"
}

is_waiting()
{
	[ "$(cat /proc/"$1"/task/*/comm | grep -c 'faulter\|spinner')" = 2 ]
}

# record_both PERF TARGET OPTION...: into ours.data and theirs.data.
record_both()
{
	judge=$1 target=$2
	shift 2
	rm -f ours.data theirs.data
	# shellcheck disable=SC2086 # a list of words
	if [ "$target" = command ]; then
		perfmirror record -q -B -o ours.data "$@" -- "$judge" $perf_record "$@" -- turns $ROUNDS
		return
	fi
	turns $ROUNDS go &
	pid=$!
	eventually is_waiting $pid
	ids=$pid
	[ "$target" = -p ] || ids=$(cd /proc/$pid/task && echo * | tr ' ' ,)
	# shellcheck disable=SC2086
	perfmirror record -q -B -o ours.data "$@" "$target" "$ids" -- \
		"$judge" $perf_record "$@" "$target" "$ids" -- cat go
	wait $pid
}

# A clock leads, so a thread that makes no fault has samples to be blamed in.
check_group()
{
	record_both perf-latest "$1" -e '{cpu-clock,page-faults}:S' -F 200
	theirs=$(totals perf-latest theirs.data page-faults)
	for perf in perf perf-latest; do
		# shellcheck disable=SC2046 # four numbers
		set -- "$1" "$2" $(totals $perf ours.data page-faults)
		within "$1, $2: $perf gives faulter its faults" $((FAULTS + STRAY / 2)) $((STRAY / 2)) "$4"
		within "$1, $2: $perf gives spinner none of them" 0 $STRAY "$6"
	done
	# Before Linux 6.12, perf cannot read a group in the threads that a command starts.
	case $1:$(uname -r) in command:6.[1-9].* | command:6.1[01].*) return ;; esac
	within "$1, $2: as perf's own recording does" "$(echo "$theirs" | cut -d' ' -f2)" 5 "$4"
}

check_period()
{
	record_both perf "$1" -e page-faults -c 10
	theirs=$(totals perf theirs.data page-faults)
	# shellcheck disable=SC2046,SC2086 # four numbers each
	set -- "$1" "$2" $(totals perf ours.data page-faults) $theirs
	within "$1, $2: faulter has a sample for every 10 faults" $((FAULTS / 10)) $((STRAY / 10)) "$3"
	within "$1, $2: as many as perf takes" "$7" 1 "$3"
	within "$1, $2: and so has spinner" "$9" 1 "$5"
}

mkfifo go
check_group command alone
check_group -p alone
check_period -t alone

taskset 1 nice -n 15 profile_load faults 100000000 &
neighbour=$!
check_group command 'with a neighbour'
check_group -t 'with a neighbour'
check_period command 'with a neighbour'
check_period -p 'with a neighbour'
stop $neighbour
tap_done
