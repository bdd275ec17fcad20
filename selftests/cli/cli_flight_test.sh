#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# No recording is lost: to a slow snapshot, an early signal, a full disk, or the removal of files.
# shellcheck disable=SC2016 # the inner shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

faults='-B -e page-faults -c 1 -m 4M'

# window FILE [MARK]: what it has of the file "ticks", before that mark or before the end.
# That is "whole" if the ticks that it lacks leave room for a second, and "exact" if its
# samples also span no more than a second.
window()
{
	perfmirror dump -i "$1" --type SAMPLE,EXIT | awk -v wanted="${2:-0}" '
		NR == FNR && $1 == "tick" { ticks[++nr_ticks] = $2 }
		NR == FNR && $1 == "mark" && ++nr_marks == wanted { mark = $2 }
		NR == FNR { next }
		{ for (i = 1; i <= NF && $i !~ /^[0-9.]+:$/; i++); time = $i + 0 }
		$1 == "ticker" && /EXIT/ { end = time }
		$1 == "ticker" && /SAMPLE/ {
			for (; tick < nr_ticks && ticks[tick + 1] <= time; tick++);
			if (!samples++) {
				first = time
				first_tick = tick
			}
			holes += samples > 1 && tick > last_tick + 1
			last = time
			last_tick = tick
		}
		END {
			before = first_tick > 1 ? ticks[first_tick - 1] : 0
			if (wanted)
				end = last_tick + 2 <= nr_ticks ? ticks[last_tick + 2] : last + 1000
			else
				mark = ticks[nr_ticks]
			if (!samples || holes || end - before < 1 || first > mark || end < mark)
				print samples + 0, "samples,", holes + 0, "holes, from", first, "to", last, "for", mark
			else
				print last - first <= 1.00001 ? "whole exact" : "whole"
		}' ticks -
}

files()
{
	find "$@" -type f | sed -E 's/[0-9]{16}$/STAMP/' | sort | xargs
}

