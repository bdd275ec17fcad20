// SPDX-License-Identifier: GPL-2.0-only
/* A CPU counts each ITRACE_START that is due, and each stream that wants all switches. */
#include "core/switch_demand.h"

DEFINE_PER_CPU(atomic_t, mirror_switch_demand);

static void add_to_all(int amount)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		atomic_add(amount, per_cpu_ptr(&mirror_switch_demand, nr));
}

/* From now on @stream needs every switch. Needs its control_lock, unless the stream is new. */
void mirror_switch_demand_all(struct mirror_stream *stream)
{
	if (!stream->wants_all_switches)
		add_to_all(1);
	stream->wants_all_switches = true;
}

/* For a new stream, which no probe can reach yet. */
void mirror_switch_demand_begin(struct mirror_stream *stream)
{
	unsigned int nr;

	if (stream->settings.attr.context_switch)
		mirror_switch_demand_all(stream);
	if (!(stream->settings.flags & PERFMIRROR_F_ITRACE_START))
		return;
	for_each_possible_cpu(nr)
		per_cpu_ptr(stream->cpus, nr)->itrace_start_due = 1;
	add_to_all(1);
}

/* Returns true once, if @cpu is due an ITRACE_START. */
bool mirror_take_itrace_start(struct mirror_cpu *cpu)
{
	if (!xchg(&cpu->itrace_start_due, 0))
		return false;
	atomic_dec(per_cpu_ptr(&mirror_switch_demand, cpu->nr));
	return true;
}

/* No probe can reach @stream any more. Safe even without mirror_switch_demand_begin(). */
void mirror_switch_demand_end(struct mirror_stream *stream)
{
	unsigned int nr;

	if (stream->wants_all_switches)
		add_to_all(-1);
	if (!stream->cpus)
		return;
	for_each_possible_cpu(nr)
		mirror_take_itrace_start(per_cpu_ptr(stream->cpus, nr));
}
