#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For long recordings: the flight recorder, compression, and the limits on size and files.
# shellcheck disable=SC2016 # the inner shell expands it

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

set -- -q -N -e cpu-clock:u -F 500

# span FILE: tenths of a second from its first sample to its last.
span()
{
	perfmirror dump -i "$1" --type SAMPLE | awk '
		{ for (i = 1; $i !~ /^[0-9.]+:$/; i++); last = $i + 0; if (NR == 1) first = last }
		END { printf "%d\n", 10 * (last - first) }'
}

run perfmirror record "$@" --overwrite=16K -o crash.data -- spinner spin 2000 crash
check_eq "a flight recorder writes when the command crashes" 139 $status
check_eq "its window has lost the exec, yet all has a name" "0 count_down" \
	"$(count crash.data 'COMM exec') $(symbols crash.data)"
# A sample has 56 bytes, and a batch up to 2K.
check_match "the window has the size asked for" '^(2[5-9]|3[0-9])[0-9]$' "$(count crash.data SAMPLE)"
check_eq "perf-latest names it too" "count_down " "$(symbols crash.data perf-latest) $(cat perf.err)"

export HOME="$PWD"
# Slow copies would lengthen the window, so all but prog goes to the cache beforehand.
perfmirror record -q --overwrite=1s -e cpu-clock:u -F 500 -o warm.data -- \
	sh -c 'rm -f none; ls >/dev/null; sleep 0; spinner_rebuilt sleep 0'
cp "$(command -v spinner)" prog
# The shell counts, so that there are samples right up to the signal.
perfmirror record -q -e cpu-clock:u -F 500 --overwrite=1s -o time.data -- sh -c './prog spin 2500
	rm prog; i=0; while [ $i -lt 500 ]; do i=$((i + 1)); done
	kill -USR2 $PPID; until ls time.data.2* >/dev/null 2>&1; do sleep 0.05; done
	spinner_rebuilt spin 1500'
check_eq "SIGUSR2 writes a file that stands alone" count_down "$(symbols time.data.2*)"
check_eq "and so does the end" rebuilt_loop "$(symbols time.data)"
check_match "each holds a second" '^([6-9]|1[0-2]) ([6-9]|1[0-2])$' "$(span time.data.2*) $(span time.data)"

# record_and_freeze OPTION...: starts a flight recorder, and freezes $disk between two programs.
record_and_freeze()
{
	rm -f spun frozen started finish
	HOME=$disk perfmirror record -q -e cpu-clock:u -F 500 --overwrite=${window}s "$@" -- sh -c '
		spinner spin 200 create spun until frozen
		exec spinner_rebuilt create started until finish' &
	eventually test -e spun
	fsfreeze --freeze /mnt/ext4
	: >frozen
	eventually test -e started
}

thaw_after_a_window()
{
	sleep $window.3
	fsfreeze --unfreeze /mnt/ext4
}

# The window must outlast the start of a program.
window=1
[ "${PERFMIRROR_SLOW-}" != 1 ] || window=4
disk=$(mktemp -d /mnt/ext4/slow.XXXXXX)
record_and_freeze -o copy.data
kill -USR2 $!
thaw_after_a_window
eventually sh -c 'ls copy.data.2*'
: >finish
wait $!
check_match "a slow copy to the cache does not use up the window" count_down "$(symbols copy.data.2*)"

record_and_freeze -N -o "$disk/write.data"
kill -USR2 $!
sleep 0.2
: >finish
thaw_after_a_window
wait $!
check_match "nor does a file that is slow to write" count_down "$(symbols "$disk/write.data")"
rm -r "$disk"

# anonymous_memory: that of the recorder, in KiB, once it has read all that came before.
echo 'sleep 0.3; awk "/RssAnon/ { print \$2 }" /proc/$1/status' >anonymous_memory
perfmirror record -q -d --overwrite=256K -m 8M -o memory.data -- sh -c '
	load churn 10000; sh anonymous_memory $PPID
	load churn 40000; sh anonymous_memory $PPID' >memory
check_eq "over 4 MiB more of records take less than 2 MiB more of memory" ok \
	"$(xargs <memory | awk '{ print $2 - $1 < 2048 ? "ok" : $0 }')"

perfmirror record "$@" -z -o z.data -- spinner spin 500
perfmirror record "$@" -A -o z.data -- spinner_rebuilt spin 100
check_eq "-z, and a plain run after it" "count_down rebuilt_loop count_down rebuilt_loop" \
	"$(symbols z.data) $(symbols z.data perf-latest)"
perfmirror record -q -d --exec-args -z19 -o z.data -- spinner fill 2000
perf_reads "-z19" z.data
check_eq "it is a tenth of the size, and has its companions" "1 2000 1 0" \
	"$(($(wc -c <z.data) < 2000 * 30)) $(count z.data xxxxxxxx 'EXIT.*exit 0' COMPANION)"
for size in 1K 100K; do
	perfmirror record -q -m 4M -z --switch-output=$size -o $size.data -- spinner fill 2000 sleep 500
done
check_match "--switch-output counts the bytes after compression" '^([2-9]|[1-9][0-9]+) 1$' \
	"$(echo 1K.data* | wc -w) $(echo 100K.data* | wc -w)"
perfmirror record "$@" -z -o - -- spinner spin 200 >pipe.data
check_eq "-z in pipe mode" count_down "$(symbols pipe.data)"

(exec perfmirror record "$@" -z -o killed.data -- spinner spin 300 sleep 300 create ready until end) &
eventually test -e ready
kill -KILL $!
wait $! 2>/dev/null
: >end
check_eq "-z after SIGKILL" count_down "$(symbols killed.data)"
# As if the kill had come while the header had no features.
dd if=/dev/zero of=killed.data bs=8 seek=9 count=4 conv=notrunc 2>/dev/null
check_eq "even without its features" count_down "$(symbols killed.data)"

ends "--max-size ends the recording and the command" 0 'stopped at its --max-size' \
	perfmirror record -B -e cpu-clock:u -F 500 --max-size 20K -o max.data -- spinner until never
check_match "at about that size" '^(2[0-9]|3[01])$' $(($(wc -c <max.data) / 1024))

# The command runs until a file has been removed, and is then quiet, so as not to start another.
perfmirror record -B -e cpu-clock:u -F 500 --switch-output=4K --switch-max-files 2 -o few.data -- \
	spinner until enough sleep 500 2>err &
eventually sh -c 'ls few.data.2*'
set -- few.data.2*
eventually test ! -e "$1"
: >enough
wait $!
check_match "--switch-max-files: more files were written" '\(([3-9]|[1-9][0-9]) files\)' "$(cat err)"
set -- few.data*
check_eq "the last two are kept" "2 1" "$# $(count "$2" EXIT)"
tap_done
