#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Through perf, record reports losses, exits and treats old files as it does without.
# test-timeout: 600
# shellcheck disable=SC2016 # the inner shell expands it
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
set -- -B --no-bpf-event -o f
printf '#!/nope\n' >orphan
chmod +x orphan

# harmless NAME STATUS REGEX OPTION...: as ends, and the earlier recordings are as they were.
harmless()
{
	name=$1 expected=$2 message=$3
	shift 3
	rm -rf f f.*
	echo new >f
	echo old >f.old
	ends "$name" "$expected" "$message" perfmirror record "$@"
	check_eq "$name: no file is touched" "f:new f.old:old" "$(grep -r '' f f.* 2>&1 | xargs)"
}

# --kcore is one of those for which perf writes the whole recording.
for way in --sampler=perf --kcore; do
	harmless "$way: a command that is not found" 127 'command not found' "$@" $way -e cs -- /nope
	harmless "$way: one that is not executable" 126 'permission denied' "$@" $way -e cs -- ./f
	harmless "$way: one without its interpreter" 127 'interpreter is not found' \
		"$@" $way -e cs -a -- ./orphan
	harmless "$way: a mistake that perf finds" 2 no_such_event "$@" $way -e no_such_event -- true
done
harmless "an event that perf cannot open" 1 'f is not written' "$@" -e cs -b -- true

# This perf is slow to start: its target ends first.
mkdir slow
printf '#!/bin/sh\ntouch stop\nexec sleep 100\n' >slow/perf
chmod +x slow/perf
spinner until stop &
path=$PATH PATH=$PWD/slow:$PATH
harmless "a target that exits before perf has begun" 1 'targets have exited' "$@" -e cs -W -p $!
PATH=$path
wait

for code in 129 255; do
	rm f
	ends "a command's own status $code" $code 'wrote .* to f' \
		perfmirror record "$@" --sampler=perf -e cs -- sh -c "exit $code"
done
ends "and 129 where perf writes by itself" 129 '' \
	perfmirror record "$@" -o /dev/null --sampler=perf -e cs -- sh -c 'exit 129'
ends "where a mistake still gives 2" 2 no_such_event \
	perfmirror record "$@" -o /dev/null --sampler=perf -e no_such_event -- true

# The merge reads perf's configuration, and waits there for the pipe that this perf leaves.
printf '#!/bin/sh\nPERF_CONFIG=/dev/null %s "$@" && mkfifo config\n' "$(command -v perf)" >slow/perf
rm f
PERF_CONFIG=config PATH=$PWD/slow:$PATH \
	perfmirror record --no-bpf-event -o f --sampler=perf -e cs -- true 2>err &
eventually test -p config
{ kill $!; wait $! 2>/dev/null; status=$?; } 3>config
check_match "a signal during the merge" '^143 .*interrupted; .*are kept' "$status $(tail -n 1 err)"
check "leaves parts that can be merged" perfmirror merge -qB -o f f.perf-part f.mirror-part
rm f.*-part

ends "--max-size is a success" 0 'stopped at its --max-size' \
	perfmirror record "$@" --sampler=perf -e cpu-clock -m 4 --max-size 20K -- spinner until never
ends "perf's folder becomes one file" 0 'wrote [1-9][0-9]* samples' \
	perfmirror record "$@" --threads -e page-faults -c 1 -- true
check_eq "and is removed" "f f.old" "$(echo f*)"

rm f f.old
if [ -e /proc/kcore ]; then
	# --kcore needs all of kallsyms.
	ends "perf's own file takes the output's place" 3 'wrote f' \
		unshare -m sh -c 'umount /proc/kallsyms && exec "$@"' sh \
		perfmirror record "$@" -e cs --kcore -- sh -c 'exit 3'
	check_eq "with nothing beside it" "f f/data" "$(echo f* f/data)"
	rm -r f
else
	skip "perf's own file takes the output's place" "there is no /proc/kcore"
fi

# The command's parent is perf. A ring tells of a loss only with its next record, so the
# command keeps to one CPU, and exits when perf has made room.
run perfmirror record "$@" --sampler=perf -e page-faults -c 1 -m 4 -- taskset 1 sh -c '
	kill -STOP $PPID; load stopped $PPID
	for i in 1 2 3 4 5 6 7 8 9 10; do env true; done
	exec load signal 18 asleep $PPID'
lost=$(perf script -i f --show-lost-events -F comm 2>perf.err |
	awk '/PERF_RECORD_LOST/ { sum += $NF } END { print sum + 0 }')
check "a perf that is stopped loses samples" test "$lost" -gt 100
check "and repeats that in its totals" has f LOST_SAMPLES
check_match "the summary has them" "to f, $lost lost" "$(cat err)"
check_same "and so has dump, once" "$lost" "$(perfmirror dump --stats --json -i f | jq .lost)"

for way in perf module; do
	perfmirror record -q "$@" -e cpu-clock:u --sampler $way -i --inherit -- sh -c 'spinner spin 100; true'
	check_eq "$way: --inherit takes back -i" count_down "$(symbols f)"
done

# sampled OPTION...: the fields of a sample of page faults, and whether there are data mappings.
sampled()
{
	perfmirror record -q -B --no-bpf-event -o f -e page-faults:u -c 1 "$@" -- true
	{
		perf evlist -v -i f | grep '^page-faults' | grep -Eo 'ADDR|DATA_SRC'
		perfmirror dump -i f | grep -o -m 1 ' rw-p '
	} | xargs
}

check_eq "-d gives addresses, their source and data mappings" "ADDR DATA_SRC rw-p" "$(sampled -d)"
check_match "the addresses are there" '^ *[1-9a-f][0-9a-f]*$' "$(perf script -i f -F addr)"
check_eq "as through perf" "ADDR DATA_SRC rw-p" "$(sampled -d --sampler perf)"
check_eq "--no-data-mmap leaves the mappings out" "ADDR DATA_SRC" "$(sampled -d --no-data-mmap)"
check_eq "--data-mmap gives only those" "rw-p" "$(sampled --data-mmap)"
check_eq "--no-data takes back -d" "" "$(sampled -d --no-data)"
perfmirror record -q -d -o f -- true
check_eq "-d alone takes no samples" 0 "$(count f SAMPLE)"
tap_done
