// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Rewrites each batch with the times that the placer chooses. */
#include "file/backdated.h"
#include "naming/namer.h"
#include "naming/placer.h"
#include "naming/sample_layout.h"
#include "symbols/symbols.h"
#include "tasks/task_event.h"

struct namer {
	struct namer_opts opts;
	struct sample_layout layout;
	struct placer placer;
	/* NULL while there are no build ids, no exact maps and no mappings of a prototype's. */
	struct symbols *symbols;
	/* The bytes at the start of the next batch that need no second look. */
	size_t skipped;

	/*
	 * To sort a record, perf walks its queue from the record before. So a process's
	 * copies go to @out together, while their originals wait in @held. A note makes a
	 * record less than half as large again.
	 */
	size_t out_size;
	size_t held_size;
	/* Until a batch's first snapshot record, the output is the batch itself, and not @out. */
	bool copying;
	char out[3 * LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
	char held[3 * LOOP_BUFFER_SIZE / 2] __attribute__((aligned(8)));
};

static void release_held(struct namer *namer)
{
	memcpy(namer->out + namer->out_size, namer->held, namer->held_size);
	namer->out_size += namer->held_size;
	namer->held_size = 0;
}

/* Returns where the next record goes, and in *@size the count to add its size to. */
static char *next_place(struct namer *namer, bool hold, size_t **size)
{
	if (!hold && namer->held_size)
		release_held(namer);
	*size = hold ? &namer->held_size : &namer->out_size;
	return (hold ? namer->held : namer->out) + **size;
}

static void put_unchanged(struct namer *namer, const void *records, size_t length, bool hold)
{
	size_t *size = &namer->out_size;

	if (namer->copying)
		memcpy(next_place(namer, hold, &size), records, length);
	*size += length;
}

/* The decoder must know the time of day, and which numbers are raw. */
static void tell_decoder(const struct namer *namer, struct perfmirror_synth *synth)
{
	const struct perfmirror_synth wrapped = *synth;

	if (synth->subtype != PERFMIRROR_SYNTH_WALL_CLOCK &&
	    synth->subtype != PERFMIRROR_SYNTH_PROTO_TYPE)
		return;
	synth->header.type = PERFMIRROR_RECORD_SYNTH;
	synth->reserved = 0;
	perfmirror__decode(namer->opts.decoder, namer->opts.events, &synth->header);
	*synth = wrapped;
}

static int rewrite_synth(struct namer *namer, struct perfmirror_synth *synth)
{
	/* No copy may come between a record and its companion. */
	const bool hold = namer->held_size && synth->subtype == PERFMIRROR_SYNTH_COMPANION;

	put_unchanged(namer, synth, synth->header.size, hold);
	tell_decoder(namer, synth);
	if (synth->subtype == PERFMIRROR_SYNTH_REMAP && namer->symbols)
		perfmirror__symbols_note_remap(namer->symbols, synth);
	return perfmirror__placer_note_synth(&namer->placer, synth);
}

static bool begins_description(const struct perfmirror_record *record)
{
	return record->type == PERF_RECORD_FORK && record->task->pid == record->task->tid;
}

static int open_symbols(struct namer *namer)
{
	const struct symbols_opts opts = {
		.attr = namer->opts.attr,
		.decoder = namer->opts.decoder,
		.ids = namer->opts.ids,
		.store = namer->opts.store,
		.flags = namer->opts.flags,
	};

	return perfmirror__symbols_open(&opts, &namer->symbols);
}

static int tell_of_mapping(struct namer *namer, const struct placement *placement, const char *end)
{
	struct decoder *decoder = namer->opts.decoder;
	const struct perfmirror_record *record = &decoder->record;
	const struct perf_event_header *next =
		(const void *)((const char *)record->raw + record->raw->size);
	/* A record at time 0 is not sorted, so anything that is sorted comes after it. */
	struct mapping_moment moment = {
		.times = { placement->time ?: namer->placer.rounds.horizon,
			   namer->placer.current.early ?: namer->placer.rounds.horizon },
		.nr_times = 1 + placement->has_copy,
		.sampled = pid_state_of(namer->placer.pids, record->mmap->pid)->sampled,
	};

	if (has_prototypes_layout(record) &&
	    (placement->has_copy || placement->time != record->time)) {
		moment.nr_missing = moment.nr_times;
		moment.times[moment.nr_times++] = record->time;
	}
	if ((const char *)next < end && is_companion_header(next))
		perfmirror__join_companion(decoder, (const void *)next);
	return perfmirror__symbols_note_mapping(namer->symbols, record, &moment);
}

/* For the record just decoded, whose batch stops at @end. */
static int tell_symbols(struct namer *namer, const struct placement *placement, const char *end)
{
	const struct perfmirror_record *record = &namer->opts.decoder->record;
	struct pid_state *state = pid_state_of(namer->placer.pids, record->pid);

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		if (!state->sampled)
			perfmirror__symbols_note_sample(namer->symbols, record->pid);
		state->sampled = true;
		return 0;
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return perfmirror__symbols_note_task(namer->symbols, record);
	default:
		return is_user_mapping(record) ? tell_of_mapping(namer, placement, end) : 0;
	}
}

