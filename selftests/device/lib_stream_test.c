// SPDX-License-Identifier: GPL-2.0-only
/* The library on a live stream, and its answers to a module or a pid that has changed. */
#include <stdarg.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include <perfmirror/perfmirror.h>

#include "harness.h"

static void (*before_hook)(void);
static bool pretend_old_abi;

/* The library is linked statically, so its ioctls come here. */
int ioctl(int fd, unsigned long request, ...)
{
	void *argument;
	va_list args;
	int ret;

	va_start(args, request);
	argument = va_arg(args, void *);
	va_end(args);
	if (request == PERFMIRROR_IOC_HOOK && before_hook)
		before_hook();
	ret = syscall(SYS_ioctl, fd, request, argument);
	if (request == PERFMIRROR_IOC_INFO && pretend_old_abi)
		((struct perfmirror_info *)argument)->abi_version--;
	return ret;
}

static int open_with(enum perfmirror_io io, struct perfmirror_stream **stream)
{
	struct perf_event_attr attr;
	const struct perfmirror_stream_opts opts = { .size = sizeof(opts),
						     .attr = &attr,
						     .io = io };

	require(!perfmirror_attr_init(&attr, sizeof(attr)));
	return perfmirror_stream_open(&opts, stream);
}

static int next_step(struct perfmirror_stream *stream, const struct perfmirror_record **record)
{
	int step;

	do {
		step = perfmirror_stream_next(stream, record);
	} while (step == PERFMIRROR_STEP_IDLE);
	return step;
}

static __u32 watched_tasks(const struct perfmirror_stream *stream)
{
	struct perfmirror_stats stats = { .size = sizeof(stats) };

	require(!perfmirror_stream_stats(stream, &stats));
	return stats.tasks;
}

FIXTURE(live)
{
	struct perfmirror_stream *stream;
};

FIXTURE_VARIANT(live)
{
	enum perfmirror_io io;
};

FIXTURE_VARIANT_ADD(live, best){ PERFMIRROR_IO_AUTO };
FIXTURE_VARIANT_ADD(live, rearm){ PERFMIRROR_IO_REARM };
FIXTURE_VARIANT_ADD(live, poll){ PERFMIRROR_IO_POLL };

FIXTURE_SETUP(live)
{
	ASSERT_EQ(0, open_with(variant->io, &self->stream));
}

FIXTURE_TEARDOWN(live)
{
	perfmirror_stream_close(self->stream);
}

TEST_F(live, decodes_a_command_and_resumes_for_the_next)
{
	char *const argv[] = { "sh", "-c", "exit 3", NULL };

	ASSERT_EQ(0, perfmirror_stream_enable(self->stream));
	for (int run = 0; run < 2; run++) {
		const struct perfmirror_record *record;
		struct perfmirror_command *command;
		int execs = 0, shells = 0, exits = 0, step;
		__u64 time = 0;
		pid_t pid;

		ASSERT_EQ(0, perfmirror_command_prepare(argv, 0, &command));
		pid = perfmirror_command_pid(command);
		ASSERT_EQ(1, perfmirror_stream_hook_process(self->stream, pid));
		ASSERT_EQ(0, perfmirror_command_start(command));
		while ((step = next_step(self->stream, &record)) == PERFMIRROR_STEP_RECORD) {
			EXPECT_EQ((__u32)pid, record->pid);
			EXPECT_EQ(perfmirror_stream_event(self->stream, 0), record->event);
			EXPECT_LE(time, record->time);
			time = record->time;
			execs += record->type == PERF_RECORD_COMM && record->comm->exec;
			exits += record->type == PERF_RECORD_EXIT;
			shells += record->type == PERF_RECORD_MMAP2 &&
				  !strcmp(record->mmap->filename, "/usr/bin/dash");
		}
		EXPECT_EQ(PERFMIRROR_STEP_END, step);
		EXPECT_EQ(1, execs);
		EXPECT_EQ(1, shells);
		EXPECT_EQ(1, exits);
		EXPECT_EQ(W_EXITCODE(3, 0), perfmirror_command_wait(command));
		perfmirror_command_close(command);
	}
}

