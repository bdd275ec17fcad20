/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The build ids that perf's file knows, for the mappings that have none of their own.
 * perf has one for each path, from its end, so that goes to the last file at the path.
 */
#ifndef LIB_PERF_IDS_H
#define LIB_PERF_IDS_H

#include "symbols/build_id_table.h"

/* All zeros is empty. */
struct perf_ids {
	/* perf's feature. */
	struct build_id_table table;
	/* What was last mapped from each path, and the texts of the paths. */
	void *paths, *names;
};

/* For each mapping of perf's file, and of ours up to the end of perf's. */
int perfmirror__perf_ids_note(struct perf_ids *ids, const struct perfmirror_record *record,
			      bool is_ours);
/* Gives each path that has had several files to the last, which perf would look for there. */
int perfmirror__perf_ids_reserve(const struct perf_ids *ids, struct build_id_table *output);
/* The find_id of &struct file_store_opts. */
bool perfmirror__perf_ids_find(void *context, const struct perfmirror_mmap_record *map,
			       struct perfmirror_build_id *id);
void perfmirror__perf_ids_free(struct perf_ids *ids);

#endif /* LIB_PERF_IDS_H */
