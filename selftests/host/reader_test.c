// SPDX-License-Identifier: GPL-2.0-only
/* The reader on files as the perf tool lays them out, whole and damaged. */
#include <kselftest_harness.h>
#include <zstd.h>

#include "made_up.h"

#define PATH "made_up.data"

enum {
	ATTR = 64,
	TRACING_DATA = 66,
	FINISHED_ROUND = 68,
	AUXTRACE = 71,
	EVENT_UPDATE = 78,
	COMPRESSED = 81,
	COMPRESSED2 = 83,
};

static FILE *file;

static void put_bytes(const void *data, size_t size)
{
	require(fwrite(data, 1, size, file) == size);
}

static void put_word(__u64 word)
{
	put_bytes(&word, sizeof(word));
}

static void put(const struct perf_event_header *record)
{
	put_bytes(record, record->size);
}

static void put_attr(struct perf_event_attr attr, size_t size, __u64 id)
{
	char bytes[256] = "";

	attr.size = size;
	memcpy(bytes, &attr, sizeof(attr));
	put_word(HEADER(ATTR, 0, 8 + size + 8));
	put_bytes(bytes, size);
	put_word(id);
}

static void begin(struct perf_event_attr attr, size_t attr_size)
{
	file = fopen(PATH, "w");
	require(file);
	put_bytes("PERFILE2", 8);
	put_word(16);
	put_attr(attr, attr_size, ID);
}

static struct perfmirror_reader *finish(void)
{
	require(!fclose(file));
	return open_reader(PATH);
}

/* Reads the numbers of COMM() records, and closes the reader. */
static const char *numbers(struct perfmirror_reader *reader)
{
	const struct perfmirror_record *record;
	const char *text = "";
	int step;

	while ((step = read_step(reader, &record)) > 0)
		text = format("%s%u ", text, record->comm->pid);
	if (step)
		text = format("%s%s", text, perfmirror_last_error());
	else if (perfmirror_reader_info(reader)->truncated)
		text = format("%scut at %llu", text, perfmirror_reader_info(reader)->truncated_at);
	else
		text = format("%send", text);
	perfmirror_reader_close(reader);
	return text;
}

TEST(sorts_by_rounds_and_keeps_the_order_of_equal_times)
{
	begin(usual_attr(), 128);
	put(COMM(2, 20));
	put(COMM(5, 50));
	put(COMM(1, 10));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	put(COMM(8, 80));
	put(COMM(3, 20));
	put(COMM(4, 20));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	put(COMM(7, 70));
	put(COMM(6, 60));
	EXPECT_STREQ("1 2 3 4 5 6 7 8 end", numbers(finish()));
}

TEST(a_round_releases_records_before_the_input_ends)
{
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	begin(usual_attr(), 128);
	put(COMM(1, 10));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	put(RECORD(55, 0, 0));
	reader = finish();
	ASSERT_EQ(PERFMIRROR_STEP_RECORD, read_step(reader, &record));
	EXPECT_EQ(0U, perfmirror_reader_info(reader)->skipped);
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->skipped);
	perfmirror_reader_close(reader);
}

TEST(takes_any_attr_size)
{
	for (size_t size = 64; size <= 256; size += 8) {
		struct perfmirror_reader *reader;

		begin(usual_attr(), size);
		put(COMM(1, 10));
		reader = finish();
		EXPECT_EQ(10U, read_record(reader)->time);
		EXPECT_EQ((__u64)ID, perfmirror_reader_event(reader, 0)->ids[0]);
		perfmirror_reader_close(reader);
	}
}

TEST(steps_over_payloads_of_any_length)
{
	static const char payload[700001];
	const char *expected;

	begin(usual_attr(), 128);
	put(RECORD(TRACING_DATA, 0, 13));
	put_bytes(payload, 13);
	put(COMM(1, 10));
	put(RECORD(AUXTRACE, 0, sizeof(payload), 0, 0, 0, 0));
	put_bytes(payload, sizeof(payload));
	put(COMM(2, 20));
	expected = format("1 2 cut at %ld", ftell(file));
	put(RECORD(AUXTRACE, 0, ~0ULL, 0, 0, 0, 0));
	EXPECT_STREQ(expected, numbers(finish()));
}

