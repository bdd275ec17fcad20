// SPDX-License-Identifier: GPL-2.0-only
/*
 * UNHOOK while the watched task is in an exec that enables the stream. The
 * module perfmirror_test_stall stops the exec at one call into perfmirror.ko after another,
 * so that the UNHOOK falls into every gap, whatever the functions are called.
 */
/* test-runs: twice */
#include "harness.h"
#include "sample_log.h"

#define MODULE "perfmirror_test_stall"
#define STALL  "/sys/kernel/debug/" MODULE "/"

/* The first is far more than the faults of an exec of true, which may be counted. */
#define UNWATCHED_FAULTS 2000
#define WATCHED_FAULTS	 10

/* The module's parameter, with the address of each function of perfmirror.ko. For free(). */
static char *list_functions(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "r"), *out;
	const char *separator = "functions=";
	char line[1024], *list;
	size_t size;

	out = open_memstream(&list, &size);
	require(symbols && out);
	while (fgets(line, sizeof(line), symbols)) {
		/* A __pfx_ symbol is the padding before a function. */
		if (!strstr(line, "[perfmirror]") || !strcasestr(line, " t ") ||
		    strstr(line, " __pfx_"))
			continue;
		fprintf(out, "%s%#llx", separator, strtoull(line, NULL, 16));
		separator = ",";
	}
	fclose(symbols);
	fclose(out);
	return list;
}

FIXTURE(exec_race){};

FIXTURE_SETUP(exec_race)
{
	char *parameters = list_functions();

	load_module(MODULE, parameters);
	free(parameters);
}

FIXTURE_TEARDOWN_PARENT(exec_race)
{
	unload_module(MODULE);
}

static bool has_exited(pid_t pid)
{
	siginfo_t info = {};

	must(waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT));
	return info.si_pid;
}

/* Returns false if the exec makes fewer calls than @call. */
static bool unhook_at_call(struct stream *stream, int call)
{
	struct actor actor = actor_start();
	bool stalled;

	stream_hook(stream, PERFMIRROR_TARGET_THREAD, actor.pid);
	write_text(STALL "pid", format("%d", actor.pid));
	write_text(STALL "countdown", format("%d", call));
	actor_post(&actor, exec_true, 0);
	wait_until((stalled = read_number(STALL "stalled")) || has_exited(actor.pid));
	if (stalled) {
		/* The exec goes on once UNHOOK sleeps, to wait for the probes under way. */
		write_text(STALL "release", "1");
		require(!try_unhook(stream->fd, PERFMIRROR_TARGET_THREAD, actor.pid));
	}
	reap(actor.pid);
	close(actor.socket);
	require(!read_number(STALL "timed_out"));
	return stalled;
}

/* Watches @witness for a few faults, and returns all that were counted on its CPU so far. */
static __u64 faults_counted(struct sampler *sampler, struct actor *witness)
{
	const struct log *log = &sampler->stream.log;

	stream_hook(&sampler->stream, PERFMIRROR_TARGET_THREAD, witness->pid);
	stream_ioctl(&sampler->stream, PERFMIRROR_IOC_ENABLE, 0);
	actor_call(witness, touch_pages, WATCHED_FAULTS);
	/* One more switch, for a sample after the faults. */
	actor_call(witness, NULL, 0);
	sampler_finish(sampler);
	require(log->nr && is_sample(&log->at[log->nr - 1]));
	return sample_of(&log->at[log->nr - 1])->values[1].value;
}

TEST_F(exec_race, nothing_is_counted_after_unhook)
{
	/* The leader's samples are taken with interrupts off, so they add no calls to stall at. */
	const struct events *events = EVENTS(EVENT(CONTEXT_SWITCHES, PERF_SAMPLE_READ,
						   .sample_period = 1,
						   .read_format = PERF_FORMAT_GROUP),
					     EVENT(PAGE_FAULTS, 0));
	struct actor bystander = actor_start();
	bool stalled = true;
	int call = 0;

	pin(!ACTOR_CPU);
	while (stalled) {
		struct sampler sampler = sampler_open(ATTR(.disabled = 1, .enable_on_exec = 1),
						      CONFIG(.ring_size = 16 * PAGE), events);
		__u64 faults;

		stalled = unhook_at_call(&sampler.stream, ++call);
		actor_call(&bystander, touch_pages, UNWATCHED_FAULTS);
		faults = faults_counted(&sampler, &bystander);
		EXPECT_LE(WATCHED_FAULTS, faults);
		EXPECT_GT(UNWATCHED_FAULTS, faults)
		TH_LOG("the counters ran on after an UNHOOK at call %d", call);
		stream_close(&sampler.stream);
	}
	TH_LOG("stalled at %d calls", call - 1);
	/* The first call is the probe itself, which has yet to find the watch. */
	EXPECT_LE(2, call - 1);
	actor_kill(&bystander);
}

TEST_HARNESS_MAIN
