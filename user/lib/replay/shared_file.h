/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* One mapped file: its names, and which processes used which parts. */
#ifndef LIB_SHARED_FILE_H
#define LIB_SHARED_FILE_H

#include "replay/replay.h"

/* A process that has ended. A range points to its container, so that comes first. */
struct file_user {
	struct perfmirror_process_container container;
	__u32 pid;
};

struct file_use {
	/* That of the process. */
	__u64 serial;
	__u64 start;
	__u64 end;
};

struct shared_file {
	/* The search key, so it must come first. Its name and build id point into @first. */
	struct perfmirror_mmap_record identity;
	struct mmap_copy *first;
	/* The perf tool generates records from /proc, which does not show the inode generation. */
	bool generation_unknown;
	__u64 learned_generation;
	/* A record of it had no file id, on a device that can be btrfs or overlayfs. */
	bool may_need_id;
	/* The same, and that record may have needed one. */
	bool uncertain;
	/* A range of it has been visited. */
	bool listed;
	void *names;
	size_t nr_names;
	struct file_use *uses;
	size_t nr_uses;
	size_t room;
	struct shared_file *next;
};

typedef int (*range_visitor)(void *context, const struct perfmirror_shared_range *range);

static inline __u64 subvolume_of(const struct perfmirror_mmap_record *map)
{
	return map->file_id ? map->file_id->subvolume : 0;
}

static inline __u64 generation_of(const struct shared_file *file)
{
	return file->generation_unknown ? file->learned_generation : file->identity.ino_generation;
}

enum perfmirror_file_identity perfmirror__file_identity(const struct perfmirror_mmap_record *map);
int perfmirror__file_add_name(struct shared_file *file, const char *name);
int perfmirror__file_add_use(struct shared_file *file, __u64 serial, __u64 start, __u64 end);
/* @users is indexed by the uses' serial numbers. */
int perfmirror__file_visit(struct shared_file *file, const struct file_user *users,
			   range_visitor visit, void *context);
void perfmirror__file_free(void *file);

#endif /* LIB_SHARED_FILE_H */
