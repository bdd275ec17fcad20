// SPDX-License-Identifier: GPL-2.0-only
/* Made-up streams go through the namer. Stock perf says what it makes of each sample. */
#include <kselftest_harness.h>

#include "file/backdated.h"
#include "file/write/sink.h"
#include "made_up.h"
#include "naming/namer.h"
#include "naming/rounds.h"

#define SAMPLE_ID 12
#define SNAPSHOT  PERFMIRROR_MISC_SYNTHETIC
#define LIVE	  0
#define FLAGS	  (PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_HEAL | PERFMIRROR_F_NOTICES)

static struct perfmirror_recorder_info info;
static struct perf_event_attr attrs[2];
static struct event_table events;
static struct decoder decoder;
static struct namer *namer;
static struct sink sink;
/* The stream, with SYNTH records wrapped, and how much of it the namer has had. */
static char stream[3 * MAX_ROUND_SIZE] __attribute__((aligned(8)));
static size_t stream_size, stream_done;
static __u64 clock_ns = 1000000;
static __u32 cpu;

static void begin(__u64 flags)
{
	static const __u64 ids[] = { SAMPLE_ID, ID };
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = "a.data" };
	const struct perfmirror_event *list[2];
	const struct recording_info facts = { .events = list, .nr_events = 2 };
	const struct namer_opts opts = { .attr = &attrs[1],
					 .events = &events,
					 .decoder = &decoder,
					 .stream_flags = flags,
					 .info = &info };

	attrs[1] = usual_attr();
	attrs[0] = attrs[1];
	attrs[0].config = PERF_COUNT_SW_CPU_CLOCK;
	attrs[0].sample_type |= PERF_SAMPLE_IP;
	attrs[0].sample_period = 1;
	for (size_t i = 0; i < 2; i++) {
		require(!perfmirror__events_add(&events, &attrs[i], sizeof(attrs[i]), &ids[i], 1));
		list[i] = perfmirror__events_at(&events, i);
	}
	require(!perfmirror__sink_open(&sink, &output, &facts, NULL, NULL));
	require(!perfmirror__namer_open(&opts, &namer));
}

static void *put(const struct perf_event_header *record)
{
	void *copy = memcpy(stream + stream_size, record, record->size);

	stream_size += record->size;
	clock_ns += 1000;
	return copy;
}

/* Ends a read that has emptied the rings. */
static void batch(void)
{
	const struct batch records = { stream + stream_done, stream_size - stream_done };
	struct namer_output output;

	require(!perfmirror__namer_rewrite(namer, &records, true, &output));
	sink.holds_round = !output.ends_round;
	require(!perfmirror__sink_append(&sink, output.records.data, output.records.size));
	require(perfmirror__namer_stream_size(namer, output.records.size) == records.size);
	stream_done = stream_size;
}

#define CPU_OF(misc)	 ((misc)&SNAPSHOT ? PERFMIRROR_NO_CPU : cpu)
#define ID_OF(pid, misc) PAIR(pid, pid), clock_ns, CPU_OF(misc), ID

/* At most 7 letters. */
static __u64 word_of(const char *name)
{
	__u64 word = 0;

	memcpy(&word, name, strlen(name));
	return word;
}

static struct perf_event_header *sample(__u32 pid, __u64 page)
{
	return put(RECORD(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, SAMPLE_ID, page * PAGE,
			  PAIR(pid, pid), clock_ns, cpu));
}

static void mapping(__u16 misc, __u32 pid, __u64 page, const char *name)
{
	put(RECORD(PERF_RECORD_MMAP2, misc | PERF_RECORD_MISC_USER, PAIR(pid, pid), page * PAGE,
		   PAGE, 0, PAIR(8, 1), word_of(name), 0, PAIR(PROT_READ | PROT_EXEC, MAP_PRIVATE),
		   word_of(name), ID_OF(pid, misc)));
}

static void comm(__u16 misc, __u32 pid, const char *name)
{
	put(RECORD(PERF_RECORD_COMM, misc, PAIR(pid, pid), word_of(name), ID_OF(pid, misc)));
}

static void task(__u32 type, __u16 misc, __u32 pid, __u32 parent)
{
	put(RECORD(type, misc, PAIR(pid, parent), PAIR(pid, parent), clock_ns, ID_OF(pid, misc)));
}

static void describe(__u32 pid, const char *name)
{
	task(PERF_RECORD_FORK, SNAPSHOT | PERF_RECORD_MISC_FORK_EXEC, pid, 1);
	comm(SNAPSHOT, pid, name);
}

static void synth(__u32 subtype, __u64 payload)
{
	wrap_synth(
		put(RECORD(PERFMIRROR_RECORD_SYNTH, 0, subtype, ID, PAIR(~0U, ~0U),
			   PAIR(PERFMIRROR_NO_CPU, 8), clock_ns, payload, ID_OF(~0U, SNAPSHOT))));
}

