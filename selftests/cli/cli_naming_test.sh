#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Stock perf names the samples that came before their process's snapshot.
# shellcheck disable=SC2016 # the inner shell expands it
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

start_spinner()
{
	start taskset 1 spinner "$@"
}

# record OPTION...: on the other CPU, so that the target runs during a snapshot.
record()
{
	exec taskset 2 perfmirror record -e cpu-clock:u -F 1000 "$@" 2>err
}

# background FILE OPTION...: records until its first snapshot has ended. Sets $recorder.
background()
{
	rm -f started
	(record -o "$@" -- sh -c ': >started; exec sleep 1000') &
	recorder=$!
	eventually test -e started
}

# samples FILE: how many it has, and whether some come before the last snapshot of loop.so.
samples()
{
	perfmirror dump -i "$1" --type SAMPLE,MMAP2 2>/dev/null | awk -v pid=$target '
		/SAMPLE/ { all++; early += $2 == pid }
		/syn\].*loop\.so/ { before = early }
		END { print all + 0, before ? "some early" : "none early" }'
}

# What perf said, but for its report of a loss.
complaints()
{
	grep -Ev '^(Warning:|Processed .* lost .*|Check IO/CPU overload!|)$' perf.err
}

# all_named NAME FILE [PERF]: perf has every sample, and for the target's a name and a file.
all_named()
{
	"${3:-perf}" script -i "$2" -F comm,pid,ip,dso >out 2>perf.err
	check_eq "$1" "$(samples "$2"), 0 unnamed, " "$(wc -l <out) some early, $(
		grep " $target " out | grep -Ecv '^ *spinner .*\((/.*|\[vdso\])\)$') unnamed, $(complaints)"
}

# gets_early_samples FUNCTION: it records $file. On a busy host, the target's CPU can stand still
# for all of a snapshot, and such a file has nothing to show.
gets_early_samples()
{
	"$1"
	samples "$file" | grep -q 'some early'
}

attach_to_target()
{
	file=p.data
	(record -o "$file" -F 4000 --exact-maps -p "$target" -- true)
}

# Two runs, in the second of which the pid has a past.
append_all()
{
	file=a.data
	(record -o "$file" -p "$target" -- true)
	(record -o "$file" -F 4000 -A -a -- true)
}

switch_files()
{
	rm -f s.data*
	background s.data -F 4000 --switch-output -p "$target"
	kill -USR2 "$recorder"
	eventually exists 's.data.*'
	stop "$recorder"
	set -- s.data.*
	file=$2
}

# The files are read once the target has ended, since it keeps a CPU busy.
attaching()
{
	start_spinner fill 2000 file loop.so create ready until go
	eventually gets_early_samples attach_to_target
	check_match "nothing is counted as unnamed" ', 0 lost$' "$(cat err)"
	eventually gets_early_samples append_all
	eventually gets_early_samples switch_files

	mkdir /sys/fs/cgroup/naming
	background g.data -G naming
	freeze $recorder
	echo $target >/sys/fs/cgroup/naming/cgroup.procs
	load ask spin
	kill -CONT $recorder
	eventually has g.data 'syn].*loop\.so'
	stop $recorder
	stop $target
	rmdir /sys/fs/cgroup/naming

	all_named "-p" p.data
	all_named "-p, the latest perf" p.data perf-latest
	all_named "-a, appended" a.data
	all_named "--switch-output" "$file"
	all_named "entering the cgroup of -G" g.data

	perfmirror dump -i p.data | cut -c -80 |
		sed -n 's/^[^[]*\[[^]]*\] *\([0-9.]*\):.*/\1/p' >record.times
	check "dump has the true times" sh -c '[ -s record.times ] && sort -c -n record.times'
	first=$(perfmirror dump -i p.data --type FORK | grep -Eo '[0-9]+\.[0-9]{6,}' | head -n 1)
	check_match "maps knows nothing before the snapshot" '"doubts":\["snapshot"\].*"mappings":\[\]' \
		"$(perfmirror maps -i p.data --pid $target --at "$first" --json 2>&1)"
}

