/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * perf looks a build id up by a mapping's name. So in one perf.data file, each of the files
 * that were mapped under one path needs a name of its own.
 */
#ifndef LIB_FILE_NAMES_H
#define LIB_FILE_NAMES_H

#include "symbols/build_id_table.h"
#include "symbols/mapped_file.h"

/* The caller sets @ids, and zeroes the rest. */
struct file_names {
	struct build_id_table *ids;
	/* A tsearch() tree, and a list of those of its entries that have a stamp. */
	void *versions;
	struct file_version *stamped;
};

/* The name lives as long as the table. Returns NULL if memory runs out. */
const char *perfmirror__names_get(struct file_names *names, const char *path,
				  const struct file_identity *identity);
/* Keeps perf from the files that have taken the place of one without an id by now. */
void perfmirror__names_review(const struct file_names *names);
void perfmirror__names_free(struct file_names *names);

#endif /* LIB_FILE_NAMES_H */
