/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * What is known of the mapped files: which file each mapping is of, and what has gone to the
 * build-id cache. One store serves all the files of a recording.
 */
#ifndef LIB_FILE_STORE_H
#define LIB_FILE_STORE_H

#include "symbols/cacher.h"
#include "symbols/mapped_file.h"

struct file_store_opts {
	/* PERFMIRROR_RECORDER_* bits. */
	__u64 flags;
	/* The files of this process are not cached; or 0. */
	__u32 uncached_pid;
	/* The records come from the running kernel. */
	bool live;
	/* Asked for the id of a mapping that has none, before its file is. May be NULL. */
	bool (*find_id)(void *context, const struct perfmirror_mmap_record *map,
			struct perfmirror_build_id *id);
	void *context;
};

struct file_store;

/* *@store is NULL without PERFMIRROR_RECORDER_BUILD_IDS. Close it even after a failure. */
int perfmirror__store_open(const struct file_store_opts *opts, struct file_store **store);
/* @record is the mapping of a file, with its companion. */
int perfmirror__store_identify(struct file_store *store, const struct perfmirror_record *record,
			       struct file_identity *identity);
/* For a mapping of the vdso. Returns NULL if it is not known to be of the running kernel. */
const struct vdso *perfmirror__store_find_vdso(struct file_store *store,
					       const struct perfmirror_mmap_record *map);
/* For any record that is written only later: its file may have gone by then. */
int perfmirror__store_preserve(struct file_store *store, const struct perfmirror_record *record);
/* It is NULL without a store, or without PERFMIRROR_RECORDER_CACHE. */
struct cacher *perfmirror__store_cacher(const struct file_store *store);
void perfmirror__store_close(struct file_store *store);

static inline bool is_vdso(const struct perfmirror_mmap_record *map)
{
	return !strcmp(map->filename, VDSO_NAME);
}

/* Each kind has that name. */
static inline bool is_32_bit_vdso(const struct perfmirror_mmap_record *map)
{
	return map->addr < 1ULL << 32;
}

#endif /* LIB_FILE_STORE_H */
