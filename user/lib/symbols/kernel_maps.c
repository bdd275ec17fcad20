// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes the kernel's maps, and changes them in place. The file is valid after each write. */
#include <stdio.h>

#include "decode/decoder.h"
#include "file/backdated.h"
#include "symbols/kernel_maps.h"

/* Enough for about 70 modules. */
#define SPARE_SIZE 8192
/* The most that one map takes of it. */
#define MAX_MAP_SIZE 192

/* In an MMAP, after the header, the task and the address. */
#define LENGTH_OFFSET (3 * sizeof(__u64))

static void add_record(struct builder *out, const struct kernel_maps *maps,
		       const struct kernel_map *map)
{
	perfmirror__begin_record(out, PERF_RECORD_MMAP,
				 PERF_RECORD_MISC_KERNEL | PERFMIRROR_MISC_SYNTHETIC);
	add_u32(out, -1);
	add_u32(out, 0);
	add_u64(out, map->start);
	add_u64(out, map->end - map->start);
	/* The image's offset is the address of the symbol in its name. */
	add_u64(out, map == maps->list.at ? map->start : 0);
	add_name(out, map->name);
	perfmirror__end_own_record(out, maps->event, -1, 0, maps->time);
}

static int write_spare(struct kernel_maps *maps)
{
	struct perfmirror_synth spare = {
		.header.size = SPARE_SIZE,
		.subtype = FILE_SYNTH_SPARE,
		.id = maps->event->ids[0],
	};
	struct builder out = {};

	wrap_synth(&spare);
	perfmirror__add_bytes(&out, &spare, sizeof(spare));
	perfmirror__add_bytes(&out, NULL, SPARE_SIZE - sizeof(spare));
	maps->spare_offset = data_end(maps->sink);
	maps->spare_size = SPARE_SIZE;
	return perfmirror__sink_take(maps->sink, &out);
}

int perfmirror__kernel_maps_write(struct kernel_maps *maps, const char *modules_path,
				  const struct kernel_map *image, __u64 time)
{
	struct builder out = {};
	int err;

	if (has_number(maps->raw_numbers, PERF_RECORD_MMAP))
		return 0;
	err = perfmirror__list_kernel_maps(modules_path, image, &maps->list);
	if (err)
		return err;
	maps->time = time;
	for (size_t i = 0; i < maps->list.count; i++) {
		maps->list.at[i].file_offset = data_end(maps->sink) + (off_t)out.size;
		add_record(&out, maps, &maps->list.at[i]);
	}
	err = perfmirror__sink_take(maps->sink, &out);
	if (err || !maps->follows_changes || !maps->sink->output.created ||
	    !can_backdate(maps->event->attr))
		return err;
	return write_spare(maps);
}

static int write_early_copy(struct kernel_maps *maps, struct kernel_map *map)
{
	struct perf_event_header spare = { .type = TOOL_RECORD_EVENT_UPDATE };
	struct builder copy = {};
	int err;

	add_record(&copy, maps, map);
	perfmirror__keep_for_perf(&copy, maps->event->attr, maps->time);
	maps->spare_size -= copy.size;
	spare.size = maps->spare_size;
	map->file_offset = maps->spare_offset + (off_t)maps->spare_size;

	if (copy.out_of_memory)
		err = fail_no_memory();
	else
		err = perfmirror__sink_patch(maps->sink, map->file_offset, copy.data, copy.size);
	free(copy.data);
	if (err)
		return err;
	return perfmirror__sink_patch(maps->sink, maps->spare_offset, &spare, sizeof(spare));
}

/*
 * Where it can read /proc/kcore, perf makes one map of all the modules' area. It then
 * gives a new KSYMBOL the wrong address, and drops that whole map when one is unregistered.
 * It does not use kcore if the file has a module that /proc/modules lacks.
 */
static int turn_kcore_off(struct kernel_maps *maps)
{
	struct kernel_map marker = { .start = 1, .end = 2, .name = "[kcore_is_out_of_date]" };

	if (maps->kcore_is_off)
		return 0;
	maps->kcore_is_off = true;
	return write_early_copy(maps, &marker);
}

/* The ends of the first maps are only upper bounds. New code inside one shows a better bound. */
static int make_room_at(struct kernel_maps *maps, __u64 address)
{
	for (size_t i = 0; i < maps->list.count; i++) {
		struct kernel_map *map = &maps->list.at[i];
		const __u64 length = address - map->start;

		if (map->unloaded || address <= map->start || address >= map->end)
			continue;
		map->end = address;
		return perfmirror__sink_patch(maps->sink, map->file_offset + (off_t)LENGTH_OFFSET,
					      &length, sizeof(length));
	}
	return 0;
}

/* A module in the place of one that has gone would take over that one's samples. */
static bool can_add(const struct kernel_maps *maps, const struct kernel_map *added)
{
	for (size_t i = 0; i < maps->list.count; i++) {
		const struct kernel_map *map = &maps->list.at[i];

		if ((map->start < added->end && added->start < map->end) ||
		    !strcmp(map->name, added->name))
			return false;
	}
	/* The marker for kcore must still fit. */
	return maps->spare_size >= sizeof(struct perfmirror_synth) + 2 * (size_t)MAX_MAP_SIZE;
}

static int add_module(struct kernel_maps *maps, const struct perfmirror_mmap_record *module)
{
	struct kernel_map map = { .start = module->addr, .end = module->addr + module->len };
	int err = make_room_at(maps, map.start);

	snprintf(map.name, sizeof(map.name), "%s", module->filename);
	if (err || !can_add(maps, &map))
		return err;
	err = write_early_copy(maps, &map);
	return err ? err : add_kernel_map(&maps->list, &map);
}

int perfmirror__kernel_maps_follow(struct kernel_maps *maps, const struct perfmirror_record *record)
{
	const struct perfmirror_ksymbol_record *ksymbol = record->ksymbol;
	int err;

	if (!maps->spare_size)
		return 0;
	if (record->type != PERF_RECORD_KSYMBOL)
		return add_module(maps, record->mmap);
	/* perf ignores a program that is not compiled. */
	if (!ksymbol->len)
		return 0;
	for (size_t i = 0; i < maps->list.count; i++)
		maps->list.at[i].unloaded |= maps->list.at[i].start == ksymbol->addr;
	err = make_room_at(maps, ksymbol->addr);
	return err ? err : turn_kcore_off(maps);
}
