#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror dump on what real perf recorded, with perf's own reading as the reference.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

# With --stats perf trips over the tracing data of pipe mode. -D ends with the same counts.
perf_report()
{
	case $1 in
	*-pipe.data) perf report -f -D -i "$1" ;;
	*) perf-latest report -f --stats -i "$1" ;;
	esac
}

# The counts of the kernel's record types, without the perf tool's own.
perf_counts()
{
	perf_report "$1" 2>/dev/null | awk '
		/ stats:$/ && seen { exit }
		$2 != "events:" { next }
		{ seen = 1 }
		$1 ~ /^(TOTAL|ATTR|FINISHED_|AUXTRACE|TIME_CONV|FEATURE|ID_INDEX)/ { next }
		$1 ~ /^(THREAD_MAP|CPU_MAP|EVENT_|TRACING_DATA|COMPRESSED)/ { next }
		{ print $3, $1 }' | sort
}

# agrees PERF FILE: leaves the JSON in the file out.
agrees()
{
	name=${2##*/}
	run perfmirror dump --json -i "$2"
	check_eq "$name: is read silently" "0 " "$status $(cat err; [ -s out ] || echo nothing)"
	check_same "$name: counts by type" "$(perf_counts "$2")" \
		"$(jq -r .type out | sort | uniq -c | awk '{ print $1, $2 }' | sort)"
	check_same "$name: samples" \
		"$("$1" script -f -i "$2" --no-itrace -G --ns -F tid,time,period,ip 2>/dev/null |
			awk '{ gsub(/[.:]/, "", $2); print $1, $2, $3, "0x" $4 }')" \
		"$(jq -r 'select(.type == "SAMPLE") | "\(.tid) \(.time) \(.period) \(.ip)"' out)"
	# perf prints a zero address without "0x".
	check_same "$name: other records" \
		"$("$1" script -f -i "$2" --no-itrace --show-mmap-events --show-task-events \
			--show-switch-events --show-lost-events 2>/dev/null |
			comparable | sed 's/\[0(/[0x0(/')" \
		"$(perfmirror dump -i "$2" | comparable)"
}

events()
{
	jq -r '.event // empty' out | sort -u | xargs
}

files=$PERFMIRROR_FIXTURES/perf
agrees perf "$files/two-events.data"
check_eq "each sample names its event" "cpu-clock/period=8000000/ page-faults/period=40/" "$(events)"
check_eq "callchains start at the sample's address" true \
	"$(jq -s 'map(select(.callchain) | .callchain[1] == .ip) | all and length > 0' out)"
agrees perf "$files/tracepoint-pipe.data"
check_eq "also in pipe mode" sched:sched_process_exec "$(events)"
check_same "a tracepoint's fields are those that perf shows" \
	"$(perf script -f -i "$files/tracepoint-pipe.data" -F trace | awk '{ print $1, $2, $3 }')" \
	"$(jq -r '.fields // empty | "filename=\(.filename) pid=\(.pid) old_pid=\(.old_pid)"' out)"
agrees perf "$files/arm32.data"
agrees perf "$files/zstd-6.1.data"
agrees perf-latest "$files/zstd-7.3.data"
agrees perf-latest "$files/deferred.data"
check_same "deferred call chains are joined as by perf" \
	"$(perf-latest script -f -i "$files/deferred.data" -F ip | awk 'NF { print "0x" $1 }')" \
	"$(jq -r 'select(.type == "SAMPLE").callchain[] | select(test("^0xf{13}") | not)' out)"

agrees perf "$files/threads"
agrees perf "$files/threads-zstd"
check_eq "a folder's records come from both its parts, in time order" "[0,1] true" \
	"$(jq -cs 'map(select(.ip)) | (map(.cpu) | unique), (map(.time | tonumber) | . == sort)' out | xargs)"
ends "one file of a folder is refused" 1 "threads/data is one file.*name its folder" \
	perfmirror dump -i "$files/threads/data"
perf inject -f -i "$files/threads" -o injected 2>/dev/null
check_same "perf inject's folder, which has no parts" "$(perfmirror dump -i "$files/threads")" \
	"$(perfmirror dump -i injected)"
mkdir -p kcore/kcore_dir
cp "$files/two-events.data" kcore/data
check_same "a folder laid out as by --kcore" "$(perfmirror dump -i "$files/two-events.data")" \
	"$(perfmirror dump -i kcore)"
cp -r "$files/threads" copy
chmod -R u+w copy
head -c 100 "$files/threads/data.1" >copy/data.1
ends "a truncated part is named" 0 "copy/data.1 is truncated" perfmirror dump -i copy
rm copy/data.0
ends "so is a missing part" 1 "copy/data.0 is missing" perfmirror dump -i copy
rm copy/data.1
ends "also if none is left" 1 "copy/data.0 is missing" perfmirror dump -i copy

ends "a killed perf's file gives a warning" 0 "unfinished; its whole records end at offset 4352" \
	perfmirror dump -i "$files/killed.data"
check "and its records" grep -q load.map out

if [ -z "${PERFMIRROR_PERF_DATA-}" ]; then
	skip "other people's files" "PERFMIRROR_PERF_DATA is not set"
else
	for file in "$PERFMIRROR_PERF_DATA"/perf.data.*; do
		agrees perf "$file"
	done
fi
tap_done
