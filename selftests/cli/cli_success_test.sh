#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# A run that succeeds prints nothing that reads as an error.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
alarming='error|fail|cannot|warning|no such|there is no|not permitted|not implemented|denied|unknown|to do:'

# calm SAYS COMMAND...: it succeeds and says SAYS, and nothing alarming.
calm()
{
	says=$1
	shift
	run "$@"
	check_eq "$*" "0 1 " "$status $(cat out err | grep -Ec -m 1 "$says") $(cat out err | grep -Ei "$alarming")"
}

calm wrote perfmirror record -o a -- sh -c 'true | sort'
calm wrote perfmirror record -A -o a -- true
calm wrote perfmirror record -g --overwrite=1s -o b -- load signal 12
calm wrote perfmirror record -e sched:sched_switch -o c -- true
calm wrote without_uring perfmirror record -o d -- true
calm EXIT perfmirror trace -- true
calm EXIT perfmirror dump -i d
calm true perfmirror tree -i d
calm '0 differences' perfmirror verify -- true
calm 'clock_steps +not tried' perfmirror doctor clock_steps
tap_done
