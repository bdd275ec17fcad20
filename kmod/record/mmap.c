// SPDX-License-Identifier: GPL-2.0-only
/* MMAP and MMAP2. */
#include <linux/dcache.h>
#include <linux/hugetlb.h>
#include <linux/mman.h>
#include <linux/percpu.h>

#include "compat/compat.h"
#include "record/container.h"
#include "record/fast_path.h"
#include "record/file_id.h"
#include "record/mount_cache.h"
#include "record/record.h"
#include "record/root.h"
#include "record/site.h"

/* perf's limits, with the terminating zero. */
#define PATH_LIMIT	 (PATH_MAX - sizeof(u64))
#define OTHER_NAME_LIMIT 16

#define MMAP_BODY_SIZE offsetofend(struct perfmirror_mmap_body, pgoff)

/*
 * Used in task context with preemption off, so never by two at once. Paths end
 * at PATH_LIMIT, and the bytes after that stay zero to pad them.
 */
struct name_buffer {
	char text[PATH_MAX];
};

static struct name_buffer __percpu *name_buffers;

static void set_other_name(struct mirror_mapping *mapping, char *buffer, const char *name)
{
	const size_t length = strnlen(name, OTHER_NAME_LIMIT - 1);

	memcpy_and_pad(buffer, OTHER_NAME_LIMIT, name, length, 0);
	mapping->inode = (struct perfmirror_inode){};
	mapping->needs_file_id = false;
	mapping->name = buffer;
	mapping->name_size = ALIGN(length + 1, sizeof(u64));
}

static const char *name_without_file(struct vm_area_struct *vma)
{
	const char *name = vma->vm_ops && vma->vm_ops->name ? vma->vm_ops->name(vma) : NULL;

	if (name)
		return name;
	if (vma_is_initial_heap(vma))
		return "[heap]";
	return vma_is_initial_stack(vma) ? "[stack]" : "//anon";
}

/* d_path(). If that can sleep, @buffer is changed to one that is the mapping's alone. */
static char *any_path(struct mirror_mapping *mapping, const struct path *path, char **buffer)
{
	char *name = NULL;

	if (!compat_locking_begin())
		return NULL;
	if (COMPAT_LOCKS_SLEEP) {
		mapping->own_buffer = kzalloc(PATH_MAX, GFP_ATOMIC | __GFP_NOWARN);
		*buffer = mapping->own_buffer;
	}
	if (*buffer)
		name = d_path(path, *buffer, PATH_LIMIT);
	compat_locking_end();
	return name;
}

static __always_inline char *name_buffer(void)
{
	return this_cpu_ptr(name_buffers)->text;
}

static __always_inline struct perfmirror_inode identity_of(const struct inode *inode)
{
	return (struct perfmirror_inode){
		.maj = MAJOR(inode->i_sb->s_dev),
		.min = MINOR(inode->i_sb->s_dev),
		.ino = inode->i_ino,
		.ino_generation = inode->i_generation,
	};
}

static void describe_file(struct mirror_mapping *mapping, struct file *file)
{
	const struct inode *inode;
	const struct path *path = compat_mapped_file(file, &inode);
	char *buffer, *name;
	size_t size;

	/* If the cache lacks the file's mount, add it and try once more. */
	for (bool retried = false;; retried = true) {
		buffer = name_buffer();
		name = mirror_path_on_known_mount(path, buffer, PATH_LIMIT);
		if (name || retried || !mirror_mount_cache_fill(path->mnt))
			break;
	}

	if (!name) {
		buffer = name_buffer();
		name = any_path(mapping, path, &buffer);
	}
	if (COMPAT_LOCKS_SLEEP && !name) {
		mapping->name = NULL;
		return;
	}
	if (IS_ERR(name)) {
		set_other_name(mapping, buffer, "//toolong");
		return;
	}

	size = buffer + PATH_LIMIT - name;
	/* A file system that names its own files need not fill the buffer from the end. */
	if (unlikely(mirror_path_is_dynamic(path))) {
		size = strlen(name) + 1;
		memset(name + size, 0, sizeof(u64));
	}

	mapping->name = name;
	mapping->name_size = ALIGN(size, sizeof(u64));
	mapping->inode = identity_of(inode);
	mapping->needs_file_id = mirror_file_id_needed(file, inode);
}

static __always_inline void describe_name(struct mirror_mapping *mapping)
{
	struct vm_area_struct *vma = mapping->vma;

	if (!vma->vm_file)
		set_other_name(mapping, name_buffer(), name_without_file(vma));
	else if (unlikely(!current->fs))
		set_other_name(mapping, name_buffer(), "//unknown");
	else
		describe_file(mapping, vma->vm_file);
}

/* Needs the mmap lock. Paths are as the current task sees them. */
void mirror_mapping_describe(struct mirror_mapping *mapping, struct vm_area_struct *vma)
{
	mapping->vma = vma;
	mapping->end = vma->vm_end;
	mapping->build_id_known = false;
	if (COMPAT_LOCKS_SLEEP)
		mapping->own_buffer = NULL;
	describe_name(mapping);
}

