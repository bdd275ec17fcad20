// SPDX-License-Identifier: GPL-2.0-only
/* The library's replay, on made-up recordings. */
#include <kselftest_harness.h>

#include "maps_story.h"

#define THREAD PAIR(10, 11)

static struct perfmirror_replay *replay;
static struct perfmirror_address_space *kept;

/* Replays the story so far, and keeps the address space of @pid at @time. False if none. */
static bool replay_to(__u32 pid, __u64 time)
{
	const struct perfmirror_replay_opts opts = { .size = sizeof(opts) };
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;
	int err = 1;

	perfmirror_address_space_close(kept);
	perfmirror_replay_close(replay);
	must(perfmirror_writer_flush(story.writer));
	reader = open_reader(STORY);
	must(perfmirror_replay_open(&opts, &replay));
	must(perfmirror_replay_begin_run(replay, PERFMIRROR_F_EXACT_MAPS));
	do {
		record = read_record(reader);
		if (err > 0 && (!record || record->time > time))
			err = perfmirror_address_space_open(replay, pid, &kept);
	} while (record && !must(perfmirror_replay_feed(replay, record)));
	perfmirror_reader_close(reader);
	require(!err || err == -ESRCH);
	return !err;
}

/* Each mapping as "first-end/name+offset", in pages. */
static const char *picture(__u32 pid)
{
	const struct perfmirror_mapping *mapping;
	const char *text = "";

	if (!replay_to(pid, ~0ULL))
		return "no process";
	for (__u64 from = 0; (mapping = perfmirror_address_space_find(kept, from));
	     from = mapping->end)
		text = format("%s%s%llu-%llu%s+%llu", text, *text ? " " : "", mapping->start / PAGE,
			      mapping->end / PAGE, mapping->record->filename,
			      mapping->offset / PAGE);
	return text;
}

static int doubts_at(__u32 pid, __u64 time)
{
	require(replay_to(pid, time));
	return perfmirror_address_space_doubts(kept);
}

static int doubts(__u32 pid)
{
	return doubts_at(pid, ~0ULL);
}

static void begin_with_a_process(void)
{
	story_begin();
	tell_exec(10);
	tell_fork(THREAD, LEADER(10));
	tell_map(LEADER(10), 1, 9, "/a");
}

static void tell_description(__u32 pid)
{
	tell_task(PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC | PERFMIRROR_MISC_SYNTHETIC,
		  LEADER(pid), LEADER(1));
}

static void tell_snapshot(__u32 subtype, __u32 flags)
{
	tell_synth(subtype, ~0ULL, flags, 0);
}

TEST(ranges_are_cut_and_keep_their_offsets)
{
	begin_with_a_process();
	tell_map(THREAD, 3, 5, "/b");
	tell_unmap(THREAD, 4, 6);
	tell_inode(THREAD, 8, 12, 77, 0, 0, "//anon");
	tell_unmap(THREAD, 9, 10);
	EXPECT_TEXT("1-3/a+0 3-4/b+0 6-8/a+5 8-9//anon+0 10-12//anon+0", picture(10));
	EXPECT_EQ(0, doubts(10));
	tell_synth(PERFMIRROR_SYNTH_UNMAP, THREAD, 2 * PAGE, ~0ULL);
	EXPECT_TEXT("1-2/a+0", picture(10));
}

TEST(a_fork_takes_the_copy_of_its_thread)
{
	begin_with_a_process();
	tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, 0, 0);
	tell_synth(PERFMIRROR_SYNTH_FORK_OMIT, THREAD, 2 * PAGE, PAGE);
	tell_map(LEADER(10), 1, 9, "/b");
	tell_fork(LEADER(20), LEADER(10));
	tell_fork(LEADER(21), THREAD);
	tell_fork(LEADER(22), THREAD);
	tell_unmap(LEADER(20), 1, 2);
	EXPECT_TEXT("1-9/b+0", picture(10));
	EXPECT_TEXT("2-9/b+1", picture(20));
	EXPECT_TEXT("1-2/a+0 3-9/a+2", picture(21));
	EXPECT_TEXT("1-9/b+0", picture(22));
}

