#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: suite.sh PART DIVISOR [TITLE]
# The guest's side of scripts/bench. Runs one part, with every count divided by
# DIVISOR, and prints a line per run for report.awk. The module is not loaded yet.
# The part "profile" runs only the row with that TITLE, and saves the kernel's symbols.
set -eu

part=$1 divisor=$2 only_title=${3-}
data=/tmp/bench.data
# The rows for one record leave build ids out.
perf_options='--no-buildid --no-buildid-cache --no-bpf-event' our_options=--no-buildid
ring=4M event='' only_ours='' under_run='' rounds=1 noisy_rounds=3 may_lose=''
recorders='perf perfmirror'
[ ! -x /work/bench_ebpf ] || recorders='perf ebpf perfmirror'
contestants="bare $recorders"
# perf and perfmirror take their probes out a second after they end.
linger=2

die()
{
	echo "suite.sh: $*" >&2
	exit 1
}

# recorder WHO OPTIONS: the words that go before a command.
recorder()
{
	perf="perf record ${event:--e dummy} --sample-cpu -T $perf_options -q -k mono"
	case $1$under_run in
	perf | perf,run) echo "$perf" ;;
	ebpf) echo /work/bench_ebpf ;;
	perfmirror) echo "perfmirror record $event $only_ours $our_options -q -k mono" ;;
	perfmirror,run) echo "perfmirror run -- $perf" ;;
	*) return ;;
	esac
	echo "-m $ring -o $data $2 --"
}

# measure WHO COUNT RECORDS OPTIONS COMMAND...: the file must get RECORDS, or more.
measure()
{
	who=$1 done=$2 due=$3 words=$(recorder "$1" "$4")
	shift 4
	# shellcheck disable=SC2086 # lists of words
	figures=$(bench_measure $linger $data $words "$@" 2>/tmp/bench.errors) ||
		die "$title: $who failed: $(cat /tmp/bench.errors)"
	# shellcheck disable=SC2086
	set -- $figures
	rm -f $data
	lost=$4
	if [ "$words" ]; then
		[ "$may_lose" ] || [ "$lost" -eq 0 ] || die "$title: $who lost $lost records"
		[ "$lost" -gt 0 ] || [ "$3" -ge "$due" ] || die "$title: $who has $3 records of $due"
	fi
	echo "$part|$title|$goal|$who|$done|$figures"
}

# each_turn COMMAND...: contestants take turns, so a busy spell of the host hits them all.
each_turn()
{
	[ "${only_title:-$title}" = "$title" ] || return 0
	for _ in $(seq $((divisor > 1 ? 1 : rounds))); do
		[ $linger -gt 0 ] || [ "$divisor" -gt 1 ] || sleep 1.1
		for contestant in $contestants; do
			"$@"
		done
	done
}

# A run that does nothing has the cost of ending a recording, which is taken off.
run_load()
{
	most=$count
	# A long run tells nothing new of the bare cost.
	[ "$contestant" != bare ] || most=$((count < 50000 ? count : 50000))
	for times in 0 $most; do
		# shellcheck disable=SC2086 # a list of words
		measure "$contestant" "$times" $((times * records)) "$options" bench_load $load "$times"
	done
}

# row TITLE GOAL COUNT RECORDS_EACH RECORDER_OPTIONS LOAD
row()
{
	title=$1 goal=$2 count=$(($3 > divisor ? $3 / divisor : 1)) records=$4 options=$5 load=$6
	each_turn run_load
}

run_true()
{
	measure "$contestant" 1 3 '' true
}

start_and_stop()
(
	title='Start and stop' goal=0.04 ring=512K
	[ "$divisor" -gt 1 ] || echo 0 >/proc/sys/kernel/kptr_restrict
	each_turn run_true
	echo 2 >/proc/sys/kernel/kptr_restrict
)

# idle WHO: with no recording, a load for each kind of hook.
idle()
(
	contestants=$1
	row 'No stream: mprotect' '' 20000 0 '' mprotect
	row 'No stream: fork, exit and wait' '' 500 0 '' fork
	row 'No stream: pipe round trip' '' 5000 0 '' pipe
)

