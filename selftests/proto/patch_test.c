// SPDX-License-Identifier: GPL-2.0-only
/* The examples of patches, as a program sees them that calls perf_event_open(). */
/* test-runs: everywhere */
#include <sys/resource.h>

#include "event_pair.h"
#include "harness.h"

#define WRITABLE (PROT_READ | PROT_WRITE)

#define SAMPLE_EARLY  (1ULL << 27)
#define SAMPLE_TLS    (1ULL << 28)
#define SAMPLE_NICE   (1ULL << 29)
#define FORMAT_TAG    (1ULL << 20)
#define FLAG_OWN_BIT  (1ULL << 59)
#define FLAG_MUNMAP   (1ULL << 60)
#define FLAG_PLACED   (1ULL << 61)
#define FLAGS_DEFER   (3ULL << 38)
#define RECORD_MUNMAP 40
#define IOC_SET_TAG   _IOW('$', 30, __u64)

union patched_attr {
	struct perf_event_attr attr;
	struct {
		__u64 before_flags[5], flags, before_offset[18];
		__s64 tls_offset;
	};
};

struct event {
	int fd;
	struct perf_event_mmap_page *ring;
};

static __thread __u64 thread_word = 0x5eed;

static union patched_attr patched(struct perf_event_attr attr, __u64 flags)
{
	union patched_attr result = {};

	result.attr = attr;
	result.attr.size = sizeof(result);
	result.flags |= flags;
	return result;
}

static struct perf_event_attr faults(__u64 period, __u64 fields)
{
	struct perf_event_attr attr = BARE_ATTR(.sample_period = period, .sample_type = fields,
						.exclude_kernel = 1, .disabled = 1);

	attr.config = PERF_COUNT_SW_PAGE_FAULTS;
	return attr;
}

static int try_open(union patched_attr attr, int group_fd)
{
	return event_open_on(OF_MODULE, &attr.attr, 0, -1, group_fd, 0);
}

/* For the caller and its children, which must stay on one CPU. */
static struct event open_mapped(union patched_attr attr)
{
	struct event event;

	pin(0);
	event.fd = must(event_open_on(OF_MODULE, &attr.attr, 0, 0, -1, 0));
	event.ring = event_map(event.fd, 64, WRITABLE);
	require(event.ring);
	return event;
}

/* The words of the next record of @type, of which the first is its header; or NULL. */
static const __u64 *next_of(struct event *event, __u32 type)
{
	while (event->ring->data_tail < event->ring->data_head) {
		const struct perf_event_header *header = event_record_at(event->ring,
									 event->ring->data_tail);

		event->ring->data_tail += header->size;
		if (header->type == type)
			return (const void *)header;
	}
	return NULL;
}

static size_t nr_words(const __u64 *record)
{
	require(record);
	return ((const struct perf_event_header *)record)->size / sizeof(*record);
}

/* Faults @count pages in, with the event enabled. Returns the first. */
static char *touch(const struct event *event, size_t count)
{
	char *pages = map(count * PAGE, WRITABLE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	madvise(pages, count * PAGE, MADV_NOHUGEPAGE);
	must(ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0));
	for (size_t i = 0; i < count; i++)
		*(volatile char *)(pages + i * PAGE) = 1;
	must(ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0));
	return pages;
}

/* The event has PERF_SAMPLE_ADDR first. */
static const __u64 *sample_at(struct event *event, const char *page)
{
	const __u64 *sample;

	while ((sample = next_of(event, PERF_RECORD_SAMPLE)) && sample[1] != (uintptr_t)page)
		continue;
	require(sample);
	return sample;
}

static struct perfmirror_proto_stats stats_of(int fd, const char *name)
{
	struct perfmirror_proto_stats stats = { .size = sizeof(stats) };

	snprintf(stats.name, sizeof(stats.name), "%s", name);
	must(ioctl(fd, PERFMIRROR_IOC_PROTO_STATS, &stats));
	return stats;
}

static void turn_on(const char *names)
{
	must(setenv("PERFMIRROR_PROTO", names, true));
}

