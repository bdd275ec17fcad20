// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the fields that sample_type selects: in a SAMPLE, and in other records' sample_id. */
#include "decode/decoder.h"

/* Older C libraries' headers lack PERF_FORMAT_LOST. */
#define READ_FORMAT_LOST (1U << 4)
/* And PERF_SAMPLE_BRANCH_COUNTERS. */
#define BRANCH_COUNTERS (1U << 19)
/* And PERF_SAMPLE_REGS_ABI_SIMD. */
#define REGS_ABI_SIMD (1U << 2)
/* And PERF_CONTEXT_USER_DEFERRED. */
#define CONTEXT_USER_DEFERRED ((__u64)-640)

/* The fields that we decode. */
#define LATER_FIELDS                                                                       \
	(PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW | \
	 PERF_SAMPLE_CGROUP)
#define SAMPLE_FIELDS (SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | LATER_FIELDS)

static size_t size_of_fields(__u64 fields)
{
	return __builtin_popcountll(fields) * sizeof(__u64);
}

size_t perfmirror__sample_id_size(const struct perf_event_attr *attr)
{
	return size_of_fields((attr->sample_type & SAMPLE_ID_FIELDS) | own_id_words(attr));
}

/* The bits of the words that prototypes add to the sample_id. */
static __u64 id_words(const struct decoder *decoder, const struct perf_event_attr *attr)
{
	return (attr->sample_type & decoder->insertions.id_bits) | own_id_words(attr);
}

/*
 * Returns the record's id without decoding the rest, or 0 if it has none. perf puts
 * the id in the same place for all events of a file, so @attr may be that of any of
 * them.
 */
__u64 perfmirror__peek_id(const struct decoder *decoder, const struct perf_event_attr *attr,
			  const struct perf_event_header *header)
{
	const __u64 before = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	const __u64 after = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	const bool identifier = attr->sample_type & PERF_SAMPLE_IDENTIFIER;
	struct cursor body = cursor_over_body(header);
	size_t from_end = sizeof(__u64);

	if (!identifier && !(attr->sample_type & PERF_SAMPLE_ID))
		return 0;
	if (header->type == PERF_RECORD_SAMPLE) {
		take_bytes(&body, identifier ? 0 : size_of_fields(attr->sample_type & before));
		return take_u64(&body);
	}
	if (!identifier)
		from_end += size_of_fields((attr->sample_type & after) | id_words(decoder, attr));
	if (!attr->sample_id_all || from_end > body.left)
		return 0;
	take_bytes(&body, body.left - from_end);
	return take_u64(&body);
}

static void take_task_and_time(struct perfmirror_record *record, struct cursor *cursor)
{
	if (record->fields & PERF_SAMPLE_TID) {
		record->pid = take_u32(cursor);
		record->tid = take_u32(cursor);
	}
	record->time = take_u64_if(cursor, record->fields & PERF_SAMPLE_TIME);
}

static void take_ids_and_cpu(struct perfmirror_record *record, struct cursor *cursor)
{
	if (record->fields & PERF_SAMPLE_ID)
		record->id = take_u64(cursor);
	record->stream_id = take_u64_if(cursor, record->fields & PERF_SAMPLE_STREAM_ID);
	if (record->fields & PERF_SAMPLE_CPU) {
		record->cpu = take_u32(cursor);
		take_u32(cursor);
	}
}

/* Takes the sample_id off the end of @rest. Some records that the perf tool generates have none. */
void perfmirror__decode_sample_id(struct decoder *decoder, const struct perf_event_attr *attr,
				  struct cursor *rest)
{
	struct perfmirror_record *record = &decoder->record;
	const __u64 fields = attr->sample_type & SAMPLE_ID_FIELDS, words = id_words(decoder, attr);
	const size_t size = size_of_fields(fields | words);
	struct cursor trailer;

	if (!attr->sample_id_all || size > rest->left)
		return;
	rest->left -= size;
	trailer = cursor_over(rest->next + rest->left, size);
	record->fields = fields;
	take_task_and_time(record, &trailer);
	take_ids_and_cpu(record, &trailer);
	if (unlikely(words))
		perfmirror__take_id_words(decoder, words, &trailer);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		record->id = take_u64(&trailer);
}