/* simpleperf pads the payload to 64 bytes, after a size of only 4. */
TEST(steps_over_tracing_data_that_its_header_counts)
{
	static const char payload[128];

	for (__u32 size = 0; size <= sizeof(payload); size++) {
		const size_t padded = (size + 63) / 64 * 64;

		begin(usual_attr(), 128);
		put(COMM(1, 10));
		put_word(HEADER(TRACING_DATA, 0, 12 + padded));
		put_bytes(&size, sizeof(size));
		put_bytes(payload, padded);
		put(COMM(2, 20));
		EXPECT_STREQ("1 2 end", numbers(finish()));
	}
}

TEST(decodes_every_field_of_a_sample)
{
	const struct perfmirror_sample_record *sample;
	struct perf_event_attr attr = usual_attr();
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	attr.sample_type = PERF_SAMPLE_IDENTIFIER | (2 * PERF_SAMPLE_RAW - 1);
	attr.read_format = 0x1f;
	begin(attr, 128);
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, 0x100, PAIR(5, 6), 7, 0x200, ID, 12, 3, 400,
		   /* the group */ 2, 50, 40, 1000, 21, 0, 2000, 22, 9,
		   /* the callchain, and raw data */ 2, 0x300, 0x400, PAIR(4, 0)));
	/* A callchain and a group that are longer than their records. */
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, 0, 0, 8, 0, ID, 0, 0, 0, 0, 0, 0, 1ULL << 61));
	put(RECORD(PERF_RECORD_SAMPLE, 0, ID, 0, 0, 9, 0, ID, 0, 0, 0, 3, 0, 0, 0));
	reader = finish();
	record = read_record(reader);
	sample = record->sample;
	EXPECT_STREQ("5/6 7 11 12 3",
		     format("%u/%u %llu %llu %llu %u", record->pid, record->tid, record->time,
			    record->id, record->stream_id, record->cpu));
	EXPECT_STREQ("100 200 400 50 40",
		     format("%llx %llx %llu %llu %llu", sample->ip, sample->addr, sample->period,
			    sample->time_enabled, sample->time_running));
	ASSERT_EQ(2U, sample->nr_counters);
	EXPECT_EQ(0, memcmp(sample->counters, (__u64[]){ 1000, 21, 0, 2000, 22, 9 }, 48));
	ASSERT_EQ(2U, sample->nr_callchain);
	EXPECT_EQ(0, memcmp(sample->callchain, (__u64[]){ 0x300, 0x400 }, 16));
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(2U, perfmirror_reader_info(reader)->malformed);
	perfmirror_reader_close(reader);
}

TEST(finds_events_by_id_without_identifier)
{
	struct perf_event_attr attr = usual_attr();
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU;
	begin(attr, 128);
	attr.sample_type |= PERF_SAMPLE_READ;
	attr.read_format = PERF_FORMAT_ID;
	put_attr(attr, 128, 21);
	put(RECORD(PERF_RECORD_SAMPLE, 0, PAIR(5, 6), 10, 21, 1, 777, 21));
	put(RECORD(PERF_RECORD_THROTTLE, 0, 20, 21, 22, PAIR(5, 6), 20, 21, 1));
	put(RECORD(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, PAIR(8, 9), PAIR(5, 6),
		   30, ID, 1));
	reader = finish();
	EXPECT_EQ(777U, read_record(reader)->sample->counters[0].value);
	record = read_record(reader);
	EXPECT_EQ(perfmirror_reader_event(reader, 1), record->event);
	EXPECT_EQ(22U, record->throttle->stream_id);
	record = read_record(reader);
	EXPECT_EQ(perfmirror_reader_event(reader, 0), record->event);
	EXPECT_TRUE(record->context_switch->out && record->context_switch->next_prev_tid == 9);
	perfmirror_reader_close(reader);
}

/* One zstd stream, in pieces that split both its blocks and the records. */
static void put_compressed(const void *data, size_t size, __u32 type, size_t piece)
{
	static char packed[1 << 20];
	const size_t total = ZSTD_compress(packed, sizeof(packed), data, size, 1);

	require(!ZSTD_isError(total));
	for (size_t done = 0; done < total; done += piece) {
		const size_t length = total - done < piece ? total - done : piece;
		const size_t padding = type == COMPRESSED2 ? 8 + -length % 8 : 0;

		put_word(HEADER(type, 0, 8 + length + padding));
		if (padding)
			put_word(length);
		put_bytes(packed + done, length);
		put_bytes((char[8]){ 0 }, padding % 8);
	}
}

