# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# For tests that run a tutorial as it is written. Source it instead of tap.sh.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# A source goes in the folder of its type. The first one is shown as "perfmirror new" wrote it.
take_source()
{
	local name

	name=$(sed -n 's/^module_perfmirror_type(\(.*\)_type);$/\1/p
		       s/^module_perfmirror_patch(\([^,]*\),.*/\1/p' "$1")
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

# follow_page PAGE: takes the code blocks of that page in docs/, in their order.
follow_page()
{
	mkdir blocks
	awk '/^```$/ { file = ""; next }
	     /^```/ { file = sprintf("blocks/%02d.%s", ++n, substr($0, 4)); next }
	     file { print >file }' "$PERFMIRROR_SOURCE/docs/$1"
	for block in blocks/*; do
		case $block in
		*.sh)
			if sh -e "$block" >output 2>&1; then
				ok "$(head -n 1 "$block" | cut -c 1-30) succeeds"
			else
				not_ok "$(head -n 1 "$block" | cut -c 1-30) succeeds" "$(tail output)"
			fi
			;;
		*.diff) cp "$block" tool.patch ;;
		*.c) take_source "$block" ;;
		*) expect_output "$block" ;;
		esac
	done
}
