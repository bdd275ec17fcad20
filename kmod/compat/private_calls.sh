#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: private_calls.sh SERIES FEATURES_H OBJTREE [BTF [SRCTREE COMPILER [FLAG]...]]
#
# Prints a header that says how a kernel passes the arguments of the probed
# functions that its public headers do not declare, and where its mounts have
# the members that mounts.h reads. SERIES is 612 for Linux 6.12.
# BTF is a file with the kernel's BTF, or "none". If it is empty, BTF is looked
# for, or else made from the kernel's source with that compiler.
#
# The header's comments say what was decided. What is turned off is told on
# standard error too.

set -eu
series=$1 features=$2 objtree=$3 btf=${4-} srctree=${5-}
shift $(($# < 5 ? $# : 5))
origin='its BTF'

# shellcheck source=kmod/compat/btf.sh
. "${0%/*}/btf.sh"

VMA='struct vm_area_struct *'
ULONG='unsigned long '

# offset STRUCTURE DECLARATION: fails unless there is such a member, at the top level.
offset()
{
	structure "$1" | grep -v "$(printf '^\t\t')" | tidy |
		awk -F '; /[*]| [0-9]+ [*]/' -v member="$2" '
			$1 == member && $2 ~ /^[0-9]+$/ { print $2; found = 1 }
			END { exit !found }'
}

has_feature()
{
	grep -q "define HAVE_$1\$" "$features"
}

# make_btf COMPILER [FLAG]...: a tree that a developer builds often has no BTF. But it
# has the files that define the functions, and their debug information is all that is needed.
make_btf()
{
	[ -f "$srctree/mm/memory.c" ] || return
	why='the kernel has no BTF, and its source has changed since it was built'
	[ -z "$(find "$srctree/mm" "$srctree/kernel/cgroup" "$srctree/fs/mount.h" -name '*.[ch]' \
		-newer "$objtree/vmlinux" 2>/dev/null)" ] || return
	why='the kernel has no BTF, and none can be made from its source'
	files='fs/namespace mm/memory mm/mremap' compilers='' failed=''
	! grep -qsx CONFIG_CGROUPS=y "$objtree/include/config/auto.conf" ||
		files="$files kernel/cgroup/cgroup"
	scratch=$(mktemp -d) || return
	trap 'rm -rf "$scratch"' EXIT
	for file in $files; do
		"$@" -gdwarf-4 -c -o "$scratch/${file##*/}.o" "$srctree/$file.c" 2>/dev/null &
		compilers="$compilers $!"
	done
	for compiler in $compilers; do
		wait "$compiler" || failed=1
	done
	btf=$scratch/btf origin='BTF that was made from its source'
	[ -z "$failed" ] && "${LD:-ld}" -r -o "$scratch/all" "$scratch"/*.o &&
		pahole --btf_encode_detached="$btf" "$scratch/all" 2>/dev/null &&
		[ -n "$(parameters unmap_vmas)" ]
}

unmap_desc()
{
	echo "#define COMPAT_UNMAP_DESC_FIRST $1"
	echo "#define COMPAT_UNMAP_DESC_START $2"
	echo "#define COMPAT_UNMAP_DESC_END $3"
}

move_control()
{
	echo "#define COMPAT_MOVE_CONTROL_NEW_VMA $1"
	echo "#define COMPAT_MOVE_CONTROL_OLD_START $2"
	echo "#define COMPAT_MOVE_CONTROL_NEW_START $3"
	echo "#define COMPAT_MOVE_CONTROL_LENGTH $4"
}

# Addresses and lengths all have one type, so their names must match too.
unmap_from_btf()
{
	case $(parameters unmap_vmas | sed -E 's/\*[a-z_]+,/*,/g') in
	'struct mmu_gather *, struct unmap_desc *,'*)
		# If the headers show plain arguments, this BTF is another kernel's.
		! has_feature UNMAP_VMAS_WITH_RANGE &&
			first=$(offset unmap_desc "${VMA}first") &&
			start=$(offset unmap_desc "${ULONG}vma_start") &&
			end=$(offset unmap_desc "${ULONG}vma_end") &&
			unmap_desc "$first" "$start" "$end"
		;;
	"struct mmu_gather *, struct maple_tree *, $VMA, ${ULONG}start_addr, ${ULONG}end_addr,"*) ;;
	"struct mmu_gather *, struct ma_state *, $VMA, ${ULONG}start_addr, ${ULONG}end_addr,"*) ;;
	*) false ;;
	esac
}

move_from_btf()
{
	case $(parameters move_page_tables | sed -E 's/\*[a-z_]+,/*,/g') in
	'struct pagetable_move_control *,'*)
		vma=$(offset pagetable_move_control "${VMA}new") &&
			old=$(offset pagetable_move_control "${ULONG}old_addr") &&
			new=$(offset pagetable_move_control "${ULONG}new_addr") &&
			length=$(offset pagetable_move_control "${ULONG}len_in") &&
			move_control "$vma" "$old" "$new" "$length"
		;;
	"$VMA, ${ULONG}old_addr, $VMA, ${ULONG}new_addr, ${ULONG}len,"*) ;;
	*) false ;;
	esac
}

mm_calls_from_btf()
{
	why="BTF shows unmap_vmas() in no known form"
	unmap=$(unmap_from_btf) || return
	why="BTF shows move_page_tables() in no known form"
	move=$(move_from_btf) || return
	printf '%s\n' "$unmap" "$move"
}

# Add a series only after reading its source or its BTF.
mm_calls_from_table()
{
	why="$no_btf, and the table does not have this kernel"
	case $series in
	60[1-9] | 61[0-2])
		has_feature UNMAP_VMAS_WITH_RANGE
		;;
	702 | 703)
		! has_feature UNMAP_VMAS_WITH_RANGE && unmap_desc 8 32 40 && move_control 8 16 32 40
		;;
	*) false ;;
	esac
}

mm_calls()
{
	"mm_calls_from_$source" || return
	why='the headers show vm_stat_account() or the callee of dup_mmap() in no known form'
	has_feature PUBLIC_MM_CALLS
}

cgroup_call_from_btf()
{
	why="BTF shows cgroup_attach_task() in no known form"
	case $(parameters cgroup_attach_task | sed -E 's/\*[a-z_]+,/*,/g') in
	'struct cgroup *, struct task_struct *, bool threadgroup,'*) ;;
	*) false ;;
	esac
}

cgroup_call_from_table()
{
	why="$no_btf, and the table does not have this kernel"
	[ "$series" -le 703 ]
}

mount_layout()
{
	[ "$source" = btf ] &&
		mnt=$(offset mount 'struct vfsmount mnt') &&
		ns=$(offset mount 'struct mnt_namespace *mnt_ns') &&
		parent=$(offset mount 'struct mount *mnt_parent') &&
		point=$(offset mount 'struct dentry *mnt_mountpoint') &&
		event=$(offset mnt_namespace 'u64 event') || return
	echo "#define COMPAT_MOUNT_MNT $mnt"
	echo "#define COMPAT_MOUNT_NS $ns"
	echo "#define COMPAT_MOUNT_NS_EVENT $event"
	echo "#define COMPAT_MOUNT_PARENT $parent"
	echo "#define COMPAT_MOUNT_POINT $point"
}

# turn_off WHAT
turn_off()
{
	echo "perfmirror: $1 are off: $why" >&2
}

if find_btf || { [ $? = 1 ] && make_btf "$@"; }; then
	source=btf
	echo "/* perfmirror: the kernel's private calls are taken from $origin */"
else
	source=table no_btf=$why
	echo "/* perfmirror: $why, so private calls are taken from the table of versions */"
fi

if mm_calls; then
	echo "#define COMPAT_MM_CALLS_FROM \"$source\""
else
	turn_off 'exact maps'
fi
if "cgroup_call_from_$source"; then
	echo '#define COMPAT_CGROUP_CALL_KNOWN'
else
	turn_off 'cgroup targets'
fi
mount_layout ||
	echo "/* perfmirror: no BTF shows the layout of mounts, so their paths are not cached */"