static int rewrite_record(struct namer *namer, const struct perf_event_header *header,
			  const char *end)
{
	const struct perfmirror_record *record = &namer->opts.decoder->record;
	const struct perf_event_attr *attr = namer->opts.attr;
	struct placement placement;
	size_t *size;
	bool hold;
	char *to;
	int err;

	if (perfmirror__decode(namer->opts.decoder, namer->opts.events, header) == DECODE_MALFORMED)
		return fail_with(EPROTO, "the module delivered a malformed record");
	err = perfmirror__place(&namer->placer, record, &placement);
	if (!err && !namer->symbols && has_prototypes_layout(record) && is_user_mapping(record))
		err = open_symbols(namer);
	if (!err && namer->symbols)
		err = tell_symbols(namer, &placement, end);
	if (err)
		return err;

	/* A note would change a layout that is not ours. */
	if (has_prototypes_layout(record))
		placement = (struct placement){ .time = record->time };
	if (record->synthetic && !namer->copying) {
		memcpy(namer->out, (const char *)header - namer->out_size, namer->out_size);
		namer->copying = true;
	}
	if (placement.has_copy)
		namer->out_size += perfmirror__backdate(namer->out + namer->out_size, header, attr,
							BACKDATED_COPY,
							namer->placer.current.early);
	hold = record->synthetic && !begins_description(record);
	if (placement.time == record->time) {
		put_unchanged(namer, header, header->size, hold);
		return 0;
	}
	to = next_place(namer, hold, &size);
	*size += perfmirror__backdate(to, header, attr, BACKDATED_ORIGINAL, placement.time);
	return 0;
}

/*
 * Nearly all samples are of a described process, and need no decoding. Takes note
 * of those from @start to the first other record, and returns their size.
 */
static size_t note_named_samples(struct namer *namer, const char *start, const char *end,
				 __u64 *count)
{
	const struct sample_layout layout = namer->layout;
	__u64 named_pid = ~0ULL, samples = 0;
	const char *next = start;

	*count = 0;
	if (!layout.pid)
		return 0;
	for (; next < end; samples++) {
		const struct perf_event_header *header = (const void *)next;
		const __u64 *words = (const void *)next;
		__u32 pid, cpu = PERFMIRROR_NO_CPU;

		if (header->type != PERF_RECORD_SAMPLE || unlikely(!header->size))
			break;
		memcpy(&pid, &words[layout.pid], sizeof(pid));
		if (unlikely(pid != named_pid)) {
			const struct pid_state *state = pid_state_of(namer->placer.pids, pid);

			if ((is_in_user_space(header) && !state->described) ||
			    (namer->symbols && !state->sampled))
				break;
			named_pid = state->described ? pid : named_pid;
		}
		if (layout.cpu)
			memcpy(&cpu, &words[layout.cpu], sizeof(cpu));
		rounds_advance(&namer->placer.rounds, 0, cpu, words[layout.time]);
		next += header->size;
	}
	namer->placer.rounds.size += next - start;
	*count = samples;
	return next - start;
}

