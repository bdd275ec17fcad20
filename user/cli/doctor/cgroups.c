// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks the scopes: all tasks, the moves around a cgroup, and cgroups that come and go. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/feature_list.h"

/* The stream watches this cgroup, which is inside an outer one that is inside doctor's own. */
#define INNER "watched"

#define RMDIR_TRIES    200
#define RMDIR_PAUSE_US 10000

struct cgroup_trial {
	struct trial *trial;
	int own, outer;
	char outer_name[48];
	bool made_outer;
	char inner_path[64];
	/* The UNWATCHED records, by reason. */
	size_t unwatched[PERFMIRROR_STATS_REASONS];
};

static int open_if_v2(void *context, char *line)
{
	struct cgroup_trial *self = context;

	if (strncmp(line, "0::", strlen("0::")))
		return 0;
	line[strcspn(line, "\n")] = '\0';
	self->own = perfmirror_cgroup_open(line + strlen("0::"));
	return 1;
}

static bool open_own_cgroup(struct cgroup_trial *self)
{
	if (!perfmirror__each_line("/proc/self/cgroup", open_if_v2, self))
		return conclude(self->trial->finding, NOT_TRIED,
				"/proc/self/cgroup names no cgroup v2");
	return self->own >= 0 || conclude_from_library(self->trial->finding, NOT_TRIED);
}

static bool give_up(struct cgroup_trial *self, const char *step)
{
	conclude(self->trial->finding, NOT_TRIED, "cannot %s: %m", step);
	advise(self->trial->finding, "run as root, where cgroup v2 is mounted for writing");
	return false;
}

static bool make_outer_cgroup(struct cgroup_trial *self)
{
	snprintf(self->outer_name, sizeof(self->outer_name), "perfmirror-doctor-%d", getpid());
	self->made_outer = !mkdirat(self->own, self->outer_name, 0700);
	if (self->made_outer)
		self->outer = openat(self->own, self->outer_name, O_DIRECTORY | O_CLOEXEC);
	return self->outer >= 0 || give_up(self, "make a cgroup");
}

static bool make_cgroups(struct cgroup_trial *self)
{
	if (!make_outer_cgroup(self))
		return false;
	if (mkdirat(self->outer, INNER, 0700))
		return give_up(self, "make a cgroup");
	snprintf(self->inner_path, sizeof(self->inner_path), "/proc/self/fd/%d/" INNER,
		 self->outer);
	return true;
}

/* A task can count as a member for a moment after it was reaped. */
static bool remove_cgroup(int parent, const char *name)
{
	for (int tries = 1; unlinkat(parent, name, AT_REMOVEDIR) && errno != ENOENT; tries++) {
		if (errno != EBUSY || tries == RMDIR_TRIES)
			return false;
		usleep(RMDIR_PAUSE_US);
	}
	return true;
}

/* @procs is a cgroup.procs file, by its path from the outer cgroup. */
static bool move_child(struct cgroup_trial *self, const char *procs)
{
	const int fd = openat(self->outer, procs, O_WRONLY | O_CLOEXEC);
	const bool moved = fd >= 0 && dprintf(fd, "%d", self->trial->subject.pid) > 0;

	if (!moved)
		give_up(self, "move a process to a cgroup");
	if (fd >= 0)
		close(fd);
	return moved;
}

static void count_unwatched(struct trial *trial, const struct perfmirror_record *record)
{
	struct cgroup_trial *self = trial->context;

	if (record->unwatched->reason < PERFMIRROR_STATS_REASONS)
		self->unwatched[record->unwatched->reason]++;
}

static bool begin(struct cgroup_trial *self, struct trial *trial)
{
	*self = (struct cgroup_trial){ .trial = trial, .own = -1, .outer = -1 };
	trial->cgroup = self->inner_path;
	trial->visit = count_unwatched;
	trial->context = self;
	return open_own_cgroup(self) && make_cgroups(self) && trial_start(trial);
}

