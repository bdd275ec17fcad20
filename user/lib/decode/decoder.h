/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Turns a record's bytes into a struct perfmirror_record. */
#ifndef LIB_DECODER_H
#define LIB_DECODER_H

#include "decode/cursor.h"
#include "decode/event_table.h"

enum decode_result {
	DECODE_OK,
	DECODE_UNKNOWN,
	DECODE_MALFORMED,
};

/* Room for as many prototypes as can be registered, and as many again for module reloads. */
#define MAX_KNOWN_TYPES (2 * (size_t)PERFMIRROR_MAX_PROTOTYPES)

/* Holds the last decoded record, and what is needed from earlier ones: clock and prototypes. */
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
		struct perfmirror_wall_clock_record wall_clock;
		struct perfmirror_proto_record proto;
	};
	struct perfmirror_companion companion;
	bool has_clock;
	__u64 wall_minus_clock;
	char boot_id[BOOT_ID_SIZE];

	size_t nr_types_seen;
	__u32 types[MAX_KNOWN_TYPES][MAX_DESCRIPTION_SIZE / sizeof(__u32)];
	struct perfmirror_proto_value proto_values[PERFMIRROR_MAX_FIELDS];
	char proto_data[RECORD_SIZE_LIMIT];
	struct perfmirror_counter counters[RECORD_SIZE_LIMIT / sizeof(__u64)];
};

/* @header must be 8-byte aligned, and header->size must be readable and cover the header. */
enum decode_result perfmirror__decode(struct decoder *decoder, const struct event_table *events,
				      const struct perf_event_header *header);

static inline void decoder_set_clock(struct decoder *decoder, __u64 clock_ns, __u64 wall_ns)
{
	decoder->has_clock = true;
	decoder->wall_minus_clock = wall_ns - clock_ns;
}

/* Forgets all that earlier records have told, for a file that has nothing to do with them. */
static inline void decoder_forget(struct decoder *decoder)
{
	decoder->has_clock = false;
	decoder->boot_id[0] = '\0';
	decoder->nr_types_seen = 0;
}

const char *perfmirror__synth_name(__u32 subtype);
enum decode_result perfmirror__decode_synth(struct decoder *decoder,
					    const struct event_table *events);

/* Whether to look for a COMPANION behind a record. */
static inline bool may_have_companion(const struct perf_event_header *header)
{
	return header->type == PERF_RECORD_MMAP2;
}

enum decode_result perfmirror__decode_stray_companion(struct decoder *decoder,
						      struct cursor *payload);
bool perfmirror__is_companion_of(const struct perfmirror_synth *next,
				 const struct perfmirror_record *record);
enum decode_result perfmirror__join_companion(struct decoder *decoder,
					      const struct perfmirror_synth *companion);

/* The parts that depend on sample_type. */
size_t perfmirror__sample_id_size(const struct perf_event_attr *attr);
__u64 perfmirror__peek_id(const struct perf_event_attr *attr,
			  const struct perf_event_header *header);
void perfmirror__decode_sample_id(struct perfmirror_record *record,
				  const struct perf_event_attr *attr, const struct cursor *rest);
void perfmirror__decode_sample(struct decoder *decoder, const struct perf_event_attr *attr,
			       struct cursor *body);

#endif /* LIB_DECODER_H */
