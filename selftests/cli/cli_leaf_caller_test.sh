#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# On arm64 a leaf function has no frame. With -g, perf finds its caller by the link register.
# test-arch: arm64
# test-runs: everywhere

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

# callers PERF FILE: each different pair of frames that a sample in the loop has above it.
callers()
{
	"$1" script -i "$2" --no-inline -F ip,sym 2>/dev/null |
		awk -v RS= '$2 == "count_down" { print $4, $6 }' | sort -u
}

registers()
{
	perf evlist -v -i "$1" | grep -Eo 'REGS_USER|STACK_USER|sample_regs_user: 0x[0-9a-f]+' | xargs
}

set -- -q -N -e cpu-clock:u -F 100 -g
perf record "$@" --no-bpf-event -o theirs.data -- spinner spin 200
perfmirror record "$@" -o ours.data -- spinner spin 200
check_eq "perf asks for the link register" "REGS_USER sample_regs_user: 0x40000000" \
	"$(registers theirs.data)"
check_same "and so do we" "$(registers theirs.data)" "$(registers ours.data)"
check_eq "perf finds the caller in its own file" "inner_caller outer_caller" "$(callers perf theirs.data)"
check_eq "and in ours" "inner_caller outer_caller" "$(callers perf ours.data)"
check_eq "as does perf-latest" "inner_caller outer_caller" "$(callers perf-latest ours.data)"
tap_done
