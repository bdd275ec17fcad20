// SPDX-License-Identifier: GPL-2.0-only
/* Checks a type that another module wants to register, and logs what is wrong with it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/kallsyms.h>

#include "proto/check.h"
#include "record/sample.h"
#include "record/splice.h"

#define MAX_RAW_NUMBER 63

/* The records that most streams write. The rarer ones are checked for each stream. */
#define OWN_NUMBERS                                                                             \
	(BIT_ULL(PERF_RECORD_MMAP) | BIT_ULL(PERF_RECORD_COMM) | BIT_ULL(PERF_RECORD_EXIT) |    \
	 BIT_ULL(PERF_RECORD_THROTTLE) | BIT_ULL(PERF_RECORD_UNTHROTTLE) |                      \
	 BIT_ULL(PERF_RECORD_FORK) | BIT_ULL(PERF_RECORD_SAMPLE) | BIT_ULL(PERF_RECORD_MMAP2) | \
	 BIT_ULL(PERF_RECORD_ITRACE_START) | BIT_ULL(PERF_RECORD_SWITCH) |                      \
	 BIT_ULL(PERF_RECORD_SWITCH_CPU_WIDE))

bool mirror_is_identifier(const char *name, size_t size)
{
	size_t i;

	if (!name || isdigit(name[0]))
		return false;
	for (i = 0; name[i]; i++) {
		if (!isascii(name[i]) || !(isalnum(name[i]) || name[i] == '_'))
			return false;
	}
	return i && i < size;
}

static const char *field_error(const struct perfmirror_type *type, unsigned int nr)
{
	const struct perfmirror_field *field = &type->fields[nr];

	if (!mirror_is_identifier(field->name, PERFMIRROR_NAME_SIZE))
		return "has a bad name";
	if (field->kind < PERFMIRROR_FIELD_UNSIGNED || field->kind > PERFMIRROR_FIELD_STRINGS)
		return "is of an unknown kind";
	if (field->packed_size &&
	    (field->packed_size != sizeof(u32) || field->kind >= PERFMIRROR_FIELD_STRING))
		return "can have only 4 as its packed size, and only as a number";
	while (nr--) {
		if (!strcmp(type->fields[nr].name, field->name))
			return "has the name of an earlier one";
	}
	return NULL;
}

static const char *place_error(const struct perfmirror_type *type)
{
	if (!type->tracepoint != !type->probe)
		return "a tracepoint and a probe go together";
	if (!!type->tracepoint + !!type->function + !!type->site > 1)
		return "it can have only one of a tracepoint, a function and a site";
	if (type->function && !mirror_is_identifier(type->function, KSYM_NAME_LEN))
		return "a function's name must be an identifier";
	if (type->on_return && !type->function)
		return "on_return needs a function";
	if ((unsigned int)type->site >= MIRROR_NR_SITES)
		return "this perfmirror has no such site";
	if ((type->function || type->site || type->raw || type->form) && !type->callback)
		return "it needs a callback";
	return NULL;
}

/* For each site that has one of perf's records, its number, and its size without a name. */
static const struct {
	u32 number, fixed_size;
} site_records[MIRROR_NR_SITES] = {
	[PERFMIRROR_SITE_MMAP] = { PERF_RECORD_MMAP2, sizeof(struct perfmirror_mmap_body) },
	[PERFMIRROR_SITE_COMM] = { PERF_RECORD_COMM, sizeof(struct perfmirror_pids_body) },
	[PERFMIRROR_SITE_FORK] = { PERF_RECORD_FORK, sizeof(struct perfmirror_task_body) },
	[PERFMIRROR_SITE_EXIT] = { PERF_RECORD_EXIT, sizeof(struct perfmirror_task_body) },
	[PERFMIRROR_SITE_SWITCH] = { PERF_RECORD_SWITCH },
	[PERFMIRROR_SITE_SAMPLE] = { PERF_RECORD_SAMPLE },
};

static bool is_one_word(const struct perfmirror_type *type)
{
	size_t size = 0;

	for (unsigned int i = 0; i < type->nr_fields; i++) {
		if (type->fields[i].kind >= PERFMIRROR_FIELD_STRING)
			return false;
		size += type->fields[i].packed_size ?: sizeof(u64);
	}
	return size && size <= sizeof(u64);
}

