// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads this machine's clocks, and the id of the current boot. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"

/* Safe in a signal handler. */
__u64 perfmirror__now(int clock)
{
	struct timespec time = { 0 };

	clock_gettime(clock, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* The name under which timens_offsets lists @clock, or NULL if no namespace shifts it. */
static const char *offset_name(clockid_t clock)
{
	if (clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_RAW)
		return "monotonic";
	return clock == CLOCK_BOOTTIME ? "boottime" : NULL;
}

/* That file shows the namespace of a process's children, so it may not be about ours. */
static FILE *open_offsets_if_ours(const char *process)
{
	struct stat ours, shown;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%s/ns/time_for_children", process);
	if (stat("/proc/self/ns/time", &ours) || stat(path, &shown) || ours.st_ino != shown.st_ino)
		return NULL;
	snprintf(path, sizeof(path), "/proc/%s/timens_offsets", process);
	return fopen(path, "re");
}

/* How far our time namespace puts @clock ahead of the kernel's; 0 if /proc does not tell. */
static __s64 namespace_offset(clockid_t clock)
{
	const char *name = offset_name(clock);
	char parent[16], line[80], *rest;
	__s64 offset = 0;
	FILE *offsets;

	if (!name)
		return 0;
	snprintf(parent, sizeof(parent), "%d", getppid());
	offsets = open_offsets_if_ours("self") ?: open_offsets_if_ours(parent);
	if (!offsets)
		return 0;
	while (fgets(line, sizeof(line), offsets)) {
		if (strncmp(line, name, strlen(name)))
			continue;
		offset = strtoll(line + strlen(name), &rest, 10) * NSEC_PER_SEC;
		offset += strtol(rest, NULL, 10);
	}
	fclose(offsets);
	return offset;
}

/* How far the times in a stream's records are ahead of @clockid, as we read it. */
__s64 perfmirror__clock_shift(int clockid, __s64 time_offset)
{
	return time_offset - namespace_offset(clockid);
}

/*
 * Reads @clockid, as the kernel puts it in records, and CLOCK_REALTIME at the same
 * moment. We may be preempted between the two, so the quickest of three tries is used.
 */
struct perfmirror_wall_clock perfmirror__read_clocks(int clockid, __s64 time_offset)
{
	const __s64 shift = perfmirror__clock_shift(clockid, time_offset);
	struct perfmirror_wall_clock pair = { .clockid = clockid };
	__u64 quickest = ~0ULL;

	for (int tries = 0; tries < 3; tries++) {
		const __u64 before = perfmirror__now(clockid),
			    wall = perfmirror__now(CLOCK_REALTIME);
		const __u64 took = perfmirror__now(clockid) - before;

		if (took > quickest)
			continue;
		quickest = took;
		pair.clock_ns = before + took / 2 + shift;
		pair.wall_ns = wall;
	}
	return pair;
}

/* Leaves @boot_id empty if /proc is not mounted. */
void perfmirror__read_boot_id(char boot_id[BOOT_ID_SIZE])
{
	const int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	memset(boot_id, 0, BOOT_ID_SIZE);
	if (fd < 0)
		return;
	if (read(fd, boot_id, BOOT_ID_SIZE - 1) > 0)
		boot_id[strcspn(boot_id, "\n")] = '\0';
	close(fd);
}
