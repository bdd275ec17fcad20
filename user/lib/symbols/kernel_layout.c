// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads /proc/kallsyms, /proc/iomem and /proc/modules. */
#include <stdio.h>

#include "symbols/kernel_layout.h"

/*
 * On x86-64 the kernel's image lies in an area of one of these sizes, the larger with
 * CONFIG_RANDOMIZE_BASE. The area is aligned to its size, and that of the modules follows.
 */
#define SMALL_IMAGE_AREA  (512ULL << 20)
#define LARGE_IMAGE_AREA  (1ULL << 30)
#define X86_64_IMAGE_BASE 0xffffffff80000000ULL

/* Elsewhere it lies anywhere, with modules on either side, and is smaller than this. */
#define MAX_IMAGE_SIZE (512ULL << 20)

/* No more lines are needed. */
#define DONE 1

static bool has_own_area(const struct kernel_map *image)
{
	return image->start >= X86_64_IMAGE_BASE;
}

/* As perf does, takes _text, or else _stext: some arm64 kernels list only that. */
static int take_first_symbol(void *context, char *line)
{
	const __u64 address = strtoull(line, NULL, 16);
	struct kernel_map *image = context;

	/* The list is sorted, and _text is never above _stext. */
	if (image->start && address > image->start)
		return DONE;
	if (strstr(line, " _text\n")) {
		*image = (struct kernel_map){ .start = address, .name = "[kernel.kallsyms]_text" };
		return DONE;
	}
	if (!strstr(line, " _stext\n"))
		return 0;
	*image = (struct kernel_map){ .start = address, .name = "[kernel.kallsyms]_stext" };
	return address ? 0 : DONE;
}

/* Reading all of kallsyms is slow, so the image's end is not looked up. Its start comes early. */
bool perfmirror__find_kernel_image(const char *kallsyms_path, struct kernel_map *image)
{
	*image = (struct kernel_map){};
	perfmirror__each_line(kallsyms_path, take_first_symbol, image);
	if (has_own_area(image))
		image->end = image->start - image->start % LARGE_IMAGE_AREA + LARGE_IMAGE_AREA;
	else
		image->end = image->start + MAX_IMAGE_SIZE;
	return image->start;
}

/* A line is "first-last : name". Without CAP_SYS_ADMIN, both numbers are 0. */
static int take_code_size(void *context, char *line)
{
	struct kernel_map *image = context;
	char *dash;
	const __u64 first = strtoull(line, &dash, 16);

	if (first && strstr(line, " : Kernel code\n"))
		image->end = image->start + strtoull(dash + 1, NULL, 16) + 1 - first;
	return 0;
}

void perfmirror__bound_kernel_image(const char *iomem_path, struct kernel_map *image)
{
	if (image->start && !has_own_area(image))
		perfmirror__each_line(iomem_path, take_code_size, image);
}

/* A line is "name size users dependents state address". A hidden address is 0. */
static int take_module(void *list, char *line)
{
	const size_t length = strcspn(line, " ");
	const char *address = strstr(line, " 0x");
	struct kernel_map map = { .start = address ? strtoull(address, NULL, 16) : 0 };

	snprintf(map.name, sizeof(map.name), "[%.*s]",
		 (int)min_size(length, sizeof(map.name) - sizeof("[]")), line);
	map.end = map.start + strtoull(line + length, NULL, 10);
	return map.start ? add_kernel_map(list, &map) : 0;
}

/*
 * A module's address is that of its code, but its size includes its data, which lies
 * elsewhere since Linux 6.4. So it can reach into the next module, or into the image.
 */
static void remove_overlaps(struct kernel_map *image, struct kernel_map *modules, size_t count)
{
	qsort(modules, count, sizeof(*modules), compare_u64);
	for (size_t i = 0; i < count; i++) {
		const __u64 start = modules[i].start, area = start - start % SMALL_IMAGE_AREA;

		if (i && modules[i - 1].end > start)
			modules[i - 1].end = start;
		if (start > image->start && start < image->end)
			image->end = has_own_area(image) && area > image->start ? area : start;
		if (start < image->start && modules[i].end > image->start)
			modules[i].end = image->start;
	}
}

int perfmirror__list_kernel_maps(const char *modules_path, const struct kernel_map *image,
				 struct kernel_map_list *list)
{
	int err = add_kernel_map(list, image);

	if (!err)
		err = perfmirror__each_line(modules_path, take_module, list);
	if (!err)
		remove_overlaps(list->at, list->at + 1, list->count - 1);
	return err;
}
