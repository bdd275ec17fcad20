#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror doctor with a sound module. cli_silent_probe_test has it with a faulty one.
# test-runs: everywhere

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

parameters=/sys/module/perfmirror/parameters

machine_state()
{
	cat /proc/self/mounts
	find /sys/fs/cgroup -type d
	ls -A . /dev /tmp
}

enable_cgroup_controllers
wait_for_unused_probe
: >out 2>err
before=$(machine_state)
run perfmirror doctor --json
diag "$(jq -c '.features[] | select(.status != "works")' out)"
check_eq "doctor finds nothing broken" "0 true" "$status $(jq .ok out)"
check_same "and leaves nothing behind" "$before" "$(machine_state)"

expected='clock_steps:not_tried'
[ "$(uname -m)" = x86_64 ] || expected="ksymbol:not_tried text_poke:not_tried $expected"
perfmirror record -q -B --sampler module -o a.data -e cycles -- true 2>/dev/null ||
	expected="$expected hardware_events:unavailable"
check_same "all works that can be tried here" "$expected" \
	"$(jq -r '[.features[] | select(.status != "works") | .name + ":" + .status] | join(" ")' out)"
check_eq "and was compared with perf" 0 "$(grep -c 'not compared' out)"
check_eq "it tells where the knowledge of the mm calls is from" "$(cat $parameters/mm_calls)" \
	"$(jq -r .parameters.mm_calls out)"

right=$(cat $parameters/overlay_names)
echo "$right" | tr YN NY >$parameters/overlay_names
run perfmirror doctor overlay_names
echo "$right" >$parameters/overlay_names
check_match "a wrong guess of overlay names is found, with the right value" \
	"^1 .*overlay_names +BROKEN.* to do: .*echo $right >$parameters/overlay_names" \
	"$status $(tr '\n' ' ' <out)"

echo unknown >unknown
run unshare -m sh -c "mount --bind unknown $parameters/mm_calls && perfmirror doctor mm_calls"
check_match "unknown mm calls are no failure, and have a remedy" \
	'^0 .*mm_calls +unavailable.*pahole, and CONFIG_DEBUG_INFO_BTF' "$status $(tr '\n' ' ' <out)"

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

run as_nobody perfmirror doctor
check_match "a missing privilege is named" '^1 .*module +BROKEN: no permission.* to do: .*CAP_PERFMON' \
	"$status $(tr '\n' ' ' <out)"

mode=$(stat -c %a /dev/perfmirror)
chmod 666 /dev/perfmirror
paranoid=$(cat /proc/sys/kernel/perf_event_paranoid)
echo 2 >/proc/sys/kernel/perf_event_paranoid
run as_nobody --inh-caps +perfmon --ambient-caps +perfmon \
	perfmirror doctor overlay_names cgroup_leave
echo "$paranoid" >/proc/sys/kernel/perf_event_paranoid
chmod "$mode" /dev/perfmirror
check_match "what takes root is not tried, and is no failure" \
	'^0 .*mmap +works.*overlay_names +not tried.*as root.*cgroup_leave +not tried.*as root' \
	"$status $(tr '\n' ' ' <out)"
tap_done
