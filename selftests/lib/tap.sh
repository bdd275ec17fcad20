# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# TAP for shell tests. Source it, make checks, and end with tap_done.

tap_count=0
tap_failed=0

# ok NAME
ok()
{
	tap_count=$((tap_count + 1))
	printf 'ok %d %s\n' "$tap_count" "$1"
}

# not_ok NAME [DETAIL]...
not_ok()
{
	tap_count=$((tap_count + 1))
	tap_failed=$((tap_failed + 1))
	tap_name=$1
	shift
	[ $# -eq 0 ] || diag "$@"
	printf 'not ok %d %s\n' "$tap_count" "$tap_name"
}

# skip NAME REASON: fails the run unless selftests/expected-skips lists it.
skip()
{
	ok "$1 # SKIP $2"
}

# diag TEXT...
diag()
{
	printf '%s\n' "$@" | sed 's/^/# /'
}

# check NAME COMMAND...: passes if COMMAND does. COMMAND runs in a subshell, and
# its output is shown if it fails.
check()
{
	tap_name=$1
	shift
	if tap_output=$("$@" 2>&1); then
		ok "$tap_name"
	else
		not_ok "$tap_name" "status $? from: $*" "$tap_output"
	fi
}

# check_eq NAME EXPECTED ACTUAL
check_eq()
{
	if [ "$2" = "$3" ]; then
		ok "$1"
	else
		not_ok "$1" "expected: $2" "got:      $3"
	fi
}

# check_same NAME EXPECTED ACTUAL: for the outputs of two commands, which would also be
# equal if both had failed.
check_same()
{
	case $2 in
	*[![:space:]]*) check_eq "$@" ;;
	*) not_ok "$1" "there is nothing to compare with" "got: $3" ;;
	esac
}

# check_match NAME REGEX TEXT: passes if a line of TEXT matches the extended REGEX.
check_match()
{
	if printf '%s\n' "$3" | grep -Eq -e "$2"; then
		ok "$1"
	else
		not_ok "$1" "no match for: $2" "$3"
	fi
}

# Prints the plan, without which a test counts as having died, and exits.
tap_done()
{
	echo "1..$tap_count"
	exit $((tap_failed > 0))
}

echo "TAP version 13"

# page_size: in bytes.
page_size()
{
	awk '$1 == "KernelPageSize:" { print $2 * 1024; exit }' /proc/self/smaps
}