TEST(without_its_prototype_a_claim_is_refused)
{
	union patched_attr attr = patched(faults(1, 0), 0);
	const int fd = must(try_open(attr, -1));

	EXPECT_EQ(ENOTTY, errno_of(ioctl(fd, IOC_SET_TAG, &thread_word)));
	attr.tls_offset = 8;
	EXPECT_EQ(E2BIG, errno_of(try_open(attr, -1)));
	EXPECT_EQ(EINVAL, errno_of(try_open(patched(faults(1, SAMPLE_TLS), 0), -1)));
	EXPECT_EQ(EINVAL, errno_of(try_open(patched(faults(1, 0), FLAG_MUNMAP), -1)));
}

static const char *const modules[] = { "tls",	 "nice",    "munmap",	"tag",	     "jitter",
				       "offcpu", "no_anon", "deferred", "test_patch" };

static void load_all(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		load_module(format("perfmirror_%s", modules[i]), "");
}

static void unload_all(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		unload_module(format("perfmirror_%s", modules[i]));
}

/* The cases run in their order, and loading takes long. */
TEST(the_examples_load_together)
{
	load_all();
	EXPECT_EQ(0, access("/sys/module/perfmirror_tls", F_OK));
}

TEST(a_program_that_sets_no_claim_gets_the_kernels_records)
{
	struct actor actor = actor_start();
	struct pair *pair;

	actor_call(&actor, never_yield, 0);
	pair = pair_watch(ATTR(ALL_STATE), actor.pid, -1, 16);
	actor_call(&actor, map_code, 0);
	actor_call(&actor, mark, 1);
	EXPECT_EQ(2, pair_take(pair));
	actor_kill(&actor);
}

TEST(a_sample_has_the_tls_base_and_the_word_at_the_attrs_offset)
{
	union patched_attr attr = patched(faults(1, PERF_SAMPLE_ADDR | SAMPLE_TLS), 0);
	const char *base = __builtin_thread_pointer();
	struct event event;
	const __u64 *sample;

	attr.tls_offset = (char *)&thread_word - base;
	event = open_mapped(attr);
	sample = sample_at(&event, touch(&event, 1));
	ASSERT_EQ(4, nr_words(sample));
	EXPECT_EQ((uintptr_t)base, sample[2]);
	EXPECT_EQ(thread_word, sample[3]);
}

TEST(the_sample_id_has_a_new_word_before_the_identifier)
{
	union patched_attr attr = patched(ATTR(.comm = 1), 0);
	struct event event;
	const __u64 *comm;
	__u64 id;

	attr.attr.sample_type |= SAMPLE_NICE;
	event = open_mapped(attr);
	must(ioctl(event.fd, PERF_EVENT_IOC_ID, &id));
	must(setpriority(PRIO_PROCESS, 0, -7));
	mark(1);
	comm = next_of(&event, PERF_RECORD_COMM);
	ASSERT_EQ(MARK_SIZE / 8 + 1, nr_words(comm));
	EXPECT_EQ(-7, (__s64)comm[nr_words(comm) - 2]);
	EXPECT_EQ(id, comm[nr_words(comm) - 1]);
}

TEST(fields_stand_where_the_patch_puts_them)
{
	const __u64 fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
			     PERF_SAMPLE_DATA_SRC | SAMPLE_NICE | SAMPLE_TLS | SAMPLE_EARLY;
	struct event event = open_mapped(patched(faults(1, fields), FLAG_PLACED));
	const __u64 *sample, *end;

	must(setpriority(PRIO_PROCESS, 0, 3));
	sample = sample_at(&event, touch(&event, 1));
	EXPECT_EQ(0xea417, sample[2]);
	EXPECT_EQ(1, sample[3]);
	EXPECT_EQ(PERF_COUNT_SW_PAGE_FAULTS, sample[4]);
	EXPECT_EQ((__u64)PERF_CONTEXT_USER, sample[6]);
	end = sample + 6 + sample[5];
	ASSERT_EQ(end + 4 - sample, nr_words(sample));
	EXPECT_NE(0, end[0]);
	EXPECT_EQ((uintptr_t)__builtin_thread_pointer(), end[1]);
	EXPECT_EQ(3, end[3]);
}

