#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The build takes a kernel's private calls from its BTF, whatever its version, and
# refuses those that it does not know. Small C files stand in for the kernels.

. "$PERFMIRROR_TESTLIB/tap.sh"

script=$PERFMIRROR_SOURCE/kmod/compat/private_calls.sh

vma='struct vm_area_struct *'
ulong='unsigned long'
plain_unmap="struct mmu_gather *tlb, struct ma_state *mas, ${vma}vma, $ulong start_addr,
	$ulong end_addr, $ulong tree_end"
plain_move="${vma}vma, $ulong old_addr, ${vma}new_vma, $ulong new_addr, $ulong len, bool locks"
desc_unmap='struct mmu_gather *tlb, struct unmap_desc *unmap'
control_move='struct pagetable_move_control *pmc'

reset()
{
	cc=gcc unmap=$plain_unmap move=$plain_move
	attach='struct cgroup *to, struct task_struct *leader, bool threadgroup'
	desc="void *mas; ${vma}first; $ulong pg_start, pg_end, vma_start, vma_end;"
	control="${vma}old, *new; $ulong old_addr, old_end, new_addr, len_in;"
	mounts=''
	printf '#define HAVE_%s\n' PUBLIC_MM_CALLS UNMAP_VMAS_WITH_RANGE >features.h
	rm -rf tree
	mkdir tree
}

# Makes tree/vmlinux from the variables that reset() sets.
build_kernel()
{
	cat >kernel.c <<-EOF
		typedef _Bool bool;
		struct mmu_gather { int a; }; struct ma_state { int a; }; struct cgroup { int a; };
		struct vm_area_struct { int a; }; struct task_struct { int a; };
		struct unmap_desc { $desc };
		struct pagetable_move_control { $control };
		$mounts
		void perf_event_mmap(${vma}vma) {}
		void unmap_vmas($unmap) {}
		${move:+$ulong move_page_tables($move) { return 0; \}}
		int cgroup_attach_task($attach) { return 0; }
	EOF
	rm -f kernel.o
	"$cc" -g -c kernel.c -o kernel.o
	pahole --btf_encode_detached=tree/vmlinux kernel.o || not_ok "a stand-in for a kernel builds"
}

# decide SERIES [BTF [SRCTREE COMPILER]]: the definitions and the messages, on one line.
decide()
{
	series=$1
	shift
	{
		"$(command -v sh)" "$script" "$series" features.h tree "$@" 2>&1 || echo "status $?"
	} | sed -n 's/^#define COMPAT_//p; s/^perfmirror: //p; /^status/p' | paste -sd ' '
}

known='MM_CALLS_FROM "btf" CGROUP_CALL_KNOWN'
from_table='MM_CALLS_FROM "table" CGROUP_CALL_KNOWN'

# control NEW_VMA OLD_START NEW_START LENGTH
control()
{
	printf 'MOVE_CONTROL_%s ' "NEW_VMA $1" "OLD_START $2" "NEW_START $3" "LENGTH $4"
}

# refused NAME FUNCTION
refused()
{
	build_kernel
	check_match "$1" "exact maps are off: BTF shows $2\(\) in no known form CGROUP_CALL_KNOWN\$" \
		"$(decide 612)"
	reset
}

reset
build_kernel
check_eq 'plain arguments' "$known" "$(decide 612)"
check_eq 'the version does not matter' "$known" "$(decide 909)"

move=$control_move
build_kernel
check_eq 'a 6.12 with a backported pagetable_move_control' "$(control 8 16 32 40)$known" \
	"$(decide 612)"

control="${vma}old, *new, *locked; bool flag; $ulong len_in, old_addr, new_addr;"
build_kernel
check_eq 'its members have moved' "$(control 8 40 48 32)$known" "$(decide 612)"

reset
unmap=$desc_unmap
refused 'BTF that contradicts the headers' unmap_vmas

echo '#define HAVE_PUBLIC_MM_CALLS' >features.h
unmap=$desc_unmap move=$control_move
both="UNMAP_DESC_FIRST 8 UNMAP_DESC_START 32 UNMAP_DESC_END 40 $(control 8 16 32 40)"
for cc in gcc clang; do
	build_kernel
	check_eq "both structures, from $cc" "$both$known" "$(decide 619)"
done
mv tree/vmlinux named.btf
check_eq 'a file that the user names' "$both$known" "$(decide 612 named.btf)"
check_match 'one that holds no BTF is an error' 'BTF in kernel.c, .* status 1$' \
	"$(decide 612 kernel.c)"

