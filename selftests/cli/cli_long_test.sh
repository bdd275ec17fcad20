#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For long recordings: the flight recorder, compression, and the limits on size and files.
# shellcheck disable=SC2016 # the inner shell expands it
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

set -- -q -N -e cpu-clock:u -F 500

# has_lost_exec PID: asks for a file, and looks at it.
has_lost_exec()
{
	rm -f crash.data.2*
	kill -USR2 "$1"
	eventually exists 'crash.data.2*'
	has crash.data.2* SAMPLE && ! has crash.data.2* 'COMM exec'
}

# It goes on after the last of those files, which could lengthen a window that ends just then.
start perfmirror record "$@" --overwrite=16K -o crash.data -- \
	spinner spin 700 create ready until go spin 1000 crash
eventually has_lost_exec $!
: >go
wait $! 2>/dev/null
status=$?
check_eq "a flight recorder writes when the command crashes" 139 $status
check_eq "its window has lost the exec, yet all has a name" "0 count_down" \
	"$(count crash.data 'COMM exec') $(symbols crash.data)"
# A sample has 56 bytes.
check_match "the window has the size asked for" '^2[5-9][0-9]$' "$(count crash.data SAMPLE)"
check_eq "perf-latest names it too" "count_down " "$(symbols crash.data perf-latest) $(cat perf.err)"

