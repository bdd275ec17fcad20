#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror record and trace on a command: options, exit status, signals and errors.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

pipeline()
{
	run perfmirror record -- sh -c 'ls | sort'
	check_eq "a pipeline keeps its output, and there is one line of ours" "0 err,out,perf.data, 1" \
		"$status $(tr '\n' , <out) $(wc -l <err)"
	check_match "the summary counts what the file holds" \
		"^perfmirror: wrote $(count perf.data .) records \(.* KiB\) to perf.data, 0 lost$" \
		"$(cat err)"
	check_match "ITRACE_START is the first record of a task" ITRACE_START \
		"$(perfmirror dump | grep -m 1 PERF_RECORD)"
	check_eq "every exec, fork and exit is there, and no data mapping" "ls sh sort 2 3 0" \
		"$(names perf.data) $(count perf.data FORK EXIT ': r.-p ')"
	check_eq "the file is private" 600 "$(stat -c %a perf.data)"
	perf_reads "a pipeline" perf.data perf

	cp perf.data first
	run perfmirror record -q -- true
	check "an existing file is kept as .old" cmp first perf.data.old
	check_eq "-q prints nothing" "" "$(cat out err)"

	perfmirror record -q -o - -- echo hello 2>err | cat >piped.data
	check_eq "in pipe mode the command's output goes to stderr" hello "$(cat err)"
	perf_reads "pipe mode" piped.data
	perfmirror record -q -o /dev/stdout -- true >linked.data
	check "/dev/stdout gets pipe mode" has linked.data 'COMM exec: true'
}

options()
{
	perfmirror record -q -o a -d --switch-events --buildid-mmap -- sleep 0.1
	check "-d adds data mappings" has a 'rw-p \[stack\]'
	check "--switch-events adds switches" has a 'SWITCH OUT'
	check "--buildid-mmap adds build ids" has a '<[0-9a-f]{40}>\]: r-xp /usr/bin/sleep'
	perf_reads "all record types" a

	perfmirror record -q -o a --no-inherit --no-itrace-start -- sh -c 'ls >/dev/null; :'
	check_eq "--no-inherit shows the fork but not the child; --no-itrace-start" "1 0 0" \
		"$(count a FORK 'exec: ls' ITRACE)"

	before=$(date +%s)
	perfmirror record -q -o a -k CLOCK_REALTIME -m 8 -- true
	after=$(date +%s)
	time=$(perfmirror dump -i a | awk '/EXIT/ { print int($4) }')
	check "-k realtime gives the time of day" test $((before <= time && time <= after)) = 1
}

# Each churn record has its number in its offset, so a gap or a swap shows.
in_sequence()
{
	perfmirror dump -i "$1" | awk '$NF ~ /load.map$/ {
		if ($9 != (n ? sprintf("0x%x000", n) : "0")) exit
		n++
	} END { print n + 0 }'
}

io_paths()
{
	for io in auto rearm poll; do
		perfmirror record -q -o a -m 4M --io $io -- load churn 2500
		check_eq "--io $io gives every record, in order" 2500 "$(in_sequence a)"
	done
	case $(uname -r) in
	6.[1-6].*) ends "--io multishot is refused" 1 "need Linux 6.7" \
		perfmirror record --io multishot -- true ;;
	*) ends "--io multishot works" 0 "0 lost" perfmirror record --io multishot -- true ;;
	esac
	run without_uring perfmirror record -o a -- sh -c 'load churn 100; exit 5'
	check_eq "without io_uring it says so once, and works" "5 1 100" \
		"$status $(grep -c 'io_uring is not available.*using poll' err) $(in_sequence a)"

	# The recorder is stopped meanwhile, so it finds more than all its buffers hold.
	perfmirror record -q -o - -m 4M -- load signal 19 churn 12000 signal 18 | cat >a
	check_eq "a backlog comes whole through a pipe" 12000 "$(in_sequence a)"
}

# overflow OPTION...: the recorder is stopped during the churn, and the command outlives the loss.
overflow()
{
	rm a
	start perfmirror record -o a -m 1 "$@" -- \
		sh -c 'exec load signal 19 stopped $PPID churn 500 signal 18 create ready await go' 2>err
	eventually has a _LOST
	: >go
	wait $!
}

loss()
{
	overflow
	lost=$(perfmirror dump -i a | awk '/_LOST / { sum += $NF } END { print sum }')
	check_match "the summary has the loss that the file reports" \
		", $lost lost \([0-9]+ MMAP2.*larger -m" "$(cat err)"
	check "a loss is healed" has a 'SNAPSHOT_BEGIN .*heals'
	overflow --no-heal
	check_match "--no-heal leaves it" '^[1-9][0-9]* 0$' "$(count a _LOST 'SNAPSHOT|syn]')"
}

