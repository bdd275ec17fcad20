#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror dump on recordings of each released format, and on what is not one.
# shellcheck disable=SC2002 # cat makes the input a pipe

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

for name in format-2 format-1 format-1-pipe; do
	file=$PERFMIRROR_FIXTURES/$name.data
	expected=$PERFMIRROR_FIXTURES/$name
	perfmirror dump -i "$file" >text 2>&1
	check "$name: text" diff "$expected.txt" text
	perfmirror dump --json -i "$file" >json 2>&1
	check "$name: JSON" diff "$expected.json" json
	check_same "$name: each line is a JSON object" "$(wc -l <"$expected.txt")" \
		"$(jq -R 'fromjson | .type' json | wc -l)"
	cat "$file" | perfmirror dump -i - >piped 2>&1
	check "$name: from a pipe" cmp "$expected.txt" piped
	perfmirror dump -i - <"$file" >redirected 2>&1
	check "$name: from standard input" cmp "$expected.txt" redirected
	# Its layout is that of a patched kernel, which only a patched perf can know.
	[ $name != format-2 ] || continue
	perf_reads "$name" "$file"
	for perf in perf perf-latest; do
		run $perf report -f --stats -i "$file"
		check_eq "$name: $perf report is silent" "0 " "$status $(cat err)"
		check_match "$name: $perf knows the time of day" ' 20[0-9]{2}-[0-9-]{5} [0-9:.]{15} ' \
			"$($perf script -f -i "$file" --show-task-events -F +tod 2>&1)"
	done
done

file=$PERFMIRROR_FIXTURES/format-1.data
cat "$file" >perf.data
check_same "perf.data is the default" "$(cat "${file%.data}.txt")" "$(perfmirror dump)"
check_same "unless a pipe is there" "$(wc -l <"$expected.txt")" \
	"$(cat "$PERFMIRROR_FIXTURES/format-1-pipe.data" | perfmirror dump | wc -l)"
perf inject -i perf.data -o injected
check_same "perf inject keeps our records" "$(perfmirror dump | grep -o 'PERF.*' | sort)" \
	"$(perfmirror dump -i injected | grep -o 'PERF.*' | sort)"

head -c 2010 "$file" >short
ends "a truncated file" 0 "short is truncated.* end at offset 2000 " perfmirror dump -i short
check "and its whole records" grep -q MMAP2 out
: >empty
ends "an empty file" 1 "empty is empty" perfmirror dump -i empty
ends "a missing file" 1 "cannot open missing: No such file" perfmirror dump -i missing
ends "a folder" 1 "is a folder" perfmirror dump -i .
ends "text" 1 "text is not a perf.data file" perfmirror dump -i text
ends "a program" 1 "it is an ELF file" perfmirror dump -i /bin/sh
gzip <"$file" >packed
ends "a packed file" 1 "compressed with gzip" perfmirror dump -i packed
printf '2ELIFREP\0\0\0\0\0\0\0\150' >swapped
ends "the other byte order" 1 "other byte order" perfmirror dump -i swapped
printf 'PERFFILE\0\0\0\0\0\0\0\150' >swapped
ends "the same from Linux 3.2" 1 "other byte order" perfmirror dump -i swapped
{ printf PERFFILE; tail -c +9 "$file"; } >old
check_same "the magic number of Linux 3.2" "$(cat "${file%.data}.txt")" "$(perfmirror dump -i old)"
ends "a full output" 1 "cannot print the records: No space" sh -c 'perfmirror dump >/dev/full'
tap_done
