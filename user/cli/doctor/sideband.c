// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks perf's side-band records, one type at a time, and the wall clock. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/checks.h"
#include "doctor/trial.h"

#define NR_NAPS 3

static void compare_type(struct finding *finding, __u32 type, subject_step *work)
{
	struct trial trial;

	trial_init(&trial, finding, type, work);
	trial_compare(&trial);
}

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

void check_mmap(struct finding *finding)
{
	compare_type(finding, PERF_RECORD_MMAP2, map_memory);
}

static bool map_elf_header(struct notes *notes)
{
	const int program = open(OWN_PROGRAM, O_RDONLY | O_CLOEXEC);
	const int fd = memfd_create("doctor", MFD_CLOEXEC);

	if (program < 0 || fd < 0 || sendfile(fd, program, NULL, sysconf(_SC_PAGESIZE)) <= 0)
		return subject_fail(notes, "copy " OWN_PROGRAM);
	return map_memfd(notes, fd);
}

static void note_build_id(struct trial *trial, const struct side *side,
			  const struct perfmirror_record *record, bool kept)
{
	(void)side;
	if (kept && record->mmap->build_id)
		*(bool *)trial->context = true;
}

void check_build_id(struct finding *finding)
{
	struct trial trial;
	bool found = false;

	trial_init(&trial, finding, PERF_RECORD_MMAP2, map_elf_header);
	trial.attr.build_id = 1;
	trial.visit = note_build_id;
	trial.context = &found;
	trial_compare(&trial);
	if (finding->verdict == WORKS && !found)
		conclude(finding, NOT_TRIED, "no build id was found in this program");
}

static bool rename_self(struct notes *notes)
{
	return !prctl(PR_SET_NAME, "renamed") || subject_fail(notes, "rename a task");
}

void check_comm(struct finding *finding)
{
	compare_type(finding, PERF_RECORD_COMM, rename_self);
}

static bool exec_self(struct notes *notes)
{
	/* This comes before the exec, so it must leave no record. */
	return rename_self(notes) && subject_exec(notes);
}

void check_exec(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_COMM, exec_self);
	trial.attr.enable_on_exec = 1;
	trial_compare(&trial);
}

static bool fork_child(struct notes *notes)
{
	const pid_t pid = fork();

	if (!pid)
		_exit(EXIT_SUCCESS);
	return (pid > 0 && waitpid(pid, NULL, 0) == pid) || subject_fail(notes, "fork");
}

void check_fork(struct finding *finding)
{
	compare_type(finding, PERF_RECORD_FORK, fork_child);
}

void check_exit(struct finding *finding)
{
	compare_type(finding, PERF_RECORD_EXIT, NULL);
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

void check_switch(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_SWITCH, take_naps);
	trial.attr.context_switch = 1;
	trial_compare(&trial);
}

static void expect_record(struct trial *trial)
{
	trial->perf_attr = NULL;
	if (trial_start(trial) && trial_finish(trial) && !trial->mirror.count)
		blame_module(trial->finding, "no %s, where one was due",
			     perfmirror_type_name(trial->type, trial->subtype));
	trial_close(trial);
}

/* perf writes this only for trace hardware. */
void check_itrace_start(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_ITRACE_START, NULL);
	trial.opts.flags = PERFMIRROR_F_ITRACE_START;
	expect_record(&trial);
}

void check_target_all(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_COMM, rename_self);
	trial.all = true;
	trial.attr.mmap = 0;
	trial.attr.mmap2 = 0;
	trial.attr.mmap_data = 0;
	expect_record(&trial);
}

static void compare_clocks(struct trial *trial, const struct side *side,
			   const struct perfmirror_record *record, bool kept)
{
	struct perfmirror_wall_clock ours;
	__s64 error;

	(void)side;
	if (!kept)
		return;
	ours = perfmirror__read_clocks(trial->attr.clockid, 0);
	error = record->wall_clock->wall_ns - record->wall_clock->clock_ns -
		(ours.wall_ns - ours.clock_ns);
	/* After a step of the clock, only the last record is right. */
	*trial->finding = (struct finding){};
	if (llabs(error) > (__s64)NSEC_PER_SEC / 10)
		blame_module(trial->finding, "WALL_CLOCK is off by %lld ns", error);
}

void check_wall_clock(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERFMIRROR_RECORD_SYNTH, NULL);
	trial.subtype = PERFMIRROR_SYNTH_WALL_CLOCK;
	trial.opts.flags = PERFMIRROR_F_WALL_CLOCK;
	trial.visit = compare_clocks;
	expect_record(&trial);
}

/* Even a step of zero makes the kernel drop its NTP state. */
void check_clock_steps(struct finding *finding)
{
	conclude(finding, NOT_TRIED,
		 "the kernel calls timerfd_clock_was_set() only if the clock is set, which would "
		 "disturb NTP");
	advise(finding, "where that does no harm, 'perfmirror trace -- date -s now' must show two "
			"WALL_CLOCK records");
}
