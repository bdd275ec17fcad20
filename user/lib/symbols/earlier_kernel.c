// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A map of something that has moved or changed is hidden from perf, which would take its
 * symbols from the kernel as it is now. Code that has gone keeps its names in its own run,
 * and is unregistered at the end of that.
 */
#include <sys/mman.h>
#include <zstd.h>

#include "base/search.h"
#include "decode/decoder.h"
#include "symbols/earlier_kernel.h"
#include "symbols/kernel_ids.h"

#define NOT_IN_PLACE (-1)

struct stale_code {
	/* First, as it is the key in a search tree. */
	__u64 address;
	/* A module that came during a run has two maps. */
	size_t nr_maps;
	struct stale_code *next;
	bool is_listed;
};

struct survey {
	struct sink *sink;
	/* The kernel as it is now. There are no maps if addresses are hidden. */
	struct kernel_map_list maps;
	struct build_id_table ids_now;
	char boot_id[BOOT_ID_SIZE];

	/* As of the record at hand. */
	bool same_boot;
	struct build_id_table ids_then;
	void *by_address;
	struct stale_code *stale;
	char unpacked[MAX_UNPACKED_SIZE] __attribute__((aligned(8)));
};

static int add_stale(struct survey *survey, __u64 address)
{
	const struct stale_code key = { .address = address, .next = survey->stale };
	struct stale_code *code = search_put(&survey->by_address, &key, compare_u64);

	if (!code)
		return fail_no_memory();
	if (!code->is_listed)
		survey->stale = code;
	code->is_listed = true;
	code->nr_maps++;
	return 0;
}

static bool is_image(const char *name)
{
	return !strncmp(name, KERNEL_NAME, strlen(KERNEL_NAME));
}

static const struct kernel_map *map_now(const struct survey *survey, const char *name)
{
	for (size_t i = 0; i < survey->maps.count; i++) {
		if (!strcmp(survey->maps.at[i].name, name))
			return &survey->maps.at[i];
	}
	return NULL;
}

static bool is_same_build(const struct survey *survey, const char *map_name)
{
	const char *name = is_image(map_name) ? KERNEL_NAME : map_name;
	const struct named_file *then = perfmirror__ids_find(&survey->ids_then, name);
	const struct named_file *now = perfmirror__ids_find(&survey->ids_now, name);

	return then && now ? same_build_id(&then->id, &now->id) : survey->same_boot;
}

