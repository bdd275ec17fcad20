// SPDX-License-Identifier: GPL-2.0-only
/* MMAP and MMAP2. */
#include <linux/dcache.h>
#include <linux/hugetlb.h>
#include <linux/mman.h>
#include <linux/percpu.h>

#include "compat/compat.h"
#include "record/file_id.h"
#include "record/record.h"

/* perf's limits, with the terminating zero. */
#define PATH_LIMIT	 (PATH_MAX - sizeof(u64))
#define OTHER_NAME_LIMIT 16

struct mmap_body {
	struct mirror_pids task;
	u64 start;
	u64 length;
	u64 file_offset;
};

struct mmap2_body {
	struct mmap_body mmap;
	union {
		struct mirror_inode_identity inode;
		struct mirror_build_id build_id;
	};
	u32 prot;
	u32 flags;
};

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
	mapping->inode = (struct mirror_inode_identity){};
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

/*
 * Needs RCU. A faster d_path() for the usual file: one that is linked, on the
 * mount of the task's root, and not being renamed. Returns NULL for any other.
 * d_path() costs over twice as much: it must allow for a fault in each copy, as
 * it checks for a concurrent rename only at the end.
 */
static char *path_on_root_mount(const struct path *path, char *buffer)
{
	struct fs_struct *fs = current->fs;
	const unsigned int root_seq = read_seqcount_begin(compat_fs_seqcount(fs));
	const struct dentry *root = READ_ONCE(fs->root.dentry), *dentry = path->dentry;
	char *start = buffer + PATH_LIMIT - 1;
	unsigned int rename_seq;

	if (path->mnt != READ_ONCE(fs->root.mnt))
		return NULL;
	rename_seq = read_seqbegin(&rename_lock);
	if (d_unhashed(dentry))
		return NULL;

	*start = '\0';
	do {
		const struct dentry *parent = READ_ONCE(dentry->d_parent);
		const unsigned char *name = READ_ONCE(dentry->d_name.name);
		const unsigned int length = READ_ONCE(dentry->d_name.len);

		/* The file is outside the root. */
		if (dentry == path->mnt->mnt_root || dentry == parent)
			return NULL;
		if (read_seqretry(&rename_lock, rename_seq) || length >= start - buffer)
			return NULL;
		start -= length + 1;
		*start = '/';
		memcpy(start + 1, name, length);
		dentry = parent;
	} while (dentry != root);

	if (read_seqretry(&rename_lock, rename_seq) ||
	    read_seqcount_retry(compat_fs_seqcount(fs), root_seq))
		return NULL;
	return start;
}

static void describe_file(struct mirror_mapping *mapping, char *buffer, struct file *file)
{
	const struct inode *inode;
	const struct path *path = compat_mapped_file(file, &inode);
	const bool has_dynamic_name = path->dentry->d_op && path->dentry->d_op->d_dname;
	char *name = has_dynamic_name ? NULL : path_on_root_mount(path, buffer);
	size_t size;

	if (!name)
		name = d_path(path, buffer, PATH_LIMIT);
	if (IS_ERR(name)) {
		set_other_name(mapping, buffer, "//toolong");
		return;
	}

	size = buffer + PATH_LIMIT - name;
	/* A file system that names its own files need not fill the buffer from the end. */
	if (unlikely(has_dynamic_name)) {
		size = strlen(name) + 1;
		memset(name + size, 0, sizeof(u64));
	}

	mapping->name = name;
	mapping->name_size = ALIGN(size, sizeof(u64));
	mapping->inode = (struct mirror_inode_identity){
		.maj = MAJOR(inode->i_sb->s_dev),
		.min = MINOR(inode->i_sb->s_dev),
		.ino = inode->i_ino,
		.ino_generation = inode->i_generation,
	};
	mapping->needs_file_id = mirror_file_id_needed(file, inode);
}

/* Needs the mmap lock, and preemption off. Paths are as the current task sees them. */
void mirror_mapping_describe(struct mirror_mapping *mapping, struct vm_area_struct *vma)
{
	char *buffer = this_cpu_ptr(name_buffers)->text;

	mapping->vma = vma;
	mapping->end = vma->vm_end;
	mapping->build_id_known = false;
	if (!vma->vm_file)
		set_other_name(mapping, buffer, name_without_file(vma));
	else if (unlikely(!current->fs))
		set_other_name(mapping, buffer, "//unknown");
	else
		describe_file(mapping, buffer, vma->vm_file);
}

/* Goes before mirror_write_mapping() for a stream that asks for build ids. */
void mirror_mapping_add_build_id(struct mirror_mapping *mapping)
{
	if (!mapping->build_id_known)
		mirror_build_id_read(mapping->vma->vm_file, &mapping->build_id);
	mapping->build_id_known = true;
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

static noinline void *add_mmap2_with_file_id(struct mirror_writer *writer, u16 misc,
					     unsigned int body_size, const struct file *file)
{
	struct perfmirror_file_id id;
	void *body, *items;

	mirror_file_id_read(file, &id);
	body = mirror_add_with_companion(writer, PERF_RECORD_MMAP2, misc, body_size,
					 mirror_item_size(sizeof(id)), &items);
	if (body)
		mirror_put_item(items, PERFMIRROR_ITEM_FILE_ID, &id, sizeof(id));
	return body;
}

bool mirror_write_mapping(struct mirror_writer *writer, u16 misc,
			  const struct mirror_mapping *mapping)
{
	const struct perf_event_attr *attr = &writer->stream->settings.attr;
	const size_t fixed_size = attr->mmap2 ? sizeof(struct mmap2_body) :
						sizeof(struct mmap_body);
	const bool by_build_id = attr->mmap2 && attr->build_id && mapping->build_id.size;
	const unsigned int body_size = fixed_size + mapping->name_size;
	const struct vm_area_struct *vma = mapping->vma;
	struct mmap2_body *body;

	misc |= PERF_RECORD_MISC_USER;
	if (!(vma->vm_flags & VM_EXEC))
		misc |= PERF_RECORD_MISC_MMAP_DATA;
	if (by_build_id)
		misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;

	if (unlikely(mapping->needs_file_id) && attr->mmap2 && !by_build_id &&
	    writer->stream->settings.flags & PERFMIRROR_F_FILE_ID)
		body = add_mmap2_with_file_id(writer, misc, body_size, vma->vm_file);
	else
		body = mirror_writer_add(writer, attr->mmap2 ? PERF_RECORD_MMAP2 : PERF_RECORD_MMAP,
					 misc, body_size);
	if (!body)
		return false;

	body->mmap = (struct mmap_body){
		.task = writer->pids,
		.start = vma->vm_start,
		.length = mapping->end - vma->vm_start,
		.file_offset = (u64)vma->vm_pgoff << PAGE_SHIFT,
	};
	if (attr->mmap2) {
		if (by_build_id)
			body->build_id = mapping->build_id;
		else
			body->inode = mapping->inode;
		body->prot = mapping_prot(vma);
		body->flags = mapping_flags(vma);
	}
	memcpy((void *)body + fixed_size, mapping->name, mapping->name_size);
	return true;
}

int __init mirror_mappings_init(void)
{
	name_buffers = alloc_percpu(struct name_buffer);
	return name_buffers ? 0 : -ENOMEM;
}

void mirror_mappings_exit(void)
{
	free_percpu(name_buffers);
}
