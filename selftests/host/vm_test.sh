#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# scripts/vm carries files, output and the status, and fails on a sick guest.
# test-timeout: 600
# test-runs: slow

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

vm()
{
	"$PERFMIRROR_SOURCE/scripts/vm" --bare --kernel 6.1 "$@" >stdout 2>stderr
}

# fails NAME MESSAGE VM_ARGUMENT...
fails()
{
	name=$1 message=$2
	shift 2
	vm "$@"
	check_match "$name" "^125 vm: .*$message" "$? $(tail -n 1 stderr)"
}

# The guest has neither zstd nor its liblz4. The sleep must not hold it up.
# shellcheck disable=SC2016 # the guest expands these
vm --in "$(command -v zstd)" --out results --env "WORD=it's" -- sh -c '
	sleep 1000 &
	zstd --version >/out/version
	echo "$WORD $1"
	echo complaint >/dev/stderr
	exit 3' sh 'a "b"  $c'
check_eq "returns the command's status" 3 $?
check_eq "keeps arguments and variables whole" "it's a \"b\"  \$c" "$(cat stdout)"
check_eq "keeps standard error apart" complaint "$(tail -n 1 stderr)"
check_same "carries a program in and a result out" "$(zstd --version)" "$(cat results/version)"

fails "fails on a warning" 'printed a warning' -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
fails "fails on a crash" 'crashed' -- sh -c 'echo c >/proc/sysrq-trigger'
fails "fails on silence" 'without reporting' -- reboot -fn
fails "fails on a hang" 'hung' --timeout 2 -- sleep 1000
fails "refuses a bad option" 'positive number' --cpus x -- true
fails "refuses a plugin that is not there" 'missing.so: no such file' --plugin missing.so,a=b -- true
fails "refuses a plugin without --icount" 'needs --icount' --plugin "$PERFMIRROR_SOURCE/Makefile" -- true
fails "refuses an unknown architecture" "'sparc' is not supported" --arch sparc -- true

# A build folder like that of 6.1, but for two options.
stock=$("$PERFMIRROR_SOURCE/scripts/kernel" 6.1)/build
mkdir -p own/include/config own/include/generated own/arch/x86/boot own/arch/arm64/boot
touch own/arch/x86/boot/bzImage own/arch/arm64/boot/Image own/Module.symvers \
	own/modules.order own/modules.builtin own/modules.builtin.modinfo
cp "$stock/include/generated/utsrelease.h" own/include/generated
echo 6.1.0 >own/include/config/kernel.release
grep -vE '^CONFIG_(VIRTIO_BLK|DYNAMIC_FTRACE)=' "$stock/include/config/auto.conf" \
	>own/include/config/auto.conf
export PERFMIRROR_CACHE="$PWD/cache"
fails "names missing options before the boot" \
	'without: CONFIG_VIRTIO_BLK CONFIG_DYNAMIC_FTRACE$' --kernel own -- true
tap_done
