#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What the module's sampler lacks goes through perf record, and is merged with our side-band.
# shellcheck disable=SC2016 # the inner shell expands it
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
set -- -N --no-bpf-event -e cpu-clock:u -F 500 -o a.data

# profile [PERF]: the loops that it names in a.data, what it says about the file, whether
# the side-band is ours, and any part that is left.
profile()
{
	echo "$(symbols a.data "$@")$(cat perf.err) $(has a.data WALL_CLOCK && echo ours)" \
		"$(find . -name 'a.data.*-part')" | xargs
}

ends "a tracepoint with a filter, in one line" 3 \
	'perfmirror: running perf record for --filter=prev_pid>0; its samples.*wrote [1-9][0-9]* samples.*0 lost' \
	perfmirror record -B --no-bpf-event -e sched:sched_switch --filter 'prev_pid>0' \
	--exec-args -o a.data -- sh -c 'sleep 0.01; exit 3'
check_match "perf decodes its fields" 'sleep .*sched:sched_switch: .*sleep' "$(perf script -i a.data)"
check_eq "each exec is there once, with its arguments, and perf itself is not" "1 1 0" \
	"$(count a.data 'COMM exec: sleep' 'EXEC.*sleep 0.01' 'MMAP.*bin/perf')"

start taskset 1 spinner create ready until never
for option in "-C 0 --sampler=perf" "-u root" "-p $target --per-thread"; do
	# shellcheck disable=SC2086 # an option and its value
	perfmirror record -q "$@" $option -- load ask spin
	# It would keep a CPU busy meanwhile.
	kill -STOP $target
	check_eq "$option" "count_down ours" "$(profile)"
	kill -CONT $target
done
stop $target

mkfifo control ack
perfmirror record -q "$@" -D -1 --control fifo:control,ack -z -- sh -c '
	spinner spin 100; echo enable >control; read -r _ <ack; spinner_rebuilt spin 100' 2>/dev/null
check_eq "--control, and -z" "rebuilt_loop ours" "$(profile perf-latest)"

mkdir latest
printf '#!/bin/sh\nexec perf-latest "$@"\n' >latest/perf
chmod +x latest/perf
cp "$(command -v spinner)" prog
PATH=$PWD/latest:$PATH perfmirror record -q --sampler=perf --no-bpf-event -e cpu-clock:u -o a.data -- \
	sh -c './prog spin 100; until [ -e .debug$PWD/prog/*/elf ]; do sleep 0.05; done
		rm prog; cp "$(command -v spinner_rebuilt)" prog; ./prog spin 100'
check_eq "through perf-latest, a program that is replaced keeps its names" \
	"count_down rebuilt_loop ours" "$(profile perf-latest)"
check_eq "perf's own libraries are not cached" "" "$(find .debug -name 'libelf*')"

# stopped_by SIGNAL OPTION...: sets $status.
stopped_by()
{
	signal=$1
	shift
	rm -f a.data
	start perfmirror record -q --sampler=perf "$@" -- spinner spin 100 create ready until never
	eventually has a.data.mirror-part 'MMAP2.*/libc'
	kill "-$signal" $!
	wait $! 2>/dev/null
	status=$?
}

stopped_by TERM "$@"
check_eq "SIGTERM ends perf first, and the merge is done" "143 count_down ours" "$status $(profile)"
stopped_by KILL "$@"
eventually sh -c '! pidof perf'
ends "after SIGKILL, the parts are not overwritten" 1 "save it with 'perfmirror merge'" \
	perfmirror record --sampler=perf "$@" -- true
mv a.data.perf-part theirs.data
mv a.data.mirror-part ours.data
ends "merge takes them" 0 'wrote [1-9][0-9]* samples' perfmirror merge theirs.data ours.data -o a.data
check_eq "and its file is as good" "count_down ours" "$(profile)"
check_same "with each of perf's samples" "$(count theirs.data SAMPLE)" "$(count a.data SAMPLE)"

perfmirror record -q -k boot -o boot.data -- true
ends "merge refuses another clock" 1 'different clocks' perfmirror merge theirs.data boot.data
ends "another boot" 1 'different boots' \
	perfmirror merge theirs.data "$PERFMIRROR_FIXTURES/format-1.data"
ends "the wrong order" 1 'perfmirror wrote the first' perfmirror merge ours.data theirs.data
check "and writes nothing then" test ! -e perf.data

ends "perf's own error, with our status" 2 'no_such_event.*nearest: ' perfmirror record -e no_such_event -o b.data -- true
check_eq "leave no file" "" "$(find . -name 'b.data*')"
ends "--kcore leaves the file to perf" 0 "keeps perf's own side-band" \
	perfmirror record --kcore --dry-run "$@"
tap_done
