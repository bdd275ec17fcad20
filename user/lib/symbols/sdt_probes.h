/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The list of a file's SDT probes, as perf keeps it in its build-id cache. */
#ifndef LIB_SDT_PROBES_H
#define LIB_SDT_PROBES_H

#include <stdio.h>

/* For the file at @path, which perf knows as @name. Leaves out bad notes. Returns 0 or -errno. */
int perfmirror__print_sdt_probes(FILE *out, const char *path, const char *name);

#endif /* LIB_SDT_PROBES_H */
