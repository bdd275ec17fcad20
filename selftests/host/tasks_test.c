// SPDX-License-Identifier: GPL-2.0-only
/* dump, tree and maps agree on which tasks there are. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define RUN(command) "perfmirror " command " -i " STORY " 2>/dev/null"
#define TREE(filter) output_of(RUN("tree --json") " | jq -cs '" filter "'")
/* The name that dump gives the thread of each record of a type. */
#define NAMES(type) output_of(RUN("dump --type " type) " | awk '{ print $1 }' | xargs")

TEST(a_fork_without_a_time_of_its_own_describes_a_task)
{
	story_begin();
	tell_exec(10);
	tell_map(LEADER(10), 1, 2, "/a");
	tell(PERF_RECORD_FORK, 0, LEADER(10), WORDS(PAIR(11, 10), PAIR(11, 10), 0), NULL);
	tell_map(LEADER(11), 2, 3, "/b");
	EXPECT_TEXT("[\"/b\"]\n",
		    output_of(RUN("maps -p 11 --json") " | jq -c '[.mappings[].filename]'"));
	EXPECT_TEXT("[11,null,false]\n", TREE(".[1] | [.pid, .comm, .start_seen]"));
	EXPECT_TEXT("x :11\n", NAMES("MMAP2"));
}

TEST(a_reused_tid_leaves_its_process)
{
	story_begin();
	tell_exec(10);
	tell_fork(PAIR(10, 11), LEADER(10));
	tell_lost();
	tell_exec(20);
	tell_fork(PAIR(20, 11), LEADER(20));
	tell_exit(LEADER(10));
	tell_exit(LEADER(20));
	EXPECT_TEXT("[[10,true],[20,false]]\n", TREE("map([.pid, .end_seen])"));
}

TEST(a_name_lasts_until_the_end_of_its_process)
{
	story_begin();
	tell_exec(10);
	tell_fork(LEADER(11), LEADER(10));
	tell_exit(LEADER(11));
	tell_synth(PERFMIRROR_SYNTH_PROCESS_END, LEADER(11), 0, 0);
	tell_map(LEADER(11), 1, 2, "/a");
	EXPECT_TEXT("x x :11\n", NAMES("EXIT,PROCESS_END,MMAP2"));
}

TEST_HARNESS_MAIN
