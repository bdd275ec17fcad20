// SPDX-License-Identifier: GPL-2.0-only
/* UNHOOK, and the controls of streams that share a task. */
#include "harness.h"

#define INHERITING ATTR(.comm = 1, .inherit = 1)

TEST(controls_touch_only_their_own_stream)
{
	enum {
		UNTOUCHED,
		DISABLED,
		UNHOOKED,
		STOPPED,
		CLOSED,
		STREAMS
	};
	struct actor actor = actor_start();
	struct stream streams[STREAMS];

	for (int i = 0; i < STREAMS; i++)
		streams[i] = stream_watch(actor.pid, INHERITING, CONFIG());
	actor_call(&actor, mark, 1);
	stream_ioctl(&streams[DISABLED], PERFMIRROR_IOC_DISABLE, 0);
	ASSERT_EQ(0, try_unhook(streams[UNHOOKED].fd, PERFMIRROR_TARGET_THREAD, actor.pid));
	stream_ioctl(&streams[STOPPED], PERFMIRROR_IOC_STOP, 0);
	stream_close(&streams[CLOSED]);
	actor_finish(&actor, fork_and_mark, 2);

	for (int i = 0; i < CLOSED; i++) {
		stream_read_to_end(&streams[i]);
		ASSERT_EQ(i == UNTOUCHED ? 5 : 1, streams[i].log.nr);
		EXPECT_TRUE(is_mark(&streams[i].log.at[0], 1));
	}
}

TEST(unhook_leaves_children_hooked)
{
	struct actor actor = actor_start();
	struct stream stream = stream_watch(actor.pid, INHERITING, CONFIG());
	pid_t child = actor_call(&actor, fork_sleeper, 0);
	pid_t thread = actor_call(&actor, start_sleepers, 2);

	EXPECT_EQ(4, stream_stats(&stream).tasks);
	EXPECT_EQ(0, try_unhook(stream.fd, PERFMIRROR_TARGET_THREAD, thread));
	EXPECT_EQ(3, stream_stats(&stream).tasks);
	EXPECT_EQ(0, try_unhook(stream.fd, PERFMIRROR_TARGET_PROCESS, actor.pid));
	EXPECT_EQ(1, stream_stats(&stream).tasks);
	actor_finish(&actor, mark, 1);
	stream_read_to_end(&stream);
	EXPECT_EQ(3, COUNT(&stream.log, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(1, COUNT(&stream.log, is_exit(r, child)));
	EXPECT_EQ(4, stream.log.nr);
}

TEST(enable_and_disable_hold_for_later_targets)
{
	struct stream enabled = stream_open(ATTR(.comm = 1, .disabled = 1), CONFIG());
	struct stream disabled = stream_open(ATTR(.comm = 1), CONFIG());

	stream_ioctl(&enabled, PERFMIRROR_IOC_ENABLE, 0);
	stream_ioctl(&disabled, PERFMIRROR_IOC_DISABLE, 0);
	stream_hook(&enabled, PERFMIRROR_TARGET_PROCESS, 0);
	stream_hook(&disabled, PERFMIRROR_TARGET_PROCESS, 0);
	mark(1);
	stream_finish(&enabled);
	stream_finish(&disabled);
	EXPECT_EQ(1, enabled.log.nr);
	EXPECT_EQ(0, disabled.log.nr);
}

static long *progress;

static long mark_for_ever(long unused __attribute__((unused)))
{
	while (!mark(0))
		__atomic_add_fetch(progress, 1, __ATOMIC_SEQ_CST);
	return 0;
}

static void wait_for_progress(void)
{
	long start = __atomic_load_n(progress, __ATOMIC_SEQ_CST);

	wait_until(__atomic_load_n(progress, __ATOMIC_SEQ_CST) > start + 2);
}

static __u64 produced(struct stream *stream)
{
	return stream_stats(stream).produced[PERF_RECORD_COMM];
}

static bool is_silent(struct stream *stream)
{
	__u64 before = produced(stream);

	wait_for_progress();
	return produced(stream) == before;
}

TEST(no_record_after_disable_unhook_or_stop_has_returned)
{
	struct stream stream;
	struct actor actor;

	progress = shared_memory(sizeof(*progress));
	actor = actor_start();
	pin(0);
	stream = stream_watch(actor.pid, INHERITING, CONFIG(.ring_size = PAGE));
	actor_post(&actor, mark_for_ever, 0);
	for (int i = 0; i < 10; i++) {
		EXPECT_FALSE(is_silent(&stream));
		stream_ioctl(&stream, PERFMIRROR_IOC_DISABLE, 0);
		EXPECT_TRUE(is_silent(&stream));
		stream_ioctl(&stream, PERFMIRROR_IOC_ENABLE, 0);
		EXPECT_FALSE(is_silent(&stream));
		ASSERT_EQ(0, try_unhook(stream.fd, PERFMIRROR_TARGET_THREAD, actor.pid));
		EXPECT_TRUE(is_silent(&stream));
		stream_hook(&stream, PERFMIRROR_TARGET_THREAD, actor.pid);
	}
	stream_ioctl(&stream, PERFMIRROR_IOC_STOP, 0);
	EXPECT_TRUE(is_silent(&stream));
	stream_read_to_end(&stream);
	actor_kill(&actor);
}

TEST_HARNESS_MAIN
