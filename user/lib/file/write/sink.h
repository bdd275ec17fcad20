/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A sink is a perf.data file that is being written. It is valid after every append. */
#ifndef LIB_SINK_H
#define LIB_SINK_H

#include "file/write/output.h"
#include "file/write/preamble.h"
#include "io/io_loop.h"

struct sink {
	struct output output;
	struct preamble preamble;
	/* Writes go through this, if it is not NULL. */
	struct io_loop *loop;
	/* Each append adds a FINISHED_ROUND, unless this is set. */
	bool holds_round;
	/* Bytes of records appended; after a failure, those that fitted. */
	__u64 appended;
	/* A failed append leaves records missing, so every later append fails with this error. */
	int error;
};

/* In file mode, where the next record goes. */
static inline off_t data_end(const struct sink *sink)
{
	return sink->preamble.header.data.offset + sink->preamble.header.data.size;
}

/* @loop and @unnamed may be NULL. For the latter, see perfmirror__output_open(). */
int perfmirror__sink_open(struct sink *sink, const struct perfmirror_output_opts *opts,
			  const struct recording_info *facts, struct io_loop *loop,
			  struct replacement *unnamed);
/* For an unnamed sink, once it has been closed. */
int perfmirror__sink_publish(struct sink *sink);
int perfmirror__sink_append(struct sink *sink, const char *records, size_t size);
/* Appends the records in @built, and frees them. */
int perfmirror__sink_take(struct sink *sink, struct builder *built);
/* These append a feature as a record. */
int perfmirror__write_new_clock(struct sink *sink, const struct perfmirror_wall_clock *pair);
int perfmirror__write_compression(struct sink *sink, __u32 level);
/* In file mode, changes what was appended before. */
int perfmirror__sink_patch(struct sink *sink, off_t offset, const void *data, size_t size);
/* In file mode, adds the feature BUILD_ID. Nothing can be appended afterwards. */
int perfmirror__sink_add_build_ids(struct sink *sink, const char *records, size_t size);
int perfmirror__sink_close(struct sink *sink);
/* Returns the size of as many of the @records as fit in @room bytes. */
size_t perfmirror__whole_records_within(const char *records, size_t size, size_t room);

#endif /* LIB_SINK_H */
