#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The time of day, across steps of the clock, and files that hold several runs.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
export TZ=UTC
GROUP='{cpu-clock,page-faults}:uS'

# misdated: the names in the file stamps whose COMM, on standard input, is not between their times.
misdated()
{
	sed -En 's/.* ([0-9-]{10}) ([0-9:.]+) .*PERF_RECORD_COMM: ([a-z]+):.*/\3 \1T\2/p' |
		awk 'FILENAME == "stamps" { from[$1] = $2; to[$1] = $3; total++; next }
		     $1 in from && $2 >= from[$1] && $2 <= to[$1] { right++; next }
		     { print }
		     END { if (!total || right != total) print right + 0, "of", total + 0, "are right" }' \
			stamps -
}

# check_dates NAME FILE PERF...
check_dates()
{
	dates_name=$1 dates_file=$2
	shift 2
	check_eq "$dates_name: dump --tod" "" "$(perfmirror dump --tod -i "$dates_file" | misdated)"
	for perf; do
		"$perf" script -f -i "$dates_file" -F +tod --ns --show-task-events >script.txt 2>err
		check_eq "$dates_name: $perf script -F +tod" "" "$(misdated <script.txt; cat err)"
	done
}

perfmirror record -q -o step.data -- stamp before 86400 ahead -86400 back >stamps
check_dates "a step forward and one back" step.data perf perf-latest
check_match "the file has the boot id" "WALL_CLOCK.*$(cat /proc/sys/kernel/random/boot_id)" \
	"$(perfmirror dump -i step.data)"

perfmirror record -q -o - -k boottime -- stamp before 3600 ahead -3600 back >pipe.data 2>stamps
check_dates "pipe mode" pipe.data perf perf-latest

# A time namespace shifts the recorder's clocks, but not the times in records.
for clock in monotonic monotonic_raw boottime; do
	unshare --time --fork --monotonic 86400 --boottime 172800 \
		perfmirror record -q -o shifted.data -k $clock --no-wall-clock -- stamp shifted >stamps
	check_dates "$clock in a time namespace" shifted.data
done

# The fixture is from another boot, with its clock further on. Its command had pid 4000,
# ran "stamp first", and printed the line in the file beside it.
cp "$PERFMIRROR_FIXTURES/format-1-group.data" runs.data
cp "$PERFMIRROR_FIXTURES/format-1-group.txt" stamps
earlier=$(perfmirror dump -i runs.data)
for name in second third; do
	# In a namespace, no kernel thread can take the pid.
	unshare --pid --fork --mount-proc sh -c 'echo 3998 >/proc/sys/kernel/ns_last_pid; "$@"; :' - \
		perfmirror record -q --append -o runs.data -F 500 -e "$GROUP" -- \
		sh -c "profile_load faults 200; exec stamp $name" >>stamps
done
check_same "the first run is as it was" "$earlier" \
	"$(perfmirror dump -i runs.data | head -n "$(echo "$earlier" | wc -l)")"
check_eq "all runs had one pid" "first second third" \
	"$(perfmirror dump -i runs.data --pid 4000 | sed -n 's/.*COMM: \([a-z]*\):.*/\1/p' | xargs)"
check_dates "three runs over a reboot" runs.data perf perf-latest
perf_reads "three runs" runs.data perf
perfmirror dump -i runs.data --json >runs.json
check "times never go back" jq -se 'map(.time | tonumber) | . == sort' runs.json
check_eq "two boots" 2 "$(jq -s 'map(.boot_id // empty) | unique | length' runs.json)"
# shellcheck disable=SC2016 # jq's variables
check "each run has samples, and no id is in two runs" jq -se '
	reduce .[] as $r ([]; if $r.type == "WALL_CLOCK" then [[]] + . else
		.[0] += [$r.counters[]?.id] end) | map(unique) |
	length == 3 and all(length > 0) and (add | length) == (add | unique | length)' runs.json
check_eq "no period is a wrapped difference" "1 0" \
	"$(perf script -i runs.data -F period | awk '{ huge += $1 > 1e12 } END { print (NR > 0), huge }')"

cp "$PERFMIRROR_FIXTURES/format-1-group.data" shifted.data
unshare --time --fork --monotonic 864000 perfmirror record -q -A -o shifted.data -F 500 -e "$GROUP" -- true
check_eq "nor do they in a run from a time namespace that is ahead of the file" true \
	"$(perfmirror dump -i shifted.data --json | jq -s 'map(.time | tonumber) | . == sort')"

