// SPDX-License-Identifier: GPL-2.0-only
/* Gives a callback its memory, and stops recursion. All but the set-up can run in an NMI. */
#include <linux/percpu.h>

#include "record/callback.h"

/* Guards the allocation of the buffers, which then stay until the module is unloaded. */
static DEFINE_MUTEX(buffers_lock);
struct mirror_buffers __percpu *mirror_buffers[MIRROR_NR_CONTEXTS];

/*
 * Stops recursion, as a prototype may probe a function that we call. It has a
 * bit for each context, whose holder owns that context's buffers. That also keeps
 * the nesting of a ring's writers within MIRROR_RING_DEPTH_MASK.
 */
static DEFINE_PER_CPU(u8, busy);

/* Goes before the first callback is registered. */
int mirror_callbacks_prepare(void)
{
	unsigned int i;
	int err = 0;

	mutex_lock(&buffers_lock);
	for (i = 0; i < MIRROR_NR_CONTEXTS; i++) {
		if (!mirror_buffers[i])
			mirror_buffers[i] = alloc_percpu(struct mirror_buffers);
		if (!mirror_buffers[i])
			err = -ENOMEM;
	}
	mutex_unlock(&buffers_lock);
	return err;
}

void mirror_callbacks_exit(void)
{
	unsigned int i;

	for (i = 0; i < MIRROR_NR_CONTEXTS; i++)
		free_percpu(mirror_buffers[i]);
}

notrace bool mirror_callbacks_enter(void)
{
	const u8 context = BIT(interrupt_context_level());

	if (raw_cpu_read(busy) & context)
		return false;
	this_cpu_or(busy, context);
	return true;
}

notrace void mirror_callbacks_leave(void)
{
	const u8 context = BIT(interrupt_context_level());

	this_cpu_and(busy, (u8)~context);
}
