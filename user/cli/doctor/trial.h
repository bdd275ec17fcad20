/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A trial records a child process with the mirror, and with real perf if that is wanted
 * and permitted. A function that returns false has filled in the trial's finding.
 */
#ifndef CLI_DOCTOR_TRIAL_H
#define CLI_DOCTOR_TRIAL_H

#include <perfmirror/perfmirror.h>

#include "doctor/subject.h"

/* The records of the trial's type that the mirror, or perf, wrote for the child's work. */
struct side {
	size_t count;
	bool lost;
	FILE *file;
	char *data;
	size_t size;
};

struct trial {
	struct finding *finding;

	/* The settings, which the caller changes after trial_init(). */
	struct perf_event_attr attr;
	struct perfmirror_stream_opts opts;
	/* What to ask of perf, or NULL. By default it is @attr. */
	const struct perf_event_attr *perf_attr;
	subject_step *prepare, *work;
	/* A scope to watch in place of the child. */
	const char *cgroup;
	bool all;
	/* The records that the sides keep. */
	__u32 type, subtype;
	/* If set, it sees every record of both sides; @kept tells if the side keeps it. */
	void (*visit)(struct trial *trial, const struct side *side,
		      const struct perfmirror_record *record, bool kept);
	void *context;

	struct subject subject;
	struct perfmirror_stream *stream;
	/* NULL if perf is not in use. If it has refused, @perf_error is the errno. */
	struct perf_rings *rings;
	int perf_error;
	int timer;
	struct side mirror, perf;
};

/* Keeps doctor and its children on one CPU, so that perf needs only one ring. */
void trial_pin_to_cpu(void);

void trial_init(struct trial *trial, struct finding *finding, __u32 type, subject_step *work);
/* Leaves the child paused before its work, with both sides recording. */
bool trial_start(struct trial *trial);
bool trial_await_snapshot(struct trial *trial);
/* Lets the child run to its end, and collects the records. */
bool trial_finish(struct trial *trial);
void trial_close(struct trial *trial);

/* Whether the mirror has a record of the trial's type. If not, the probe is blamed. */
bool trial_has_records(struct trial *trial);
/* Whether it has, and they are the same as perf's. */
bool trial_matches_perf(struct trial *trial);
/* Runs the trial from its start to its close, with trial_matches_perf(). */
void trial_compare(struct trial *trial);
/* Whether perf was in use. If not, the finding says that nothing was compared. */
bool trial_has_perf(struct trial *trial);

#endif /* CLI_DOCTOR_TRIAL_H */
