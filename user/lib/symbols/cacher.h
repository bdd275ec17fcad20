/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Fills the build-id cache in the background, so that the caller never waits for a disk. It
 * copies each file at most once, whether that succeeds or not.
 */
#ifndef LIB_CACHER_H
#define LIB_CACHER_H

#include "symbols/vdso.h"

/* The functions below do nothing if it is NULL. */
struct cacher;

/* The files of the process @uncached_pid are left out. Returns NULL if memory runs out. */
struct cacher *perfmirror__cacher_open(__u32 uncached_pid);
/* Adds the file with @id, and its separate debug file. The process @pid has the mapping too. */
void perfmirror__cacher_add_mapping(struct cacher *cacher, const struct perfmirror_mmap_record *map,
				    __u32 pid, const struct perfmirror_build_id *id);
void perfmirror__cacher_add_vdso(struct cacher *cacher, const struct vdso *vdso, const char *name);
/* Adds the kernel's symbols, and the modules that are loaded. */
void perfmirror__cacher_add_kernel(struct cacher *cacher);
/* Waits for the copies, and takes no more. Returns the first errno with which one has failed. */
int perfmirror__cacher_finish(struct cacher *cacher);
void perfmirror__cacher_close(struct cacher *cacher);

#endif /* LIB_CACHER_H */
