/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The list of a file's SDT probes, as perf keeps it in its build-id cache. */
#ifndef LIB_SDT_PROBES_H
#define LIB_SDT_PROBES_H

#include <stdio.h>

/* Prints the list for @fd, which perf knows as @path. Leaves out bad notes. Returns an errno. */
int perfmirror__print_sdt_probes(FILE *out, int fd, const char *path);

#endif /* LIB_SDT_PROBES_H */