static int note_map(struct survey *survey, const struct perf_event_header *record, off_t offset)
{
	const size_t name_offset = sizeof(*record) + 4 * sizeof(__u64);
	const char *name = (const char *)record + name_offset;
	struct perf_event_header hidden = *record;
	const struct kernel_map *now;
	__u64 start;

	if ((record->misc & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_KERNEL ||
	    record->size <= name_offset || !memchr(name, '\0', record->size - name_offset))
		return 0;
	start = ((const __u64 *)record)[2];
	now = map_now(survey, name);
	if (now ? now->start == start && is_same_build(survey, name) :
		  survey->same_boot && !survey->maps.count)
		return 0;
	if (offset == NOT_IN_PLACE || (!now && survey->maps.count && !is_image(name)))
		return add_stale(survey, start);

	hidden.misc &= ~PERF_RECORD_MISC_CPUMODE_MASK;
	return perfmirror__sink_patch(survey->sink, offset, &hidden, sizeof(hidden));
}

static int note_ksymbol(struct survey *survey, const struct perf_event_header *record)
{
	struct cursor body = cursor_over_body(record);
	const __u64 address = take_u64(&body);
	const __u32 length = take_u32(&body);
	const __u16 *type_and_flags = take_bytes(&body, 2 * sizeof(__u16));
	struct stale_code *code = search_find(&survey->by_address, &address, compare_u64);
	const bool is_mapped = code && code->nr_maps;

	if (body.overrun || !length)
		return 0;
	if (!(type_and_flags[1] & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER))
		return survey->same_boot || is_mapped ? 0 : add_stale(survey, address);
	if (is_mapped)
		code->nr_maps--;
	return 0;
}

static int note_record(struct survey *survey, const struct perf_event_header *record, off_t offset)
{
	const struct format_record *format = (const void *)record;

	if (subtype_of(record) == FILE_SYNTH_FORMAT)
		survey->same_boot = record->size >= sizeof(*format) &&
				    !strncmp(format->boot_id, survey->boot_id, BOOT_ID_SIZE);
	if (record->type == TOOL_RECORD_BUILD_ID)
		return perfmirror__ids_read(&survey->ids_then, record, record->size);
	if (record->type == PERF_RECORD_MMAP)
		return note_map(survey, record, offset);
	return record->type == PERF_RECORD_KSYMBOL ? note_ksymbol(survey, record) : 0;
}

/* Returns NULL at the end. */
static const struct perf_event_header *take_record(struct cursor *records)
{
	const struct perf_event_header *record = (const void *)records->next;

	if (records->left < sizeof(*record) || !record->size || record->size % sizeof(__u64))
		return NULL;
	return take_bytes(records, record->size);
}

/* Each of ours is a frame of its own, with whole records. */
static int note_compressed(struct survey *survey, const struct perf_event_header *frame)
{
	const size_t size = ZSTD_decompress(survey->unpacked, sizeof(survey->unpacked), frame + 1,
					    frame->size - sizeof(*frame));
	struct cursor records = cursor_over(survey->unpacked, ZSTD_isError(size) ? 0 : size);
	const struct perf_event_header *record;
	int err = 0;

	while (!err && (record = take_record(&records)))
		err = note_record(survey, record, NOT_IN_PLACE);
	return err;
}

/* A reader would neither show the records that are for perf alone, nor say where each lies. */
static int survey_file(struct survey *survey)
{
	const struct sink *sink = survey->sink;
	const struct file_section data = sink->preamble.header.data;
	char *file = mmap(NULL, data_end(sink), PROT_READ, MAP_SHARED, sink->output.fd, 0);
	const struct perf_event_header *record;
	struct cursor records;
	int err = 0;

	if (file == MAP_FAILED)
		return fail_with_errno(errno, "cannot read %s", sink->output.name);
	records = cursor_over(file + data.offset, data.size);
	while (!err && (record = take_record(&records))) {
		if (record->type == TOOL_RECORD_COMPRESSED)
			err = note_compressed(survey, record);
		else
			err = note_record(survey, record, (const char *)record - file);
	}
	munmap(file, data.offset + data.size);
	return err;
}

/* Makes perf, and only perf, forget the kernel's map that has @address. */
static int unregister(const struct kernel_maps *maps, __u64 address, __u64 time)
{
	struct builder out = {};

	perfmirror__begin_record(&out, PERF_RECORD_KSYMBOL, PERFMIRROR_MISC_SYNTHETIC);
	add_u64(&out, address);
	add_u32(&out, 1);
	add_u16(&out, PERF_RECORD_KSYMBOL_TYPE_UNKNOWN);
	add_u16(&out, PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER);
	add_name(&out, "gone");
	perfmirror__end_own_record(&out, maps->event, -1, -1, time);
	perfmirror__keep_for_perf(&out, maps->event->attr, time);
	return perfmirror__sink_take(maps->sink, &out);
}

/* The names of the kernel and its modules now stand for the builds that are running. */
static int renew_ids(const struct survey *survey, struct build_id_table *ids)
{
	struct build_id_table changed = {};
	int err = 0;

	for (const struct named_file *now = survey->ids_now.first; now && !err; now = now->next) {
		struct named_file *file = perfmirror__ids_find(ids, now->name);

		if (now->cpumode != PERF_RECORD_MISC_KERNEL || !file ||
		    same_build_id(&file->id, &now->id))
			continue;
		file->id = now->id;
		if (!perfmirror__ids_claim(&changed, now->name, &now->id, true))
			err = fail_no_memory();
	}
	if (!err)
		err = perfmirror__ids_announce(&changed, survey->sink);
	perfmirror__ids_free(&changed);
	return err;
}

int perfmirror__retire_earlier_kernel(const struct kernel_maps *maps,
				      const struct kernel_map *image, struct build_id_table *ids,
				      __u64 time)
{
	struct survey *survey = calloc(1, sizeof(*survey));
	int err;

	if (!survey)
		return fail_no_memory();
	survey->sink = maps->sink;
	perfmirror__read_boot_id(survey->boot_id);
	err = perfmirror__kernel_ids_add(&survey->ids_now, true);
	if (!err && image->start)
		err = perfmirror__list_kernel_maps("/proc/modules", image, &survey->maps);
	if (!err)
		err = survey_file(survey);
	if (has_number(maps->raw_numbers, PERF_RECORD_KSYMBOL))
		survey->stale = NULL;
	for (const struct stale_code *code = survey->stale; code; code = code->next) {
		for (size_t i = 0; i < code->nr_maps && !err; i++)
			err = unregister(maps, code->address, time);
	}
	if (!err)
		err = renew_ids(survey, ids);

	tdestroy(survey->by_address, free);
	perfmirror__ids_free(&survey->ids_then);
	perfmirror__ids_free(&survey->ids_now);
	free(survey->maps.at);
	free(survey);
	return err;
}
