// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gives each mapped file a name with one build id, and puts it in the build-id cache. */
#include <sys/mman.h>

#include "decode/decoder.h"
#include "replay/replay.h"
#include "symbols/file_names.h"
#include "symbols/symbols.h"

/* perf would give a vdso called "[vdso32]" the id of the 64-bit one. */
#define VDSO32_NAME "[32-bit vdso]"

struct symbols {
	struct symbols_opts opts;
	struct cacher *cacher;
	struct file_names names;
	/* The code that perf takes each process to have. It gets no UNMAP, as perf gets none. */
	struct perfmirror_replay *replay;
	/* The last REMAP. Its thread's next mapping is what has moved. */
	__u32 remap_tid;
	struct perfmirror_remap remap;
	struct builder records;
};

int perfmirror__symbols_open(const struct symbols_opts *opts, struct symbols **symbols)
{
	const struct perfmirror_replay_opts replay_opts = { .size = sizeof(replay_opts) };

	*symbols = calloc(1, sizeof(**symbols));
	if (!*symbols)
		return fail_no_memory();
	(*symbols)->opts = *opts;
	(*symbols)->cacher = perfmirror__store_cacher(opts->store);
	(*symbols)->names.ids = opts->ids;
	return perfmirror_replay_open(&replay_opts, &(*symbols)->replay);
}

void perfmirror__symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	perfmirror_replay_close(symbols->replay);
	perfmirror__names_free(&symbols->names);
	free(symbols->records.data);
	free(symbols);
}

/* Adds an MMAP2 for perf alone, or an MMAP if a prototype has that. @cause gives its sample_id. */
static int add_copy(struct symbols *symbols, const struct perfmirror_mmap_record *map,
		    const struct perfmirror_record *cause, __u64 time)
{
	const size_t id_size = perfmirror__sample_id_size(symbols->opts.attr);
	const __u64 raw_numbers = numbers_of_prototypes(symbols->opts.decoder);
	const __u32 type = has_number(raw_numbers, PERF_RECORD_MMAP2) ? PERF_RECORD_MMAP :
									PERF_RECORD_MMAP2;
	const __u16 misc = map->prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA;
	struct builder *out = &symbols->records;

	if (has_number(raw_numbers, type))
		return 0;
	perfmirror__begin_record(out, type,
				 misc | PERF_RECORD_MISC_USER | PERFMIRROR_MISC_SYNTHETIC);
	add_u32(out, cause->mmap->pid);
	add_u32(out, cause->mmap->tid);
	add_u64(out, map->addr);
	add_u64(out, map->len);
	add_u64(out, map->pgoff);
	if (type == PERF_RECORD_MMAP2) {
		add_u32(out, map->maj);
		add_u32(out, map->min);
		add_u64(out, map->ino);
		add_u64(out, map->ino_generation);
		add_u32(out, map->prot);
		add_u32(out, map->flags);
	}
	add_padded(out, map->filename, strnlen(map->filename, PATH_MAX - 1));
	perfmirror__add_bytes(out, (const char *)cause->raw + cause->raw->size - id_size, id_size);
	perfmirror__end_record(out);
	perfmirror__keep_for_perf(out, symbols->opts.attr, time + 1);
	return out->out_of_memory ? fail_no_memory() : 0;
}

/* Adds @renamed, which takes the place of @record in perf, unless it has the same name. */
static int tell_perf(struct symbols *symbols, const struct perfmirror_record *record,
		     const struct perfmirror_mmap_record *renamed,
		     const struct mapping_moment *moment)
{
	int err = 0;

	if (!renamed->filename)
		return fail_no_memory();
	if (!strcmp(renamed->filename, record->mmap->filename))
		return 0;
	for (size_t i = 0; i < moment->nr_times && !err; i++)
		err = add_copy(symbols, renamed, record, moment->times[i]);
	return err;
}

