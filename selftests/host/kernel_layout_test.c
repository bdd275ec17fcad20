// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's maps, from made-up copies of /proc/kallsyms and /proc/modules. */
#include <kselftest_harness.h>

#include "symbols/kernel_layout.h"
#include "system.h"

/* Each map's name and the low halves of its addresses. */
static const char *maps_of(const char *kallsyms, const char *modules)
{
	struct kernel_map_list maps = {};
	struct kernel_map image;
	const char *text = "";

	shell("rm -f kallsyms modules");
	create_file("kallsyms", kallsyms, strlen(kallsyms));
	create_file("modules", modules, strlen(modules));
	if (!perfmirror__find_kernel_image("kallsyms", &image))
		return "hidden";
	must(perfmirror__list_kernel_maps("modules", &image, &maps));
	for (size_t i = 0; i < maps.count; i++)
		text = format("%s%s %x-%x ", text, maps.at[i].name, (__u32)maps.at[i].start,
			      (__u32)maps.at[i].end);
	free(maps.at);
	return text;
}

TEST(a_module_ends_where_the_next_begins)
{
	EXPECT_STREQ("[kernel.kallsyms]_text a5000000-c0000000 "
		     "[a] c0400000-c0402000 [b] c0402000-c0403000 [c] c0500000-c0508000 ",
		     maps_of("ffffffffa5000000 T _stext\nffffffffa5000000 T _text\n",
			     "b 4096 0 - Live 0xffffffffc0402000 (OE)\n"
			     "c 32768 0 - Live 0xffffffffc0500000\n"
			     "a 65536 1 b, Live 0xffffffffc0400000\n"));
}

TEST(without_randomize_base_modules_begin_earlier)
{
	EXPECT_STREQ("[kernel.kallsyms]_text 81000000-a0000000 [a] a0200000-a0201000 ",
		     maps_of("ffffffff81000000 T _text\n", "a 4096 0 - Live 0xffffffffa0200000\n"));
}

TEST(on_arm64_the_image_is_not_aligned_and_has_modules_on_both_sides)
{
	EXPECT_STREQ("[kernel.kallsyms]_text 3fe00000-5fe00000 ",
		     maps_of("ffffb2103fe00000 T _text\nffffb2103fe10000 T _stext\n", ""));
	EXPECT_STREQ("[kernel.kallsyms]_text 3fe00000-43000000 "
		     "[a] 3fdf0000-3fe00000 [b] 43000000-43010000 ",
		     maps_of("ffffb2103fe00000 T _text\n",
			     "b 65536 0 - Live 0xffffb21043000000\n"
			     "a 196608 0 - Live 0xffffb2103fdf0000\n"));
}

TEST(without_text_the_image_starts_at_stext)
{
	EXPECT_STREQ("[kernel.kallsyms]_stext 80010000-a0010000 ",
		     maps_of("ffff800080010000 T _stext\nffff800080010000 t gic_handle_irq\n"
			     "ffff800080010100 t next\n",
			     ""));
	EXPECT_STREQ("hidden", maps_of("0000000000000000 T _stext\n", ""));
}

static __u64 end_with_iomem(__u64 start, const char *iomem)
{
	struct kernel_map image = { .start = start, .end = 1 };

	shell("rm -f iomem");
	create_file("iomem", iomem, strlen(iomem));
	perfmirror__bound_kernel_image("iomem", &image);
	return image.end;
}

TEST(on_arm64_the_image_ends_with_its_code_since_bpf_programs_follow)
{
	const char *iomem = "40000000-7fffffff : System RAM\n"
			    "  40210000-4180ffff : Kernel code\n"
			    "  41f00000-4230ffff : Kernel data\n";

	EXPECT_EQ(0xffff800081610000, end_with_iomem(0xffff800080010000, iomem));
	EXPECT_EQ(1, end_with_iomem(0xffff800080010000, "  00000000-00000000 : Kernel code\n"));
	EXPECT_EQ(1, end_with_iomem(0xffffffff81000000, iomem));
}

TEST(hidden_addresses)
{
	struct kernel_map image;

	EXPECT_STREQ("hidden", maps_of("0000000000000000 T _text\n", ""));
	EXPECT_STREQ("hidden", maps_of("", ""));
	EXPECT_FALSE(perfmirror__find_kernel_image("missing", &image));
	EXPECT_STREQ("[kernel.kallsyms]_text 81000000-c0000000 ",
		     maps_of("ffffffff81000000 T _text\n", "a 4096 0 - Live 0x0000000000000000\n"));
}

TEST_HARNESS_MAIN
