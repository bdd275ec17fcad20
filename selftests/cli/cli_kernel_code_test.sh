#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perf report names the BPF programs and modules that were in the kernel during a recording.
# Stale symbols of the modules that other tests load could hide those of this one's.
# test-guest: --cpus 2
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

module=perfmirror_test_spin

# kernel_code FILE: the KSYMBOL and BPF_EVENT records of BPF programs, without times, ids and names.
kernel_code()
{
	perfmirror dump -i "$1" --json --type KSYMBOL,BPF_EVENT |
		jq -cs 'map(select(.bpf_type or (.name | startswith("bpf_prog_"))) |
			{ type, addr, len, flags, prog_id, tag }) | sort'
}

bpf_load early 1000 >loaded &
early=$!
eventually test -s loaded
kill -STOP $early

perf record -q -N -B -e dummy -o theirs.data -- true 2>/dev/null
perfmirror record -q --kernel-code -o ours.data -- true
check_same "a program that exists has the records that perf makes for it" \
	"$(kernel_code theirs.data)" "$(kernel_code ours.data)"
check_match "with the kernel's own name" "^[0-9a-f]+ t bpf_prog_[0-9a-f]+_early.\[bpf\]" \
	"$(perfmirror dump -i ours.data | sed -n 's/.* name //p' | grep -Ff - /proc/kallsyms)"

run perfmirror record -a -F 200 -o a.data -- sh -c "kill -CONT $early; bpf_load late 0.5 &&
	kill $early && insmod $PERFMIRROR_MODULES/$module.ko &&
	echo 500 >/sys/module/$module/parameters/spin"
check_match "a recording with samples needs no option for that" '^0 .* 0 lost$' "$status $(cat err)"
wait $early 2>/dev/null

for perf in perf perf-latest; do
	run $perf report -i a.data --stdio --sort dso,sym
	check_eq "$perf report is silent" "0 " "$status $(cat err)"
	check_match "$perf: a program from before" '\[k\] bpf_prog_[0-9a-f]{16}_early' "$(cat out)"
	check_match "$perf: one that came and went" '\[k\] bpf_prog_[0-9a-f]{16}_late' "$(cat out)"
	check_match "$perf: a new module" "\\[$module\\] +\\[k\\] spin_in_module" "$(cat out)"
done
check_eq "dump shows the module once" "1 0" "$(count a.data "MMAP.*$module" kcore)"
rmmod $module

for option in --no-bpf-event --event=cpu-clock:u; do
	perfmirror record -q $option -F 100 -o a.data -- bpf_load x 0 >/dev/null
	check_eq "$option does without them" "0 0" "$(count a.data KSYMBOL BPF_EVENT)"
done

enable_cgroup_controllers
ends "verify compares them" 0 ': 0 differences' perfmirror verify -- sh -c \
	'bpf_load x 0; unshare -u true; mkdir /sys/fs/cgroup/verify; rmdir /sys/fs/cgroup/verify'
tap_done