TEST(sharing_lasts_until_an_exec)
{
	begin_with_a_process();
	tell_fork(LEADER(20), THREAD);
	tell_synth(PERFMIRROR_SYNTH_SHARE_VM, THREAD, PAIR(20, 10), 0);
	tell_unmap(LEADER(20), 1, 2);
	tell_unmap(LEADER(10), 8, 9);
	EXPECT_TEXT("2-8/a+1", picture(20));
	tell_exec(20);
	tell_map(LEADER(20), 1, 2, "/b");
	EXPECT_TEXT("2-8/a+1", picture(10));
	EXPECT_TEXT("1-2/b+0", picture(20));
}

TEST(a_process_ends_with_its_last_thread)
{
	begin_with_a_process();
	tell_exit(LEADER(10));
	EXPECT_TEXT("1-9/a+0", picture(10));
	/* The other thread's exec makes it the leader. */
	tell_exec(10);
	EXPECT_TEXT("", picture(10));
	tell_exit(LEADER(10));
	EXPECT_TEXT("no process", picture(10));
}

TEST(process_end_overrules_a_lost_exit)
{
	begin_with_a_process();
	tell_exit(LEADER(10));
	tell_synth(PERFMIRROR_SYNTH_PROCESS_END, LEADER(10), 0, 0);
	EXPECT_TEXT("no process", picture(10));
}

TEST(perf_describes_processes_without_a_time)
{
	story_begin();
	story.timeless = true;
	tell(PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, 0, WORDS(0, PAGE, PAGE, 0), "[kernel]");
	tell_fork(LEADER(10), LEADER(1));
	tell_map(LEADER(10), 1, 2, "/a");
	tell_fork(LEADER(20), LEADER(10));
	tell_map(LEADER(20), 3, 4, "/b");
	EXPECT_TEXT("3-4/b+0", picture(20));
	EXPECT_TEXT("no process", picture(0));
}

TEST(a_gap_lasts_until_it_is_healed)
{
	begin_with_a_process();
	tell_lost();
	tell_exec(30);
	EXPECT_EQ(0, doubts(30));
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, 0);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
	EXPECT_EQ(PERFMIRROR_DOUBT_GAP, doubts(10));
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, PERFMIRROR_SNAPSHOT_HEALS);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END,
		      PERFMIRROR_SNAPSHOT_HEALS | PERFMIRROR_SNAPSHOT_CONTINUES);
	EXPECT_EQ(PERFMIRROR_DOUBT_GAP, doubts(10));
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, 0);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
	EXPECT_EQ(0, doubts(10));

	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, PERFMIRROR_SNAPSHOT_HEALS);
	tell_lost();
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, PERFMIRROR_SNAPSHOT_HEALS);
	EXPECT_EQ(PERFMIRROR_DOUBT_GAP, doubts(10));
}

TEST(a_gap_begins_before_its_lost_record)
{
	begin_with_a_process();
	story.cpu = 1;
	tell_map(THREAD, 1, 2, "/b");
	story.cpu = 0;
	tell_lost();
	EXPECT_EQ(0, doubts_at(10, 2 * SEC));
	EXPECT_EQ(PERFMIRROR_DOUBT_GAP, doubts_at(10, 3 * SEC));
	EXPECT_EQ(PERFMIRROR_DOUBT_GAP, doubts_at(10, 4 * SEC));
}

TEST(a_snapshot_replaces_all)
{
	begin_with_a_process();
	tell_description(10);
	/* The thread that the snapshot has yet to name keeps the process alive. */
	tell_exit(LEADER(10));
	tell_map(THREAD, 20, 21, "/b");
	tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, 0, 0);
	tell_fork(LEADER(20), THREAD);
	EXPECT_EQ(PERFMIRROR_DOUBT_SNAPSHOT, doubts(10));
	tell_description(30);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, PERFMIRROR_SNAPSHOT_ABANDONED);
	EXPECT_TEXT("20-21/b+0", picture(10));
	EXPECT_EQ(0, doubts(10));
	EXPECT_EQ(PERFMIRROR_DOUBT_SNAPSHOT, doubts(20));
	EXPECT_EQ(PERFMIRROR_DOUBT_SNAPSHOT, doubts(30));
}

TEST(unwatched_tasks_and_unseen_starts)
{
	begin_with_a_process();
	tell_synth(PERFMIRROR_SYNTH_MISSED_TASK, LEADER(10), THREAD, ENOSPC);
	EXPECT_EQ(PERFMIRROR_DOUBT_MISSED_TASK, doubts(10));
	tell_fork(LEADER(41), LEADER(40));
	EXPECT_EQ(PERFMIRROR_DOUBT_START_UNSEEN, doubts(41));
	tell_exec(41);
	EXPECT_EQ(0, doubts(41));
}

