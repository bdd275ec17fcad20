/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The build ids of what is not a mapped file: the vdso, the kernel and its modules. */
#ifndef LIB_KERNEL_IDS_H
#define LIB_KERNEL_IDS_H

#include "symbols/build_id_table.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* The arguments are those of perfmirror__cache_add(), with the @path to copy. */
typedef void kernel_file_fn(void *context, const struct perfmirror_build_id *id, const char *kind,
			    const char *name, const char *path);

/* Without @with_kernel, it adds only the vdso. */
int perfmirror__kernel_ids_add(struct build_id_table *table, bool with_kernel);
/* Goes through the files of the kernel and its loaded modules that perf would cache. */
int perfmirror__kernel_files_visit(kernel_file_fn *visit, void *context);

#endif /* LIB_KERNEL_IDS_H */
