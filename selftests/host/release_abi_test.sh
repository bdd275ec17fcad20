#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The headers and the library keep all that each release had, and scripts/abi
# tells a break from the growth that is allowed.
# test-timeout: 600

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

abi=$PERFMIRROR_SOURCE/scripts/abi

for release in "$PERFMIRROR_SOURCE"/selftests/releases/*/; do
	version=$(basename "$release")
	for part in uapi library prototype; do
		check "$version: $part" "$abi" check $part "$PERFMIRROR_SOURCE" "$release/$part.txt"
	done
done

# The rest plants changes in a copy, and compares that with the first release.
first=$PERFMIRROR_SOURCE/selftests/releases/0.1.0

fresh_copy()
{
	rm -rf copy
	mkdir -p copy/kmod
	cp -R "$PERFMIRROR_SOURCE/uapi" "$PERFMIRROR_SOURCE/user" copy
	cp -R "$PERFMIRROR_SOURCE/kmod/include" copy/kmod
}

# plant DIR SED_SCRIPT: edits the files below copy/DIR, of which some must change.
plant()
{
	before=$(find "copy/$1" -type f -exec cat {} + | cksum)
	find "copy/$1" -type f -exec sed -i -E -e "$2" {} +
	[ "$(find "copy/$1" -type f -exec cat {} + | cksum)" != "$before" ] ||
		not_ok "nothing to change for: $2"
}

# grow DIR STRUCT: adds a member at its end.
grow()
{
	plant "$1" "/^struct $2 \\{/,/^\\};/s/^\\};/__u64 planted; };/"
}

# compare PART: leaves the status and the report, on one line, in $verdict.
compare()
{
	"$abi" check "$1" copy "$first/$1.txt" >report 2>&1
	verdict="$?: $(tr '\n' ' ' <report)"
}

# finds NAME REGEX: the last comparison found a break, and reported REGEX.
finds()
{
	check_match "planted: $1" "^1: .*$2" "$verdict"
}

fresh_copy
grow uapi perfmirror_config
grow uapi perfmirror_remap
grow user/include perfmirror_stream_opts
grow user/include perfmirror_mmap_record
grow user/include perfmirror_record
plant uapi 's/(define PERFMIRROR_(ABI_VERSION|MAX_EVENTS))\s.*/\1 0x1000/'
plant uapi 's/^#define PERFMIRROR_IOC_MAGIC.*/&\n#define PERFMIRROR_PLANTED 1/'
plant user/include 's/PERFMIRROR_STEP_END = 0,/& PERFMIRROR_STEP_PLANTED = 99,/'
plant user/include 's/const void \*body;/& const struct perfmirror_planted *planted_body;/'
plant user/include 's/^const char \*perfmirror_version\(void\);/& int perfmirror_planted(void);/'
printf 'PLANTED {\nglobal:\n\tperfmirror_planted;\n};\n' >>copy/user/lib/libperfmirror.map
plant kmod 's/^struct perfmirror_type \{/& long planted;/'
for part in uapi library prototype; do
	compare $part
	check_match "growth passes: $part" "^0: " "$verdict"
done

fresh_copy
plant uapi 's/(IOC_FLUSH .*)0x46/\10x7f/'
plant uapi 's/(define PERFMIRROR_MAX_EVENTS)\s.*/\1 9/'
plant uapi 's/(define PERFMIRROR_MAX_RECORD_SIZE)\s.*/\1 131072/'
plant uapi '/define PERFMIRROR_F_HEAL/d'
plant uapi 's/SYNTH_UNMAP = 5/SYNTH_UNMAP = 99/'
plant uapi 's/^struct perfmirror_target \{/& __u32 planted;/'
plant uapi 's/__s64 time_offset/__u64 time_offset/'
grow uapi perfmirror_id
compare uapi
finds "an ioctl's number" 'IOC_FLUSH was 0xbe46, and is 0xbe7f'
finds "a lower limit" 'MAX_EVENTS was 0x20, and is 0x9'
finds "records too large for old buffers" 'MAX_RECORD_SIZE was'
finds "a flag removed" 'F_HEAL is gone'
finds "an enum's value" 'SYNTH_UNMAP was 5, and is 99'
finds "an offset" 'perfmirror_target \{ __u32 kind \} was 4, and is 8'
finds "a member's type" 'time_offset \} is gone'
finds "an array's element grows" 'size perfmirror_id was 16, and is 24'

fresh_copy
plant user/include 's/(define PERFMIRROR_PRINT_TOD).*/\1 128/'
plant user/include 's/DOUBT_GAP = 1 << 1/DOUBT_GAP = 1 << 20/'
plant user/include 's/^struct perfmirror_task_record \{/& __u64 planted;/'
plant user/include 's/__u64 first_malformed_at;/__u32 first_malformed_at;/'
grow user/include perfmirror_reader_info
grow user/include perfmirror_counter
plant user 's/^__u64 (perfmirror_stream_skipped\()/__u32 \1/'
plant user/lib '/^\sperfmirror_escape;$/d'
plant user/lib 's/^PERFMIRROR_0\.1 \{/PLANTED {/'
compare library
finds "a flag of the library" 'PRINT_TOD was 0x1, and is 0x80'
finds "an enum that no function takes" 'DOUBT_GAP was 2'
finds "a narrower member in a structure that also grew" 'first_malformed_at \} is gone'
finds "a function no longer exported" 'export perfmirror_escape is gone'
finds "a symbol's version" 'export perfmirror_version was PERFMIRROR_0.1, and is PLANTED'
finds "a function's type" 'function perfmirror_stream_skipped was'
finds "a member in front" 'perfmirror_task_record \{ [^}]* \} was 0, and is 8'
finds "a structure that may not grow" 'size perfmirror_counter was'

plant kmod 's/const char \*tracepoint;/const char *planted;/'
plant kmod 's/^bool perfmirror_watched\(/&int planted, /'
plant kmod 's/define module_perfmirror_type\(type/&, planted/'
compare prototype
finds "a member of the prototype API" 'tracepoint \} is gone'
finds "a function of it" 'function perfmirror_watched was'
finds "a macro of it" 'macro module_perfmirror_type was'

echo 'not C' >>copy/uapi/linux/perfmirror.h
compare uapi
check_match "a header that does not compile is an error" '^2: .*error' "$verdict"
tap_done
