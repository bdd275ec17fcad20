// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gives each mapped file a name with one build id, and puts it in the build-id cache. */
#include <stdio.h>
#include <sys/mman.h>

#include "decode/decoder.h"
#include "file/backdated.h"
#include "naming/mapped_file.h"
#include "naming/symbols.h"
#include "replay/replay.h"

/* perf takes no longer name. */
#define MAX_NAME_LENGTH (PATH_MAX - 64)
/* Of an MMAP2, with its name, a note and any sample_id. */
#define MAX_COPY_SIZE (PATH_MAX + 256)

struct symbols {
	struct symbols_opts opts;
	/* The code that perf takes each process to have. It gets no UNMAP, as perf gets none. */
	struct perfmirror_replay *replay;
	/* The last REMAP. Its thread's next mapping is what has moved. */
	__u32 remap_tid;
	struct perfmirror_remap remap;
	char *records;
	size_t size, room;
};

int perfmirror__symbols_open(const struct symbols_opts *opts, struct symbols **symbols)
{
	const struct perfmirror_replay_opts replay_opts = { .size = sizeof(replay_opts) };

	*symbols = calloc(1, sizeof(**symbols));
	if (!*symbols)
		return fail_no_memory();
	(*symbols)->opts = *opts;
	return perfmirror_replay_open(&replay_opts, &(*symbols)->replay);
}

void perfmirror__symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	perfmirror_replay_close(symbols->replay);
	free(symbols->records);
	free(symbols);
}

/* The kernel gives no id if the file's first page is not in memory. */
static struct perfmirror_build_id id_of(const struct symbols *symbols,
					const struct perfmirror_mmap_record *map)
{
	const struct named_file *known = perfmirror__ids_find(symbols->opts.ids, map->filename);
	struct perfmirror_build_id id = { .size = map->build_id_size };

	if (map->file_build_id)
		return *map->file_build_id;
	if (map->build_id)
		memcpy(id.bytes, map->build_id, id.size);
	else if (known && known->ino == map->ino &&
		 (known->ino_generation == map->ino_generation || !known->ino_generation ||
		  !map->ino_generation))
		return known->id;
	else if (!symbols->opts.find_id || !symbols->opts.find_id(symbols->opts.context, map, &id))
		perfmirror__build_id_of_mapping(map, &id);
	return id;
}

/* The first file with a path keeps it as its name. Returns NULL if memory runs out. */
static struct named_file *name_file(const struct symbols *symbols,
				    const struct perfmirror_mmap_record *map)
{
	const struct perfmirror_build_id id = id_of(symbols, map);
	struct named_file *file = perfmirror__ids_claim(symbols->opts.ids, map->filename, &id,
							false);
	char name[PATH_MAX];

	if (file && same_build_id(&file->id, &id)) {
		file->ino = map->ino;
		file->ino_generation = map->ino_generation;
		return file;
	}
	snprintf(name, sizeof(name), "%.*s (%.12s)", MAX_NAME_LENGTH, map->filename,
		 id.size ? perfmirror__build_id_text(&id).text : "no build id");
	return file ? perfmirror__ids_claim(symbols->opts.ids, name, &id, false) : NULL;
}

static void cache(const struct symbols *symbols, struct named_file *file,
		  const struct perfmirror_mmap_record *map, __u32 pid)
{
	if (pid && pid == symbols->opts.uncached_pid)
		return;
	/* If this process has gone, the file may still be found through another. */
	if (symbols->opts.flags & PERFMIRROR_RECORDER_CACHE && !file->cached && file->id.size)
		file->cached = perfmirror__cache_mapped_file(map, pid, &file->id,
							     symbols->opts.cache_error);
}

/* Adds an MMAP2 for perf alone. @cause gives its sample_id. */
static int add_copy(struct symbols *symbols, const struct perfmirror_mmap_record *map,
		    const struct perfmirror_record *cause, __u64 time)
{
	const size_t id_size = perfmirror__sample_id_size(symbols->opts.attr);
	const size_t length = strnlen(map->filename, PATH_MAX - 1);
	struct {
		struct perf_event_header header;
		__u32 pid, tid;
		__u64 addr, len, pgoff;
		__u32 maj, min;
		__u64 ino, ino_generation;
		__u32 prot, flags;
		char rest[PATH_MAX + 64];
	} copy = {
		{ PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERFMIRROR_MISC_SYNTHETIC, 0 },
		cause->mmap->pid,
		cause->mmap->tid,
		map->addr,
		map->len,
		map->pgoff,
		map->maj,
		map->min,
		map->ino,
		map->ino_generation,
		map->prot,
		map->flags,
		"",
	};
	char *records = grow_array(symbols->records, symbols->size + MAX_COPY_SIZE, &symbols->room,
				   1);
	char *end;

	if (!records)
		return fail_no_memory();
	symbols->records = records;
	memcpy(copy.rest, map->filename, length);
	end = mempcpy(copy.rest + align8(length + 1),
		      (const char *)cause->raw + cause->raw->size - id_size, id_size);
	copy.header.size = end - (char *)&copy;
	symbols->size += perfmirror__backdate(records + symbols->size, &copy.header,
					      symbols->opts.attr, BACKDATED_COPY, time + 1);
	return 0;
}

