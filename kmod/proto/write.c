// SPDX-License-Identifier: GPL-2.0-only
/* PROTO records and items, insertions, and raw records. All this can run in an NMI. */
#include "proto/pack.h"
#include "proto/write.h"
#include "record/describe.h"
#include "record/synth.h"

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
			return mirror_note_too_big(prototype, PERFMIRROR_MAX_PROTO_SIZE);
		size += ALIGN(values[i].number, sizeof(u64));
	}
	if (size > PERFMIRROR_MAX_PROTO_SIZE)
		return mirror_note_too_big(prototype, PERFMIRROR_MAX_PROTO_SIZE);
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

/* Counts a record that is about to be written, and returns whether readers will understand it. */
static bool begin_record(struct mirror_writer *writer, const struct perfmirror_output *out)
{
	this_cpu_inc(out->subscription->cpus->records);
	return mirror_describe_once(writer, out->subscription, out->prototype);
}

/* For a callback that has a watch. */
void mirror_open_writer_for(struct mirror_writer *writer, const struct perfmirror_output *out)
{
	const struct mirror_watch *watch = out->watch;

	/* perf's own records end with the EXIT, and ITRACE_START is for a task that runs. */
	if (!watch->stream->event && ((watch->task && !READ_ONCE(watch->live_task)) ||
				      (out->task != current && !out->subscription->slot->site)))
		mirror_writer_open_bare(writer, watch, out->task);
	else
		mirror_writer_open(writer, watch, out->task);
}

/* @size is from mirror_proto_size(). */
void mirror_write_proto(const struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int size)
{
	struct perfmirror_proto *payload;
	struct mirror_writer writer;

	mirror_open_writer_for(&writer, out);
	if (begin_record(&writer, out)) {
		payload = mirror_add_synth(&writer, PERFMIRROR_SYNTH_PROTO, size);
		if (payload)
			put_values(payload, out->prototype->description, values);
	}
	mirror_writer_close(&writer);
}

/* For something that becomes part of the site's record. */
static int check_first_addition(struct perfmirror_output *out)
{
	if (out->has_extended)
		return mirror_note_mistake(-EINVAL, out->prototype, "it adds to one record twice");
	return 0;
}

static void note_addition(struct perfmirror_output *out)
{
	out->has_extended = true;
	if (!begin_record(out->additions->writer, out))
		out->additions->lost = true;
}

static int add_item(struct perfmirror_output *out, const struct perfmirror_value *values,
		    unsigned int size)
{
	struct perfmirror_item *item = mirror_additions_buffer() + out->additions->items_size;
	int err = check_first_addition(out);

	if (!err)
		err = mirror_additions_charge(out, mirror_item_size(size));
	if (err)
		return err;
	note_addition(out);
	*item = (struct perfmirror_item){ .type = PERFMIRROR_ITEM_PROTO, .size = size };
	put_values((void *)(item + 1), out->prototype->description, values);
	out->additions->items_size += mirror_item_size(size);
	return 0;
}

/* The bytes of a raw record or of an insertion: packed values, or else given as they are. */
struct body {
	const struct perfmirror_value *values;
	const void *data;
	size_t size;
};

static void put_body(void *room, const struct perfmirror_output *out, const struct body *body)
{
	if (body->values)
		mirror_pack(room, out->prototype->description, body->values);
	else
		memcpy_and_pad(room, ALIGN(body->size, sizeof(u64)), body->data, body->size, 0);
}

/* The site has made room for an insertion already. The bytes of a raw SAMPLE follow all others. */
static int add_insert(struct perfmirror_output *out, const struct body *body)
{
	const struct mirror_insert tail = { .position = MIRROR_AT_END, .order = U16_MAX };
	const size_t size = ALIGN(body->size, sizeof(u64));
	const int err = check_first_addition(out);
	void *room = err ? NULL : mirror_additions_take(out, size);

	if (!room)
		return err ?: -EMSGSIZE;
	note_addition(out);
	put_body(room, out, body);
	if (out->subscription->slot->role.kind == PERFMIRROR_PROTO_RAW)
		mirror_insert_add(&out->additions->inserts, tail);
	mirror_insert_replace(&out->additions->inserts, room, size);
	return 0;
}

