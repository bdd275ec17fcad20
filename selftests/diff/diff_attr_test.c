// SPDX-License-Identifier: GPL-2.0-only
/* What each field of the attr does, against real perf. */
/* test-runs: twice */
#include "harness.h"
#include "twin.h"

#define SMALL_RING (32 << 10)

static long do_some_of_everything(long unused __attribute__((unused)))
{
	mark(1);
	map_code(0);
	map(PAGE, PROT_READ, MAP_SHARED, -1, 0);
	fork_and_mark(2);
	return thread_and_mark(3);
}

static __u64 sample_type_subset(int subset)
{
	static const __u64 bits[] = { PERF_SAMPLE_TID, PERF_SAMPLE_TIME,
				      PERF_SAMPLE_ID,  PERF_SAMPLE_STREAM_ID,
				      PERF_SAMPLE_CPU, PERF_SAMPLE_IDENTIFIER };
	__u64 sample_type = 0;

	for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
		if (subset & 1 << i)
			sample_type |= bits[i];
	return sample_type;
}

/*
 * A switch during an exit may be in perf's log alone, and without a time the
 * comparison cannot excuse it. So the twins that inherit record no switches,
 * and those that record switches are read before the actor exits.
 */
TEST(all_64_sample_ids)
{
	static struct twin state[65], switches[65];
	struct actor actor = actor_start();

	for (int i = 0; i <= 64; i++) {
		struct perf_event_attr attr = ATTR(ALL_STATE, .inherit = 1);

		/* The last has every bit, but not sample_id_all. */
		attr.sample_id_all = i < 64;
		attr.sample_type = sample_type_subset(i < 64 ? i : 63);
		state[i] = twin_watch(actor.pid, attr, SMALL_RING);
		attr.inherit = attr.mmap2 = 0;
		attr.context_switch = 1;
		switches[i] = twin_watch(actor.pid, attr, SMALL_RING);
	}
	actor_call(&actor, do_some_of_everything, 0);
	for (int i = 0; i <= 64; i++) {
		size_t trailer = 8 * __builtin_popcount(i % 64);

		EXPECT_EQ(0, twin_differences(&state[i]) + twin_differences(&switches[i]))
		TH_LOG("in subset %#x", i);
		EXPECT_EQ(24 + trailer, FIND(&state[i].perf, is_mark(r, 2))->size);
		EXPECT_EQ(2, COUNT(&state[i].perf, r->type == PERF_RECORD_FORK));
		EXPECT_EQ(2, COUNT(&state[i].perf, r->type == PERF_RECORD_EXIT));
		EXPECT_LE(2, COUNT(&state[i].perf, r->type == PERF_RECORD_MMAP2));
		EXPECT_LE(2, COUNT(&switches[i].perf, r->type == PERF_RECORD_MMAP));
		EXPECT_LE(2, COUNT(&switches[i].perf, r->type == PERF_RECORD_SWITCH));
	}
	actor_kill(&actor);
}

/* This is also the test of streams with different settings on one task. */
TEST(each_choice_of_records)
{
	static struct twin twins[64];
	struct actor actor = actor_start();
	int nr = 0;

	for (int i = 0; i < 64; i++) {
		struct perf_event_attr attr =
			ATTR(.mmap = i, .mmap_data = i >> 1, .mmap2 = i >> 2, .comm = i >> 3,
			     .task = i >> 4, .comm_exec = i >> 5, .build_id = i >> 5, .inherit = 1);

		/* In perf, mmap2 alone gives records once another event asks for mappings. */
		if (!attr.mmap2 || attr.mmap || attr.mmap_data)
			twins[nr++] = twin_watch(actor.pid, attr, SMALL_RING);
	}
	actor_call(&actor, do_some_of_everything, 0);
	actor_finish(&actor, exec_true, 0);
	for (struct twin *twin = twins; twin < twins + nr; twin++) {
		const struct perf_event_attr *attr = &twin->perf.attr;
		struct log *log = &twin->perf;

		EXPECT_EQ(0, twin_differences(twin))
		TH_LOG("in twin %td", twin - twins);
		EXPECT_EQ((long)attr->comm, COUNT(log, is_exec(r)));
		EXPECT_EQ(attr->mmap || attr->mmap2, COUNT(log, is_mapping_of(r, "[vdso]")));
		EXPECT_EQ((long)attr->mmap_data, COUNT(log, is_mapping_of(r, "[vvar]")));
		EXPECT_EQ(attr->mmap || attr->mmap_data || attr->comm || attr->task,
			  COUNT(log, is_exit(r, actor.pid)));
	}
}