TEST(the_largest_stack_gives_way_to_new_fields)
{
	union patched_attr attr =
		patched(faults(1, PERF_SAMPLE_ADDR | PERF_SAMPLE_STACK_USER | SAMPLE_TLS), 0);
	struct event event;
	const __u64 *sample;
	char *page;

	attr.attr.sample_stack_user = PERFMIRROR_MAX_RECORD_SIZE;
	event = open_mapped(attr);
	/* So that the stack's end does not cut the copy, and no other page faults. */
	memset(alloca(1 << 17), 1, 1 << 17);
	touch(&event, 1);
	event.ring->data_tail = event.ring->data_head;
	page = touch(&event, 1);
	sample = sample_at(&event, page);
	ASSERT_EQ(PERFMIRROR_MAX_RECORD_SIZE / 8, nr_words(sample));
	EXPECT_EQ((uintptr_t)__builtin_thread_pointer(), sample[nr_words(sample) - 2]);
}

TEST(munmap_comes_only_with_its_flag)
{
	struct event with = open_mapped(patched(BARE_ATTR(), FLAG_MUNMAP));
	struct event without = open_mapped(patched(BARE_ATTR(), 0));
	const __u64 address = map_code(0), *record = next_of(&with, RECORD_MUNMAP);

	ASSERT_EQ(4, nr_words(record));
	EXPECT_EQ((__u64)getpid() << 32 | getpid(), record[1]);
	EXPECT_EQ(address, record[2]);
	EXPECT_EQ(PAGE, record[3]);
	EXPECT_EQ(0, without.ring->data_head);
}

TEST(a_raw_type_sees_its_attr_bit_however_it_is_turned_on)
{
	struct event by_bit = open_mapped(patched(BARE_ATTR(), FLAG_OWN_BIT)), by_name;

	turn_on("own_bit");
	by_name = open_mapped(patched(BARE_ATTR(), 0));
	mark(1);
	EXPECT_EQ(1, next_of(&by_bit, 43)[1]);
	EXPECT_EQ(1, next_of(&by_name, 43)[1]);
}

TEST(each_member_of_a_group_has_its_own_tag)
{
	union patched_attr attr = patched(BARE_ATTR(), 0);
	__u64 values[10], tag = 11;
	int leader, member;

	attr.attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | FORMAT_TAG;
	leader = must(try_open(attr, -1));
	member = must(try_open(patched(BARE_ATTR(), 0), leader));
	must(try_open(patched(BARE_ATTR(), 0), leader));
	must(ioctl(leader, IOC_SET_TAG, &tag));
	tag = 22;
	must(ioctl(member, IOC_SET_TAG, &tag));
	EXPECT_EQ(EFAULT, errno_of(ioctl(member, IOC_SET_TAG, NULL)));

	EXPECT_EQ(ENOSPC, errno_of(read(leader, values, sizeof(values) - 8)));
	ASSERT_EQ(sizeof(values), read(leader, values, sizeof(values)));
	must(ioctl(member, PERF_EVENT_IOC_ID, &tag));
	EXPECT_EQ(3, values[0]);
	EXPECT_EQ(11, values[3]);
	EXPECT_EQ(tag, values[5]);
	EXPECT_EQ(22, values[6]);
	EXPECT_EQ(0, values[9]);
	EXPECT_EQ(8, read(member, values, sizeof(values)));
}

TEST(the_values_in_a_sample_have_the_tag)
{
	union patched_attr attr =
		patched(faults(1, PERF_SAMPLE_ADDR | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN), 0);
	struct event event;
	const __u64 *sample;

	attr.attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | FORMAT_TAG;
	event = open_mapped(attr);
	must(ioctl(event.fd, IOC_SET_TAG, &thread_word));
	sample = sample_at(&event, touch(&event, 1));
	EXPECT_EQ(thread_word, sample[4]);
	EXPECT_EQ(6 + sample[5], nr_words(sample));
}

