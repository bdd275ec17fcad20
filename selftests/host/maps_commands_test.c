// SPDX-License-Identifier: GPL-2.0-only
/* perfmirror maps and perfmirror shared, on made-up recordings. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define MAPS(args)	  output_of("perfmirror maps -i " STORY " " args " 2>/dev/null")
#define MAPS_ERRORS(args) output_of("perfmirror maps -i " STORY " " args " 2>&1 >/dev/null")
#define MAPS_JQ(args, filter) \
	output_of("perfmirror maps --json -i " STORY " " args " 2>/dev/null | jq -c '" filter "'")
#define SHARED_JQ(filter) \
	output_of("perfmirror shared --json -i " STORY " 2>/dev/null | jq -c '" filter "'")

#define NOT_EXACT                                                                              \
	"perfmirror: warning: not exact: recorded without --exact-maps, so munmap and mremap " \
	"were not seen\n"
#define LINE_OF_A "00001000-00003000 r-xp 00005000 08:01 97                                 /a\n"

/* Process 10 lives from second 2 to 7, and another with its pid from 9 on. */
static void tell_two_lives(void)
{
	story_begin();
	tell_exec(1);
	tell_exec(10);
	tell_inode(LEADER(10), 1, 3, 5, 'a', 1, "/a");
	tell_inode(LEADER(10), 4, 5, 4, 0, 0, "//anon");
	tell_fork(PAIR(10, 11), LEADER(10));
	tell_exit(LEADER(10));
	tell_exit(PAIR(10, 11));
	story.time += SEC;
	tell_fork(LEADER(10), LEADER(1));
	tell_map(LEADER(10), 1, 2, "/b");
}

TEST(maps_in_the_format_of_proc)
{
	tell_two_lives();
	EXPECT_TEXT(LINE_OF_A "00004000-00005000 r-xp 00000000 00:00 0 \n",
		    MAPS("--pid 10 --at 7"));
	EXPECT_TEXT(NOT_EXACT, MAPS_ERRORS("--pid 10 --at 7"));
	EXPECT_TEXT("{\"pid\":10,\"time\":\"3500000000\",\"exact\":false,"
		    "\"doubts\":[\"no_exact_maps\"],\"mappings\":[{\"start\":\"0x1000\","
		    "\"end\":\"0x3000\",\"perms\":\"r-xp\",\"offset\":\"0x5000\",\"maj\":8,"
		    "\"min\":1,\"ino\":\"97\",\"ino_generation\":\"1\",\"filename\":\"/a\"}]}\n",
		    MAPS("--pid 10 --at 3.5 --json"));
}

TEST(maps_picks_the_moment)
{
	tell_two_lives();
	EXPECT_TEXT("", MAPS("--pid 10 --at 2.999999999"));
	EXPECT_TEXT(LINE_OF_A, MAPS("--pid 10 --at 3.000000000:"));
	EXPECT_TEXT("[\"/b\"]\n", MAPS_JQ("--pid 10", "[.mappings[].filename]"));
	EXPECT_TEXT(
		"perfmirror: 2 processes had pid 10; this is the last, and --at picks another\n" NOT_EXACT,
		MAPS_ERRORS("--pid 10"));
}

TEST(maps_explains_a_missing_process)
{
	tell_two_lives();
	EXPECT_TEXT("perfmirror: the recording has no process 12\nstatus 1", MAPS_ERRORS("-p 12"));
	EXPECT_TEXT("perfmirror: 11 is a thread of process 10; ask for that\nstatus 1",
		    MAPS_ERRORS("-p 11"));
	EXPECT_TEXT("perfmirror: process 10 does not appear until after 1.500000000\nstatus 1",
		    MAPS_ERRORS("-p 10 --at 1.5"));
	EXPECT_TEXT("perfmirror: the recording of process 10 ends at 7.000000000, before "
		    "8.000000000\nstatus 1",
		    MAPS_ERRORS("-p 10 --at 8"));
}

TEST(maps_resolves_an_address)
{
	tell_two_lives();
	EXPECT_TEXT("0x2fff is at offset 0x6fff of /a\n" LINE_OF_A,
		    MAPS("-p 10 --at 4 --addr 2fff"));
	EXPECT_TEXT("status 1", MAPS("-p 10 --at 4 --addr 0x3000"));
	EXPECT_TEXT("[\"0x10\",\"/b\"]\n",
		    MAPS_JQ("-p 10 --addr 0x1010", "[.offset, .mapping.filename]"));
	EXPECT_TEXT("[null,\"\"]\n",
		    MAPS_JQ("-p 10 --at 4 --addr 0x4000", "[.offset, .mapping.filename]"));
	EXPECT_TEXT("null\n", MAPS_JQ("-p 10 --addr 0", ".mapping"));
}

TEST(maps_refuses_bad_values)
{
	static const char *const bad[] = {
		"",
		"-p 0",
		"-p 1,2",
		"-p 1 --at -1",
		"-p 1 --at 1ms",
		"-p 1 --addr -1",
		"-p 1 --addr 0xg",
		"-p 1 --at 1.0123456789",
		"-p 1 extra",
		"-p 1 --at 99999999999999999999",
	};

	tell_two_lives();
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_TEXT("status 2",
			    output_of(
				    format("perfmirror maps -i " STORY " %s 2>/dev/null", bad[i])));
}

