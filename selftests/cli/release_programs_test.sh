#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each release's example programs, example prototypes and tutorial, built from
# their frozen sources against today's headers; and the JSON of trace, list and doctor.
# Its recordings can be appended to, and lose nothing by that.
# shellcheck disable=SC2016 # the recorded shells expand these
# test-runs: once

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"
# shellcheck source=selftests/lib/release.sh
. "$PERFMIRROR_TESTLIB/release.sh"

script='echo $$ >parent.pid; sleep 0 & echo $! >child.pid; wait; exit 3'

# has FILE: whether the release came with this example.
has()
{
	[ -e "$release/$1" ]
}

check_programs()
{
	"release-$version-live" /bin/sh -c "$script" >live
	check_eq "$version: live succeeds" 0 $?
	check "$version: live sees the command" \
		grep -x "$(cat parent.pid) maps $(realpath /bin/sh)" live
	check "$version: live sees its child" \
		grep -x "$(cat child.pid) maps $(realpath "$(command -v sleep)")" live

	"release-$version-uring" /bin/sh -c "$script" >uring
	check_eq "$version: uring exits as the command did" 3 $?
	read -r parent <parent.pid
	read -r child <child.pid
	check_eq "$version: uring sees all, in order" \
		"$parent is sh,$parent forks $child,$child is sleep,$child exits,$parent exits," \
		"$(tr '\n' , <uring)"

	has programs/folded.c || return 0
	"release-$version-folded" spinner spin 200 >folded
	check_eq "$version: folded succeeds" 0 $?
	check_match "$version: folded gives each frame's file, offset and build id" \
		'(;spinner\+0x[0-9a-f]+\[[0-9a-f]{40}\]){3,} 1$' "$(cat folded)"
}

# check_example NAME REGEX: what the release's prototype, if it has that one, has put in $traced.
check_example()
{
	! has "prototypes/perfmirror_$1.c" || check_match "$version: the $1 prototype" "$2" "$traced"
}

check_prototypes()
{
	# shellcheck disable=SC2046 # a list of words
	traced=$(perfmirror trace --proto rename $(if_loaded signal exec) -- \
		env dash -c 'kill -WINCH $$' 2>&1)
	check_example exec \
		'_exec path="[a-z/]*/dash" argv=\["dash", "-c", "kill -WINCH \$\$"\] argv_cut=0 ns_pid=[1-9]'
	check_example signal '_signal signal=28 target=[1-9][0-9]* target_comm="dash" result="ignored"'
	check_match "$version: the tutorial" '_rename from="env" to="dash"' "$traced"
}

# The examples that came with extensions, raw types and probes on functions.
check_later_prototypes()
{
	mkdir -p box && mount -t tmpfs box box && cp /usr/bin/dash box && chown 7 box/dash
	box_id=$(awk -v path="$PWD/box" '$5 == path { print $1 }' /proc/self/mountinfo)
	# shellcheck disable=SC2046 # a list of words
	traced=$(perfmirror trace --proto mnt_id,owner,oldname $(if_loaded write itrace_start) -- \
		env box/dash -c 'printf hello >written' 2>&1)
	umount box
	check_example write "_write inode=$(stat -c %i written) result=5 start=\"hello\"\$"
	check_example mnt_id "/box/dash .*\\+ mnt_id: id=$box_id( |\$)"
	check_example itrace_start 'ITRACE_START.* \+ raw itrace_start: misc=0x0 body=([0-9a-f]{8})\1$'
	check_match "$version: the tutorial's extension" '/box/dash .*\+ owner: uid=7( |$)' "$traced"
	check_match "$version: the tutorial's raw record" \
		'_42 \+ raw oldname: misc=0x0 body=[0-9a-f]{16}656e760{26}$' "$traced"
	! has prototypes/perfmirror_mmap2.c ||
		check "$version: the mmap2 prototype equals perf's record" \
			perfmirror verify --proto mmap2 -- true
}

check_patches()
{
	traced=$(perfmirror trace -e page-faults:Su -c 1 --data-mmap \
		--proto tls,nice,munmap,tag,no_anon -- sh -c 'renice -n 3 -p $$; exec load churn 1' 2>&1)
	check_example tls 'SAMPLE .*\+ tls: tls_base=0x[1-9a-f][0-9a-f]+ tls_word=0x'
	check_example nice 'COMM exec: load:.* \+ nice: nice=3$'
	check_example munmap '_40 \+ raw munmap: pid=[1-9][0-9]* tid=[1-9][0-9]* addr=0x[0-9a-f]+ len=0x'
	check_example tag 'SAMPLE .* counters: [0-9=]+ tag=0 '
	check_example no_anon 'no_anon dropped [1-9][0-9]* record'
	traced=$(perfmirror trace -e cpu-clock -F 1000 --proto jitter -- spinner spin 100 2>&1)
	check_example jitter 'period: [5-9][0-9]{5}$'
	traced=$(perfmirror trace -e cpu-clock -F 10 --proto offcpu -- sleep 0.3 2>&1)
	check_example offcpu 'period: (29[0-9]{7}|[3-9][0-9]{8}|[0-9]{10})$'
	traced=$(perfmirror trace --json -e page-faults -c 1 -g --proto deferred -- true 2>&1)
	check_example deferred '"type":"SAMPLE".*"cookie":"0x'
}

# check_append NAME OPTION...: with the options that the file was recorded with.
check_append()
{
	name=$1.data
	shift
	cp "$release/files/$name" .
	{ perf_view "$name"; perfmirror dump -i "$name"; } >before
	check "$version: $name takes another run" perfmirror record -N -A -o "$name" "$@" -- true
	check_eq "$version: and keeps its records, build ids and registers" "" \
		"$({ perf_view "$name"; perfmirror dump -i "$name"; } | missing before)"
}

check_appends()
{
	check_append build-ids -e page-faults:u -c 40
	check_append trimmed -e cpu-clock:u -F 200
	# Another architecture has other registers.
	[ "$(uname -m)" != x86_64 ] ||
		check_append registers -e page-faults:u -c 10 --call-graph dwarf,64 --sample-addr --all-cgroups
}

for release in "$releases"/*/; do
	version=$(basename "$release")
	check_programs
	! has files/trimmed.data || check_appends

	modules=
	for file in "$PERFMIRROR_MODULES/releases/$version"/*.ko; do
		name=$(basename "$file" .ko)
		check "$version: $name loads" insmod "$file"
		modules="$modules $name"
	done
	check_prototypes
	! has prototypes/owner.c || check_later_prototypes
	! has prototypes/perfmirror_tls.c || check_patches
	check_eq "$version: trace, list and doctor lack no JSON field" "" \
		"$(live_fields | missing "$release/live-fields.txt")"
	# shellcheck disable=SC2086 # a list of words
	check "$version: the prototypes unload" rmmod $modules
done
tap_done
