# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# What the scripts need to know of each architecture.

declare -A deb_arch=([x86_64]=amd64 [arm64]=arm64)
declare -A triplet=([x86_64]=x86_64-linux-gnu [arm64]=aarch64-linux-gnu)
declare -A loader=([x86_64]=/lib64/ld-linux-x86-64.so.2 [arm64]=/lib/ld-linux-aarch64.so.1)
declare -A kernel_image=([x86_64]=arch/x86/boot/bzImage [arm64]=arch/arm64/boot/Image)
declare -A qemu_program=([x86_64]=qemu-system-x86_64 [arm64]=qemu-system-aarch64)
declare -A qemu_package=([x86_64]=qemu-system-x86 [arm64]=qemu-system-arm)
declare -A console=([x86_64]=ttyS0 [arm64]=ttyAMA0)
# Ends the names of cache folders, and of kernels in test results.
declare -A arch_suffix=([x86_64]='' [arm64]=-arm64)

# arch_named NAME: takes the names of the kernel, of uname and of Debian.
arch_named()
{
	case ${1,,} in
	x86_64 | x86-64 | x86 | amd64) echo x86_64 ;;
	arm64 | aarch64) echo arm64 ;;
	*) die "the architecture '$1' is not supported; give x86_64 or arm64" ;;
	esac
}

# split_kernel_name KERNEL[-ARCH] DEFAULT_ARCH: sets kernel_name and arch.
split_kernel_name()
{
	kernel_name=$1 arch=$2
	if [[ ! -d $1 && $1 =~ ^(.*)-(x86_64|arm64)$ ]]; then
		kernel_name=${BASH_REMATCH[1]} arch=${BASH_REMATCH[2]}
	fi
}

# is_stock_kernel NAME: whether it names one of Debian's kernels, without an architecture.
is_stock_kernel()
{
	[[ $1 =~ ^([0-9]+\.[0-9]+|latest)(-rt|-16k)?$ ]]
}

# kernel_arch KDIR
kernel_arch()
{
	if kernel_has "$1" ARM64; then
		echo arm64
	elif kernel_has "$1" X86_64; then
		echo x86_64
	else
		die "the kernel in $1 is for neither x86-64 nor arm64"
	fi
}

# kbuild_variables ARCH: what kbuild needs to build for ARCH here, one to a line.
kbuild_variables()
{
	echo "ARCH=$1"
	[[ $1 == "$host_arch" ]] || echo "CROSS_COMPILE=${CROSS_COMPILE:-${triplet[$1]}-}"
}

# libraries_in ROOT ARCH FILE...: the libraries below ROOT that the files need,
# directly or not. ldd would have to run them.
libraries_in()
{
	local dirs=("$1/usr/lib/${triplet[$2]}" "$1/usr/lib") files=("${@:3}") name found
	local -A seen=()

	while ((${#files[@]})); do
		found=$({ readelf -d "${files[@]}" 2>/dev/null || true; } |
			sed -n 's/.*(NEEDED).*\[\(.*\)\]$/\1/p')
		files=()
		for name in $found; do
			[[ -z ${seen[$name]-} ]] || continue
			seen[$name]=$(find -L "${dirs[@]}" -maxdepth 1 -name "$name" -print -quit)
			[[ -z ${seen[$name]} ]] || files+=("${seen[$name]}")
		done
		((${#files[@]} == 0)) || printf '%s\n' "${files[@]}"
	done
}

host_arch=$(arch_named "$(uname -m)")