TEST(names_stay_text)
{
	story_begin();
	tell_map(LEADER(10), 1, 2, "/a\n\033\"\xff");
	tell_map(LEADER(20), 1, 2, "/a\n\033\"\xff");
	EXPECT_NE(NULL, strstr(MAPS("-p 10"), " /a\\x0a\\x1b\"\\xff\n"));
	EXPECT_NE(NULL, strstr(output_of("perfmirror shared -i " STORY), " /a\\x0a\\x1b\"\\xff\n"));
	EXPECT_TEXT("\"2f610a1b22ff\"\n", MAPS_JQ("-p 10", ".mappings[].filename_hex"));
	EXPECT_TEXT("[\"2f610a1b22ff\"]\n", SHARED_JQ(".filenames_hex"));
}

TEST(shared_goes_by_inode_and_range)
{
	story_begin();
	tell_inode(LEADER(10), 1, 5, 0, 7, 1, "/name");
	tell_inode(LEADER(10), 5, 9, 2, 7, 1, "/name");
	tell_inode(LEADER(20), 1, 5, 3, 7, 1, "/link");
	tell_inode(LEADER(30), 1, 2, 4, 7, 1, "/name");
	tell_inode(LEADER(40), 1, 9, 0, 7, 2, "/name");
	tell_inode(LEADER(50), 1, 9, 0, 8, 1, "/name");
	tell_inode(LEADER(40), 1, 2, 0, 0, 0, "//anon");
	tell_inode(LEADER(50), 1, 2, 0, 0, 0, "//anon");
	EXPECT_TEXT("device 08:01 inode 7 generation 1\n  /link\n  /name\n"
		    "    00003000-00004000 2 processes: 10 20\n"
		    "    00004000-00005000 3 processes: 10 20 30\n"
		    "    00005000-00006000 2 processes: 10 20\n",
		    output_of("perfmirror shared -i " STORY " 2>&1"));
}

TEST(shared_counts_processes)
{
	story_begin();
	tell_map(LEADER(10), 1, 2, "/a");
	tell_map(PAIR(10, 11), 2, 3, "/a");
	tell_fork(LEADER(20), LEADER(10));
	tell_exec(20);
	EXPECT_TEXT("", SHARED_JQ(".pids"));
	tell_fork(LEADER(30), LEADER(10));
	tell_exit(LEADER(30));
	tell_fork(LEADER(30), LEADER(10));
	EXPECT_TEXT("[10,30,30]\n", SHARED_JQ(".pids"));
}

TEST(shared_with_what_perf_leaves_out)
{
	story_begin();
	story.timeless = true;
	tell_inode(LEADER(10), 1, 2, 0, 7, 0, "/a");
	story.timeless = false;
	for (__u32 pid = 20; pid <= 30; pid += 10) {
		const __u64 task = LEADER(pid);

		tell_inode(task, 1, 2, 0, 7, pid, "/a");
		tell(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, task, WORDS(task, 0, PAGE, 0),
		     "/old");
		tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID,
		     task, WORDS(task, 0, PAGE, 0, PAIR(2, 0xcdab), 0, 0, 0), format("/%u", pid));
	}
	EXPECT_TEXT("[\"inode\",\"20\",[\"/a\"],[10,20]]\n"
		    "[\"name\",null,[\"/old\"],[20,30]]\n"
		    "[\"build_id\",\"abcd\",[\"/20\",\"/30\"],[20,30]]\n",
		    SHARED_JQ("[.identity, .ino_generation // .build_id, .filenames, .pids]"));
}

#define SHARED_ERRORS output_of("perfmirror shared -i " STORY " 2>&1 >/dev/null")
#define MAY_JOIN                                                                                \
	"perfmirror: warning: the records lack file ids, so a file marked as uncertain may be " \
	"several, if it is on btrfs or overlayfs\n"
#define MAY_SPLIT                                                                              \
	"perfmirror: warning: the records lack file ids, so what is shared between overlayfs " \
	"mounts, as by containers, may be missing\n"

/* Inode 7, on the device 0:@min. */
static void tell_major_0(__u32 pid, __u32 min, __u64 generation, const char *name)
{
	tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, LEADER(pid),
	     WORDS(LEADER(pid), PAGE, PAGE, 0, PAIR(0, min), 7, generation,
		   PAIR(PROT_READ, MAP_PRIVATE)),
	     name);
}