TEST(mmap2_alone_is_silent)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ATTR(.mmap2 = 1), SMALL_RING);

	actor_call(&actor, do_some_of_everything, 0);
	actor_finish(&actor, exec_true, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(0, twin.perf.nr);
}

TEST(mmap2_with_comm_gives_no_mappings)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ATTR(.mmap2 = 1, .comm = 1), SMALL_RING);

	actor_finish(&actor, exec_true, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(1, COUNT(&twin.perf, is_exec(r)));
	EXPECT_EQ(0, COUNT(&twin.perf, is_mapping(r)));
}

static long make_descendants(long unused __attribute__((unused)))
{
	pid_t child;

	thread_and_mark(1);
	child = must(fork());
	if (!child) {
		mark(2);
		thread_and_mark(3);
		fork_and_mark(4);
		_exit(0);
	}
	reap(child);
	return 0;
}

TEST(inherit_and_inherit_thread)
{
	struct actor actor = actor_start();
	struct twin none = twin_watch(actor.pid, ATTR(.comm = 1), SMALL_RING);
	struct twin all = twin_watch(actor.pid, ATTR(.comm = 1, .inherit = 1), SMALL_RING);
	struct twin threads = twin_watch(actor.pid,
					 ATTR(.comm = 1, .inherit = 1, .inherit_thread = 1),
					 SMALL_RING);

	actor_finish(&actor, make_descendants, 0);
	EXPECT_EQ(0, twin_differences(&none));
	EXPECT_EQ(0, twin_differences(&all));
	EXPECT_EQ(0, twin_differences(&threads));
	EXPECT_EQ(0, COUNT(&none.perf, r->type == PERF_RECORD_COMM));
	EXPECT_EQ(2, COUNT(&none.perf, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(4, COUNT(&all.perf, r->type == PERF_RECORD_COMM));
	EXPECT_EQ(1, COUNT(&threads.perf, r->type == PERF_RECORD_COMM));
	EXPECT_EQ(1, COUNT(&threads.perf, is_mark(r, 1)));
}

/* A child of the actor that is an actor too, so that it can act long after its fork. */
static struct actor child_actor;

static long start_child(long unused __attribute__((unused)))
{
	child_actor = actor_start();
	return child_actor.pid;
}

static long mark_in_both(long number)
{
	mark(number);
	return actor_call(&child_actor, mark, number);
}

static long exec_in_child(long unused __attribute__((unused)))
{
	actor_finish(&child_actor, exec_true, 0);
	return 0;
}

TEST(enable_and_disable)
{
	struct actor actor = actor_start();
	struct twin twin =
		twin_watch(actor.pid,
			   ATTR(ALL_STATE, .context_switch = 1, .inherit = 1, .disabled = 1),
			   TWIN_RING_SIZE);

	actor_call(&actor, start_child, 0);
	for (long i = 0; i < 4; i++) {
		actor_call(&actor, mark_in_both, i);
		twin_enable(&twin, i % 2 == 0);
	}
	actor_finish(&actor, exec_in_child, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	for (long i = 0; i < 4; i++)
		EXPECT_EQ(i % 2 * 2, COUNT(&twin.perf, is_mark(r, i)));
	EXPECT_EQ(0, COUNT(&twin.perf, r->type == PERF_RECORD_FORK || r->type == PERF_RECORD_EXIT));
}

#define ON_EXEC ATTR(ALL_STATE, .inherit = 1, .disabled = 1, .enable_on_exec = 1)

TEST(enable_on_exec)
{
	struct perf_event_attr attr = ON_EXEC;
	struct actor actor = actor_start();
	struct twin twin, with_switches;

	twin = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
	attr.context_switch = 1;
	with_switches = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
	actor_call(&actor, do_some_of_everything, 0);
	actor_finish(&actor, exec_true, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(0, twin_differences(&with_switches));
	EXPECT_EQ(twin.perf.at, FIND(&twin.perf, is_exec(r)));
}

TEST(exec_enables_only_the_child_that_calls_it)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ON_EXEC, TWIN_RING_SIZE);

	for (int i = 0; i < 2; i++) {
		actor_call(&actor, start_child, 0);
		actor_call(&actor, exec_in_child, 0);
	}
	actor_finish(&actor, mark, 1);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(2, COUNT(&twin.perf, is_exec(r)));
	EXPECT_EQ(0, COUNT(&twin.perf, r->sample.pid == actor.pid));
}

/* The shell waits for a byte on the actor's socket, forks, and execs again. */
static long wake_often(long unused __attribute__((unused)))
{
	must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }));
	while (!usleep(1000000 / scaled(4000)))
		;
	return 0;
}

