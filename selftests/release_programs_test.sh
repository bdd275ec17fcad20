#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each release's example programs, example prototypes and tutorial, built from
# their frozen sources against today's headers; and the JSON of trace and list.
# shellcheck disable=SC2016 # the recorded shells expand these

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"
# shellcheck source=selftests/lib/release.sh
. "$PERFMIRROR_TESTLIB/release.sh"

script='echo $$ >parent.pid; sleep 0 & echo $! >child.pid; wait; exit 3'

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
}

check_prototypes()
{
	traced=$(perfmirror trace --proto exec,signal,rename -- env dash -c 'kill -WINCH $$' 2>&1)
	check_match "$version: the exec prototype" \
		'_exec path="[a-z/]*/dash" argv=\["dash", "-c", "kill -WINCH \$\$"\] argv_cut=0 ns_pid=[1-9]' \
		"$traced"
	check_match "$version: the signal prototype" \
		'_signal signal=28 target=[1-9][0-9]* target_comm="dash" result="ignored"' "$traced"
	check_match "$version: the tutorial" '_rename from="env" to="dash"' "$traced"
}

for release in "$releases"/*/; do
	version=$(basename "$release")
	check_programs

	modules=
	for file in "$PERFMIRROR_MODULES/releases/$version"/*.ko; do
		name=$(basename "$file" .ko)
		check "$version: $name loads" insmod "$file"
		modules="$modules $name"
	done
	check_prototypes
	check_eq "$version: trace and list lack no JSON field" "" \
		"$(live_fields | missing "$release/live-fields.txt")"
	# shellcheck disable=SC2086 # a list of words
	check "$version: the prototypes unload" rmmod $modules
done
tap_done
