#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Extensions, raw prototypes, probes on functions and mistakes, as the tool shows them.
# shellcheck disable=SC2016 # the recorded shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

modules='mmap2 mnt_id write test_probes test_proto test_follower'
for module in $modules; do
	insmod "$PERFMIRROR_MODULES/perfmirror_$module.ko" || not_ok "$module loads"
done
listed=$(perfmirror list)
check_match "list shows an extension" '^  mnt_id id:unsigned \(extends MMAP2\)$' "$listed"
check_match "and a raw type" '^  mmap2 \(raw, number 10, attr bit 23, replaces\)$' "$listed"

# A program on a mount of its own, which is seen both live and in a snapshot.
mkdir box && mount -t tmpfs box box && cp /usr/bin/sleep box
box_id=$(awk -v path="$PWD/box" '$5 == path { print $1 }' /proc/self/mountinfo)
root_id=$(awk '$5 == "/" { id = $1 } END { print id }' /proc/self/mountinfo)
box/sleep 1000 &
eventually is_asleep $!
ends "a type that never fires is named" 0 'kinds gave 0 records .* 0 lost $' \
	perfmirror record -o a.data --proto mnt_id,at_comm,kinds,write,writing -a -- \
	sh -c 'box/sleep 0; printf "%s\n" "a write of 24 bytes, ok" >written'
kill $! && wait
umount box
dumped=$(perfmirror dump -i a.data)
check_match "mnt_id is mountinfo's in a snapshot" "\\[syn\\].*/box/sleep \\+ mnt_id: id=$box_id\$" \
	"$dumped"
check_match "and live" "\\[[0-9]+\\].*/box/sleep \\+ mnt_id: id=$box_id\$" "$dumped"
check_match "and on the root's mount" "/libc.so.6 \\+ mnt_id: id=$root_id\$" "$dumped"
check_match "a return has the arguments and the result" \
	"_write inode=$(stat -c %i written) result=24 start=\"a write of 24 by\"\$" "$dumped"
check_match "an entry copies from user memory, and takes no fault" \
	'_writing size=24 data=6120777269746520 text="a write of 24 bytes, ok.* nowhere="\(fault\)"$' \
	"$dumped"
check_match "JSON has the fields in their record" \
	"^\\{\"type\":\"MMAP2\".*/box/sleep\",\"extensions\":\\{\"mnt_id\":\\{\"id\":\"$box_id\"\\}\\}\\}\$" \
	"$(perfmirror dump --json --type mnt_id -i a.data)"
run perfmirror dump --type kinds -i a.data
check_eq "dump prints none of a type that never fired" 0 "$status$(cat out err)"
for perf in perf perf-latest; do
	$perf script -i a.data --show-mmap-events >events 2>errors
	check_eq "$perf reads the file in silence, with each mapping" \
		"0 $(count a.data PERF_RECORD_MMAP2)" "$? $(grep -c MMAP2 events)$(cat errors)"
done

ends "record warns of a raw type" 0 'raw42 .* an unpatched perf may refuse' \
	perfmirror record -o raw.data --exact-maps --proto raw42 -- env true
check "its record is in the file" has raw.data \
	'PERF_RECORD_42 \+ raw raw42: misc=0x1234 body=7472756500000000$'
# claimed FILE: bits 48 to 55 of the flags in the attr of a file that has one event.
claimed()
{
	od -An -tu1 -N1 -j $(($(od -An -tu8 -N8 -j24 "$1") + 46)) "$1" | tr -d ' '
}
check_eq "its bit is in the attr" "0 4" "$(claimed a.data) $(claimed raw.data)"
perfmirror record -q -A -o raw.data -- true
check_eq "and stays there when a run is appended" 4 "$(claimed raw.data)"

perfmirror record -q -o same.data --exact-maps --proto mmap2 -- sh -c 'echo $$ >pid'
check_match "maps does not call a replacement exact" '"exact":false,"doubts":\["replaced"\]' \
	"$(perfmirror maps --json -i same.data --pid "$(cat pid)")"
ends "shared warns of it" 0 'a prototype changed' perfmirror shared -i same.data
perf_reads "a replacement with perf's layout" same.data perf

ends "a replacement need not write anything" 0 'no_exit gave 0 records' \
	perfmirror record -o odd.data -e page-faults -c 1 --proto no_exit,empty_mmap2,sample_tail -- true
check_match "nor keep the layout" '^0 [1-9][0-9]* [1-9][0-9]*$' "$(count odd.data 'EXIT' \
	'_empty_mmap2 . raw empty_mmap2: misc=0x2 body=$' 'SAMPLE.* body=7461696c00000000$')"

ends "verify finds a raw type right" 0 'mmap2 gave [1-9].* 0 differences $' \
	perfmirror verify --proto mmap2 -- true
run perfmirror verify --proto wrong_comm -- true
check_match "or names the field that is wrong" '^1 COMM .* comm differs: perf true.*, mirror ab' \
	"$status $(cat out)"
run perfmirror verify --proto raw42_too -- true
check_match "a type that never fires is no success" '^1 .*raw42_too gave 0 records' \
	"$status $(tr '\n' ' ' <err)"
ends "an unpatched kernel is told" 1 'does not know bit 50' perfmirror verify --proto raw42 -- true
ends "a type with fields cannot be verified" 1 'mnt_id is not raw' \
	perfmirror verify --proto mnt_id -- true

logged=$(dmesg | grep -c 'kinds: a record is refused')
ends "wrong values are in the summary" 0 'kinds had 2 records refused' \
	perfmirror trace --proto kinds -- sh -c 'for which in 0 2; do
		echo $which >/sys/kernel/debug/perfmirror_test_proto/values
	done; true'
check_match "and the first is in the log" "^$((logged + 1)) .*it has 5 values for 6 fields" \
	"$(dmesg | grep -c 'kinds: a record is refused') $(dmesg | grep 'kinds: a' | tail -n 1)"

check_eq "a probe on a module's function comes back with that module" \
	'number=1 result=-22 number=2 result=0' "$(perfmirror trace -q --proto followed -- sh -c '
		cd /sys/kernel/debug
		echo 1 2>/dev/null >perfmirror_test_proto/values
		rmmod perfmirror_test_proto && insmod "$PERFMIRROR_MODULES/perfmirror_test_proto.ko"
		echo 2 >perfmirror_test_proto/task' | sed -n 's/.*_followed //p' | xargs)"

# As if the module had been built again without the function.
sed s/run_proto_command/renamed_a_command/g "$PERFMIRROR_MODULES/perfmirror_test_proto.ko" >renamed.ko
run perfmirror trace -q --proto followed -- sh -c '
	rmmod perfmirror_test_proto && insmod "$PERFMIRROR_MODULES/perfmirror_test_namesake.ko" &&
		insmod renamed.ko && cp /sys/kernel/debug/kprobes/list kprobes'
check_eq "but does not move to another module's function of that name" "0 0" \
	"$status $(grep -c namesake kprobes)"
check_match "and the log says that it is gone" 'run_proto_command\(\) in perfmirror_test_proto again' \
	"$(dmesg | grep 'cannot probe')"
modules="$modules test_namesake"

for module in $modules; do
	rmmod "perfmirror_$module" || not_ok "$module unloads"
done
tap_done