static bool add_raw(struct mirror_writer *writer, const struct perfmirror_output *out, u16 misc,
		    const struct body *body)
{
	void *room;

	if (!begin_record(writer, out))
		return false;
	room = mirror_writer_add(writer, out->prototype->slot->role.record_type, misc,
				 ALIGN(body->size, sizeof(u64)));
	if (room)
		put_body(room, out, body);
	return room;
}

static int add_raw_at_site(struct perfmirror_output *out, u16 misc, const struct body *body)
{
	const u32 number = out->prototype->slot->role.record_type;
	struct mirror_additions *additions = out->additions;
	const struct mirror_settings *settings = &additions->writer->stream->settings;
	int err;

	if (number == PERF_RECORD_SAMPLE)
		return add_insert(out, body);
	err = mirror_additions_charge(out,
				      mirror_record_size(settings, ALIGN(body->size, sizeof(u64))));
	if (!err && !add_raw(additions->writer, out, misc, body) && number == additions->type)
		additions->lost = true;
	return err;
}

static int write_raw(struct perfmirror_output *out, u16 misc, const struct body *body)
{
	struct mirror_writer writer;

	if (out->prototype->slot->role.kind != PERFMIRROR_PROTO_RAW)
		return mirror_note_mistake(-EINVAL, out->prototype, "the type is not raw");
	if (body->size && !body->data && !body->values)
		return mirror_note_mistake(-EINVAL, out->prototype, "its body is NULL");
	if (body->size > PERFMIRROR_MAX_PROTO_SIZE)
		return mirror_note_too_big(out->prototype, PERFMIRROR_MAX_PROTO_SIZE);
	if (out->additions)
		return add_raw_at_site(out, misc, body);

	mirror_open_writer_for(&writer, out);
	add_raw(&writer, out, misc, body);
	mirror_writer_close(&writer);
	return 0;
}

int perfmirror_write_raw(struct perfmirror_output *out, u16 misc, const void *body, size_t size)
{
	return mirror_count_if_refused(out,
				       write_raw(out, misc, &(struct body){ NULL, body, size }));
}
EXPORT_SYMBOL_GPL(perfmirror_write_raw);

static int write_packed(struct perfmirror_output *out, const struct perfmirror_value *values)
{
	const struct perfmirror_proto_type *type = out->prototype->description;
	const struct body body = { .values = values, .size = mirror_pack(NULL, type, values) };

	if (out->prototype->slot->role.kind == PERFMIRROR_PROTO_RAW)
		return write_raw(out, 0, &body);
	if (!out->word)
		return add_insert(out, &body);
	this_cpu_inc(out->subscription->cpus->records);
	put_body(out->word, out, &body);
	return 0;
}

static int write_values(struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int nr_values)
{
	const u32 kind = out->prototype->slot->role.kind;
	int size;

	if (kind == PERFMIRROR_PROTO_PROBE)
		return mirror_note_mistake(-EINVAL, out->prototype, "the type has no record");
	if (kind == PERFMIRROR_PROTO_RAW && !out->prototype->description->nr_fields)
		return mirror_note_mistake(-EINVAL, out->prototype, "a raw type has no values");
	size = mirror_proto_size(out->prototype, values, nr_values);
	if (size < 0)
		return size;
	if (kind == PERFMIRROR_PROTO_RAW || kind == PERFMIRROR_PROTO_INSERT)
		return write_packed(out, values);
	if (out->additions)
		return add_item(out, values, size);
	mirror_write_proto(out, values, size);
	return 0;
}

int perfmirror_write_values(struct perfmirror_output *out, const struct perfmirror_value *values,
			    unsigned int nr_values)
{
	return mirror_count_if_refused(out, write_values(out, values, nr_values));
}
EXPORT_SYMBOL_GPL(perfmirror_write_values);
