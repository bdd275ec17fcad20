// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * There are two threads. The finder opens each file at once, while its process and its path
 * still lead to it. The copier then takes as long as it needs.
 */
#include <fcntl.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/search.h"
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
	__u32 uncached_pid;
	struct work_queue finder, copier;
	enum {
		THREADS_UNTRIED,
		THREADS_RUNNING,
		THREADS_OFF
	} threads;
	sem_t free_descriptors;
	/* Trees of struct wanted_file: the caller's, and the finder's for the kernel's files. */
	void *wanted, *kernel_files;
	atomic_int error;
};

struct job {
	struct work work;
	struct cacher *cacher;
	struct wanted_file *file;
	/* For a search: where to look. */
	struct perfmirror_mmap_record map;
	__u32 pid;
	/* For a copy. */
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
		cacher->threads = err ? THREADS_OFF : THREADS_RUNNING;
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
	const struct wanted_file key = { .id = *id };
	struct wanted_file *file = search_put(tree, &key, compare_ids);

	if (!file)
		note_error(cacher, ENOMEM);
	return file && !file->settled ? file : NULL;
}

static struct job *new_job(struct cacher *cacher, void (*run)(struct work *work),
			   struct wanted_file *file, const char *name)
{
	struct job *job = malloc(sizeof(*job) + strlen(name) + 1);

	if (!job) {
		note_error(cacher, ENOMEM);
		return NULL;
	}
	*job = (struct job){ .work.run = run, .cacher = cacher, .file = file };
	memcpy(job->name, name, strlen(name) + 1);
	return job;
}

static void run_copy(struct work *work)
{
	struct job *copy = (struct job *)work;
	struct cacher *cacher = copy->cacher;
	const struct perfmirror_build_id *id = &copy->file->id;

	if (!perfmirror__cache_has(&cacher->cache, id, copy->kind))
		note_error(cacher, perfmirror__cache_add(&cacher->cache, id, copy->kind, copy->name,
							 copy->fd));
	close(copy->fd);
	sem_post(&cacher->free_descriptors);
	free(copy);
}

/* In the finder. Takes @fd. A file that cannot be opened is left out, as by perf. */
static void copy_later(struct cacher *cacher, struct wanted_file *file, const char *kind,
		       const char *name, int fd)
{
	struct job *copy;

	if (fd < 0)
		return;
	copy = new_job(cacher, run_copy, file, name);
	if (!copy) {
		close(fd);
		return;
	}
	copy->kind = kind;
	copy->fd = fd;
	TEMP_FAILURE_RETRY(sem_wait(&cacher->free_descriptors));
	perfmirror__work_add(&cacher->copier, &copy->work);
}

/* Returns whether the file needs no more looking for. @map says where to look. */
static bool find(const struct job *search, const struct perfmirror_mmap_record *map,
		 enum route first, const char *kind)
{
	int fd;

	if (perfmirror__cache_has(&search->cacher->cache, &search->file->id, kind))
		return true;
	fd = perfmirror__open_by_id(map, search->pid, first, &search->file->id);
	copy_later(search->cacher, search->file, kind, search->name, fd);
	return fd >= 0;
}

static bool find_debug_file(const struct job *search)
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
	struct job *search = (struct job *)work;
	struct wanted_file *file = search->file;

	if (!file->settled) {
		file->settled = find(search, &search->map, ROUTE_MAP_FILES, CACHED_ELF);
		if (!file->debug_settled)
			file->debug_settled = find_debug_file(search);
	}
	file->searches--;
	free(search);
}

void perfmirror__cacher_add_mapping(struct cacher *cacher, const struct perfmirror_mmap_record *map,
				    __u32 pid, const struct perfmirror_build_id *id)
{
	struct wanted_file *file;
	struct job *search;

	if (!cacher || !id->size || (pid && pid == cacher->uncached_pid) || !has_threads(cacher))
		return;
	file = want(cacher, &cacher->wanted, id);
	if (!file || file->searches >= MAX_SEARCHES)
		return;
	search = new_job(cacher, run_search, file, map->filename);
	if (!search)
		return;
	search->map = (struct perfmirror_mmap_record){ .pid = map->pid,
						       .addr = map->addr,
						       .len = map->len,
						       .filename = search->name };
	search->pid = pid;
	file->searches++;
	perfmirror__work_add(&cacher->finder, &search->work);
}

static void run_vdso(struct work *work)
{
	struct job *job = (struct job *)work;

	/* Under another name, perf takes it for any ELF file. */
	copy_later(job->cacher, job->file, strcmp(job->name, VDSO_NAME) ? CACHED_ELF : CACHED_VDSO,
		   job->name, job->fd);
	free(job);
}

void perfmirror__cacher_add_vdso(struct cacher *cacher, const struct vdso *vdso, const char *name)
{
	struct wanted_file *file;
	struct job *job;

	if (!vdso->id.size || !has_threads(cacher))
		return;
	file = want(cacher, &cacher->wanted, &vdso->id);
	job = file ? new_job(cacher, run_vdso, file, name) : NULL;
	if (!job)
		return;
	file->settled = true;
	job->fd = fcntl(vdso->fd, F_DUPFD_CLOEXEC, 0);
	perfmirror__work_add(&cacher->finder, &job->work);
}

static void add_kernel_file(void *context, const struct perfmirror_build_id *id, const char *kind,
			    const char *name, const char *path)
{
	struct cacher *cacher = context;
	struct wanted_file *file = want(cacher, &cacher->kernel_files, id);

	if (!file)
		return;
	file->settled = true;
	copy_later(cacher, file, kind, name, open(path, O_RDONLY | O_CLOEXEC));
}

static void run_kernel_search(struct work *work)
{
	struct cacher *cacher = ((struct job *)work)->cacher;

	note_error(cacher, -perfmirror__kernel_files_visit(add_kernel_file, cacher));
	free(work);
}

void perfmirror__cacher_add_kernel(struct cacher *cacher)
{
	struct job *search = has_threads(cacher) ? new_job(cacher, run_kernel_search, NULL, "") :
						   NULL;

	if (search)
		perfmirror__work_add(&cacher->finder, &search->work);
}

struct cacher *perfmirror__cacher_open(__u32 uncached_pid)
{
	struct cacher *cacher = calloc(1, sizeof(*cacher));

	if (!cacher)
		return NULL;
	cacher->uncached_pid = uncached_pid;
	cacher->error = perfmirror__cache_init(&cacher->cache);
	cacher->threads = cacher->cache.folder[0] ? THREADS_UNTRIED : THREADS_OFF;
	sem_init(&cacher->free_descriptors, 0, MAX_OPEN_FILES);
	return cacher;
}

int perfmirror__cacher_finish(struct cacher *cacher)
{
	if (!cacher)
		return 0;
	if (cacher->threads == THREADS_RUNNING) {
		perfmirror__work_finish(&cacher->finder);
		perfmirror__work_finish(&cacher->copier);
	}
	cacher->threads = THREADS_OFF;
	return cacher->error;
}

void perfmirror__cacher_close(struct cacher *cacher)
{
	if (!cacher)
		return;
	perfmirror__cacher_finish(cacher);
	tdestroy(cacher->wanted, free);
	tdestroy(cacher->kernel_files, free);
	free(cacher);
}
