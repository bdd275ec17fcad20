# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For tests that run other people's programs on the kernel and under "perfmirror run".
# Source it instead of cli.sh.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

tracing=/sys/kernel/tracing

# Some of perf's tests turn all kprobes off, or remove them.
count_kernel_rings()
{
	# shellcheck disable=SC2016 # $arg2 is the kernel's name for the VMA
	[ -d $tracing/events/judge ] ||
		echo 'p:judge/ring perf_mmap start=+0($arg2):u64 end=+8($arg2):u64' >>$tracing/kprobe_events
	echo 1 >$tracing/events/judge/ring/enable
}

count_kernel_rings

# judge_done: in place of tap_done.
judge_done()
{
	check "the kernel's own rings were counted" test "$(kernel_rings)" -gt 0
	echo 0 >$tracing/events/judge/ring/enable
	echo '-:judge/ring' >>$tracing/kprobe_events
	echo >$tracing/trace
	tap_done
}

# kernel_rings: how many the kernel itself has been asked for. A control page alone is no ring:
# with that, a program reads a hardware counter from user mode.
kernel_rings()
{
	awk -v page="$(page_size)" '$1 == "ring" { count += $2 }
		/ ring: / && substr($NF, 5) - substr($(NF - 1), 7) == page { count-- }
		END { print count }' $tracing/kprobe_profile $tracing/trace
}

# on_module NAME COMMAND...: as run does. The kernel must give out no ring meanwhile.
on_module()
{
	count_kernel_rings
	judged_name=$1 rings_before=$(kernel_rings)
	shift
	run perfmirror run -- "$@"
	check_same "$judged_name: the kernel gives out no ring" "$rings_before" "$(kernel_rings)"
}

# on_kernel NAME COMMAND...: the same, for comparison.
on_kernel()
{
	shift
	run "$@"
}

# records NAME PERF OPTION...: a profile of spinner has its loop, and nothing is refused.
records()
{
	name="$way: $1" perf=$2
	shift 2
	rm -rf a.data
	$way "$name" "$perf" record -N -o a.data -e cpu-clock -F 200 "$@"
	check_eq "$name" "0 count_down" "$status $(grep perfmirror: err)$(
		"$perf" script -i a.data -F ip,sym | grep -om1 count_down)"
}

# try_commands on_module|on_kernel
try_commands()
{
	way=$1
	records "perf record" perf -g -- spinner spin 200
	records "with -a" perf-latest -a --synth=no -- spinner spin 200
	records "with --threads" perf --threads -- spinner spin 200
	records "with --call-graph dwarf" perf-latest --call-graph dwarf,1024 -- spinner spin 200

	start spinner create ready until go
	records "with -p" perf -p "$target" -- spinner spin 300
	# It shows a screen each second, until it reads a "q".
	$way "perf top" sh -c "{ until grep -q count_down out; do sleep 0.2; done; echo q; } |
		perf top --stdio -d 1 -F 200 -e cpu-clock:u -p $target"
	check "$way: perf top shows the loop" grep -q count_down out
	stop "$target"

	# It reads one ring after another, so a sample could come before another CPU's COMM.
	$way "perf trace" taskset 1 perf trace -F min -e sched:sched_process_exec -- cat /etc/passwd
	check_match "$way: perf trace shows a fault" 'cat/[0-9]+ minfault' "$(cat err)"
	check_match "$way: and a tracepoint" 'cat/[0-9]+ sched:sched_process_exec' "$(cat err)"

	$way "perf sched" perf sched record -N -o a.data -- load nap 500 nap 20
	check_match "$way: perf sched shows the sleep" 'load\[[0-9]+\] +[1-9][0-9]+\.' \
		"$(perf sched timehist -i a.data 2>&1)"
}

# passed_parts: those in the output of perf test or of a kselftest.
passed_parts()
{
	cat out err | sed -nE -e 's/^ *[0-9.:]+: (.*[^ ]) +: Ok$/\1/p' \
		-e '/# SKIP/d; s/^ok [0-9]+ //p' -e 's/ *\[Success\]$//p' | sort -u
}

# The parts that no module can pass. docs/run.md says why.
is_beyond_a_module()
{
	case $1 in
	'Perf time to TSC') ;;
	*) false ;;
	esac
}

# judge NAME COMMAND...: each part that passes on the kernel passes on the module.
judge()
{
	judged_name=$1
	shift
	run "$@"
	passed_parts >kernel.passed
	check "$judged_name: some parts pass on the kernel" test -s kernel.passed
	on_module "$judged_name" "$@"
	passed_parts >module.passed
	while read -r part; do
		if grep -qxF -e "$part" module.passed; then
			ok "$judged_name: $part"
		elif ! is_beyond_a_module "$part"; then
			not_ok "$judged_name: $part" "$(grep -F -e "$part" -e perfmirror: out err)"
		fi
	done <kernel.passed
	diag "score of $judged_name: $(grep -cxFf kernel.passed module.passed) of $(wc -l <kernel.passed)"
}

# This part gives up if it can poll 1,000 times between its child's POLLHUP and SIGCHLD. So the
# child is to keep the CPU until it has ended. On Linux 7.3 it then fails with the kernel's own
# event, so the module must pass it whatever the kernel does. perf 6.1 skips it without a PMU.
judge_exit_events()
{
	on_module "perf-latest test of exits" \
		taskset 1 chrt -f 1 perf-latest test -F 'Number of exit events'
	check_match "perf-latest test of exits passes" '^Number of exit events' "$(passed_parts)"
}
