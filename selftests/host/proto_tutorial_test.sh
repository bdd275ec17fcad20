#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# Follows the code blocks of docs/prototypes.md in their order.
# test-timeout: 900
# test-runs: slow

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# A source goes in the folder of its type. The first one is shown as "perfmirror new" wrote it.
take_source()
{
	local name

	name=$(sed -n 's/^module_perfmirror_type(\(.*\)_type);$/\1/p' "$1")
	if [[ $name == rename ]]; then
		check "the page has rename.c as it is written" diff "$1" rename/rename.c
	else
		check "$name.c is there to change" test -f "$name/$name.c"
		cp "$1" "$name/$name.c"
	fi
}

# Each line of the block is a line of the last command's output, with "..." for any text.
expect_output()
{
	local line

	while read -r line; do
		check_match "it shows: ${line//#/}" \
			"^ *$(sed -e 's/[+()]/[&]/g' -e 's/\.\.\./.*/g' <<<"$line")\$" "$(cat output)"
	done <"$1"
}

mkdir blocks
awk '/^```$/ { file = ""; next }
     /^```/ { file = sprintf("blocks/%02d.%s", ++n, substr($0, 4)); next }
     file { print >file }' "$PERFMIRROR_SOURCE/docs/prototypes.md"
for block in blocks/*; do
	case $block in
	*.sh)
		sh -e "$block" >output 2>&1
		check_eq "$(head -n 1 "$block" | cut -c 1-30) succeeds" 0 $?
		;;
	*.c) take_source "$block" ;;
	*) expect_output "$block" ;;
	esac
done
check_match "the last step is a verification" 'verify --proto' "$(cat blocks/*.sh | tail -n 1)"
check_eq "a test leaves nothing in the folder" "Kbuild Makefile rename.c rename_test.sh" \
	"$(cd rename && LC_ALL=C && echo *)"
tap_done
