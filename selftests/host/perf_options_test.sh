#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Each option of perf record, and each negated form, is passed on, honoured or refused by name.
# The lists come from the two perfs themselves.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

latest=$(command -v perf-latest)
# Debian builds perf without libpfm, but its manual has the option.
options=$({ perf record --list-opts; perf-latest record --list-opts; echo --pfm-events; } |
	tr ' ' '\n' | sort -u | sed -n 's/^--//p')
perf record -h >help 2>&1
perf-latest record -h >>help 2>&1
check "perf lists its options" test "$(echo "$options" | wc -l)" -gt 80

mkdir bin
printf '#!/bin/sh\necho " $* "\n' >bin/perf
chmod +x bin/perf
PATH=$PWD/bin:$PATH

# given OPTION...: the command line that perf gets, or the complaint.
given()
{
	perfmirror record --sampler=perf -o /dev/null "$@" -- true 2>&1 | grep -v 'running perf record'
}

# typed NAME: with a value if it needs one, in a spelling that is not changed on the way.
typed()
{
	case $1 in
	max-size) echo "--$1=1024B" ;;
	output) echo "--$1=/dev/null" ;;
	pfm-events) echo "--$1=1" ;;
	*) if grep -qe "--$1 <" help; then echo "--$1=1"; else echo "--$1"; fi ;;
	esac
}

plain=$(given)
check_match "the stand-in for perf is run" '^ record .* -- true $' "$plain"

# fate WORD [EARLIER]: prints nothing if it is passed on or refused by name, or takes back EARLIER.
fate()
{
	result=$(given ${2:+"$2"} "$1")
	case $result in
	"") ;;
	*"unknown or ambiguous"*) ;;
	" record"*" $1 "* | "perfmirror: "*"${1%=*}"*) return ;;
	"$plain") [ -z "${2-}" ] || return ;;
	esac
	echo "$1: $result"
}

check_eq "each option" "" "$(for name in $options; do fate "$(typed "$name")"; done)"
# Without -o, the stand-in would have to write a file.
check_eq "each negated form" "" "$(for name in $options; do
	case $name in
	output) ;;
	no-inherit) fate --inherit -i ;;
	no-*) fate "--${name#no-}" "--$name"; fate "--no-$name" "--$name" ;;
	*) fate "--no-$name" "$(typed "$name")" ;;
	esac
done)"
check_eq "each letter is its long option" "" "$(
	sed -nE 's/^ +-(.), --([a-z-]+).*/\1 \2/p' help | sort -u | while read -r letter name; do
		word=$(typed "$name")
		value=$(echo "$word" | sed -n 's/.*=//p')
		long=$(given "$word")
		[ "$long" ] && [ "$(given "-$letter$value")" = "$long" ] || echo "-$letter"
	done)"

# perf turns these on by itself, so taking back an earlier option would not be enough.
for word in --inherit --no-period --no-sample-cpu --no-sample-identifier --no-switch-events \
	--no-buildid-mmap --buildid --buildid-cache --no-data-mmap; do
	check_match "$word is passed on" " $word " "$(given -d "$word")"
done
check_match "--no-no-inherit is --inherit" " --inherit " "$(given -i --no-no-inherit)"
check_same "--no-call-graph takes back -g" "$plain" "$(given -g --no-call-graph)"
check_same "the last word counts" "$(given -T)" "$(given --no-timestamp -T)"
check_match "--no-output gives the default" " --output=perf.data.perf-part " "$(given --kcore --no-output)"
check_match "each -p counts" " --pid=1,2,3 " "$(given -p 1 -p 2,3)"
check_match "-p with -t is refused" "cannot combine -p and -t" "$(given -p 1 -t 2)"
check_match "--no-clockid is refused" "--no-clockid is not supported" "$(given --no-clockid)"
check_match "an option that only our side-band has" "--exec-args has no effect" "$(given --exec-args)"
ends "an option that is taken back needs no perf" 127 "command not found" \
	perfmirror record --sampler=module -W --no-weight -- no-such-thing

printf '#!/bin/sh\nexec "%s" "$@"\n' "$latest" >bin/perf
ends "perf takes our spellings" 0 "running perf record" perfmirror record --dry-run -e cs -m 4MiB --max-size 1MiB -k boot \
	-d --inherit --no-data-mmap --no-switch-events --buildid --no-sample-cpu -p 1 -p $$
ends "a mistake that only perf finds has our status" 2 "" perfmirror record --dry-run -e no_such_event
check_eq "none of this has left a file" 2 "$status$(find . -name 'perf.data*')"
tap_done