static void take_counters(struct decoder *decoder, __u64 format, struct cursor *body)
{
	struct perfmirror_sample_record *sample = &decoder->sample;
	const __u64 claimed = format & decoder->insertions.format_bits;
	const size_t words_size = size_of_fields(claimed);
	const bool group = format & PERF_FORMAT_GROUP;
	/* A group starts with its number of counters, and a single counter with its value. */
	const __u64 first = take_u64(body);
	const __u64 count = group ? first : 1;

	sample->read_format = format;
	sample->time_enabled = take_u64_if(body, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	sample->time_running = take_u64_if(body, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (count > ARRAY_SIZE(decoder->counters) || count * words_size > body->left) {
		body->overrun = true;
		return;
	}
	if (unlikely(claimed))
		perfmirror__name_counter_words(decoder, claimed);
	for (size_t i = 0; i < count; i++) {
		struct perfmirror_counter *counter = &decoder->counters[i];

		counter->value = group ? take_u64(body) : first;
		counter->id = take_u64_if(body, format & PERF_FORMAT_ID);
		counter->lost = take_u64_if(body, format & ~claimed & READ_FORMAT_LOST);
		take_copy(body, (char *)decoder->insertions.counter_words + i * words_size,
			  words_size);
	}
	sample->counters = decoder->counters;
	sample->nr_counters = count;
}

static void take_callchain(struct perfmirror_sample_record *sample, struct cursor *body)
{
	const __u64 depth = take_u64(body);

	sample->callchain = take_u64_array(body, depth);
	sample->nr_callchain = depth;
	/* What follows this mark is no address. */
	if (sample->callchain && depth >= 2 &&
	    sample->callchain[depth - 2] == CONTEXT_USER_DEFERRED)
		sample->deferred_cookie = sample->callchain[--sample->nr_callchain];
}

static void skip_branches(struct cursor *body, __u64 branch_type)
{
	const __u64 count = min_size(take_u64(body), RECORD_SIZE_LIMIT);

	take_u64_if(body, branch_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	take_bytes(body, count * sizeof(struct perf_branch_entry));
	take_u64_array(body, branch_type & BRANCH_COUNTERS ? count : 0);
}

/* The number of vector registers and the words in each, and the same for the predicates. */
static void skip_simd_registers(struct cursor *body)
{
	__u64 words = 0;

	for (int kind = 0; kind < 2; kind++) {
		const __u64 count = min_size(take_u64(body), RECORD_SIZE_LIMIT);

		words += count * min_size(take_u64(body), RECORD_SIZE_LIMIT);
	}
	take_u64_array(body, words);
}

/* The first word is the task's ABI, or 0 if there are no registers. */
static void skip_registers(struct cursor *body, __u64 mask)
{
	const __u64 abi = take_u64(body);

	if (abi)
		take_bytes(body, size_of_fields(mask));
	if (abi & REGS_ABI_SIMD)
		skip_simd_registers(body);
}

static void skip_user_stack(struct cursor *body)
{
	const __u64 size = take_u64(body);

	take_bytes(body, size);
	take_u64_if(body, size);
}

static __always_inline void take_later_field(struct decoder *decoder,
					     const struct perf_event_attr *attr, __u64 field,
					     struct cursor *body)
{
	struct perfmirror_sample_record *sample = &decoder->sample;

	switch (field) {
	case PERF_SAMPLE_PERIOD:
		sample->period = take_u64(body);
		break;
	case PERF_SAMPLE_READ:
		take_counters(decoder, attr->read_format, body);
		break;
	case PERF_SAMPLE_CALLCHAIN:
		take_callchain(sample, body);
		break;
	case PERF_SAMPLE_RAW:
		sample->raw_size = take_u32(body);
		sample->raw = take_bytes(body, sample->raw_size);
		break;
	case PERF_SAMPLE_BRANCH_STACK:
		skip_branches(body, attr->branch_sample_type);
		break;
	case PERF_SAMPLE_REGS_USER:
		skip_registers(body, attr->sample_regs_user);
		break;
	case PERF_SAMPLE_STACK_USER:
		skip_user_stack(body);
		break;
	case PERF_SAMPLE_REGS_INTR:
		skip_registers(body, attr->sample_regs_intr);
		break;
	case PERF_SAMPLE_CGROUP:
		sample->cgroup = take_u64(body);
		break;
	case PERF_SAMPLE_AUX:
		take_bytes(body, take_u64(body));
		break;
	default:
		take_u64(body);
	}
}

/* Those from the period on. It stops after the last that matters. */
static void take_later_fields(struct decoder *decoder, const struct perf_event_attr *attr,
			      __u64 type, struct cursor *body)
{
	static const __u32 order[] = PERFMIRROR_SAMPLE_POSITIONS;
	const bool to_the_end = has_number(numbers_of_prototypes(decoder), PERF_RECORD_SAMPLE) ||
				type != attr->sample_type;
	__u64 wanted = to_the_end ? ~0ULL : type & LATER_FIELDS;

	for (size_t i = 0; i < ARRAY_SIZE(order) && wanted; wanted &= ~(__u64)order[i++]) {
		if (unlikely(to_the_end))
			perfmirror__take_inserted(decoder, attr, order[i], body);
		if (type & order[i])
			take_later_field(decoder, attr, order[i], body);
	}
	if (unlikely(to_the_end))
		perfmirror__take_inserted(decoder, attr, 0, body);
}

void perfmirror__decode_sample(struct decoder *decoder, const struct perf_event_attr *attr,
			       struct cursor *body)
{
	struct perfmirror_sample_record *sample = &decoder->sample;
	struct perfmirror_record *record = &decoder->record;
	const __u64 type = attr->sample_type & ~decoder->insertions.sample_bits;
	const __u64 fields = type & SAMPLE_FIELDS;

	memset(sample, 0, sizeof(*sample));
	record->sample = sample;
	record->fields = fields;
	record->id = take_u64_if(body, fields & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_u64_if(body, fields & PERF_SAMPLE_IP);
	take_task_and_time(record, body);
	sample->addr = take_u64_if(body, fields & PERF_SAMPLE_ADDR);
	take_ids_and_cpu(record, body);
	take_later_fields(decoder, attr, type, body);
	/* Samples do not carry a fixed period, so take it from the attr. */
	if (!(fields & PERF_SAMPLE_PERIOD) && !attr->freq && attr->sample_period) {
		sample->period = attr->sample_period;
		record->fields |= PERF_SAMPLE_PERIOD;
	}
}
