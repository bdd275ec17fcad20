# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
# Lists the options and JSON fields of the perfmirror on PATH, by running it.
# scripts/baseline freezes these lists, and the release_* tests compare with them.

# shellcheck disable=SC2034 # for the tests
releases=${PERFMIRROR_FIXTURES%/*}/releases

# missing FILE: the lines of FILE that standard input lacks.
missing()
{
	awk -v frozen="$1" '{ have[$0] } END {
		while ((status = getline line <frozen) > 0)
			if (++count && !(line in have))
				print line
		if (status < 0 || !count)
			print frozen " is missing or empty"
	}'
}

# Prints "COMMAND OPTION" for each option in the help. The tool's own have the command "-".
options_in_help()
{
	for command in - $(perfmirror --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p'); do
		# shellcheck disable=SC2086 # "-" gives no word
		perfmirror ${command#-} --help | grep -Eo '^ {2,6}(-[A-Za-z], )?--?[A-Za-z][a-z0-9-]*' |
			tr -s ', ' '\n' | sed -n "s/^-/$command &/p"
	done
}

# option_kind COMMAND OPTION: whether it takes a value. Unknown options follow it,
# so that nothing is run, and the complaint shows how far the parser came.
option_kind()
{
	# shellcheck disable=SC2086 # "-" gives no word
	if complaint=$(perfmirror ${1#-} "$2" --unknown-1 --unknown-2 2>&1); then
		echo prints-and-exits
		return
	fi
	case $complaint in
	*"option --unknown-1"*) ;;
	*"option --unknown-2"* | *"'--unknown-1'"*) echo value; return ;;
	*) echo refused; return ;;
	esac
	case $2 in
	--*) joined=$2=@ ;;
	*) joined=$2@ ;;
	esac
	case $(perfmirror "$1" "$joined" --unknown-1 2>&1) in
	*"takes no value"* | *"option -@"*) echo no-value ;;
	*) echo optional-value ;;
	esac
}

# perf_options PAGE: as options_in_help, for perf's options that record takes. Its help
# leaves them out. The long ones are in a table of PAGE, and each letter is tried.
perf_options()
{
	awk -F '|' '$3 ~ /^ (Ours|Through perf)/ { print $2 }' "$1" | grep -Eo -e '--[a-z-]+' |
		sed 's/^/record /'
	for letter in $(jq -rn '[range(65; 91), range(97; 123)] | implode / "" | .[]'); do
		[ "$(option_kind record "-$letter")" = refused ] || echo "record -$letter"
	done
}

# Reads lines that start with "COMMAND OPTION", and prints them with the option's kind.
option_kinds()
{
	while read -r command option _; do
		echo "$command $option $(option_kind "$command" "$option" </dev/null)"
	done
}

# Reads "LABEL<tab>JSON", and prints "LABEL [RECORD TYPE] FIELD JSON-TYPE" for each field.
# A string that holds a number also has its base. Bytes and texts may be all digits by chance.
json_fields()
{
	jq -Rrn '[inputs | split("\t") | .[0] as $source | .[1] | fromjson | . as $object |
		paths as $path | getpath($path) |
		($path | map(if type == "number" then "[]" else "." + . end) | add) as $field |
		[$source, $object.type // empty, $field,
			if type != "string" then type
			elif $field | test("_hex|build_id|[.](tag|old|new|body)$|^[.]parameters") then type
			elif startswith("0x") then "hexadecimal string"
			elif test("^-?[0-9]+$") then "decimal string"
			else type end] | join(" ")] | unique[]'
}

# labelled LABEL COMMAND [ARGUMENT]...: the command's JSON, as json_fields reads it.
labelled()
{
	label=$1 subcommand=$2
	shift 2
	perfmirror "$subcommand" --json "$@" 2>/dev/null | sed "s/^/$label\t/"
}

# timeline_json FILE: the same for timeline, which writes only to a file.
timeline_json()
{
	perfmirror timeline -i "$1" -o timeline.json 2>/dev/null &&
		jq -r '"timeline\t\(.)"' timeline.json
	rm -f timeline.json
}

# file_fields DIR: the fields of the commands that read a file, on a release's files.
file_fields()
{
	{
		for file in "$1"/*.data; do
			labelled dump dump --tod -i "$file"
		done
		labelled "dump --stats" dump --stats -i "$1/made-up.data"
		labelled shared shared -i "$1/made-up.data"
		labelled tree tree -i "$1/made-up.data"
		timeline_json "$1/made-up.data"
		labelled maps maps -i "$1/made-up.data" --pid 5
		for address in 1000 4000 6000 7000 8000; do
			labelled "maps --addr" maps -i "$1/made-up.data" --pid 5 --addr $address
		done
	} | json_fields
}

# if_loaded NAME...: the options that turn on those of these prototypes that are loaded.
if_loaded()
{
	for prototype; do
		[ ! -e "/sys/module/perfmirror_$prototype" ] || echo "--proto=$prototype"
	done
}

# The fields of the commands that need the module, and a release's example prototypes loaded.
# Any kernel must give them all. What depends on its configuration, such as containers,
# is left to file_fields: dump prints records with the same code as trace.
# shellcheck disable=SC2046 # if_loaded gives a list of words
live_fields()
{
	{
		labelled list list
		# shellcheck disable=SC2016 # the inner shell expands it
		labelled trace trace --tod --exact-maps --switch-events $(if_loaded exec signal) \
			-e page-faults -c 50 -g -- dash -c 'sleep 0.1 & wait; kill -WINCH $$'
		labelled trace trace --exec-args $(if_loaded mmap2) -- true
		labelled trace trace -e page-faults:Su -c 20 $(if_loaded tls nice munmap tag) -- load churn 1
		# This feature is never tried, so it always has a detail and a remedy.
		labelled doctor doctor clock_steps
	} | json_fields
}

# perf_view FILE: what only perf shows of a file: its build ids, and each sample's user registers.
perf_view()
{
	# Without a table, perf would list the ids of this machine's files.
	perf report -f -i "$1" --header-only | grep -q '^# missing features:.* BUILD_ID' ||
		perf buildid-list -f -i "$1" | sed 's/^/build-id /'
	if perf evlist -f -v -i "$1" | grep -q REGS_USER; then
		perf script -f -i "$1" --ns -F time,uregs | awk '$1 = "registers " $1'
	fi
}