/* perf is on a little before the exec's COMM, and the task can be switched out in between. */
TEST(preempted_as_exec_enables)
{
	struct actor actor = actor_start(), rival = actor_start();
	struct perf_event_attr attr = ON_EXEC;
	struct twin twin;

	attr.context_switch = 1;
	twin = twin_watch(actor.pid, attr, 4 << 20);
	actor_post(&rival, wake_often, 0);
	for (long i = 0; i < scaled(60); i++) {
		actor_call(&actor, start_child, 0);
		actor_call(&actor, exec_in_child, 0);
		twin_read(&twin);
	}
	actor_kill(&rival);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(scaled(60), COUNT(&twin.perf, is_exec(r)));
}

static long exec_shell(long unused __attribute__((unused)))
{
	return must(execl("/bin/sh", "sh", "-c", "read x <&3; /usr/bin/true; exec /usr/bin/true",
			  NULL));
}

TEST(enable_on_exec_works_once)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ON_EXEC, TWIN_RING_SIZE);
	char reading[16];

	actor_post(&actor, exec_shell, 0);
	snprintf(reading, sizeof(reading), "%d 0x0 ", SYS_read);
	wait_until(!strncmp(read_text(format("/proc/%d/syscall", actor.pid)), reading,
			    strlen(reading)));
	twin_enable(&twin, false);
	ASSERT_EQ(1, write(actor.socket, "\n", 1));
	reap(actor.pid);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(1, COUNT(&twin.perf, is_exec(r)));
}

TEST(each_clock)
{
	static const clockid_t clocks[] = { CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_REALTIME,
					    CLOCK_TAI, -1 };
	struct twin twins[ARRAY_SIZE(clocks)];
	struct actor actor = actor_start();

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct perf_event_attr attr = ATTR(ALL_STATE, .inherit = 1);

		attr.use_clockid = clocks[i] >= 0;
		attr.clockid = attr.use_clockid ? clocks[i] : 0;
		twins[i] = twin_watch(actor.pid, attr, SMALL_RING);
	}
	actor_finish(&actor, do_some_of_everything, 0);
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		EXPECT_EQ(0, twin_differences(&twins[i]))
		TH_LOG("with clock %d", clocks[i]);
		EXPECT_NE(0, FIND(&twins[i].perf, is_mark(r, 1))->sample.time);
	}
}

TEST(lost_record)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ATTR(.comm = 1), PAGE);
	const long count = 200 * (PAGE / 4096);
	size_t size;
	void *bytes;

	actor_call(&actor, marks, count);
	require(!perfmirror__perf_rings_take(twin.rings, &bytes, &size));
	log_append(&twin.perf, bytes, size);
	/* A reader that emptied the ring would get the LOST record at once. */
	ASSERT_EQ(10 * MARK_SIZE, stream_read(&twin.mirror, 10 * MARK_SIZE));
	actor_call(&actor, mark, 1000);
	twin_read(&twin);

	/* The two rings may hold different numbers of records, so each side is checked alone. */
	for (int side = 0; side < 2; side++) {
		struct log *log = side ? &twin.mirror.log : &twin.perf;
		struct record *lost = FIND(log, r->type == PERF_RECORD_LOST);

		ASSERT_EQ(lost + 1, FIND(log, is_mark(r, 1000)));
		EXPECT_EQ(count, lost - log->at + lost->lost);
		EXPECT_EQ(lost->sample.id, lost->id);
		((__u64 *)lost->raw)[2] = 0;
		KEEP(log, r >= lost);
	}
	EXPECT_EQ(0, twin_compare(&twin));
	actor_kill(&actor);
}

static long map_often(long count)
{
	const int fd = must(open("/usr/bin/true", O_RDONLY));

	while (count--)
		must(munmap(map(PAGE, PROT_EXEC, MAP_PRIVATE, fd, 0), PAGE));
	return close(fd);
}

TEST(the_fast_path_counts_and_reports_its_losses)
{
	struct perf_event_attr attr = ATTR(.mmap = 1, .mmap2 = 1);
	struct actor actor = actor_start();
	const long count = PAGE / 16;
	struct stream stream;
	struct log *log = &stream.log;

	attr.sample_type = USUAL_SAMPLE_ID;
	stream = stream_watch(actor.pid, attr, CONFIG(.ring_size = PAGE));
	actor_call(&actor, map_often, count);
	ASSERT_LT(0, stream_read(&stream, PAGE / 2));
	actor_call(&actor, map_often, 2);
	stream_finish(&stream);

	ASSERT_LT(3, log->nr);
	EXPECT_EQ(PERF_RECORD_LOST, log->at[log->nr - 3].type);
	EXPECT_EQ(count + 2, log->seen[PERF_RECORD_MMAP2] + log->lost);
	actor_kill(&actor);
}

TEST_HARNESS_MAIN
