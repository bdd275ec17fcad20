/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The features that doctor tries, in the order in which it does. */
#ifndef CLI_DOCTOR_FEATURE_LIST_H
#define CLI_DOCTOR_FEATURE_LIST_H

#include "doctor/trial.h"

#define PARAMETERS "/sys/module/perfmirror/parameters/"

/* Each is in the file of its checks. */
extern const struct feature system_features[], sideband_features[], overlay_features[],
	address_space_features[], scope_features[], optional_features[], sample_features[];

/* Returns NULL after the last. */
const struct feature *feature_at(size_t index);
/* Returns NULL if there is none. */
const struct feature *feature_named(const char *name);
/* Tries @feature and those that it needs, unless that was done already. */
const struct finding *feature_finding(const struct feature *feature);

/* Reads the first line of a file, without its newline. After a failure, @text is empty. */
bool read_line(const char *path, char *text, size_t size);
/* These are with the other checks of cgroups. */
bool make_inner_cgroup(struct notes *notes);
void check_new_cgroup(struct trial *trial);

#endif /* CLI_DOCTOR_FEATURE_LIST_H */
