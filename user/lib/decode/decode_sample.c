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

#define SAMPLE_ID_FIELDS                                                               \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The fields that we decode. */
#define SAMPLE_FIELDS                                                                \
	(SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_CGROUP)

static size_t size_of_fields(__u64 fields)
{
	return __builtin_popcountll(fields) * sizeof(__u64);
}

size_t perfmirror__sample_id_size(const struct perf_event_attr *attr)
{
	return size_of_fields(attr->sample_type & SAMPLE_ID_FIELDS);
}

/*
 * Returns the record's id without decoding the rest, or 0 if it has none. perf puts
 * the id in the same place for all events of a file, so @attr may be that of any of
 * them.
 */
__u64 perfmirror__peek_id(const struct perf_event_attr *attr,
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
		from_end += size_of_fields(attr->sample_type & after);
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

/* The sample_id is at the end of @rest. Some records that the perf tool generates have none. */
void perfmirror__decode_sample_id(struct perfmirror_record *record,
				  const struct perf_event_attr *attr, const struct cursor *rest)
{
	const __u64 fields = attr->sample_type & SAMPLE_ID_FIELDS;
	const size_t size = size_of_fields(fields);
	struct cursor trailer;

	if (!attr->sample_id_all || size > rest->left)
		return;
	trailer = cursor_over(rest->next + rest->left - size, size);
	record->fields = fields;
	take_task_and_time(record, &trailer);
	take_ids_and_cpu(record, &trailer);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		record->id = take_u64(&trailer);
}

static void take_counters(struct decoder *decoder, __u64 format, struct cursor *body)
{
	struct perfmirror_sample_record *sample = &decoder->sample;
	const bool group = format & PERF_FORMAT_GROUP;
	/* A group starts with its number of counters, and a single counter with its value. */
	const __u64 first = take_u64(body);
	const __u64 count = group ? first : 1;

	sample->read_format = format;
	sample->time_enabled = take_u64_if(body, format & PERF_FORMAT_TOTAL_TIME_ENABLED);
	sample->time_running = take_u64_if(body, format & PERF_FORMAT_TOTAL_TIME_RUNNING);
	if (count > ARRAY_SIZE(decoder->counters)) {
		body->overrun = true;
		return;
	}
	for (size_t i = 0; i < count; i++) {
		struct perfmirror_counter *counter = &decoder->counters[i];

		counter->value = group ? take_u64(body) : first;
		counter->id = take_u64_if(body, format & PERF_FORMAT_ID);
		counter->lost = take_u64_if(body, format & READ_FORMAT_LOST);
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

/* Skips the fields between the call chain and the cgroup. */
static void skip_to_cgroup(struct cursor *body, const struct perf_event_attr *attr)
{
	const __u64 type = attr->sample_type;

	if (type & PERF_SAMPLE_RAW)
		take_bytes(body, take_u32(body));
	if (type & PERF_SAMPLE_BRANCH_STACK)
		skip_branches(body, attr->branch_sample_type);
	if (type & PERF_SAMPLE_REGS_USER)
		skip_registers(body, attr->sample_regs_user);
	if (type & PERF_SAMPLE_STACK_USER)
		skip_user_stack(body);
	take_u64_if(body, type & PERF_SAMPLE_WEIGHT_TYPE);
	take_bytes(body, size_of_fields(type & (PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION)));
	if (type & PERF_SAMPLE_REGS_INTR)
		skip_registers(body, attr->sample_regs_intr);
	take_u64_if(body, type & PERF_SAMPLE_PHYS_ADDR);
}

void perfmirror__decode_sample(struct decoder *decoder, const struct perf_event_attr *attr,
			       struct cursor *body)
{
	struct perfmirror_sample_record *sample = &decoder->sample;
	struct perfmirror_record *record = &decoder->record;
	const __u64 fields = attr->sample_type & SAMPLE_FIELDS;

	memset(sample, 0, sizeof(*sample));
	record->sample = sample;
	record->fields = fields;
	record->id = take_u64_if(body, fields & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_u64_if(body, fields & PERF_SAMPLE_IP);
	take_task_and_time(record, body);
	sample->addr = take_u64_if(body, fields & PERF_SAMPLE_ADDR);
	take_ids_and_cpu(record, body);
	sample->period = take_u64_if(body, fields & PERF_SAMPLE_PERIOD);
	/* Samples do not carry a fixed period, so take it from the attr. */
	if (!(fields & PERF_SAMPLE_PERIOD) && !attr->freq && attr->sample_period) {
		sample->period = attr->sample_period;
		record->fields |= PERF_SAMPLE_PERIOD;
	}
	if (fields & PERF_SAMPLE_READ)
		take_counters(decoder, attr->read_format, body);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		take_callchain(sample, body);
	if (fields & PERF_SAMPLE_CGROUP) {
		skip_to_cgroup(body, attr);
		sample->cgroup = take_u64(body);
	}
}
