/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Turns a record's bytes into a struct perfmirror_record. */
#ifndef LIB_DECODER_H
#define LIB_DECODER_H

#include "base/claims.h"
#include "decode/event_table.h"
#include "decode/description.h"

/* Room for as many prototypes as can be registered, and as many again for module reloads. */
#define MAX_KNOWN_TYPES (2 * (size_t)PERFMIRROR_MAX_PROTOTYPES)

/* A raw prototype has a number below those of the perf tool's records. */
#define NR_KERNEL_TYPES 64

/* What a PROTO_TYPE record has said. */
struct known_type {
	__u32 description[MAX_DESCRIPTION_SIZE / sizeof(__u32)];
	struct perfmirror_proto_role role;
	struct perfmirror_proto_place place;
};

/* The decoded fields of a PROTO, or of one extension. */
struct proto_fields {
	struct perfmirror_proto_record record;
	struct perfmirror_proto_value values[PERFMIRROR_MAX_FIELDS];
};

/* An MMAP2 has the most before its name. */
#define MAX_FIXED_WORDS 8

/* The prototypes that put fields into perf's records, and those fields in the last record. */
struct insertions {
	size_t count;
	/* Their claims in sample_type, and those that are words of the sample_id or the values. */
	__u64 sample_bits, id_bits, format_bits;
	/* A bit for each record number into whose body they go. */
	__u64 numbers;
	struct known_type types[PERFMIRROR_MAX_PROTOTYPES];

	struct proto_fields fields[PERFMIRROR_MAX_PROTOTYPES];
	const struct perfmirror_proto_record *taken[PERFMIRROR_MAX_PROTOTYPES];
	const struct perfmirror_proto_type *counter_types[PERFMIRROR_MAX_PROTOTYPES];
	__u64 counter_words[RECORD_SIZE_LIMIT / sizeof(__u64)];
	/* As proto_data below, also for the fields of a raw record. */
	size_t data_used;
	char data[RECORD_SIZE_LIMIT];
	__u64 stock_body[RECORD_SIZE_LIMIT / sizeof(__u64)];
};

/* Holds the last decoded record, and what is needed from earlier ones: clock and prototypes. */
struct decoder {
	struct perfmirror_record record;
	union {
		/* Room for the body of any of perf's records. */
		char body[sizeof(struct perfmirror_mmap_record)];
		struct perfmirror_mmap_record mmap;
		struct perfmirror_sample_record sample;
		struct perfmirror_wall_clock_record wall_clock;
		struct perfmirror_namespaces_record namespaces;
		struct perfmirror_text_poke_record text_poke;
		struct perfmirror_exec_record exec;
		struct perfmirror_deferred_record deferred;
	};
	struct perfmirror_companion companion;
	struct perfmirror_exit_status exit_status;
	struct perfmirror_raw_record raw_prototype;
	bool has_clock;
	__u64 wall_minus_clock;
	char boot_id[BOOT_ID_SIZE];

	size_t nr_types_seen;
	struct known_type types[MAX_KNOWN_TYPES];
	/* A bit for each record number that a prototype extends, and for each that one writes raw. */
	__u64 extended_numbers;
	__u64 raw_numbers;
	struct known_type raw_types[NR_KERNEL_TYPES];
	struct perfmirror_proto_value raw_values[PERFMIRROR_MAX_FIELDS];
	struct insertions insertions;

	struct proto_fields protos[PERFMIRROR_MAX_PROTOTYPES];
	const struct perfmirror_proto_record *extensions[PERFMIRROR_MAX_PROTOTYPES];
	/* Strings and bytes, each with a NUL added. In the record, their sizes took more room. */
	char proto_data[RECORD_SIZE_LIMIT];
	size_t proto_data_used;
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

/* In another run, the same number may be the kernel's own again. */
static inline void decoder_begin_run(struct decoder *decoder)
{
	decoder->extended_numbers = 0;
	decoder->raw_numbers = 0;
	memset(&decoder->insertions, 0, offsetof(struct insertions, types));
}

/* Forgets all that earlier records have told, for a file that has nothing to do with them. */
static inline void decoder_forget(struct decoder *decoder)
{
	decoder->has_clock = false;
	decoder->boot_id[0] = '\0';
	decoder->nr_types_seen = 0;
	decoder_begin_run(decoder);
}

enum decode_result perfmirror__decode_synth(struct decoder *decoder,
					    const struct event_table *events);

enum decode_result perfmirror__decode_wall_clock(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_fork_copy(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_exec(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_proto_type(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_proto(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_items(struct decoder *decoder, struct cursor *payload);
enum decode_result perfmirror__decode_extension(struct decoder *decoder, struct cursor *item);

static inline bool has_number(__u64 numbers, __u32 type)
{
	return type < NR_KERNEL_TYPES && numbers >> type & 1;
}

static inline const struct perfmirror_proto_type *description_of(const struct known_type *known)
{
	return (const void *)known->description;
}

/* What a prototype adds to a SWITCH, it adds to a SWITCH_CPU_WIDE too. */
static inline __u64 numbers_with(__u32 type)
{
	if (type == PERF_RECORD_SWITCH)
		return 1ULL << PERF_RECORD_SWITCH | 1ULL << PERF_RECORD_SWITCH_CPU_WIDE;
	return type ? 1ULL << type : 0;
}

static inline __u64 numbers_of_prototypes(const struct decoder *decoder)
{
	return decoder->raw_numbers | decoder->insertions.numbers;
}

bool perfmirror__note_insertion(struct decoder *decoder, const struct known_type *new);
void perfmirror__take_inserted(struct decoder *decoder, const struct perf_event_attr *attr,
			       __u32 position, struct cursor *body);
struct cursor perfmirror__take_early_inserted(struct decoder *decoder,
					      const struct perf_event_attr *attr,
					      struct cursor body);
void perfmirror__take_id_words(struct decoder *decoder, __u64 bits, struct cursor *trailer);
void perfmirror__name_counter_words(struct decoder *decoder, __u64 bits);

/* Whether to look for a COMPANION behind a record. */
static inline bool may_have_companion(const struct decoder *decoder,
				      const struct perf_event_header *header)
{
	const struct record_type *type = perfmirror__record_type(header->type, 0);

	return (type && type->has_items) || has_number(decoder->extended_numbers, header->type);
}

bool perfmirror__is_companion_of(const struct perfmirror_synth *next,
				 const struct perfmirror_record *record);
enum decode_result perfmirror__join_companion(struct decoder *decoder,
					      const struct perfmirror_synth *companion);

/* The parts that depend on sample_type. The first is for a stream's own attr, or a stock one. */
size_t perfmirror__sample_id_size(const struct perf_event_attr *attr);
__u64 perfmirror__peek_id(const struct decoder *decoder, const struct perf_event_attr *attr,
			  const struct perf_event_header *header);
void perfmirror__decode_sample_id(struct decoder *decoder, const struct perf_event_attr *attr,
				  struct cursor *rest);
void perfmirror__decode_sample(struct decoder *decoder, const struct perf_event_attr *attr,
			       struct cursor *body);

#endif /* LIB_DECODER_H */
