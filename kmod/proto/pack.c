// SPDX-License-Identifier: GPL-2.0-only
#include "proto/pack.h"

struct packer {
	/* NULL to measure only. */
	void *room;
	size_t size;
};

static void put(struct packer *packer, const void *data, size_t size)
{
	if (packer->room && size)
		memcpy(packer->room + packer->size, data, size);
	packer->size += size;
}

static void pad_to(struct packer *packer, size_t alignment)
{
	static const u64 zeros;

	put(packer, &zeros, ALIGN(packer->size, alignment) - packer->size);
}

/* A zero within the last @length bytes would end them early, and move the later fields. */
static void end_string(struct packer *packer, size_t length)
{
	char *end = packer->room + packer->size;

	for (; packer->room && length; length--)
		*(end - length) = *(end - length) ?: '?';
	put(packer, "", 1);
}

/* On a little-endian machine, a number's first bytes are the shorter number. */
static void put_field(struct packer *packer, const struct perfmirror_proto_field *field,
		      const struct perfmirror_value *value)
{
	const size_t number_size = field->packed_size ?: sizeof(u64);

	pad_to(packer, number_size);
	if (field->kind != PERFMIRROR_FIELD_STRING)
		put(packer, &value->number, number_size);
	if (field->kind < PERFMIRROR_FIELD_STRING)
		return;
	put(packer, value->data, value->number);
	if (field->kind == PERFMIRROR_FIELD_STRING)
		end_string(packer, value->number);
	pad_to(packer, sizeof(u64));
}

/*
 * Returns the size. @room may be NULL, and so may @values for zeros. They have passed
 * mirror_proto_size().
 */
size_t mirror_pack(void *room, const struct perfmirror_proto_type *type,
		   const struct perfmirror_value *values)
{
	static const struct perfmirror_value zero;
	struct packer packer = { .room = room };

	for (unsigned int i = 0; i < type->nr_fields; i++)
		put_field(&packer, &type->fields[i], values ? &values[i] : &zero);
	pad_to(&packer, sizeof(u64));
	return packer.size;
}
