#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# merge keeps all that perf's own file knew.
# test-timeout: 600
# shellcheck disable=SC2016 # the inner shell expands it
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
first=$(command -v spinner) second=$(command -v spinner_rebuilt)
set -- record -q -k mono --no-bpf-event -o theirs.data

merge()
{
	rm -f both.data
	perfmirror merge -q theirs.data ours.data -o both.data
}

for perf in perf perf-latest; do
	rm -rf .debug prog
	cp "$first" prog
	perfmirror record -q -o ours.data -- $perf "$@" -e cpu-clock:u -F 500 -- ./prog spin 100
	merge
	rm prog
	cp "$second" prog
	check_eq "$perf: a program that is replaced afterwards keeps its names" count_down \
		"$(symbols both.data $perf)"
	check_eq "$perf: its exec, mapping and exit are there once" "1 1 1" \
		"$(count both.data 'COMM exec: prog' 'MMAP2.* r-xp .*/prog' '^ *prog .*EXIT')"
done

# perf 6.1 reads one id for the path, at its end, and gives that to both programs.
rm prog
cp "$first" prog
perfmirror record -q -o ours.data -- perf "$@" -e cpu-clock:u -F 500 -- \
	sh -c './prog spin 100; mv prog before; cp "$0" prog; ./prog spin 100' "$second"
merge
last=$(perfmirror dump -i both.data --type COMM | sed -n 's,.*exec: prog:\([0-9]*\)/.*,\1,p' | tail -n 1)
check_same "the id of a path goes to the last program there, and to no other" "$last" \
	"$(perf script -i both.data -F pid,ip,sym | awk '$3 == "rebuilt_loop" { print $1 }' | sort -u)"
check_eq "which gets no wrong names" some "$(perf script -i both.data -F pid,ip,sym,dso |
	awk -v last="$last" '$1 != last && $4 ~ /prog/ && $3 != "[unknown]"
		END { if (NR) print "some" }')"

rm prog
cp "$first" prog
chown 65534 prog
chmod u+s prog
perfmirror record -q -o ours.data -- \
	perf "$@" -N -a -e cpu-clock:u -F 500 -- sh -c './prog spin 200; true'
merge
check "a setuid exec has ended our watch" has ours.data UNWATCHED
check_eq "perf's side-band goes on from there" count_down "$(symbols both.data)"
perf buildid-list -i theirs.data >theirs.ids
check "perf has the program's build id" grep -q /prog theirs.ids
check_same "none of its ids is lost" "$(sort theirs.ids)" \
	"$(perf buildid-list -i both.data | grep -xFf theirs.ids | sort)"

# data_mappings FILE: how many of the page faults are in each mapping.
data_mappings()
{
	perf report -i "$1" --stdio -q -n --mem-mode -F sample,dso_daddr 2>&1 | xargs
}

# The target is idle until perf has begun, and then forks.
mkfifo begun over end
start sh -c ': >ready; read -r _ <begun; : "$(:)"; echo >over; read -r _ <end'
perfmirror record -q -o ours.data -p $target -- \
	perf "$@" -N -B -d -e page-faults:u -c 1 -p $target -- \
	sh -c 'echo >begun; read -r _ <over'
echo >end
wait $target
merge
check_match "perf has placed the data of a process that was running" '\[stack\]' \
	"$(data_mappings theirs.data)"
check_same "our snapshot takes none of that away" "$(data_mappings theirs.data)" \
	"$(data_mappings both.data)"

start spinner create ready until never
perfmirror record -q -o ours.data -p $target -- \
	sh -c 'sleep 1.2; perf "$@" -N -e cpu-clock:u -F 500 -p $0 -- load ask spin' $target "$@"
stop $target
merge
check_eq "a process that is quiet long after our last record" count_down "$(symbols both.data)"

perfmirror record -q --switch-events -o ours.data -- \
	perf "$@" -N -B --switch-events -e dummy -- sh -c 'sleep 0.01; sleep 0.01'
merge
check_same "context switches are there once" "$(count theirs.data '^ *sleep .*SWITCH')" \
	"$(count both.data '^ *sleep .*SWITCH')"
check "and there are some" has both.data '^ *sleep .*SWITCH'
tap_done
