// SPDX-License-Identifier: GPL-2.0-only
/*
 * maps_loader LIBRARY...   loads and unloads them among large allocations,
 *                          and ends by printing /proc/self/maps
 * maps_loader --move       moves a mapping of its own program, and prints where to
 * maps_loader --map FILE   maps the file's first page
 */
#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE   ((unsigned long)getpagesize())
#define ROUNDS 5

static void *map_file(const char *path)
{
	void *start = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, open(path, O_RDONLY), 0);

	if (start == MAP_FAILED)
		err(1, "%s", path);
	return start;
}

static void move_code(void)
{
	void *target = (void *)0x200000000000UL;

	if (mremap(map_file("/proc/self/exe"), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, target) !=
	    target)
		err(1, "mremap");
	printf("%p\n", target);
}

/* Without stdio, which would allocate. */
static void print_maps(void)
{
	const int fd = open("/proc/self/maps", O_RDONLY);
	char text[4096];
	ssize_t size;

	while ((size = read(fd, text, sizeof(text))) > 0 && write(1, text, size) == size)
		;
	if (size)
		err(1, "/proc/self/maps");
}

/* The first library stays in the end. */
static void load_and_unload(char **libraries)
{
	static void *block;

	for (size_t round = 1; round <= ROUNDS; round++) {
		for (char **name = libraries; *name; name++) {
			void *library = dlopen(*name, RTLD_NOW);

			if (!library)
				errx(1, "%s", dlerror());
			block = realloc(block, round << 20);
			if (round < ROUNDS || name != libraries)
				dlclose(library);
		}
	}
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--move")) {
		move_code();
	} else if (argc == 3 && !strcmp(argv[1], "--map")) {
		map_file(argv[2]);
	} else {
		load_and_unload(argv + 1);
		print_maps();
	}
	return 0;
}