export HOME="$PWD"
cp "$(command -v spinner)" prog
perfmirror record -q -e cpu-clock:u -F 500 --overwrite=1s -o time.data -- sh -c '
	./prog spin 1500 create spun until dumped &
	until [ -e spun ] && ls -d .debug$PWD/prog/*/elf >/dev/null 2>&1; do sleep 0.05; done
	rm prog; kill -USR2 $PPID
	until ls time.data.2* >/dev/null 2>&1; do sleep 0.05; done
	: >dumped; wait; spinner_rebuilt spin 1500'
check_eq "SIGUSR2 writes a file that stands alone" count_down "$(symbols time.data.2*)"
check_eq "and so does the end" rebuilt_loop "$(symbols time.data)"

# record_and_freeze OPTION...: starts a flight recorder, freezes $disk, and starts a second
# program. The first runs until the file "stop" exists, and the second until "finish" does.
record_and_freeze()
{
	rm -f spun frozen started stop stopped finish
	HOME=$disk perfmirror record -q -e cpu-clock:u -F 500 --overwrite=1s "$@" -- sh -c '
		spinner spin 200 create spun until stop create stopped &
		load await frozen
		exec spinner_rebuilt create started until finish' &
	eventually test -e spun
	fsfreeze --freeze /mnt/ext4
	: >frozen
	eventually test -e started
}

# By the thaw, the first program has been gone for longer than a window.
stop_and_thaw()
{
	: >stop
	eventually test -e stopped
	sleep 1.3
	fsfreeze --unfreeze /mnt/ext4
}

disk=$(mktemp -d /mnt/ext4/slow.XXXXXX)
record_and_freeze -o copy.data
kill -USR2 $!
stop_and_thaw
eventually exists 'copy.data.2*'
: >finish
wait $!
check_match "a slow copy to the cache does not use up the window" count_down "$(symbols copy.data.2*)"

record_and_freeze -a -N -o "$disk/write.data"
kill -USR2 $!
eventually grep -Eq 'percpu_rwsem_wait|sb_start_write' /proc/$!/stack
kill -USR2 $!
: >finish
stop_and_thaw
wait $!
check_match "nor does a file that is slow to write" count_down "$(symbols "$disk/write.data")"
check_eq "nor that of a signal that comes meanwhile" 2 \
	"$(for file in "$disk"/write.data.2*; do symbols "$file"; done | grep -c count_down)"
rm -r "$disk"

# anonymous_memory PID: that of the recorder, in KiB, once it has read all that came before.
cat >anonymous_memory <<'END'
kill -USR2 $1
until rm memory.data.2* 2>/dev/null; do sleep 0.05; done
awk '/RssAnon/ { print $2 }' /proc/$1/status
END
# The load lets the recorder catch up, which cannot drop a part of a backlog.
perfmirror record -q -d --overwrite=256K -o memory.data -- sh -c 'for thousands in 10 40; do
		load $(yes "churn 1000 asleep $PPID" | head -n $thousands)
		sh anonymous_memory $PPID
	done' >memory
check_eq "over 4 MiB more of records take less than 2 MiB more of memory" ok \
	"$(xargs <memory | awk '{ print $2 - $1 < 2048 ? "ok" : $0 }')"

perfmirror record "$@" -z -o z.data -- spinner spin 500
perfmirror record "$@" -A -o z.data -- spinner_rebuilt spin 100
check_eq "-z, and a plain run after it" "count_down rebuilt_loop count_down rebuilt_loop" \
	"$(symbols z.data) $(symbols z.data perf-latest)"
perfmirror record -q -d -m 4M --exec-args -z19 -o z.data -- spinner fill 2000
perf_reads "-z19" z.data
check_eq "it is a tenth of the size, and has its companions" "1 2000 1 0" \
	"$(($(wc -c <z.data) < 2000 * 30)) $(count z.data xxxxxxxx 'EXIT.*exit 0' COMPANION)"
for size in 1K 100K; do
	perfmirror record -q -m 4M -z --switch-output=$size -o $size.data -- \
		sh -c "spinner fill 2000; exec load await $size.read" &
	eventually sh -c "for file in $size.data*; do perfmirror dump -i \$file; done | grep 'COMM exec: load'"
	[ $size = 100K ] || eventually exists '1K.data.2*'
	: >$size.read
	wait $!
done
check_match "--switch-output counts the bytes after compression" '^([2-9]|[1-9][0-9]+) 1$' \
	"$(echo 1K.data* | wc -w) $(echo 100K.data* | wc -w)"
perfmirror record "$@" -z -o - -- spinner spin 200 >pipe.data
check_eq "-z in pipe mode" count_down "$(symbols pipe.data)"

(exec perfmirror record "$@" -z -o killed.data -- sh -c 'spinner spin 300; exec load await end') &
eventually has killed.data 'COMM exec: load'
kill_recorder $! killed.data
: >end
check_eq "-z after SIGKILL" count_down "$(symbols killed.data)"
# As if the kill had come while the header had no features.
dd if=/dev/zero of=killed.data bs=8 seek=9 count=4 conv=notrunc 2>/dev/null
check_eq "even without its features" count_down "$(symbols killed.data)"

# Each line makes some 3K of records, and the next is sent only when those are in the file.
has_ended_or_read()
{
	! kill -0 "$1" || has max.data "COMM: round$2:"
}

mkfifo rounds
perfmirror record -B -d --max-size 20K -o max.data -- \
	sh -c 'while read -r round; do load churn 5 name "round$round"; done' <rounds 2>err &
exec 3<>rounds
round=0
while [ $round -lt 20 ] && kill -0 $! 2>/dev/null; do
	round=$((round + 1))
	echo $round >&3
	eventually has_ended_or_read $! $round
done
exec 3>&-
wait $!
check_match "--max-size ends the recording and the command" '^0 1 .*stopped at its --max-size' \
	"$? $((round < 20)) $(cat err)"
check_match "at about that size" '^(2[0-9]|3[01])$' $(($(wc -c <max.data) / 1024))

start perfmirror record -B -e cpu-clock:u -F 500 --switch-output --switch-max-files 2 -o few.data -- \
	spinner create ready until go 2>err
for files in 1 2 3; do
	kill -USR2 $!
	eventually sh -c "[ \$(grep -c finished err) = $files ]"
done
: >go
wait $!
check_match "--switch-max-files: more files were written" '\(4 files\)' "$(cat err)"
set -- few.data*
check_eq "the last two are kept" "2 1" "$# $(count "$2" EXIT)"
tap_done
