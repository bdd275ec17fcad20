// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks perf's side-band records, one type at a time. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/feature_list.h"

#define NR_NAPS 3

/* A memfd is the same everywhere. The root might be an overlay, which has its own check. */
static bool map_memfd(struct notes *notes, int fd)
{
	if (mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		return subject_fail(notes, "map a memfd");
	return true;
}

/* Each of these calls has its own way to perf_event_mmap(). */
static bool map_memory(struct notes *notes)
{
	const int fd = memfd_create("doctor", MFD_CLOEXEC);
	void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (fd < 0 || page == MAP_FAILED || mprotect(page, 1, PROT_NONE))
		return subject_fail(notes, "map memory");
	sbrk(sysconf(_SC_PAGESIZE));
	return map_memfd(notes, fd);
}

static bool map_elf_header(struct notes *notes)
{
	const int program = open(OWN_PROGRAM, O_RDONLY | O_CLOEXEC);
	const int fd = memfd_create("doctor", MFD_CLOEXEC);

	if (program < 0 || fd < 0 || sendfile(fd, program, NULL, sysconf(_SC_PAGESIZE)) <= 0)
		return subject_fail(notes, "copy " OWN_PROGRAM);
	return map_memfd(notes, fd);
}

static void note_build_id(struct trial *trial, const struct perfmirror_record *record)
{
	if (record->mmap->build_id)
		*(bool *)trial->context = true;
}

static void check_build_id(struct trial *trial)
{
	bool found = false;

	trial->attr.build_id = 1;
	trial->visit = note_build_id;
	trial->context = &found;
	trial_compare(trial);
	if (trial->finding->verdict == WORKS && !found)
		conclude(trial->finding, NOT_TRIED, "no build id was found in this program");
}

static bool exec_self(struct notes *notes)
{
	/* This comes before the exec, so it must leave no record. */
	return subject_rename(notes) && subject_exec(notes);
}

static void check_exec(struct trial *trial)
{
	trial->attr.enable_on_exec = 1;
	trial_compare(trial);
}

static bool fork_child(struct notes *notes)
{
	const pid_t pid = fork();

	if (!pid)
		_exit(EXIT_SUCCESS);
	return (pid > 0 && waitpid(pid, NULL, 0) == pid) || subject_fail(notes, "fork");
}

/* The two sides do not start and end at the same moment, so only these switches count. */
static bool take_naps(struct notes *notes)
{
	notes->begin = subject_now();
	for (int i = 0; i < NR_NAPS; i++)
		usleep(1000);
	notes->end = subject_now();
	return true;
}

const struct feature sideband_features[] = {
	{ "mmap", trial_compare, map_memory, PERF_RECORD_MMAP2, .probes = { "perf_event_mmap" } },
	{ "comm", trial_compare, subject_rename, PERF_RECORD_COMM,
	  .probes = { "perf_event_comm" } },
	{ "exec", check_exec, exec_self, PERF_RECORD_COMM, .probes = { "perf_event_exec" },
	  .needs = { "comm" } },
	{ "fork", trial_compare, fork_child, PERF_RECORD_FORK, .probes = { "perf_event_fork" } },
	{ "exit", trial_compare, NULL, PERF_RECORD_EXIT, .probes = { "perf_event_exit_task" } },
	{ "switch_events", trial_compare, take_naps, PERF_RECORD_SWITCH,
	  .bit = PERFMIRROR_FEATURE_SWITCH, .probes = { "trace_sched_switch" } },
	/* perf writes this only for trace hardware. */
	{ "itrace_start", trial_expect, NULL, PERF_RECORD_ITRACE_START,
	  .flags = PERFMIRROR_F_ITRACE_START, .needs = { "switch_events" } },
	{ "build_id", check_build_id, map_elf_header, PERF_RECORD_MMAP2,
	  .bit = PERFMIRROR_FEATURE_BUILD_ID, .needs = { "mmap" } },
	{ 0 },
};
