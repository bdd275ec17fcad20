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

#define MAX_PROBES 2
#define MAX_NEEDS  2

struct trial;

/* Something that doctor tries. A table of them ends in a zeroed row. */
struct feature {
	const char *name;
	/* It gets a trial whose finding says "works", and changes that if it is not so. */
	void (*check)(struct trial *trial);
	/* The child's work, and the records that the sides keep: of a type, or a kind of SYNTH. */
	subject_step *work;
	__u32 type, subtype;
	/* The stream's flags. perf has none of these, so it is then left out. */
	__u64 flags;
	/* What else the module must offer, as in &perfmirror_info.features. */
	__u64 bit;
	/* The kernel function whose probe it tests, or the alternatives for it. */
	const char *probes[MAX_PROBES];
	/* Earlier features without which its check would blame the wrong probe. */
	const char *needs[MAX_NEEDS];
};

struct trial {
	const struct feature *feature;
	struct finding *finding;

	/* The settings, which a check can change before trial_start(). */
	struct perf_event_attr attr;
	struct perfmirror_stream_opts opts;
	/* What to ask of perf, or NULL. By default it is @attr, unless the feature has flags. */
	const struct perf_event_attr *perf_attr;
	subject_step *prepare;
	/* A scope to watch in place of the child. */
	const char *cgroup;
	bool all;
	/* If set, it sees each record that a side keeps. */
	void (*visit)(struct trial *trial, const struct perfmirror_record *record);
	void *context;
	/* If set, it gets the mirror's records, up to the child's exit. */
	struct perfmirror_replay *replay;

	struct subject subject;
	struct perfmirror_stream *stream;
	/* NULL if perf is not in use. If it has refused, @perf_error is the errno. */
	struct perf_rings *rings;
	int perf_error;
	int timer;
	/* @reading is the one whose record is being visited. */
	struct side mirror, perf, *reading;
};

/* Keeps doctor and its children on one CPU, so that perf needs only one ring. */
void trial_pin_to_cpu(void);

void trial_init(struct trial *trial, const struct feature *feature, struct finding *finding);
/* Leaves the child paused before its work, with both sides recording. */
bool trial_start(struct trial *trial);
bool trial_await_snapshot(struct trial *trial);
/* Lets the child run to its end, and collects the records. */
bool trial_finish(struct trial *trial);
/* Both of trial_start() and trial_finish(). */
bool trial_run(struct trial *trial);
/* Leaves it as trial_init() does. */
void trial_reset(struct trial *trial);

/* Whether the mirror has a record of the trial's type. If not, the probe is blamed. */
bool trial_has_records(struct trial *trial);
/* Whether it has, and they are the same as perf's. */
bool trial_matches_perf(struct trial *trial);
/* The usual check: trial_run() and trial_matches_perf(). */
void trial_compare(struct trial *trial);
/* The check for a record that perf does not write, and that has no probe of its own. */
void trial_expect(struct trial *trial);
/* Whether perf was in use. If not, the finding says that nothing was compared. */
bool trial_has_perf(struct trial *trial);

#endif /* CLI_DOCTOR_TRIAL_H */
