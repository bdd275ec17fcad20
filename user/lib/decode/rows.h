/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The macros in which a list of fields is written. */
#ifndef LIB_ROWS_H
#define LIB_ROWS_H

#include "decode/description.h"

/* These name a member of BODY, which is defined before each list of fields. */
#define AT(member)	   MEMBER(BODY, member)
#define BITS(member, bits) MEMBER(BODY, member, .mask = (bits))
#define IN_RECORD(member, bits) \
	MEMBER(struct perfmirror_record, member, .in_record = true, .mask = (bits))

/* clang-format off */
#define KEY(key)		.name = (key), .name_length = sizeof(key) - 1
#define FIELD(key, type, member, text, ...) \
	{ KEY(key), .kind = FIELD_##type, .at = member, .label = (text), __VA_ARGS__ }
/* For text alone: a member in another place than it has in JSON, and words with no value. */
#define SHOW(type, member, text, ...) \
	{ .kind = FIELD_NONE, .text_kind = FIELD_##type, .at = member, .label = (text), __VA_ARGS__ }
#define WORDS(text, ...)	{ .kind = FIELD_NONE, .label = (text), __VA_ARGS__ }
#define TAKE(function)		{ .kind = FIELD_NONE, .take = (function) }
#define INCLUDE(list)		{ .kind = FIELD_GROUP, .label = "", .fields = (list) }
#define END			{ .kind = FIELD_END }
/* clang-format on */

#endif /* LIB_ROWS_H */
