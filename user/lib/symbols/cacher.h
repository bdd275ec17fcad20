/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Fills the build-id cache in the background, so that the caller never waits for a disk. It
 * copies each file at most once, whether that succeeds or not.
 */
#ifndef LIB_CACHER_H
#define LIB_CACHER_H

#include "symbols/build_id.h"

/* The functions below do nothing if it is NULL. */
struct cacher;

/* Returns NULL if there is no cache, with an errno in *@error unless that is on purpose. */
struct cacher *perfmirror__cacher_open(int *error);
/* Adds the file with @id, and its separate debug file. The process @pid has the mapping too. */
void perfmirror__cacher_add_mapping(struct cacher *cacher, const struct perfmirror_mmap_record *map,
				    __u32 pid, const struct perfmirror_build_id *id);
/* Adds the contents of @fd, which stays the caller's. @kind is a CACHED_* constant. */
void perfmirror__cacher_add_file(struct cacher *cacher, const struct perfmirror_build_id *id,
				 const char *kind, const char *name, int fd);
/* Adds the kernel's symbols, and the modules that are loaded. */
void perfmirror__cacher_add_kernel(struct cacher *cacher);
/* Waits for the copies. Returns the first errno with which one has failed. */
int perfmirror__cacher_close(struct cacher *cacher);

#endif /* LIB_CACHER_H */
