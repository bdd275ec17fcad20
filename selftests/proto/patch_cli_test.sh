#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Patches through a stream: their claims by name, their fields in a file, and verify.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

load_prototype()
{
	insmod "$PERFMIRROR_MODULES/perfmirror_$1.ko" ${2+"$2"}
}

# attr_word FILE EVENT OFFSET: in hexadecimal. The dummy event is the last.
attr_word()
{
	size=$(od -An -tu8 -N8 -j16 "$1") start=$(od -An -tu8 -N8 -j24 "$1")
	od -An -tx8 -N8 -j $((start + $2 * size + $3)) "$1" | tr -d ' '
}

modules='tls nice munmap tag no_anon jitter test_probes'
for module in $modules; do
	load_prototype "$module" || not_ok "$module loads"
done
while IFS='|' read -r bad reason; do
	load_prototype test_patch "bad=$bad" 2>/dev/null
	check_match "a bad $bad is refused, with the reason" "^[1-9][0-9]* .*$reason" "$? $(dmesg | tail -n 1)"
done <<'END'
flag|attr flag 16, collides with attr.precise_ip of this kernel
sample|sample_type bit 21, collides with PERF_SAMPLE_CGROUP of this kernel
format|collides with PERF_FORMAT_GROUP of this kernel
field|attr offset 124, collides with attr.sig_data of this kernel
ioctl|collides with PERF_EVENT_IOC_ID of this kernel
rival|collides with tls_offset of tls
name|collides with tls of tls
far|must be at an offset from 64 to 255
wordless|needs an insertion at SAMPLE_ID
offset|its .offset must be
raw|call perfmirror_sample
END
load_prototype test_patch

listed=$(perfmirror list)
check_match "list shows a claim" '^  tls: tls_offset \(attr field at byte 192\)$' "$listed"
check_match "and an insertion" '^  places: early mark:address \(enters SAMPLE, for early\)$' "$listed"
check_eq "also in JSON" '"field" "sample_id"' "$(perfmirror list --json | jq \
	'(.claims[] | select(.name == "tls_offset").kind), (.prototypes[] | select(.name == "nice").enters)' |
	paste -sd ' ')"

record()
{
	perfmirror record -N -o a.data -e page-faults:u "$@"
}

while IFS='|' read -r names message; do
	ends "--proto $names" 1 "$message" perfmirror record -o a.data --proto "$names" -- true
done <<'END'
tls|tls needs an event to sample
tag|tag needs an event whose samples have values
munmap=2|munmap takes a number from 0 to 1, not '2'
tls_offset|tls_offset takes a number
nothing=1|no prototype has claimed 'nothing'
END

ends "a bit and a field are set by name" 0 'tls puts fields into' \
	record -c 1 --proto 'tls, tls_offset = -0x10' -- true
check_match "the sampled event has them in the file" '^0000000010.* fffffffffffffff0$' \
	"$(attr_word a.data 0 24) $(attr_word a.data 0 192)"
check_match "and the dummy event has not" '^0000000000.* 0000000000000000$' \
	"$(attr_word a.data 1 24) $(attr_word a.data 1 192)"
check "dump names the fields" has a.data 'SAMPLE .* \+ tls: tls_base=0x[1-9a-f][0-9a-f]+ tls_word=0x'
record -q -c 1 -A --proto tls,tls_offset=-16 -- true
check_eq "a run with the same claims can be appended" "0 2" "$? $(count a.data 'COMM exec')"
ends "one with others cannot" 1 'other prototypes' record -c 1 -A --proto tls -- true
record -q -c 1 --proto sample_tail -- true
check_match "a raw sample's bit is in the sampled event" '^0008.* 0000' \
	"$(attr_word a.data 0 40) $(attr_word a.data 1 40)"

# One recording has every kind of layout. A snapshot describes the task that is there before.
start load name before create ready await go name quiet maps 1 threads 1 churn 1
renice -n 5 -p "$target"
perfmirror record -q -N -o all.data -e '{page-faults,minor-faults}:Su' -c 1 -g --all-cgroups \
	--proto places,nice,tls,tag,munmap -p "$target" -- sh -c \
	": >go; while [ -e /proc/$target/exe ]; do sleep 0.1; done"
wait "$target"
rmmod perfmirror_test_patch perfmirror_nice perfmirror_munmap
# format_of FILE: the word after the head of its format record.
format_of()
{
	od -An -v -tx4 -w4 "$1" | grep -m 1 -A 10 80000001 | sed -n '11s/ //p'
}
perfmirror record -q -N -o plain.data -- true
check_eq "only such a file has the format that 0.2.0 refuses" "00000002 00000001" \
	"$(format_of all.data) $(format_of plain.data)"