TEST(inflates_records_that_span_compressed_ones)
{
	enum {
		COUNT = 20000,
		SIZE = 56
	};
	static char plain[COUNT * SIZE];

	for (int i = 0; i < COUNT; i++)
		memcpy(plain + i * SIZE, COMM(i, 1 + i), SIZE);
	for (int variant = 0; variant < 4; variant++) {
		const struct perfmirror_record *record;
		struct perfmirror_reader *reader;
		__u32 count = 0;

		begin(usual_attr(), 128);
		put_compressed(plain, sizeof(plain), variant & 1 ? COMPRESSED2 : COMPRESSED,
			       variant & 2 ? 60001 : 37);
		reader = finish();
		while ((record = read_record(reader)) && record->comm->pid == count)
			count++;
		EXPECT_EQ((__u32)COUNT, count);
		EXPECT_FALSE(perfmirror_reader_info(reader)->truncated);
		perfmirror_reader_close(reader);
	}
}

/* 64 MB of large records, which compress to almost nothing. */
static void put_redundant(__u64 time)
{
	static __u64 records[1000][8000];

	for (size_t i = 0; i < ARRAY_SIZE(records); i++)
		memcpy(records[i],
		       (__u64[]){ HEADER(PERF_RECORD_SAMPLE, 0, sizeof(records[i])), ID, 0, time },
		       32);
	put_compressed(records, sizeof(records), COMPRESSED2, 60000);
}

static long count_redundant(int batches, bool rounds, size_t other_bytes, int *step)
{
	struct perfmirror_reader *reader;
	long count;

	begin(usual_attr(), 128);
	put(RECORD(AUXTRACE, 0, other_bytes, 0, 0, 0, 0));
	must(fseek(file, other_bytes, SEEK_CUR));
	for (int i = 1; i <= batches; i++) {
		put_redundant(i);
		if (rounds)
			put_word(HEADER(FINISHED_ROUND, 0, 8));
	}
	reader = finish();
	count = count_to_the_end(reader, step);
	perfmirror_reader_close(reader);
	return count;
}

TEST(sorting_has_a_limit_that_grows_with_the_input)
{
	int step;

	EXPECT_EQ(4000, count_redundant(4, false, 0, &step));
	EXPECT_EQ(0, step);
	EXPECT_EQ(0, count_redundant(5, false, 0, &step));
	EXPECT_EQ(-EFBIG, step);
	EXPECT_NE(NULL, strstr(perfmirror_last_error(), "the limit is 256 MiB plus 256 times"));
	EXPECT_EQ(5000, count_redundant(5, false, 250000, &step));
	EXPECT_EQ(0, step);
	EXPECT_EQ(5000, count_redundant(5, true, 0, &step));
	EXPECT_EQ(0, step);
}

TEST(an_attr_cannot_be_compressed)
{
	const struct perf_event_header *attr = RECORD(ATTR, 0, PAIR(0, 64), 0, 0, 0, 0, 0, 0, 0);

	begin(usual_attr(), 128);
	put_compressed(attr, attr->size, COMPRESSED2, 60000);
	EXPECT_STREQ(PATH " is damaged: bad compressed data at offset 160", numbers(finish()));
}

TEST(joined_files_keep_their_own_events_and_order)
{
	struct perf_event_attr short_trailer = usual_attr();
	const struct perfmirror_event *first;
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	short_trailer.sample_type = PERF_SAMPLE_TIME;
	begin(usual_attr(), 128);
	put(COMM(2, 60));
	put(COMM(1, 50));
	put_bytes("PERFILE2", 8);
	put_word(16);
	put_attr(short_trailer, 64, ID);
	put(RECORD(PERF_RECORD_COMM, 0, PAIR(4, 6), 'x', 20));
	put(RECORD(PERF_RECORD_COMM, 0, PAIR(3, 6), 'x', 10));
	EXPECT_STREQ("1 2 3 4 end", numbers(finish()));

	reader = open_reader(PATH);
	first = read_record(reader)->event;
	read_record(reader);
	EXPECT_EQ(0U, perfmirror_reader_info(reader)->run);
	record = read_record(reader);
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->run);
	EXPECT_EQ(10U, record->time);
	EXPECT_EQ(perfmirror_reader_event(reader, 0), record->event);
	EXPECT_EQ(usual_attr().sample_type, first->attr->sample_type);
	perfmirror_reader_close(reader);
}

static void begin_part(int number)
{
	require(!fclose(file));
	file = fopen(format("folder/data.%d", number), "w");
	require(file);
}

static void begin_folder(void)
{
	shell("rm -rf folder; mkdir folder");
	begin(usual_attr(), 128);
	must(rename(PATH, "folder/data"));
}

static struct perfmirror_reader *finish_folder(void)
{
	require(!fclose(file));
	return open_reader("folder");
}