mkdir -p linux/fs linux/mm linux/kernel/cgroup
touch linux/fs/mount.h linux/fs/namespace.c
grep -v -e move_page_tables -e cgroup_attach_task kernel.c >linux/mm/memory.c
grep -v -e unmap_vmas -e cgroup_attach_task -e perf_event kernel.c >linux/mm/mremap.c
grep -v -e unmap_vmas -e move_page_tables -e perf_event kernel.c >linux/kernel/cgroup/cgroup.c
mkdir -p tree/include/config
echo CONFIG_CGROUPS=y >tree/include/config/auto.conf
for cc in gcc clang; do
	check_eq "BTF is made from the source, by $cc" "$both$known" "$(decide 909 '' linux $cc)"
done
touch -d yesterday tree/vmlinux
check_match 'but not if that is newer than the kernel' '^exact maps are off: .* source has changed' \
	"$(decide 909 '' linux gcc)"
echo '#error' >linux/kernel/cgroup/cgroup.c
touch -d tomorrow tree/vmlinux
check_eq 'if a file does not compile, the table' "$both$from_table" "$(decide 703 '' linux gcc)"
: >tree/include/config/auto.conf
check_match 'a kernel without cgroups does not need theirs' \
	"^${both}MM_CALLS_FROM .btf. cgroup targets are off" "$(decide 909 '' linux gcc)"

reset
move=$control_move control="${vma}old, *new; $ulong old_addr, new_addr, length;"
refused 'a member is missing' move_page_tables
move=$control_move control="${vma}old, *new; $ulong old_addr, new_addr; unsigned int len_in;"
refused 'a member has another type' move_page_tables
move=$control_move control="${vma}old, *new; $ulong old_addr, new_addr, *len_in;"
refused 'a member has become a pointer' move_page_tables
move="${vma}vma, $ulong new_addr, ${vma}new_vma, $ulong old_addr, $ulong len"
refused 'two addresses have changed places' move_page_tables
move="int flags, $plain_move"
refused 'an argument comes first' move_page_tables
move=
refused 'the function is gone' move_page_tables
echo '#define HAVE_PUBLIC_MM_CALLS' >features.h
unmap=$desc_unmap desc="void *mas; ${vma}first; $ulong vma_min, vma_max;"
refused 'another unmap_desc' unmap_vmas
unmap='struct unmap_desc *unmap'
refused 'unmap_desc in another place' unmap_vmas

attach='struct task_struct *leader, struct cgroup *to, bool threadgroup'
build_kernel
check_match 'another cgroup_attach_task costs only cgroup targets' \
	'^MM_CALLS_FROM "btf" cgroup targets are off: BTF shows [^A-Z]*$' "$(decide 612)"

# mounts_with EVENT_TYPE
mounts_with()
{
	mounts="typedef unsigned long long u64; struct vfsmount { long a, b; };
		struct mnt_namespace { long a, b, c; $1 event; };
		struct mount { long a; struct vfsmount mnt; struct mnt_namespace *mnt_ns;
			struct mount *mnt_parent; struct dentry *mnt_mountpoint; };
		void use_mount(struct mount *mount) {}"
	build_kernel
}

reset
mounts_with u64
check_eq 'the layout of mounts' \
	"$known MOUNT_MNT 8 MOUNT_NS 24 MOUNT_NS_EVENT 24 MOUNT_PARENT 32 MOUNT_POINT 40" "$(decide 612)"
check_eq 'no table has it' "$from_table" "$(decide 612 none)"
mounts_with int
check_eq 'nor is another kind of event used' "$known" "$(decide 612)"

reset
build_kernel
check_eq 'BTF can be ignored' "$from_table" "$(decide 612 none)"
mkdir bin
for program in sh grep sed paste; do
	ln -s "$(command -v $program)" bin
done
check_eq 'without pahole, the table' "$from_table" "$(PATH=$PWD/bin decide 612)"
check_match 'or the advice to install it' 'exact maps are off: pahole is not installed' \
	"$(PATH=$PWD/bin decide 909)"
: >features.h
check_match 'a public call has changed' '^exact maps are off: the headers show' "$(decide 612)"

reset
check_eq 'without BTF, the table' "$from_table" "$(decide 601)"
check_match 'a version that it lacks' \
	'^exact maps are off: .* have this kernel cgroup targets are off: .* have this kernel$' \
	"$(decide 909)"
check_match 'headers that contradict it' '^exact maps are off' "$(decide 703)"
echo '#define HAVE_PUBLIC_MM_CALLS' >features.h
check_match 'the same, the other way round' '^exact maps are off' "$(decide 612)"
check_eq 'the table has what the BTF of 7.3 has' "$both$from_table" "$(decide 703)"

mkdir -p tree/include/generated
echo "#define UTS_RELEASE \"$(uname -r)\"" >tree/include/generated/utsrelease.h
echo '#define UTS_VERSION "#0 another build"' >tree/include/generated/utsversion.h
check_eq "the running kernel's BTF is not taken for another build of its release" \
	"$both$from_table" "$(decide 703)"
tap_done