static const char *word_error(const struct perfmirror_type *type)
{
	if (type->site == PERFMIRROR_SITE_SAMPLE_ID && !mirror_claim_is_in_sample_id(type->when))
		return "an insertion at SAMPLE_ID needs a PERFMIRROR_SAMPLE_ID_BIT()";
	if (type->site == PERFMIRROR_SITE_READ_FORMAT &&
	    type->when->kind != PERFMIRROR_CLAIM_FORMAT)
		return "an insertion at READ_FORMAT needs a PERFMIRROR_FORMAT_BIT()";
	if (!is_one_word(type) || type->before || type->offset)
		return "its fields must be numbers that fit in one word, which has a fixed place";
	return NULL;
}

static const char *insert_error(const struct perfmirror_type *type)
{
	const unsigned int offset = type->offset - sizeof(struct perf_event_header);
	const u16 position = mirror_sample_position(type->before);

	if (!type->when || type->when->kind == PERFMIRROR_CLAIM_IOCTL || !type->nr_fields)
		return "an insertion needs fields, and a claim in the attr that asks for them";
	if (type->site == PERFMIRROR_SITE_SAMPLE_ID || type->site == PERFMIRROR_SITE_READ_FORMAT)
		return word_error(type);
	if (!site_records[type->site].number)
		return "an insertion needs a site that has a record";
	if (type->site != PERFMIRROR_SITE_SAMPLE) {
		if (!(type->when->flags & PERFMIRROR_CLAIM_F_TRACKING))
			return "its claim must be for TRACKING";
		if (type->before ||
		    (type->offset &&
		     (offset % sizeof(u64) || offset > site_records[type->site].fixed_size)))
			return "its .offset must be a multiple of 8, from the header to the name";
		return NULL;
	}
	if (!(type->when->flags & PERFMIRROR_CLAIM_F_SAMPLING))
		return "its claim must be for SAMPLING";
	if (type->offset || (type->before && position == MIRROR_AT_END))
		return "its .before must be PERF_SAMPLE_PERIOD or the bit of a later field";
	return NULL;
}

static const char *form_error(const struct perfmirror_type *type)
{
	const bool has_record = site_records[type->site].number;

	if (type->form && type->raw)
		return "a raw type has a record of its own";
	if (type->form == PERFMIRROR_FORM_INSERT)
		return insert_error(type);
	if (type->site == PERFMIRROR_SITE_SAMPLE_ID || type->site == PERFMIRROR_SITE_READ_FORMAT)
		return "this site is for an insertion";
	if (type->site == PERFMIRROR_SITE_IOCTL &&
	    (type->form != PERFMIRROR_FORM_PROBE || !type->when ||
	     type->when->kind != PERFMIRROR_CLAIM_IOCTL))
		return "the site IOCTL is for a probe that has the ioctl's claim";
	if (type->before || type->offset || (type->when && type->site != PERFMIRROR_SITE_IOCTL))
		return "only an insertion has a .when, a .before or an .offset";
	switch (type->form) {
	case PERFMIRROR_FORM_RECORD:
		if (type->site && !has_record && !type->raw)
			return "there is no record to extend at this site, so the type must be raw";
		return NULL;
	case PERFMIRROR_FORM_EDIT:
	case PERFMIRROR_FORM_PROBE:
		if (type->form == PERFMIRROR_FORM_EDIT && !has_record)
			return "an edit needs a site that has a record";
		return type->nr_fields ? "a type without a record has no fields" : NULL;
	default:
		return "this perfmirror has no such form";
	}
}

/* Any other flag would make readers of the file misread the rest of it. */
static bool asks_for_records(unsigned int bit)
{
	const struct perf_event_attr attr = {
		.mmap = 1,
		.comm = 1,
		.inherit_stat = 1,
		.task = 1,
		.mmap_data = 1,
		.mmap2 = 1,
		.comm_exec = 1,
		.context_switch = 1,
		.namespaces = 1,
		.ksymbol = 1,
		.bpf_event = 1,
		.cgroup = 1,
		.text_poke = 1,
		.build_id = 1,
	};

	if (bit >= BITS_PER_TYPE(u64))
		return false;
	return bit >= MIRROR_NR_OLD_ATTR_FLAGS || mirror_attr_flags(&attr) & BIT_ULL(bit);
}

