/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The records that a recorder adds to those of the stream, because stock perf needs them. */
#ifndef LIB_OWN_RECORDS_H
#define LIB_OWN_RECORDS_H

#include "file/write/sink.h"
#include "symbols/kernel_layout.h"

struct sample_id {
	__u32 pid, tid;
	__u64 time;
	__u64 id;
	__u32 cpu;
};

/* Writes the fields of @id that @attr asks for, and returns their end. */
__u64 *perfmirror__put_sample_id(__u64 *word, const struct perf_event_attr *attr,
				 const struct sample_id *id);

/* These append to @sink. @event is the stream's dummy event, and decides the sample_id. */
int perfmirror__write_new_clock(struct sink *sink, const struct perfmirror_wall_clock *pair);
int perfmirror__write_compression(struct sink *sink, __u32 level);
/* The first of @maps is the image. It sets their offsets in the file. */
int perfmirror__write_kernel_maps(struct sink *sink, const struct perfmirror_event *event,
				  struct kernel_map *maps, size_t count, __u64 time);
/* It leaves out the records that have a bit in @raw_numbers. */
int perfmirror__write_bpf_programs(struct sink *sink, const struct perfmirror_event *event,
				   __u64 raw_numbers, __u64 time);
/* Makes perf, and only perf, forget the kernel's map that has @address. */
int perfmirror__write_unregister(struct sink *sink, const struct perfmirror_event *event,
				 __u64 address, __u64 time);
int perfmirror__write_first_fork(struct sink *sink, const struct perfmirror_event *event,
				 const struct perfmirror_record *first);

/* Makes a module's MMAP without writing it. The caller frees *@record. */
int perfmirror__make_kernel_map(const struct perfmirror_event *event, const struct kernel_map *map,
				__u64 time, struct perf_event_header **record);

#endif /* LIB_OWN_RECORDS_H */
