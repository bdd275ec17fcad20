#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Values as people type them: with blanks, and in a word of their own.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

cp "$PERFMIRROR_FIXTURES/format-1-group.data" perf.data

# same COMMAND OPTION PLAIN TYPED: both values choose the same part of the output.
same()
{
	perfmirror "$1" >all
	perfmirror "$1" "$2" "$3" >plain
	cmp -s all plain && echo "it chooses everything" >plain
	check_same "$1 $2 '$(printf %s "$4" | tr '\n' '|')'" "$(cat plain)" "$(perfmirror "$1" "$2" "$4")"
}

# shellcheck disable=SC2046 # a list of words
set -- $(perfmirror dump --type SAMPLE | grep -Eo '[0-9]+\.[0-9]{9}:' | tr -d :)
same dump --time "$2,$3" "$2, $3"
same dump --type COMM,EXIT "COMM, EXIT"
same dump --comm stamp,first "stamp, first"
same dump --pid 4001,4002 "4001, 4002"
same tree --pid 4002 "$(printf '4002\n4002')"

ends "two times without a comma" 2 "bad value '1.1 1.2' for --time: give START,END" \
	perfmirror dump --time '1.1 1.2'
split="if they are one value, put quotes"
ends "--time 1.1, 1.2" 2 "'1.2' after the value '1.1,'; $split" perfmirror dump --time 1.1, 1.2
ends "--min-time 20 ms" 2 "'ms' after the value '20'; $split" perfmirror tree --min-time 20 ms
ends "-p 1 2" 2 "'2' after the value '1'; $split" perfmirror record -p 1 2
ends "-m 4 M" 2 "'M' after the value '4'; $split" perfmirror trace -m 4 M -- true
ends "a file without -i" 2 "use -i" perfmirror dump --pid 1 perf.data

# The command is looked for once all the options have been accepted.
for options in "--overwrite 10s" "--overwrite 1.5G -q" "--switch-output signal" \
	"--switch-output 5min" "-z 3" "-qz 3" "--compression-level 3" "-z"; do
	# shellcheck disable=SC2086 # a list of words
	ends "record $options" 127 "missing: command not found" perfmirror record $options missing
done
ends "--overwrite 10" 2 "bad value '10' for --overwrite" perfmirror record --overwrite 10 true
ends "--overwrite ten" 2 "bad value 'ten' for --overwrite" perfmirror record --overwrite ten -- true
ends "--switch-output 1.5s" 2 "whole number of seconds" perfmirror record --switch-output 1.5s true
ends "merge -z 23" 2 "bad value '23' for -z" perfmirror merge -z 23 a b

mkdir bin
: >bin/7z
ends "a program is no value" 126 "7z: permission denied" \
	env PATH="$PWD/bin:$PATH" perfmirror record -z 7z
: >./1
ends "nor is a file" 1 "1 is empty" perfmirror merge -o merged -z 1 perf.data
tap_done
