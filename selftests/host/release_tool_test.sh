#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The tool keeps each release's options and JSON fields, and reads its files whole.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"
# shellcheck source=selftests/lib/release.sh
. "$PERFMIRROR_TESTLIB/release.sh"

# lost_options LIST
lost_options()
{
	# shellcheck disable=SC2094 # both only read it
	option_kinds <"$1" | missing "$1"
}

# misread FILE JSON: how dump fails to show the records in JSON. Fields may have been added.
misread()
{
	{ perfmirror dump --json -i "$1" >now.json; } 2>&1 || echo "status $?"
	jq -rn --slurpfile old "$2" --slurpfile new now.json '
		def keeps($was):
			if type != ($was | type) then false
			elif type == "object" or type == "array" then
				. as $is | (type == "object" or length == ($was | length)) and
					all($was | keys[]; . as $key | $is[$key] | keeps($was[$key]))
			else . == $was end;
		if ($old | length) != ($new | length) or $old == [] then
			"\($new | length) records of \($old | length)"
		else
			$old | keys[] | . as $i | select($new[$i] | keeps($old[$i]) | not) |
				"\($old[$i]) became \($new[$i])"
		end' 2>&1
}

# lost_in_merge DIR: the build ids and registers of perf's file that a merge of the pair lacks.
lost_in_merge()
{
	perf_view "$1/pair-perf.data" >before.txt
	{ perfmirror merge -q -N "$1/pair-perf.data" "$1/pair-ours.data" -o merged.data; } 2>&1
	perf_view merged.data | missing before.txt
	rm -f merged.data
}

for release in "$releases"/*/; do
	version=$(basename "$release")
	check_eq "$version: no option is lost or changed" "" "$(lost_options "$release/options.txt")"
	cat "$release"file-fields*.txt >fields.txt
	check_eq "$version: no JSON field is lost or changed" "" \
		"$(file_fields "$release/files" | missing fields.txt)"
	for file in "$release"files/*.data; do
		check_eq "$version: ${file##*/} is read whole" "" "$(misread "$file" "${file%.data}.json")"
	done
	for json in "$release"fixtures/*.json; do
		name=$(basename "$json" .json).data
		check_eq "$version: $name is read whole" "" "$(misread "$PERFMIRROR_FIXTURES/$name" "$json")"
	done
	[ -e "$release/files/pair-perf.data" ] || continue
	check_eq "$version: a merge keeps build ids and registers" "" "$(lost_in_merge "$release/files")"
done

first=$releases/0.1.0

# plant ARGUMENTS OUTPUT: from now on, these sed scripts edit the tool's arguments and output.
tool=$(command -v perfmirror)
PATH=$PWD:$PATH
plant()
{
	cat >perfmirror <<-END
		#!/bin/sh
		"$tool" \$(echo "\$*" | sed '$1') >"$PWD/output.\$\$"
		status=\$?
		sed '$2' "$PWD/output.\$\$"
		exit \$status
	END
	chmod +x perfmirror
	hash -r
}

# A link keeps blanks in the checkout's path out of the edited arguments.
ln -s "$first/files" files
grep -e '^dump ' -e '^record --switch-output' "$first/options.txt" >options.txt
plant 's/--tod/--gone/; s/ -i/ -Z/; s/--stats/--type/; s/--pid/--json/; s/--switch-output/--quiet/' ''
check_eq "planted: options that are gone, or differ in taking a value" \
	"--pid --stats --switch-output --tod -i" \
	"$(lost_options options.txt | cut -d' ' -f2 | LC_ALL=C sort | xargs)"

plant '' 's/"sharer"/"child"/; s/"runs":\([0-9]*\)/"runs":"\1"/; s/"old_len":"0x/"old_len":"/'
check_eq "planted: a field's name, type and base" \
	"dump --stats .runs number,dump REMAP .old_len hexadecimal string,dump SHARE_VM .sharer number," \
	"$(file_fields files | missing "$first/file-fields.txt" | tr '\n' ,)"

ln -s "$releases/0.2.0/files" later-files
plant '' 's/"longest_chain":/"critical":/'
check_eq "planted: a field that a later release added" "tree .longest_chain boolean" \
	"$(file_fields later-files | missing "$releases/0.2.0/file-fields.txt")"

# The merge gets other bytes in the id of libc, and in the AX of the last sample.
for side in perf ours; do
	LC_ALL=C sed 's/\x93\xac\x61\xec/LIBC/g; s/\x00\x00\x80\(\x00\x00\x00\x00\x00\x01\)/AAA\1/' \
		later-files/pair-$side.data >altered-$side.data
done
plant 's,later-files/pair,altered,g' ''
lost=$(lost_in_merge later-files)
check_match "planted: a build id changes" '^build-id 93ac61ec.*libc' "$lost"
check_match "planted: a register changes" '^registers .* AX:0x800000 ' "$lost"
check_eq "planted: and nothing else" 2 "$(echo "$lost" | wc -l)"

plant '' '/"UNMAP"/d'
check_match "planted: a record is dropped" '^[0-9]+ records of' \
	"$(misread files/made-up.data files/made-up.json)"
plant '' 's/"value":"77"/"value":"7"/'
check_match "planted: a value is misread" 'SAMPLE.* became ' \
	"$(misread files/made-up.data files/made-up.json)"
plant '' 's/{"/{"added":1,"/g'
check_eq "added fields pass" "" "$(misread files/made-up.data files/made-up.json
	file_fields files | missing "$first/file-fields.txt")"
tap_done
