/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Gets copies of the kernel's vdsos, which are ELF files that no disk has. */
#ifndef LIB_VDSO_H
#define LIB_VDSO_H

#include "symbols/build_id.h"

#define VDSO_NAME "[vdso]"

/* All zeros is none. */
struct vdso {
	struct perfmirror_build_id id;
	int fd;
};

/* Each of these replaces *@vdso if it succeeds, and returns whether it has. */
bool perfmirror__vdso_of_self(struct vdso *vdso);
bool perfmirror__vdso_of_mapping(struct vdso *vdso, const struct perfmirror_mmap_record *map);
/* Runs perf-read-vdso32, as perf does. */
bool perfmirror__vdso_of_helper(struct vdso *vdso);
void perfmirror__vdso_free(struct vdso *vdso);

#endif /* LIB_VDSO_H */