limits()
{
	ends "missed tasks are in the summary" 0 "0 lost, 3 tasks missed" \
		with_limit max_tasks 2 perfmirror record -o a -- load threads 4
	check_eq "and in the file" 3 "$(count a 'MISSED_TASK .*too many watched threads')"
	perf_reads "MISSED_TASK" a perf-latest
	with_limit max_tasks 2 perfmirror record -q -o a --no-notices -- load threads 4
	check_eq "--no-notices leaves them out" "4 0" "$(count a FORK MISSED_TASK)"
	ends "too many streams" 1 "limit on open streams" \
		with_limit max_streams 1 perfmirror record -o a -- perfmirror record -o b -- true
	ends "too large a ring" 1 "above this machine's limit of [0-9]+ KiB" \
		perfmirror record -m 1024G -- true
}

exit_status()
{
	ends "it exits as the command did" 42 "0 lost" perfmirror record -o a -- sh -c 'exit 42'
	ends "also if that was killed" 138 "0 lost" perfmirror record -o a -- sh -c 'kill -USR1 $$'
	ends "also if SIGCHLD was ignored" 7 "0 lost" \
		env --ignore-signal=CHLD perfmirror record -o a -- sh -c 'exit 7'
	run perfmirror record -o a -- sh -c 'load await leave & exit 3'
	check_eq "it ends with the command, though a child lives on" 3 "$status"
	: >leave
	view='ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status'
	check_same "the command inherits no descriptor and no signal setting" \
		"$(sh -c "$view")" "$(perfmirror record -q -o a -- sh -c "$view")"

	for signal in 2 15; do
		ends "signal $signal ends the recording and the command" 143 "wrote .* 0 lost" \
			perfmirror record -o a -- load churn 5 signal $signal pause
		check_eq "and the file is finished" 5 "$(in_sequence a 2>&1)"
	done
}

survival()
{
	perfmirror record -q -o killed -- load name early await release &
	eventually has killed 'COMM: early'
	ends "a second recorder cannot take the file" 1 "another recorder is writing killed" \
		perfmirror record -o killed -- true
	kill_recorder $! killed
	: >release
	perf_reads "after SIGKILL" killed perf

	mkdir small
	mount -t tmpfs -o size=64k small small
	ends "a full disk is an error" 1 "cannot write small/a: No space left" \
		perfmirror record -o small/a -- load churn 2000 pause
	written=$(sed -n 's/.*wrote \([0-9]*\) records.*/\1/p' err)
	check_same "the file holds what the summary says, which is all that fits" "$written 1" \
		"$(count small/a .) $(($(stat -c %s small/a) - 1024 < written * 136))"
	perf_reads "after a full disk" small/a perf
	cp small/a kept
	ends "a disk that is full from the start" 1 "No space left" \
		perfmirror record -o small/a -- touch ran
	check "costs no earlier recording" cmp kept small/a
	umount small
}

refusals()
{
	ends "a missing folder" 1 "cannot write nowhere/a: No such file" \
		perfmirror record -o nowhere/a -- touch ran
	ends "a folder" 1 "cannot write /tmp: Is a directory" perfmirror record -o /tmp -- touch ran
	ends "an ordinary user" 1 "no permission.*root.*CAP_PERFMON" \
		setpriv --reuid 65534 perfmirror record -o /tmp/a -- touch ran
	echo '#!/no/such/shell' >script
	chmod +x script
	ends "a script without its interpreter" 127 "interpreter is not found" \
		perfmirror record -o a -- ./script
	eventually rmmod perfmirror
	ends "no module" 1 "module is not loaded.*modprobe perfmirror" perfmirror record -- touch ran
	insmod "$PERFMIRROR_MODULES/perfmirror.ko"
	check "none of these started the command" test ! -e ran
}

terminal()
{
	on_terminal perfmirror record -o a -- load await seen >screen &
	eventually grep records screen
	: >seen
	wait $!
	check_match "a terminal gets a live count, which the summary replaces" \
		'^perfmirror: [0-9]+ records, 0 lost\|.*\[Kperfmirror: wrote' "$(tr '\r' '|' <screen)"
	check_match "and no binary data" "binary data to a terminal" \
		"$(on_terminal perfmirror record -o - -- true)"
}

tracing()
{
	perfmirror trace -- load name "$(printf 'a\033[2J\302\233\377')" await printed >live 2>err &
	eventually grep -F 'COMM: a\x1b[2J\xc2\x9b\xff:' live &&
		ok "trace prints while the command runs, with controls escaped"
	: >printed
	wait $!
	check_eq "and sums up" "perfmirror: $(wc -l <live) records, 0 lost" "$(cat err)"
	run perfmirror trace -q --json -- sh -c 'echo hello; exit 9'
	check_eq "trace --json prints only JSON" '9 hello ["ITRACE_START","EXIT"]' \
		"$status $(cat err) $(jq -cs 'map(select(.pid > 0).type) | [first, last]' out)"
	perfmirror trace -- load churn 3000 pause 2>err | head -n 1 >out
	check_eq "trace ends quietly when its reader does" "1 " "$(wc -l <out) $(cat err)"
}

pipeline
options
io_paths
loss
limits
exit_status
survival
refusals
terminal
tracing
tap_done
