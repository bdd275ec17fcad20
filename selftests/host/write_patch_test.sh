#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The uapi that "make patch" writes for the examples, on the oldest kernel's header.

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

top=$PERFMIRROR_SOURCE
header=include/uapi/linux/perf_event.h
stock=$(find "$("$top/scripts/kernel" 6.1)/usr/src" -path "*/$header")
install -D -m 644 "$stock" linux/$header
install -D -m 644 "$stock" linux/tools/$header
mkdir linux/kernel
printf 'static void wake(int task)\n{\n\ttrace_sched_wakeup(task);\n}\n' >linux/kernel/wake.c
git -C linux init -q

# A declaration can span lines, stand beside comments, and have a macro for its number.
cat >mine.c <<'END'
#define MY_BIT 0x1f
/* PERFMIRROR_SAMPLE_BIT(commented, 30); */
PERFMIRROR_SAMPLE_BIT(mine,
		      MY_BIT); // the last one
PERFMIRROR_ATTR_FIELD(small, 130, u16, BOTH, "with, a comma");
PERFMIRROR_RECORD(mine, U32, half);
PERFMIRROR_INSERT(mine, SAMPLE, mine, .before = PERF_SAMPLE_REGS_USER) {}
PERFMIRROR_RECORD(pages, UNSIGNED, pages);
PERFMIRROR_INSERT(pages, MMAP2, small, .offset = 72) {}
PERFMIRROR_RAW(old, .number = 42, .attr_bit = 63);
END
"$top/scripts/write-patch" linux "$top"/kmod/examples/*.c mine.c >all.patch
check "git takes the patch" git -C linux apply ../all.patch
check "both copies are the same" cmp linux/$header linux/tools/$header
check_match "it names a site's function" '^- set_tag: in _perf_ioctl\(\)' "$(cat all.patch)"
check_match "and a tracepoint's" '^- wakes: beside trace_sched_wakeup\(\), in wake\(\) of kernel/wake.c' \
	"$(cat all.patch)"

cat >values.c <<END
#include <stddef.h>
#include <stdio.h>
#include "linux/$header"
int main(void)
{
	struct perf_event_attr attr = { .munmap = 1, .defer_output = 1, .old = 1 };

	printf("%llx %x %x %x %llx %x %zu %zu %zu %d %d %d %lx", ((__u64 *)&attr)[5], PERF_SAMPLE_TLS,
	       PERF_SAMPLE_NICE, (__u32)PERF_SAMPLE_MINE, (__u64)PERF_SAMPLE_MAX, PERF_FORMAT_TAG,
	       offsetof(struct perf_event_attr, small), offsetof(struct perf_event_attr, tls_offset),
	       sizeof(attr), PERF_ATTR_SIZE_VER8, PERF_RECORD_MUNMAP, PERF_RECORD_MAX,
	       PERF_EVENT_IOC_SET_TAG + attr.__reserved_1);
}
END
gcc -w -o values values.c
check_eq "the header has the prototypes' numbers" \
	"9000008000000000 10000000 20000000 80000000 100000000 100000 130 192 200 200 40 43 4008241e" \
	"$(./values)"

comments=$(sed -n 's/^[[:blank:]]*\*//p' linux/$header | tr -d ' \t\n')
while IFS='|' read -r what text; do
	check "the comments have $what" grep -qF "$text" <<<"$comments"
done <<'END'
a sample's last fields, by their bits|{u64tls_base;u64tls_word;}&&PERF_SAMPLE_TLS{s64nice;}&&PERF_SAMPLE_NICE};
one before another field|{u32half;}&&PERF_SAMPLE_MINE{u64abi;
the sample_id|&&PERF_SAMPLE_NICE{u64id;}&&PERF_SAMPLE_IDENTIFIER
a group's values|{u64tag;}&&PERF_FORMAT_TAG}cntr[nr];
a field before a name|{u64pages;}&&attr.small#atbyte72charfilename[];
a new record|header;u32pid;u32tid;u64addr;u64len;structsample_id
END

ends "a tree that has the patch needs none" 1 'nothing is to be added' \
	"$top/scripts/write-patch" linux "$top/kmod/examples/perfmirror_tls.c"
while IFS='|' read -r declaration message; do
	echo "PERFMIRROR_$declaration" >bad.c
	ends "$declaration is refused" 1 "$message" "$top/scripts/write-patch" linux bad.c
done <<'END'
SAMPLE_BIT(other, 21);|bit 21 for PERF_SAMPLE_OTHER is taken
ATTR_FLAG(other, 3, BOTH, "");|attr flag 3 for other is taken
ATTR_FIELD(other, 128, u8, BOTH, "");|goes on to 200
IOCTL(other, _IO('$', 7)) {}|PERF_EVENT_IOC_OTHER is taken
NEW_RECORD(other, 9, other);|PERF_RECORD_OTHER is taken
FORMAT_BIT(other, SOME_ENUM);|give a literal
END
ends "a folder that is no kernel tree" 1 'not a kernel source tree' "$top/scripts/write-patch" . mine.c
tap_done