# refused NAME REGEX FILE OPTION...
refused()
{
	refused_name=$1 refused_why=$2 refused_file=$3
	shift 3
	cp "$refused_file" before
	ends "$refused_name" 1 "$refused_why" perfmirror record -A -o "$refused_file" "$@" -- touch ran
	check "$refused_name: nothing has changed" sh -c "cmp before $refused_file && test ! -e ran"
}
refused "other events" 'other events' runs.data
refused "call chains" 'other sample fields' runs.data -g -F 500 -e "$GROUP"
refused "another clock" 'another clock' step.data -k boottime
refused "pipe mode" 'pipe mode' pipe.data
cat step.data step.data >joined.data
refused "joined files" 'several files' joined.data
cat step.data stamps >joined.data
refused "stray bytes" 'not part of the recording' joined.data
refused "not perf.data" 'not a perf.data file' stamps
perf record -q -e dummy -N -B --no-bpf-event -o theirs.data -- true
refused "perf's own file" 'did not write it' theirs.data
perf inject -i step.data -o injected.data
refused "a file that perf has written again" 'perf wrote it' injected.data
perfmirror record -q -N --sampler perf -e cs -o merged.data -- true
refused "a merged file" 'perf wrote it' merged.data
head -c -8 step.data >short.data
refused "a file that lacks its end" 'damaged' short.data

# differ REGEX FIRST SECOND: a file with the options FIRST takes them again, but not SECOND.
# shellcheck disable=SC2086 # lists of words
differ()
{
	rm -f settings.data
	perfmirror record -q -B -o settings.data $2 -- true
	refused "$3 after $2" "$1" settings.data $3
	check "$2 again" perfmirror record -q -B -A -o settings.data $2 -- true
}
differ 'another depth' "-e cs:u --call-graph fp,4" "-e cs:u --call-graph fp,8"
differ "stack's copy" "-e cs:u --call-graph dwarf,64" "-e cs:u --call-graph dwarf"
differ 'other sample fields' "-e cs:u" "-e cs:u --sample-addr"
differ 'other sample fields' "-e cs:u --all-cgroups" "-e cs:u"
differ 'another sampling period' "-e cs:u -c 1" "-e cs:u -c 2"
differ 'another grouping' "-e {cs:u,faults:u}:S" "-e cs:uS,faults:uS"

check "a missing file is made" perfmirror record -q -A -o new.data -- stamp one
perfmirror record -q -A -o new.data -- sh -c 'stamp two; exec sleep 600' >/dev/null &
recorder=$!
eventually has new.data 'exec: sleep'
ends "a second appender is refused" 1 'another recorder' perfmirror record -A -o new.data -- true
ends "a second recorder is refused" 1 'another recorder' perfmirror record -o new.data -- true
kill_recorder $recorder new.data
kill "$(perfmirror dump -i new.data | sed -n 's,.*exec: sleep:\([0-9]*\)/.*,\1,p')"

# At whatever point an appending recorder is killed, the earlier runs stay readable.
for pause in 0.01 0.03 0.06 0.1 0.15; do
	perfmirror record -q -A -o new.data -- true &
	sleep $pause
	kill_recorder $! new.data
done
perfmirror record -q -A -o new.data -- stamp three >/dev/null
check_eq "kills lose no earlier run" "1 1 1" "$(count new.data 'COMM: one' 'COMM: two' 'COMM: three')"
perf_reads "after kills" new.data perf

mkdir killed
cp new.data killed/a
killed_at fsync perfmirror record -q -A -o killed/a -- true
check_eq "a kill during the copy leaves nothing behind" "159 a" "$? $(ls -A killed)"
await_unlocked killed/a
killed_at rename perfmirror record -q -A -o killed/a -- true
await_unlocked killed/a
check "a kill just before the rename leaves the file as it was" cmp new.data killed/a
perfmirror record -q -A -o killed/a -- true
check_eq "and the next run removes the copy" a "$(ls -A killed)"
unshare --mount sh -c 'umount -l /proc && perfmirror record -q -A -o killed/a -- stamp four' >/dev/null
check_eq "without /proc the copy has a name meanwhile" "1 1 a" \
	"$(count killed/a 'COMM: one' 'COMM: four') $(ls -A killed)"
tap_done
