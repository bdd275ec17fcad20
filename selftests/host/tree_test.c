// SPDX-License-Identifier: GPL-2.0-only
/* tree and timeline, and what dump, maps and shared say of execs and containers. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define RUN(command, args)  "perfmirror " command " -i " STORY " " args
#define TREE(args)	    output_of(RUN("tree", args) " 2>/dev/null")
#define ERRORS(command)	    output_of(RUN(command, "") " 2>&1 >/dev/null")
#define JQ(command, filter) output_of(RUN(command, "--json") " 2>/dev/null | jq -cs '" filter "'")

#define HEADING "     START   DURATION        CPU   MEMORY STATUS      PID  COMMAND\n"
#define MIB	(1 << 20)

/* @argv is a literal, with a NUL between two arguments. */
#define tell_arguments(pid, flags, argv) tell_exec_record(pid, flags, argv, sizeof(argv))

static void tell_exec_record(__u32 pid, __u32 flags, const char *argv, size_t size)
{
	static const char paths[] = "/bin/x\0/work";
	const struct perfmirror_exec exec = {
		.flags = flags,
		.uid = 1000,
		.ns_pid = 1,
		.path_offset = sizeof(exec),
		.cwd_offset = sizeof(exec) + strlen(paths) + 1,
		.argv_offset = sizeof(exec) + sizeof(paths),
		.argv_size = size,
		.path_root = PERFMIRROR_ROOT_TASK,
		.cwd_root = PERFMIRROR_ROOT_OUTSIDE,
	};
	__u64 words[48] = { PERFMIRROR_SYNTH_EXEC, ID, LEADER(pid),
			    PAIR(story.cpu, exec.argv_offset + size) };

	tell_exec(pid);
	story.time -= SEC;
	words[4] = story_time();
	memcpy(mempcpy(mempcpy(words + 5, &exec, sizeof(exec)), paths, sizeof(paths)), argv, size);
	tell(PERFMIRROR_RECORD_SYNTH, 0, LEADER(pid), words,
	     5 * sizeof(words[0]) + (exec.argv_offset + size + 7) / 8 * 8, NULL);
}

static void tell_end(__u32 pid, __u32 status)
{
	tell_exit(LEADER(pid));
	tell_items(LEADER(pid), WORDS(PAIR(PERFMIRROR_ITEM_EXIT_STATUS, 32), status, SEC / 2,
				      300 * MIB, 3 * MIB));
}

static void tell_switch(__u64 task, bool out)
{
	tell(PERF_RECORD_SWITCH, out ? PERF_RECORD_MISC_SWITCH_OUT : 0, task, &(__u64){ 0 }, 0,
	     NULL);
}

/* make runs two compilers at once, and then links. The first compiler fails. */
static void tell_build(void)
{
	story_begin();
	tell_arguments(10, 0, "make\0-j2");
	tell_fork(LEADER(11), LEADER(10));
	tell_fork(LEADER(12), LEADER(10));
	tell_arguments(11, 0, "/usr/bin/cc\0a b.c\0");
	tell_end(11, W_EXITCODE(1, 0));
	tell_arguments(12, 0, "cc\0b.c");
	tell_end(12, 0);
	tell_fork(LEADER(13), LEADER(10));
	tell_end(13, SIGSEGV | WCOREFLAG);
	tell_end(10, 0);
}

TEST(tree_of_a_build)
{
	tell_build();
	EXPECT_TEXT(
		HEADING
		"  0.000000   9.000000   0.500000     3.0M exit 0       10  make -j2\n"
		"  1.000000   3.000000   0.500000     3.0M exit 1       11    FAILED: /usr/bin/cc \"a b.c\" \"\"\n"
		"  2.000000   4.000000   0.500000     3.0M exit 0       12    cc b.c\n"
		"  7.000000   1.000000   0.500000     3.0M SIGSEGV (core)      13    FAILED: x\n",
		TREE(""));
	EXPECT_TEXT("", ERRORS("tree"));
	EXPECT_TEXT("{\"id\":1,\"parent\":0,\"depth\":1,\"run\":1,\"pid\":11,\"comm\":\"x\","
		    "\"start\":\"2000000000\",\"duration\":\"3000000000\",\"path\":\"/bin/x\","
		    "\"path_root\":\"task\",\"uid\":1000,\"ns_pid\":1,\"cwd\":\"/work\","
		    "\"cwd_root\":\"outside\",\"argv\":[\"/usr/bin/cc\",\"a b.c\",\"\"],"
		    "\"argv_cut\":false,\"cpu_time\":\"500000000\",\"exit_code\":1,\"failed\":true,"
		    "\"max_rss\":\"3145728\",\"start_seen\":true,\"end_seen\":true,"
		    "\"records_lost\":false,\"longest_chain\":false}\n",
		    JQ("tree", ".[1]"));
	EXPECT_TEXT("[11,true]\n", JQ("tree", ".[3] | [.signal, .core]"));
	EXPECT_TEXT("[10,12,13]\n", JQ("tree", "map(select(.longest_chain).pid)"));
}