#define begin_snapshot(flags) synth(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, flags)
#define end_snapshot()	      synth(PERFMIRROR_SYNTH_SNAPSHOT_END, 0)

/* For the snapshot record just before it, whose time it has. */
static void companion(__u32 pid)
{
	clock_ns -= 1000;
	wrap_synth(put(RECORD(PERFMIRROR_RECORD_SYNTH, 0, PERFMIRROR_SYNTH_COMPANION, ID,
			      PAIR(pid, pid), PAIR(PERFMIRROR_NO_CPU, 40), clock_ns,
			      PAIR(PERFMIRROR_ITEM_FILE_ID, 32), PAIR(8, 1), 2, 3, 4,
			      ID_OF(pid, SNAPSHOT))));
}

static void lost(void)
{
	put(RECORD(PERF_RECORD_LOST, 0, ID, 1, ID_OF(10, LIVE)));
}

/* In the file itself, each companion follows a record that is not a copy. */
static void check_companions(void)
{
	const int fd = must(open("a.data", O_RDONLY));
	const struct file_section data = sink.preamble.header.data;
	char *file = map(data.offset + data.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
	struct perf_event_header *last = NULL;

	for (size_t at = data.offset; at < data.offset + data.size; at += last->size) {
		struct perf_event_header *next = (void *)(file + at);

		if (is_companion_header(next))
			require(last && last->type == PERF_RECORD_MMAP2 &&
				perfmirror__restore_backdated(last, &attrs[1]) != BACKDATED_COPY);
		last = next;
	}
	close(fd);
}

static void check_that_the_reader_gives_the_stream(void)
{
	struct perfmirror_reader *reader = open_reader("a.data");
	const struct perfmirror_record *record;
	size_t at = 0;

	while ((record = read_record(reader))) {
		require(record->subtype != PERFMIRROR_SYNTH_COMPANION);
		require(at < stream_size);
		unwrap_synth((void *)(stream + at));
		require(!memcmp(record->raw, stream + at, record->raw->size));
		at += record->raw->size;
		if (record->companion)
			at += record->companion->raw->size;
	}
	require(at == stream_size);
	perfmirror_reader_close(reader);
}

/* Returns "COMM FILE" for each sample as perf has it, with a count for a run of equal ones. */
static const char *end(void)
{
	const char *names;

	batch();
	require(!perfmirror__namer_flush(namer, 0) && !perfmirror__sink_close(&sink));
	perfmirror__namer_close(namer);
	perfmirror__events_free(&events);
	check_companions();
	check_that_the_reader_gives_the_stream();

	shell("perf script -i a.data -F comm,ip,dso 2>errors | awk '{ print $1, $3 }' | uniq -c | "
	      "tr -d '()/[]' | xargs >names; ! grep 'out of order' errors");
	names = read_text("names");
	return format("%s; %llu of %llu", names, info.unnamed_samples, info.unnamed_processes);
}

static void attach(void)
{
	begin_snapshot(PERFMIRROR_SNAPSHOT_FULL);
	describe(10, "old");
	mapping(SNAPSHOT, 10, 1, "/a");
	end_snapshot();
	batch();
}

/* Enough rounds for perf to process what came before. */
static void run_on(__u32 pid, __u64 page)
{
	for (int i = 0; i < 3; i++) {
		sample(pid, page);
		batch();
	}
}

TEST(samples_before_and_inside_a_snapshot)
{
	begin(FLAGS);
	sample(10, 1);
	begin_snapshot(PERFMIRROR_SNAPSHOT_FULL);
	run_on(10, 1);
	describe(10, "old");
	run_on(10, 1);
	mapping(SNAPSHOT, 10, 1, "/a");
	end_snapshot();
	run_on(10, 1);
	EXPECT_STREQ("10 old a; 0 of 0", end());
}

TEST(without_notices)
{
	begin(FLAGS & ~PERFMIRROR_F_NOTICES);
	describe(10, "old");
	run_on(20, 2);
	describe(20, "other");
	mapping(SNAPSHOT, 20, 2, "/b");
	EXPECT_STREQ("3 other b; 0 of 0", end());
}

TEST(a_child_is_named_by_its_parent_or_by_itself)
{
	begin(FLAGS);
	begin_snapshot(PERFMIRROR_SNAPSHOT_FULL);
	task(PERF_RECORD_FORK, LIVE, 11, 10);
	sample(11, 1);
	task(PERF_RECORD_EXIT, LIVE, 11, 10);
	task(PERF_RECORD_FORK, LIVE, 21, 20);
	sample(20, 2);
	task(PERF_RECORD_EXIT, LIVE, 20, 1);
	run_on(21, 2);
	describe(10, "old");
	mapping(SNAPSHOT, 10, 1, "/a");
	describe(21, "orphan");
	mapping(SNAPSHOT, 21, 2, "/b");
	end_snapshot();
	EXPECT_STREQ("1 old a 1 :20 unknown 3 orphan b; 1 of 1", end());
}

TEST(what_was_replaced_is_counted_and_not_misnamed)
{
	begin(FLAGS);
	begin_snapshot(PERFMIRROR_SNAPSHOT_FULL);
	sample(10, 1);
	comm(PERF_RECORD_MISC_COMM_EXEC, 10, "new");
	mapping(LIVE, 10, 1, "/b");
	sample(10, 1);
	run_on(20, 2);
	mapping(LIVE, 20, 2, "/c");
	sample(20, 2);
	describe(10, "new");
	mapping(SNAPSHOT, 10, 1, "/b");
	describe(20, "other");
	mapping(SNAPSHOT, 20, 2, "/c");
	end_snapshot();
	EXPECT_STREQ("1 :10 unknown 1 new b 3 other unknown 1 other c; 4 of 2", end());
}

TEST(healing_reaches_back_to_the_loss)
{
	begin(FLAGS);
	attach();
	mapping(LIVE, 10, 2, "/gone");
	mapping(LIVE, 10, 3, "/first");
	run_on(10, 1);
	/* From here on CPU 0 loses records: /lost is mapped over /a, and /gone is unmapped. */
	cpu = 1;
	sample(10, 1);
	sample(10, 3);
	mapping(LIVE, 10, 3, "/second");
	cpu = 0;
	lost();
	run_on(10, 2);
	begin_snapshot(PERFMIRROR_SNAPSHOT_HEALS);
	describe(10, "old");
	sample(10, 3);
	mapping(SNAPSHOT, 10, 1, "/lost");
	companion(10);
	mapping(SNAPSHOT, 10, 3, "/second");
	companion(10);
	mapping(SNAPSHOT, 10, 4, "/more");
	companion(10);
	end_snapshot();
	sample(10, 1);
	EXPECT_STREQ("3 old a 1 old lost 1 old first 3 old gone 1 old second 1 old lost; 0 of 0",
		     end());
}

TEST(a_pid_that_is_used_again)
{
	begin(FLAGS);
	attach();
	sample(10, 1);
	task(PERF_RECORD_EXIT, LIVE, 10, 1);
	sample(10, 1);
	begin_snapshot(0);
	describe(10, "next");
	mapping(SNAPSHOT, 10, 1, "/b");
	end_snapshot();
	EXPECT_STREQ("1 old a 1 next b; 0 of 0", end());
}

TEST(rounds_end_when_a_snapshot_takes_too_long)
{
	const size_t size = 32768, per_round = MAX_ROUND_SIZE / size;

	begin(FLAGS);
	begin_snapshot(PERFMIRROR_SNAPSHOT_FULL);
	for (size_t i = 0; i < 2 * per_round + 5; i++) {
		struct perf_event_header *header = sample(10, 1);

		stream_size += size - header->size;
		header->size = size;
		batch();
	}
	describe(10, "old");
	mapping(SNAPSHOT, 10, 1, "/a");
	end_snapshot();
	EXPECT_STREQ("1024 :10 unknown 1029 old a; 1024 of 1", end());
}

/* The CPU time that it takes to name a sample in each of many children. */
static int64_t time_children(__u64 nr_mappings)
{
	const struct file_store_opts store = { .flags = PERFMIRROR_RECORDER_BUILD_IDS |
							PERFMIRROR_RECORDER_CACHE };
	struct build_id_table ids = {};
	struct namer_opts opts = { .attr = &attrs[1],
				   .events = &events,
				   .decoder = &decoder,
				   .info = &info,
				   .ids = &ids,
				   .flags = store.flags };
	int64_t start;

	require(!perfmirror__store_open(&store, &opts.store));
	perfmirror__namer_close(namer);
	require(!perfmirror__namer_open(&opts, &namer));
	comm(PERF_RECORD_MISC_COMM_EXEC, 10, "parent");
	for (__u64 page = 0; page < nr_mappings; page++)
		mapping(LIVE, 10, 2 * page, format("/no/%llx", page));
	batch();
	start = now(CLOCK_THREAD_CPUTIME_ID);
	for (__u32 pid = 100; pid < 20100; pid++) {
		task(PERF_RECORD_FORK, LIVE, pid, 10);
		sample(pid, 0);
		task(PERF_RECORD_EXIT, LIVE, pid, 10);
		if (pid % 1000 == 0)
			batch();
	}
	batch();
	start = now(CLOCK_THREAD_CPUTIME_ID) - start;
	perfmirror__store_close(opts.store);
	perfmirror__ids_free(&ids);
	return start;
}

TEST(a_child_costs_no_more_for_its_parents_mappings)
{
	int64_t few;

	setenv("HOME", ".", 1);
	begin(FLAGS);
	few = time_children(2);
	EXPECT_LT(time_children(2000), 10 * few);
	perfmirror__namer_close(namer);
}

TEST_HARNESS_MAIN
