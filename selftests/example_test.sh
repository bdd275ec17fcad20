#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The programs of user/examples, which workloads/ links to, on a real pipeline.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# The shell prints its own pid and its child's.
# shellcheck disable=SC2016
script='echo $$ >parent.pid; sleep 0 & echo $! >child.pid; wait; exit 3'

example_live /bin/sh -c "$script" >live
check_eq "live succeeds" 0 $?
read -r parent <parent.pid
read -r child <child.pid
check "live sees the command's program" grep -x "$parent maps $(realpath /bin/sh)" live
check "live sees a child's program" grep -x "$child maps $(realpath "$(command -v sleep)")" live
check_match "live names a missing command" 'no-such-command' "$(example_live no-such-command 2>&1)"

example_uring /bin/sh -c "$script" >uring
check_eq "uring exits as the command did" 3 $?
read -r parent <parent.pid
read -r child <child.pid
check_eq "uring sees all, in order" "$parent is sh
$parent forks $child
$child is sleep
$child exits
$parent exits" "$(cat uring)"
example_uring no-such-command 2>/dev/null
check_eq "uring ends if the command is missing" 127 $?
tap_done
