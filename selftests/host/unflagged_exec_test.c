// SPDX-License-Identifier: GPL-2.0-only
/* maps and shared on files as Linux 3.8 wrote them, where an exec's COMM has no flag. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define JQ(command, filter) \
	output_of("perfmirror " command " --json -i " STORY " 2>/dev/null | jq -rs '" filter "'")
/* The files of a process, and any doubt besides the one that all these files have. */
#define MAPS(args)       \
	JQ("maps " args, \
	   ".[0] | [.mappings[].filename] + .doubts - [\"no_exact_maps\"] | join(\" \")")
#define SHARED JQ("shared", "map(.filenames + .pids | join(\" \")) | join(\", \")")
#define WARNINGS \
	output_of("perfmirror shared -i " STORY " 2>&1 | grep -c 'tell an exec from a change'")

/* A shell, and its child 11. */
static void tell_shell(bool no_exec_flag)
{
	struct perf_event_attr attr = usual_attr();

	attr.comm_exec = !no_exec_flag;
	story_begin_with(attr);
	if (no_exec_flag)
		tell_comm(LEADER(10), "sh");
	else
		tell_exec(10);
	tell_map(LEADER(10), 1, 2, "/sh");
	tell_map(LEADER(10), 2, 3, "/c.so");
	tell_fork(LEADER(11), LEADER(10));
}

TEST(a_program_of_that_name_shows_an_exec)
{
	tell_shell(true);
	tell_comm(LEADER(11), "env");
	tell_map(LEADER(11), 3, 4, "/env");
	tell_comm(LEADER(11), "a-name-that-is-");
	tell_map(LEADER(11), 4, 5, "/bin/a-name-that-is-long");
	tell_map(LEADER(11), 5, 6, "/c.so");
	EXPECT_TEXT("/bin/a-name-that-is-long /c.so\n", MAPS("-p 11"));
	EXPECT_TEXT("/env\n", MAPS("-p 11 --at 6"));
	EXPECT_TEXT("/sh /c.so\n", MAPS("-p 10"));
	EXPECT_TEXT("/c.so 10 11\n", SHARED);
	EXPECT_TEXT("0\nstatus 1", WARNINGS);
}

/* A script or a link has another name than the program. */
TEST(so_do_the_loader_and_the_vdso)
{
	tell_shell(true);
	tell_comm(LEADER(11), "script");
	tell_map(LEADER(11), 3, 4, "/perl");
	tell_map(LEADER(11), 4, 5, "/lib/ld-2.15.so");
	EXPECT_TEXT("/perl /lib/ld-2.15.so\n", MAPS("-p 11"));
	tell_comm(LEADER(11), "ls");
	tell_map(LEADER(11), 5, 6, "/busybox");
	tell_inode(LEADER(11), 6, 7, 0, 0, 0, "[vdso]");
	EXPECT_TEXT("/busybox [vdso]\n", MAPS("-p 11"));
	EXPECT_TEXT("\n", SHARED);
}

TEST(a_rename_keeps_the_mappings)
{
	tell_shell(true);
	tell_comm(LEADER(11), "worker");
	tell_fork(PAIR(11, 12), LEADER(11));
	EXPECT_TEXT("/sh /c.so\n", MAPS("-p 11"));
	EXPECT_TEXT("0\nstatus 1", WARNINGS);
}

TEST(what_could_be_either_is_in_doubt)
{
	tell_shell(true);
	tell_comm(LEADER(11), "worker");
	tell_map(LEADER(11), 3, 4, "/plugin");
	tell_fork(LEADER(12), LEADER(11));
	EXPECT_TEXT("/sh /c.so /plugin maybe_exec\n", MAPS("-p 11"));
	EXPECT_TEXT("/sh /c.so /plugin maybe_exec\n", MAPS("-p 12"));
	EXPECT_TEXT("1\n", WARNINGS);
}

TEST(with_the_flag_nothing_is_guessed)
{
	tell_shell(false);
	tell_comm(LEADER(11), "env");
	tell_map(LEADER(11), 3, 4, "/env");
	EXPECT_TEXT("/sh /c.so /env\n", MAPS("-p 11"));
}

TEST(repeated_records_make_no_other_process)
{
	tell_shell(true);
	tell_fork(LEADER(11), LEADER(10));
	for (int i = 0; i < 4; i++)
		tell_exit(LEADER(11));
	EXPECT_TEXT("/sh 10 11, /c.so 10 11\n", SHARED);
}

TEST_HARNESS_MAIN