static void add_build_id(struct mirror_mapping *mapping)
{
	struct file *file = mapping->vma->vm_file;

	if (mapping->build_id_known)
		return;
	if (!file) {
		mapping->build_id = (struct perfmirror_build_id){};
		mapping->build_id_known = true;
		return;
	}

	/* Our reference to a page of the file may turn out to be the last. */
	if (!compat_locking_begin())
		return;
	mirror_build_id_read(file, &mapping->build_id);
	compat_locking_end();
	mapping->build_id_known = true;
	if (COMPAT_LOCKS_SLEEP && !mapping->own_buffer)
		describe_name(mapping);
}

static void add_container(struct mirror_mapping *mapping, bool in_snapshot)
{
	struct file *file = mapping->vma->vm_file;
	const struct inode *inode;
	struct mirror_fs_view view;
	bool has_root;

	if (!in_snapshot)
		mirror_container_read(current, false, &mapping->container);
	mapping->root = (struct perfmirror_root){};
	mirror_mapping_release(mapping);

	has_root = mirror_fs_view_begin(&view) && file && compat_locking_begin();
	if (has_root) {
		mirror_root_find(&view, compat_mapped_file(file, &inode), in_snapshot,
				 &mapping->root);
		compat_locking_end();
	}
	/* Again, as another thread may have called chroot() since the first time. */
	describe_name(mapping);
	if (has_root && mirror_fs_view_changed(&view))
		mapping->root = (struct perfmirror_root){};
}

/*
 * Goes before mirror_write_mapping(), if @settings->mapping_extras is set. In a snapshot,
 * the caller fills in @mapping->container, as that takes a lock.
 */
void mirror_mapping_add_extras(struct mirror_mapping *mapping,
			       const struct mirror_settings *settings, bool in_snapshot)
{
	if (mirror_wants_build_ids(settings))
		add_build_id(mapping);
	if (settings->flags & PERFMIRROR_F_CONTAINER)
		add_container(mapping, in_snapshot);
}

static u32 mapping_prot(const struct vm_area_struct *vma)
{
	static_assert(VM_READ == PROT_READ && VM_WRITE == PROT_WRITE && VM_EXEC == PROT_EXEC);

	return vma->vm_flags & (VM_READ | VM_WRITE | VM_EXEC);
}

static u32 mapping_flags(const struct vm_area_struct *vma)
{
	return (vma->vm_flags & VM_MAYSHARE ? MAP_SHARED : MAP_PRIVATE) |
	       (vma->vm_flags & VM_LOCKED ? MAP_LOCKED : 0) |
	       (vma->vm_flags & VM_HUGETLB ? MAP_HUGETLB : 0);
}

static u16 mapping_misc(const struct vm_area_struct *vma)
{
	return PERF_RECORD_MISC_USER | (vma->vm_flags & VM_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);
}

/* All that MMAP has before the name. */
static __always_inline void put_range(struct perfmirror_mmap_body *body,
				      const struct mirror_writer *writer,
				      const struct vm_area_struct *vma, unsigned long end)
{
	*(struct mirror_pids *)body = writer->pids;
	body->addr = vma->vm_start;
	body->len = end - vma->vm_start;
	body->pgoff = (u64)vma->vm_pgoff << PAGE_SHIFT;
}

static __always_inline void put_body(struct perfmirror_mmap_body *body,
				     const struct mirror_writer *writer, u32 type, u16 misc,
				     const struct mirror_mapping *mapping)
{
	put_range(body, writer, mapping->vma, mapping->end);
	if (type == PERF_RECORD_MMAP)
		return;
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		body->build_id = mapping->build_id;
	else
		body->inode = mapping->inode;
	body->prot = mapping_prot(mapping->vma);
	body->flags = mapping_flags(mapping->vma);
}

static bool wants_file_id(const struct mirror_writer *writer, u32 type, u16 misc)
{
	return type == PERF_RECORD_MMAP2 && !(misc & PERF_RECORD_MISC_MMAP_BUILD_ID) &&
	       writer->stream->settings.flags & PERFMIRROR_F_FILE_ID;
}

static void put_items(const struct mirror_writer *writer, const struct mirror_mapping *mapping,
		      struct mirror_site_record *record)
{
	const u64 flags = writer->stream->settings.flags;
	const u16 misc = record->draft.misc;
	struct perfmirror_file_id id;

	if (mapping->needs_file_id && wants_file_id(writer, record->type, misc)) {
		mirror_file_id_read(mapping->vma->vm_file, &id);
		mirror_site_put_item(record, PERFMIRROR_ITEM_FILE_ID, &id, sizeof(id));
	}
	if (flags & PERFMIRROR_F_BUILD_ID && !(misc & PERF_RECORD_MISC_MMAP_BUILD_ID) &&
	    mapping->build_id_known && mapping->build_id.size)
		mirror_site_put_item(record, PERFMIRROR_ITEM_BUILD_ID, &mapping->build_id,
				     sizeof(mapping->build_id));
	if (!(flags & PERFMIRROR_F_CONTAINER))
		return;
	mirror_site_put_item(record, PERFMIRROR_ITEM_CONTAINER, &mapping->container,
			     sizeof(mapping->container));
	if (mapping->root.kind)
		mirror_site_put_item(record, PERFMIRROR_ITEM_ROOT, &mapping->root,
				     sizeof(mapping->root));
}