TEST(a_fork_needs_its_whole_copy)
{
	begin_with_a_process();
	tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, 0, 0);
	tell_fork(LEADER(20), THREAD);
	tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, PERFMIRROR_FORK_COPY_INEXACT, 0);
	tell_fork(LEADER(21), THREAD);
	/* The copy was made before the file began, or before the parent's snapshot. */
	tell_synth(PERFMIRROR_SYNTH_FORK_OMIT, THREAD, PAGE, PAGE);
	tell_fork(LEADER(22), THREAD);
	tell_fork(LEADER(23), THREAD);
	tell_synth(PERFMIRROR_SYNTH_SHARE_VM, THREAD, PAIR(23, 10), 0);
	EXPECT_EQ(0, doubts(20));
	EXPECT_EQ(PERFMIRROR_DOUBT_FORK, doubts(21));
	EXPECT_EQ(PERFMIRROR_DOUBT_FORK, doubts(22));
	EXPECT_EQ(0, doubts(23));
	EXPECT_EQ(0, doubts(10));
}

static void tell_version_1_fork(__u32 child, __u64 forker)
{
	tell(PERFMIRROR_RECORD_SYNTH, 0, forker,
	     WORDS(PERFMIRROR_SYNTH_FORK_COPY, ID, forker, PAIR(story.cpu, 0), story_time()), NULL);
	tell_fork(LEADER(child), forker);
}

TEST(a_large_fork_in_record_version_1)
{
	begin_with_a_process();
	tell_exec(30);
	for (__u64 page = 1; page <= 8192; page++)
		tell_map(LEADER(30), page, page + 1, "/a");
	tell_version_1_fork(31, LEADER(30));
	tell_map(LEADER(30), 9000, 9001, "/a");
	tell_version_1_fork(32, LEADER(30));
	tell_unmap(LEADER(30), 4000, 4001);
	tell_version_1_fork(33, LEADER(30));
	EXPECT_EQ(0, doubts(31));
	EXPECT_EQ(PERFMIRROR_DOUBT_FORK, doubts(32));
	EXPECT_EQ(0, doubts(33));
}

TEST(unwatched_until_the_next_snapshot)
{
	begin_with_a_process();
	tell_exec(30);
	tell_synth(PERFMIRROR_SYNTH_UNWATCHED, THREAD, PERFMIRROR_UNWATCHED_UNHOOK, 0);
	EXPECT_EQ(PERFMIRROR_DOUBT_UNWATCHED, doubts(10));
	EXPECT_EQ(0, doubts(30));
	tell_synth(PERFMIRROR_SYNTH_UNWATCHED, ~0ULL, PERFMIRROR_UNWATCHED_DISABLE, 0);
	tell_description(10);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
	EXPECT_EQ(0, doubts(10));
	EXPECT_EQ(PERFMIRROR_DOUBT_UNWATCHED, doubts(30));
	tell_synth(PERFMIRROR_SYNTH_UNWATCHED, ~0ULL, PERFMIRROR_UNWATCHED_STOP, 0);
	EXPECT_EQ(PERFMIRROR_DOUBT_AFTER_END, doubts(10));
}

/* The FORK of the first copy, and the copy of the second FORK, came while it was not watched. */
TEST(a_copy_from_before_a_watch_ended_is_not_used)
{
	static const struct {
		__u64 task;
		__u32 reason;
	} ends[] = {
		{ LEADER(10), PERFMIRROR_UNWATCHED_LEFT_CGROUP },
		{ THREAD, PERFMIRROR_UNWATCHED_UNHOOK },
		{ ~0ULL, PERFMIRROR_UNWATCHED_DISABLE },
	};

	begin_with_a_process();
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, 0, 0);
		tell_synth(PERFMIRROR_SYNTH_UNWATCHED, ends[i].task, ends[i].reason, 0);
		tell_fork(LEADER(20 + i), THREAD);
		EXPECT_EQ(PERFMIRROR_DOUBT_UNWATCHED | PERFMIRROR_DOUBT_FORK, doubts(20 + i));
		tell_description(10);
		tell_map(LEADER(10), 1, 9, "/a");
		tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
		tell_synth(PERFMIRROR_SYNTH_FORK_COPY, THREAD, 0, 0);
		tell_fork(LEADER(30 + i), THREAD);
		EXPECT_EQ(0, doubts(30 + i));
	}
}