static void end(struct cgroup_trial *self)
{
	trial_reset(self->trial);
	if (self->outer >= 0) {
		remove_cgroup(self->outer, INNER);
		close(self->outer);
	}
	if (self->made_outer && !remove_cgroup(self->own, self->outer_name)) {
		conclude(self->trial->finding, BROKEN, "cannot remove the cgroup %s: %m",
			 self->outer_name);
		advise(self->trial->finding, "remove it with rmdir");
	}
	if (self->own >= 0)
		close(self->own);
}

static void check_cgroup_leave(struct trial *trial)
{
	struct cgroup_trial self;

	if (begin(&self, trial) && move_child(&self, INNER "/cgroup.procs") &&
	    move_child(&self, "cgroup.procs") && trial_finish(trial) &&
	    !self.unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP])
		blame_probe(trial->finding, "no UNWATCHED for a task that left the cgroup");
	end(&self);
}

/* If the module does not see a move begin, it must assume that the task has left. */
static void check_cgroup_outside(struct trial *trial)
{
	struct cgroup_trial self;

	if (begin(&self, trial) && move_child(&self, "cgroup.procs") && trial_finish(trial) &&
	    self.unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP])
		blame_probe(trial->finding, "an UNWATCHED for a task that was never in the cgroup");
	end(&self);
}

static void check_cgroup_removal(struct trial *trial)
{
	struct cgroup_trial self;

	if (begin(&self, trial) &&
	    (remove_cgroup(self.outer, INNER) || give_up(&self, "remove a cgroup")) &&
	    trial_finish(trial) && !self.unwatched[PERFMIRROR_UNWATCHED_CGROUP_REMOVED])
		blame_probe(trial->finding, "no UNWATCHED when the cgroup was removed");
	end(&self);
}

bool make_inner_cgroup(struct notes *notes)
{
	return !mkdirat(notes->fd, INNER, 0700) || subject_fail(notes, "make a cgroup");
}

void check_new_cgroup(struct trial *trial)
{
	struct cgroup_trial self = { .trial = trial, .own = -1, .outer = -1 };

	if (open_own_cgroup(&self) && make_outer_cgroup(&self) && trial_start(trial)) {
		trial->subject.notes->fd = self.outer;
		if (trial_finish(trial))
			trial_matches_perf(trial);
		if (trial->rings && !trial->perf.count)
			advise(trial->finding,
			       "perf sees the cgroups of v2 only if its controller is not "
			       "mounted as v1, and once the root's cgroup.subtree_control "
			       "has been written");
	}
	end(&self);
}

static void check_target_all(struct trial *trial)
{
	trial->all = true;
	trial->perf_attr = NULL;
	trial->attr.mmap = 0;
	trial->attr.mmap2 = 0;
	trial->attr.mmap_data = 0;
	trial_expect(trial);
}

const struct feature scope_features[] = {
	{ "target_all", check_target_all, subject_rename, PERF_RECORD_COMM,
	  .bit = PERFMIRROR_FEATURE_TARGET_ALL, .needs = { "comm" } },
	{ "cgroup_leave", check_cgroup_leave, .subtype = PERFMIRROR_SYNTH_UNWATCHED,
	  .flags = PERFMIRROR_F_NOTICES, .bit = PERFMIRROR_FEATURE_TARGET_CGROUP,
	  .probes = { "trace_cgroup_attach_task" } },
	{ "cgroup_outside", check_cgroup_outside, .subtype = PERFMIRROR_SYNTH_UNWATCHED,
	  .flags = PERFMIRROR_F_NOTICES, .bit = PERFMIRROR_FEATURE_TARGET_CGROUP,
	  .probes = { "cgroup_attach_task" }, .needs = { "cgroup_leave" } },
	{ "cgroup_removal", check_cgroup_removal, .subtype = PERFMIRROR_SYNTH_UNWATCHED,
	  .flags = PERFMIRROR_F_NOTICES, .bit = PERFMIRROR_FEATURE_TARGET_CGROUP,
	  .probes = { "trace_cgroup_rmdir" } },
	{ 0 },
};