/* Where streams write their own records of @number, if that is at a site. */
static enum perfmirror_site site_of(unsigned int number)
{
	static const enum perfmirror_site sites[MAX_RAW_NUMBER + 1] = {
		[PERF_RECORD_MMAP] = PERFMIRROR_SITE_MMAP,
		[PERF_RECORD_MMAP2] = PERFMIRROR_SITE_MMAP,
		[PERF_RECORD_COMM] = PERFMIRROR_SITE_COMM,
		[PERF_RECORD_FORK] = PERFMIRROR_SITE_FORK,
		[PERF_RECORD_EXIT] = PERFMIRROR_SITE_EXIT,
		[PERF_RECORD_SWITCH] = PERFMIRROR_SITE_SWITCH,
		[PERF_RECORD_SWITCH_CPU_WIDE] = PERFMIRROR_SITE_SWITCH,
		[PERF_RECORD_SAMPLE] = PERFMIRROR_SITE_SAMPLE,
	};

	return sites[number];
}

static const char *raw_error(const struct perfmirror_type *type)
{
	const struct perfmirror_raw *raw = type->raw;

	if (!raw->number || raw->number > MAX_RAW_NUMBER)
		return "a raw type's number must be from 1 to " __stringify(MAX_RAW_NUMBER);
	if (type->nr_fields && (raw->replace || site_of(raw->number)))
		return "to add fields to one of perf's records, use an insertion";
	if (raw->when && (raw->attr_bit || raw->when->kind == PERFMIRROR_CLAIM_IOCTL))
		return "its .when must be a claim in the attr, and excludes an .attr_bit";
	if (raw->number == PERF_RECORD_LOST)
		return "LOST cannot be replaced, as it is how a stream tells of a loss";
	if (raw->number == PERF_RECORD_SAMPLE && type->site != PERFMIRROR_SITE_SAMPLE)
		return "number 9 is SAMPLE; to take one, call perfmirror_sample() from a probe";
	/* Anywhere else it would miss the snapshots, and its losses would not be healed. */
	if (site_of(raw->number) && type->site != site_of(raw->number))
		return "streams write this number already; take another, or replace it at its site";
	if (OWN_NUMBERS & BIT_ULL(raw->number) && !raw->replace)
		return "streams write this number already; set .replace, or take another";
	if (raw->attr_bit && !asks_for_records(raw->attr_bit))
		return "its attr_bit must be one that asks for records, or a free one up to 63";
	return NULL;
}

int mirror_name_check(const char *name)
{
	if (mirror_is_identifier(name, PERFMIRROR_NAME_SIZE))
		return 0;
	pr_err("a type's name must be an identifier of 1 to %d characters\n",
	       PERFMIRROR_NAME_SIZE - 1);
	return -EINVAL;
}

int mirror_type_check(const struct perfmirror_type *type)
{
	const char *error;
	unsigned int i;

	if (mirror_name_check(type->name))
		return -EINVAL;
	if (type->nr_fields > PERFMIRROR_MAX_FIELDS || (type->nr_fields && !type->fields)) {
		pr_err("%s: needs a table of at most %d fields\n", type->name,
		       PERFMIRROR_MAX_FIELDS);
		return -EINVAL;
	}
	error = place_error(type) ?: form_error(type);
	if (!error && type->raw)
		error = raw_error(type);
	if (error) {
		pr_err("%s: %s\n", type->name, error);
		return -EINVAL;
	}
	for (i = 0; i < type->nr_fields; i++) {
		error = field_error(type, i);
		if (error) {
			pr_err("%s: fields[%u] %s\n", type->name, i, error);
			return -EINVAL;
		}
	}
	return 0;
}

/* @type has passed the check. */
struct perfmirror_proto_role mirror_prototype_role(const struct perfmirror_type *type)
{
	const u32 number = site_records[type->site].number;

	if (type->raw)
		return (struct perfmirror_proto_role){
			.kind = PERFMIRROR_PROTO_RAW,
			.record_type = type->raw->number,
			.attr_bit = type->raw->attr_bit,
			.flags = type->raw->replace ? PERFMIRROR_ROLE_REPLACES : 0,
		};
	switch (type->form) {
	case PERFMIRROR_FORM_INSERT:
		return (struct perfmirror_proto_role){ PERFMIRROR_PROTO_INSERT, number };
	case PERFMIRROR_FORM_EDIT:
		return (struct perfmirror_proto_role){ PERFMIRROR_PROTO_PROBE, number,
						       .flags = PERFMIRROR_ROLE_EDITS };
	case PERFMIRROR_FORM_PROBE:
		return (struct perfmirror_proto_role){ PERFMIRROR_PROTO_PROBE };
	default:
		return (struct perfmirror_proto_role){ type->site ? PERFMIRROR_PROTO_EXTENSION :
								    PERFMIRROR_PROTO_PLAIN,
						       number };
	}
}