/* For a record that may have a companion. */
static noinline bool write_at_site(struct mirror_writer *writer, u32 type, u16 misc,
				   unsigned int fixed_size, const struct mirror_mapping *mapping)
{
	struct mirror_site_record record = {
		.site = PERFMIRROR_SITE_MMAP,
		.type = type,
		.draft = { .misc = misc, .name = mapping->name },
		.fixed_size = fixed_size,
		.name_size = mapping->name_size,
		.subject = {
			.task = writer->cpu ? current : mapping->snapshot_task,
			.vma = mapping->vma,
			.end = mapping->end,
			.name = mapping->name,
		},
	};

	if (mapping->inode.maj || mapping->inode.min)
		compat_mapped_file(mapping->vma->vm_file, &record.subject.inode);
	put_items(writer, mapping, &record);
	put_body(&record.draft.mmap, writer, type, misc, mapping);
	return mirror_site_write(writer, &record);
}

bool mirror_write_mapping(struct mirror_writer *writer, u16 misc,
			  const struct mirror_mapping *mapping)
{
	const struct perf_event_attr *attr = &writer->stream->settings.attr;
	struct perfmirror_mmap_body *body;
	const size_t fixed_size = attr->mmap2 ? sizeof(*body) : MMAP_BODY_SIZE;
	const u32 type = attr->mmap2 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP;

	if (!mirror_mapping_is_complete(mapping, &writer->stream->settings)) {
		mirror_writer_lose(writer, type);
		return false;
	}

	misc |= mapping_misc(mapping->vma);
	if (attr->mmap2 && attr->build_id && mapping->build_id.size)
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (unlikely(mapping->needs_file_id | writer->stream->settings.mapping_extras) ||
	    mirror_has_prototypes(writer->stream))
		return write_at_site(writer, type, misc, fixed_size, mapping);

	body = mirror_writer_add(writer, type, misc, fixed_size + mapping->name_size);
	if (!body)
		return false;
	put_body(body, writer, type, misc, mapping);
	memcpy((void *)body + fixed_size, mapping->name, mapping->name_size);
	return true;
}

/* @event is that of @watch, or a constant NULL. */
static __always_inline bool write_fast(const struct mirror_watch *watch, struct mirror_event *event,
				       struct vm_area_struct *vma)
{
	const struct mirror_settings *settings = &watch->stream->settings;
	struct file *file = vma->vm_file;
	struct mirror_writer writer;
	const struct inode *inode;
	const struct path *path;
	struct perfmirror_mmap_body *body;
	unsigned int name_size;
	char *buffer, *name;
	void *room;
	bool added;

	if (!file || !settings->attr.mmap2 || settings->mapping_extras || unlikely(!current->fs))
		return false;
	path = compat_mapped_file(file, &inode);
	if (mirror_file_id_needed(file, inode))
		return false;
	buffer = name_buffer();
	name = mirror_path_on_known_mount(path, buffer, PATH_LIMIT);
	if (!name)
		return false;

	name_size = ALIGN(buffer + PATH_LIMIT - name, sizeof(u64));
	if (event)
		added = mirror_event_fast_add(&writer, event,
					      mirror_event_shown_copy(event, current), current,
					      PERF_RECORD_MMAP2, mapping_misc(vma),
					      sizeof(*body) + name_size, &room);
	else
		added = mirror_fast_add(&writer, watch, current, PERF_RECORD_MMAP2,
					mapping_misc(vma), sizeof(*body) + name_size, &room);
	if (!added)
		return false;
	body = room;
	put_range(body, &writer, vma, vma->vm_end);
	body->inode = identity_of(inode);
	body->prot = mapping_prot(vma);
	body->flags = mapping_flags(vma);
	memcpy(body + 1, name, name_size);
	if (event)
		mirror_event_writer_close(&writer);
	else
		mirror_stream_writer_close(&writer);
	return true;
}

static noinline bool write_fast_to_event(const struct mirror_watch *watch,
					 struct vm_area_struct *vma)
{
	return watch->stream->event && write_fast(watch, watch->stream->event, vma);
}

/*
 * Writes the live MMAP2 of a file whose name needs no lock, if it has no companion.
 * Returns false if the caller must fall back to mirror_write_mapping().
 */
bool mirror_write_mapping_fast(const struct mirror_watch *watch, struct vm_area_struct *vma)
{
	if (mirror_has_fast_path(watch->stream))
		return write_fast(watch, NULL, vma);
	return write_fast_to_event(watch, vma);
}

int __init mirror_mappings_init(void)
{
	name_buffers = alloc_percpu(struct name_buffer);
	mirror_mount_caches = alloc_percpu(struct mirror_mount_cache);
	if (name_buffers && mirror_mount_caches)
		return 0;
	mirror_mappings_exit();
	return -ENOMEM;
}

void mirror_mappings_exit(void)
{
	free_percpu(mirror_mount_caches);
	free_percpu(name_buffers);
}
