#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The options of perf record that the module's sampler has: call graphs, addresses and more.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms

# callers PERF FILE: the call chain that most samples in the loop have, from the loop up to main.
callers()
{
	"$1" script -i "$2" --no-inline -F ip,sym 2>/dev/null |
		awk -v RS= '{ chain = $2; for (i = 4; i <= NF && $(i - 2) != "main"; i += 2) chain = chain " " $i; print chain }' |
		grep '^rebuilt_loop' | sort | uniq -c | sort -rn | awk '{ $1 = ""; print substr($0, 2); exit }'
}

set -- -q -N -e cpu-clock:u -F 100
perf record "$@" --no-bpf-event --call-graph dwarf -o theirs.data -- spinner_rebuilt spin 300
perfmirror record "$@" --call-graph dwarf -o ours.data -- spinner_rebuilt spin 300
expected=$(callers perf theirs.data)
check_match "perf unwinds its own file" '^rebuilt_loop inner_caller outer_caller .*main$' "$expected"
check_same "dwarf: the same callers without frame pointers" "$expected" "$(callers perf ours.data)"
check_same "dwarf: for perf-latest too" "$expected" "$(callers perf-latest ours.data)"

perfmirror record "$@" --call-graph fp -T --sample-cpu --sample-identifier -o fp.data -- \
	spinner_rebuilt spin 100
found=$(callers perf fp.data)
check_same "fp finds none of them" "$found" "$(echo "$found" | grep -v 'inner_caller outer_caller')"
check_match "fp is -g" 'CALLCHAIN\|CPU\|PERIOD\|(REGS_USER\|)?IDENT' "$(perf evlist -v -i fp.data)"

perfmirror record "$@" --call-graph dwarf,65528 -z -o large.data -- spinner_rebuilt spin 200
check_same "the largest stack, compressed" "$expected" "$(callers perf large.data)"
ends "a ring that is too small for the stack" 1 'sample_stack_user is 65528, more than half of the ring' \
	perfmirror record --call-graph dwarf,65528 -m 64K -- true

perfmirror record -q -N -e page-faults:u -c 1 --sample-addr -o addr.data -- profile_load faults 100
check_eq "--sample-addr: each thread has faulted in 100 pages of one mapping" "100 100 100 100" \
	"$(perf script -i addr.data -F comm,addr | awk -v page="$(page_size)" '
		/faulter/ { n = 0; for (i = 1; i <= length($2); i++) n = n * 16 + index("123456789abcdef", substr($2, i, 1))
			run[$1] = n == last[$1] + page ? run[$1] + 1 : 1; last[$1] = n
			if (run[$1] > best[$1]) best[$1] = run[$1] }
		END { for (name in best) print best[name] }' | xargs)"

run perfmirror record -B -e cpu-clock:u -F max -o max.data -- true
check_match "-F max is the kernel's limit, without a warning" \
	"^1 .*sample_freq }: $(cat /proc/sys/kernel/perf_event_max_sample_rate)," \
	"$(wc -l <err) $(perf evlist -v -i max.data | head -n 1)"
tap_done
