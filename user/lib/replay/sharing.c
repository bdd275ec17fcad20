// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds the file behind each mapping record, and notes that the process uses it. */
#include "base/search.h"
#include "replay/file_spans.h"
#include "replay/shared_file.h"

struct perfmirror_sharing {
	struct perfmirror_replay *replay;
	void *files;
	/* The same files, in the order in which they were first mapped. */
	struct shared_file *oldest;
	struct shared_file **end;
	struct span_finder finder;
	/* Indexed by the serial numbers of the processes. */
	struct file_user *users;
	size_t users_room;
	/* In this run, each record that needs a file id has one. */
	bool run_has_ids;
	/* Some ids were parted from their records, as perf inject does. */
	bool stray_ids;
	__u32 doubts;
};

static int compare_inodes(const struct perfmirror_mmap_record *a,
			  const struct perfmirror_mmap_record *b)
{
	if (a->ino != b->ino)
		return compare_numbers(a->ino, b->ino);
	if (a->maj != b->maj)
		return compare_numbers(a->maj, b->maj);
	if (a->min != b->min)
		return compare_numbers(a->min, b->min);
	if (subvolume_of(a) != subvolume_of(b))
		return compare_numbers(subvolume_of(a), subvolume_of(b));
	return compare_numbers(a->ino_generation, b->ino_generation);
}

static int compare_files(const void *left, const void *right)
{
	const struct perfmirror_mmap_record *a = left, *b = right;
	const enum perfmirror_file_identity identity = perfmirror__file_identity(a);

	if (identity != perfmirror__file_identity(b))
		return compare_numbers(identity, perfmirror__file_identity(b));
	if (identity == PERFMIRROR_IDENTITY_INODE)
		return compare_inodes(a, b);
	if (identity == PERFMIRROR_IDENTITY_NAME)
		return strcmp(a->filename, b->filename);
	if (a->build_id_size != b->build_id_size)
		return compare_numbers(a->build_id_size, b->build_id_size);
	return memcmp(a->build_id, b->build_id, a->build_id_size);
}

/* A file with an unknown generation adopts the first one that is seen. */
static struct shared_file *match_file(const struct perfmirror_sharing *sharing,
				      const struct perfmirror_mmap_record *map)
{
	struct shared_file *file = search_find(&sharing->files, map, compare_files);
	struct perfmirror_mmap_record key = *map;

	if (file || !map->ino_generation)
		return file;
	key.ino_generation = 0;
	file = search_find(&sharing->files, &key, compare_files);
	if (!file || !file->generation_unknown)
		return NULL;
	if (!file->learned_generation)
		file->learned_generation = map->ino_generation;
	return file->learned_generation == map->ino_generation ? file : NULL;
}

static struct shared_file *add_file(struct perfmirror_sharing *sharing,
				    const struct perfmirror_record *record,
				    const struct perfmirror_mmap_record *map)
{
	struct mmap_copy *first = perfmirror__mmap_copy(map, record->type == PERF_RECORD_MMAP2);
	struct shared_file *file;

	if (!first)
		return NULL;
	file = search_get(&sharing->files, &first->map, sizeof(*map), sizeof(*file), compare_files);
	if (!file) {
		perfmirror__mmap_put(first);
		return NULL;
	}
	file->first = first;
	file->generation_unknown = !record->time && !map->ino_generation;
	*sharing->end = file;
	sharing->end = &file->next;
	return file;
}

/* With "//toolong" and the like, the kernel says that it could not name the file. */
static bool has_known_file(const struct perfmirror_mmap_record *map)
{
	return mmap_has_file(map) && (perfmirror__file_identity(map) != PERFMIRROR_IDENTITY_NAME ||
				      strncmp(map->filename, "//", 2));
}

/* Only now is it certain that a child never called exec, so that what it inherited counts. */
static int process_ended(void *context, __u32 pid)
{
	struct perfmirror_sharing *sharing = context;
	const struct process *process = perfmirror__replay_find(sharing->replay, pid);
	const struct span_array *found = &sharing->finder.found;
	int err;

	if (!array_reserve(sharing->users, process->serial, &sharing->users_room))
		return fail_no_memory();
	sharing->users[process->serial].container = container_of_process(sharing->replay, process);
	sharing->users[process->serial].pid = pid;

	err = perfmirror__spans_find(&sharing->finder, process->inherited);
	if (!err && found->count && process->vm->doubts & PERFMIRROR_DOUBT_MAYBE_EXEC)
		sharing->doubts |= PERFMIRROR_SHARING_MAYBE_EXEC;
	for (size_t i = 0; i < found->count && !err; i++)
		err = perfmirror__file_add_use(found->at[i].file, process->serial,
					       found->at[i].start, found->at[i].end);
	return err;
}

