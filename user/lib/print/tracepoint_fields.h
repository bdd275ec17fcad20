/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The fields of a tracepoint's raw data. */
#ifndef LIB_TRACEPOINT_FIELDS_H
#define LIB_TRACEPOINT_FIELDS_H

#include "decode/description.h"
#include "decode/tracing_data.h"

/* This bounds the length of a line. */
#define MAX_TRACEPOINT_FIELDS 128

struct tracepoint_field {
	char name[2 * PERFMIRROR_NAME_SIZE];
	/* UNSIGNED, SIGNED or ADDRESS, for an array that of its elements; or STRING, or BYTES. */
	enum field_kind kind;
	__u32 offset, size;
	/* 0 unless it is an array of numbers. */
	__u32 element_size;
	/* The field tells where the value is: from the data's start, or from the field's end. */
	bool is_dynamic, is_relative;
	bool points_to_string;
};

/* Gives @tracepoint its fields, once. It has none if its format is not understood. */
void perfmirror__parse_tracepoint(struct perfmirror_tracepoint *tracepoint);
/* The bytes of @field in @raw. They have an overrun if @raw lacks them. */
struct cursor perfmirror__tracepoint_value(const struct tracepoint_field *field, struct cursor raw);

#endif /* LIB_TRACEPOINT_FIELDS_H */
