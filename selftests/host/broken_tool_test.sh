#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The tests of the tool can fail: with one that does nothing, none of their checks of it passes.
# test-runs: slow

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

unset PERFMIRROR_PERF_DATA
mkdir bin

# These checks run only perf.
NOT_OF_THE_TOOL='# SKIP|report is silent|knows the time of day|perf lists its options'

for status in 0 1; do
	printf '#!/bin/sh\nexit %d\n' $status >bin/perfmirror
	chmod +x bin/perfmirror
	for test in dump dump_filter joined_files option_words perf_files perf_options usage; do
		mkdir $test.$status
		(PATH=$PWD/bin:$PATH && cd $test.$status &&
			sh "$PERFMIRROR_SOURCE/selftests/host/${test}_test.sh") >log 2>&1
		check_eq "${test}_test, with a tool that exits with $status" "" \
			"$(grep -q '^1\.\.[1-9]' log || tail log
				grep '^ok' log | grep -Ev "$NOT_OF_THE_TOOL")"
	done
done
tap_done