TEST(choosing_processes)
{
	tell_build();
	EXPECT_TEXT("[10,12]\n", JQ("tree --min-time 3001ms", "map(.pid)"));
	EXPECT_TEXT("[10,11,12]\n", JQ("tree --min-time 3", "map(.pid)"));
	EXPECT_TEXT("[11,13]\n", JQ("tree --pid 13,11", "map(.pid)"));
	EXPECT_TEXT("perfmirror: the file has no process 14\nstatus 1", ERRORS("tree --pid 14"));
	EXPECT_TEXT("status 2", TREE("--min-time soon"));
}

TEST(a_reused_pid_is_another_process)
{
	story_begin();
	tell_exec(10);
	for (int i = 0; i < 2; i++) {
		tell_fork(LEADER(11), LEADER(10));
		tell_fork(LEADER(12 + i), LEADER(11));
		tell_exit(LEADER(11));
	}
	EXPECT_TEXT("[[10,null,false],[11,0,true],[12,1,false],[11,0,true],[13,3,false]]\n",
		    JQ("tree", "map([.pid, .parent, .end_seen])"));
	EXPECT_TEXT(
		"5\n",
		output_of(RUN("timeline",
			      "-o t.json") " && jq '[.traceEvents[] | "
					   "select(.ph == \"X\").pid] | unique | length' t.json"));
}

TEST(a_process_lives_until_its_last_thread_ends)
{
	story_begin();
	tell_exec(10);
	tell_fork(PAIR(10, 11), LEADER(10));
	tell_exit(LEADER(10));
	tell_exit(PAIR(10, 11));
	tell_exec(20);
	EXPECT_TEXT("[\"3000000000\",true]\n", JQ("tree", ".[0] | [.duration, .end_seen]"));
}

TEST(memory_that_may_be_the_parents_is_marked)
{
	story_begin();
	tell_exit(LEADER(10));
	tell_items(LEADER(10), WORDS(PAIR(PERFMIRROR_ITEM_EXIT_STATUS, 24), 0, SEC, 300 * MIB));
	tell_end(11, 0);
	EXPECT_TEXT(" <300.0M\n    3.0M\n", TREE("| tail -n 2 | cut -c 34-41"));
	EXPECT_TEXT("[[\"314572800\",true],[\"3145728\",null]]\n",
		    JQ("tree", "map([.max_rss, .max_rss_is_bound])"));
	EXPECT_TEXT("[[\"314572800\",null],[\"314572800\",\"3145728\"]]\n",
		    JQ("dump", "map([.max_rss, .program_max_rss])"));
}

TEST(repeated_records_make_no_other_process)
{
	story_begin();
	tell_exec(10);
	for (int i = 0; i < 2; i++)
		tell_fork(LEADER(11), LEADER(10));
	for (int i = 0; i < 4; i++)
		tell_exit(LEADER(11));
	/* Nothing has told of this thread, nor of its process. */
	for (int i = 0; i < 4; i++)
		tell_exit(PAIR(20, 21 - i % 2));
	EXPECT_TEXT("[[10,\"x\",10,false],[11,\"x\",2,true],[20,null,3,true]]\n",
		    JQ("tree", "map([.pid, .comm, (.duration | tonumber / 1e9), .end_seen])"));
}

