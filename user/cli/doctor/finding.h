/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What doctor has found out about one feature. */
#ifndef CLI_DOCTOR_FINDING_H
#define CLI_DOCTOR_FINDING_H

#include <stdbool.h>

enum verdict {
	WORKS,
	BROKEN,
	/* The machine, the kernel or the module lacks it, and would say so if asked for it. */
	UNAVAILABLE,
	NOT_TRIED,
};

struct finding {
	enum verdict verdict;
	/* The feature's probe is the likely cause. */
	bool blames_probe;
	/* Either can be empty. */
	char detail[512];
	char remedy[512];
};

/* Returns false, so that a step of a check can give up with it. */
bool conclude(struct finding *finding, enum verdict verdict, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
void advise(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Takes the detail and the remedy from perfmirror_last_error(). Returns false. */
bool conclude_from_library(struct finding *finding, enum verdict verdict);
/* The feature is broken in the way that a silent probe would break it. Returns false. */
bool blame_probe(struct finding *finding, const char *evidence);
/* The feature is broken, and no setting is known to repair it. Returns false. */
bool blame_module(struct finding *finding, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif /* CLI_DOCTOR_FINDING_H */
