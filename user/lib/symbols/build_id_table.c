// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the table, and reads and writes it as BUILD_ID records. */
#include "base/search.h"
#include "decode/cursor.h"
#include "symbols/build_id_table.h"

/* In misc: the record's size field is valid. */
#define MISC_HAS_SIZE (1U << 15)
#define HOST_PID      (-1)

/* The name follows, padded with zeros. */
struct build_id_record {
	struct perf_event_header header;
	__s32 pid;
	__u8 bytes[20];
	__u8 size;
	__u8 reserved[3];
};

static int compare_names(const void *a, const void *b)
{
	const struct named_file *left = a, *right = b;

	return compare_numbers(left->machine, right->machine) ?: strcmp(left->name, right->name);
}

struct named_file *perfmirror__ids_find(const struct build_id_table *table, const char *name)
{
	const struct named_file key = { .name = name, .machine = HOST_PID };

	return search_find(&table->by_name, &key, compare_names);
}

static struct named_file *claim(struct build_id_table *table, const struct named_file *new)
{
	struct named_file *file = search_find(&table->by_name, new, compare_names);
	const size_t size = strlen(new->name) + 1;

	if (file)
		return file;
	file = malloc(sizeof(*file) + size);
	if (!file)
		return NULL;
	*file = *new;
	file->name = memcpy(file + 1, new->name, size);
	if (!tsearch(file, &table->by_name, compare_names)) {
		free(file);
		return NULL;
	}
	*(table->last ? &table->last->next : &table->first) = file;
	table->last = file;
	return file;
}

struct named_file *perfmirror__ids_claim(struct build_id_table *table, const char *name,
					 const struct perfmirror_build_id *id, bool in_kernel)
{
	const struct named_file new = {
		.name = name,
		.machine = HOST_PID,
		.cpumode = in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
		.id = *id,
	};

	return claim(table, &new);
}

/* A malformed record ends the list. */
int perfmirror__ids_read(struct build_id_table *table, const void *records, size_t size)
{
	struct cursor rest = cursor_over(records, size);
	struct build_id_record fixed;

	while (rest.left > sizeof(fixed)) {
		struct named_file key = { .id.size = sizeof(key.id.bytes) }, *file;

		memcpy(&fixed, take_bytes(&rest, sizeof(fixed)), sizeof(fixed));
		key.name = take_bytes(&rest, fixed.header.size - sizeof(fixed));
		if (!key.name || !memchr(key.name, '\0', fixed.header.size - sizeof(fixed)))
			break;
		if (fixed.header.misc & MISC_HAS_SIZE)
			key.id.size = min_size(fixed.size, sizeof(key.id.bytes));
		memcpy(key.id.bytes, fixed.bytes, key.id.size);
		key.machine = fixed.pid;
		key.cpumode = fixed.header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
		file = claim(table, &key);
		if (!file)
			return fail_no_memory();
		/* An appended run can have another kernel. */
		if (file->machine == HOST_PID && file->cpumode == PERF_RECORD_MISC_KERNEL)
			file->id = key.id;
	}
	return 0;
}

static struct builder records_from(const struct named_file *file)
{
	struct builder out = {};

	for (; file; file = file->next) {
		struct build_id_record fixed = {
			.header.type = TOOL_RECORD_BUILD_ID,
			.header.misc = MISC_HAS_SIZE | file->cpumode,
			.pid = file->machine,
			.size = file->id.size,
		};

		if (!file->id.size)
			continue;
		memcpy(fixed.bytes, file->id.bytes, file->id.size);
		out.record = out.size;
		perfmirror__add_bytes(&out, &fixed, sizeof(fixed));
		perfmirror__add_bytes(&out, file->name, strlen(file->name) + 1);
		perfmirror__end_record(&out);
	}
	return out;
}

int perfmirror__ids_announce(struct build_id_table *table, struct sink *sink)
{
	struct builder out = records_from(table->announced ? table->announced->next : table->first);

	table->announced = table->last;
	return perfmirror__sink_take(sink, &out);
}

int perfmirror__ids_finish(const struct build_id_table *table, struct sink *sink)
{
	const struct builder out = records_from(table->first);
	int err = out.out_of_memory ? fail_no_memory() : 0;

	if (!err && out.size)
		err = perfmirror__sink_add_build_ids(sink, out.data, out.size);
	free(out.data);
	return err;
}

void perfmirror__ids_free(struct build_id_table *table)
{
	tdestroy(table->by_name, free);
	*table = (struct build_id_table){};
}
