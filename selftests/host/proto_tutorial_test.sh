#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Follows the code blocks of docs/prototypes.md in their order.
# test-timeout: 900
# test-runs: slow

# shellcheck source=selftests/lib/tutorial.sh
. "$PERFMIRROR_TESTLIB/tutorial.sh"

follow_page prototypes.md
check_match "the last step is a verification" 'verify --proto' "$(cat blocks/*.sh | tail -n 1)"
check_eq "a test leaves nothing in the folder" "Kbuild Makefile rename.c rename_test.sh" \
	"$(cd rename && LC_ALL=C && echo *)"
tap_done
