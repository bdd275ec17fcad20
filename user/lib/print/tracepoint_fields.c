// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Has libtraceevent parse a format, and finds the values in a sample. */
#include <pthread.h>
#include <regex.h>
#include <stdio.h>
#include <traceevent/event-parse.h>

#include "print/tracepoint_fields.h"

#define IDENTIFIER "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

#define WORD   "[" IDENTIFIER "]+"
#define NUMBER "[0123456789]{1,9}"
/* As in "const char * name", "__u8 address[sizeof(struct in6_addr)]" or "__data_loc char[] name". */
#define DECLARATION WORD "([ *]+" WORD ")+(\\[[" IDENTIFIER " ()*/+-]*]( " WORD ")?)?"
#define FIELD_LINE \
	"\tfield:" DECLARATION ";\toffset:" NUMBER ";\tsize:" NUMBER ";(\tsigned:[01];)?\n"
#define FORMAT \
	"^name: [" IDENTIFIER "-]+\nID: " NUMBER "\nformat:\n(" FIELD_LINE "|\n)*" LAST_LINE "$"

#define LAST_LINE "print fmt: \"\"\n"

/* Guards libtraceevent's parser, whose state is global, and the pattern in is_well_formed(). */
static pthread_mutex_t parser_lock = PTHREAD_MUTEX_INITIALIZER;

/* libtraceevent crashes on some other texts, and a file can have any. */
static bool is_well_formed(const char *text)
{
	static bool is_compiled;
	static regex_t pattern;

	is_compiled = is_compiled || !regcomp(&pattern, FORMAT, REG_EXTENDED | REG_NOSUB);
	return is_compiled && !regexec(&pattern, text, 0, NULL, 0) &&
	       !strstr(text, "__attribute__");
}

static bool is_size_of_number(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

/* libtraceevent takes any array of bytes for a string, even an IP address. */
static enum field_kind kind_of(const struct tep_format_field *field)
{
	const bool is_array = field->flags & TEP_FIELD_IS_ARRAY;
	const size_t size = is_array ? field->elementsize : (size_t)field->size;

	if (field->flags & TEP_FIELD_IS_STRING && strstr(field->type, "char") &&
	    !strstr(field->type, "unsigned") && !strchr(field->type, '*'))
		return FIELD_STRING;
	/* The last is a cpumask. */
	if (!is_size_of_number(size) ||
	    (is_array ? size == 1 : field->flags & TEP_FIELD_IS_DYNAMIC))
		return FIELD_BYTES;
	if (field->flags & TEP_FIELD_IS_POINTER)
		return FIELD_ADDRESS;
	return field->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED : FIELD_UNSIGNED;
}

static void add_field(struct perfmirror_tracepoint *tracepoint, const struct tep_format_field *from)
{
	struct tracepoint_field *field = &tracepoint->fields[tracepoint->nr_fields];

	/* A name is printed as it is, and a file can have any. */
	if (!from->name || !from->type || from->name[strspn(from->name, IDENTIFIER)])
		return;
	tracepoint->nr_fields++;
	snprintf(field->name, sizeof(field->name), "%s", from->name);
	field->kind = kind_of(from);
	field->offset = from->offset;
	field->size = from->size;
	field->is_dynamic = from->flags & TEP_FIELD_IS_DYNAMIC;
	field->is_relative = from->flags & TEP_FIELD_IS_RELATIVE;
	if (from->flags & TEP_FIELD_IS_ARRAY && field->kind < FIELD_STRING)
		field->element_size = from->elementsize;
	field->points_to_string = !strcmp(from->type, "const char *") && !field->element_size;
}

static void add_fields(struct perfmirror_tracepoint *tracepoint, const struct tep_format *format)
{
	const size_t count = min_size(format->nr_fields, MAX_TRACEPOINT_FIELDS);

	tracepoint->fields = calloc(count + 1, sizeof(*tracepoint->fields));
	for (const struct tep_format_field *field = format->fields;
	     field && tracepoint->fields && tracepoint->nr_fields < count; field = field->next)
		add_field(tracepoint, field);
}

/* The text's last line is a small program that prints the fields. We neither need nor trust it. */
void perfmirror__parse_tracepoint(struct perfmirror_tracepoint *tracepoint)
{
	static const char label[] = "\nprint fmt:";
	const struct cursor format = tracepoint->format;
	struct tep_event *event = NULL;
	struct tep_handle *tep;
	const char *end;
	char *text;
	int size;

	if (tracepoint->is_parsed)
		return;
	tracepoint->is_parsed = true;
	end = memmem(format.next, min_size(format.left, RECORD_SIZE_LIMIT), label, strlen(label));
	size = end ? asprintf(&text, "%.*s\n" LAST_LINE, (int)(end - format.next), format.next) :
		     -1;
	if (size < 0)
		return;

	pthread_mutex_lock(&parser_lock);
	tep = is_well_formed(text) ? tep_alloc() : NULL;
	if (tep) {
		tep_set_long_size(tep, tracepoint->data->long_size);
		if (!tep_parse_format(tep, &event, text, size, "") && event)
			add_fields(tracepoint, &event->format);
		tep_free(tep);
	}
	pthread_mutex_unlock(&parser_lock);
	free(text);
}

static struct cursor part_of(struct cursor raw, size_t offset, size_t size)
{
	const void *bytes;

	take_bytes(&raw, offset);
	bytes = take_bytes(&raw, size);
	return (struct cursor){ .next = bytes, .left = bytes ? size : 0, .overrun = raw.overrun };
}

struct cursor perfmirror__tracepoint_value(const struct tracepoint_field *field, struct cursor raw)
{
	/* An array without a size takes the rest. */
	struct cursor value = part_of(raw, field->offset, field->size ?: raw.left - field->offset);
	__u32 place;

	if (!field->is_dynamic || value.overrun)
		return value;
	place = take_u32(&value);
	return part_of(raw,
		       (place & 0xffff) + (field->is_relative ? field->offset + field->size : 0),
		       place >> 16);
}