run perfmirror dump -i all.data
check_eq "it is read from the file alone, in silence" 0 "$status$(cat err)"
while IFS='|' read -r what pattern; do
	check_match "$what" "$pattern" "$(cat out)"
done <<END
a field before the name|MMAP2 $target/$target: .*/load.map .*\+ in_mmap: pages=1 text="eight ch" after=7 \+ nice: nice=5\$
also in a snapshot|\[syn\].*/libc.so.6 .*\+ in_mmap: pages=[1-9]
a field after the name|\[syn\].*COMM: before:$target/$target \+ in_comm: bytes=616263 last=-1 \+ nice: nice=5\$
zeros where the probe emits nothing|COMM: quiet:$target/$target \+ in_comm: bytes= last=0 \+
a field before all others|FORK\($target:([0-9]+)\):\($target:$target\) .*\+ in_fork: child=\1 \+
a new record|PERF_RECORD_40 \+ raw munmap: pid=$target tid=$target addr=0x[0-9a-f]+ len=0x[0-9a-f]+ \+ nice: nice=5\$
a sample with all of them|SAMPLE .* period: 1 counters: [0-9=]+ tag=0,[0-9=]+ tag=0 callchain: 0xf+e00,0x.* \+ early: mark=0xea417 \+ in_sample: config=2 \+ cgroup: id=1 \+ tls: .* \+ nice: nice=5\$
END
check_eq "JSON has the same names" '"5" "eight ch" "0" "0xea417" true' "$(perfmirror dump --json -i all.data |
	jq -s '(map(select(.type == "EXIT"))[0].extensions.nice.nice),
		(map(select(.type == "MMAP2"))[0].extensions.in_mmap.text),
		(map(select(.type == "SAMPLE"))[0] | .counters[1].extensions.tag.tag, .extensions.early.mark),
		(map(select(.type == "munmap"))[0] | .fields.pid == (.pid | tostring))' | paste -sd ' ')"
load_prototype nice
load_prototype munmap
load_prototype test_patch

rm -f go ready
perfmirror record -q -N -o part -e cpu-clock -F 100 --proto nice,places --switch-output -- \
	load signal 12 await go name later &
eventually exists 'part.*'
: >go
wait $!
check_match "a later file of a series can be read alone" 'COMM: later:.* \+ in_comm: .* \+ nice: nice=0$' \
	"$(perfmirror dump -i "$(find . -name 'part.*' | sort | tail -n 1)")"

ends "drops are counted" 0 'no_anon dropped [1-9][0-9]* record' \
	perfmirror record -o b.data --exact-maps --proto no_anon -- load threads 1
check_match "and are gone, unlike the rest" '^0 [1-9]' "$(count b.data '//anon' 'MMAP2.*libc')"
ends "the address space is then not called exact" 0 'a prototype changed' perfmirror shared -i b.data

run perfmirror trace -e page-faults:u -g --proto edits -- load name secret churn 1
check_match "an edit changes a name" 'COMM: a longer name:' "$(cat out)"
check_match "a number" '@ 0x7000000 .*/load.map$' "$(cat out)"
check_match "a period and a call chain" 'period: [1-9][0-9]*000 callchain: 0xf+e00,0x[0-9a-f]+$' "$(cat out)"

periods=$(perfmirror trace -q --json -e cpu-clock -F 1000 --proto jitter -- spinner spin 200 |
	jq -s 'map(.period // empty | tonumber) | [min >= 500000, max < 1500000, (unique | length > 5)]' | xargs)
check_eq "a clock's samples have the periods that jitter chose" '[ true, true, true ]' "$periods"

ends "verify finds the samples of a patch right" 0 'in_kernel gave [1-9][0-9]+ .* 0 differences $' \
	perfmirror verify --proto in_kernel -- true
ends "and says what an unpatched kernel lacks" 1 'does not know a piece of the attr, which tls claims' \
	perfmirror verify --proto tls -- true
ends "also for a raw sample" 1 'does not know bit 51' perfmirror verify --proto sample_tail -- true
ends "a refusal reads as one" 1 'perfmirror: cannot verify: jitter is not raw' \
	perfmirror verify --proto jitter -- true
rmmod perfmirror_test_patch
load_prototype test_patch misplaced=1
run perfmirror verify --proto cgroup=1 -- true
check_match "a field in the wrong place is found" '^1 SAMPLE .* the word at byte [0-9]+ differs' \
	"$status $(head -n 1 out)"

for module in $modules test_patch; do
	rmmod "perfmirror_$module" || not_ok "$module unloads"
done
tap_done
