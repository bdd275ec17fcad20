#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Follows docs/patches.md in the newest kernel's source, and then edits the tool under --watch.
# test-timeout: 3000
# test-runs: long

# shellcheck source=selftests/lib/tutorial.sh
. "$PERFMIRROR_TESTLIB/tutorial.sh"

# The page's commands replace each file that they change, so links will do for a copy.
source=$("$PERFMIRROR_SOURCE/scripts/fetch" source-latest)
export KSRC=$PWD/linux
cp -al "$source" linux 2>/dev/null || cp -a --remove-destination "$source/." linux
git -C linux init -q
trap 'rm -rf "${PERFMIRROR_BUILD:-$PERFMIRROR_SOURCE/build}/perf$KSRC"' EXIT

follow_page patches.md
check "the page has the example as it is" diff tls/tls.c "$PERFMIRROR_SOURCE/kmod/examples/perfmirror_tls.c"
check "the kernel's perf was built with the patch" test -s objects/kernel/events/core.o

await_runs()
{
	until (($(grep -c 'waiting for a save' log) >= $1)) || ! kill -0 $pid 2>/dev/null; do
		sleep 0.2
	done
}

: >log
"$PERFMIRROR_SOURCE/scripts/vm" --watch --perf linux -- perf record -h tls >>log 2>&1 &
pid=$!
await_runs 1
sed -i 's/Record the TLS base/Saved under watch/' linux/tools/perf/builtin-record.c
await_runs 2
kill $pid
wait $pid 2>/dev/null
check_eq "a save in the tool's source reaches the guest" "Record the TLS base|Saved under watch" \
	"$(grep -o 'Record the TLS base\|Saved under watch' log | paste -sd '|')"
tap_done
