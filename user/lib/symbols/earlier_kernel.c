// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A map of something that has moved or changed is hidden from perf, which would take its
 * symbols from the kernel as it is now. Code that has gone keeps its names in its own run,
 * and is unregistered at the end of that.
 */
#include <search.h>
#include <sys/mman.h>
#include <zstd.h>

#include "decode/decoder.h"
#include "symbols/earlier_kernel.h"
#include "symbols/kernel_ids.h"
#include "symbols/own_records.h"

#define NOT_IN_PLACE (-1)

struct stale_code {
	/* First, as it is the key in a search tree. */
	__u64 address;
	/* A module that came during a run has two maps. */
	size_t nr_maps;
	struct stale_code *next;
};

struct survey {
	struct sink *sink;
	/* The kernel as it is now. There are no maps if addresses are hidden. */
	struct kernel_map *maps;
	size_t nr_maps;
	struct build_id_table ids_now;
	char boot_id[BOOT_ID_SIZE];

	/* As of the record at hand. */
	bool same_boot;
	struct build_id_table ids_then;
	void *by_address;
	struct stale_code *stale;
	char unpacked[MAX_UNPACKED_SIZE] __attribute__((aligned(8)));
};

static int compare_addresses(const void *a, const void *b)
{
	const __u64 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static struct stale_code *find_stale(const struct survey *survey, __u64 address)
{
	struct stale_code **found = tfind(&address, &survey->by_address, compare_addresses);

	return found ? *found : NULL;
}

static int add_stale(struct survey *survey, __u64 address)
{
	struct stale_code *code = find_stale(survey, address);

	if (code) {
		code->nr_maps++;
		return 0;
	}
	code = malloc(sizeof(*code));
	if (!code)
		return fail_no_memory();
	*code = (struct stale_code){ address, 1, survey->stale };
	if (!tsearch(code, &survey->by_address, compare_addresses)) {
		free(code);
		return fail_no_memory();
	}
	survey->stale = code;
	return 0;
}

static bool is_image(const char *name)
{
	return !strncmp(name, KERNEL_NAME, strlen(KERNEL_NAME));
}

static const struct kernel_map *map_now(const struct survey *survey, const char *name)
{
	for (size_t i = 0; i < survey->nr_maps; i++) {
		if (!strcmp(survey->maps[i].name, name))
			return &survey->maps[i];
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
		  survey->same_boot && !survey->nr_maps)
		return 0;
	if (offset == NOT_IN_PLACE || (!now && survey->nr_maps && !is_image(name)))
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
	struct stale_code *code = find_stale(survey, address);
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

static int unregister_stale(const struct survey *survey, const struct perfmirror_event *event,
			    __u64 time)
{
	int err = 0;

	for (const struct stale_code *code = survey->stale; code; code = code->next) {
		for (size_t i = 0; i < code->nr_maps && !err; i++)
			err = perfmirror__write_unregister(survey->sink, event, code->address,
							   time);
	}
	return err;
}

/* The names of the kernel and its modules now stand for the builds that are running. */
static int renew_ids(const struct survey *survey, struct build_id_table *ids)
{
	struct build_id_table changed = {};
	int err = 0;

	for (const struct named_file *now = survey->ids_now.first; now && !err; now = now->next) {
		struct named_file *file = perfmirror__ids_find(ids, now->name);

		if (!now->in_kernel || !file || same_build_id(&file->id, &now->id))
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

static int look_at_kernel(struct survey *survey, const struct kernel_map *image)
{
	const int count = image->start ? perfmirror__list_kernel_maps("/proc/modules", image,
								      &survey->maps) :
					 0;

	if (count < 0)
		return count;
	survey->nr_maps = count;
	perfmirror__read_boot_id(survey->boot_id);
	return perfmirror__kernel_ids_add(&survey->ids_now, true);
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
	err = look_at_kernel(survey, image);
	if (!err)
		err = survey_file(survey);
	if (!err && !has_number(maps->raw_numbers, PERF_RECORD_KSYMBOL))
		err = unregister_stale(survey, maps->event, time);
	if (!err)
		err = renew_ids(survey, ids);

	tdestroy(survey->by_address, free);
	perfmirror__ids_free(&survey->ids_then);
	perfmirror__ids_free(&survey->ids_now);
	free(survey->maps);
	free(survey);
	return err;
}
