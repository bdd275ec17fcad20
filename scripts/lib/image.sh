# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Lays out what a guest boots from: a tiny initramfs and an ext4 root. A disk is
# read on demand, where an initramfs is unpacked whole by the emulated CPU.
# Uses $arch, $icount, $kernel, $release and $run from scripts/vm, and fills $root.
# Programs are the host's own, or for another architecture those below $sysroot.

# busybox provides every other command.
full_programs=(dash bash cat env ls sleep sort true false timeout jq perf
	       setpriv unshare taskset chrt)

# host_program NAME: its path. openSUSE's static busybox has another name.
host_program()
{
	type -P "$1-static" | grep /busybox-static$ || type -P "$1"
}

# guest_file NAME: where the host has that program or library for the guest.
guest_file()
{
	case ${sysroot:+foreign:}$1 in
	foreign:*.so.*) echo "$sysroot/usr/lib/${triplet[$arch]}/$1" ;;
	foreign:*) echo "$sysroot/usr/bin/$1" ;;
	*.so.*) gcc -print-file-name="$1" ;;
	*) host_program "$1" ;;
	esac
}

# libraries_of FILE...: with the loader, as paths in the guest.
libraries_of()
{
	if [[ $sysroot ]]; then
		echo "${loader[$arch]}"
		libraries_in "$sysroot" "$arch" "$@" | cut -c$((${#sysroot} + 1))-
	else
		# ldd fails on what is not a dynamic program, which needs nothing.
		{ ldd "$@" 2>/dev/null || true; } |
			sed -n 's,^\t\(.* => \)\?\(/.*\) (0x[0-9a-f]*)$,\2,p' | sort -u
	fi
}

# carry_programs DIR FILE...: copies the files, and the libraries that they need.
carry_programs()
{
	local dir=$root$1 lib file

	shift
	(($#)) || return 0
	cp -RL --remove-destination -t "$dir" "$@"
	libraries_of "$@" | while read -r lib; do
		file=$sysroot$lib
		# The loader's path is a link, which can lead out of a sysroot.
		[[ $lib != "${loader[$arch]}" ]] || file=$(guest_file "${lib##*/}")
		[[ -e $root$lib || -e $root/usr/lib/${lib##*/} ]] || install -D "$file" "$root$lib"
	done
}

# carry_modules DIR NAME...: unpacks the kernel's modules and those that they
# depend on into DIR, and lists them in DIR/order. Built-in ones need nothing.
carry_modules()
{
	local dir=$1 files file name

	shift
	mkdir -p "$dir"
	files=$(modprobe -C /dev/null -d "$kernel" -S "$release" -a --show-depends "$@" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }')
	for file in $files; do
		name=${file##*/}
		name=${name%.ko*}.ko
		case $file in
		*.xz) xz -dc "$file" ;;
		*.zst) zstd -qdc "$file" ;;
		*.gz) gzip -dc "$file" ;;
		*) cat "$file" ;;
		esac >"$dir/$name"
		echo "$name"
	done >"$dir/order"
}

make_initramfs()
{
	local dir=$run/initramfs

	mkdir -p "$dir"/{bin,dev,root}
	cp "$(guest_file busybox)" "$dir/bin/busybox"
	cp "$top/scripts/guest/init" "$dir"
	carry_modules "$dir/modules" virtio_pci virtio_blk virtio_console ext4 ||
		die "$release lacks the modules for virtio or ext4"
	(cd "$dir" && find . | cpio --quiet -o -H newc -R 0:0) >"$run/initramfs.cpio"
}

lay_out_system()
{
	local name paths=()

	mkdir -p "$root"/{dev,etc,out,proc,root,run,sys,tmp,work,var/tmp} \
		"$root"/{mnt/{ext4,btrfs},opt/perf-latest,usr/{bin,lib/modules/perfmirror,lib64}}
	ln -s usr/bin usr/lib usr/lib64 "$root"
	ln -s usr/bin "$root/sbin"
	ln -s ../proc/mounts "$root/etc/mtab"
	printf '%s\n' root:x:0:0::/root:/bin/sh nobody:x:65534:65534::/:/bin/sh \
		>"$root/etc/passwd"
	printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"

	cp "$(guest_file busybox)" "$root/usr/bin/busybox"
	"$(host_program busybox)" --list | grep -vx -e busybox -e sh -e modprobe |
		(cd "$root/usr/bin" && perl -lne 'symlink "busybox", $_ or die "$_: $!"')
	for name in "${full_programs[@]}"; do
		paths+=("$(guest_file "$name")")
	done
	# busybox's grep takes up to twenty times as long over a recording's dump.
	[[ $sysroot$icount ]] || paths+=("$(host_program grep)")
	carry_programs /usr/bin "${paths[@]}"
	ln -s dash "$root/usr/bin/sh"
	# glibc loads it by name when a thread exits or is cancelled.
	carry_programs /usr/lib "$(guest_file libgcc_s.so.1)"
	cp "$top"/scripts/guest/{main,modprobe,mount-scratch} "$root/usr/bin"
	mv "$root/usr/bin/main" "$root/init"

	# Each is optional: a test that needs a missing one fails by itself.
	for name in overlay btrfs loop; do
		carry_modules "$root/usr/lib/modules/$name" "$name" 2>/dev/null || true
	done
}

make_disks()
{
	rm -f "$run"/*.img
	mke2fs -q -t ext4 -O ^has_journal -E nodiscard -d "$root" "$run/root.img" \
		$(($(du -sm "$root" | cut -f1) + 2048))M >/dev/null
	# Without a journal, ext4 reuses an inode's number only in the second in which it was freed.
	mke2fs -q -t ext4 -J size=4 -b 4096 "$run/ext4.img" 1G >/dev/null
	truncate -s 512M "$run/btrfs.img"
	mkfs.btrfs -q -m single "$run/btrfs.img" >/dev/null
	truncate -s 4G "$run/out.img"
}
