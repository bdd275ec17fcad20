/* SPDX-License-Identifier: GPL-2.0-only */
/* The words that prototypes add to the sample_id, and to each counter's values. */
#ifndef MIRROR_WORDS_H
#define MIRROR_WORDS_H

#include "core/stream.h"

#define MIRROR_FORMAT_TIMES (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* How perf lays out the values for a read_format. */
static inline unsigned int mirror_words_before_counters(u64 format)
{
	return format & PERF_FORMAT_GROUP ? 1 + hweight64(format & MIRROR_FORMAT_TIMES) : 0;
}

static inline unsigned int mirror_words_of_counter(u64 format)
{
	return 1 + hweight64(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST)) +
	       (format & PERF_FORMAT_GROUP ? 0 : hweight64(format & MIRROR_FORMAT_TIMES));
}

/* The values of a counter or a group, as perf lays them out, and the words that they get. */
struct mirror_value_words {
	const struct mirror_stream *stream;
	const struct mirror_event_settings *settings;
	u64 claimed_format;
	unsigned int nr_counters;
	/* In bytes, without the words, and of all the words. */
	unsigned int size;
	unsigned int added_size;
};

u64 *mirror_put_id_words(const struct mirror_stream *stream, struct mirror_pids pids, u64 *field);
void mirror_take_id_words(const struct mirror_stream *stream, struct task_struct *task, u64 *words);

struct mirror_value_words mirror_value_words(const struct mirror_stream *stream,
					     const struct mirror_event_settings *settings,
					     unsigned int size);
void mirror_add_value_words(u64 *values, const struct mirror_value_words *words,
			    struct perf_event *counter);

#endif /* MIRROR_WORDS_H */
