/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The child process that does something known, for a trial to record. */
#ifndef CLI_DOCTOR_SUBJECT_H
#define CLI_DOCTOR_SUBJECT_H

#include <linux/types.h>
#include <sys/stat.h>
#include <sys/types.h>

#include "doctor/finding.h"

/* Only a fault makes anything take this long. */
#define PATIENCE_SECONDS 10

#define OWN_PROGRAM "/proc/self/exe"

/* Memory that the child shares with doctor. */
struct notes {
	/* The child's end of the socket, for subject_pause(). */
	int channel;
	/* Why the child gave up. */
	const char *failed_step;
	int error;

	/* If not 0, only the records between these times count. */
	__u64 begin, end;
	/* What the child has set up for its work. */
	int fd;
	char *area;
	struct stat layer_file;
	/* A process, and its /proc/PID/maps. */
	pid_t pid;
	char maps[64 << 10];
};

/* Runs in the child. Returns false after subject_fail(). */
typedef bool subject_step(struct notes *notes);

struct subject {
	pid_t pid;
	int channel;
	bool reaped;
	struct notes *notes;
};

/*
 * These two return when the child has paused or exited. It pauses between @prepare and
 * @work, which may each be NULL. After a failure they fill in @finding and return false.
 */
bool subject_start(struct subject *subject, subject_step *prepare, subject_step *work,
		   struct finding *finding);
bool subject_resume(struct subject *subject, struct finding *finding);
/* Kills the child, if it is still there. */
void subject_end(struct subject *subject);

/* For the child. */
void subject_pause(struct notes *notes);
/* Notes errno, and returns false. @step is a literal that reads on from "cannot". */
bool subject_fail(struct notes *notes, const char *step);
bool subject_rename(struct notes *notes);
/* A step that runs "perfmirror --version", silently. */
bool subject_exec(struct notes *notes);
/* The time that a record would get now. */
__u64 subject_now(void);

#endif /* CLI_DOCTOR_SUBJECT_H */
