#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "perfmirror new" writes and refuses, and the mistakes that the compiler finds in a prototype.
# test-timeout: 900
# test-runs: slow

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

top=$PERFMIRROR_SOURCE
kdir=$("$top/scripts/kernel" 6.12)/build

ends "a name is needed" 2 'give a name' perfmirror new
ends "a name is an identifier" 2 "'my-idea' cannot name a prototype" perfmirror new my-idea
ends "of up to 31 characters" 2 'up to 31' perfmirror new a2345678901234567890123456789012
ends "only some records can be extended" 2 'LOST.*give MMAP2, COMM' perfmirror new a --extend LOST
ends "a prototype has one place" 2 'only one of' perfmirror new a --function f --extend COMM
ends "a place cannot bring code in" 2 'not an identifier' perfmirror new a --function 'f); ('
ends "a system call's event is no tracepoint" 2 'sys_enter' \
	perfmirror new a --tracepoint syscalls:sys_enter_read
check "none of those has made a folder" test ! -e a
mkdir taken && echo mine >taken/Kbuild
ends "a folder that exists is refused" 1 'taken: File exists' perfmirror new taken
check_eq "and left as it is" mine "$(cat taken/*)"

# One folder gets all the sources and tests, which saves a build and a guest for each.
perfmirror new all/ --tracepoint sched:sched_process_exit 2>/dev/null
add()
{
	perfmirror new "$@" 2>/dev/null && cp "$1/$1.c" "$1/$1_test.sh" all &&
		echo "obj-m += $1.o" >>all/Kbuild
}
add opens --function 'do_sys_openat2()'
for record in mmap2 PERF_RECORD_COMM FORK EXIT SWITCH SAMPLE; do
	add "more_${record##*_}" --extend "$record"
done
# A module's tracepoint, which fires only for a workload of our own.
add syncs --tracepoint btrfs/btrfs_sync_fs
sed -i "s,^workload=.*,workload='mount-scratch btrfs \&\& sync'," all/syncs_test.sh
# Its test must notice that this one writes nothing.
add zsilent --extend COMM
sed -i '/_emit(out/d' all/zsilent.c
run make -C all test VM_OPTIONS='--modprobe btrfs'
for name in all opens more_{mmap2,COMM,FORK,EXIT,SWITCH,SAMPLE} syncs; do
	check_match "the test of $name passes" "^ok 1 $name " "$(cat out err)"
done
check_match "a silent prototype fails its test, and make too" '^2 .*not ok 1 zsilent ' \
	"$status $(tr '\n' ' ' <out)"

# mistake NAME: the rest of a source is on standard input.
mistake()
{
	printf '#include <%s.h>\n' linux/{fs,perfmirror_private} trace/events/task |
		cat - <(echo 'PERFMIRROR_RECORD(m, UNSIGNED, number, STRING, text);') /dev/fd/3 \
			>"wrong/$1.c"
	echo "obj-m += $1.o" >>wrong/Kbuild
} 3<&0

# said NAME: the compiler's words on that source.
said()
{
	awk -v name="/$1.c" '/\.c:/ { ours = index($0, name) } ours' err
}

mkdir wrong
mistake tracepoint <<<'PERFMIRROR_TRACEPOINT(m, task_rename, const char *, comm) {}'
mistake entry <<<'PERFMIRROR_ENTRY(m, vfs_fsync, struct inode *, inode, int, datasync) {}'
mistake private <<<'PERFMIRROR_PRIVATE_ENTRY(m, do_sys_openat2, int, dfd, int, flags, void *, how) {}'
mistake result <<<'PERFMIRROR_PRIVATE_RETURN(m, ksys_sync, long) {}'
mistake point <<<'PERFMIRROR_PRIVATE_TRACEPOINT(m, sched_process_free, long, pid) {}'
mistake few <<<'PERFMIRROR_AT(m, COMM) { m_emit(out, 1); }'
mistake string <<<'PERFMIRROR_AT(m, COMM) { m_emit(out, "one", "two"); }'
mistake number <<<'PERFMIRROR_AT(m, COMM) { m_emit(out, 1, 2); }'
run "$top/scripts/build-module" "$kdir" --prototypes-only --module wrong -k --output-sync=target
while IFS='|' read -r name what message; do
	check_match "$what does not compile" "error.*$message" "$(said "$name")"
done <<'END'
tracepoint|a tracepoint's probe with other arguments|incompatible pointer type
entry|a function's probe with other arguments|not those of vfs_fsync
private|the same for a function in no header|not those of .*do_sys_openat2\(int dfd, const char
result|a wrong result|not those of void ksys_sync
point|wrong arguments for a tracepoint in no header|not those of .*struct task_struct
few|a value too few|too few arguments
string|a string for a number|integer from pointer
number|a number for a string|pointer from integer
END

perfmirror new unchecked --function do_sys_openat2 2>/dev/null
sed -i 's/do_sys_openat2)$/do_sys_openat2, int, dfd)/' unchecked/unchecked.c
ends "without BTF, it compiles with a warning" 0 'warning: no BTF has do_sys_openat2' \
	env PERFMIRROR_BTF=none "$top/scripts/build-module" "$kdir" --prototypes-only --module unchecked

for file in "$top"/kmod/examples/*.c; do
	check "the example ${file##*/} has at most 40 lines" test "$(wc -l <"$file")" -le 40
done

# As installed. scripts/test-install does the same with the packages, and runs its test too.
unset MAKEFLAGS MFLAGS MAKELEVEL
release=$(cut -d'"' -f2 "$kdir/include/generated/utsrelease.h")
make -s -C "$top" DESTDIR="$PWD/stage" PREFIX=/opt/pm install >/dev/null
stage/opt/pm/bin/perfmirror new installed --function do_sys_openat2 2>/dev/null
cp "$top/kmod/examples/perfmirror_mnt_id.c" installed
echo 'obj-m += perfmirror_mnt_id.o' >>installed/Kbuild
run make -C installed KDIR="$kdir" CONFIG_DEBUG_INFO_BTF_MODULES= \
	PERFMIRROR_SYMVERS="${PERFMIRROR_BUILD:-$top/build}/$release/Module.symvers"
check_eq "an installed tool's folder builds, with BTF" "0 0" "$status $(grep -c 'no BTF' err)"
check "its module needs perfmirror.ko" grep -qa depends=perfmirror installed/installed.ko
sed 's/^0x[0-9a-f]*/0x12345678/' "${PERFMIRROR_BUILD:-$top/build}/$release/Module.symvers" >upgraded
run make -C installed KDIR="$kdir" CONFIG_DEBUG_INFO_BTF_MODULES= PERFMIRROR_SYMVERS="$PWD/upgraded"
check "it is linked again after an upgrade" grep -q '0x12345678, "perfmirror_' installed/installed.mod.c
check "it has what a guest is built from" make -C installed .perfmirror/Makefile
check "which can be run" test -x installed/.perfmirror/scripts/vm
tap_done