TEST_F(live, has_no_records_while_disabled_or_unhooked)
{
	const struct perfmirror_record *record;
	char names[8] = "", *next = names;

	ASSERT_EQ(1, perfmirror_stream_hook_process(self->stream, getpid()));
	ASSERT_EQ(0, perfmirror_stream_enable(self->stream));
	mark(1);
	ASSERT_EQ(0, perfmirror_stream_disable(self->stream));
	mark(2);
	ASSERT_EQ(0, perfmirror_stream_enable(self->stream));
	mark(3);
	ASSERT_EQ(0, perfmirror_stream_unhook(self->stream, PERFMIRROR_TARGET_PROCESS, getpid()));
	mark(4);
	EXPECT_EQ(-ENOENT,
		  perfmirror_stream_unhook(self->stream, PERFMIRROR_TARGET_PROCESS, getpid()));

	while (next_step(self->stream, &record) == PERFMIRROR_STEP_RECORD) {
		if (record->type == PERF_RECORD_COMM && next < names + sizeof(names) - 1)
			*next++ = record->comm->comm[0];
	}
	EXPECT_STREQ("13", names);
}

TEST_F(live, reports_each_watched_descriptor_once)
{
	const int quiet = must(eventfd(0, 0)), ready = must(eventfd(1, 0));
	const struct perfmirror_record *record;

	ASSERT_EQ(0, perfmirror_stream_watch(self->stream, ready));
	for (int i = 1; i < 8; i++)
		ASSERT_EQ(0, perfmirror_stream_watch(self->stream, quiet));
	EXPECT_EQ(-ENOSPC, perfmirror_stream_watch(self->stream, quiet));
	ASSERT_EQ(PERFMIRROR_STEP_WOKEN, next_step(self->stream, &record));
	EXPECT_EQ(ready, perfmirror_stream_woken_by(self->stream));
	ASSERT_EQ(0, perfmirror_stream_stop(self->stream, 0));
	EXPECT_EQ(PERFMIRROR_STEP_END, next_step(self->stream, &record));
}

TEST_F(live, closes_at_once_with_a_read_pending)
{
	const int ready = must(eventfd(1, 0));
	const struct perfmirror_record *record;
	const long users = read_number("/sys/module/perfmirror/refcnt");

	ASSERT_EQ(0, perfmirror_stream_watch(self->stream, ready));
	ASSERT_EQ(PERFMIRROR_STEP_WOKEN, next_step(self->stream, &record));
	perfmirror_stream_close(self->stream);
	self->stream = NULL;
	EXPECT_GT(users, read_number("/sys/module/perfmirror/refcnt"));
}

TEST(picks_multishot_where_the_kernel_has_it)
{
	const char *release = read_text("/proc/sys/kernel/osrelease");
	const bool old = release[0] == '6' && strtol(release + 2, NULL, 10) < 7;
	struct perfmirror_stream *stream;
	int uring_error;

	ASSERT_EQ(0, open_with(PERFMIRROR_IO_AUTO, &stream));
	EXPECT_EQ(old ? PERFMIRROR_IO_REARM : PERFMIRROR_IO_MULTISHOT,
		  perfmirror_stream_io(stream, &uring_error));
	EXPECT_EQ(0, uring_error);
}

static void note_name(const struct perfmirror_proto_type *type, void *name)
{
	memcpy(name, type->name, sizeof(type->name));
}

TEST(tells_its_version_and_the_prototypes)
{
	char name[PERFMIRROR_NAME_SIZE] = "";

	EXPECT_STREQ(PERFMIRROR_VERSION, perfmirror_version());
	load_module("perfmirror_signal", "");
	EXPECT_EQ(0, perfmirror_module_prototypes(note_name, name));
	unload_module("perfmirror_signal");
	EXPECT_STREQ("signal", name);
}

TEST(refuses_an_old_abi)
{
	struct perfmirror_stream *stream;

	pretend_old_abi = true;
	EXPECT_EQ(-EPROTO, open_with(PERFMIRROR_IO_AUTO, &stream));
	EXPECT_NE(NULL, strstr(perfmirror_last_error(), "ABI is too old"));
}

