/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The types that are registered, and those that are on in a stream. */
#ifndef LIB_LIVE_PROTOTYPES_H
#define LIB_LIVE_PROTOTYPES_H

#include "base/base.h"

/* One of the registered types. Start with zeros. */
struct listed_type {
	struct perfmirror_proto_list list;
	union {
		struct perfmirror_proto_type type;
		__u32 room[MAX_DESCRIPTION_SIZE / sizeof(__u32)];
	};
};

/* False, with errno set, after the last or an error. */
bool perfmirror__next_type(int device, struct listed_type *listed);
void perfmirror__name_patch_of(int device, char name[PERFMIRROR_NAME_SIZE]);
int perfmirror__explain_enable(int err, const char *name);

int perfmirror__enable_prototypes(struct perfmirror_stream *stream, const char *const *names);
/* Gets the counts of the stream's type number *@index, and moves that on. False past the last. */
bool perfmirror__stream_next_type(const struct perfmirror_stream *stream, size_t *index,
				  struct perfmirror_proto_stats *stats);

#endif /* LIB_LIVE_PROTOTYPES_H */