# shellcheck disable=SC2086 # a list of words
windows()
{
	perfmirror record -q $faults --overwrite=1s -o mono -- \
		ticker for 1300 signal until 'mono.2*' for 1600 >ticks
	check_eq "a signal's file holds the second before it" "whole exact" "$(window mono.2* 1)"
	check_eq "and the last file, that before the end" "whole exact" "$(window mono)"
	perfmirror record -q $faults -k realtime --overwrite=1h -o real -- \
		ticker for 100 signal until 'real.2*' >ticks
	check_eq "with another clock too, a window has all that is recent" \
		"1 1" \
		"$(($(count real SAMPLE) >= $(grep -c tick ticks))) $(($(count real.2* SAMPLE) > 0))"

	# The first signal starts a snapshot, during which the second and the crash come.
	perfmirror record -q $faults -m 8M --overwrite=1s -o slow -- \
		ticker map 20000 for 1100 signal for 50 signal for 50 crash >ticks 2>err
	check_match "a crash during a slow snapshot keeps its window" '^whole' "$(window slow)"
	set -- slow.2*
	check_match "so does the signal that started it" '^whole' "$(window "$1" 1)"
	shift $(($# - 1))
	check_match "and one that came meanwhile" '^whole' "$(window "$1" 2)"

	# As if a snapshot had taken this long. The tool notices the end only afterwards.
	rm ticks
	perfmirror record -q $faults --overwrite=1s -o late -- ticker for 1100 until stopped for 50 >ticks &
	eventually grep -q tick ticks
	freeze $!
	: >stopped
	eventually sh -c "grep -q zombie /proc/\$(pidof ticker)/status"
	sleep 1.1
	kill -CONT $!
	wait $!
	check_eq "it does not matter when the records are read" "whole exact" "$(window late)"
}

idle_target()
{
	start load maps 1 create ready pause
	# Reading /proc/PID/syscall waits until the task has left its CPU.
	perfmirror record -q --switch-events --overwrite=1s -o idle.data -p $target -- sh -c "
		kill -STOP $target; load stopped $target; cat /proc/$target/syscall >/dev/null; sleep 1.1"
	check_eq "a window ends with the recording, not with a task's last record" "0 1" \
		"$(count idle.data SWITCH 'MMAP.*load.map' | sed 's/ [1-9][0-9]*$/ 1/')"
	kill -KILL $target
	wait $target 2>/dev/null
}

# The signal is pending from before the exec, so none could come earlier.
early_signal()
{
	env --block-signal=USR2 sh -c 'kill -USR2 $$; exec "$@"' - perfmirror record -q "$@" &
}

start_up()
{
	for option in --overwrite=10s --switch-output; do
		rm -rf early
		mkdir early
		early_signal -a $option -o early/a
		eventually exists 'early/a.2*'
		kill -INT $!
		wait $!
		check_eq "$option: SIGUSR2 during start-up gets a file" "0 2" "$? $(files early | wc -w)"
		set -- early/a.2*
		check "which describes the tasks" has "$1" 'MMAP.*/dash'
	done
	run perfmirror record -q -o plain -- load signal 12
	check_eq "SIGUSR2 does not end a plain recording" "0 1" "$status $(count plain EXIT)"

	set -- grep -E '^Sig(Blk|Ign)' /proc/self/status
	check_same "the command inherits the signals as we did" \
		"$(env --ignore-signal=INT,USR2 --block-signal=USR2 "$@")" \
		"$(env --ignore-signal=INT,USR2 --block-signal=USR2 perfmirror record -q -o plain -- "$@")"
}

# However the signals fall, each name is in a file that a signal has asked for.
many_signals()
{
	for option in --overwrite --switch-output; do
		rm -rf many enough
		mkdir many
		# shellcheck disable=SC2046 # a list of words
		perfmirror record -q $option -o many/a -- \
			load maps 500 $(seq 20 | sed 's/.*/name step& signal 12 nap 5/') await enough &
		eventually sh -c 'for file in many/a.2*; do perfmirror dump -i $file; done | grep "COMM: step20"'
		: >enough
		wait $!
		check_eq "$option: signals during a dump are served before the end" "0 20" \
			"$? $(for file in many/a.2*; do names "$file"; done | grep -o 'step[0-9]*' | sort -u | wc -l)"
	done
}

# begin OPTION...: records a command that has two names, and waits between them.
begin()
{
	start perfmirror record "$@" -- load name early create ready await go name late 2>err
}

finish()
{
	: >go
	wait $!
	status=$?
}

# shellcheck disable=SC2086 # no option is no word
removal()
{
	for option in '' --overwrite --append --switch-output; do
		mkdir -p gone/deep
		[ "$option" != --append ] || perfmirror record -q -o gone/deep/a -- true
		begin $option -o gone/deep/a
		rm -r gone
		finish
		check_eq "${option:-plain}: a file whose folder is removed is put back" "0 1 1 1" \
			"$status $(files gone | wc -w) $(count gone/deep/a* 'COMM: early' 'COMM: late')"
		rm -r gone
	done

	for option in --overwrite --switch-output; do
		mkdir gone
		begin $option -o gone/a
		rm gone/a*
		kill -USR2 $!
		eventually grep -q finished err
		check "$option: a signal after the removal gets its file" has gone/a.2* 'COMM: early'
		rm gone/a*
		echo theirs >gone/a
		finish
		check_eq "a new file keeps the name" "0 gone/a gone/a.STAMP theirs 1" \
			"$status $(files gone) $(cat gone/a) $(count gone/a.2* 'COMM: late')"
		rm -r gone
	done

	begin -o emptied
	: >emptied
	finish
	check_match "a file that was emptied is no success" '^1 .*emptied was truncated' "$status $(cat err)"

	begin -o taken
	rm taken
	echo theirs >taken
	finish
	check_match "the summary says where the recording went" "^0 theirs .* to $(echo taken.2*), 0 lost" \
		"$status $(cat taken) $(cat err)"
}

full_disk()
{
	mkdir small
	mount -t tmpfs -o size=1M none small
	start perfmirror record -q --overwrite -o small/a -- load churn 1000 create ready await go 2>err
	cat /dev/zero >small/filler 2>/dev/null
	kill -USR2 $!
	eventually grep -q . err
	check_match "a dump that fails is reported" \
		'^perfmirror: cannot write small/a: No space left on device; the window is kept' "$(cat err)"
	check_eq "and leaves no part of a file" "" "$(find small -name 'a.*')"
	rm small/filler
	kill -USR2 $!
	eventually exists 'small/a.2*'
	finish
	check_eq "the next has the whole window, and so has the last" "0 1 1000 1 1000" \
		"$status $(count small/a.2* 'COMM exec' load.map) $(count small/a 'COMM exec' load.map)"

	rm small/*
	ends "if the last fails, the status says so" 1 'No space left' \
		perfmirror record --overwrite -o small/a -- sh -c 'load churn 1000; cat /dev/zero >small/filler; :'
	umount small
}

no_start()
{
	mkdir kept
	echo '#!/nope' >broken
	chmod +x broken
	for target in '' -a; do
		echo new >kept/a
		echo old >kept/a.old
		run perfmirror record $target -o kept/a -- ./broken
		check_eq "a command that cannot start harms no file $target" "127 kept/a kept/a.old new old" \
			"$status $(files kept) $(cat kept/a kept/a.old | xargs)"
	done
	perfmirror record -q -o kept/a -- true
	check_eq "one that starts replaces them" "kept/a kept/a.old new" "$(files kept) $(cat kept/a.old)"
	run perfmirror record -o kept/b -- ./broken
	check_eq "and no empty recording is left" "127 kept/a kept/a.old" "$status $(files kept)"
}

windows
idle_target
start_up
many_signals
removal
full_disk
no_start
tap_done
