// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks a recording against what is certain to have happened. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "output/shortfalls.h"
#include "session/cross_check.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
#define STAT_STATE   3
#define STAT_PPID    4
#define STAT_FLAGS   9
#define STAT_CMINFLT 11

/* In STAT_FLAGS: the task has not called exec since its fork. */
#define PF_FORKNOEXEC 0x40

/* @name_end is the parenthesis that ends the task's name. */
static __u64 stat_field(const char *name_end, int number)
{
	const char *space = strchr(name_end, ' ');

	for (int field = STAT_STATE; field < number && space; field++)
		space = strchr(space + 1, ' ');
	return space ? strtoull(space, NULL, 10) : 0;
}

void cross_check_end(struct cross_check *check, const struct perfmirror_stream *stream, pid_t pid)
{
	char path[32], text[512] = "";
	const char *name_end;
	FILE *file;

	check->after = stream_stats(stream);
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	file = fopen(path, "re");
	if (!file)
		return;
	name_end = fread(text, 1, sizeof(text) - 1, file) ? strrchr(text, ')') : NULL;
	fclose(file);

	/* This /proc may be that of another pid namespace. */
	memset(path, 0, sizeof(path));
	if (!name_end || readlink("/proc/self", path, sizeof(path) - 1) < 0 ||
	    strtol(path, NULL, 10) != getpid() ||
	    stat_field(name_end, STAT_PPID) != (__u64)getpid())
		return;
	check->has_execed = !(stat_field(name_end, STAT_FLAGS) & PF_FORKNOEXEC);
	check->had_children = stat_field(name_end, STAT_CMINFLT);
}

static bool report(const char *evidence, const char *function)
{
	say("the recording is incomplete: %s, so the probe on %s() is silent on this kernel; "
	    "run 'perfmirror doctor'",
	    evidence, function);
	return true;
}

/* A record that was lost counts as produced, so a loss causes no alarm. */
static bool produced(const struct cross_check *check, __u32 type)
{
	return check->after.produced[type] > check->before.produced[type];
}

static bool has(const struct cross_check *check, __u32 type)
{
	return produced(check, type) || check->replaced_numbers >> type & 1;
}

bool cross_check_command(const struct cross_check *check, int wait_status)
{
	/* A command that a signal has killed may not have come to its exec, or through it. */
	const bool ran = WIFEXITED(wait_status);
	const bool has_any = has(check, PERF_RECORD_COMM) || has(check, PERF_RECORD_MMAP2) ||
			     has(check, PERF_RECORD_EXIT);
	bool silent = false;

	if (!ran && !check->has_execed)
		return false;
	if (check->enabled_by_exec && !has_any)
		return report("the command ran, but has no record", "perf_event_exec");
	/* A setuid exec ends a watch. A FORK shows that it was not the command's first exec. */
	if (check->after.unwatched[PERFMIRROR_UNWATCHED_EXEC] && !produced(check, PERF_RECORD_FORK))
		return false;

	if (!has(check, PERF_RECORD_COMM))
		silent = report("the command ran, but has no COMM", "perf_event_comm");
	if (ran && !has(check, PERF_RECORD_MMAP2))
		silent = report("the command ran, but has no mapping", "perf_event_mmap");
	if (check->interrupted)
		return silent;
	if (check->had_children && !has(check, PERF_RECORD_FORK))
		silent = report("the command had children, but has no FORK", "perf_event_fork");
	if (check->exited && !has(check, PERF_RECORD_EXIT))
		silent = report("the command exited, but has no EXIT", "perf_event_exit_task");
	return silent;
}

/* Whether a stream goes on watching a child that has exited. */
static bool watch_outlives_task(const char *const *prototypes)
{
	struct perf_event_attr attr;
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &attr,
		.ring_size = sysconf(_SC_PAGESIZE),
		.io = PERFMIRROR_IO_POLL,
		.prototypes = prototypes,
	};
	struct perfmirror_stream *stream = NULL;
	struct perfmirror_stats stats = {};
	struct perfmirror_command *child;
	bool watched;

	perfmirror_attr_init(&attr, sizeof(attr));
	if (perfmirror_command_prepare((char *[]){ "/proc/self/exe", NULL }, 0, &child))
		return false;
	watched = !perfmirror_stream_open(&opts, &stream) &&
		  perfmirror_stream_hook_process(stream, perfmirror_command_pid(child)) > 0;
	/* It was never started, so this makes it exit. */
	perfmirror_command_close(child);
	if (watched)
		stats = stream_stats(stream);
	perfmirror_stream_close(stream);
	return stats.tasks;
}

/* A target may have exited before the stream was enabled, so the counts alone prove nothing. */
bool cross_check_target_exit(const struct perfmirror_stream *stream, const char *const *prototypes)
{
	const struct perfmirror_stats stats = stream_stats(stream);

	if (!stats.tasks)
		return false;
	if (!stats.produced[PERF_RECORD_EXIT] && watch_outlives_task(NULL))
		return report("a target exited, but has no EXIT", "perf_event_exit_task");
	/* For prototypes, a watch stays after the EXIT until another probe ends it. */
	if (prototypes && watch_outlives_task(prototypes))
		return report("a target exited, but is still watched", "exit_fs");
	return false;
}