TEST(after_a_loss_an_exit_can_be_of_another_process)
{
	story_begin();
	tell_exec(10);
	tell_exit(LEADER(10));
	tell_lost();
	tell_exit(LEADER(10));
	EXPECT_TEXT("[10,10]\n", JQ("tree", "map(.pid)"));
}

/* Old kernels write its EXIT after the COMM, and newer ones before. */
TEST(a_setuid_exec_makes_no_other_process)
{
	story_begin();
	tell_comm(LEADER(10), "su");
	tell_exit(LEADER(10));
	tell_map(LEADER(10), 1, 2, "/su");
	tell_exit(LEADER(10));
	tell_exit(LEADER(11));
	tell_exec(11);
	tell_exit(LEADER(11));
	EXPECT_TEXT("[\"su\",\"x\"]\n", JQ("tree", "map(.comm)"));
	EXPECT_TEXT("\"3000000000\"\n", JQ("tree", ".[0].duration"));
}

TEST(holes_are_told)
{
	story_begin();
	tell_exec(10);
	tell_fork(LEADER(11), LEADER(10));
	tell_exit(LEADER(11));
	tell_fork(LEADER(11), LEADER(10));
	tell_lost();
	tell_fork(LEADER(11), LEADER(10));
	EXPECT_TEXT("[[true,false],[false,true],[true,false],[false,false]]\n",
		    JQ("tree", "map([.records_lost, .end_seen])"));
	EXPECT_TEXT("perfmirror: warning: 3 records lost; processes may be missing, or have wrong "
		    "names and times\n",
		    ERRORS("tree"));
	EXPECT_TEXT("perfmirror: warning: the file has 2 runs, and nothing is known of the time "
		    "between them\n",
		    output_of("cat " STORY " " STORY " | perfmirror tree -i - 2>&1 | grep runs"));
}

TEST(switches_give_cpu_time_and_slices)
{
	story_begin();
	tell_exec(10);
	tell_switch(LEADER(10), true);
	story.time += 5 * SEC;
	tell_switch(LEADER(10), false);
	story.time += SEC;
	tell_exit(LEADER(10));
	EXPECT_TEXT("\"3000000000\"\n", JQ("tree", ".[0].cpu_time"));
	EXPECT_TEXT(
		"[[1000000,1000000],[8000000,2000000]]\n",
		output_of(RUN(
			"timeline",
			"-o t.json") " && jq -c '.traceEvents | "
				     "map(select(.cat == \"cpu\") | [.ts + 0, .dur + 0])' t.json"));
}

#define XPATH(query) \
	output_of(RUN("timeline", "-o t.svg") " && xmllint --xpath '" query "' t.svg | tr -d '\\n'")
#define SVG(tag) "//*[local-name()=\"" tag "\"]"

TEST(svg_has_a_bar_for_each_process)
{
	tell_build();
	EXPECT_TEXT("4", XPATH("count(" SVG("g") ")"));
	EXPECT_TEXT("3", XPATH("count(" SVG("rect") "[contains(@class, \"chain\")])"));
	EXPECT_TEXT("2", XPATH("count(" SVG("rect") "[contains(@class, \"failed\")])"));
	/* Nine seconds take 936 pixels. */
	EXPECT_TEXT("116.0 312.0",
		    XPATH("concat(" SVG("g") "[2]/*[2]/@x, \" \", " SVG("g") "[2]/*[2]/@width)"));
	EXPECT_TEXT("status 2", output_of(RUN("timeline", "-o t.png 2>/dev/null")));
}

#define ODD_ARGUMENTS "</text><script>&\0\x1b[2J\n\xff\xef\xbf\xbf"

TEST(arguments_stay_text)
{
	story_begin();
	tell_arguments(10, 0, ODD_ARGUMENTS);
	EXPECT_TEXT("</text><script>& \\x1b[2J\\x0a\\xff\xef\xbf\xbf (end not seen)\n",
		    TREE("| tail -n 1 | cut -c 60-"));
	EXPECT_TEXT("</text><script>& \\x1b[2J\\x0a\\xff\\xef\\xbf\\xbf0.000 s, pid 10",
		    XPATH("string(" SVG("title") ")"));
	EXPECT_TEXT("\"3c2f746578743e3c7363726970743e26001b5b324a0affefbfbf00\"\n",
		    output_of(RUN("timeline",
				  "-o t.json") " && jq '.traceEvents[-1].args.argv_hex' t.json"));
}

