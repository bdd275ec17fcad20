#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Help, and the mistakes that are found before the device is opened.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

check_match "--version" '^perfmirror [0-9]+\.[0-9]+\.[0-9]+$' "$(perfmirror --version)"
for command in record merge trace dump maps shared tree timeline run verify doctor list new; do
	run perfmirror $command --help
	check_match "$command --help has examples" "^  perfmirror $command( |\$)" "$(cat out)"
	check_same "help $command is the same" "$([ $status != 0 ] || cat out)" "$(perfmirror help $command)"
	check_match "--help lists $command" "^  $command " "$(perfmirror --help)"
	options=$(sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' out)
	check_same "docs/cli.md has each option of $command" "$options" "$(for option in $options; do
		! grep -qF -e "$option" "$PERFMIRROR_SOURCE/docs/cli.md" || echo "$option"
	done)"
done

ends "no command" 2 "Usage: perfmirror" perfmirror
ends "an unknown command" 2 "unknown command 'recrod'" perfmirror recrod
ends "an unknown letter" 2 "unknown option -Z.*'perfmirror record --help'" perfmirror record -dZ
ends "an unknown word" 2 "option --nope" perfmirror trace --nope -- true
ends "a missing value" 2 "-i needs a value" perfmirror dump -i
ends "a needless value" 2 "--json takes no value" perfmirror dump --json=1
ends "a file without -i" 2 "use -i" perfmirror dump a.data
ends "nothing to watch" 2 "nothing to watch" perfmirror record -d
ends "an unknown feature" 2 "no feature 'mmpa'" perfmirror doctor mmpa
ends "a bad size" 2 "'12Q' for -m: .*512K" perfmirror record -m 12Q -- true
ends "a bad clock" 2 "'cpu' for -k: .*monotonic" perfmirror record -k cpu -- true
ends "a bad pid" 2 "'1,x' for -p" perfmirror record -p 1,x
ends "a bad rule" 2 "'10' for --switch-output" perfmirror record --switch-output=10 -- true
ends "tasks and the system" 2 "cannot be combined" perfmirror record -a -p 1
ends "switching a pipe" 2 "needs a file" perfmirror record -o - --switch-output -- true
ends "a bad window" 2 "'10' for --overwrite: .*64M" perfmirror record --overwrite=10 -- true
ends "a bad level" 2 "'23' for -z: .*1 to 22" perfmirror record -z23 -- true
ends "a size without its unit" 2 "'10' for --max-size" perfmirror record --max-size 10 -- true
ends "a bad call graph" 2 "the modes are fp and dwarf" perfmirror record --call-graph dwarv -- true
ends "files that are not switched" 2 "needs --switch-output" perfmirror record --switch-max-files 2 -- true
ends "an option of perf's that is refused" 2 "--timestamp-filename is not supported: " \
	perfmirror record --timestamp-filename -- true
ends "one that needs perf, without perf" 2 "--uid=1 needs perf record, but perf is not installed" \
	env PATH=/none "$(command -v perfmirror)" record -e cs -u 1 -- true
ends "a mistyped event, without perf" 2 "not installed.*nearest: cycles" \
	env PATH=/none "$(command -v perfmirror)" record -e cycels -- true
ends "or with the module's sampler" 2 "--weight needs perf record, but --sampler=module" \
	perfmirror record -W --sampler module -- true
ends "or with --append" 2 "--append cannot be combined" perfmirror record -A -W -- true
ends "or with a pipe" 2 "-o must name a regular file" perfmirror record -o - -W -- true
ends "a merge of one file" 2 "give two files" perfmirror merge a.data
ends "or of three" 2 "'c' is one file too many" perfmirror merge a -q -- b c
ends "two files after -- are two" 1 "absent\.data" perfmirror merge -- absent.data b
missing=$(for perf in perf perf-latest; do $perf record -h 2>&1; done |
	sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' | sort -u | while read -r option; do
	grep -qE -e "^\|.*\`${option}\`" "$PERFMIRROR_SOURCE/docs/perf-record.md" || echo "$option"
	perfmirror record "$option" --sampler=module --help >said 2>&1
	[ -s said ] || echo "$option: no answer"
	grep "unknown or ambiguous" said
done)
check_eq "each option of perf record is known, and in the manual's table" "" "$missing"
# shellcheck disable=SC2016 # the inner shell expands it
ends "itself" 2 "is perfmirror itself" sh -c 'exec perfmirror trace -p $$'

echo precious >perf.data
ends "a command that is not found" 127 "no-such-thing: command not found" \
	perfmirror record -- no-such-thing
ends "nor by its path" 127 "command not found" perfmirror trace -- ./no-such-thing
ends "one that is not executable" 126 "permission denied" perfmirror record -- ./perf.data
check_eq "these cost no earlier recording" "126 precious" "$status $(cat perf.data*)"
tap_done