static int note_file(struct symbols *symbols, const struct perfmirror_record *record,
		     const struct mapping_moment *moment)
{
	struct perfmirror_mmap_record map = *record->mmap;
	struct named_file *file = name_file(symbols, &map);
	int err = 0;

	if (!file)
		return fail_no_memory();
	/* A snapshot of the whole system has many files that will never be sampled. */
	if (!record->synthetic || moment->sampled ||
	    symbols->opts.flags & PERFMIRROR_RECORDER_CACHE_ALL)
		cache(symbols, file, &map, map.pid);
	if (!strcmp(file->name, map.filename))
		return 0;
	map.filename = file->name;
	for (size_t i = 0; i < moment->nr_times && !err; i++)
		err = add_copy(symbols, &map, record, moment->times[i]);
	return err;
}

/* The first range of a file that ends above @from, or NULL. */
static const struct range *next_file(const struct symbols *symbols, __u32 pid, __u64 from)
{
	const struct process *process = perfmirror__replay_find(symbols->replay, pid);
	const struct range *range = process ? perfmirror__ranges_find(process->vm->ranges, from) :
					      NULL;

	while (range && !mmap_has_file(&range->origin->map))
		range = perfmirror__ranges_find(process->vm->ranges, range->end);
	return range;
}

/*
 * A huge-page loader copies a program's code, and moves the copy over it. perf has no
 * record of such a move, and so keeps the symbols. It gets ours, so it must be told again.
 */
static int restore_files(struct symbols *symbols, const struct perfmirror_record *record)
{
	const __u64 start = record->mmap->addr, end = range_end(start, record->mmap->len);
	const struct range *range = next_file(symbols, record->mmap->pid, start);
	int err = 0;

	for (; range && range->start < end && !err;
	     range = next_file(symbols, record->mmap->pid, range->end)) {
		struct perfmirror_mmap_record map = range->origin->map;
		const struct named_file *file = symbols->opts.ids ? name_file(symbols, &map) : NULL;

		map.filename = file ? file->name : map.filename;
		map.addr = range->start;
		map.len = range->end - range->start;
		map.pgoff = range_offset(range);
		err = add_copy(symbols, &map, record, record->time);
	}
	return err;
}

void perfmirror__symbols_note_remap(struct symbols *symbols, const struct perfmirror_synth *synth)
{
	symbols->remap_tid = synth->tid;
	memcpy(&symbols->remap, synth + 1, sizeof(symbols->remap));
}

static bool is_moved_memory(struct symbols *symbols, const struct perfmirror_mmap_record *map)
{
	if (map->tid != symbols->remap_tid)
		return false;
	symbols->remap_tid = 0;
	return symbols->remap.new_start != symbols->remap.old_start &&
	       (!mmap_has_file(map) || map->flags & MAP_HUGETLB);
}

int perfmirror__symbols_note_mapping(struct symbols *symbols,
				     const struct perfmirror_record *record,
				     const struct mapping_moment *moment)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	int err;

	if (!record->synthetic && is_moved_memory(symbols, map))
		return restore_files(symbols, record);
	if (!(map->prot & PROT_EXEC))
		return 0;
	err = perfmirror_replay_feed(symbols->replay, record);
	if (err || !symbols->opts.ids || !mmap_has_file(map))
		return err;
	return note_file(symbols, record, moment);
}

int perfmirror__symbols_note_task(struct symbols *symbols, const struct perfmirror_record *record)
{
	return perfmirror_replay_feed(symbols->replay, record);
}

int perfmirror__symbols_note_sample(struct symbols *symbols, __u32 pid)
{
	if (!symbols->opts.ids || !(symbols->opts.flags & PERFMIRROR_RECORDER_CACHE))
		return 0;
	for (const struct range *range = next_file(symbols, pid, 0); range;
	     range = next_file(symbols, pid, range->end)) {
		const struct perfmirror_mmap_record *map = &range->origin->map;
		struct named_file *file = name_file(symbols, map);

		if (!file)
			return fail_no_memory();
		cache(symbols, file, map, pid);
	}
	return 0;
}

struct batch perfmirror__symbols_take_records(struct symbols *symbols)
{
	const struct batch records = { symbols->records, symbols->size };

	symbols->size = 0;
	return records;
}