/* For a mapping of @file that the replay has just applied. */
static int add_mapping(struct perfmirror_sharing *sharing, const struct perfmirror_mmap_record *map,
		       struct shared_file *file)
{
	const struct process *process = perfmirror__replay_find(sharing->replay, map->pid);

	if (map->addr < range_end(map->addr, map->len))
		perfmirror__ranges_find(process->vm->ranges, map->addr)->origin->file = file;
	return perfmirror__file_add_use(file, process->serial, map->pgoff,
					range_end(map->pgoff, map->len));
}

/* With the file id's inode, it compares equal to a record of that file from outside an overlay. */
static struct perfmirror_mmap_record with_true_inode(const struct perfmirror_mmap_record *map)
{
	struct perfmirror_mmap_record copy = *map;

	if (map->file_id) {
		copy.maj = map->file_id->maj;
		copy.min = map->file_id->min;
		copy.ino = map->file_id->ino;
		copy.ino_generation = map->file_id->ino_generation;
	}
	return copy;
}

/*
 * A record does not name its file system, but btrfs and overlayfs have a major number of 0.
 * So do tmpfs, NFS and others. Of those, only devices and shared memory are known by name.
 */
static bool may_need_id(const struct perfmirror_mmap_record *map)
{
	static const char *const elsewhere[] = { "/dev/", "/memfd:", "/SYSV", "/anon_hugepage",
						 "/[aio]" };

	if (map->file_id || map->maj || !mmap_has_inode(map) || map->filename[0] != '/')
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(elsewhere); i++) {
		if (!strncmp(map->filename, elsewhere[i], strlen(elsewhere[i])))
			return false;
	}
	return true;
}

int perfmirror_sharing_feed(struct perfmirror_sharing *sharing,
			    const struct perfmirror_record *record)
{
	const int err = perfmirror_replay_feed(sharing->replay, record);
	struct perfmirror_mmap_record map;
	struct shared_file *file;

	if (record->subtype == PERFMIRROR_SYNTH_COMPANION && record->companion->file_id)
		sharing->stray_ids = true;
	if (sharing->replay->replaced)
		sharing->doubts |= PERFMIRROR_SHARING_REPLACED;
	if (err || !is_user_mapping(record) || !has_known_file(record->mmap))
		return err;

	map = with_true_inode(record->mmap);
	file = match_file(sharing, &map) ?: add_file(sharing, record, &map);
	if (!file)
		return fail_no_memory();
	if (may_need_id(&map)) {
		file->may_need_id = true;
		file->uncertain |= !sharing->run_has_ids;
	}
	return perfmirror__file_add_name(file, map.filename) ?: add_mapping(sharing, &map, file);
}

int perfmirror_sharing_begin_run(struct perfmirror_sharing *sharing, __u64 stream_flags)
{
	sharing->run_has_ids = stream_flags & PERFMIRROR_F_FILE_ID;
	return perfmirror_replay_begin_run(sharing->replay, stream_flags);
}

static void note_doubts(struct perfmirror_sharing *sharing, const struct shared_file *file)
{
	if (file->listed)
		sharing->doubts |= PERFMIRROR_SHARING_MAY_JOIN;
	/* The inodes of an overlay have no generation. */
	if (!generation_of(file) && sharing->replay->nr_serials > 1)
		sharing->doubts |= PERFMIRROR_SHARING_MAY_SPLIT;
}

int perfmirror_sharing_finish(struct perfmirror_sharing *sharing, range_visitor visit,
			      void *context)
{
	int ret = perfmirror_replay_begin_run(sharing->replay, 0);

	for (struct shared_file *file = sharing->oldest; file && !ret; file = file->next) {
		file->uncertain |= file->may_need_id && sharing->stray_ids;
		ret = perfmirror__file_visit(file, sharing->users, visit, context);
		if (file->uncertain)
			note_doubts(sharing, file);
	}
	return ret;
}

__u32 perfmirror_sharing_doubts(const struct perfmirror_sharing *sharing)
{
	return sharing->doubts;
}

int perfmirror_sharing_open(struct perfmirror_sharing **sharing)
{
	struct perfmirror_sharing *self = calloc(1, sizeof(*self));
	const struct perfmirror_replay_opts opts = {
		.size = sizeof(opts),
		.process_ended = process_ended,
		.context = self,
	};
	int err;

	*sharing = NULL;
	if (!self)
		return fail_no_memory();
	err = perfmirror_replay_open(&opts, &self->replay);
	if (err) {
		free(self);
		return err;
	}
	self->replay->keeps_inherited = true;
	self->end = &self->oldest;
	*sharing = self;
	return 0;
}

void perfmirror_sharing_close(struct perfmirror_sharing *sharing)
{
	if (!sharing)
		return;
	perfmirror_replay_close(sharing->replay);
	tdestroy(sharing->files, perfmirror__file_free);
	perfmirror__span_finder_free(&sharing->finder);
	free(sharing->users);
	free(sharing);
}
