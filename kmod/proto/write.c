// SPDX-License-Identifier: GPL-2.0-only
/* PROTO_TYPE and PROTO records, PROTO items, and raw records. All this can run in an NMI. */
#include "proto/write.h"
#include "record/synth.h"

int mirror_note_mistake(int err, const struct perfmirror_prototype *prototype, const char *format,
			...)
{
	struct mirror_prototype_slot *slot = prototype->slot;
	va_list arguments;

	/* A CPU that is going offline would never run the work. A later mistake is logged. */
	if (!rcu_is_watching() || cpu_is_offline(raw_smp_processor_id()) ||
	    READ_ONCE(slot->made_mistake) || xchg(&slot->made_mistake, 1))
		return err;
	va_start(arguments, format);
	vsnprintf(slot->mistake, sizeof(slot->mistake), format, arguments);
	va_end(arguments);
	irq_work_queue(&slot->log_work);
	return err;
}

static int too_big(const struct perfmirror_prototype *prototype, size_t room)
{
	return mirror_note_mistake(-EMSGSIZE, prototype, "it takes more than the %zu bytes left",
				   room);
}

/* Returns the size of a struct perfmirror_proto with these values, or an error. */
int mirror_proto_size(const struct perfmirror_prototype *prototype,
		      const struct perfmirror_value *values, unsigned int nr_values)
{
	const struct perfmirror_proto_type *type = prototype->description;
	size_t size = nr_values * sizeof(u64);
	unsigned int i;

	if (nr_values != type->nr_fields)
		return mirror_note_mistake(-EINVAL, prototype, "it has %u values for %u fields",
					   nr_values, type->nr_fields);
	for (i = 0; i < nr_values; i++) {
		const struct perfmirror_proto_field *field = &type->fields[i];
		const bool is_number = field->kind < PERFMIRROR_FIELD_STRING;

		if (is_number && values[i].data)
			return mirror_note_mistake(-EINVAL, prototype,
						   "it has a string or bytes for the number %s",
						   field->name);
		if (is_number)
			continue;
		if (values[i].number && !values[i].data)
			return mirror_note_mistake(-EINVAL, prototype,
						   "it has a number for the string or bytes %s",
						   field->name);
		if (values[i].number > PERFMIRROR_MAX_PROTO_SIZE)
			return too_big(prototype, PERFMIRROR_MAX_PROTO_SIZE);
		size += ALIGN(values[i].number, sizeof(u64));
	}
	if (size > PERFMIRROR_MAX_PROTO_SIZE)
		return too_big(prototype, PERFMIRROR_MAX_PROTO_SIZE);
	return sizeof(struct perfmirror_proto) + size;
}

static void put_values(struct perfmirror_proto *payload, const struct perfmirror_proto_type *type,
		       const struct perfmirror_value *values)
{
	const struct perfmirror_value *end = values + type->nr_fields;
	u64 *word = (u64 *)(payload + 1);

	*payload = (struct perfmirror_proto){ .type_id = type->type_id };
	for (; values < end; values++) {
		*word++ = values->number;
		if (values->data && values->number) {
			const size_t nr_words = DIV_ROUND_UP(values->number, sizeof(u64));

			word[nr_words - 1] = 0;
			memcpy(word, values->data, values->number);
			word += nr_words;
		}
	}
}

/*
 * Each ring and the stage get their own PROTO_TYPE, so that no record can be read before
 * or without one. If it is lost, the record is not tried, and the two count as one loss.
 */
bool mirror_describe_once(struct mirror_writer *writer, struct mirror_subscription *subscription,
			  const struct perfmirror_prototype *prototype)
{
	const struct perfmirror_proto_type *type = prototype->description;
	u32 *described = writer->cpu ? &this_cpu_ptr(subscription->cpus)->described :
				       &subscription->described_in_stage;

	if (likely(READ_ONCE(*described) == type->type_id))
		return true;
	if (!mirror_write_synth(writer, PERFMIRROR_SYNTH_PROTO_TYPE, type,
				prototype->description_size))
		return false;
	WRITE_ONCE(*described, type->type_id);
	return true;
}

/* Counts a record that is about to be written, and returns whether readers will understand it. */
static bool begin_record(struct mirror_writer *writer, const struct perfmirror_output *out)
{
	this_cpu_inc(out->subscription->cpus->records);
	return mirror_describe_once(writer, out->subscription, out->prototype);
}

static void open_writer(struct mirror_writer *writer, const struct perfmirror_output *out)
{
	/* perf's own records end with the EXIT. */
	if (out->watch->task && !READ_ONCE(out->watch->live_task))
		mirror_writer_open_bare(writer, out->watch, out->task);
	else
		mirror_writer_open(writer, out->watch, out->task);
}

