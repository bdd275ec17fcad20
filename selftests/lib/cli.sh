# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# For tests of the perfmirror tool. Source it instead of tap.sh.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# run COMMAND...: leaves its output in the files out and err, and sets $status.
run()
{
	"$@" >out 2>err
	status=$?
}

# ends NAME STATUS REGEX COMMAND...: it exits with STATUS, and says REGEX on stderr.
ends()
{
	ends_name=$1 ends_expected="^$2: .*$3"
	shift 3
	run "$@"
	check_match "$ends_name" "$ends_expected" "$status: $(tr '\n' ' ' <err)"
}

# await_unlocked FILE: after a recorder's death, io_uring holds the file for a moment longer.
await_unlocked()
{
	eventually sh -c "! grep ':$(stat -c %i "$1") ' /proc/locks"
}

# kill_recorder PID FILE
kill_recorder()
{
	kill -KILL "$1" 2>/dev/null
	wait "$1" 2>/dev/null
	await_unlocked "$2"
}

# with_slow_interrupts COMMAND...: under emulation, a PMU's interrupts take so long that
# the kernel would lower its limit on the sampling rate, for all later tests too.
with_slow_interrupts()
{
	slow_sysctl=/proc/sys/kernel/perf_cpu_time_max_percent
	slow_percent=$(cat $slow_sysctl)
	echo 0 >$slow_sysctl
	"$@"
	echo "$slow_percent" >$slow_sysctl
}

# eventually COMMAND...: tries it until it succeeds, for a minute or more.
eventually()
{
	eventually_tries=1200
	until "$@" >/dev/null 2>&1; do
		eventually_tries=$((eventually_tries - 1))
		[ $eventually_tries -gt 0 ] || { not_ok "gave up waiting for: $*"; return 1; }
		sleep 0.05
	done
}

# exists PATTERN: some file matches it. For eventually, which would see only the first expansion.
exists()
{
	# shellcheck disable=SC2086 # it is a pattern
	set -- $1
	[ -e "$1" ]
}

# is_asleep PID [NAME]: it has become the program "sleep", or a copy of it, and has
# mapped all that it will.
is_asleep()
{
	[ "$(cut -d ' ' -f 2,3 "/proc/$1/stat")" = "(${2:-sleep}) S" ]
}

# start COMMAND...: runs it in the background, until it has made the file "ready". Sets $target.
start()
{
	rm -f ready go
	"$@" &
	# shellcheck disable=SC2034 # for the tests
	target=$!
	eventually test -e ready
}

# stop PID...
stop()
{
	kill "$@"
	wait "$@" 2>/dev/null
}

# freeze PID: on its way to stopping, a task still does the reads that io_uring has queued for it.
freeze()
{
	kill -STOP "$1"
	load stopped "$1"
}

# with_limit PARAMETER VALUE COMMAND...: with that parameter of the module.
with_limit()
{
	limit_file=/sys/module/perfmirror/parameters/$1
	read -r limit_before <"$limit_file"
	echo "$2" >"$limit_file"
	shift 2
	"$@"
	set -- $?
	echo "$limit_before" >"$limit_file"
	return "$1"
}

# The kernel is busy until the probes of earlier streams are detached.
try_ftrace_off()
{
	echo 0 | cat 2>ftrace.err >/proc/sys/kernel/ftrace_enabled || ! grep -q busy ftrace.err
}

# Fails on a kernel that does not let it be turned off.
turn_ftrace_off()
{
	eventually try_ftrace_off
	! grep -q 'not supported' ftrace.err
}

# For a test that needs no names of kernel functions, from here to its end. perf reads all of
# kallsyms up to three times in a run, and in an emulated guest that takes most of its time.
shorten_kallsyms()
{
	awk '{ print } $3 == "_stext" { last = NR + 100 } NR == last { exit }' /proc/kallsyms >.kallsyms
	mount --bind .kallsyms /proc/kallsyms || exit
	trap 'umount -l /proc/kallsyms' EXIT
	# No other test must find it in the build-id cache.
	export HOME="$PWD"
}

# Until some controller is enabled, perf takes every task to be in the root cgroup.
enable_cgroup_controllers()
{
	echo +memory >/sys/fs/cgroup/cgroup.subtree_control
}

# doctor's check of KSYMBOL attaches this probe, which an earlier stream may have left.
wait_for_unused_probe()
{
	eventually sh -c '! grep -q perf_event_text_poke /sys/kernel/tracing/enabled_functions'
}

# count FILE REGEX...: how many lines of its dump match each; or nothing if dump fails.
count()
{
	count_file=$1
	shift
	{ perfmirror dump -i "$count_file" || printf '\nfailed\n'; } | awk '
		BEGIN { n = ARGC; ARGC = 1 }
		{ failed = $0 == "failed"; for (i = 1; i < n; i++) found[i] += $0 ~ ARGV[i] }
		END { for (i = 1; i < n && !failed; i++) printf "%d%s", found[i], i + 1 < n ? " " : "\n" }' "$@"
}

# has FILE REGEX
has()
{
	perfmirror dump -i "$1" | grep -Eq -e "$2"
}

# names FILE: the names in its COMM records, sorted, on one line.
names()
{
	perfmirror dump -i "$1" | sed -n 's/.*COMM[a-z ]*: \(.*\):[0-9/]*$/\1/p' | sort | xargs
}

# symbols FILE [PERF]: the loops of spinner that it names there, and whether some user
# samples of spinner have no name. Only the kernel's addresses have 16 digits.
symbols()
{
	"${2:-perf}" script -i "$1" -F comm,ip,sym,dso 2>perf.err | awk '
		length($2) == 16 { next }
		$3 ~ /^(count_down|rebuilt_loop)$/ { named[$3]++ }
		$1 ~ /^(prog|spinner)/ && $3 == "[unknown]" && $4 ~ /prog|spinner|unknown|anon|tmp.perf-/ { unknown++ }
		END {
			for (name in named)
				print name
			# The stubs of the PLT have no name in any file.
			if (unknown > 5)
				print "unknown"
		}' | sort | xargs
}

# The records of these types, from the type on, with single blanks.
comparable()
{
	grep -Eao 'PERF_RECORD_(MMAP2?|COMM|FORK|EXIT|SWITCH|SWITCH_CPU_WIDE|LOST)\b.*' |
		sed -E 's, [+] (raw|exit|SIG|build_id).*,,; s, +, ,g; s, $,,; s,/ ,/,'
}

# perf_reads NAME FILE [PERF]...: each perf shows what dump does, and nothing on stderr.
perf_reads()
{
	perf_name=$1 perf_file=$2
	shift 2
	[ $# -gt 0 ] || set -- perf perf-latest
	{ perfmirror dump -i "$perf_file" 2>&1; echo $? >dump.status; } | comparable >ours.txt
	for perf_program; do
		{
			"$perf_program" script -f -i "$perf_file" --show-mmap-events --show-task-events \
				--show-switch-events --show-lost-events || echo "status $?" >&2
		} 2>perf.err | comparable >theirs.txt
		grep -qx 0 dump.status || echo "dump has failed" >>perf.err
		[ -s ours.txt ] || echo "dump shows no record" >>perf.err
		check_eq "$perf_name: $perf_program agrees, silently" "" \
			"$(cat perf.err; cmp -s ours.txt theirs.txt || diff ours.txt theirs.txt | head)"
	done
}
