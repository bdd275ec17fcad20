// SPDX-License-Identifier: GPL-2.0-only
/* Files from the library's writer: read back, printed, cut off, and given to stock perf. */
#include <kselftest_harness.h>
#include <sys/resource.h>
#include <sys/uio.h>

#include "made_up.h"

/* How many more writes reach the file, as if the process were killed then. -1 for all. */
static int writes_left = -1;

/* The library is linked statically, so its writes come here. */
ssize_t pwritev64(int fd, const struct iovec *iovec, int count, off64_t offset)
{
	if (!writes_left)
		_exit(0);
	if (writes_left > 0)
		writes_left--;
	return syscall(SYS_pwritev, fd, iovec, count, offset, 0);
}

static struct perfmirror_writer *open_writer(const char *path)
{
	const struct perf_event_attr attr = usual_attr();
	const struct perfmirror_event event = {
		.size = sizeof(event),
		.attr = &attr,
		.name = "dummy",
		.ids = (__u64[]){ ID },
		.nr_ids = 1,
	};
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = path };
	const struct perfmirror_event *events[] = { &event };
	struct perfmirror_writer *writer;

	require(!perfmirror_writer_open(&output, events, 1, &writer));
	return writer;
}

static void put(struct perfmirror_writer *writer, const struct perf_event_header *record)
{
	require(!perfmirror_writer_write(writer, record));
}

static void put_comms(struct perfmirror_writer *writer, int count)
{
	for (int i = 0; i < count; i++)
		put(writer, COMM(5, 1000));
}

/* The output of @command, with its standard error. */
static const char *output_of(const char *command)
{
	shell(format("(%s) >output 2>&1; true", command));
	return read_text("output");
}

static long whole_records(const char *path)
{
	struct perfmirror_reader *reader = open_reader(path);
	int step;
	const long count = count_to_the_end(reader, &step);

	require(!step && !perfmirror_reader_info(reader)->truncated);
	require(!perfmirror_reader_info(reader)->stray_bytes);
	perfmirror_reader_close(reader);
	return count;
}

static long perf_count(const char *path)
{
	char *end;
	const char *text = output_of(format("perf script -i %s --show-task-events | wc -l", path));
	const long count = strtol(text, &end, 10);

	if (*end)
		die("perf says: %s", text);
	return count;
}

#define SYNTH(subtype, size, ...)                                                        \
	RECORD(PERFMIRROR_RECORD_SYNTH, 0, subtype, ID, PAIR(5, 6), PAIR(1, size), 2000, \
	       __VA_ARGS__, TRAILER(2000))

TEST(synth_comes_back_unchanged_and_unknown_sub_types_are_counted)
{
	const struct perf_event_header *longer = SYNTH(PERFMIRROR_SYNTH_MISSED_TASK, 24, PAIR(8, 9),
						       ENOMEM, 77);
	struct perfmirror_writer *writer = open_writer("synth.data");
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;

	put(writer, SYNTH(999, 8, 1));
	put(writer, longer);
	put(writer, COMM(5, 3000));
	ASSERT_EQ(0, perfmirror_writer_close(writer));

	reader = open_reader("synth.data");
	record = read_record(reader);
	EXPECT_EQ(0, memcmp(longer, record->raw, longer->size));
	EXPECT_EQ(9U, record->missed_task->tid);
	EXPECT_EQ(PERF_RECORD_COMM, read_record(reader)->type);
	EXPECT_EQ(NULL, read_record(reader));
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->skipped);
	EXPECT_EQ(1U, perfmirror_reader_info(reader)->format);
	perfmirror_reader_close(reader);
	EXPECT_EQ(1, perf_count("synth.data"));
	EXPECT_STREQ("perfmirror: skipped 1 record of a type that this version does not know",
		     output_of("perfmirror dump -i synth.data >/dev/null"));
}

