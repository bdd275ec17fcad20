/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* How a record and its fields are described. The descriptions are in records.c. */
#ifndef LIB_DESCRIPTION_H
#define LIB_DESCRIPTION_H

#include "decode/cursor.h"

struct decoder;

enum decode_result {
	DECODE_OK,
	DECODE_UNKNOWN,
	DECODE_MALFORMED,
};

enum field_kind {
	FIELD_END,
	/* A prototype has these too. In JSON the integers are strings. */
	FIELD_UNSIGNED = PERFMIRROR_FIELD_UNSIGNED,
	FIELD_SIGNED = PERFMIRROR_FIELD_SIGNED,
	FIELD_ADDRESS = PERFMIRROR_FIELD_ADDRESS,
	FIELD_STRING = PERFMIRROR_FIELD_STRING,
	FIELD_BYTES = PERFMIRROR_FIELD_BYTES,
	FIELD_STRINGS = PERFMIRROR_FIELD_STRINGS,

	FIELD_NUMBER, /* unsigned, and small enough for a JSON number */
	FIELD_INT, /* the same for 32 bits with a sign, such as a pid */
	FIELD_ENUM, /* a number that is printed by its name */
	FIELD_FLAG, /* true or false; text has the label alone, if it is true */
	FIELD_MARK, /* the same, but JSON leaves it out if it is false */
	FIELD_NAME, /* a string that text does not put in quotes */
	FIELD_ARRAY, /* bytes that are in the structure itself */
	FIELD_GROUP, /* more fields: of what the member points to, or with no member, of the same */
	FIELD_CALLCHAIN,
	FIELD_COUNTERS,
	FIELD_NAMESPACES,
	FIELD_TRACEPOINT, /* a sample's raw data, as its event's format has it */
	FIELD_PROTO_TYPE,
	FIELD_PROTO,
	FIELD_NONE, /* a row that is only for decoding, or only for text */

	/* Other ways to show a number in text. */
	FIELD_BARE_HEX,
	FIELD_DEVICE,
	FIELD_HEX_OR_ZERO,
	FIELD_PROTECTION,
	FIELD_SECONDS,
	FIELD_WAIT_STATUS,
	FIELD_WHY_MISSED,
};

/* A member of a record's body, or of the struct perfmirror_record. Its size is 0 for none. */
struct member {
	__u16 offset;
	__u8 size;
	bool in_record;
	/* If not 0, only these bits of it. */
	__u32 mask;
};

struct record_field { /* NOLINT(clang-analyzer-optin.performance.Padding) */
	/* Its key in JSON, or empty if JSON lacks it. An array, to be copied without a loop. */
	char name[PERFMIRROR_NAME_SIZE];
	__u8 name_length;
	/* What comes before it in text, or NULL if text lacks it. */
	const char *label;
	enum field_kind kind;
	/* If text does not show it as @kind. */
	enum field_kind text_kind;
	struct member at;
	/* How many bytes or elements it has. */
	struct member length;
	/* It is there only if the first is not 0, and if the second is. */
	struct member when, unless;
	union {
		/* GROUP */
		const struct record_field *fields;
		/* ENUM: returns NULL for a number that has no name. */
		const char *(*name_of)(__u32 number);
		/* FLAG: the text if it is false. */
		const char *otherwise;
	};
	/* In one of perf's records, a FLAG is this bit of the header's misc. */
	__u16 misc;
	/* The type of the companion's item that the member points to, and that item's least size. */
	__u16 item, item_size;
	/* Decodes what the kinds cannot describe: here in one of perf's records, or the item. */
	void (*take)(struct decoder *decoder, struct cursor *bytes);
	/* For the manual. */
	const char *note;
};

struct record_type {
	const char *name;
	const struct record_field *fields;
	/*
	 * For one of perf's records, the size of the body that @fields are decoded to, in their
	 * order. For a SYNTH, the least size of the payload, which serves as the body.
	 */
	size_t size;
	/* For a SYNTH whose body is not its payload, or that tells the decoder something. */
	enum decode_result (*decode)(struct decoder *decoder, struct cursor *payload);
	/* The task that it is about, if that need not be the one that was running. */
	struct member pid, tid;
	/* Whether PERFMIRROR_MISC_SYNTHETIC has its meaning. */
	bool in_snapshots;
	/* Whether the module may put a COMPANION behind it, even without a prototype. */
	bool has_items;
};

/* Returns NULL for an unknown type. */
const struct record_type *perfmirror__record_type(__u32 type, __u32 subtype);

