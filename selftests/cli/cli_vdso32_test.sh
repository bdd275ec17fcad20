#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The vdso of a 32-bit task has its own names, beside the 64-bit one.
# test-arch: x86_64
# shellcheck disable=SC2016 # the recorded shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

export HOME="$PWD"

if ! grep -q ' __ia32_compat_sys_execve$' /proc/kallsyms; then
	skip "a 32-bit task" "this kernel runs none"
	tap_done
fi

# names_in_vdso PERF: what it makes of the samples in either vdso of the task vdso32.
names_in_vdso()
{
	"$1" script -i a.data --comms vdso32 -F ip,sym,dso 2>perf.err |
		awk '/\(.*vdso(32)?[].]/ { print $2 }' | sort -u | xargs
}

# It ends the task once that has used 0.2 s in user mode, and CONDITION holds.
spin_until()
{
	echo 'vdso32 & until [ "$(cut -d" " -f14 /proc/$!/stat)" -ge 20 ] && '"$1"'; do sleep 0.1; done
		kill $!; wait'
}

record()
{
	perfmirror record -q -e cpu-clock:u -F 500 -o a.data -- sh -c "$1"
}

record "$(spin_until '[ -e .debug/?32-bit*/*/elf ]')"
check_eq "both perfs name its entry" "__kernel_vsyscall __kernel_vsyscall" \
	"$(names_in_vdso perf) $(names_in_vdso perf-latest)"

mkdir bin
cp .debug/?32-bit*/*/elf vdso
printf '#!/bin/sh\ncat %s/vdso\n' "$PWD" >bin/perf-read-vdso32
chmod +x bin/perf-read-vdso32
rm -r .debug
PATH=$PATH:$PWD/bin record "kill -STOP \$PPID; $(spin_until true); kill -CONT \$PPID"
check_eq "perf's helper serves if the task has gone" __kernel_vsyscall "$(names_in_vdso perf)"
tap_done
