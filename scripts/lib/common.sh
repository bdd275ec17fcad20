# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034
# Folders, messages and the cache, for every script that runs on the host.

set -euo pipefail
shopt -s inherit_errexit nullglob
umask 022
PATH=$PATH:/usr/sbin:/sbin

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
build=$(realpath -m "${PERFMIRROR_BUILD:-$top/build}")
cache=$(realpath -m "${PERFMIRROR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfmirror}")

say()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	say "$@"
	exit "${die_status:-1}"
}

tick_seconds=10

# tick DOING: says so again and again, until standard input ends.
tick()
{
	local seconds=0

	# A status above 128 is the time-out.
	until read -rt $tick_seconds || (($? <= 128)); do
		say "still $1, $((seconds += tick_seconds)) s"
	done
}

# with_progress DOING COMMAND...: for one that may be silent for long.
with_progress()
{
	"${@:2}" 9> >(tick "$1" >&2)
}

# logged FILE COMMAND...: adds all its output to FILE.
logged()
{
	"${@:2}" >>"$1" 2>&1
}

# Prints the comment that follows the running script's licence line.
usage()
{
	sed -n '3,/^$/s/^# \?//p' "$0"
}

need()
{
	local tool

	for tool; do
		command -v "$tool" >/dev/null ||
			die "$tool is not installed; 'make deps' installs it"
	done
}

# lock FILE: waits for FILE's lock, and holds it until this (sub)shell ends.
lock()
{
	local fd

	mkdir -p "${1%/*}"
	exec {fd}>>"$1"
	flock -n "$fd" && return
	say "waiting for another run that holds $1"
	flock "$fd"
}

# cached NAME COMMAND...: prints the cache folder NAME. If it is missing,
# COMMAND first fills an empty folder, which is then renamed into place, so an
# interrupted run leaves nothing that looks finished.
cached()
(
	folder=$cache/$1
	shift
	[[ -d $folder ]] || lock "$folder.lock"
	if [[ ! -d $folder ]]; then
		rm -rf "$folder.partial"
		mkdir "$folder.partial"
		cd "$folder.partial"
		with_progress "getting ${folder##*/}" "$@" >&2
		mv "$folder.partial" "$folder"
	fi
	echo "$folder"
)

# Ends the names of cache folders that hold for one host and kernel only.
host_key()
{
	uname -nr | tr ' ' -
}

# A make of our own: the caller's jobserver and variables do not apply to it.
fresh_make()
{
	with_progress building env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u O -u KDIR -u ARCH \
		make -j"$(nproc)" --no-print-directory "$@"
}

# kernel_has KDIR OPTION: built in or as a module.
kernel_has()
{
	grep -qE "^CONFIG_$2=[ym]" "$1/include/config/auto.conf"
}

# kernel_release KDIR: what "uname -r" says there.
kernel_release()
{
	local header=$1/include/generated/utsrelease.h

	[[ -f $header ]] ||
		die "no kernel headers in $1; install linux-headers-$(uname -r), or give KDIR=DIR"
	cut -d'"' -f2 "$header"
}

# test_sources host|guest: the source of each test that runs there. Names are unique over all folders.
test_sources()
{
	local file place

	for file in "$top"/selftests/*/*_test.{c,sh}; do
		place=guest
		[[ ${file%/*} != */host ]] || place=host
		[[ $place != "$1" ]] || echo "$file"
	done
}
