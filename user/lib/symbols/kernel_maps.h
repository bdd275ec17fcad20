/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The maps of the kernel and its modules, at the start of a file. perf reads the kernel's
 * symbols once, at the first sample, and drops those of modules that it does not know by
 * then. So these records are amended as the recording goes on. See docs/file-format.md.
 */
#ifndef LIB_KERNEL_MAPS_H
#define LIB_KERNEL_MAPS_H

#include "file/write/sink.h"
#include "symbols/kernel_layout.h"

struct kernel_maps {
	/* The caller sets these four, and frees @list.at. */
	struct sink *sink;
	const struct perfmirror_event *event;
	/* A bit for each record number that a raw prototype has taken. */
	__u64 raw_numbers;
	bool follows_changes;

	struct kernel_map_list list;
	__u64 time;
	/* The spare record, which gives up its end to each new map. Without one, the size is 0. */
	off_t spare_offset;
	size_t spare_size;
	bool kcore_is_off;
};

int perfmirror__kernel_maps_write(struct kernel_maps *maps, const char *modules_path,
				  const struct kernel_map *image, __u64 time);
/* @record is a KSYMBOL, or the MMAP of a new module. */
int perfmirror__kernel_maps_follow(struct kernel_maps *maps,
				   const struct perfmirror_record *record);

#endif /* LIB_KERNEL_MAPS_H */
