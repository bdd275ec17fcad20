#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What record, trace, verify and doctor do when the kernel never calls a probe.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

parameters=/sys/module/perfmirror_test_miswired/parameters

# fails NAME FUNCTION COMMAND...: it exits with 1, and blames that function alone.
fails()
{
	fails_name=$1 fails_function=$2
	shift 2
	run timeout -s KILL 60 "$@"
	check_eq "$fails_name" "1 $fails_function" \
		"$status $(sed -n "s/.*probe on \(.*\)() is silent.*'perfmirror doctor'$/\1/p" err)"
}

# silence PROBE
silence()
{
	echo "$1" >$parameters/wrong || not_ok "cannot silence $1"
}

# doctor_blames PROBE FEATURE...: with PROBE silent, doctor suspects it and no other.
doctor_blames()
{
	probe=$1
	shift
	silence "$probe"
	tested="$tested $probe"
	run timeout -s KILL 60 perfmirror doctor "$@"
	check_match "doctor names $probe" "^1 1 .* $probe\\(\\)" \
		"$status $(grep -c BROKEN out) $(grep suspect: out)"
}

# doctor_fails NAME REGEX [WRAPPER]...: it cannot use the module, and says why.
doctor_fails()
{
	fails_name=$1 fails_reason=$2
	shift 2
	run "$@" perfmirror doctor
	check_match "$fails_name" "^1 .* module +BROKEN: .*$fails_reason" "$status $(tr '\n' ' ' <out)"
}

eventually rmmod perfmirror
doctor_fails "doctor tells that the module is not loaded" 'not loaded.* to do: .*modprobe'
doctor_fails "or is installed for another kernel" \
	"for Linux 0.1, not for $(uname -r | sed 's/[+.]/[&]/g') .*dkms" \
	unshare -m sh -c 'mount -t tmpfs none /lib/modules && mkdir -p /lib/modules/0.1/updates &&
		: >/lib/modules/0.1/updates/perfmirror.ko && exec "$@"' sh
check "the miswired module loads" \
	insmod "$PERFMIRROR_MODULES/perfmirror_test_miswired.ko" wrong=perf_event_mmap

if ! turn_ftrace_off; then
	skip "doctor tells that ftrace is off" "this kernel does not let it be turned off"
else
	doctor_fails "doctor tells that ftrace is off" 'to do: .*sysctl kernel.ftrace_enabled=1'
	echo 1 >/proc/sys/kernel/ftrace_enabled
fi

fails "record misses a mapping" perf_event_mmap perfmirror record -o a.data -- true
check_eq "and keeps its file" "1 0 1" "$(count a.data COMM MMAP EXIT)"
cp /usr/bin/true setuid && chown nobody setuid && chmod u+s setuid
fails "a child's setuid exec does not hide that" perf_event_mmap \
	perfmirror record -o a.data -- sh -c './setuid; :'

silence perf_event_comm
fails "trace misses a COMM, even with -q" perf_event_comm perfmirror trace -q -- true
fails "a snapshot does not hide that" perf_event_comm perfmirror record -a -o a.data -- true

silence perf_event_exec
fails "an empty recording is no success" perf_event_exec perfmirror record -o a.data -- true
fails "nor is that of a killed command unexplained" perf_event_exec \
	perfmirror record -o a.data -- sh -c 'kill $$'

silence perf_event_fork
fails "record misses a FORK" perf_event_fork perfmirror record -o a.data -- sh -c '(:); :'

silence perf_event_exit_task
fails "record misses an EXIT" perf_event_exit_task perfmirror record -o a.data -- true
for option in -p -t; do
	sleep 1000 &
	fails "record $option does not wait for an EXIT for ever" perf_event_exit_task \
		sh -c "perfmirror trace $option $! >live & until [ -s live ]; do sleep 0.05; done
			rm live; kill $!; wait \$!"
done
ends "nor does verify" 1 ': [1-9][0-9]* difference' timeout -s KILL 60 perfmirror verify -- true

# Only a stream with a prototype has this probe, so doctor cannot try it.
silence exit_fs
insmod "$PERFMIRROR_MODULES/perfmirror_test_proto.ko"
sleep 1000 &
fails "trace --proto does not wait for the end of a watch for ever" exit_fs \
	sh -c "perfmirror trace --proto kinds -p $! >live & until grep -q _END live; do sleep 0.05; done
		kill $!; wait \$!"
rmmod perfmirror_test_proto

doctor_blames perf_event_exit_task
doctor_blames perf_event_mmap mmap build_id overlay_names heal
doctor_blames perf_event_comm comm exec target_all
doctor_blames perf_event_exec exec
check_eq "also in JSON" '["perf_event_exec"]' \
	"$(perfmirror doctor --json exec | jq -c '.features[] | select(.name == "exec").suspects')"
doctor_blames perf_event_fork fork fork_copy
doctor_blames trace_sched_switch switch_events itrace_start group_reads
doctor_blames trace_cgroup_attach_task cgroup_leave cgroup_outside
doctor_blames cgroup_attach_task cgroup_outside
doctor_blames trace_cgroup_rmdir cgroup_removal
doctor_blames perf_event_bpf_event bpf_event
doctor_blames perf_event_namespaces namespaces
enable_cgroup_controllers
doctor_blames perf_cgroup_css_online new_cgroup
doctor_blames finalize_exec exec_args
doctor_blames perf_output_begin_forward perf_event_open
fails "run does not start a program that would get no samples" perf_output_begin_forward \
	perfmirror run -- true
if [ "$(uname -m)" = x86_64 ]; then
	wait_for_unused_probe
	doctor_blames perf_event_ksymbol ksymbol
	doctor_blames perf_event_text_poke text_poke
else
	# Here the kernel makes no trampoline for a probe, and tells perf of no patch.
	tested="$tested perf_event_ksymbol perf_event_text_poke"
fi
doctor_blames unmap_vmas unmap move
doctor_blames move_page_tables move
doctor_blames vm_stat_account grow
doctor_blames "$(grep -E 'ldt_dup_context|uprobe_dup_mmap' $parameters/probes)" fork_copy
# shellcheck disable=SC2086 # a list of words
check_same "that was every probe but the clock's" "$(sort $parameters/probes)" \
	"$(printf '%s\n' $tested exit_fs timerfd_clock_was_set | sort)"

silence none
ends "with no probe silent, record succeeds" 0 '0 lost $' \
	perfmirror record -i -o a.data -- sh -c '(:); :'
ends "also if the command is setuid" 0 '1 task not watched after a setuid exec' \
	perfmirror record -o a.data -- ./setuid

eventually rmmod perfmirror_test_miswired
check "the real module loads again" insmod "$PERFMIRROR_MODULES/perfmirror.ko"
tap_done
