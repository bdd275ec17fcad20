// SPDX-License-Identifier: GPL-2.0-only
/* The call chains and the samples that a prototype takes. All this can run in an NMI. */
#include "proto/write.h"
#include "record/sample_site.h"

/* Enough for the frames between a probe and the walk. */
#define MAX_OWN_FRAMES 12

static bool is_own_frame(const struct perfmirror_output *out, u64 address)
{
	const struct module *owner = out->prototype->owner;

	return within_module(address, THIS_MODULE) || (owner && within_module(address, owner));
}

/* Leaves out the frames that the chain has only because the probe is there. */
static unsigned int copy_frames(u64 *ips, unsigned int room, const struct mirror_callchain *chain,
				const struct perfmirror_output *out)
{
	bool in_probe = !out->regs;
	unsigned int nr = 0;

	for (unsigned int i = 0; i < chain->nr && nr < room; i++) {
		if (chain->entries[i] != PERF_CONTEXT_KERNEL) {
			in_probe = in_probe && is_own_frame(out, chain->entries[i]);
			if (in_probe)
				continue;
		}
		ips[nr++] = chain->entries[i];
	}
	return nr;
}

unsigned int perfmirror_callchain(struct perfmirror_output *out, u64 *ips, unsigned int room,
				  unsigned int parts)
{
	const unsigned int frames = min(room, PERFMIRROR_MAX_SCRATCH + 0U) + MAX_OWN_FRAMES;
	const unsigned int scratch_used = out->scratch_used;
	struct mirror_callchain *chain;
	struct pt_regs regs = {};

	chain = out->task == current ? perfmirror_scratch(out, mirror_callchain_size(frames)) :
				       NULL;
	if (!chain)
		return 0;
	out->scratch_used = scratch_used;
	perf_fetch_caller_regs(&regs);
	mirror_callchain_take(chain, frames, parts & PERFMIRROR_CHAIN_KERNEL,
			      parts & PERFMIRROR_CHAIN_USER, out->regs ?: &regs);
	return copy_frames(ips, room, chain, out);
}
EXPORT_SYMBOL_GPL(perfmirror_callchain);

static unsigned int find_user_part(const struct perfmirror_sample *sample)
{
	unsigned int i = 0;

	while (i < sample->nr_ips && sample->ips[i] != PERF_CONTEXT_USER)
		i++;
	return i;
}

static void drop_kernel_part(struct perfmirror_sample *sample)
{
	const unsigned int nr = find_user_part(sample);

	sample->ips += nr;
	sample->nr_ips -= nr;
}

static u64 first_address(const struct perfmirror_sample *sample)
{
	for (unsigned int i = 0; i < sample->nr_ips; i++) {
		if (sample->ips[i] < PERF_CONTEXT_MAX)
			return sample->ips[i];
	}
	return 0;
}

/* Leaves out what @attr excludes. An event of user mode gets the place that called the kernel. */
static void fit_to_attr(struct perfmirror_sample *sample, const struct perf_event_attr *attr)
{
	if (attr->exclude_kernel) {
		drop_kernel_part(sample);
		if (sample->ip >= TASK_SIZE_MAX)
			sample->ip = 0;
	}
	if (!sample->ip)
		sample->ip = first_address(sample);
	if (attr->exclude_callchain_kernel)
		drop_kernel_part(sample);
	if (attr->exclude_callchain_user)
		sample->nr_ips = find_user_part(sample);
	if (!(attr->sample_type & PERF_SAMPLE_CALLCHAIN))
		sample->nr_ips = 0;
}

static int check_event(const struct perfmirror_output *out, const struct perfmirror_sample *sample,
		       const struct perf_event_attr *attr)
{
	if (attr->sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_RAW | PERF_SAMPLE_REGS_INTR))
		return mirror_note_mistake(-EINVAL, out->prototype,
					   "its event needs values, raw data or REGS_INTR");
	if (!(attr->sample_type & PERF_SAMPLE_PERIOD) &&
	    (attr->freq || sample->period != attr->sample_period))
		return mirror_note_no_period(out->prototype);
	return 0;
}

/* @index is that of @settings in the stream's events. */
static void write_to_event(struct mirror_writer *writer, const struct perfmirror_output *out,
			   const struct mirror_event_settings *settings, unsigned int index,
			   struct perfmirror_sample sample)
{
	struct mirror_writer own = *writer;

	/* At a FORK, the writer is the parent's. */
	own.pids = mirror_task_pids(own.stream, out->task);
	if (!own.event) {
		own.id = mirror_stream_id(own.stream, index + 1, own.cpu_nr);
		own.stream_id = own.id;
	}
	fit_to_attr(&sample, &settings->attr);
	if (mirror_write_taken_sample(&own, out, settings, &sample) && own.event)
		mirror_event_count_sample(&own);
	if (!own.event)
		writer->urgency = own.urgency;
}

static int write_to_events(struct mirror_writer *writer, const struct perfmirror_output *out,
			   const struct perfmirror_sample *sample,
			   bool (*suits)(const struct perf_event_attr *attr))
{
	const struct mirror_stream *stream = writer->stream;
	const struct mirror_event_settings *events = stream->event ? &stream->event->sampling :
								     stream->settings.events;
	const unsigned int nr_events = stream->event ? 1 : stream->settings.nr_events;
	int err = 0;

	if (READ_ONCE(stream->samples_paused) ||
	    !mirror_samples_cpu(&stream->settings, smp_processor_id()))
		return 0;
	for (unsigned int i = 0; i < nr_events; i++) {
		const struct perf_event_attr *attr = &events[i].attr;

		if (!attr->sample_period || mirror_attr_is_dummy(attr) ||
		    (suits && !suits(&events[i].asked.attr)))
			continue;
		if (mirror_count_if_refused(out, check_event(out, sample, attr)))
			err = -EINVAL;
		else
			write_to_event(writer, out, &events[i], i, *sample);
	}
	return err;
}

static void take_own_chain(struct perfmirror_output *out, struct perfmirror_sample *sample)
{
	u64 *ips = perfmirror_scratch(out, PERF_MAX_STACK_DEPTH * sizeof(u64));

	sample->ips = ips;
	sample->nr_ips = 0;
	if (ips)
		sample->nr_ips = perfmirror_callchain(out, ips, PERF_MAX_STACK_DEPTH,
						      PERFMIRROR_CHAIN_BOTH);
}

int perfmirror_sample(struct perfmirror_output *out, const struct perfmirror_sample *sample,
		      bool (*suits)(const struct perf_event_attr *attr))
{
	const unsigned int scratch_used = out->scratch_used;
	struct perfmirror_sample taken = *sample;
	struct mirror_writer writer;
	int err;

	if (!(out->watch || (out->additions && out->additions->writer->cpu)) ||
	    (sample->ips && sample->nr_ips > PERFMIRROR_MAX_STACK)) {
		err = mirror_note_mistake(-EINVAL, out->prototype,
					  "a sample cannot be taken there, or be so long");
		return mirror_count_if_refused(out, err);
	}
	if (!taken.ips)
		take_own_chain(out, &taken);

	if (out->additions) {
		err = write_to_events(out->additions->writer, out, &taken, suits);
	} else {
		mirror_open_writer_for(&writer, out);
		err = write_to_events(&writer, out, &taken, suits);
		mirror_writer_close(&writer);
	}
	out->scratch_used = scratch_used;
	return err;
}
EXPORT_SYMBOL_GPL(perfmirror_sample);
