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

# if_example TYPE: ",TYPE" if the release came with that prototype.
if_example()
{
	! has "prototypes/perfmirror_$1.c" || echo ",$1"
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

check_prototypes()
{
	traced=$(perfmirror trace --proto "signal,rename$(if_example exec)" -- \
		env dash -c 'kill -WINCH $$' 2>&1)
	! has prototypes/perfmirror_exec.c || check_match "$version: the exec prototype" \
		'_exec path="[a-z/]*/dash" argv=\["dash", "-c", "kill -WINCH \$\$"\] argv_cut=0 ns_pid=[1-9]' \
		"$traced"
	check_match "$version: the signal prototype" \
		'_signal signal=28 target=[1-9][0-9]* target_comm="dash" result="ignored"' "$traced"
	check_match "$version: the tutorial" '_rename from="env" to="dash"' "$traced"
}

# The examples that came with extensions, raw types and probes on functions.
check_later_prototypes()
{
	mkdir -p box && mount -t tmpfs box box && cp /usr/bin/dash box && chown 7 box/dash
	box_id=$(awk -v path="$PWD/box" '$5 == path { print $1 }' /proc/self/mountinfo)
	traced=$(perfmirror trace --proto "write,mnt_id,owner,oldname$(if_example itrace_start)" -- \
		env box/dash -c 'printf hello >written' 2>&1)
	umount box
	check_match "$version: the write prototype" \
		"_write inode=$(stat -c %i written) result=5 start=\"hello\"\$" "$traced"
	check_match "$version: the mnt_id prototype" "/box/dash .*\\+ mnt_id: id=$box_id( |\$)" "$traced"
	! has prototypes/perfmirror_itrace_start.c || check_match "$version: the itrace_start prototype" \
		'ITRACE_START.* \+ raw itrace_start: misc=0x0 body=([0-9a-f]{8})\1$' "$traced"
	check_match "$version: the tutorial's extension" '/box/dash .*\+ owner: uid=7( |$)' "$traced"
	check_match "$version: the tutorial's raw record" \
		'_42 \+ raw oldname: misc=0x0 body=[0-9a-f]{16}656e760{26}$' "$traced"
	check "$version: the mmap2 prototype equals perf's record" perfmirror verify --proto mmap2 -- true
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
	! has prototypes/perfmirror_write.c || check_later_prototypes
	check_eq "$version: trace, list and doctor lack no JSON field" "" \
		"$(live_fields | missing "$release/live-fields.txt")"
	# shellcheck disable=SC2086 # a list of words
	check "$version: the prototypes unload" rmmod $modules
done
tap_done