static void tell_vfork(__u32 child)
{
	tell_fork(LEADER(child), THREAD);
	tell_synth(PERFMIRROR_SYNTH_SHARE_VM, THREAD, PAIR(child, 10), 0);
}

TEST(a_snapshot_names_who_still_shares)
{
	begin_with_a_process();
	tell_vfork(20);
	tell_vfork(21);
	/* It has lost the exec of 20. */
	tell_description(10);
	tell_synth(PERFMIRROR_SYNTH_SHARE_VM, LEADER(10), PAIR(21, 10), 0);
	tell_map(LEADER(10), 1, 9, "/a");
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
	tell_map(LEADER(20), 1, 2, "/b");
	tell_unmap(LEADER(21), 8, 9);
	EXPECT_TEXT("1-8/a+0", picture(10));
	EXPECT_EQ(0, doubts(10));
	EXPECT_EQ(0, doubts(21));
	EXPECT_EQ(PERFMIRROR_DOUBT_SNAPSHOT, doubts(20));
}

TEST(an_exec_in_a_snapshot_leaves_sharers_in_doubt)
{
	begin_with_a_process();
	tell_description(10);
	tell_synth(PERFMIRROR_SYNTH_SHARE_VM, LEADER(10), PAIR(20, 10), 0);
	tell_exec(10);
	tell_snapshot(PERFMIRROR_SYNTH_SNAPSHOT_END, 0);
	EXPECT_EQ(0, doubts(10));
	EXPECT_EQ(PERFMIRROR_DOUBT_SNAPSHOT, doubts(20));
}

TEST(an_exec_can_be_written_after_its_watch_has_ended)
{
	begin_with_a_process();
	tell_exec(30);
	tell_synth(PERFMIRROR_SYNTH_UNWATCHED, LEADER(10), PERFMIRROR_UNWATCHED_LEFT_CGROUP, 0);
	tell_exec(10);
	EXPECT_EQ(PERFMIRROR_DOUBT_UNWATCHED, doubts(10));
	tell_exec(10);
	EXPECT_EQ(0, doubts(10));
	tell_synth(PERFMIRROR_SYNTH_UNWATCHED, ~0ULL, PERFMIRROR_UNWATCHED_DISABLE, 0);
	tell_exec(30);
	EXPECT_EQ(PERFMIRROR_DOUBT_UNWATCHED, doubts(30));
}

/* Against an array with an entry for each page, while forks make the trees share nodes. */
TEST(random_changes_and_forks)
{
	enum {
		PROCESSES = 8,
		PAGES = 2000
	};
	static struct {
		__u64 ino, offset;
	} pages[PROCESSES + 1][PAGES + 20];
	uint64_t state = 1;

	story_begin();
	for (__u64 ino = 1; ino < 30000; ino++) {
		const __u32 pid = 1 + random_below(&state, PROCESSES);
		const __u64 first = random_below(&state, PAGES);
		const __u64 end = first + random_below(&state, 20);
		const bool unmap = !random_below(&state, 3);

		if (unmap)
			tell_unmap(LEADER(pid), first, end);
		else
			tell_inode(LEADER(pid), first, end, 0, ino, 1, "/a");
		for (__u64 page = first; page < end; page++) {
			pages[pid][page].ino = unmap ? 0 : ino;
			pages[pid][page].offset = page - first;
		}
		if (!random_below(&state, 100)) {
			tell_fork(LEADER(pid % PROCESSES + 1), LEADER(pid));
			memcpy(pages[pid % PROCESSES + 1], pages[pid], sizeof(*pages));
		}
	}
	for (__u32 pid = 1; pid <= PROCESSES; pid++) {
		ASSERT_TRUE(replay_to(pid, ~0ULL));
		for (__u64 page = 0; page < PAGES + 20; page++) {
			const struct perfmirror_mapping *found =
				perfmirror_address_space_find(kept, page * PAGE);

			if (!found || found->start > page * PAGE) {
				ASSERT_EQ(0, pages[pid][page].ino);
				continue;
			}
			ASSERT_EQ(pages[pid][page].ino, found->record->ino);
			ASSERT_EQ(pages[pid][page].offset * PAGE,
				  found->offset + page * PAGE - found->start);
		}
	}
}

TEST_HARNESS_MAIN