TEST(cut_and_hidden_arguments)
{
	story_begin();
	tell_exec_record(10, PERFMIRROR_EXEC_ARGV_CUT, "sh\0-c", 4);
	tell_exec_record(20, PERFMIRROR_EXEC_HIDDEN, "", 0);
	EXPECT_TEXT(
		"sh - (arguments cut) (end not seen)\n/bin/x (arguments hidden) (end not seen)\n",
		TREE("| tail -n 2 | cut -c 60-"));
	EXPECT_TEXT("path: \"/bin/x\" uid: 1000 ns_pid: 1 cwd: \"/work\" (outside the root) "
		    "argv: [\"sh\", \"-\"] cut\npath: \"/bin/x\" uid: 1000 ns_pid: 1 hidden\n",
		    output_of(RUN("dump", "--type EXEC") " | grep -o path.*"));
}

TEST(an_exec_that_points_outside_itself_is_malformed)
{
	story_begin();
	tell(PERFMIRROR_RECORD_SYNTH, 0, LEADER(10),
	     WORDS(PERFMIRROR_SYNTH_EXEC, ID, LEADER(10), PAIR(0, 48), 1, 0, PAIR(0, 40),
		   PAIR(40, 40), PAIR(9, 0), 0, 0),
	     NULL);
	EXPECT_TEXT("1\n", output_of(RUN("dump", "") " 2>&1 | grep -c malformed"));
}

#define CONTAINER(cgroup, mnt_ns) PAIR(PERFMIRROR_ITEM_CONTAINER, 16), cgroup, mnt_ns
#define ROOT(kind, ino) \
	PAIR(PERFMIRROR_ITEM_ROOT, 24), PAIR(PERFMIRROR_ROOT_##kind, 8), PAIR(1, 0), ino

TEST(containers_in_maps_and_shared)
{
	story_begin();
	tell(PERF_RECORD_CGROUP, 0, LEADER(1), WORDS(7), "/box\n");
	tell_map(LEADER(10), 1, 2, "/a");
	tell_items(LEADER(10), WORDS(CONTAINER(7, 100), ROOT(READER, 2)));
	tell_map(LEADER(10), 2, 3, "/b");
	tell_items(LEADER(10), WORDS(CONTAINER(7, 100), ROOT(TASK, 55)));
	tell_fork(LEADER(11), LEADER(10));
	tell_exit(LEADER(11));
	tell_fork(LEADER(11), LEADER(10));
	tell_exit(LEADER(11));
	tell_items(LEADER(11), WORDS(CONTAINER(8, 0)));

	EXPECT_TEXT("# mnt:[100], cgroup /box\\x0a\n"
		    "# paths from the recorder's root, device 08:01 inode 2:\n"
		    "# paths from the process's root, device 08:01 inode 55:\n",
		    output_of(RUN("maps", "-p 10") " 2>/dev/null | grep '^#'"));
	EXPECT_TEXT(
		"[\"/box\\n\",\"7\",\"100\",{\"kind\":\"task\",\"maj\":8,\"min\":1,\"ino\":\"55\"}]\n",
		JQ("maps -p 10", ".[0] | [.cgroup, .cgroup_id, .mnt_ns, .mappings[1].root]"));
	EXPECT_TEXT(
		"      10 11: mnt:[100], cgroup /box\\x0a\n      11: mnt:[100], cgroup with id 8\n",
		output_of(RUN("shared", "") " | tail -n 2"));
	EXPECT_TEXT("[[10,\"7\"],[11,\"7\"],[11,\"8\"]]\n",
		    JQ("shared", ".[0].processes | map([.pid, .cgroup_id])"));
}

TEST(a_long_chain_needs_no_deep_stack)
{
	story_begin();
	tell_exec(1);
	for (__u32 pid = 2; pid <= 50000; pid++)
		tell_fork(LEADER(pid), LEADER(pid - 1));
	EXPECT_TEXT("[49999] x (end not seen)\n",
		    output_of("ulimit -s 256; " RUN("tree", "") " | tail -n 1 | grep -o '\\[.*'"));
}

TEST_HARNESS_MAIN