TEST(a_stream_takes_the_ioctl_too)
{
	struct stream stream = stream_open(ATTR(), CONFIG());

	EXPECT_EQ(0, errno_of(ioctl(stream.fd, IOC_SET_TAG, &thread_word)));
	EXPECT_EQ(1, stats_of(stream.fd, "set_tag").records);
	EXPECT_EQ(ENOTTY, errno_of(ioctl(stream.fd, _IO('$', 31))));
}

TEST(only_who_may_turn_prototypes_on_can_do_so_by_an_ioctl)
{
	const int fd = must(try_open(patched(BARE_ATTR(), 0), -1));

	set_capabilities(0);
	EXPECT_EQ(EACCES, errno_of(ioctl(fd, IOC_SET_TAG, &thread_word)));
}

TEST(dropped_records_are_counted)
{
	struct event event;

	turn_on("no_anon");
	event = open_mapped(patched(BARE_ATTR(.mmap = 1, .mmap2 = 1), 0));
	map(PAGE, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	map_path((long)"/proc/self/exe");
	EXPECT_EQ(1, event_count(event.ring, PERF_RECORD_MMAP2));
	EXPECT_EQ(0, event_count(event.ring, PERF_RECORD_LOST));
	EXPECT_EQ(1, stats_of(event.fd, "no_anon").dropped);
}

TEST(jitter_moves_each_period_within_its_bounds)
{
	__u64 last = 0, shortest = ~0ULL, longest = 0;
	struct event event;
	const __u64 *sample;

	turn_on("jitter");
	event = open_mapped(patched(faults(20, PERF_SAMPLE_ADDR), 0));
	touch(&event, 100);
	event.ring->data_tail = event.ring->data_head;
	touch(&event, 2000);
	for (; (sample = next_of(&event, PERF_RECORD_SAMPLE)); last = sample[1]) {
		const __u64 period = (sample[1] - last) / PAGE;

		shortest = last && period < shortest ? period : shortest;
		longest = last && period > longest ? period : longest;
	}
	EXPECT_TRUE(shortest >= 10 && shortest < 17);
	EXPECT_TRUE(longest > 23 && longest < 30);
}

TEST(a_childs_state_starts_as_a_copy_of_its_parents)
{
	static const __u64 expected[] = { 1, 2, 3, 3 };
	union patched_attr attr = patched(faults(1, PERF_SAMPLE_PERIOD), 0);
	struct event event;

	turn_on("lineage");
	attr.attr.config = PERF_COUNT_SW_EMULATION_FAULTS;
	attr.attr.disabled = 0;
	attr.attr.inherit = 1;
	event = open_mapped(attr);
	marks(2);
	fork_and_mark(0);
	mark(0);
	ASSERT_EQ(ARRAY_SIZE(expected), event_count(event.ring, PERF_RECORD_SAMPLE));
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		EXPECT_EQ(expected[i], next_of(&event, PERF_RECORD_SAMPLE)[1]);
}

TEST(a_sample_whose_period_could_not_be_shown_is_refused)
{
	union patched_attr attr = patched(faults(1000000, PERF_SAMPLE_TID), 0);
	struct event event;

	turn_on("lineage");
	attr.attr.disabled = 0;
	event = open_mapped(attr);
	mark(0);
	EXPECT_EQ(0, event_count(event.ring, PERF_RECORD_SAMPLE));
	EXPECT_EQ(1, stats_of(event.fd, "count_names").refused);
}

TEST(the_user_frames_follow_a_sample_with_its_cookie)
{
	const __u64 fields = PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN;
	struct event plain = open_mapped(patched(faults(1, fields), 0));
	struct event event = open_mapped(patched(faults(1, fields), FLAGS_DEFER));
	const __u64 *record;
	__u64 cookie, ip;
	char *page;

	must(ioctl(plain.fd, PERF_EVENT_IOC_ENABLE, 0));
	page = touch(&event, 1);
	ip = sample_at(&plain, page)[4];
	record = sample_at(&event, page);
	ASSERT_EQ(2, record[2]);
	EXPECT_EQ(-640ULL, record[3]);
	cookie = record[4];
	record = next_of(&event, 22);
	ASSERT_EQ(3 + record[2], nr_words(record));
	EXPECT_EQ(cookie, record[1]);
	EXPECT_EQ(ip, record[3]);
}

/* The kernel updates a task's rseq area after the site, on each pass of its way out. */
TEST(an_event_on_the_way_out_does_not_keep_the_task_in_the_kernel)
{
	const char *id = read_text("/sys/kernel/tracing/events/rseq/rseq_update/id");
	union patched_attr attr = patched(faults(1, PERF_SAMPLE_CALLCHAIN), FLAGS_DEFER);
	struct event event;

	ASSERT_NE(NULL, id);
	attr.attr.type = PERF_TYPE_TRACEPOINT;
	attr.attr.config = strtol(id, NULL, 10);
	attr.attr.exclude_kernel = 0;
	attr.attr.disabled = 0;
	event = open_mapped(attr);
	pin(1);
	pin(0);
	must(ioctl(event.fd, PERF_EVENT_IOC_DISABLE, 0));
	EXPECT_NE(0, event_count(event.ring, PERF_RECORD_SAMPLE));
}

TEST(a_claimed_ioctl_puts_no_limit_on_other_events)
{
	for (int i = 0; i < 100; i++)
		ASSERT_LE(0, try_open(patched(faults(0, 0), 0), -1));
}

static void *use_all_patches(void *stop)
{
	const __u64 fields = FULL_SAMPLE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN |
			     SAMPLE_TLS | SAMPLE_NICE;
	union patched_attr attr = patched(ATTR(ALL_STATE, .sample_period = 200000),
					  FLAG_MUNMAP | FLAG_PLACED | FLAGS_DEFER);
	long opened = 0;

	attr.attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.attr.sample_type = fields;
	attr.attr.read_format = FORMAT_TAG;
	while (!opened || !__atomic_load_n((bool *)stop, __ATOMIC_RELAXED)) {
		const int fd = try_open(attr, -1);
		void *ring = fd < 0 ? NULL : event_map(fd, 4, PROT_READ);
		__u64 values[2];

		require(fd >= 0 || errno == EINVAL || errno == ENOENT || errno == EAGAIN);
		for (int i = 0; ring && i < 5; i++) {
			fork_and_mark(map_code(0) & 0xffff);
			ioctl(fd, IOC_SET_TAG, &thread_word);
			require(read(fd, values, sizeof(values)) == sizeof(values));
			usleep(1000);
		}
		opened += fd >= 0;
		if (ring)
			munmap(ring, 5 * PAGE);
		close(fd);
	}
	return NULL;
}

TEST(patches_can_come_and_go_while_they_are_used)
{
	union patched_attr attr = patched(faults(1, PERF_SAMPLE_ADDR | SAMPLE_TLS), 0);
	pthread_t users[2];
	bool stop = false;
	struct event event;

	event = open_mapped(attr);
	unpin(0);
	turn_on("offcpu,jitter,lineage");
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		users[i] = start_thread(use_all_patches, &stop);
	unload_all();

	/* Without its prototype, a sample cannot have the layout that its attr promises. */
	pin(0);
	touch(&event, 1);
	EXPECT_EQ(0, event_count(event.ring, PERF_RECORD_SAMPLE));
	load_all();
	EXPECT_EQ(4, nr_words(sample_at(&event, touch(&event, 1))));
	EXPECT_EQ(1, event_count(event.ring, PERF_RECORD_LOST));

	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(users); i++)
		pthread_join(users[i], NULL);
}

TEST(the_examples_unload)
{
	unload_all();
	EXPECT_EQ(ENOENT, errno_of(access("/sys/module/perfmirror_tls", F_OK)));
}

TEST_HARNESS_MAIN
