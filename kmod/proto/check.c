// SPDX-License-Identifier: GPL-2.0-only
/* Checks a type that another module wants to register, and logs what is wrong with it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/ctype.h>
#include <linux/kallsyms.h>

#include "proto/check.h"

#define MAX_RAW_NUMBER 63

/* The records that most streams write. The rarer ones are checked for each stream. */
#define OWN_NUMBERS                                                                             \
	(BIT_ULL(PERF_RECORD_MMAP) | BIT_ULL(PERF_RECORD_COMM) | BIT_ULL(PERF_RECORD_EXIT) |    \
	 BIT_ULL(PERF_RECORD_THROTTLE) | BIT_ULL(PERF_RECORD_UNTHROTTLE) |                      \
	 BIT_ULL(PERF_RECORD_FORK) | BIT_ULL(PERF_RECORD_SAMPLE) | BIT_ULL(PERF_RECORD_MMAP2) | \
	 BIT_ULL(PERF_RECORD_ITRACE_START) | BIT_ULL(PERF_RECORD_SWITCH) |                      \
	 BIT_ULL(PERF_RECORD_SWITCH_CPU_WIDE))

/* The attr's flags are one word, in which Linux 6.1 has given a meaning to this many. */
#define NR_ATTR_BITS	   64
#define NR_TAKEN_ATTR_BITS 38

static bool is_identifier(const char *name, size_t size)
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

	if (!is_identifier(field->name, PERFMIRROR_NAME_SIZE))
		return "has a bad name";
	if (field->kind < PERFMIRROR_FIELD_UNSIGNED || field->kind > PERFMIRROR_FIELD_STRINGS)
		return "is of an unknown kind";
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
	if (type->function && !is_identifier(type->function, KSYM_NAME_LEN))
		return "a function's name must be an identifier";
	if (type->on_return && !type->function)
		return "on_return needs a function";
	if ((unsigned int)type->site >= MIRROR_NR_SITES)
		return "this perfmirror has no such site";
	if (type->site == PERFMIRROR_SITE_SCHED_IN && !type->raw)
		return "there is no record to extend at SCHED_IN, so the type must be raw";
	if ((type->function || type->site || type->raw) && !type->callback)
		return "it needs a callback";
	return NULL;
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
	const u64 *flags = (const void *)&attr + offsetofend(struct perf_event_attr, read_format);

	return bit < NR_ATTR_BITS && (bit >= NR_TAKEN_ATTR_BITS || *flags & BIT_ULL(bit));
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

	if (type->nr_fields)
		return "a raw type has no fields";
	if (!raw->number || raw->number > MAX_RAW_NUMBER)
		return "a raw type's number must be from 1 to " __stringify(MAX_RAW_NUMBER);
	if (raw->number == PERF_RECORD_LOST)
		return "LOST cannot be replaced, as it is how a stream tells of a loss";
	if (OWN_NUMBERS & BIT_ULL(raw->number) && !raw->replace)
		return "streams write this number already; set .replace, or take another";
	/* Anywhere else it would miss the snapshots, and its losses would not be healed. */
	if (site_of(raw->number) && type->site != site_of(raw->number))
		return "to replace this record, the type must be at that record's site";
	if (raw->attr_bit && !asks_for_records(raw->attr_bit))
		return "its attr_bit must be one that asks for records, or a free one up to 63";
	return NULL;
}

int mirror_prototype_check(const struct perfmirror_type *type)
{
	const char *error;
	unsigned int i;

	if (!type || !is_identifier(type->name, PERFMIRROR_NAME_SIZE)) {
		pr_err("a type's name must be an identifier of 1 to %d characters\n",
		       PERFMIRROR_NAME_SIZE - 1);
		return -EINVAL;
	}
	if (type->nr_fields > PERFMIRROR_MAX_FIELDS || (type->nr_fields && !type->fields)) {
		pr_err("%s: needs a table of at most %d fields\n", type->name,
		       PERFMIRROR_MAX_FIELDS);
		return -EINVAL;
	}
	error = place_error(type) ?: type->raw ? raw_error(type) : NULL;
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
	static const u32 extended[MIRROR_NR_SITES] = {
		[PERFMIRROR_SITE_MMAP] = PERF_RECORD_MMAP2,
		[PERFMIRROR_SITE_COMM] = PERF_RECORD_COMM,
		[PERFMIRROR_SITE_FORK] = PERF_RECORD_FORK,
		[PERFMIRROR_SITE_EXIT] = PERF_RECORD_EXIT,
		[PERFMIRROR_SITE_SWITCH] = PERF_RECORD_SWITCH,
		[PERFMIRROR_SITE_SAMPLE] = PERF_RECORD_SAMPLE,
	};

	if (type->raw)
		return (struct perfmirror_proto_role){
			.kind = PERFMIRROR_PROTO_RAW,
			.record_type = type->raw->number,
			.attr_bit = type->raw->attr_bit,
			.flags = type->raw->replace ? PERFMIRROR_ROLE_REPLACES : 0,
		};
	return (struct perfmirror_proto_role){
		.kind = type->site ? PERFMIRROR_PROTO_EXTENSION : PERFMIRROR_PROTO_PLAIN,
		.record_type = extended[type->site],
	};
}
