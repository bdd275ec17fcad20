# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# A scratch Debian 12 root, in which dkms and our packages can be installed
# without touching this machine. Needs apt.sh and root.

scratch_packages=(build-essential debhelper dh-dkms dkms git libelf-dev libtraceevent-dev liburing-dev
		  libzstd-dev lintian lowdown pahole pkgconf udev)

# dkms and maintainer scripts may call modprobe. Without CAP_SYS_MODULE, nothing
# below this can load a module into the running kernel, or unload one.
without_modules=(setpriv --bounding-set -sys_module --inh-caps -sys_module)

bootstrap_root()
{
	apt_open "$host_arch" bookworm
	say "making a scratch Debian root in $PWD"
	"${without_modules[@]}" unshare --mount mmdebstrap --quiet --mode=root --variant=apt \
		--include="${scratch_packages[*]}" --dpkgopt=force-unsafe-io \
		bookworm root apt/sources/*.list
	rm -r apt
}

# Prints the cached root, which is only ever copied.
pristine_root()
{
	local dir

	dir=$(cached "root-$(md5sum <<<"${scratch_packages[*]}" | cut -c1-8)" bootstrap_root)
	echo "$dir/root"
}

# in_root DIR COMMAND...: with no network, and with a /proc that ends with it.
in_root()
{
	"${without_modules[@]}" unshare --mount --net --pid --fork --kill-child \
		--root="$1" --wd=/root --mount-proc \
		env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root LC_ALL=C.UTF-8 \
		DEBIAN_FRONTEND=noninteractive "${@:2}"
}
