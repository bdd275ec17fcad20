// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * There are two threads. The finder opens each file at once, while its process and its path
 * still lead to it. The copier then takes as long as it needs.
 */
#include <fcntl.h>
#include <search.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/work_queue.h"
#include "symbols/build_id_cache.h"
#include "symbols/cacher.h"
#include "symbols/kernel_ids.h"
#include "symbols/mapped_file.h"

/* The finder waits while this many files are open for the copier. */
#define MAX_OPEN_FILES 128
/* One process may have gone, so a file is looked for through others too; this many at a time. */
#define MAX_SEARCHES 8

struct wanted_file {
	/* First, as it is the key in a search tree. */
	struct perfmirror_build_id id;
	/* It is in the cache, or has gone to the copier. */
	atomic_bool settled;
	atomic_uint searches;
	/* The same as @settled for its debug file. Only the finder uses it. */
	bool debug_settled;
};

struct cacher {
	/* Only the copier changes it. */
	struct build_id_cache cache;
	struct work_queue finder, copier;
	enum {
		THREADS_UNTRIED,
		THREADS_RUNNING,
		THREADS_FAILED
	} threads;
	sem_t free_descriptors;
	/* Trees of struct wanted_file: the caller's, and the finder's for the kernel's files. */
	void *wanted, *kernel_files;
	atomic_int error;
};

struct search {
	struct work work;
	struct cacher *cacher;
	struct wanted_file *file;
	struct perfmirror_mmap_record map;
	__u32 pid;
	char path[];
};

struct copy {
	struct work work;
	struct cacher *cacher;
	struct perfmirror_build_id id;
	const char *kind;
	int fd;
	char name[];
};

static void note_error(struct cacher *cacher, int err)
{
	atomic_compare_exchange_strong(&cacher->error, &(int){ 0 }, err);
}

static int start_threads(struct cacher *cacher)
{
	int err = perfmirror__work_start(&cacher->copier);

	if (err)
		return err;
	err = perfmirror__work_start(&cacher->finder);
	if (err)
		perfmirror__work_finish(&cacher->copier);
	return err;
}

/* They start late, so that a program may still fork or enter a namespace before it records. */
static bool has_threads(struct cacher *cacher)
{
	if (cacher && cacher->threads == THREADS_UNTRIED) {
		const int err = start_threads(cacher);

		note_error(cacher, err);
		cacher->threads = err ? THREADS_FAILED : THREADS_RUNNING;
	}
	return cacher && cacher->threads == THREADS_RUNNING;
}

static int compare_ids(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct perfmirror_build_id));
}

/* Returns NULL if the file needs no more work. */
static struct wanted_file *want(struct cacher *cacher, void **tree,
				const struct perfmirror_build_id *id)
{
	struct wanted_file **known = tfind(id, tree, compare_ids), *file;

	if (known)
		return (*known)->settled ? NULL : *known;
	file = calloc(1, sizeof(*file));
	if (file) {
		file->id = *id;
		if (tsearch(file, tree, compare_ids))
			return file;
	}
	free(file);
	note_error(cacher, ENOMEM);
	return NULL;
}

static void run_copy(struct work *work)
{
	struct copy *copy = (struct copy *)work;
	struct cacher *cacher = copy->cacher;

	if (!perfmirror__cache_has(&cacher->cache, &copy->id, copy->kind))
		note_error(cacher, perfmirror__cache_add(&cacher->cache, &copy->id, copy->kind,
							 copy->name, copy->fd));
	close(copy->fd);
	sem_post(&cacher->free_descriptors);
	free(copy);
}

/* In the finder. */
static void hand_over(struct work *work)
{
	struct cacher *cacher = ((struct copy *)work)->cacher;

	TEMP_FAILURE_RETRY(sem_wait(&cacher->free_descriptors));
	work->run = run_copy;
	perfmirror__work_add(&cacher->copier, work);
}

/* Takes @fd, which is -1 for a file that cannot be opened. That is left out, as by perf. */
static struct work *new_copy(struct cacher *cacher, const struct perfmirror_build_id *id,
			     const char *kind, const char *name, int fd)
{
	struct copy *copy;

	if (fd < 0)
		return NULL;
	copy = malloc(sizeof(*copy) + strlen(name) + 1);
	if (!copy) {
		note_error(cacher, ENOMEM);
		close(fd);
		return NULL;
	}
	*copy = (struct copy){ { .run = hand_over }, cacher, *id, kind, fd };
	memcpy(copy->name, name, strlen(name) + 1);
	return &copy->work;
}

/* Returns whether the file needs no more looking for. @map says where to look. */
static bool find(const struct search *search, const struct perfmirror_mmap_record *map,
		 enum route first, const char *kind)
{
	const struct perfmirror_build_id *id = &search->file->id;
	struct perfmirror_build_id own;
	struct work *copy;
	int fd = -1;

