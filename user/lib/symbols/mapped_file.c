// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Tries the ways through /proc first, since they work for a file that is deleted or in a container. */
#include <fcntl.h>
#include <linux/fs.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "io/replacement.h"
#include "replay/range_tree.h"
#include "symbols/mapped_file.h"

/* A task may have put a FIFO or a device at the path, which must not be opened. */
static int __attribute__((format(printf, 1, 2))) open_regular(const char *format, ...)
{
	char path[PATH_MAX + 32];
	struct stat status;
	va_list args;
	int place, fd;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	place = open(path, O_PATH | O_CLOEXEC);
	if (place < 0)
		return -1;
	fd = !fstat(place, &status) && S_ISREG(status.st_mode) ?
		     open(link_to(place).path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) :
		     -1;
	close(place);
	return fd;
}

static int open_route(const struct perfmirror_mmap_record *map, __u32 pid, enum route route)
{
	switch (route) {
	case ROUTE_MAP_FILES:
		return open_regular("/proc/%u/map_files/%llx-%llx", pid, map->addr,
				    map->addr + map->len);
	case ROUTE_EXE:
		return open_regular("/proc/%u/exe", pid);
	case ROUTE_TASK_ROOT:
		return open_regular("/proc/%u/root%s", pid, map->filename);
	default:
		return open_regular("%s", map->filename);
	}
}

int perfmirror__open_by_id(const struct perfmirror_mmap_record *map, __u32 pid, enum route first,
			   const struct perfmirror_build_id *id)
{
	struct perfmirror_build_id own;

	/* A child has its parent's mappings, and either of them may have gone. */
	for (enum route route = first; route < NR_ROUTES; route++) {
		for (int i = 0; i < (pid == map->pid ? 1 : 2); i++) {
			const int fd = open_route(map, i ? map->pid : pid, route);

			if (fd < 0)
				continue;
			if (perfmirror__build_id_of_elf(fd, &own) && same_build_id(&own, id))
				return fd;
			close(fd);
		}
	}
	return -1;
}

static __u64 ns_of(struct timespec time)
{
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static struct file_stamp stamp_of(const struct stat *status)
{
	return (struct file_stamp){ status->st_ino, status->st_size, ns_of(status->st_mtim) };
}

/* On btrfs and overlayfs the devices differ, and on the latter so do a number's high bits. */
static bool is_same_inode(int fd, const struct stat *status,
			  const struct perfmirror_mmap_record *map)
{
	/* The ioctl is declared with a long, and writes an int. */
	__u32 generation[2] = {};

	if ((__u32)status->st_ino != (__u32)map->ino)
		return false;
	return !map->ino_generation || ioctl(fd, FS_IOC_GETVERSION, generation) || !generation[0] ||
	       generation[0] == map->ino_generation;
}

static bool has_changed_since(const struct stat *status, __u64 wall_ns)
{
	const __u64 changed = ns_of(status->st_ctim);

	/* A time in the future is from another clock, and says nothing. */
	if (!wall_ns || changed <= wall_ns || changed > perfmirror__now(CLOCK_REALTIME))
		return false;
	/* cp -p sets the mtime back. A new link, as in perf's cache, changes only the ctime too. */
	return ns_of(status->st_mtim) > wall_ns || status->st_nlink == 1;
}

static bool is_mapped_file(int fd, const struct stat *status, enum route route,
			   const struct perfmirror_mmap_record *map, __u64 wall_ns)
{
	if (mmap_has_inode(map) ? !is_same_inode(fd, status, map) : route == ROUTE_EXE)
		return false;
	/* The first two routes lead to a file that is in use still. */
	return route <= ROUTE_EXE || !has_changed_since(status, wall_ns);
}

/* perf reads no ELF file for these, and knows some of them by their exact names. */
static bool is_special(const char *path)
{
	const char *suffix = strrchr(path, ' ');

	return (suffix && !strcmp(suffix, " (deleted)")) || is_jitdump(path);
}

bool perfmirror__examine_mapping(const struct perfmirror_mmap_record *map, __u64 wall_ns,
				 struct file_identity *identity)
{
	bool found = false;

	*identity = (struct file_identity){};
	for (enum route route = 0; route < NR_ROUTES && !found; route++) {
		const int fd = open_route(map, map->pid, route);
		struct stat status;

		if (fd < 0)
			continue;
		found = !fstat(fd, &status) && is_mapped_file(fd, &status, route, map, wall_ns);
		if (found && perfmirror__examine_elf(fd, &identity->id) == ELF_WITHOUT_ID &&
		    !is_special(map->filename))
			identity->stamp = stamp_of(&status);
		close(fd);
	}
	if (!found && !is_special(map->filename))
		identity->stamp.ino = map->ino;
	return found;
}

void perfmirror__choose_perfs_id(const struct perfmirror_mmap_record *map,
				 struct perfmirror_build_id *id)
{
	bool found = false;

	for (enum route route = 0; route < NR_ROUTES && !found; route++) {
		const int fd = open_route(map, map->pid, route);

		if (fd < 0)
			continue;
		found = perfmirror__kernel_finds_id(fd, id) && perfmirror__build_id_of_elf(fd, id);
		close(fd);
	}
}

bool perfmirror__is_displaced(const char *path, const struct file_stamp *stamp)
{
	const int fd = open_regular("%s", path);
	struct perfmirror_build_id id;
	struct file_stamp now = *stamp;
	struct stat status;
	bool displaced;

	if (fd < 0)
		return false;
	if (!fstat(fd, &status))
		now = stamp_of(&status);
	displaced = memcmp(&now, stamp, sizeof(now)) && perfmirror__examine_elf(fd, &id) != NOT_ELF;
	close(fd);
	return displaced;
}
