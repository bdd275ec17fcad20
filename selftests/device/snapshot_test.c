// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to a process at rest, against /proc. */
#include <dirent.h>

#include "harness.h"
#include "picture.h"

#define PROCESS	   PERFMIRROR_TARGET_PROCESS
#define INHERITING ATTR(ALL_STATE, .inherit = 1)

static struct stream snapshot_of(pid_t pid, struct perf_event_attr attr)
{
	struct stream stream = stream_attach(PROCESS, pid, attr, CONFIG(.ring_size = PAGE));

	stream_read_snapshot(&stream, 0);
	return stream;
}

static int count_descriptors(void)
{
	DIR *descriptors = opendir("/proc/self/fd");
	int count = 0;

	require(descriptors);
	while (readdir(descriptors))
		count++;
	closedir(descriptors);
	return count;
}

TEST(one_descriptor_for_301_threads)
{
	struct actor actor = actor_start();
	int before = count_descriptors();
	struct stream stream;

	for (int i = 0; i < 3; i++) {
		actor_call(&actor, mark, i);
		actor_call(&actor, start_sleepers, 100);
	}
	stream = snapshot_of(actor.pid, INHERITING);
	EXPECT_EQ(before + 1, count_descriptors());
	EXPECT_EQ(301, stream_stats(&stream).tasks);
	EXPECT_EQ(301, COUNT(&stream.log, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(301, COUNT(&stream.log, r->type == PERF_RECORD_COMM));
	EXPECT_EQ(0, wrong_in_picture(&stream.log, actor.pid));
	actor_kill(&actor);
}

TEST(all_of_60000_mappings_through_a_ring_of_one_page)
{
	struct actor actor = actor_start();
	struct stream stream;

	actor_call(&actor, map_many, scaled(60000));
	stream = snapshot_of(actor.pid, INHERITING);
	stream_finish(&stream);
	EXPECT_EQ(0, stream.log.lost);
	EXPECT_LE(scaled(60000), COUNT(&stream.log, is_mapping(r)));
	EXPECT_EQ(count_mappings(actor.pid), COUNT(&stream.log, is_mapping(r)));
	EXPECT_EQ(0, wrong_in_picture(&stream.log, actor.pid));
	actor_kill(&actor);
}

TEST(a_mapping_has_the_identity_of_its_live_record)
{
	const struct perf_event_attr attrs[] = { ATTR(ALL_STATE), ATTR(ALL_STATE, .build_id = 1),
						 ATTR(.mmap = 1) };
	struct stream streams[ARRAY_SIZE(attrs)];
	struct actor actor;

	enter_scratch("/mnt/ext4");
	shell("cp /usr/bin/true library");
	actor = actor_start();
	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++)
		streams[i] = stream_watch(actor.pid, attrs[i],
					  CONFIG(.flags = PERFMIRROR_F_SNAPSHOT));
	actor_call(&actor, map_path, (long)"library");

	for (size_t i = 0; i < ARRAY_SIZE(attrs); i++) {
		struct log *log = &streams[i].log;

		stream_ioctl(&streams[i], PERFMIRROR_IOC_SNAPSHOT, 0);
		stream_finish(&streams[i]);
		EXPECT_EQ(0, log->seen[PERFMIRROR_STATS_SYNTH]);
		KEEP(log, is_mapping_of(r, "/library"));
		ASSERT_EQ(2, log->nr);
		ASSERT_EQ(log->at[0].size, log->at[1].size);
		EXPECT_EQ(log->at[0].misc | PERFMIRROR_MISC_SYNTHETIC, log->at[1].misc);
		/* All between the header and the sample_id's time. */
		EXPECT_EQ(0, memcmp(log->at[0].raw + 1, log->at[1].raw + 1, log->at[0].size - 48));
	}
	EXPECT_NE(0, streams[0].log.at[1].generation);
	EXPECT_EQ(20, streams[1].log.at[1].build_id_size);
	actor_kill(&actor);
}

TEST(form_and_order_of_the_records)
{
	struct actor actor = actor_start();
	pid_t thread = actor_call(&actor, start_sleepers, 1);
	struct stream stream = snapshot_of(actor.pid, INHERITING);
	const struct record *at = stream.log.at, *last = at + stream.log.nr - 1;
	__u64 id = stream_id(&stream, PERFMIRROR_NO_CPU);

	ASSERT_LT(6, stream.log.nr);
	EXPECT_TRUE(is_snapshot_begin(at) && is_snapshot_end(last));
	EXPECT_TRUE(at->flags == PERFMIRROR_SNAPSHOT_FULL && last->flags == at->flags);
	EXPECT_TRUE(at->sequence == 1 && last->sequence == 1);
	EXPECT_TRUE(at->id == id && at->cpu == PERFMIRROR_NO_CPU && at->pid == -1 && at->tid == -1);
	EXPECT_TRUE(is_fork(&at[1], actor.pid) && at[1].ppid == getpid());
	EXPECT_TRUE(at[2].type == PERF_RECORD_COMM && at[2].tid == actor.pid);
	EXPECT_TRUE(is_fork(&at[3], thread) && at[3].pid == actor.pid && at[3].ppid == actor.pid);
	EXPECT_TRUE(at[4].type == PERF_RECORD_COMM && at[4].tid == thread);
	EXPECT_EQ(PERFMIRROR_MISC_SYNTHETIC | PERF_RECORD_MISC_FORK_EXEC, at[1].misc);
	EXPECT_EQ(PERFMIRROR_MISC_SYNTHETIC, at[2].misc);
	for (const struct record *r = at + 1; r < last; r++) {
		EXPECT_TRUE(is_from_snapshot(r) && is_mapping(r) == (r > at + 4));
		EXPECT_TRUE(r->sample.cpu == PERFMIRROR_NO_CPU && r->sample.identifier == id);
		EXPECT_TRUE(r->sample.pid == r->pid && r->sample.tid == r->tid);
	}
	actor_kill(&actor);
}

TEST(only_what_the_attr_and_the_hooks_ask_for)
{
	struct actor actor = actor_start();
	pid_t unwatched = actor_call(&actor, start_sleepers, 1);
	pid_t watched = actor_call(&actor, start_sleepers, 1);
	struct stream code = snapshot_of(actor.pid, ATTR(.mmap = 1));
	struct stream data = snapshot_of(actor.pid, ATTR(.mmap_data = 1));
	struct stream names = stream_attach(PERFMIRROR_TARGET_THREAD, watched, ATTR(.comm = 1),
					    CONFIG());
	struct stream nothing = snapshot_of(actor.pid, ATTR());

	EXPECT_EQ(1, COUNT(&code.log, is_mapping_of(r, "[vdso]")));
	EXPECT_EQ(0, COUNT(&code.log, is_mapping(r) && (r->misc & PERF_RECORD_MISC_MMAP_DATA)));
	EXPECT_EQ(0, code.log.seen[PERF_RECORD_COMM] + code.log.seen[PERF_RECORD_MMAP2]);
	EXPECT_EQ(count_mappings(actor.pid),
		  code.log.seen[PERF_RECORD_MMAP] + data.log.seen[PERF_RECORD_MMAP]);
	EXPECT_EQ(2, nothing.log.nr);

	stream_read_snapshot(&names, 0);
	EXPECT_EQ(2, COUNT(&names.log, r->tid == actor.pid));
	EXPECT_EQ(2, COUNT(&names.log, r->tid == watched));
	EXPECT_EQ(0, COUNT(&names.log, r->tid == unwatched || is_mapping(r)));
	actor_kill(&actor);
}

/* In a namespace, where pids can be chosen. */
static void check_parents_first(void *unused __attribute__((unused)))
{
	struct stream stream = stream_open(INHERITING, CONFIG(.flags = PERFMIRROR_F_SNAPSHOT));
	struct log *log = &stream.log;
	struct actor parent;

	write_text("/proc/sys/kernel/ns_last_pid", "999");
	parent = actor_start();
	require(actor_call(&parent, fork_sleeper_as, 500) == 500);
	wait_until_blocked(500, PAUSE_CALL);
	stream_hook(&stream, PROCESS, 500);
	stream_hook(&stream, PROCESS, parent.pid);
	stream_drain(&stream);
	require(!log->nr);

	stream_ioctl(&stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	stream_finish(&stream);
	require(is_fork(FIND(log, true), 1000));
	require(FIND(log, is_fork(r, 500))->ppid == 1000);
	require(!wrong_in_picture(log, 500) && !wrong_in_picture(log, 1000));
}

TEST(parents_come_first_whatever_their_pids)
{
	reap(start_container(check_parents_first, NULL));
}

static void *serve_after_the_leader(void *unused __attribute__((unused)))
{
	wait_until(count_threads(getpid()) == 1);
	return actor_serve(NULL);
}

static long end_leader(long unused __attribute__((unused)))
{
	start_thread(serve_after_the_leader, NULL);
	return syscall(SYS_exit, 0);
}

TEST(leader_has_exited)
{
	struct actor actor = actor_start();
	struct stream stream;

	actor_call(&actor, end_leader, 0);
	stream = snapshot_of(actor.pid, INHERITING);
	EXPECT_EQ(1, stream_stats(&stream).tasks);
	EXPECT_EQ(0, wrong_in_picture(&stream.log, actor.pid));
	EXPECT_TRUE(is_exit(&stream.log.at[stream.log.nr - 2], actor.pid));
	actor_finish(&actor, mark, 1);
	stream_read_to_end(&stream);
	EXPECT_NE(actor.pid, FIND(&stream.log, is_mark(r, 1))->tid);
}

TEST(dead_leaders_pid_is_reused_midway)
{
	struct actor actor = actor_start();
	const long region = actor_call(&actor, map_many, 3000);
	struct stream stream;

	actor_call(&actor, end_leader, 0);
	stream = stream_attach(PERFMIRROR_TARGET_PROCESS, actor.pid, INHERITING, CONFIG());
	while (!COUNT(&stream.log, r->addr == (__u64)region))
		ASSERT_LT(0, stream_read_next(&stream, PAGE));
	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, 0);
	actor_kill(&actor);
	ASSERT_EQ(actor.pid, fork_sleeper_as(actor.pid));
	stream_read_snapshot(&stream, 0);
	EXPECT_EQ(0, COUNT(&stream.log, is_exit(r, actor.pid)));
}

TEST(kernel_thread)
{
	struct stream stream = snapshot_of(2, ATTR(ALL_STATE));

	EXPECT_EQ(1, COUNT(&stream.log, r->pid == 2 && !strcmp(r->name, "kthreadd")));
	EXPECT_EQ(0, COUNT(&stream.log, is_mapping(r)));
}

static long enter_jail(long unused __attribute__((unused)))
{
	return must(chroot("jail"));
}

TEST(paths_are_the_readers)
{
	struct stream outside, inside;
	struct actor actor;

	enter_scratch("/tmp");
	must(mkdir("jail", 0755));
	create_file("jail/library", "", 0);
	actor = actor_start();
	actor_call(&actor, enter_jail, 0);
	actor_post(&actor, map_path, (long)"/library");
	actor_wait(&actor);

	outside = snapshot_of(actor.pid, INHERITING);
	EXPECT_EQ(1, COUNT(&outside.log, is_mapping_of(r, "/jail/library")));
	EXPECT_EQ(0, wrong_in_picture(&outside.log, actor.pid));

	inside = stream_attach(PROCESS, actor.pid, INHERITING, CONFIG());
	enter_jail(0);
	stream_read_snapshot(&inside, 0);
	EXPECT_EQ(1, COUNT(&inside.log, !strcmp(r->name, "/library")));
	actor_kill(&actor);
}

TEST(again_at_each_enable_and_on_request)
{
	struct actor actor = actor_start();
	struct stream stream = snapshot_of(actor.pid, INHERITING);
	struct log *log = &stream.log;
	size_t from = log->nr;

	stream_ioctl(&stream, PERFMIRROR_IOC_DISABLE, 0);
	actor_call(&actor, map_path, (long)"/usr/bin/true");
	actor_call(&actor, start_sleepers, 1);
	actor_call(&actor, mark, 1);
	stream_drain(&stream);
	EXPECT_EQ(from, log->nr);
	fputs("# The picture must be wrong now:\n", stderr);
	EXPECT_EQ(2, wrong_threads(log, actor.pid));
	EXPECT_LE(1, wrong_mappings(log, actor.pid));

	stream_ioctl(&stream, PERFMIRROR_IOC_ENABLE, 0);
	stream_read_snapshot(&stream, from);
	EXPECT_EQ(0, wrong_in_picture(log, actor.pid));

	log_clear(log);
	stream_ioctl(&stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	EXPECT_EQ(POLLIN, stream_poll(&stream, 0));
	stream_finish(&stream);
	EXPECT_EQ(3, FIND(log, is_snapshot_end(r))->sequence);
	EXPECT_EQ(0, wrong_in_picture(log, actor.pid));
	actor_kill(&actor);
}

TEST_HARNESS_MAIN