TEST(merges_the_parts_of_a_folder_though_records_are_late)
{
	enum {
		PARTS = 3,
		EACH = 1000
	};
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;
	__u64 time = 0;

	begin_folder();
	put(COMM(0, 1500));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	put_word(HEADER(FINISHED_ROUND, 0, 8));
	for (int part = 0; part < PARTS; part++) {
		begin_part(part);
		for (int i = 0; i < EACH; i++) {
			/* In the last part, two records that are many turns apart change places. */
			const bool swapped = part == PARTS - 1 && (i == 100 || i == 899);
			const __u64 place = (swapped ? EACH - 1 - i : i) * PARTS + part + 1;

			put(COMM(0, place + (place >= 1500)));
		}
	}
	begin_part(PARTS);
	reader = finish_folder();
	while ((record = read_record(reader)) && record->time == time + 1)
		time++;
	EXPECT_EQ(PARTS * EACH + 1U, time);
	perfmirror_reader_close(reader);
}

/* Held all at once, these records would be over the limit on sorting. */
TEST(a_folder_is_not_held_in_memory)
{
	struct perfmirror_reader *reader;
	int step;

	begin_folder();
	for (int part = 0; part < 2; part++) {
		begin_part(part);
		for (int i = 0; i < 3; i++)
			put_redundant(1 + 2 * i + part);
	}
	reader = finish_folder();
	EXPECT_EQ(6000, count_to_the_end(reader, &step));
	EXPECT_EQ(0, step);
	perfmirror_reader_close(reader);
}

TEST(a_damaged_part_does_not_hide_the_others)
{
	begin_folder();
	begin_part(0);
	put(COMM(1, 10));
	put_word(HEADER(3, 0, 4));
	begin_part(1);
	put(COMM(2, 20));
	EXPECT_STREQ("1 2 folder/data.0 is damaged: an impossible record size at offset 56",
		     numbers(finish_folder()));
}

TEST(gives_what_precedes_damage_and_then_its_offset)
{
	const struct {
		const struct perf_event_header *record;
		const char *message;
	} cases[] = {
		{ (const void *)(const __u64[]){ HEADER(3, 0, 4) }, "an impossible record size" },
		{ RECORD(COMPRESSED, 0, 1, 2, 3), "bad compressed data" },
		{ RECORD(COMPRESSED2, 0, 99, 2), "bad compressed data" },
		{ RECORD(ATTR, 0, PAIR(0, 128), 0, 0, 0, 0, 0, 0, 0), "an impossible attr size" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *found;

		begin(usual_attr(), 128);
		put(COMM(2, 20));
		put(COMM(1, 10));
		put_bytes(cases[i].record, i ? cases[i].record->size : 8);
		put(COMM(3, 30));
		found = numbers(finish());
		EXPECT_STREQ(format("1 2 " PATH " is damaged: %s at offset 272", cases[i].message),
			     found);
	}
}

TEST(refuses_a_later_format)
{
	begin(usual_attr(), 128);
	put(RECORD(EVENT_UPDATE, 0, PAIR(0x80000001, 0x524d4650), ID, ~0ULL, PAIR(~0U, 8), 0, 3));
	put(COMM(1, 10));
	EXPECT_NE(NULL, strstr(numbers(finish()), PATH " has format 3"));
}

/* Each cut gives an error about the header, or whole records and where they end. */
TEST(every_truncation_of_a_recording)
{
	struct stat status;
	long last = LONG_MAX;

	shell("cp \"$PERFMIRROR_FIXTURES/format-1.data\" cut.data && chmod u+w cut.data");
	must(stat("cut.data", &status));
	for (off_t size = status.st_size - 1; size >= 0; size -= size % 8 == 7 ? 6 : 1) {
		struct perfmirror_reader *reader;
		long count;
		int step;

		must(truncate("cut.data", size));
		if (try_reader("cut.data", &reader)) {
			ASSERT_NE(NULL,
				  strstr(perfmirror_last_error(), size ? "truncated" : "empty"));
			ASSERT_EQ(0, last);
			continue;
		}
		count = count_to_the_end(reader, &step);
		ASSERT_EQ(0, step);
		ASSERT_TRUE(perfmirror_reader_info(reader)->truncated);
		ASSERT_LE(perfmirror_reader_info(reader)->truncated_at, (__u64)size);
		ASSERT_TRUE(last == LONG_MAX ? count > 10 : count == last || count == last - 1);
		last = count;
		perfmirror_reader_close(reader);
	}
}

TEST_HARNESS_MAIN