TEST(shared_goes_by_file_ids)
{
	story_begin();
	for (__u32 pid = 10; pid <= 30; pid += 10) {
		tell_major_0(pid, 35, 8, "/btrfs");
		tell_items(LEADER(pid), WORDS(FILE_ID(0, 35, 7, 8, pid == 20 ? 257 : 256)));
	}
	tell_fork(LEADER(21), LEADER(20));
	tell_major_0(40, 41, 0, "/box");
	tell_items(LEADER(40), WORDS(FILE_ID(8, 1, 9, 1, 0)));
	tell_inode(LEADER(50), 1, 2, 0, 9, 1, "/layer");
	EXPECT_TEXT("device 00:23 inode 7 generation 8 subvolume 256\n  /btrfs\n"
		    "    00000000-00001000 2 processes: 10 30\n"
		    "device 00:23 inode 7 generation 8 subvolume 257\n  /btrfs\n"
		    "    00000000-00001000 2 processes: 20 21\n"
		    "device 08:01 inode 9 generation 1\n  /box\n  /layer\n"
		    "    00000000-00001000 2 processes: 40 50\n",
		    output_of("perfmirror shared -i " STORY " 2>&1"));
	EXPECT_TEXT("\"256\"\n\"257\"\nnull\n", SHARED_JQ(".subvolume"));
	EXPECT_TEXT("\"257\"\n", MAPS_JQ("-p 21", ".mappings[].file_id.subvolume"));
}

TEST(shared_warns_without_file_ids)
{
	story_begin();
	tell_major_0(10, 1, 0, "/memfd:x (deleted)");
	tell_major_0(20, 1, 0, "/memfd:x (deleted)");
	tell_major_0(10, 35, 8, "/one/a");
	EXPECT_TEXT("", SHARED_ERRORS);
	tell_major_0(20, 35, 8, "/two/a");
	EXPECT_TEXT(MAY_JOIN, SHARED_ERRORS);
	EXPECT_TEXT("null\ntrue\n", SHARED_JQ(".uncertain"));
	tell_major_0(30, 41, 0, "/box");
	EXPECT_TEXT(MAY_JOIN MAY_SPLIT, SHARED_ERRORS);
}

#define DUMP(args) output_of("perfmirror dump -i " STORY " " args)

TEST(dump_joins_a_companion_to_its_record)
{
	story_begin();
	tell_major_0(10, 41, 0, "/box");
	/* An item of a later release, and a file id that has grown. */
	tell_items(LEADER(10), WORDS(PAIR(99, 3), 0x616263, PAIR(PERFMIRROR_ITEM_FILE_ID, 36),
				     PAIR(0, 35), 257, 8, 256, 1));
	tell_map(LEADER(10), 2, 3, "/a");
	EXPECT_TEXT("[0x1000(0x1000) @ 0 00:29 7 0 file 00:23 257 8 subvolume 256]: r--p /box\n",
		    DUMP("--type COMPANION | sed 's,.*MMAP2 10/10: ,,'"));
	EXPECT_TEXT("{\"maj\":0,\"min\":35,\"ino\":\"257\",\"ino_generation\":\"8\","
		    "\"subvolume\":\"256\"}\nnull\n",
		    DUMP("--json | jq -c .file_id"));
	EXPECT_TEXT("[3,{\"COMPANION\":1,\"MMAP2\":2}]\n",
		    DUMP("--json --stats | jq -c '[.records, .types]'"));
}

/* Over the ends of the reader's buffer, and of a pipe's. */
TEST(dump_joins_every_companion)
{
	story_begin();
	for (int i = 0; i < 5000; i++) {
		tell_major_0(10, 41, i, format("/%*d", i % 50, i));
		tell_items(LEADER(10), WORDS(FILE_ID(8, 1, i, 0, 0)));
	}
	EXPECT_TEXT("5000\n", DUMP("| grep -c ' \\([0-9]*\\) file 08:01 \\1 0]: r--p / *\\1$'"));
}

TEST(a_companion_of_another_record_is_not_joined)
{
	story_begin();
	tell_major_0(10, 41, 0, "/box");
	tell_items(LEADER(20), WORDS(FILE_ID(8, 1, 9, 1, 0)));
	tell_major_0(10, 41, 0, "/box");
	story.time += SEC;
	tell_items(LEADER(10), WORDS(FILE_ID(8, 1, 10, 1, 0)));
	EXPECT_TEXT("MMAP2 null\nCOMPANION 9\nMMAP2 null\nCOMPANION 10\n",
		    DUMP("--json | jq -r '\"\\(.type) \\(.file_id.ino)\"'"));
}

TEST(a_damaged_companion_leaves_its_record)
{
	story_begin();
	tell_map(LEADER(10), 1, 2, "/a");
	tell_items(LEADER(10), WORDS(PAIR(PERFMIRROR_ITEM_FILE_ID, 32), 0));
	tell_map(LEADER(10), 1, 2, "/b");
	tell_items(LEADER(10), WORDS(PAIR(PERFMIRROR_ITEM_FILE_ID, 8), 0));
	tell_map(LEADER(10), 1, 2, "/c");
	tell_items(LEADER(10), WORDS(PAIR(99, ~0U)));
	EXPECT_TEXT("3\n", DUMP("2>/dev/null | grep -c '1]: r-xp /[abc]$'"));
	EXPECT_TEXT("status 1", DUMP(">/dev/null 2>&1"));
}

TEST_HARNESS_MAIN
