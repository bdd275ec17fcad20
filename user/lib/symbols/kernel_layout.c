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

static bool has_own_area(const struct kernel_map *image)
{
	return image->start >= X86_64_IMAGE_BASE;
}

/* As perf does, takes _text, or else _stext: some arm64 kernels list only that. */
static void find_first_symbol(FILE *symbols, struct kernel_map *image)
{
	char line[1024];

	while (fgets(line, sizeof(line), symbols)) {
		const __u64 address = strtoull(line, NULL, 16);

		/* The list is sorted, and _text is never above _stext. */
		if (image->start && address > image->start)
			return;
		if (strstr(line, " _text\n")) {
			*image = (struct kernel_map){ .start = address,
						      .name = "[kernel.kallsyms]_text" };
			return;
		}
		if (strstr(line, " _stext\n")) {
			*image = (struct kernel_map){ .start = address,
						      .name = "[kernel.kallsyms]_stext" };
			if (!address)
				return;
		}
	}
}

/* Reading all of kallsyms is slow, so the image's end is not looked up. Its start comes early. */
bool perfmirror__find_kernel_image(const char *kallsyms_path, struct kernel_map *image)
{
	FILE *symbols = fopen(kallsyms_path, "re");

	*image = (struct kernel_map){};
	if (!symbols)
		return false;
	find_first_symbol(symbols, image);
	fclose(symbols);
	if (has_own_area(image))
		image->end = image->start - image->start % LARGE_IMAGE_AREA + LARGE_IMAGE_AREA;
	else
		image->end = image->start + MAX_IMAGE_SIZE;
	return image->start;
}

/* A line is "first-last : name". Without CAP_SYS_ADMIN, both numbers are 0. */
void perfmirror__bound_kernel_image(const char *iomem_path, struct kernel_map *image)
{
	FILE *resources = image->start && !has_own_area(image) ? fopen(iomem_path, "re") : NULL;
	char line[256], *dash;

	if (!resources)
		return;
	while (fgets(line, sizeof(line), resources)) {
		const __u64 first = strtoull(line, &dash, 16);

		if (first && strstr(line, " : Kernel code\n"))
			image->end = image->start + strtoull(dash + 1, NULL, 16) + 1 - first;
	}
	fclose(resources);
}

/* A line is "name size users dependents state address". A hidden address is 0. */
static bool parse_module(const char *line, struct kernel_map *map)
{
	const size_t length = strcspn(line, " ");
	const char *address = strstr(line, " 0x");

	*map = (struct kernel_map){};
	snprintf(map->name, sizeof(map->name), "[%.*s]",
		 (int)min_size(length, sizeof(map->name) - sizeof("[]")), line);
	map->start = address ? strtoull(address, NULL, 16) : 0;
	map->end = map->start + strtoull(line + length, NULL, 10);
	return map->start;
}

static int read_modules(FILE *modules, struct kernel_map **maps, size_t *count, size_t room)
{
	struct kernel_map *grown = *maps;
	size_t line_room = 0;
	char *line = NULL;

	while (getline(&line, &line_room, modules) > 0) {
		grown = grow_array(*maps, *count, &room, sizeof(**maps));
		if (!grown)
			break;
		*maps = grown;
		*count += parse_module(line, &grown[*count]);
	}
	free(line);
	return grown ? 0 : fail_no_memory();
}

static int compare_starts(const void *a, const void *b)
{
	const struct kernel_map *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

/*
 * A module's address is that of its code, but its size includes its data, which lies
 * elsewhere since Linux 6.4. So it can reach into the next module, or into the image.
 */
static void remove_overlaps(struct kernel_map *image, struct kernel_map *modules, size_t count)
{
	qsort(modules, count, sizeof(*modules), compare_starts);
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
				 struct kernel_map **maps)
{
	size_t count = 1;
	FILE *modules;
	int err = 0;

	*maps = malloc(sizeof(**maps));
	if (!*maps)
		return fail_no_memory();
	**maps = *image;

	modules = fopen(modules_path, "re");
	if (modules) {
		err = read_modules(modules, maps, &count, count);
		fclose(modules);
	}
	remove_overlaps(*maps, *maps + 1, count - 1);
	return err ? err : (int)count;
}