static int note_file(struct symbols *symbols, const struct perfmirror_record *record,
		     const struct mapping_moment *moment)
{
	struct perfmirror_mmap_record map = *record->mmap;
	struct perfmirror_record renamed = *record;
	struct file_identity identity;
	int err = perfmirror__store_identify(symbols->opts.store, record, &identity);

	if (err)
		return err;
	map.filename = perfmirror__names_get(&symbols->names, map.filename, &identity);
	err = tell_perf(symbols, record, &map, moment);
	if (err || !(map.prot & PROT_EXEC))
		return err;

	/* A snapshot of the whole system has many files that will never be sampled. */
	if (!record->synthetic || moment->sampled ||
	    symbols->opts.flags & PERFMIRROR_RECORDER_CACHE_ALL)
		perfmirror__cacher_add_mapping(symbols->cacher, record->mmap, map.pid,
					       &identity.id);
	map.file_build_id = &identity.id;
	renamed.mmap = &map;
	return perfmirror_replay_feed(symbols->replay, &renamed);
}

/* An earlier run may have had another kernel, and so have taken the vdso's name. */
static int note_vdso(struct symbols *symbols, const struct perfmirror_record *record,
		     const struct mapping_moment *moment)
{
	struct perfmirror_mmap_record map = *record->mmap;
	const struct vdso *vdso = perfmirror__store_find_vdso(symbols->opts.store, &map);

	if (!vdso)
		return 0;
	map.pgoff = 0;
	map.filename = perfmirror__names_get(&symbols->names,
					     is_32_bit_vdso(&map) ? VDSO32_NAME : VDSO_NAME,
					     &(struct file_identity){ .id = vdso->id });
	if (map.filename)
		perfmirror__cacher_add_vdso(symbols->cacher, vdso, map.filename);
	return tell_perf(symbols, record, &map, moment);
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

	/* A prototype's record may have anything where perf's has the name. */
	if (has_prototypes_layout(record) && map->filename[0] != '/' && !is_vdso(map))
		return 0;
	for (size_t i = 0; i < moment->nr_missing; i++) {
		err = add_copy(symbols, map, record, moment->times[i]);
		if (err)
			return err;
	}
	if (!record->synthetic && is_moved_memory(symbols, map))
		return restore_files(symbols, record);
	/* Of the files that are mapped as data, only programs have symbols. */
	if (symbols->opts.ids && mmap_has_file(map) &&
	    (map->prot & PROT_EXEC || perfmirror__ids_find(symbols->opts.ids, map->filename)))
		return note_file(symbols, record, moment);
	if (!(map->prot & PROT_EXEC))
		return 0;
	err = perfmirror_replay_feed(symbols->replay, record);
	if (err || !symbols->opts.ids || !is_vdso(map))
		return err;
	return note_vdso(symbols, record, moment);
}

int perfmirror__symbols_note_task(struct symbols *symbols, const struct perfmirror_record *record)
{
	return perfmirror_replay_feed(symbols->replay, record);
}

/* NOLINTNEXTLINE(misc-no-recursion): the tree is shallow. */
static void cache_uncounted(const struct symbols *symbols, const struct range *range, __u32 pid)
{
	for (; range && !range->count; range = range->right) {
		const struct perfmirror_mmap_record *map = &range->origin->map;

		cache_uncounted(symbols, range->left, pid);
		if (map->file_build_id)
			perfmirror__cacher_add_mapping(symbols->cacher, map, pid,
						       map->file_build_id);
	}
}

void perfmirror__symbols_note_sample(struct symbols *symbols, __u32 pid)
{
	const struct process *process = perfmirror__replay_find(symbols->replay, pid);

	if (!process || !(symbols->opts.flags & PERFMIRROR_RECORDER_CACHE))
		return;
	/* A part of the tree keeps its count until it changes, so relatives pass over what they share. */
	cache_uncounted(symbols, process->vm->ranges, pid);
	perfmirror__ranges_count(process->vm->ranges);
}

void perfmirror__symbols_review(const struct symbols *symbols)
{
	perfmirror__names_review(&symbols->names);
}

struct batch perfmirror__symbols_take_records(struct symbols *symbols)
{
	const struct batch records = { symbols->records.data, symbols->records.size };

	symbols->records.size = 0;
	return records;
}
