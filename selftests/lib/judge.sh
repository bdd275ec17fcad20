# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For tests that run other people's programs on the kernel and under "perfmirror run".
# Source it instead of cli.sh.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

tracing=/sys/kernel/tracing
echo 'p:judge/ring perf_mmap' >>$tracing/kprobe_events
echo 1 >$tracing/events/judge/ring/enable

# judge_done: in place of tap_done.
judge_done()
{
	echo 0 >$tracing/events/judge/ring/enable
	echo '-:judge/ring' >>$tracing/kprobe_events
	echo >$tracing/trace
	tap_done
}

# kernel_rings: how many the kernel itself has been asked for.
kernel_rings()
{
	awk '$1 == "ring" { print $2 }' $tracing/kprobe_profile
}

# on_module NAME COMMAND...: as run does. The kernel must give out no ring meanwhile.
on_module()
{
	judged_name=$1 rings_before=$(kernel_rings)
	shift
	run perfmirror run -- "$@"
	check_same "$judged_name: the kernel gives out no ring" "$rings_before" "$(kernel_rings)"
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
