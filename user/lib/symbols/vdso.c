// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Copies a vdso from memory to a memfd. */
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "symbols/perf_config.h"
#include "symbols/vdso.h"

#define MAX_VDSO_SIZE (1 << 20)
#define HELPER	      "perf-read-vdso32"

void perfmirror__vdso_free(struct vdso *vdso)
{
	if (vdso->id.size)
		close(vdso->fd);
	*vdso = (struct vdso){};
}

/* Takes @fd. */
static bool keep_file(struct vdso *vdso, int fd, bool complete)
{
	struct vdso new = { .fd = fd };

	if (!complete || !perfmirror__build_id_of_elf(fd, &new.id)) {
		close(fd);
		return false;
	}
	perfmirror__vdso_free(vdso);
	*vdso = new;
	return true;
}

static bool keep_bytes(struct vdso *vdso, const void *bytes, size_t size)
{
	const int fd = memfd_create("vdso", MFD_CLOEXEC);

	return fd >= 0 && keep_file(vdso, fd, !perfmirror__write_all(fd, bytes, size));
}

bool perfmirror__vdso_of_self(struct vdso *vdso)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	/* Its table of sections comes last. */
	return header &&
	       keep_bytes(vdso, header,
			  header->e_shoff + (size_t)header->e_shnum * header->e_shentsize);
}

bool perfmirror__vdso_of_mapping(struct vdso *vdso, const struct perfmirror_mmap_record *map)
{
	const size_t size = min_size(map->len, MAX_VDSO_SIZE);
	char path[32], *bytes;
	bool found;
	int memory;

	snprintf(path, sizeof(path), "/proc/%u/mem", map->pid);
	memory = open(path, O_RDONLY | O_CLOEXEC);
	if (memory < 0)
		return false;
	bytes = malloc(size);
	found = bytes && pread(memory, bytes, size, (off_t)map->addr) == (ssize_t)size &&
		keep_bytes(vdso, bytes, size);
	free(bytes);
	close(memory);
	return found;
}

/* Returns whether @program has run. */
static bool run_into(const char *program, int fd)
{
	char *const argv[] = { HELPER, NULL };
	posix_spawn_file_actions_t actions;
	bool started;
	pid_t pid;

	if (posix_spawn_file_actions_init(&actions))
		return false;
	started = !posix_spawn_file_actions_adddup2(&actions, fd, STDOUT_FILENO) &&
		  !posix_spawnp(&pid, program, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (started)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return started;
}

bool perfmirror__vdso_of_helper(struct vdso *vdso)
{
	/* Distributions keep it in perf's own folder, which perf adds to PATH. */
	static const char *const places[] = { "/usr/libexec/perf-core/" HELPER,
					      "/usr/lib/perf-core/" HELPER, HELPER };
	const int fd = is_setuid() ? -1 : memfd_create("vdso", MFD_CLOEXEC);
	bool has_run = false;

	if (fd < 0)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(places) && !has_run; i++)
		has_run = run_into(places[i], fd);
	return keep_file(vdso, fd, has_run);
}
