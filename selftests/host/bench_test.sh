#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The benchmark runs, and its tables follow from its runs. No speed is asserted.
# test-timeout: 900
# test-runs: slow

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

here=$PERFMIRROR_SOURCE/selftests/bench
bench=$PERFMIRROR_SOURCE/scripts/bench

report()
{
	awk -f "$here/table.awk" -f "$here/report.awk"
}

# runs WHO FIXED COST...: for each COST, an empty run and one of 10 calls.
runs()
{
	who=$1 fixed=$2
	shift 2
	for cost; do
		echo "instructions|Call|0.40|$who|0|1 $fixed 0 0 0"
		echo "instructions|Call|0.40|$who|10|1 $((fixed + 10 * cost)) 0 0 0"
	done
}

table=$({ runs bare 7 1000; runs perf 500 9000 2000 3000; runs perfmirror 90000 2000; } | report)
check_match "a row has medians, without the fixed cost, and says that it missed" \
	'^\| Call \| 1,000 \| 2,000 \| - \| 1,000 \| - \| 0.50 \|  \| 0.40, missed \|$' "$table"
table=$({ runs bare 7 1000 1000 1000; runs perf 0 3000 3000 3000; runs ebpf 0 2000 2000 2000
	runs perfmirror 0 1400 1200 1600; } | report)
check_match "rounds give a spread, and the eBPF recorder has its share" \
	'^\| Call \| 1,000 \| 2,000 \| 1,000 \| 400 \| 0.50 \| 0.20 \| 0.20 \| 0.40 \|$' "$table"
table=$({ runs bare 7 1000; runs perf 500 9000 2000 3000; runs perfmirror 90000 1500 1900; } |
	sed 's/^instructions/clock/; s/|1 /|/' | report)
check_match "by the clock, the fastest runs count" \
	'^\| Call \| 1,000 \| 1,000 \| - \| 500 \| - \| 0.50 \|' "$table"
table=$(printf 'storm|%s||perf|9000|1 1 0 %s 0 2000000\n' 4 3000 8 0 8 1200 16 0 16 0 16 0 | report)
check_match "a storm's ring is the first that never loses" \
	'^\| perf \| 16 \| 1,200 \| 4,500 \|$' "$table"

# Runs 1 and 2 are bare, and 3 to 6 are two rounds of perfmirror.
{ runs bare 0 0; runs perfmirror 0 0 0; } >made-up-runs
awk -f "$here/table.awk" -f "$here/profile.awk" made-up-runs - >profile <<-EOF
	0000000000000000 3 500
	0000000000000000 4 540
	0000000000000000 5 500
	0000000000000000 6 560
	ffffffff81000000 T copy_process
	ffffffff81000000 1 70
	ffffffff81000000 2 1070
	ffffffff81000010 4 900
	ffffffff81000010 6 900
	ffffffff81000020 d some_data
	ffffffff81001030 2 1000
	ffffffff81001030 4 1000
	ffffffff81001030 6 1000
	ffffffff81002000 T _etext
	ffffffffc0000000 t on_fork	[perfmirror]
	ffffffffc0000004 4 600
	ffffffffc0000004 6 600
	ffffffffc0000100 t perfmirror_exit	[perfmirror]
	ffffffffc0002000 4 140
EOF
check_eq "a profile charges each count to its function, and ranks the differences" \
	'| All | 200 | - | - | 62 |
| User space | 0 | - | - | 5 |
| The module | 0 | - | - | 60 |
| The kernel | 200 | - | - | -3 |
| on_fork [perfmirror] | 0 | - | - | 60 |
| copy_process | 200 | - | - | -10 |
| (trampolines and BPF programs) | 0 | - | - | 7 |
| (user space) | 0 | - | - | 5 |' "$(grep '[0-9] |$' profile)"

{ runs bare 0 0; runs perf 0 0; runs perfmirror 0 0; } >made-up-runs
check_match "barriers and atomic operations are for each call, less the fixed and the bare ones" \
	'^\| Call \| 2.00 \| 0.10 \| 3.00 \| 0.00 \|$' "$(printf '%s\n' '5 5' '15 25' '70 80' '100 130' \
		'9 9' '20 29' | awk -f "$here/table.awk" -f "$here/barriers.awk" made-up-runs -)"

"$bench" --quick --parts 'instructions merge' 6.1 >tables 2>errors
check_eq "the benchmark runs" 0 $?
[ ! -s errors ] || diag "$(cat errors)"
for row in 'One MMAP2' 'Start and stop' 'One sample with a group read' 'No stream: mprotect' 256; do
	check_match "there are figures for: $row" "^\| $row \| [0-9][0-9,.]* \| -?[0-9]" "$(cat tables)"
done
check_match "the eBPF recorder has run" '^\| Start and stop( \| [0-9,]+){4} \|' "$(cat tables)"

# The first holds the log while its guest boots, so the second begins in the middle of it.
"$bench" --quick --profile 'No such row' 6.1 >first 2>first-errors &
until [ -s first ] || ! kill -0 $! 2>/dev/null; do
	sleep 0.1
done
"$bench" --quick --profile 'Fork, exit and wait' 6.1 >profile 2>errors
check_eq "a profile runs" 0 $?
diag "$(cat errors)"
wait $!
check_match "a title that no row has is refused" "^1 .*has the title 'No such row'" \
	"$? $(tail -n 1 first-errors)"
check "two at once take turns" grep -q 'waiting for another run that holds .*profile.log' errors
check_match "only perfmirror runs its probe on a fork" \
	'^\| mirror_write_fork_fast \[perfmirror\] \| 0 \| 0 \| 0 \| [1-9]' "$(cat profile)"
# Only the profile counts what the idle task does.
by_plugin=$(awk '$2 == "All" { gsub(/,/, ""); print $4 }' profile)
by_clock=$(report <"$PERFMIRROR_BUILD/logs/bench-6.1-profile.log" |
	awk -F'|' '/Fork/ { gsub(/[, ]/, ""); print $3 }')
check "its total is within 1% of the guest's own count" \
	test $(((by_plugin - by_clock) * 100 / by_clock)) -eq 0
tap_done
