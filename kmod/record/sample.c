// SPDX-License-Identifier: GPL-2.0-only
/* SAMPLE, THROTTLE and UNTHROTTLE. All this can run in an NMI. */
#include <linux/string.h>

#include "arch/user_state.h"
#include "core/prototype.h"
#include "record/container.h"
#include "record/sample.h"
#include "record/splice.h"

#define USER_STATE (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)
#define FIRST_FIELDS                                                                        \
	(MIRROR_SAMPLE_ID_FIELDS | PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | \
	 PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN)

struct throttle_body {
	u64 time;
	u64 id;
	u64 stream_id;
};

static void write_throttle(struct mirror_writer *writer, u32 type)
{
	struct throttle_body *body;

	if (mirror_is_replaced(writer->stream, type))
		return;
	body = mirror_writer_add(writer, type, 0, sizeof(*body));
	if (body)
		*body = (struct throttle_body){ writer->time, writer->id, writer->stream_id };
}

/* For an overflow, which comes only after an earlier throttle has ended. Updates @was_throttled. */
void mirror_write_throttling(struct mirror_writer *writer, bool *was_throttled, bool throttled)
{
	if (*was_throttled)
		write_throttle(writer, PERF_RECORD_UNTHROTTLE);
	if (throttled)
		write_throttle(writer, PERF_RECORD_THROTTLE);
	*was_throttled = throttled;
}

/* Returns the sample's size, of which other fields take @size. As in perf, the stack gives way. */
static noinline size_t measure_user_state(struct mirror_user_state *user,
					  const struct mirror_sample *sample, size_t size,
					  size_t limit)
{
	const struct perf_event_attr *attr = sample->attr;
	unsigned long sp;

	user->regs = user->is_of_other_task ? NULL : mirror_user_regs(sample->regs);
	user->stack_size = 0;
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		size += (1 + (user->regs ? hweight64(attr->sample_regs_user) : 0)) * sizeof(u64);
	if (!(attr->sample_type & PERF_SAMPLE_STACK_USER))
		return size;

	size += sizeof(u64);
	sp = user->regs ? user_stack_pointer(user->regs) : 0;
	if (!sp || sp >= TASK_SIZE || size + sizeof(u64) >= limit)
		return size;
	user->stack_size = min3((size_t)attr->sample_stack_user,
				(size_t)ALIGN_DOWN(TASK_SIZE - sp, sizeof(u64)),
				limit - size - sizeof(u64));
	return user->stack_size ? size + user->stack_size + sizeof(u64) : size;
}

static u64 *put_user_stack(u64 *field, const struct mirror_user_state *user)
{
	const size_t size = user->stack_size;
	const char __user *stack;
	size_t done, part;

	*field++ = size;
	if (!size)
		return field;
	stack = (const char __user *)user_stack_pointer(user->regs);
	/* A page at a time, so that the end of the stack costs nothing before it. */
	for (done = 0; done < size; done += part) {
		part = min_t(size_t, size - done, PAGE_SIZE - offset_in_page(stack + done));
		if (mirror_arch_copy_from_user((void *)field + done, stack + done, part))
			break;
	}
	memset((void *)field + done, 0, size - done);
	field += size / sizeof(u64);
	*field++ = done;
	return field;
}

static u64 *put_regs(u64 *field, struct pt_regs *regs, u64 mask, bool saved_on_entry)
{
	*field++ = regs ? mirror_arch_regs_abi() : PERF_SAMPLE_REGS_ABI_NONE;
	return regs ? mirror_arch_put_regs(field, regs, mask, saved_on_entry) : field;
}

/* Those after the user stack. Only an event has any but DATA_SRC, REGS_INTR and CGROUP. */
static void put_last_words(u64 *field, const struct mirror_sample *sample)
{
	const struct perf_sample_data *data = sample->data;
	const u64 fields = sample->attr->sample_type;

	if (fields & PERF_SAMPLE_WEIGHT_TYPE)
		*field++ = data->weight.full;
	if (fields & PERF_SAMPLE_DATA_SRC)
		*field++ = data->sample_flags & PERF_SAMPLE_DATA_SRC ? data->data_src.val :
								       PERF_MEM_NA;
	if (fields & PERF_SAMPLE_TRANSACTION)
		*field++ = data->txn;
	if (fields & PERF_SAMPLE_REGS_INTR)
		field = put_regs(field, sample->regs, sample->attr->sample_regs_intr, false);
	if (fields & PERF_SAMPLE_PHYS_ADDR)
		*field++ = data->phys_addr;
	if (fields & PERF_SAMPLE_CGROUP)
		*field++ = mirror_cgroup_id(current);
	if (fields & PERF_SAMPLE_DATA_PAGE_SIZE)
		*field++ = data->data_page_size;
	if (fields & PERF_SAMPLE_CODE_PAGE_SIZE)
		*field++ = data->code_page_size;
	/* The size of the AUX data. */
	if (fields & PERF_SAMPLE_AUX)
		*field = 0;
}

static noinline void put_last_fields(u64 *field, const struct mirror_sample *sample,
				     const struct mirror_user_state *user)
{
	const struct perf_event_attr *attr = sample->attr;

	if (attr->sample_type & PERF_SAMPLE_RAW)
		field = mirror_put_raw(field, sample->data);
	if (attr->sample_type & PERF_SAMPLE_REGS_USER)
		field = put_regs(field, user->regs, attr->sample_regs_user,
				 !user_mode(sample->regs));
	if (attr->sample_type & PERF_SAMPLE_STACK_USER)
		field = put_user_stack(field, user);
	put_last_words(field, sample);
}

