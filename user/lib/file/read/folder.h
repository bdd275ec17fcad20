/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The folder that perf record --threads writes. Its file "data" is a perf.data file with
 * the header. The parts "data.0", "data.1" and so on hold the bare records of one ring each.
 */
#ifndef LIB_FOLDER_H
#define LIB_FOLDER_H

#include "decode/decoder.h"
#include "file/read/source.h"

struct folder {
	/* Those that are not empty. */
	struct folder_part **parts;
	size_t nr_parts;
	/* It has a "data.0", if only an empty one. */
	bool has_parts;
	/* The part that is being read, and how many more records it may give in this turn. */
	struct folder_part *current;
	unsigned int turn_left;
	/* As of the start of the turn: no record to come is older; and what decompression takes. */
	__u64 safe_time;
	__u64 memory;
};

int perfmirror__folder_open(struct folder *folder, struct source *source);
int perfmirror__folder_fail_missing(const struct source *data, size_t index);
void perfmirror__folder_measure(struct folder *folder, struct decoder *decoder,
				const struct event_table *events);
void perfmirror__folder_note(struct folder *folder, __u64 time);
struct source *perfmirror__folder_next_turn(struct folder *folder);
void perfmirror__folder_close(struct folder *folder);

#endif /* LIB_FOLDER_H */