# repeated ROW...: for a small cost beside a large one. The report has its spread.
repeated()
(
	rounds=$noisy_rounds
	row "$@"
)

# sampled EVENT ROW...: the eBPF recorder takes no samples.
sampled()
(
	event=$1 contestants='bare perf perfmirror'
	shift
	row "$@"
)

# with_ours OPTION ROW...: perf has no such option, and records what it can.
with_ours()
(
	only_ours=$1 contestants='bare perf perfmirror'
	shift
	row "$@"
)

# The period is never over, so these are the costs of having counters.
while_sampling()
(
	rounds=$noisy_rounds
	clock='-e cpu-clock -c 1000000000000'
	sampled "$clock" 'Fork, exit and wait, while sampling' 1.10 2000 2 '' fork
	sampled "$clock" 'Pipe round trip, while sampling' 1.10 10000 0 '' '-r pipe'
)

main_table()
{
	row 'One MMAP2' 0.18 30000 1 -d mprotect
	(cd /mnt/ext4 && row 'MMAP2, file on another mount' 0.28 20000 1 -d mprotect)
	row 'Pipe round trip, 4 switch records' 0.20 10000 4 --switch-events '-r pipe'
	plain_fork
	repeated 'Pipe round trip, not watched' 0.25 20000 0 '--switch-events -i' '-r -p 1 pipe'
	# perf refuses a group read in an event that is inherited.
	sampled '-e {page-faults,context-switches}:S -c 1' \
		'One sample with a group read' 0.50 20000 1 -i fault
	while_sampling
	start_and_stop
}

other_loads()
{
	row 'mprotect, not watched' 0.10 30000 0 '-d -i' '-p 1 mprotect'
	row 'MMAP2, 10 folders deeper' '' 20000 1 -d '-d 10 mprotect'
	row 'MMAP2, 1,000 files in turn' '' 20000 1 -d '-f 1000 mprotect'
	(cd /tmp && row 'MMAP2 on another mount, after a rename' 0.35 10000 1 -d rename)
	repeated 'Fork in one address space' '' 10000 2 '' '-r vfork'
	row 'Shell pipeline of 3 programs' '' 50 18 -d shell
	with_ours --exec-args 'The same with --exec-args' '' 50 18 -d shell
	with_ours --exact-maps 'mmap and munmap with --exact-maps' '' 10000 1 -d mmap
	# These come faster than perf can write them, so the ring must hold them all.
	(ring=32M && sampled '-e page-faults -c 1 --call-graph dwarf' \
		'One DWARF sample' 0.40 2000 1 -i fault)
}

# The same perf record on the kernel, and under "perfmirror run".
perf_on_the_module()
(
	under_run=,run contestants='bare perf perfmirror'
	row 'Under run: one MMAP2' 0.40 30000 1 -d mprotect
	row 'Under run: pipe round trip, 4 switch records' 0.60 10000 4 --switch-events '-r pipe'
	sampled '-e page-faults -c 1' 'Under run: one sample' 1.00 20000 1 '' fault
	sampled '-e page-faults -c 1 -g' 'Under run: one sample with a call chain' 1.00 20000 1 '' fault
	sampled '-e {page-faults,context-switches}:S -c 1' \
		'Under run: one sample with a group read' 1.00 20000 1 -i fault
)

plain_fork()
(
	rounds=7
	row 'Fork, exit and wait' '' 1000 2 '' fork
)