/* Lists that the tool's commands print too, outside any record. */
extern const struct record_field perfmirror__item_fields[];
extern const struct record_field perfmirror__file_id_item[];
extern const struct record_field perfmirror__identity_fields[];
extern const struct record_field perfmirror__wait_status_fields[];
extern const struct record_field perfmirror__exec_fields[];

#define MEMBER(type, member, ...)                                                                 \
	{                                                                                         \
		.offset = offsetof(type, member), .size = sizeof_field(type, member), __VA_ARGS__ \
	}

#define sizeof_field(type, member) sizeof(__typeof__(((type *)0)->member))

static inline bool is_short_field(const struct perfmirror_proto_field *field)
{
	return field->packed_size == sizeof(__u32) && field->kind < PERFMIRROR_FIELD_STRING;
}

/* Decodes fields that are laid out as perf would. Bytes are copied to *@copies, which moves on. */
void perfmirror__take_packed(const struct perfmirror_proto_type *type, struct cursor *bytes,
			     struct perfmirror_proto_value *values, char **copies);

/* The fields in one of the words that prototypes add to a counter. @values has room for two. */
static inline struct perfmirror_proto_record counter_word(
	const struct perfmirror_sample_record *sample, size_t counter, size_t nr,
	struct perfmirror_proto_value *values)
{
	const __u64 *word = &sample->counter_words[counter * sample->nr_counter_types + nr];
	struct cursor bytes = cursor_over(word, sizeof(*word));

	perfmirror__take_packed(sample->counter_types[nr], &bytes, values, NULL);
	return (struct perfmirror_proto_record){ sample->counter_types[nr], values };
}

/* Of the prototypes that have fields in @record, in its companion or else in itself. */
static inline const struct perfmirror_proto_record *added_fields(
	const struct perfmirror_record *record, size_t index)
{
	const size_t in_companion = record->companion ? record->companion->nr_extensions : 0;

	if (index < in_companion)
		return record->companion->extensions[index];
	return index - in_companion < record->nr_inserted ? record->inserted[index - in_companion] :
							    NULL;
}

/* The row of a prototype's field, whose body is its struct perfmirror_proto_value. */
static inline struct record_field field_of_prototype(const struct perfmirror_proto_field *field)
{
	const struct member number = MEMBER(struct perfmirror_proto_value, number);
	const struct member data = MEMBER(struct perfmirror_proto_value, data);
	struct record_field row = {
		.name_length = strlen(field->name),
		.label = "=",
		.kind = field->kind <= FIELD_STRINGS ? field->kind : FIELD_BYTES,
		.at = field->kind < FIELD_STRING ? number : data,
		.length = number,
	};

	memcpy(row.name, field->name, sizeof(row.name));
	return row;
}

/* What members are read from. @record may be NULL if none of them is in it. */
struct field_source {
	const struct perfmirror_record *record;
	const void *body;
};

static inline struct field_source body_of(const struct perfmirror_record *record)
{
	return (struct field_source){ record, record->body };
}

static inline struct field_source body_alone(const void *body)
{
	return (struct field_source){ .body = body };
}

static inline const void *address_of(struct field_source from, const struct member *member)
{
	return (const char *)(member->in_record ? from.record : from.body) + member->offset;
}

static inline const void *pointer_at(struct field_source from, const struct member *member)
{
	return *(const void *const *)address_of(from, member);
}

static inline __u64 number_at(struct field_source from, const struct member *member)
{
	const void *at = address_of(from, member);
	__u64 number;

	if (member->size == sizeof(__u64))
		number = *(const __u64 *)at;
	else if (member->size == sizeof(__u32))
		number = *(const __u32 *)at;
	else if (member->size == sizeof(__u16))
		number = *(const __u16 *)at;
	else
		number = *(const __u8 *)at;
	return unlikely(member->mask) ? (number & member->mask) >> __builtin_ctz(member->mask) :
					number;
}

/* The length of a field that is no number. */
static inline size_t length_of(struct field_source from, const struct record_field *field)
{
	if (field->length.size)
		return number_at(from, &field->length);
	return field->kind == FIELD_ARRAY ? field->at.size : strlen(pointer_at(from, &field->at));
}

static inline const char *enum_name(struct field_source from, const struct record_field *field)
{
	return field->name_of(number_at(from, &field->at)) ?: "unknown";
}

/* The source of a group's fields. Its body is NULL if the group is absent. */
static inline struct field_source group_of(struct field_source from,
					   const struct record_field *group)
{
	if (group->at.size)
		from.body = pointer_at(from, &group->at);
	return from;
}

static inline bool is_present(struct field_source from, const struct record_field *field)
{
	return (!field->when.size || number_at(from, &field->when)) &&
	       (!field->unless.size || !number_at(from, &field->unless));
}

#endif /* LIB_DESCRIPTION_H */
