#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# For a user with CAP_PERFMON, the tool works where perf record does, and says why where not.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

sysctl=/proc/sys/kernel/perf_event
paranoid=$(cat ${sysctl}_paranoid)
mlock_kb=$(cat ${sysctl}_mlock_kb)
mode=$(stat -c %a /dev/perfmirror)
chmod 666 /dev/perfmirror
cd "$(mktemp -d /tmp/policy.XXXXXX)" && chmod 777 . || exit

# limited KIB COMMAND...: as an ordinary user with CAP_PERFMON and that RLIMIT_MEMLOCK.
limited()
{
	# shellcheck disable=SC2016 # the inner shell expands it
	setpriv --reuid 65534 --regid 65534 --clear-groups --inh-caps +perfmon \
		--ambient-caps +perfmon dash -c 'ulimit -l $0 && exec "$@"' "$@"
}

# records NAME KIB OPTION...: it has samples, and loses none.
records()
{
	name=$1 kib=$2
	shift 2
	rm -f a.data
	run limited "$kib" perfmirror record -N -o a.data -e page-faults:u -c 10 "$@" -- true
	check_match "$name" '^0 [1-9].*, 0 lost $' "$status $(count a.data SAMPLE) $(tr '\n' ' ' <err)"
}

echo 3 >${sysctl}_paranoid
if limited 64 perf stat -e page-faults:u true >/dev/null 2>&1; then
	records "level 3 means nothing to this kernel" 64
else
	ends "level 3 is named, with the remedy" 1 'perf_event_paranoid is 3.*CAP_SYS_ADMIN.*lower it to 2' \
		limited 64 perfmirror record -o a.data -- true
fi

echo 2 >${sysctl}_paranoid
check "perf's default needs no RLIMIT_MEMLOCK" \
	limited 0 perf record -q -N -B --no-bpf-event -e page-faults:u -o theirs.data -- true
records "nor does ours" 0
records "all of the allowance is free again at once" 64 -m 512K
records "the default for stacks" 64 --call-graph dwarf
records "the default beside perf's rings" 64 --sampler perf --no-bpf-event
ends "the default of verify" 0 ': 0 differences' limited 64 perfmirror verify -- true
check "doctor's rings" limited 64 perfmirror doctor mmap

rm -f a.data
ends "a larger ring: the cause, and the remedies" 1 \
	"lock.* 65536 KiB.*perf_event_mlock_kb and RLIMIT_MEMLOCK leave 512 KiB.*smaller ring.*ulimit -l.*CAP_IPC_LOCK" \
	limited 64 perfmirror record -m 64M -o a.data -- touch ran
check "nothing is run or written then" test ! -e ran -a ! -e a.data

echo $((64 + $(page_size) / 1024)) >${sysctl}_mlock_kb
records "the default follows a lower perf_event_mlock_kb" 0

echo "$mlock_kb" >${sysctl}_mlock_kb
echo "$paranoid" >${sysctl}_paranoid
chmod "$mode" /dev/perfmirror
rm -r "$PWD"
tap_done
