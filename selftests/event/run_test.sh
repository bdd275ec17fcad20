#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror run: its manners, and prototypes in the events that it serves.
# test-runs: once
# shellcheck disable=SC2016 # the inner shells expand these

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
count='perf stat -o /dev/null -e page-faults true'

run perfmirror run -- sh -c "$count; echo out; echo err >&2; exit 3"
check_eq "it adds nothing to the output, and has the command's status" "3 out err" \
	"$status $(cat out) $(cat err)"
ends "it says so if it has served no call" 0 'served no perf_event_open.*static' \
	perfmirror run -- busybox true
ends "a command that is not found" 127 'nowhere: command not found' perfmirror run -- nowhere
ends "no command" 2 'give a command' perfmirror run

ends "it dies of the command's signal" 0 'User defined signal 1' \
	sh -c 'perfmirror run -- sh -c "$0; kill -USR1 \$\$"; :' "$count"
for signal in TERM HUP USR2; do
	start perfmirror run -- sh -c "trap 'exit 7' $signal; $count; : >ready; while sleep 0.1; do :; done"
	kill -$signal "$target"
	wait "$target"
	check_eq "it passes SIG$signal on" 7 $?
done
# A stop signal does nothing in an orphaned process group, so bash makes one that is not.
cat >job <<-'EOF'
	set -m
	perfmirror run -- sh -c 'echo $$ >pid; exec load create ready await go create resumed' 2>/dev/null &
	load await ready
	kill -TSTP $! && load stopped "$(cat pid)" stopped $! create go
	kill -CONT $! && load await resumed || exit
	# Its status can still be that of the stop.
	wait -f $! || :
EOF
rm -f ready go
check "it passes on a stop and a continue, and stops too" timeout 60 bash job
run perfmirror run -- env -i "$(command -v perf)" stat -o /dev/null -e page-faults /bin/true
check_eq "a child with an empty environment is served too" "0 " "$status $(cat err)"
run perfmirror run -- env -i LD_PRELOAD=libc.so.6 "$(command -v perf)" stat -o /dev/null -e cs /bin/true
check_eq "and one that preloads a library of its own" "0 " "$status $(cat err)"
for function in execl execlp execle fexecve execveat; do
	run perfmirror run -- bare_exec $function "$(command -v perf) stat -o /dev/null -e cs /bin/true"
	check_eq "and one that $function() starts" "0 " "$status $(cat err)"
done
check_eq "the command gets the signal mask and the other libraries that it would have had" \
	"$(grep -E 'SigBlk|SigIgn' /proc/self/status) libprofile_plugin.so" \
	"$(LD_PRELOAD=libprofile_plugin.so perfmirror run -- sh -c \
		'echo "$(grep -E "SigBlk|SigIgn" /proc/self/status) ${LD_PRELOAD#*:}"' 2>/dev/null)"

refused='perf record -N -o a.data -e bpf-output true'
run perfmirror run -- sh -c "$refused; $refused"
check_eq "what a module cannot offer is named once" 1 \
	"$(grep -c '^perfmirror: .*BPF output events are not supported' err)"
run perfmirror run -- unshare -n sh -c "$refused"
check_match "also from another network namespace" '^perfmirror: .*BPF output events' "$(cat err)"

run bpf_link
check_eq "the kernel takes a BPF link to an event" "0 link" "$status $(cat out)"
run perfmirror run -- bpf_link
check_eq "the module has the ioctl instead, and says so" \
	"0 ioctl perfmirror: BPF links to events are not supported" "$status $(cat out) $(cat err)"

ends "a prototype that is not loaded stops it before the command" 1 'mnt_id, which is not loaded' \
	perfmirror run --proto mnt_id -- touch ran
check "which has not run" test ! -e ran

for name in mnt_id mmap2 write; do
	insmod "$PERFMIRROR_MODULES/perfmirror_$name.ko"
done
run perfmirror run --proto mnt_id,write -- perf record -N -o a.data -e dummy -- sh -c 'echo a'
check_match "perf records what prototypes write" '^0 [1-9][0-9]* 1$' \
	"$status $(count a.data '_MMAP2.*mnt_id' 'write.*result=2')"
run perf script -i a.data --show-mmap-events
check_eq "and still reads its file" "0 $(count a.data _MMAP2)" "$status $(cat err; grep -c _MMAP2 out)"
run perfmirror run --proto mmap2 -- perf record -N -o b.data -e dummy -- sh -c 'echo a'
check_match "a prototype can replace a record" "^$(count a.data _MMAP2) [1-9]\$" \
	"$(count b.data _MMAP2 'PROTO_TYPE mmap2')"
rmmod perfmirror_mnt_id perfmirror_mmap2 perfmirror_write

eventually rmmod perfmirror
ends "without the module" 1 'module is not loaded' perfmirror run -- true
tap_done
