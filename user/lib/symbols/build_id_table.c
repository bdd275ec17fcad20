// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the table, and reads and writes it as BUILD_ID records. */
#include <search.h>
#include <stdio.h>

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

	if (left->machine != right->machine)
		return left->machine < right->machine ? -1 : 1;
	return strcmp(left->name, right->name);
}

static struct named_file *find(const struct build_id_table *table, const struct named_file *key)
{
	struct named_file **found = tfind(key, &table->by_name, compare_names);

	return found ? *found : NULL;
}

struct named_file *perfmirror__ids_find(const struct build_id_table *table, const char *name)
{
	return find(table, &(const struct named_file){ .name = name, .machine = HOST_PID });
}

static struct named_file *claim(struct build_id_table *table, const struct named_file *new)
{
	struct named_file *file = find(table, new);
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
		.in_kernel = in_kernel,
	};

	return claim(table, &new);
}

/* A malformed record ends the list. */
int perfmirror__ids_read(struct build_id_table *table, const void *records, size_t size)
{
	struct cursor rest = cursor_over(records, size);
	struct build_id_record fixed;

	while (rest.left > sizeof(fixed)) {
		struct perfmirror_build_id id = { .size = sizeof(id.bytes) };
		struct named_file new, *file;
		const char *name;

		memcpy(&fixed, take_bytes(&rest, sizeof(fixed)), sizeof(fixed));
		name = take_bytes(&rest, fixed.header.size - sizeof(fixed));
		if (!name || !memchr(name, '\0', fixed.header.size - sizeof(fixed)))
			break;
		if (fixed.header.misc & MISC_HAS_SIZE)
			id.size = min_size(fixed.size, sizeof(id.bytes));
		memcpy(id.bytes, fixed.bytes, id.size);
		new = (struct named_file){ .name = name, .machine = fixed.pid, .id = id };
		new.cpumode = fixed.header.misc &PERF_RECORD_MISC_CPUMODE_MASK;
		new.in_kernel = fixed.pid == HOST_PID &&new.cpumode == PERF_RECORD_MISC_KERNEL;
		file = claim(table, &new);
		if (!file)
			return fail_no_memory();
		/* An appended run can have another kernel. */
		if (file->in_kernel)
			file->id = id;
	}
	return 0;
}

static void put_record(FILE *out, const struct named_file *file)
{
	const size_t used = sizeof(struct build_id_record) + strlen(file->name);
	struct build_id_record fixed = {
		.header = {
			.type = TOOL_RECORD_BUILD_ID,
			.misc = MISC_HAS_SIZE | file->cpumode,
			.size = align8(used + 1),
		},
		.pid = file->machine,
		.size = file->id.size,
	};

	memcpy(fixed.bytes, file->id.bytes, file->id.size);
	fwrite(&fixed, sizeof(fixed), 1, out);
	fputs(file->name, out);
	fwrite(&(const __u64){ 0 }, 1, fixed.header.size - used, out);
}

static int write_from(const struct named_file *file, struct sink *sink,
		      int (*write)(struct sink *sink, const char *records, size_t size))
{
	char *bytes = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&bytes, &size);
	int err;

	if (!out)
		return fail_no_memory();
	for (; file; file = file->next) {
		if (file->id.size)
			put_record(out, file);
	}
	err = ferror(out) | fclose(out) ? fail_no_memory() : size ? write(sink, bytes, size) : 0;
	free(bytes);
	return err;
}

int perfmirror__ids_announce(struct build_id_table *table, struct sink *sink)
{
	const struct named_file *first = table->announced ? table->announced->next : table->first;

	table->announced = table->last;
	return first ? write_from(first, sink, perfmirror__sink_append) : 0;
}

int perfmirror__ids_finish(const struct build_id_table *table, struct sink *sink)
{
	return table->first ? write_from(table->first, sink, perfmirror__sink_add_build_ids) : 0;
}

void perfmirror__ids_free(struct build_id_table *table)
{
	tdestroy(table->by_name, free);
	*table = (struct build_id_table){};
}