TEST(several_events_in_file_and_pipe_mode)
{
	struct perf_event_attr side = usual_attr(), clock = usual_attr();
	const struct perfmirror_event first = {
		.size = sizeof(first),
		.attr = &side,
		.name = "dummy",
		.ids = (__u64[]){ ID },
		.nr_ids = 1,
	};
	const struct perfmirror_event second = {
		.size = sizeof(second),
		.attr = &clock,
		.name = "ticks",
		.ids = (__u64[]){ 21, 22 },
		.nr_ids = 2,
	};
	const struct perfmirror_event *events[] = { &first, &second };
	struct perfmirror_writer *writer;

	clock.config = PERF_COUNT_SW_CPU_CLOCK;
	clock.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	for (int pipe_mode = 0; pipe_mode < 2; pipe_mode++) {
		const struct perfmirror_output_opts output = {
			.size = sizeof(output),
			.path = pipe_mode ? NULL : "two.data",
			.fd = pipe_mode ? must(open("two.data", O_WRONLY | O_TRUNC)) : -1,
		};

		ASSERT_EQ(0, perfmirror_writer_open(&output, events, 2, &writer));
		put(writer, COMM(5, 1000));
		put(writer, RECORD(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 21, 0xabc, PAIR(5, 6),
				   2000, 0, 250));
		ASSERT_EQ(0, perfmirror_writer_close(writer));
		EXPECT_STREQ(
			"name 6 [000] 0.000002000: PERF_RECORD_SAMPLE ticks ip: 0xabc period: 250",
			output_of("perfmirror dump -i two.data | tail -n 1 | xargs"));
		EXPECT_STREQ(
			"name 250 ticks: abc name 250 ticks: abc",
			output_of(
				"for perf in perf perf-latest; do "
				"$perf script -i two.data -F comm,event,period,ip; done | xargs"));
	}
}

TEST(a_kill_between_any_two_writes_leaves_a_valid_file)
{
	/* Fewer bytes than the feature table has, and more. */
	for (int added = 1; added <= 10; added += 9) {
		for (int writes = 0; writes <= 4; writes++) {
			const long expected = writes < 4 ? 3 : 3 + added;
			const pid_t child = must(fork());

			if (!child) {
				struct perfmirror_writer *writer = open_writer("killed.data");

				put_comms(writer, 3);
				require(!perfmirror_writer_flush(writer));
				put_comms(writer, added);
				writes_left = writes;
				_exit(perfmirror_writer_flush(writer));
			}
			reap(child);
			EXPECT_EQ(expected, whole_records("killed.data"));
			EXPECT_EQ(expected, perf_count("killed.data"));
		}
	}
}

TEST(a_file_that_cannot_grow_keeps_what_fits_and_takes_no_more)
{
	struct perfmirror_writer *writer = open_writer("full.data");
	struct rlimit limit, unlimited;
	struct stat status;

	must(stat("full.data", &status));
	must(getrlimit(RLIMIT_FSIZE, &unlimited));
	limit = unlimited;
	limit.rlim_cur = status.st_size + 100 * COMM(5, 0)->size + 8 + 20;
	signal(SIGXFSZ, SIG_IGN);
	put_comms(writer, 200);
	must(setrlimit(RLIMIT_FSIZE, &limit));
	require(perfmirror_writer_flush(writer) == -EFBIG);
	must(setrlimit(RLIMIT_FSIZE, &unlimited));

	EXPECT_EQ(-EFBIG, perfmirror_writer_write(writer, COMM(5, 1000)));
	EXPECT_EQ(-EFBIG, perfmirror_writer_close(writer));
	EXPECT_EQ(100, whole_records("full.data"));
	EXPECT_EQ(100, perf_count("full.data"));
}

TEST(a_full_file_keeps_no_record_without_its_companion)
{
	struct perfmirror_writer *writer = open_writer("cut.data");
	struct rlimit limit, unlimited;
	struct stat status;

	must(stat("cut.data", &status));
	must(getrlimit(RLIMIT_FSIZE, &unlimited));
	limit = unlimited;
	limit.rlim_cur = status.st_size + 100 * COMM(5, 0)->size + 8 + 20;
	signal(SIGXFSZ, SIG_IGN);
	put_comms(writer, 100);
	put(writer, RECORD(PERFMIRROR_RECORD_SYNTH, 0, PERFMIRROR_SYNTH_COMPANION, ID, PAIR(5, 6),
			   1, 1000, TRAILER(1000)));
	must(setrlimit(RLIMIT_FSIZE, &limit));
	require(perfmirror_writer_close(writer) == -EFBIG);
	must(setrlimit(RLIMIT_FSIZE, &unlimited));
	EXPECT_EQ(99, whole_records("cut.data"));
}

TEST(our_order_is_kept_when_the_clock_steps_back)
{
	struct perfmirror_writer *writer = open_writer("back.data");

	put(writer, COMM(1, 2000));
	put(writer, COMM(2, 1000));
	ASSERT_EQ(0, perfmirror_writer_close(writer));
	EXPECT_STREQ("1 2", output_of("perfmirror dump --json -i back.data | jq .pid | xargs"));
}

