/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The features that doctor tries, in the order in which it does. */
#ifndef CLI_DOCTOR_FEATURE_LIST_H
#define CLI_DOCTOR_FEATURE_LIST_H

#include <linux/types.h>
#include <stddef.h>

#include "doctor/finding.h"

#define MAX_PROBES 2
#define MAX_NEEDS  2

struct feature {
	const char *name;
	void (*check)(struct finding *finding);
	/* The kernel function whose probe it tests, or the alternatives for it. */
	const char *probes[MAX_PROBES];
	/* Earlier features without which its check would blame the wrong probe. */
	const char *needs[MAX_NEEDS];
	/* What the module must offer, as in &perfmirror_info.features. */
	__u64 bit;
};

extern const struct feature features[];
extern const size_t nr_features;

/* Returns NULL if there is none. */
const struct feature *feature_named(const char *name);
/* Tries @feature and those that it needs, unless that was done already. */
const struct finding *feature_finding(const struct feature *feature);

#endif /* CLI_DOCTOR_FEATURE_LIST_H */
