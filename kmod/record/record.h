/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoders, for live records and snapshots alike. Each returns false for a lost record. */
#ifndef MIRROR_RECORD_H
#define MIRROR_RECORD_H

#include <linux/mm_types.h>
#include <linux/perfmirror_patch.h>

#include "compat/locking.h"
#include "record/build_id.h"
#include "record/synth.h"

/* What MMAP2 says of a VMA. It is the same for every stream. */
struct mirror_mapping {
	struct vm_area_struct *vma;
	/* In a snapshot, a thread that has the VMA. A live record's is the current task. */
	struct task_struct *snapshot_task;
	unsigned long end;
	struct perfmirror_inode inode;
	/* Valid until preemption is enabled, or NULL. Zeros follow up to @name_size. */
	const char *name;
	/* Only where locks sleep: holds @name, unless this CPU's buffer does. */
	char *own_buffer;
	unsigned int name_size;
	/* Other files can have the same @inode, or this file another. */
	bool needs_file_id;
	bool build_id_known;
	struct perfmirror_build_id build_id;
	/* Only for a stream with PERFMIRROR_F_CONTAINER. */
	struct perfmirror_container container;
	struct perfmirror_root root;
};

static inline bool mirror_wants_mapping(const struct mirror_settings *settings,
					const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_EXEC ? settings->code_mappings : settings->attr.mmap_data;
}

int mirror_mappings_init(void);
void mirror_mappings_exit(void);

/* Call these three only where compat_locking_begin() may be called. */
void mirror_mapping_describe(struct mirror_mapping *mapping, struct vm_area_struct *vma);
void mirror_mapping_add_extras(struct mirror_mapping *mapping,
			       const struct mirror_settings *settings, bool in_snapshot);

static inline void mirror_mapping_release(struct mirror_mapping *mapping)
{
	if (COMPAT_LOCKS_SLEEP) {
		compat_free_in_probe(mapping->own_buffer);
		mapping->own_buffer = NULL;
	}
}

static inline bool mirror_wants_build_ids(const struct mirror_settings *settings)
{
	return settings->attr.build_id || settings->flags & PERFMIRROR_F_BUILD_ID;
}

/* If not, a lock or memory was not to be had, and the mapping's record counts as lost. */
static inline bool mirror_mapping_is_complete(const struct mirror_mapping *mapping,
					      const struct mirror_settings *settings)
{
	return !COMPAT_LOCKS_SLEEP ||
	       (mapping->name && (!mirror_wants_build_ids(settings) || mapping->build_id_known));
}

bool mirror_write_mapping(struct mirror_writer *writer, u16 misc,
			  const struct mirror_mapping *mapping);

/* For the current task. These return false if the record is not one for the fast path. */
bool mirror_write_mapping_fast(const struct mirror_watch *watch, struct vm_area_struct *vma);
bool mirror_write_fork_fast(const struct mirror_watch *watch, const struct task_struct *child);
bool mirror_write_exit_fast(const struct mirror_watch *watch);

/* @task is NULL if it is gone. */
bool mirror_write_task(struct mirror_writer *writer, u32 type, u16 misc, struct mirror_pids pids,
		       struct mirror_pids parent, struct task_struct *task);
bool mirror_write_comm(struct mirror_writer *writer, u16 misc, struct mirror_pids pids,
		       struct task_struct *task);
void mirror_write_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			 struct task_struct *other);
void mirror_write_cpu_switch(struct mirror_writer *writer, u16 misc, struct task_struct *task,
			     struct task_struct *other);

/* Needs RCU. perf names the parent's process in both of an EXIT's parent fields. */
static inline struct mirror_pids mirror_parent_pids(const struct mirror_stream *stream,
						    const struct task_struct *task)
{
	const u32 ppid = mirror_task_pids(stream, rcu_dereference_raw(task->real_parent)).pid;

	return (struct mirror_pids){ .pid = ppid, .tid = ppid };
}

#endif /* MIRROR_RECORD_H */