/* @size is from mirror_proto_size(). */
void mirror_write_proto(const struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int size)
{
	struct perfmirror_proto *payload;
	struct mirror_writer writer;

	open_writer(&writer, out);
	if (begin_record(&writer, out)) {
		payload = mirror_add_synth(&writer, PERFMIRROR_SYNTH_PROTO, size);
		if (payload)
			put_values(payload, out->prototype->description, values);
	}
	mirror_writer_close(&writer);
}

/* Takes @size bytes of the site's room, for something that becomes part of its record. */
static int begin_addition(struct perfmirror_output *out, unsigned int size)
{
	struct mirror_additions *additions = out->additions;

	if (out->has_extended)
		return mirror_note_mistake(-EINVAL, out->prototype, "it adds to one record twice");
	if (size > additions->room)
		return too_big(out->prototype, additions->room);
	out->has_extended = true;
	additions->room -= size;
	if (!begin_record(additions->writer, out))
		additions->lost = true;
	return 0;
}

static int add_item(struct perfmirror_output *out, const struct perfmirror_value *values,
		    unsigned int size)
{
	struct perfmirror_item *item = mirror_additions_buffer() + out->additions->items_size;
	const int err = begin_addition(out, mirror_item_size(size));

	if (err)
		return err;
	*item = (struct perfmirror_item){ .type = PERFMIRROR_ITEM_PROTO, .size = size };
	put_values((void *)(item + 1), out->prototype->description, values);
	out->additions->items_size += mirror_item_size(size);
	return 0;
}

static int count_if_refused(const struct perfmirror_output *out, int err)
{
	if (err) {
		this_cpu_inc(out->subscription->cpus->refused);
		mirror_note_failure(out);
	}
	return err;
}

static int write_values(struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int nr_values)
{
	int size;

	if (out->prototype->slot->role.kind == PERFMIRROR_PROTO_RAW)
		return mirror_note_mistake(-EINVAL, out->prototype, "a raw type has no values");
	size = mirror_proto_size(out->prototype, values, nr_values);
	if (size < 0)
		return size;
	if (out->additions)
		return add_item(out, values, size);
	mirror_write_proto(out, values, size);
	return 0;
}

int perfmirror_write_values(struct perfmirror_output *out, const struct perfmirror_value *values,
			    unsigned int nr_values)
{
	return count_if_refused(out, write_values(out, values, nr_values));
}
EXPORT_SYMBOL_GPL(perfmirror_write_values);

static bool add_raw(struct mirror_writer *writer, const struct perfmirror_output *out, u16 misc,
		    const void *body, size_t size)
{
	const size_t padded_size = ALIGN(size, sizeof(u64));
	void *room;

	if (!begin_record(writer, out))
		return false;
	room = mirror_writer_add(writer, out->prototype->slot->role.record_type, misc, padded_size);
	if (room)
		memcpy_and_pad(room, padded_size, body, size, 0);
	return room;
}

static int add_raw_at_site(struct perfmirror_output *out, u16 misc, const void *body, size_t size)
{
	const u32 number = out->prototype->slot->role.record_type;
	struct mirror_additions *additions = out->additions;
	size_t needed = ALIGN(size, sizeof(u64));
	int err;

	if (number == PERF_RECORD_SAMPLE) {
		err = begin_addition(out, needed);
		if (err)
			return err;
		additions->tail_size = needed;
		memcpy_and_pad(mirror_additions_buffer() + PERFMIRROR_MAX_SITE_SIZE - needed,
			       needed, body, size, 0);
		return 0;
	}

	needed += sizeof(struct perf_event_header) +
		  additions->writer->stream->settings.sample_id_size;
	if (needed > additions->room)
		return too_big(out->prototype, additions->room);
	additions->room -= needed;
	if (!add_raw(additions->writer, out, misc, body, size) && number == additions->type)
		additions->lost = true;
	return 0;
}

static int write_raw(struct perfmirror_output *out, u16 misc, const void *body, size_t size)
{
	struct mirror_writer writer;

	if (out->prototype->slot->role.kind != PERFMIRROR_PROTO_RAW)
		return mirror_note_mistake(-EINVAL, out->prototype, "the type is not raw");
	if (size && !body)
		return mirror_note_mistake(-EINVAL, out->prototype, "its body is NULL");
	if (size > PERFMIRROR_MAX_PROTO_SIZE)
		return too_big(out->prototype, PERFMIRROR_MAX_PROTO_SIZE);
	if (out->additions)
		return add_raw_at_site(out, misc, body, size);

	open_writer(&writer, out);
	add_raw(&writer, out, misc, body, size);
	mirror_writer_close(&writer);
	return 0;
}

int perfmirror_write_raw(struct perfmirror_output *out, u16 misc, const void *body, size_t size)
{
	return count_if_refused(out, write_raw(out, misc, body, size));
}
EXPORT_SYMBOL_GPL(perfmirror_write_raw);
