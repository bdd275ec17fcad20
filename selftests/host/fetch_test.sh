#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The scripts find Debian's kernels and mirrors as those change, and cope without apt.
# Nothing here uses the network.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"
# shellcheck source=scripts/lib/apt.sh
. "$PERFMIRROR_SOURCE/scripts/lib/apt.sh"
# shellcheck source=scripts/lib/stock_kernel.sh
. "$PERFMIRROR_SOURCE/scripts/lib/stock_kernel.sh"

offered=(6.1.0-{9,59}-cloud-amd64 6.12.{9,122}+deb12-{cloud-amd64,rt-amd64,arm64-16k}
	 6.12-cloud-amd64 7.3.{8,12}+deb13-{cloud-amd64,amd64,common})

# picks SERIES FLAVOUR RELEASE
picks()
{
	check_eq "$1 $2 is '$3'" "$3" \
		"$(printf 'linux-headers-%s\n' "${offered[@]}" | newest_release "$1" "$2")"
}

picks 6.1 cloud-amd64 6.1.0-59-cloud-amd64
picks 6.12 rt-amd64 6.12.122+deb12-rt-amd64
picks 6.12 arm64-16k 6.12.122+deb12-arm64-16k
picks 7.2 cloud-amd64 ''
picks latest cloud-amd64 7.3.12+deb13-cloud-amd64
offered+=(7.4+deb13-cloud-amd64)
picks latest cloud-amd64 7.4+deb13-cloud-amd64
offered+=(7.4.1+deb13-cloud-amd64)
picks 7.4 cloud-amd64 7.4.1+deb13-cloud-amd64
offered+=(7.10.1+deb13-cloud-amd64)
picks latest cloud-amd64 7.10.1+deb13-cloud-amd64

mkdir empty
cat >apt.conf <<EOF
Dir::Etc::SourceList "$PWD/sources.list";
Dir::Etc::SourceParts "$PWD/empty";
Dir::Etc::Parts "$PWD/empty";
Dir::State::Lists "$PWD/empty";
EOF
export APT_CONFIG=$PWD/apt.conf
unset PERFMIRROR_MIRROR

host_suite()
{
	echo trixie
}

# mirrors NAME EXPECTED SOURCE...: those for a release, then for its security updates.
mirrors()
{
	printf 'deb %s main\n' "${@:3}" >sources.list
	check_eq "$1" "$2" "$({ mirrors_for bookworm; mirrors_for bookworm-security; } | xargs)"
}

mirrors "another release's mirror serves" 'file:/a/debian file:/a/debian-security' \
	'file:/tools stable' 'file:/a/debian trixie'
mirrors "a listed security mirror goes first" \
	'file:/a/debian file:/b/debian file:/b/debian-security file:/a/debian-security' \
	'file:/a/debian sid' 'file:/b/debian-security stable-security'
mirrors "other sources are left alone" '' 'file:/ubuntu noble'
PERFMIRROR_MIRROR=file:/c/ mirrors "PERFMIRROR_MIRROR decides" 'file:/c file:/c-security' \
	'file:/a/debian trixie'

# A PATH with neither apt nor a compiler.
mkdir bin
for tool in cat dirname realpath sed uname; do
	ln -s "$(command -v "$tool")" bin
done
PATH=$PWD/bin "$PERFMIRROR_SOURCE/scripts/deps" 2>stderr
check_match "without apt, deps fails and says what is missing" '^1 .*missing: gcc ' \
	"$? $(head -n 1 stderr)"
for manager in dnf pacman zypper; do
	check "it names the packages for $manager" grep -q "^ *$manager .* liburing.* qemu-" stderr
done
: >sources.list
PERFMIRROR_CACHE=$PWD/cache "$PERFMIRROR_SOURCE/scripts/fetch" qemu 2>stderr
check_match "without a mirror, fetch says what to do" '^1 .*--kernel host' "$? $(<stderr)"
for name in 6.1-arm64 6.12-rt-arm64 6.12-lowlatency 6; do
	PERFMIRROR_CACHE=$PWD/cache "$PERFMIRROR_SOURCE/scripts/fetch" "kernel-$name" 2>stderr
	check_match "fetch does not take $name for another kernel" \
		"^1 .*'$name' is not a stock kernel" "$? $(<stderr)"
done
tap_done
