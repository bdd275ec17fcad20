#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The tests, commands, options, files and links that the documentation names exist.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

top=$PERFMIRROR_SOURCE
source_folders=(.ci LICENSES docs kmod scripts selftests uapi user)

# Names that are rightly not in the checkout.
examples='a_test b_test oldname.c owner.c rename.c tls.c'
from_the_kernel='kselftest_harness.h run_kselftest.sh tests/shell/record.sh perf_events/ perf_event.h'
made_by_a_build='build/* san/ logs/ debian/ examples/prototypes/'

# Words are split on purpose below, but never expanded to file names.
set -f

is_exempt()
{
	local pattern

	for pattern in $examples $from_the_kernel $made_by_a_build; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $1 == $pattern ]] && return 0
	done
	return 1
}

# in_checkout PATTERN: whether it matches a file or a folder.
# NAME and VERSION stand for any text.
in_checkout()
{
	local pattern=${1//NAME/*} path

	pattern=${pattern//VERSION/*}
	for path in "${paths[@]}"; do
		# shellcheck disable=SC2053 # it is a pattern
		[[ $path == $pattern || $path == $pattern/ ]] && return 0
	done
	return 1
}

# code_in PAGE: each line of its code blocks, and each `span`, on a line of its own.
code_in()
{
	awk '/^```/ { fenced = !fenced; next }
	     fenced || /^    / { sub(/^ *([#$] )?/, ""); print; next }
	     { prose = prose " " $0 }
	     END { n = split(prose, parts, "`"); for (i = 2; i <= n; i += 2) print parts[i] }' "$1"
}

# commands_in PAGE: its code, cut into simple commands. Comments, quoted values, quotes,
# the brackets of a synopsis and the checkout's own path are dropped.
commands_in()
{
	code_in "$1" | sed -E -e 's/ # .*//' -e "s/='[^']*'/=/g" -e "s/[][\"']//g" \
		-e 's/[$]PERFMIRROR\///g' -e 's/ -- |&&|[|;]/\n/g' |
		sed -E 's/^ *((sudo|bash) +)?//'
}

# Prints the options that the help text on standard input names, between spaces.
options_in()
{
	echo " $(grep -oE -- '(^|[[ ])--?[A-Za-z][-a-z0-9.]*' | tr -d '[ ' | tr '\n' ' ')--help "
}

# check_options COMMAND WORD...
check_options()
{
	local word

	for word in "${@:2}"; do
		word=${word%%=*}
		[[ $word != -?* || $word == -- || ${options[$1]} == *" $word "* ]] ||
			echo "$1 has no option $word"
	done
}

# check_make WORD...: the arguments of a make command, in the checkout or a prototype's folder.
check_make()
{
	local word

	for word; do
		# The targets are then another Makefile's.
		[[ $word == -C ]] && return
		[[ $word == -* || $word == *=* ]] ||
			grep -qE "^(\w+ )*$word( \w+)*:" "$top"/{Makefile,scripts/new/rules.mk} ||
			echo "no make target $word"
	done
}

check_commands()
{
	local first rest

	# shellcheck disable=SC2086 # $rest is a list of words
	commands_in "$1" | while read -r first rest; do
		case $first in
		make)
			check_make $rest ;;
		perfmirror)
			set -- $rest
			if [[ $# == 0 || $1 == -* ]]; then
				check_options perfmirror "$@"
			elif [[ ${options[perfmirror $1]} ]]; then
				check_options "perfmirror $1" "$@"
			else
				echo "no command perfmirror $1"
			fi ;;
		--[a-z]* | -[A-Za-z])
			[[ ${options[*]} == *" ${first%%=*} "* ]] || echo "nothing has the option $first" ;;
		?*)
			# A script, or a command of the tool without "perfmirror" before it.
			[[ ${options[perfmirror $first]} ]] && first="perfmirror $first"
			[[ -z ${options[$first]} ]] || check_options "$first" $rest ;;
		esac
	done
}

# A test program or a fuzzer is named as NAME_test or NAME_fuzz, and a case as NAME_test:CASE.
check_tests()
{
	local program case source

	grep -oP '\b[a-z]\w*_(test|fuzz)\b(:\w+)?' "$1" | sort -u | while IFS=: read -r program case; do
		is_exempt "$program" && continue
		source=$(find "$top/selftests" -name "$program.c" -o -name "$program.sh")
		if [[ -z $source ]]; then
			echo "no test $program"
		elif [[ $case ]] && ! grep -qE "^TEST\w*\((\w+, )?${case}[,)]" "$source"; then
			echo "$program has no case $case"
		fi
	done
}

# A path from the top must exist as written. A `name.c` or `folder/` may be at any depth.
check_paths()
{
	local IFS='|' path

	commands_in "$1" | grep -oP "(?<![^ =])(${source_folders[*]})/[-\w.*/]*" | sort -u |
		while read -r path; do
			in_checkout "$path" || echo "no path $path"
		done
	IFS=' '
	code_in "$1" | grep -E '^[a-z*][-A-Za-z0-9_.*/]*(/|\.(c|h|sh|awk|map|md))$' | sort -u |
		while read -r path; do
			[[ " ${source_folders[*]} " == *" ${path%%/*} "* ]] || is_exempt "$path" ||
				in_checkout "*/$path" || echo "no file $path"
		done
}

# anchors_of PAGE: one for each heading, as GitHub makes them.
anchors_of()
{
	sed -nE '/^#+ /{s/^#+ //; s/[^-_ [:alnum:]]//g; s/ /-/g; s/.*/\L&/p}' "$1"
}

check_links()
{
	local file anchor target

	grep -oP '\]\(\K(?!\w+:)[^) ]+(?=\))' "$1" | while IFS='#' read -r file anchor; do
		target=$(dirname "$1")/${file:-$(basename "$1")}
		if [[ ! -e $target ]]; then
			echo "no page $file"
		elif [[ $anchor ]] && ! anchors_of "$target" | grep -qxF -e "$anchor"; then
			echo "no heading $file#$anchor"
		fi
	done
}

# mistakes_in PAGE: prints a line for each name that does not exist.
mistakes_in()
{
	check_tests "$1"
	check_commands "$1"
	check_paths "$1"
	check_links "$1"
}

# planted MISTAKE TEXT: a page of TEXT has this one mistake. A ~ stands for a backquote.
planted()
{
	printf '# A page\n\n%b\n' "${2//\~/\`}" >planted.md
	check_eq "planted: $1" "$1" "$(mistakes_in ./planted.md)"
}

mapfile -t paths < <(cd "$top" && find "${source_folders[@]}" -type d -printf '%p/\n' -o -print)

# For each command of the tool and each script, the options that its help names.
declare -A options=([perfmirror]=$(perfmirror --help | sed '/^Examples:/,$d' | options_in))
for command in $(perfmirror --help | sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p'); do
	options[perfmirror $command]=$(perfmirror "$command" --help | sed '/^Examples:/,$d' | options_in)
done
# record also takes perf's options, which its help does not list.
options[perfmirror record]+=$(sed -nE "s/^\t\{ \"([-a-z]+)\", ('(.)'|0),.*/--\1 -\3/p" \
	"$top/user/cli/record/perf_options.c" | options_in)
for script in $(cd "$top" && find scripts -maxdepth 1 -type f -executable); do
	options[$script]=$(sed '/^$/q' "$top/$script" | options_in)
done

for page in README.md CHANGELOG.md CONTRIBUTING.md $(cd "$top" && find docs -name '*.md' | sort); do
	check_eq "all that $page names exists" "" "$(mistakes_in "$top/$page" 2>&1)"
done

planted "no test diff_test" '    scripts/vm -- diff_test'
planted "no test absent_fuzz" 'Both ~replay_fuzz~ and absent_fuzz.'
planted "limits_test has no case max" '~limits_test:max_streams~, ~limits_test:max~'
planted "no make target tests" '    sudo make install tests KERNELS=6.1  # not a target'
planted "no make target deploy" 'A span on two lines: ~make\ndeploy [O=DIR]~.'
planted "no path scripts/qemu" '~~~sh\nscripts/qemu --help\n~~~'
planted "scripts/vm has no option --kernels" '    scripts/vm --cpus 1 --kernels 6.1 -- ls --all'
planted "no command perfmirror report" '    perfmirror record -- true && perfmirror report'
planted "perfmirror has no option --verbose" '~perfmirror --version~, ~perfmirror --verbose~'
planted "perfmirror dump has no option --append" '    perfmirror dump --json --append | jq -r .'
planted "perfmirror list has no option -p" '    scripts/vm -- perfmirror list -p 1'
planted "perfmirror record has no option --exact" '~record --exact-maps~, ~record --exact~'
planted "nothing has the option --no-healing" '| ~--no-heal~ | ~--no-healing~ |'
planted "no path kmod/absent.c" '~kmod/examples/~, ~kmod/*.c~, ~kmod/absent.c~'
planted "no file absent*.c" '~tap.sh~, ~cmd_NAME.c~, ~absent*.c~'
planted "no file absent/" '~workloads/~, ~absent/~'
planted "no page absent.md" '[a](planted.md), [b](absent.md), [c](https://example.org/)'
planted "no heading planted.md#b-page" '[a](#a-page), [b](planted.md#b-page)'
tap_done