	if (perfmirror__cache_has(&search->cacher->cache, id, kind))
		return true;
	/* A child has its parent's mappings, and either of them may have gone. */
	for (enum route route = first; route < NR_ROUTES && fd < 0; route++) {
		for (int i = 0; i < (search->pid == map->pid ? 1 : 2) && fd < 0; i++) {
			fd = perfmirror__open_route(map, i ? map->pid : search->pid, route);
			if (fd < 0 ||
			    (perfmirror__build_id_of_elf(fd, &own) && same_build_id(&own, id)))
				continue;
			close(fd);
			fd = -1;
		}
	}
	copy = new_copy(search->cacher, id, kind, search->path, fd);
	if (copy)
		hand_over(copy);
	return fd >= 0;
}

static bool find_debug_file(const struct search *search)
{
	const struct build_id_text hex = perfmirror__build_id_text(&search->file->id);
	char path[64 + sizeof(hex)];
	const struct perfmirror_mmap_record place = { .pid = search->map.pid, .filename = path };

	snprintf(path, sizeof(path), "/usr/lib/debug/.build-id/%.2s/%s.debug", hex.text,
		 hex.text + 2);
	return find(search, &place, ROUTE_TASK_ROOT, CACHED_DEBUG);
}

static void run_search(struct work *work)
{
	struct search *search = (struct search *)work;
	struct wanted_file *file = search->file;

	if (!file->settled) {
		file->settled = find(search, &search->map, ROUTE_MAP_FILES, CACHED_ELF);
		if (!file->debug_settled)
			file->debug_settled = find_debug_file(search);
	}
	file->searches--;
	free(search);
}

static struct search *new_search(struct cacher *cacher, void (*run)(struct work *work),
				 const char *path)
{
	struct search *search = malloc(sizeof(*search) + strlen(path) + 1);

	if (!search) {
		note_error(cacher, ENOMEM);
		return NULL;
	}
	*search = (struct search){ .work.run = run, .cacher = cacher };
	search->map.filename = memcpy(search->path, path, strlen(path) + 1);
	return search;
}

void perfmirror__cacher_add_mapping(struct cacher *cacher, const struct perfmirror_mmap_record *map,
				    __u32 pid, const struct perfmirror_build_id *id)
{
	struct wanted_file *file = id->size && has_threads(cacher) ?
					   want(cacher, &cacher->wanted, id) :
					   NULL;
	struct search *search;

	if (!file || file->searches >= MAX_SEARCHES)
		return;
	search = new_search(cacher, run_search, map->filename);
	if (!search)
		return;
	search->file = file;
	search->map.pid = map->pid;
	search->map.addr = map->addr;
	search->map.len = map->len;
	search->pid = pid;
	file->searches++;
	perfmirror__work_add(&cacher->finder, &search->work);
}

void perfmirror__cacher_add_file(struct cacher *cacher, const struct perfmirror_build_id *id,
				 const char *kind, const char *name, int fd)
{
	struct wanted_file *file = has_threads(cacher) ? want(cacher, &cacher->wanted, id) : NULL;
	struct work *copy;

	if (!file)
		return;
	file->settled = true;
	copy = new_copy(cacher, id, kind, name, fcntl(fd, F_DUPFD_CLOEXEC, 0));
	if (copy)
		perfmirror__work_add(&cacher->finder, copy);
}

static void add_kernel_file(void *context, const struct perfmirror_build_id *id, const char *kind,
			    const char *name, const char *path)
{
	struct cacher *cacher = context;
	struct wanted_file *file = want(cacher, &cacher->kernel_files, id);
	struct work *copy;

	if (!file)
		return;
	file->settled = true;
	copy = new_copy(cacher, id, kind, name, open(path, O_RDONLY | O_CLOEXEC));
	if (copy)
		hand_over(copy);
}

static void run_kernel_search(struct work *work)
{
	struct cacher *cacher = ((struct search *)work)->cacher;

	note_error(cacher, -perfmirror__kernel_files_visit(add_kernel_file, cacher));
	free(work);
}

void perfmirror__cacher_add_kernel(struct cacher *cacher)
{
	struct search *search = has_threads(cacher) ? new_search(cacher, run_kernel_search, "") :
						      NULL;

	if (search)
		perfmirror__work_add(&cacher->finder, &search->work);
}

struct cacher *perfmirror__cacher_open(int *error)
{
	struct cacher *cacher = calloc(1, sizeof(*cacher));

	*error = cacher ? perfmirror__cache_init(&cacher->cache) : ENOMEM;
	if (!*error && cacher->cache.folder[0]) {
		sem_init(&cacher->free_descriptors, 0, MAX_OPEN_FILES);
		return cacher;
	}
	free(cacher);
	return NULL;
}

int perfmirror__cacher_close(struct cacher *cacher)
{
	int err;

	if (!cacher)
		return 0;
	if (cacher->threads == THREADS_RUNNING) {
		perfmirror__work_finish(&cacher->finder);
		perfmirror__work_finish(&cacher->copier);
	}
	err = cacher->error;
	tdestroy(cacher->wanted, free);
	tdestroy(cacher->kernel_files, free);
	free(cacher);
	return err;
}
