// SPDX-License-Identifier: GPL-2.0-only
/* A file does not say how large its machine's pages were, and no reader may need to know. */
#include <kselftest_harness.h>

#include "maps_story.h"

FIXTURE(pages){};

FIXTURE_VARIANT(pages)
{
	__u64 size;
};

FIXTURE_VARIANT_ADD(pages, of_4_kib){ 4 << 10 };
FIXTURE_VARIANT_ADD(pages, of_16_kib){ 16 << 10 };
FIXTURE_VARIANT_ADD(pages, of_64_kib){ 64 << 10 };

/* Process 10 maps pages 5 to 8 of a file and unmaps the second. Process 20 maps 8 and 9. */
FIXTURE_SETUP(pages)
{
	const __u64 n = variant->size / PAGE;

	story_begin();
	tell_inode(LEADER(10), 1 * n, 5 * n, 5 * n, 'a', 1, "/a");
	tell_unmap(LEADER(10), 2 * n, 3 * n);
	tell_inode(LEADER(20), 9 * n, 11 * n, 8 * n, 'a', 1, "/a");
}

FIXTURE_TEARDOWN(pages)
{
}

TEST_F(pages, maps)
{
	const __u64 page = variant->size;

	EXPECT_TEXT(format("%#llx %#llx %#llx\n%#llx %#llx %#llx\n", page, 2 * page, 5 * page,
			   3 * page, 5 * page, 7 * page),
		    output_of("perfmirror maps --json -p 10 -i " STORY " 2>/dev/null | jq -r "
			      "'.mappings[] | [.start, .end, .offset] | join(\" \")'"));
}

TEST_F(pages, the_bytes_on_both_sides_of_a_boundary)
{
	const char *const resolve = "perfmirror maps -p 10 -i " STORY " 2>/dev/null --addr";
	const __u64 page = variant->size;

	EXPECT_TEXT(format("%#llx is at offset %#llx of /a\n", 2 * page - 1, 6 * page - 1),
		    output_of(format("%s %#llx | head -n 1", resolve, 2 * page - 1)));
	EXPECT_TEXT("status 1", output_of(format("%s %#llx", resolve, 2 * page)));
	EXPECT_TEXT("status 1", output_of(format("%s %#llx", resolve, 3 * page - 1)));
}

TEST_F(pages, shared)
{
	const __u64 page = variant->size;

	EXPECT_TEXT(format("device 08:01 inode 97 generation 1\n  /a\n"
			   "    %08llx-%08llx 2 processes: 10 20\n",
			   8 * page, 9 * page),
		    output_of("perfmirror shared -i " STORY " 2>/dev/null"));
}

TEST_HARNESS_MAIN
