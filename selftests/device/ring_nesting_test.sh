#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The ring with writers that nest from interrupts and NMIs; see ring/.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

count()
{
	cat "/sys/module/perfmirror_test_ring/parameters/$1"
}

check "the test module runs" insmod "$PERFMIRROR_MODULES/perfmirror_test_ring.ko"
for what in nested_irqs nested_nmis nested_twice greatest wrapped dropped; do
	check "there were entries of the kind $what" test "$(count $what)" -gt 0
done
check_eq "no entry is torn, missing or repeated" 0 "$(count corrupt)"
check_eq "times never go back" 0 "$(count out_of_order)"
check_eq "received + dropped = written" "$(count written)" $(($(count received) + $(count dropped)))
rmmod perfmirror_test_ring
tap_done
