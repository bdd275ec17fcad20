/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Finds the file behind a mapping record, although its path may lead elsewhere by now. */
#ifndef LIB_MAPPED_FILE_H
#define LIB_MAPPED_FILE_H

#include "symbols/build_id.h"

/* Tells one file without a build id from another. It is all zeros where that is of no use. */
struct file_stamp {
	__u64 ino;
	/* Both are 0 for a file that was not found. */
	__u64 size, mtime_ns;
};

struct file_identity {
	/* Its size is 0 if the file has none, and only then is there a stamp. */
	struct perfmirror_build_id id;
	struct file_stamp stamp;
};

/* The ways to a mapped file, the best first. */
enum route {
	/* This takes CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE, and a mapping that is not split. */
	ROUTE_MAP_FILES,
	ROUTE_EXE,
	ROUTE_TASK_ROOT,
	ROUTE_PATH,
	NR_ROUTES
};

/* Opens the file with @id by @first or a later route, or returns -1. @pid has the mapping too. */
int perfmirror__open_by_id(const struct perfmirror_mmap_record *map, __u32 pid, enum route first,
			   const struct perfmirror_build_id *id);
/*
 * Reads the file that was mapped at the time of day @wall_ns, which is 0 if it is not known.
 * Returns whether that file was found.
 */
bool perfmirror__examine_mapping(const struct perfmirror_mmap_record *map, __u64 wall_ns,
				 struct file_identity *identity);
/* Changes *@id from the kernel's choice to perf's, if the file is found and has two. */
void perfmirror__choose_perfs_id(const struct perfmirror_mmap_record *map,
				 struct perfmirror_build_id *id);
/* Whether @path leads to an ELF file other than the one with @stamp. */
bool perfmirror__is_displaced(const char *path, const struct file_stamp *stamp);

#endif /* LIB_MAPPED_FILE_H */