/* The address comes between the time and the ids. */
u64 *mirror_put_ids_and_address(const struct mirror_writer *writer, u64 *field, u64 fields,
				const struct perf_sample_data *data)
{
	const u64 before = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

	field = mirror_put_id_fields(writer, field, fields & before);
	*field++ = data->sample_flags & PERF_SAMPLE_ADDR ? data->addr : 0;
	return mirror_put_id_fields(writer, field, fields & ~before);
}

static __always_inline size_t chain_size(const struct mirror_sample *sample)
{
	return sample->callchain ? (1 + sample->callchain->nr) * sizeof(u64) : 0;
}

static __always_inline size_t measure(const struct mirror_sample *sample, size_t limit,
				      struct mirror_user_state *user)
{
	const u64 fields = sample->attr->sample_type;
	size_t size = sample->size + chain_size(sample);

	if (fields & PERF_SAMPLE_RAW)
		size += mirror_raw_size(sample->data);
	if (unlikely(fields & PERF_SAMPLE_REGS_INTR))
		size += (1 + hweight64(sample->attr->sample_regs_intr)) * sizeof(u64);
	return unlikely(fields & USER_STATE) ? measure_user_state(user, sample, size, limit) : size;
}

static __always_inline void put_fields(const struct mirror_writer *writer, u64 *field,
				       const struct mirror_sample *sample,
				       const struct mirror_user_state *user, size_t chain_size)
{
	const u64 fields = sample->attr->sample_type;

	field = mirror_put_first_fields(writer, field, fields, sample->regs, sample->data);
	if (fields & PERF_SAMPLE_READ)
		field = sample->put_values(field, sample->values);
	if (sample->callchain)
		memcpy(field, sample->callchain, chain_size);
	if (fields & ~FIRST_FIELDS)
		put_last_fields(field + chain_size / sizeof(u64), sample, user);
}

/* For a stream without prototypes. Returns false if the sample is lost. */
bool mirror_write_sample(struct mirror_writer *writer, const struct mirror_sample *sample)
{
	const size_t of_chain = chain_size(sample);
	struct mirror_user_state user = {};
	const size_t size = measure(sample, PERFMIRROR_MAX_RECORD_SIZE, &user);
	struct perf_event_header *header;

	/* Raw data beside a very deep call chain. An event's writer checks this itself. */
	if (unlikely(size > PERFMIRROR_MAX_RECORD_SIZE) && !writer->event) {
		mirror_writer_lose(writer, PERF_RECORD_SAMPLE);
		return false;
	}
	header = mirror_writer_reserve(writer, PERF_RECORD_SAMPLE, size);
	if (!header)
		return false;
	header->type = PERF_RECORD_SAMPLE;
	header->misc = mirror_sample_misc(sample->regs);
	header->size = size;
	put_fields(writer, (u64 *)(header + 1), sample, &user, of_chain);
	return true;
}

/* Returns its size, with the header. Its stack takes it up to @limit at most. */
size_t mirror_sample_measure(const struct mirror_sample *sample, size_t limit,
			     struct mirror_user_state *user)
{
	return measure(sample, limit, user);
}

void mirror_sample_put(const struct mirror_writer *writer, void *body,
		       const struct mirror_sample *sample, const struct mirror_user_state *user)
{
	put_fields(writer, body, sample, user, chain_size(sample));
}

/* @field is one that @sample has. */
static size_t size_of_field(const struct mirror_sample *sample,
			    const struct mirror_user_state *user, u64 field)
{
	const struct perf_event_attr *attr = sample->attr;

	switch (field) {
	case PERF_SAMPLE_READ:
		return sample->size - mirror_sample_fixed_size(attr);
	case PERF_SAMPLE_CALLCHAIN:
		return chain_size(sample);
	case PERF_SAMPLE_RAW:
		return mirror_raw_size(sample->data);
	case PERF_SAMPLE_REGS_USER:
		return (1 + (user->regs ? hweight64(attr->sample_regs_user) : 0)) * sizeof(u64);
	case PERF_SAMPLE_STACK_USER:
		return (user->stack_size ? 2 : 1) * sizeof(u64) + user->stack_size;
	case PERF_SAMPLE_REGS_INTR:
		return (1 + hweight64(attr->sample_regs_intr)) * sizeof(u64);
	default:
		return sizeof(u64);
	}
}

/* These have a word each, and nothing is inserted between them. */
static const u32 leading_fields[] = {
	PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_IP, PERF_SAMPLE_TID,       PERF_SAMPLE_TIME,
	PERF_SAMPLE_ADDR,	PERF_SAMPLE_ID, PERF_SAMPLE_STREAM_ID, PERF_SAMPLE_CPU,
};

static const u32 field_order[] = PERFMIRROR_SAMPLE_POSITIONS;

/* Where @field is or would be in the body of a measured sample. For 0, where that ends. */
size_t mirror_sample_offset(const struct mirror_sample *sample,
			    const struct mirror_user_state *user, u64 field)
{
	size_t offset = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(leading_fields); i++) {
		if (leading_fields[i] == field)
			return offset;
		if (sample->attr->sample_type & leading_fields[i])
			offset += sizeof(u64);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(field_order) && field_order[i] != field; i++) {
		if (sample->attr->sample_type & field_order[i])
			offset += size_of_field(sample, user, field_order[i]);
	}
	return offset;
}

/* A number that grows along the record; MIRROR_AT_END for anything but one bit of field_order. */
u16 mirror_sample_position(u64 field)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(field_order); i++) {
		if (field_order[i] == field)
			return i;
	}
	return MIRROR_AT_END;
}

u64 mirror_sample_field_at(u16 position)
{
	return position < ARRAY_SIZE(field_order) ? field_order[position] : 0;
}
