/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * perf's build-id cache, in which perf finds a file that has changed or gone since. These
 * functions return an errno, and set no message.
 */
#ifndef LIB_BUILD_ID_CACHE_H
#define LIB_BUILD_ID_CACHE_H

#include <limits.h>

#include "symbols/build_id.h"

/* What the copy is called there. */
#define CACHED_ELF	"elf"
#define CACHED_DEBUG	"debug"
#define CACHED_VDSO	"vdso"
#define CACHED_KALLSYMS "kallsyms"
/* The list of SDT probes, beside a CACHED_ELF or CACHED_VDSO. */
#define CACHED_PROBES "probes"

/* The most that is copied of one file, and of all together. A hard link counts for nothing. */
#define MAX_CACHED_FILE	 (1ULL << 30)
#define MAX_CACHED_TOTAL (4ULL << 30)

struct build_id_cache {
	/* Empty if perf's configuration has turned the cache off. */
	char folder[PATH_MAX];
	/* The bytes that perfmirror__cache_add() has copied. */
	__u64 copied;
};

int perfmirror__cache_init(struct build_id_cache *cache);
bool perfmirror__cache_has(const struct build_id_cache *cache, const struct perfmirror_build_id *id,
			   const char *kind);
/* Copies @fd, which perf knows as @name. Returns EFBIG beyond the limits. */
int perfmirror__cache_add(struct build_id_cache *cache, const struct perfmirror_build_id *id,
			  const char *kind, const char *name, int fd);

#endif /* LIB_BUILD_ID_CACHE_H */
