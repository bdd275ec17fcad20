// SPDX-License-Identifier: GPL-2.0-only
/* Prototypes that extend or replace perf's records, against real perf. */
#include "harness.h"
#include "sample_log.h"
#include "twin.h"

static const char *const modules[] = { "perfmirror_test_probes", "perfmirror_mmap2",
				       "perfmirror_itrace_start" };

static int try_enable(struct stream *stream, const char *name, __u32 flags)
{
	struct perfmirror_proto_enable request = { .size = sizeof(request), .flags = flags };

	snprintf(request.name, sizeof(request.name), "%s", name);
	return errno_of(ioctl(stream->fd, PERFMIRROR_IOC_PROTO_ENABLE, &request));
}

static void enable(struct stream *stream, const char *name)
{
	require(!try_enable(stream, name, 0));
}

static void enable_extensions(struct stream *stream)
{
	static const char *const names[] = { "at_mmap", "at_comm", "at_fork", "at_exit",
					     "at_switch" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		enable(stream, names[i]);
}

static struct perfmirror_proto_stats stats_of(struct stream *stream, const char *name)
{
	struct perfmirror_proto_stats stats = { .size = sizeof(stats) };

	snprintf(stats.name, sizeof(stats.name), "%s", name);
	must(ioctl(stream->fd, PERFMIRROR_IOC_PROTO_STATS, &stats));
	return stats;
}

/* The values that the one extension has added to @r, or NULL. */
static const __u64 *added_to(const struct log *log, const struct record *r)
{
	const struct record *next = r + 1;
	const struct perfmirror_item *item;

	if (next == log->at + log->nr || !is_companion(next))
		return NULL;
	item = payload_of(next);
	require(item->type == PERFMIRROR_ITEM_PROTO && next->time == r->sample.time &&
		sizeof(*item) + item->size == payload_size_of(next));
	return (const __u64 *)(item + 1) + 1;
}

static bool is_string(const __u64 *value, const char *text)
{
	return *value == strlen(text) && !memcmp(value + 1, text, *value);
}

/* Each of the test's extensions repeats a part of its record. */
static bool is_extended(const struct log *log, const struct record *r)
{
	const __u64 *values = added_to(log, r);

	if (!values)
		return false;
	switch (r->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return values[0] == (__u64)r->tid && values[1] == r->addr &&
		       is_string(&values[2], r->name);
	case PERF_RECORD_COMM:
		return values[0] == (__u64)r->tid && is_string(&values[1], r->name);
	case PERF_RECORD_FORK:
		return values[0] == (__u64)r->tid &&
		       values[1] == (is_from_snapshot(r) ? 0 : (__u64)r->ptid);
	case PERF_RECORD_EXIT:
		return values[0] == (__u64)r->tid && !values[1];
	case PERF_RECORD_SAMPLE:
		return values[0] == (__u64)r->sample.tid && values[1] == sample_of(r)->ip;
	default:
		return values[0] == (__u64)r->sample.tid && values[1] == r->misc;
	}
}

static long count_unextended(const struct log *log)
{
	return COUNT(log, !r->subtype && r->type != PERF_RECORD_LOST && !is_extended(log, r));
}

static size_t differences_but_for_synth(struct twin *twin)
{
	twin_read(twin);
	KEEP(&twin->mirror.log, !r->subtype);
	return twin_differences(twin);
}

static long work(long unused __attribute__((unused)))
{
	const int fd = must(memfd_create("shared", 0));

	must(ftruncate(fd, 2 * PAGE));
	map(PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, PAGE);
	map(PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_LOCKED, -1, 0);
	map_path((long)"/usr/bin/true");
	map_code(0);
	fork_and_mark(1);
	thread_and_mark(2);
	return exec_true(0);
}

TEST(extensions_leave_the_records_as_perf_writes_them)
{
	struct scene scene;
	struct twin *twins[] = { &scene.mmap2, &scene.mmap, &scene.build_id, &scene.usual };

	scene_start(&scene, actor_start());
	for (size_t i = 0; i < ARRAY_SIZE(twins); i++)
		enable_extensions(&twins[i]->mirror);
	actor_finish(&scene.actor, work, 0);

	for (size_t i = 0; i < ARRAY_SIZE(twins); i++) {
		struct log *log = &twins[i]->mirror.log;

		twin_read(twins[i]);
		EXPECT_EQ(0, count_unextended(log));
		EXPECT_EQ(2, stats_of(&twins[i]->mirror, "at_fork").records);
		EXPECT_EQ(3, stats_of(&twins[i]->mirror, "at_exit").records);
		EXPECT_EQ(3, stats_of(&twins[i]->mirror, "at_comm").records);
		EXPECT_LE(8, stats_of(&twins[i]->mirror, "at_mmap").records);
		EXPECT_LE(2, stats_of(&twins[i]->mirror, "at_switch").records);
		EXPECT_EQ(0, differences_but_for_synth(twins[i]));
	}
}

TEST(extensions_are_in_snapshots)
{
	const __u64 flags = PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_NOTICES;
	struct stream stream = stream_open(ATTR(ALL_STATE, .disabled = 1), CONFIG(.flags = flags));
	struct actor actor = actor_start();

	actor_call(&actor, start_sleepers, 3);
	/* More than the stage holds at once. */
	actor_call(&actor, map_many, 600);
	enable_extensions(&stream);
	stream_hook(&stream, PERFMIRROR_TARGET_PROCESS, actor.pid);
	stream_ioctl(&stream, PERFMIRROR_IOC_ENABLE, 0);
	stream_read_snapshot(&stream, 0);
	stream_finish(&stream);
	actor_kill(&actor);

	EXPECT_EQ(0, count_unextended(&stream.log));
	EXPECT_EQ(4, COUNT(&stream.log, r->type == PERF_RECORD_FORK));
	EXPECT_EQ(4, COUNT(&stream.log, r->type == PERF_RECORD_COMM));
	EXPECT_LE(600, COUNT(&stream.log, is_mapping(r)));
}

TEST(a_sample_has_its_registers)
{
	struct actor actor = actor_start();
	struct sampler sampler =
		sampler_watch(actor.pid, ATTR(), CONFIG(),
			      EVENTS(EVENT(PAGE_FAULTS, PERF_SAMPLE_IP, .sample_period = 1)));

	enable(&sampler.stream, "at_sample");
	actor_call(&actor, touch_pages, 20);
	sampler_finish(&sampler);
	actor_kill(&actor);

	EXPECT_LE(20, COUNT(&sampler.stream.log, is_sample(r)));
	EXPECT_EQ(0, count_unextended(&sampler.stream.log));
}

TEST(a_record_and_its_fields_are_lost_together)
{
	struct stream stream;
	long kept;

	pin(0);
	stream = stream_watch(0, ATTR(.comm = 1), CONFIG(.ring_size = PAGE));
	enable(&stream, "at_comm");
	marks(PAGE / MARK_SIZE);
	stream_finish(&stream);

	kept = COUNT(&stream.log, r->type == PERF_RECORD_COMM);
	EXPECT_LT(0, kept);
	EXPECT_LT(0, stream.log.lost);
	EXPECT_EQ(PAGE / MARK_SIZE, kept + stream_stats(&stream).lost[PERF_RECORD_COMM]);
	EXPECT_EQ(kept, COUNT(&stream.log, is_companion(r)));
	EXPECT_EQ(0, count_unextended(&stream.log));
}

TEST(a_site_has_limits)
{
	struct stream stream = stream_watch(0, ATTR(.comm = 1), CONFIG());

	for (int i = 1; i <= 4; i++)
		enable(&stream, format("chatty%d", i));
	EXPECT_EQ(ENOSPC, try_enable(&stream, "at_comm", 0));
	mark(1);
	stream_finish(&stream);

	EXPECT_EQ(1, COUNT(&stream.log, is_mark(r, 1)));
	EXPECT_EQ(1, stats_of(&stream, "chatty1").records);
	EXPECT_EQ(0, stats_of(&stream, "chatty2").records);
	EXPECT_EQ(1, stats_of(&stream, "chatty2").refused);
	EXPECT_EQ(3, stream_stats(&stream).proto_refused);
}

TEST(a_raw_record_has_just_its_bytes)
{
	struct stream stream = stream_watch(0, ATTR(), CONFIG());
	struct {
		struct perf_event_header header;
		char body[8];
		__u32 pid, tid;
		__u64 time, id, stream_id, cpu, identifier;
	} got[2];

	pin(ACTOR_CPU);
	ASSERT_EQ(0, try_enable(&stream, "raw42", 0));
	EXPECT_EQ(EBUSY, try_enable(&stream, "raw42_too", 0));
	/* The first record brings the description. */
	mark(1);
	must(read(stream.fd, (char[512]){}, 512));
	mark(123);

	ASSERT_EQ(sizeof(got[0]), read(stream.fd, got, sizeof(got)));
	EXPECT_EQ(42, got->header.type);
	EXPECT_EQ(0x1234, got->header.misc);
	EXPECT_EQ(sizeof(got[0]), got->header.size);
	EXPECT_EQ(0, memcmp(got->body, "123\0\0\0\0", sizeof(got->body)));
	EXPECT_EQ(getpid(), got->pid);
	EXPECT_EQ(gettid(), got->tid);
	EXPECT_EQ(ACTOR_CPU, got->cpu);
	EXPECT_EQ(stream_id(&stream, ACTOR_CPU), got->identifier);
	EXPECT_EQ(2, stream_stats(&stream).delivered[42]);
}

TEST(a_description_can_be_had_at_once)
{
	const struct perfmirror_proto_role expected = { PERFMIRROR_PROTO_RAW, PERF_RECORD_MMAP2, 23,
							PERFMIRROR_ROLE_REPLACES };
	struct stream stream = stream_open(ATTR(), CONFIG());
	const struct perfmirror_proto_type *type;
	struct perfmirror_proto_stats stats;

	ASSERT_EQ(0, try_enable(&stream, "mmap2", PERFMIRROR_PROTO_F_DESCRIBE));
	stream_finish(&stream);
	stats = stats_of(&stream, "mmap2");

	ASSERT_EQ(1, stream.log.nr);
	ASSERT_EQ(sizeof(*type) + sizeof(expected), payload_size_of(stream.log.at));
	type = payload_of(stream.log.at);
	EXPECT_STREQ("mmap2", type->name);
	EXPECT_EQ(0, memcmp(&expected, type + 1, sizeof(expected)));
	EXPECT_EQ(0, memcmp(&expected, &stats.role, sizeof(expected)));
	EXPECT_EQ(0, stats.records);
}

/* The stream asks for MMAP, so the module's own encoder cannot be what wrote an MMAP2. */
TEST(mmap2_rebuilt_from_mmap_equals_perf)
{
	struct actor actor = actor_start();
	struct perf_event_attr attr = ATTR(ALL_STATE, .inherit = 1, .context_switch = 1);
	struct twin replaced = twin_watch(actor.pid, attr, TWIN_RING_SIZE), added;
	struct perf_event_attr old_attr = attr;

	old_attr.mmap2 = 0;
	added = twin_of(stream_watch(actor.pid, old_attr, CONFIG()), attr, actor.pid, 0,
			TWIN_RING_SIZE);
	enable(&replaced.mirror, "mmap2");
	enable(&added.mirror, "mmap2");
	actor_finish(&actor, work, 0);

	EXPECT_EQ(0, differences_but_for_synth(&replaced));
	EXPECT_LE(8, COUNT(&replaced.perf, is_mapping(r)));
	EXPECT_EQ(COUNT(&replaced.perf, is_mapping(r)),
		  stats_of(&replaced.mirror, "mmap2").records);
	twin_read(&added);
	KEEP(&added.mirror.log, r->type != PERF_RECORD_MMAP);
	EXPECT_EQ(0, differences_but_for_synth(&added));
}

TEST(a_replacement_that_is_unloaded_shows_as_loss)
{
	struct stream stream = stream_watch(0, ATTR(.mmap = 1, .mmap2 = 1), CONFIG());

	enable(&stream, "mmap2");
	unload_module("perfmirror_mmap2");
	map_code(0);
	load_module("perfmirror_mmap2", "");
	map_code(0);
	stream_finish(&stream);

	EXPECT_EQ(1, COUNT(&stream.log, is_mapping(r)));
	EXPECT_EQ(1, stream.log.lost);
	EXPECT_EQ(1, stats_of(&stream, "mmap2").missed);
}

static long exec_on_cpu_0(long unused __attribute__((unused)))
{
	pin(0);
	return exec_true(0);
}

/* Without PERFMIRROR_F_ITRACE_START, the module writes none of its own. */
static struct twin watch_with_raw_itrace(pid_t tid, struct perf_event_attr attr)
{
	struct stream mirror = stream_watch(tid, attr, CONFIG());

	enable(&mirror, "itrace_start");
	return twin_with_itrace(mirror, attr, tid);
}

TEST(itrace_start_rebuilt_equals_perf)
{
	struct actor actor = actor_start();
	struct twin running = watch_with_raw_itrace(actor.pid,
						    ATTR(.comm = 1, .context_switch = 1));
	struct twin at_exec = watch_with_raw_itrace(actor.pid, ATTR(ALL_STATE, .disabled = 1,
								    .enable_on_exec = 1));

	actor_call(&actor, hop, 4);
	actor_finish(&actor, exec_on_cpu_0, 0);

	EXPECT_EQ(0, differences_but_for_synth(&running));
	EXPECT_EQ(2, COUNT(&running.perf, r->type == PERF_RECORD_ITRACE_START));
	EXPECT_EQ(0, differences_but_for_synth(&at_exec));
	EXPECT_EQ(PERF_RECORD_ITRACE_START, at_exec.mirror.log.at[0].type);
}

TEST(a_probe_at_the_exit_fires_and_perf_records_end_with_exit)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ATTR(ALL_STATE, .inherit = 1, .context_switch = 1),
				      TWIN_RING_SIZE);

	enable(&twin.mirror, "exiting");
	actor_finish(&actor, work, 0);
	stream_read_to_end(&twin.mirror);

	EXPECT_EQ(3, COUNT(&twin.mirror.log, r->subtype == PERFMIRROR_SYNTH_PROTO));
	EXPECT_EQ(1, COUNT(&twin.mirror.log,
			   r->subtype == PERFMIRROR_SYNTH_PROTO && r->tid == actor.pid));
	EXPECT_EQ(0, stream_stats(&twin.mirror).tasks);
	EXPECT_EQ(0, differences_but_for_synth(&twin));
}

/* Attaching to a function takes long, so the cases share the modules. */
int main(int argc, char **argv)
{
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		load_module(modules[i], "");
	/* test_harness_run() ends its process. */
	if (!must(fork()))
		return test_harness_run(argc, argv);
	must(wait(&status));
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		unload_module(modules[i]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL;
}
