// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Writes the kernel's maps, and changes them in place. The file is valid after each write. */
#include <stdio.h>

#include "decode/decoder.h"
#include "file/backdated.h"
#include "symbols/kernel_maps.h"
#include "symbols/own_records.h"

/* Enough for about 70 modules. */
#define SPARE_SIZE 8192
/* The most that one map takes of it. */
#define MAX_MAP_SIZE 192

/* In an MMAP, after the header, the task and the address. */
#define LENGTH_OFFSET (3 * sizeof(__u64))

static int write_spare(struct kernel_maps *maps)
{
	union {
		struct perfmirror_synth synth;
		char bytes[SPARE_SIZE];
	} spare = { .bytes = {} };

	spare.synth.header.size = sizeof(spare);
	spare.synth.subtype = FILE_SYNTH_SPARE;
	spare.synth.id = maps->event->ids[0];
	wrap_synth(&spare.synth);
	maps->spare_offset = data_end(maps->sink);
	maps->spare_size = sizeof(spare);
	return perfmirror__sink_append(maps->sink, spare.bytes, sizeof(spare));
}

int perfmirror__kernel_maps_write(struct kernel_maps *maps, const struct kernel_map *image,
				  __u64 time)
{
	int count, err;

	if (has_number(maps->raw_numbers, PERF_RECORD_MMAP))
		return 0;
	count = perfmirror__list_kernel_maps("/proc/modules", image, &maps->at);
	if (count < 0)
		return count;
	maps->count = count;
	maps->room = count;
	maps->time = time;
	err = perfmirror__write_kernel_maps(maps->sink, maps->event, maps->at, maps->count, time);
	if (err || !maps->follows_changes || !maps->sink->output.created ||
	    !can_backdate(maps->event->attr))
		return err;
	return write_spare(maps);
}

/* It is marked as a copy, which our own reader leaves out. */
static int write_early_copy(struct kernel_maps *maps, struct kernel_map *map)
{
	struct perf_event_header *record, spare = { .type = TOOL_RECORD_EVENT_UPDATE };
	__u64 copy[MAX_MAP_SIZE / sizeof(__u64)];
	int err = perfmirror__make_kernel_map(maps->event, map, maps->time, &record);
	size_t size;

	if (err)
		return err;
	size = perfmirror__backdate(copy, record, maps->event->attr, BACKDATED_COPY, maps->time);
	free(record);

	maps->spare_size -= size;
	spare.size = maps->spare_size;
	map->file_offset = maps->spare_offset + (off_t)maps->spare_size;
	return perfmirror__sink_patch(maps->sink, map->file_offset, copy, size) ?:
		       perfmirror__sink_patch(maps->sink, maps->spare_offset, &spare,
					      sizeof(spare));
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
	for (struct kernel_map *map = maps->at; map < maps->at + maps->count; map++) {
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
static bool can_add(const struct kernel_maps *maps, const struct kernel_map *new)
{
	for (const struct kernel_map *map = maps->at; map < maps->at + maps->count; map++) {
		if ((map->start < new->end &&new->start < map->end) ||
		    !strcmp(map->name, new->name))
			return false;
	}
	/* The marker for kcore must still fit. */
	return maps->spare_size >= sizeof(struct perfmirror_synth) + 2 * (size_t)MAX_MAP_SIZE;
}

static int add_module(struct kernel_maps *maps, const struct perfmirror_mmap_record *module)
{
	struct kernel_map map = { .start = module->addr, .end = module->addr + module->len },
			  *grown;
	int err = make_room_at(maps, map.start);

	snprintf(map.name, sizeof(map.name), "%s", module->filename);
	if (err || !can_add(maps, &map))
		return err;
	grown = grow_array(maps->at, maps->count, &maps->room, sizeof(*grown));
	if (!grown)
		return fail_no_memory();
	maps->at = grown;
	err = write_early_copy(maps, &map);
	grown[maps->count++] = map;
	return err;
}

int perfmirror__kernel_maps_follow(struct kernel_maps *maps, const struct perfmirror_record *record)
{
	const struct perfmirror_ksymbol_record *ksymbol = record->ksymbol;

	if (!maps->spare_size)
		return 0;
	if (record->type != PERF_RECORD_KSYMBOL)
		return add_module(maps, record->mmap);
	/* perf ignores a program that is not compiled. */
	if (!ksymbol->len)
		return 0;
	for (struct kernel_map *map = maps->at; map < maps->at + maps->count; map++)
		map->unloaded |= map->start == ksymbol->addr;
	return make_room_at(maps, ksymbol->addr) ?: turn_kcore_off(maps);
}