# The pipe holds the snapshot up in the first process, while the second one ends.
gone()
{
	start_spinner fill 2000 file loop.so create ready until never
	survivor=$target
	start_spinner create ready until go spin 50
	(record -o - --io poll -p $survivor,$target -- true) | {
		dd bs=4096 count=8 2>/dev/null
		: >go
		eventually sh -c "! grep -q . /proc/$target/maps"
		cat
	} >pipe.data
	wait $target
	target=$survivor
	stop $target
	all_named "a pipe" pipe.data
	check_match "the samples of a process that was gone are counted" \
		"0 lost, $(grep -c unknown out) samples of 1 process unnamed" "$(cat err)"
}

# overflow FILE: the target takes its steps from "go" to "mapped" while the ring is full.
overflow()
{
	rm -f mapped
	background "$1" -m 64K -p $target
	freeze $recorder
	: >go
	eventually test -e mapped
	kill -CONT $recorder
	eventually has "$1" 'SNAPSHOT_END.*heal'
	load ask spin
	stop $recorder
}

healing()
{
	# The samples of the spin fill the gap that the large records leave in the ring.
	start_spinner create ready until go fill 2000 spin 100 file loop.so create mapped until never
	overflow h.data
	stop $target
	check_eq "the mapping was lost" 0 "$(count h.data '[0-9]] .*loop.so')"
	all_named "healing" h.data
}

# jit_named NAME FILE [PERF]: after perf inject, the samples in the JIT's code have its name.
jit_named()
{
	"${3:-perf}" inject -j -i "$2" -o injected.data 2>perf.err
	"${3:-perf}" script -i injected.data -F ip,sym,dso >out 2>>perf.err
	check_match "$1" '^[1-9][0-9]* 0 $' \
		"$(grep -c jitted_loop out) $(grep -Ec 'perf-[0-9]+\.map|\(\[unknown' out) $(complaints)"
}

jit()
{
	start_spinner jit create ready until go fill 500 create mapped until never
	(record -o j.data -p $target -- load ask spin)
	overflow jh.data
	(record -o jh.data -A -p $target -- load ask spin)
	stop $target
	jit_named "a JIT's earlier code" j.data
	jit_named "a JIT's earlier code, the latest perf" j.data perf-latest
	jit_named "also after healing, and in an appended run" jh.data
}

kernel()
{
	restrict=$(cat /proc/sys/kernel/kptr_restrict)
	warning='kernel samples will have no names'
	echo 2 >/proc/sys/kernel/kptr_restrict
	ends "kptr_restrict=2" 0 "$warning" perfmirror record -o k.data -e cs -- true
	run perfmirror record -o k.data -e cs:u -- true
	check_eq "but not without kernel samples" "0 " "$status $(grep warning err)"
	echo 1 >/proc/sys/kernel/kptr_restrict
	ends "no CAP_SYSLOG" 0 "$warning" \
		setpriv --bounding-set -syslog perfmirror record -o k.data -e cs -- true
	run perfmirror record -o k.data -e cs -- true
	check_eq "no warning otherwise" "0 " "$status $(grep warning err)"

	# Only the low 48 bits of the addresses, which fit in the shell's numbers.
	perfmirror dump -i k.data --type MMAP |
		sed -n 's/.*\[0xffff\([0-9a-f]*\)(0x\([0-9a-f]*\)).*/\1 \2/p' | sort >kernel.maps
	end=0 overlaps=0
	while read -r address length; do
		overlaps=$((overlaps + (0x$address < end)))
		end=$((0x$address + 0x$length))
	done <kernel.maps
	check_eq "the kernel and each module have a map, and none overlap" \
		"$(($(wc -l </proc/modules) + 1)) 0" "$(wc -l <kernel.maps) $overlaps"
	echo "$restrict" >/proc/sys/kernel/kptr_restrict
}

attaching
gone
healing
jit
kernel
tap_done