static void write_name(const char *name)
{
	struct perfmirror_writer *writer = open_writer("name.data");
	__u64 record[] = { 0, PAIR(5, 6), 0, 0, 0, 0, TRAILER(~0ULL) };

	record[0] = HEADER(PERF_RECORD_COMM, 0, sizeof(record));
	memcpy(record + 2, name, strlen(name) + 1);
	put(writer, (const void *)record);
	require(!perfmirror_writer_close(writer));
}

TEST(names_stay_text)
{
	static const struct {
		const char *name, *text, *json;
	} cases[] = {
		{ "a\n\033[2J\177", "a\\x0a\\x1b[2J\\x7f", "\"a\\u000a\\u001b[2J\\u007f\"" },
		{ "\"\\x41", "\"\\\\x41", "\"\\\"\\\\x41\"" },
		{ "\xc3\xa9\xf0\x9f\x99\x82", "\xc3\xa9\xf0\x9f\x99\x82",
		  "\"\xc3\xa9\xf0\x9f\x99\x82\"" },
		/* CSI, and a line separator */
		{ "\xc2\x9b\xe2\x80\xa8", "\\xc2\\x9b\\xe2\\x80\\xa8", "\"\\u009b\\u2028\"" },
		{ "\x9bx\xc3", "\\x9bx\\xc3", "\"\\ufffdx\\ufffd\",\"comm_hex\":\"9b78c3\"" },
		/* An overlong form, and a surrogate */
		{ "\xc0\x9b", "\\xc0\\x9b", "\"\\ufffd\\ufffd\",\"comm_hex\":\"c09b\"" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80",
		  "\"\\ufffd\\ufffd\\ufffd\",\"comm_hex\":\"eda080\"" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		write_name(cases[i].name);
		EXPECT_STREQ(format("%s 6 [001] 18446744073.709551615: PERF_RECORD_COMM: %s:5/6",
				    cases[i].text, cases[i].text),
			     output_of("perfmirror dump -i name.data | tr -s ' ' | sed 's/^ //'"));
		EXPECT_STREQ(
			format("{\"type\":\"COMM\",\"time\":\"18446744073709551615\",\"cpu\":1,"
			       "\"pid\":5,\"tid\":6,\"id\":\"11\",\"misc\":0,\"comm\":%s,"
			       "\"exec\":false}",
			       cases[i].json),
			output_of("perfmirror dump --json -i name.data"));
	}
}

TEST(the_longest_lines_fit)
{
	static __u64 record[PERFMIRROR_MAX_RECORD_SIZE / 8];
	struct perfmirror_writer *writer = open_writer("long.data");

	memset(record, 0xff, sizeof(record));
	record[0] = HEADER(PERF_RECORD_COMM, 0, sizeof(record));
	record[ARRAY_SIZE(record) - 1] = 0;
	for (int i = 0; i < 9; i++) {
		put_comms(writer, 600);
		put(writer, (const void *)record);
	}
	ASSERT_EQ(0, perfmirror_writer_close(writer));
	EXPECT_STREQ(format("9 %zu", 2 * (sizeof(record) - 24)),
		     output_of("perfmirror dump --json -i long.data | "
			       "jq '.comm_hex // empty | length' | uniq -c | xargs"));
}

TEST(bad_arguments_are_refused)
{
	struct {
		struct perfmirror_reader_opts known;
		__u64 future;
	} opts = { { .size = sizeof(opts), .path = "args.data" }, 0 };
	struct perfmirror_writer *writer = open_writer("args.data");
	struct perfmirror_reader *reader;

	EXPECT_EQ(-EINVAL, perfmirror_writer_write(writer, RECORD(50, 0, 0)));
	EXPECT_EQ(-EINVAL, perfmirror_writer_write(writer, RECORD(PERFMIRROR_RECORD_SYNTH, 0, 1)));
	EXPECT_EQ(0, perfmirror_writer_close(writer));

	/* A program built with newer headers works as long as it uses nothing new. */
	EXPECT_EQ(0, perfmirror_reader_open(&opts.known, &reader));
	perfmirror_reader_close(reader);
	opts.future = 1;
	EXPECT_EQ(-E2BIG, perfmirror_reader_open(&opts.known, &reader));
	opts.known.size = 0;
	EXPECT_EQ(-EINVAL, perfmirror_reader_open(&opts.known, &reader));
}

TEST_HARNESS_MAIN
