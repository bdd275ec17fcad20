#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# scripts/vm carries files, output and the status, and fails on a sick guest.
# test-timeout: 600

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
check_eq "carries a program in and a result out" "$(zstd --version)" "$(cat results/version)"

fails "fails on a warning" 'printed a warning' -- sh -c 'echo "<4>WARNING: planted" >/dev/kmsg'
fails "fails on a crash" 'crashed' -- sh -c 'echo c >/proc/sysrq-trigger'
fails "fails on silence" 'without reporting' -- reboot -fn
fails "fails on a hang" 'hung' --timeout 2 -- sleep 1000
fails "refuses a bad option" 'positive number' --cpus x -- true
tap_done
