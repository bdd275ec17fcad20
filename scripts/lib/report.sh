# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Counts the TAP results in the output of scripts/guest/run-programs.

passed=0 failed=0 skipped=0
failures=()

# record_failure WHERE WHAT [DETAIL]...: the first few details are shown with it at the end.
record_failure()
{
	local detail

	failed=$((failed + 1))
	failures+=("$1: $2")
	for detail in "${@:3:6}"; do
		failures[-1]+=$'\n'"  | ${detail:0:200}"
	done
}

# kernel_matches KERNEL CONDITION: see selftests/expected-skips. Uses $tested_kdir.
kernel_matches()
{
	# shellcheck disable=SC2053 # it is a pattern
	case $2 in
	no:*) [[ ${tested_kdir-} ]] && ! kernel_has "$tested_kdir" "${2#no:}" ;;
	with:*) [[ ${tested_kdir-} ]] && kernel_has "$tested_kdir" "${2#with:}" ;;
	from:*) [[ ${tested_kdir-} ]] && { echo "${2#from:}"; kernel_release "$tested_kdir"; } | sort -CV ;;
	*) [[ $1 == $2 ]] ;;
	esac
}

# skip_expected KERNEL PROGRAM CASE REASON
skip_expected()
{
	local kernel program name why

	[[ $1 == host && -z ${PERFMIRROR_PERF_DATA-} && $4 == *PERFMIRROR_PERF_DATA* ]] && return
	while read -r kernel program name why; do
		# shellcheck disable=SC2053 # they are patterns
		[[ $why && $2 == $program && $3 == $name ]] && kernel_matches "$1" "$kernel" && return
	done <"$top/selftests/expected-skips"
	return 1
}

# judge_program KERNEL PROGRAM STATUS SECONDS LINE...: STATUS is empty if the
# program never ended.
judge_program()
{
	local kernel=$1 program=$2 status=$3 seconds=$4 where="$1 $2"
	local line name='' plan='' count=0 failed_before=$failed verdict=ok fault='' notes=()
	local result='^(not )?ok [0-9]+ ?(- )?(.*)' directive='^(.*)# (SKIP|XFAIL|TODO)(.*)'
	local routine='^(TAP version|# (Starting|PASSED:|FAILED:|Totals:)|# +(RUN|OK|FAIL) )'

	shift 4
	for line; do
		if [[ $line =~ ^1\.\.([0-9]+) ]]; then
			plan=${BASH_REMATCH[1]}
		elif [[ $line =~ $result ]]; then
			count=$((count + 1))
			name=${BASH_REMATCH[3]}
			if [[ ${BASH_REMATCH[1]} ]]; then
				record_failure "$where" "$name" "${notes[@]}"
			elif ! [[ $name =~ $directive ]]; then
				passed=$((passed + 1))
			elif skip_expected "$kernel" "$program" "${BASH_REMATCH[1]% }" "${BASH_REMATCH[3]}"; then
				skipped=$((skipped + 1))
			else
				record_failure "$where" "unexpected skip: $name"
			fi
			notes=()
		elif [[ $line && ! $line =~ $routine ]]; then
			notes+=("$line")
		fi
	done

	if [[ -z $status ]]; then
		fault="never ended"
	elif ((status == 124)); then
		fault="timed out"
	elif ((status && failed == failed_before)); then
		fault="exit status $status"
	elif [[ -z $plan ]]; then
		fault="no plan"
	elif ((plan != count)); then
		fault="planned $plan cases, ran $count"
	elif ((count == 0)); then
		fault="no cases"
	fi
	[[ -z $fault ]] || record_failure "$where" "$fault" ${name:+"after: $name"} "${notes[@]}"
	if ((failed > failed_before)); then
		verdict=FAIL
		printf '    %s\n' "$@" | sed -E '/^ *(ok [^#]*|# +(RUN|OK) .*)?$/d'
	fi
	printf '%-4s %-10s %-28s %4d cases %4d s\n' $verdict "$kernel" "$program" $count "$seconds"
}

# report KERNEL PROGRAM...: judges the programs' output, on standard input.
report()
{
	local kernel=$1 line program='' lines=() begun=' ' ticker

	shift
	while IFS= read -r line || [[ $line ]]; do
		if [[ -z $program && $line == '@@ begin '* ]]; then
			program=${line#@@ begin }
			begun+="$program "
			lines=()
			exec {ticker}> >(tick "running $program on $kernel")
		elif [[ -z $program ]]; then
			echo "$line"
		elif [[ $line =~ ^@@\ end\ ([0-9]+)\ (-?[0-9]+)$ ]]; then
			exec {ticker}>&-
			judge_program "$kernel" "$program" "${BASH_REMATCH[@]:1}" "${lines[@]}"
			program=''
		else
			lines+=("$line")
		fi
	done
	if [[ $program ]]; then
		exec {ticker}>&-
		judge_program "$kernel" "$program" '' 0 "${lines[@]}"
	fi
	for program; do
		[[ $begun == *" $program "* ]] || record_failure "$kernel $program" "did not run"
	done
}

# Ends the run, and fails unless something passed and nothing failed.
summarise()
{
	local skips=''

	((passed + failed)) || record_failure all "nothing ran"
	((failed == 0)) || printf 'failed: %s\n' "${failures[@]}"
	((skipped == 0)) || skips=", $skipped skipped"
	echo "$passed passed, $failed failed$skips"
	exit $((failed > 0))
}