run_job()
{
	rm -rf "$HOME/.debug" ./*.o ./*.s
	sync
	# shellcheck disable=SC2086 # a list of words
	measure "$contestant" 1 "$records" '' env -u BENCH_LINE $load
}

# job TITLE EVENT RECORDS COMMAND: from the recorder's start to its end, with an empty cache.
job()
{
	title=$1 event=$2 records=$(($3 / divisor)) load=$4 goal=0.50
	each_turn run_job
}

whole_jobs()
(
	perf_options='' our_options='' contestants='bare perf perfmirror'
	build="make -s -j4 -f /work/build/Makefile LIMIT=$((divisor > 1 ? 1 : 100))"
	echo 0 >/proc/sys/kernel/kptr_restrict
	job 'A build with -g' '-g -e cpu-clock' 5000 "$build"
	job 'A build with DWARF stacks' '--call-graph dwarf -e cpu-clock' 5000 "$build"
	job 'Every switch under a pipe load' '-a -e sched:sched_switch' 200000 \
		"bench_load pipe $((100000 / divisor))"
	echo 2 >/proc/sys/kernel/kptr_restrict
)

# For profile_plugin.c to count.
one_of_each_record()
(
	contestants='bare perf perfmirror'
	row 'One MMAP2' '' 30000 1 -d mprotect
	row 'MMAP2, 300,000 records' '' 300000 1 -d mprotect
	row 'Pipe round trip, 4 switch records' '' 10000 4 --switch-events pipe
	sampled '-e page-faults -c 1' 'One sample' '' 20000 1 '' fault
	row 'Fork, exit and wait' '' 1000 2 '' fork
)

# survives_storm WHO: whether it loses nothing, three times in a row.
survives_storm()
{
	count=$((100000 / divisor))
	for _ in 1 2 3; do
		measure "$1" $count $count -d bench_load -p 2 mprotect $count
		[ "$lost" -eq 0 ] || return
	done
}

# The title of each run is the ring's size in KiB. One of 16 MiB holds the whole storm.
find_smallest_ring()
{
	for title in 4 8 16 32 64 128 256 512 1024 2048 4096 8192 16384; do
		ring=${title}K
		! survives_storm "$1" || return 0
	done
	die "$1 loses records with any ring"
}

load_module()
{
	insmod "$PERFMIRROR_MODULES/perfmirror.ko"
}

# In turns, since a fork gets dearer as the guest's memory is used, module or not.
with_and_without_module()
(
	rounds=1
	for _ in $(seq $((divisor > 1 ? 1 : noisy_rounds))); do
		idle loaded
		rmmod perfmirror
		idle unloaded
		load_module
	done
)

mkdir -p /work/bench
cd /work/bench
# perf then starts without reading /proc/kallsyms, which only start_and_stop would count.
echo 2 >/proc/sys/kernel/kptr_restrict

# Where instructions are counted, "sleep 8" lets the kernel finish its own work after boot.
case $part in
instructions)
	load_module
	sleep 8
	main_table
	other_loads
	with_and_without_module
	;;
profile)
	load_module
	echo 0 >/proc/sys/kernel/kptr_restrict
	cat /proc/kallsyms >/out/kallsyms
	# Or else the write-back would fall into a run.
	sync
	echo 2 >/proc/sys/kernel/kptr_restrict
	sleep 8
	main_table
	other_loads
	perf_on_the_module
	[ ! -d /work/build ] || whole_jobs
	;;
jobs)
	load_module
	sleep 8
	whole_jobs
	;;
barriers)
	load_module
	sleep 8
	one_of_each_record
	;;
run)
	load_module
	sleep 8
	perf_on_the_module
	;;
threads)
	load_module
	sleep 8
	row 'MMAP2, 10 threads' '' 50000 1 -d '-t 10 mprotect'
	row 'MMAP2, 10,000 threads' '' 50000 1 -d "-t $((10000 / divisor)) mprotect"
	;;
records)
	load_module
	sleep 8
	row 'MMAP2, 100,000 records' '' 100000 1 -d mprotect
	row 'MMAP2, a million records' '' 1000000 1 -d mprotect
	;;
cpus)
	ring=1M
	load_module
	sleep 8
	row 'MMAP2, 1 busy CPU of 4' '' 60000 1 -d '-p 1 mprotect'
	row 'MMAP2, 4 busy CPUs' '' 60000 1 -d '-p 4 mprotect'
	;;
clock)
	linger=0 rounds=7 noisy_rounds=7
	load_module
	main_table
	with_and_without_module
	;;
storm)
	linger=0 may_lose=1 goal=''
	load_module
	sleep 8
	for contestant in $recorders; do
		find_smallest_ring "$contestant"
	done
	;;
*) die "there is no part named $part" ;;
esac
