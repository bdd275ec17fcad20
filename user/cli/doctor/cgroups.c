// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks that a stream follows the moves around its cgroup, and cgroups that come and go. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "doctor/checks.h"
#include "doctor/trial.h"

/* The stream watches this cgroup, which is inside an outer one that is inside doctor's own. */
#define INNER "watched"

#define RMDIR_TRIES    200
#define RMDIR_PAUSE_US 10000

struct cgroup_trial {
	struct trial trial;
	int own, outer;
	char outer_name[48];
	bool made_outer;
	char inner_path[64];
	/* The UNWATCHED records, by reason. */
	size_t unwatched[PERFMIRROR_STATS_REASONS];
};

static bool open_own_cgroup(struct cgroup_trial *self)
{
	FILE *list = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX + 8];
	bool found = false;

	while (list && !found && fgets(line, sizeof(line), list))
		found = !strncmp(line, "0::", strlen("0::"));
	if (list)
		fclose(list);
	if (!found)
		return conclude(self->trial.finding, NOT_TRIED,
				"/proc/self/cgroup names no cgroup v2");
	line[strcspn(line, "\n")] = '\0';
	self->own = perfmirror_cgroup_open(line + strlen("0::"));
	return self->own >= 0 || conclude_from_library(self->trial.finding, NOT_TRIED);
}

static bool give_up(struct cgroup_trial *self, const char *step)
{
	conclude(self->trial.finding, NOT_TRIED, "cannot %s: %m", step);
	advise(self->trial.finding, "run as root, where cgroup v2 is mounted for writing");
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
	const bool moved = fd >= 0 && dprintf(fd, "%d", self->trial.subject.pid) > 0;

	if (!moved)
		give_up(self, "move a process to a cgroup");
	if (fd >= 0)
		close(fd);
	return moved;
}

static void count_unwatched(struct trial *trial, const struct side *side,
			    const struct perfmirror_record *record, bool kept)
{
	struct cgroup_trial *self = trial->context;

	(void)side;
	if (kept && record->unwatched->reason < PERFMIRROR_STATS_REASONS)
		self->unwatched[record->unwatched->reason]++;
}

static bool begin(struct cgroup_trial *self, struct finding *finding)
{
	struct trial *trial = &self->trial;

	*self = (struct cgroup_trial){ .own = -1, .outer = -1 };
	trial_init(trial, finding, PERFMIRROR_RECORD_SYNTH, NULL);
	trial->subtype = PERFMIRROR_SYNTH_UNWATCHED;
	trial->perf_attr = NULL;
	trial->opts.flags = PERFMIRROR_F_NOTICES;
	trial->cgroup = self->inner_path;
	trial->visit = count_unwatched;
	trial->context = self;
	return open_own_cgroup(self) && make_cgroups(self) && trial_start(trial);
}

static void end(struct cgroup_trial *self)
{
	trial_close(&self->trial);
	if (self->outer >= 0) {
		remove_cgroup(self->outer, INNER);
		close(self->outer);
	}
	if (self->made_outer && !remove_cgroup(self->own, self->outer_name)) {
		conclude(self->trial.finding, BROKEN, "cannot remove the cgroup %s: %m",
			 self->outer_name);
		advise(self->trial.finding, "remove it with rmdir");
	}
	if (self->own >= 0)
		close(self->own);
}

void check_cgroup_leave(struct finding *finding)
{
	struct cgroup_trial self;

	if (begin(&self, finding) && move_child(&self, INNER "/cgroup.procs") &&
	    move_child(&self, "cgroup.procs") && trial_finish(&self.trial) &&
	    !self.unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP])
		blame_probe(finding, "no UNWATCHED for a task that left the cgroup");
	end(&self);
}

/* If the module does not see a move begin, it must assume that the task has left. */
void check_cgroup_outside(struct finding *finding)
{
	struct cgroup_trial self;

	if (begin(&self, finding) && move_child(&self, "cgroup.procs") &&
	    trial_finish(&self.trial) && self.unwatched[PERFMIRROR_UNWATCHED_LEFT_CGROUP])
		blame_probe(finding, "an UNWATCHED for a task that was never in the cgroup");
	end(&self);
}

void check_cgroup_removal(struct finding *finding)
{
	struct cgroup_trial self;

	if (begin(&self, finding) &&
	    (remove_cgroup(self.outer, INNER) || give_up(&self, "remove a cgroup")) &&
	    trial_finish(&self.trial) && !self.unwatched[PERFMIRROR_UNWATCHED_CGROUP_REMOVED])
		blame_probe(finding, "no UNWATCHED when the cgroup was removed");
	end(&self);
}

static bool make_inner_cgroup(struct notes *notes)
{
	return !mkdirat(notes->fd, INNER, 0700) || subject_fail(notes, "make a cgroup");
}

void check_new_cgroup(struct finding *finding)
{
	struct cgroup_trial self = { .own = -1, .outer = -1 };
	struct trial *trial = &self.trial;

	trial_init(trial, finding, PERF_RECORD_CGROUP, make_inner_cgroup);
	trial->attr.cgroup = 1;
	if (open_own_cgroup(&self) && make_outer_cgroup(&self) && trial_start(trial)) {
		trial->subject.notes->fd = self.outer;
		if (trial_finish(trial))
			trial_matches_perf(trial);
		if (trial->rings && !trial->perf.count)
			advise(finding, "perf sees the cgroups of v2 only if its controller is not "
					"mounted as v1, and once the root's cgroup.subtree_control "
					"has been written");
	}
	end(&self);
}
