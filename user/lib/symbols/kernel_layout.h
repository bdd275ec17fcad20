/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Where the kernel and its modules lie, according to /proc. */
#ifndef LIB_KERNEL_LAYOUT_H
#define LIB_KERNEL_LAYOUT_H

#include "base/base.h"

#define MAP_NAME_SIZE 72

struct kernel_map {
	/* First, as lists are sorted by it. */
	__u64 start;
	__u64 end;
	/* As perf names it: "[kernel.kallsyms]_text", or a module's name in brackets. */
	char name[MAP_NAME_SIZE];
	/* For the recorder: where the map's record is, and whether its module has gone. */
	off_t file_offset;
	bool unloaded;
};

struct kernel_map_list {
	struct kernel_map *at;
	size_t count, room;
};

/* Finds the start of the kernel's code. Returns false if addresses are hidden. */
bool perfmirror__find_kernel_image(const char *kallsyms_path, struct kernel_map *image);
/* Lowers the end of an image that BPF programs can follow closely, if its size can be read. */
void perfmirror__bound_kernel_image(const char *iomem_path, struct kernel_map *image);
/* Lists @image and then the modules, so that no two overlap. The caller frees @list->at. */
int perfmirror__list_kernel_maps(const char *modules_path, const struct kernel_map *image,
				 struct kernel_map_list *list);

static inline int add_kernel_map(struct kernel_map_list *list, const struct kernel_map *map)
{
	if (!array_reserve(list->at, list->count, &list->room))
		return fail_no_memory();
	list->at[list->count++] = *map;
	return 0;
}

#endif /* LIB_KERNEL_LAYOUT_H */
