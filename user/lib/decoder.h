/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* From a record's bytes to a struct perfmirror_record. */
#ifndef PMI_DECODER_H
#define PMI_DECODER_H

#include "cursor.h"
#include "event_table.h"

enum decode_result {
	DECODE_OK,
	DECODE_UNKNOWN,
	DECODE_MALFORMED,
};

/* Holds the last record that was decoded. */
struct decoder {
	struct perfmirror_record record;
	union {
		struct perfmirror_mmap_record mmap;
		struct perfmirror_comm_record comm;
		struct perfmirror_task_record task;
		struct perfmirror_switch_record context_switch;
		struct perfmirror_lost_record lost;
		struct perfmirror_throttle_record throttle;
		struct perfmirror_sample_record sample;
	};
	struct perfmirror_counter counters[RECORD_SIZE_LIMIT / sizeof(__u64)];
};

/* @header is 8-byte aligned, and header->size bytes, at least its own, can be read. */
enum decode_result pmi_decode(struct decoder *decoder, const struct event_table *events,
			      const struct perf_event_header *header);

/* The parts that depend on sample_type. */
__u64 pmi_peek_id(const struct perf_event_attr *attr, const struct perf_event_header *header);
void pmi_decode_sample_id(struct perfmirror_record *record, const struct perf_event_attr *attr,
			  const struct cursor *rest);
void pmi_decode_sample(struct decoder *decoder, const struct perf_event_attr *attr,
		       struct cursor *body);

#endif /* PMI_DECODER_H */
