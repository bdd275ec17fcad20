/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Formatting without printf(), which would take most of a dump's time. Each function
 * writes at @out and returns the new end. None checks for room: the caller provides
 * MAX_LINE_SIZE bytes.
 */
#ifndef LIB_FORMAT_H
#define LIB_FORMAT_H

#include "decode/description.h"

/*
 * A byte of a record prints as at most 8 bytes, and 2 more in a raw body. One of its
 * companion takes at most 10, with the names of the fields. The rest is for the fixed text,
 * and for the names of a tracepoint's fields and the strings that they point to.
 */
#define MAX_LINE_SIZE (24 * RECORD_SIZE_LIMIT)

static inline char *put_text(char *out, const char *text)
{
	return mempcpy(out, text, strlen(text));
}

/* For a few bytes whose length is no constant, this is quicker than two calls. */
static inline char *put_word(char *out, const char *word)
{
	while (*word)
		*out++ = *word++;
	return out;
}

static inline char *put_char(char *out, char c)
{
	*out = c;
	return out + 1;
}

char *perfmirror__put_padded(char *out, __u64 value, unsigned int width, char fill);
char *perfmirror__put_hex_padded(char *out, __u64 value, unsigned int width);
char *perfmirror__put_hex_bytes(char *out, const void *data, size_t size);
char *perfmirror__put_escaped(char *out, const char *name);
char *perfmirror__put_escaped_in_quotes(char *out, const char *text);
char *perfmirror__put_json_escaped(char *out, const char *name, bool *lossless);

static inline char *put_decimal(char *out, __u64 value)
{
	return perfmirror__put_padded(out, value, 0, ' ');
}

static inline char *put_signed64(char *out, __s64 value)
{
	return value < 0 ? put_decimal(put_char(out, '-'), -(__u64)value) : put_decimal(out, value);
}

/* For pids and CPUs, where -1 means that there is none. */
static inline char *put_signed(char *out, __u32 value)
{
	return put_signed64(out, (__s32)value);
}

static inline char *put_hex(char *out, __u64 value)
{
	return perfmirror__put_hex_padded(put_text(out, "0x"), value, 1);
}

/* @width is that of the whole seconds. */
static inline char *put_seconds(char *out, __u64 ns, unsigned int width)
{
	out = put_char(perfmirror__put_padded(out, ns / NSEC_PER_SEC, width, ' '), '.');
	return perfmirror__put_padded(out, ns % NSEC_PER_SEC, 9, '0');
}

/* "net", "mnt" and so on, for an index of a NAMESPACES record; or NULL for an unknown one. */
static inline const char *namespace_name(size_t index)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };

	return index < ARRAY_SIZE(names) ? names[index] : NULL;
}

char *perfmirror__put_fields(char *out, const struct record_field *field, struct field_source from);
char *perfmirror__put_mmap2(char *out, const struct perfmirror_mmap_record *map);
/* "exit 2", or "SIGSEGV" with " (core)" if there is one. @status is as from waitpid(). */
char *perfmirror__put_wait_status(char *out, __u32 status);

/* A prototype's name and fields, and its role unless that is PLAIN. */
char *perfmirror__put_proto_type(char *out, const struct perfmirror_proto_type *type,
				 const struct perfmirror_proto_role *role,
				 const struct perfmirror_proto_place *place);
char *perfmirror__put_proto(char *out, const struct perfmirror_proto_record *proto);
/* A sample's raw data, by the names of its tracepoint's fields if those are known. */
char *perfmirror__put_tracepoint(char *out, const struct perfmirror_record *record);

/* @comm is the name of the record's task, and @tod its time of day. Either may be NULL. */
char *perfmirror__format_text(char *out, const struct perfmirror_record *record, const char *comm,
			      const char *tod);
char *perfmirror__format_json(char *out, const struct perfmirror_record *record, const char *tod);

/* A type "extends", "enters" or "edits" what this names. NULL if it does none of these. */
static inline const char *record_of_role(const struct perfmirror_proto_role *role,
					 const struct perfmirror_proto_place *place)
{
	if (role->kind == PERFMIRROR_PROTO_INSERT && !role->record_type)
		return place->when.kind == PERFMIRROR_CLAIM_FORMAT ? "read_format" : "sample_id";
	if (role->kind == PERFMIRROR_PROTO_RAW || role->kind > PERFMIRROR_PROTO_PROBE ||
	    !role->kind)
		return NULL;
	return perfmirror_type_name(role->record_type, 0);
}

static inline const char *verb_of_role(const struct perfmirror_proto_role *role)
{
	if (role->kind == PERFMIRROR_PROTO_EXTENSION)
		return "extends";
	return role->kind == PERFMIRROR_PROTO_INSERT ? "enters" : "edits";
}

#endif /* LIB_FORMAT_H */
