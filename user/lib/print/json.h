/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The JSON writer, for the library's printer and for the tool's commands.
 *
 * As in format.h, each function writes at @out and returns the new end, and the
 * caller provides the room. A value is a member of an object if @key is given,
 * and otherwise an element of an array or a whole line. Keys are not escaped.
 *
 * Each value is followed by a comma. Whatever ends an object, an array or the
 * line removes the last comma, so the byte before @out must still be there.
 */
#ifndef LIB_JSON_H
#define LIB_JSON_H

#include "print/format.h"

/* Always inline, so that the length of each key is a constant. */
#define JSON_WRITER static inline __attribute__((always_inline)) char *

JSON_WRITER json_key(char *out, const char *key)
{
	if (!key)
		return out;
	return put_text(put_text(put_char(out, '"'), key), "\":");
}

JSON_WRITER json_begin_object(char *out, const char *key)
{
	return put_char(json_key(out, key), '{');
}

JSON_WRITER json_end_object(char *out)
{
	return put_text(out - (out[-1] == ','), "},");
}

JSON_WRITER json_begin_array(char *out, const char *key)
{
	return put_char(json_key(out, key), '[');
}

JSON_WRITER json_end_array(char *out)
{
	return put_text(out - (out[-1] == ','), "],");
}

JSON_WRITER json_end_line(char *out)
{
	return put_char(out - 1, '\n');
}

JSON_WRITER json_null(char *out, const char *key)
{
	return put_text(json_key(out, key), "null,");
}

JSON_WRITER json_bool(char *out, const char *key, bool value)
{
	out = json_key(out, key);
	return value ? put_text(out, "true,") : put_text(out, "false,");
}

JSON_WRITER json_number(char *out, const char *key, __u64 value)
{
	return put_char(put_decimal(json_key(out, key), value), ',');
}

JSON_WRITER json_s32(char *out, const char *key, __u32 value)
{
	return put_char(put_signed(json_key(out, key), value), ',');
}

JSON_WRITER json_begin_string(char *out, const char *key)
{
	return put_char(json_key(out, key), '"');
}

JSON_WRITER json_end_string(char *out)
{
	return put_text(out, "\",");
}

/* Many parsers keep only 53 bits of a number, so these three write strings. */
JSON_WRITER json_u64(char *out, const char *key, __u64 value)
{
	return json_end_string(put_decimal(json_begin_string(out, key), value));
}

JSON_WRITER json_s64(char *out, const char *key, __u64 value)
{
	return json_end_string(put_signed64(json_begin_string(out, key), value));
}

JSON_WRITER json_address(char *out, const char *key, __u64 value)
{
	return json_end_string(put_hex(json_begin_string(out, key), value));
}

/* A string of two hexadecimal digits for each byte. */
JSON_WRITER json_bytes(char *out, const char *key, const void *data, size_t size)
{
	return json_end_string(perfmirror__put_hex_bytes(json_begin_string(out, key), data, size));
}

/* Only for text that is known to need no escaping, such as an identifier. */
JSON_WRITER json_plain_string(char *out, const char *key, const char *text)
{
	return json_end_string(put_text(json_begin_string(out, key), text));
}

/* Clears *@lossless if @text is not UTF-8, so that bytes had to be replaced. */
JSON_WRITER json_escaped_string(char *out, const char *key, const char *text, bool *lossless)
{
	return json_end_string(
		perfmirror__put_json_escaped(json_begin_string(out, key), text, lossless));
}

/* The member KEY_hex, which gives the exact bytes of a string that JSON cannot hold. */
JSON_WRITER json_hex_member(char *out, const char *key, const void *data, size_t size)
{
	out = put_text(put_text(put_char(out, '"'), key), "_hex\":");
	return json_bytes(out, NULL, data, size);
}

/* A member with any text, followed by KEY_hex if the text is not UTF-8. */
JSON_WRITER json_string(char *out, const char *key, const char *text)
{
	bool lossless = true;

	out = json_escaped_string(out, key, text, &lossless);
	return lossless ? out : json_hex_member(out, key, text, strlen(text));
}

char *perfmirror__json_fields(char *out, const struct record_field *field,
			      struct field_source from);
char *perfmirror__json_mmap2(char *out, const struct perfmirror_mmap_record *map);

/* The items of a companion, but for the file id and the prototypes' fields. */
JSON_WRITER json_items(char *out, const struct perfmirror_companion *companion)
{
	return perfmirror__json_fields(out, perfmirror__item_fields, body_alone(companion));
}

/* The members that identify a mapped file: its build id, or its device and inode. */
JSON_WRITER json_file_identity(char *out, const struct perfmirror_mmap_record *map)
{
	return perfmirror__json_fields(out, perfmirror__identity_fields, body_alone(map));
}

/* The member "file_id", unless @id is NULL. */
JSON_WRITER json_file_id(char *out, const struct perfmirror_file_id *id)
{
	const struct perfmirror_companion items = { .file_id = id };

	return perfmirror__json_fields(out, perfmirror__file_id_item, body_alone(&items));
}

/* The members "file_build_id" and "root". Either argument may be NULL. */
JSON_WRITER perfmirror__json_file_items(char *out, const struct perfmirror_build_id *build_id,
					const struct perfmirror_root *root)
{
	return json_items(out,
			  &(struct perfmirror_companion){ .build_id = build_id, .root = root });
}

/* The members "cgroup_id" and "mnt_ns", each unless it is 0. */
JSON_WRITER perfmirror__json_container(char *out, __u64 cgroup, __u64 mnt_ns)
{
	const struct perfmirror_container container = { cgroup, mnt_ns };

	return json_items(out, &(struct perfmirror_companion){ .container = &container });
}

/* The member "exit_code", or "signal" and "core". @status is as from waitpid(). */
JSON_WRITER perfmirror__json_wait_status(char *out, __u32 status)
{
	const struct perfmirror_exit_status item = { .status = status };

	return perfmirror__json_fields(out, perfmirror__wait_status_fields, body_alone(&item));
}

JSON_WRITER perfmirror__json_exec(char *out, const struct perfmirror_exec_record *exec)
{
	return perfmirror__json_fields(out, perfmirror__exec_fields, body_alone(exec));
}

/* The members "name" and "fields", and maybe "extends" or "raw", which describe a prototype. */
char *perfmirror__json_proto_type(char *out, const struct perfmirror_proto_type *type,
				  const struct perfmirror_proto_role *role,
				  const struct perfmirror_proto_place *place);
/* An object with a prototype's values. */
char *perfmirror__json_proto(char *out, const char *key,
			     const struct perfmirror_proto_record *proto);
/* An object, without a key, that has a sample's raw data. */
char *perfmirror__json_tracepoint(char *out, const struct perfmirror_record *record);

#endif /* LIB_JSON_H */