static size_t pass_named_samples(struct namer *namer, const char *start, const char *end)
{
	__u64 count;
	const size_t size = note_named_samples(namer, start, end, &count);

	if (size)
		put_unchanged(namer, start, size, false);
	return size;
}

size_t perfmirror__namer_skip_samples(struct namer *namer, const struct batch *batch, __u64 *count)
{
	namer->skipped = note_named_samples(namer, batch->data, batch->data + batch->size, count);
	return namer->skipped;
}

int perfmirror__namer_rewrite(struct namer *namer, const struct batch *batch, bool caught_up,
			      struct namer_output *output)
{
	const char *next = batch->data + namer->skipped, *const end = batch->data + batch->size;
	int err = 0;

	namer->out_size = namer->skipped;
	namer->skipped = 0;
	namer->copying = false;
	while (!err && (next += pass_named_samples(namer, next, end)) < end) {
		const struct perf_event_header *header = (const void *)next;

		if (header->type == TOOL_RECORD_EVENT_UPDATE)
			err = rewrite_synth(namer, (void *)header);
		else
			err = rewrite_record(namer, header, end);
		next += header->size;
	}
	release_held(namer);

	if (namer->symbols)
		output->additions = perfmirror__symbols_take_records(namer->symbols);
	output->records.data = namer->copying ? namer->out : batch->data;
	output->records.size = namer->out_size;
	output->ends_round = batch->size &&
			     perfmirror__rounds_try_end(&namer->placer.rounds, caught_up);
	if (err || !output->ends_round)
		return err;
	return perfmirror__placer_end_round(&namer->placer);
}

int perfmirror__namer_flush(struct namer *namer, __u64 time)
{
	return perfmirror__placer_flush(&namer->placer, time);
}

int perfmirror__namer_finish(struct namer *namer)
{
	if (namer->symbols)
		perfmirror__symbols_review(namer->symbols);
	return perfmirror__namer_flush(namer, 0);
}

size_t perfmirror__namer_stream_size(struct namer *namer, size_t size)
{
	size_t stream_size = 0;

	if (!namer->copying)
		return size;
	for (size_t offset = 0; offset < size;) {
		struct perf_event_header *header = (void *)(namer->out + offset);

		offset += header->size;
		if (header->type == PERF_RECORD_SAMPLE ||
		    !(header->misc & PERFMIRROR_MISC_SYNTHETIC) ||
		    perfmirror__restore_backdated(header, namer->opts.attr) != BACKDATED_COPY)
			stream_size += header->size;
	}
	return stream_size;
}

int perfmirror__namer_open(const struct namer_opts *opts, struct namer **namer)
{
	const bool needs_symbols = opts->ids || opts->stream_flags & PERFMIRROR_F_EXACT_MAPS;
	struct namer *self = calloc(1, sizeof(*self));

	*namer = NULL;
	if (!self) {
		free(opts->earlier_pids);
		return fail_no_memory();
	}
	self->opts = *opts;
	self->layout = perfmirror__sample_layout(opts->events);
	self->placer.pids = opts->earlier_pids;
	self->placer.kernel_maps = opts->kernel_maps;
	self->placer.unnamed.info = opts->info;
	if (perfmirror__placer_init(&self->placer) || (needs_symbols && open_symbols(self))) {
		perfmirror__namer_close(self);
		return fail_no_memory();
	}
	perfmirror__rounds_init(&self->placer.rounds, opts->stream_flags);
	perfmirror__rounds_restart(&self->placer.rounds, opts->earlier_end);
	*namer = self;
	return 0;
}

void perfmirror__namer_close(struct namer *namer)
{
	if (!namer)
		return;
	perfmirror__symbols_close(namer->symbols);
	perfmirror__placer_free(&namer->placer);
	free(namer);
}