static pid_t victim;

static void end_victim(void)
{
	must(kill(victim, SIGKILL));
	must(waitpid(victim, NULL, 0));
}

static void replace_victim(void)
{
	end_victim();
	fork_sleeper_as(victim);
}

TEST(never_keeps_a_reused_pid_hooked)
{
	int (*const hook_calls[])(struct perfmirror_stream *, pid_t) = {
		perfmirror_stream_hook_process,
		perfmirror_stream_hook_thread,
	};
	struct perfmirror_stream *stream;

	ASSERT_EQ(0, open_with(PERFMIRROR_IO_AUTO, &stream));
	for (size_t i = 0; i < 2; i++) {
		victim = fork_sleeper(0);
		before_hook = replace_victim;
		EXPECT_EQ(-ESTALE, hook_calls[i](stream, victim));
		EXPECT_EQ(0U, watched_tasks(stream));

		before_hook = end_victim;
		EXPECT_EQ(0, hook_calls[i](stream, victim));
		before_hook = NULL;
		EXPECT_EQ(-ESRCH, hook_calls[i](stream, victim));
	}
}

TEST(fits_in_the_callers_loop)
{
	struct pollfd ready = { .events = POLLIN };
	const struct perfmirror_record *record;
	struct perfmirror_stream *stream;

	ASSERT_EQ(0, open_with(PERFMIRROR_IO_POLL, &stream));
	EXPECT_EQ(-EINVAL, perfmirror_stream_fd(stream));
	perfmirror_stream_close(stream);

	ASSERT_EQ(0, open_with(PERFMIRROR_IO_NONBLOCK, &stream));
	ASSERT_EQ(1, perfmirror_stream_hook_thread(stream, 0));
	ASSERT_EQ(0, perfmirror_stream_enable(stream));
	ready.fd = perfmirror_stream_fd(stream);
	EXPECT_EQ(PERFMIRROR_STEP_IDLE, perfmirror_stream_next(stream, &record));

	prctl(PR_SET_NAME, "first");
	EXPECT_EQ(1, poll(&ready, 1, 10000));
	ASSERT_EQ(PERFMIRROR_STEP_RECORD, perfmirror_stream_next(stream, &record));
	/* A record that is made after the batch was read comes before the stream is idle. */
	prctl(PR_SET_NAME, "second");
	ASSERT_EQ(PERFMIRROR_STEP_RECORD, perfmirror_stream_next(stream, &record));
	EXPECT_STREQ("second", record->comm->comm);
	EXPECT_EQ(PERFMIRROR_STEP_IDLE, perfmirror_stream_next(stream, &record));

	perfmirror_stream_stop(stream, 0);
	EXPECT_EQ(1, poll(&ready, 1, 0));
	EXPECT_EQ(PERFMIRROR_STEP_END, perfmirror_stream_next(stream, &record));
	perfmirror_stream_close(stream);
}

/* With that bit in a file, the newest perf would take the value of an id for one thread's. */
TEST(an_event_with_values_is_not_marked_as_inherited)
{
	struct perf_event_attr attr, sampled;
	const struct perfmirror_event event = { .size = sizeof(event), .attr = &sampled };
	const struct perfmirror_event *events[] = { &event };
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &attr,
		.events = events,
		.nr_events = 1,
	};
	struct perfmirror_stream *stream;

	ASSERT_EQ(0, perfmirror_attr_init(&attr, sizeof(attr)));
	ASSERT_EQ(0, perfmirror_event_attr_init(&sampled, sizeof(sampled), &attr));
	sampled.sample_type |= PERF_SAMPLE_READ;
	sampled.inherit = 1;
	ASSERT_EQ(0, perfmirror_stream_open(&opts, &stream));
	EXPECT_EQ(0, (int)perfmirror_stream_event(stream, 1)->attr->inherit);
	perfmirror_stream_close(stream);
}

TEST_HARNESS_MAIN
