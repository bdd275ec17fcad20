// SPDX-License-Identifier: GPL-2.0-only
#include "picture.h"

#include <dirent.h>

#include "system.h"

#define MAX_PRINTED 5

#define complain(count, ...)                                            \
	do {                                                            \
		if ((count)++ < MAX_PRINTED)                            \
			fprintf(stderr, "# %s\n", format(__VA_ARGS__)); \
	} while (0)

struct mapping {
	__u64 start, end, offset, ino;
	__u32 maj, min;
	char perms[5];
	char *name;
	bool right;
};

struct maps {
	struct mapping *at;
	size_t nr;
};

static bool is_zombie(pid_t pid, pid_t tid)
{
	const char *stat = read_text(format("/proc/%d/task/%d/stat", pid, tid));

	return !stat || strrchr(stat, ')')[2] == 'Z';
}

/* Returns 0 after the last one. */
static pid_t next_thread(DIR *threads, pid_t pid)
{
	const struct dirent *entry;

	while ((entry = readdir(threads))) {
		pid_t tid = strtol(entry->d_name, NULL, 10);

		if (tid && !is_zombie(pid, tid))
			return tid;
	}
	return 0;
}

static DIR *open_threads(pid_t pid)
{
	DIR *threads = opendir(format("/proc/%d/task", pid));

	require(threads);
	return threads;
}

long count_threads(pid_t pid)
{
	DIR *threads = open_threads(pid);
	long count = 0;

	while (next_thread(threads, pid))
		count++;
	closedir(threads);
	return count;
}

long wrong_threads(const struct log *log, pid_t pid)
{
	/* By tid. NULL for a thread that does not exist. */
	const char **names = calloc(read_number("/proc/sys/kernel/pid_max"), sizeof(*names));
	const struct record *r, *end = log->at + log->nr;
	DIR *threads = open_threads(pid);
	long wrong = 0;
	pid_t tid;

	require(names);
	for (r = log->at; r < end; r++) {
		if (r->tid < 0 && r->pid == pid && r->type != PERF_RECORD_SWITCH_CPU_WIDE)
			die("a record of type %#x and misc %#x is of a reaped task", r->type,
			    r->misc);
		if (r->type == PERF_RECORD_FORK)
			names[r->tid] = names[r->ptid] ?: "?";
		else if (r->type == PERF_RECORD_COMM)
			names[r->tid] = r->name;
		else if (r->type == PERF_RECORD_EXIT)
			names[r->tid] = NULL;
	}
	while ((tid = next_thread(threads, pid))) {
		const char *name = read_text(format("/proc/%d/task/%d/comm", pid, tid));

		if (!names[tid] || strcmp(names[tid], name))
			complain(wrong, "thread %d is %s, not %s", tid, name,
				 names[tid] ?: "absent");
		names[tid] = NULL;
	}
	for (r = log->at; r < end; r++) {
		if (r->type != PERF_RECORD_SWITCH_CPU_WIDE && r->pid == pid && names[r->tid]) {
			complain(wrong, "thread %d has ended, but has no EXIT", r->tid);
			names[r->tid] = NULL;
		}
	}
	closedir(threads);
	free(names);
	return wrong;
}

static void parse_mapping(char *at, struct mapping *mapping)
{
	mapping->start = strtoull(at, &at, 16);
	mapping->end = strtoull(at + 1, &at, 16);
	snprintf(mapping->perms, sizeof(mapping->perms), "%.4s", at + 1);
	mapping->offset = strtoull(at + 5, &at, 16);
	mapping->maj = strtoul(at, &at, 16);
	mapping->min = strtoul(at + 1, &at, 16);
	mapping->ino = strtoull(at, &at, 10);
	at += strspn(at, " ");
	mapping->name = strndup(at, strcspn(at, "\n"));
	mapping->right = false;
	require(mapping->name);
}

static struct maps read_maps(pid_t pid)
{
	/* A leader that has exited shows no mappings. */
	DIR *threads = open_threads(pid);
	FILE *file = fopen(format("/proc/%d/task/%d/maps", pid, next_thread(threads, pid)), "r");
	char line[PATH_MAX + 128];
	struct maps maps = {};
	size_t room = 0;

	require(file);
	while (fgets(line, sizeof(line), file)) {
		if (strstr(line, "[vsyscall]"))
			continue;
		if (maps.nr == room) {
			room = 2 * room + 64;
			maps.at = reallocarray(maps.at, room, sizeof(*maps.at));
			require(maps.at);
		}
		parse_mapping(line, &maps.at[maps.nr++]);
	}
	fclose(file);
	closedir(threads);
	require(maps.nr);
	return maps;
}

static void free_maps(struct maps maps)
{
	while (maps.nr--)
		free(maps.at[maps.nr].name);
	free(maps.at);
}

long count_mappings(pid_t pid)
{
	struct maps maps = read_maps(pid);

	free_maps(maps);
	return maps.nr;
}

static bool agrees(const struct record *r, const struct mapping *mapping)
{
	const char perms[] = { r->prot & PROT_READ ? 'r' : '-', r->prot & PROT_WRITE ? 'w' : '-',
			       r->prot & PROT_EXEC ? 'x' : '-', r->flags & MAP_SHARED ? 's' : 'p',
			       0 };

	if (strcmp(perms, mapping->perms) || r->ino != mapping->ino || r->maj != mapping->maj ||
	    r->min != mapping->min)
		return false;
	if (mapping->ino)
		return !strcmp(r->name, mapping->name) &&
		       r->pgoff - r->addr == mapping->offset - mapping->start;
	/* perf and /proc draw the bounds of the heap differently. */
	if (!*mapping->name || !strcmp(mapping->name, "[heap]"))
		return !strcmp(r->name, "//anon") || !strcmp(r->name, "[heap]");
	return !strcmp(r->name, mapping->name);
}

static void apply(struct maps maps, const struct record *r)
{
	size_t low = 0, high = maps.nr;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (maps.at[middle].end <= r->addr)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < maps.nr && maps.at[low].start < r->addr + r->len; low++) {
		struct mapping *mapping = &maps.at[low];

		if (!agrees(r, mapping))
			mapping->right = false;
		else if (r->addr <= mapping->start && r->addr + r->len >= mapping->end)
			mapping->right = true;
	}
}

long wrong_mappings(const struct log *log, pid_t pid)
{
	struct maps maps = read_maps(pid);
	size_t first = log->nr;
	long wrong = 0;

	/* A FORK or an exec starts the process's mappings afresh. */
	while (first && !is_fork(&log->at[first - 1], pid) &&
	       !(is_exec(&log->at[first - 1]) && log->at[first - 1].pid == pid))
		first--;
	for (size_t i = first; i < log->nr; i++)
		if (log->at[i].type == PERF_RECORD_MMAP2 && log->at[i].pid == pid)
			apply(maps, &log->at[i]);
	for (const struct mapping *m = maps.at; m < maps.at + maps.nr; m++)
		if (!m->right)
			complain(wrong, "process %d: wrong or absent: %llx-%llx %s %s", pid,
				 m->start, m->end, m->perms, m->name);
	free_maps(maps);
	return wrong;
}
