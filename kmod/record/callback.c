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
 * the nesting of a ring's writers within MIRROR_RING_DEPTH_MASK. The words' callbacks
 * have the same in the upper half.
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

static __always_inline bool enter(unsigned int first_bit)
{
	const u8 context = BIT(first_bit + interrupt_context_level());

	if (raw_cpu_read(busy) & context)
		return false;
	this_cpu_or(busy, context);
	return true;
}

static __always_inline void leave(unsigned int first_bit)
{
	const u8 context = BIT(first_bit + interrupt_context_level());

	this_cpu_and(busy, (u8)~context);
}

notrace bool mirror_callbacks_enter(void)
{
	return enter(0);
}

notrace void mirror_callbacks_leave(void)
{
	leave(0);
}

notrace bool mirror_words_enter(void)
{
	return enter(MIRROR_NR_CONTEXTS);
}

notrace void mirror_words_leave(void)
{
	leave(MIRROR_NR_CONTEXTS);
}

int mirror_note_mistake(int err, const struct perfmirror_prototype *prototype, const char *format,
			...)
{
	struct mirror_prototype_slot *slot = prototype->slot;
	va_list arguments;

	/* A CPU that is going offline would never run the work. A later mistake is logged. */
	if (!rcu_is_watching() || cpu_is_offline(raw_smp_processor_id()) ||
	    READ_ONCE(slot->made_mistake) || xchg(&slot->made_mistake, 1))
		return err;
	va_start(arguments, format);
	vsnprintf(slot->mistake, sizeof(slot->mistake), format, arguments);
	va_end(arguments);
	irq_work_queue(&slot->log_work);
	return err;
}

int mirror_note_too_big(const struct perfmirror_prototype *prototype, size_t room)
{
	return mirror_note_mistake(-EMSGSIZE, prototype, "it takes more than the %zu bytes left",
				   room);
}

int mirror_note_no_period(const struct perfmirror_prototype *prototype)
{
	return mirror_note_mistake(-EINVAL, prototype,
				   "its event's samples have no period; use a frequency");
}

/* Returns @err. */
int mirror_count_if_refused(const struct perfmirror_output *out, int err)
{
	if (err) {
		this_cpu_inc(out->subscription->cpus->refused);
		mirror_note_failure(out);
	}
	return err;
}

/* Takes @size bytes of what the site's types may add. */
int mirror_additions_charge(const struct perfmirror_output *out, size_t size)
{
	if (size > out->additions->room)
		return mirror_note_too_big(out->prototype, out->additions->room);
	out->additions->room -= size;
	return 0;
}

/* The same, for memory that lasts until the record is written. NULL if there is no room. */
void *mirror_additions_take(const struct perfmirror_output *out, size_t size)
{
	if (mirror_additions_charge(out, size))
		return NULL;
	out->additions->taken += size;
	return mirror_additions_buffer() + PERFMIRROR_MAX_SITE_SIZE - out->additions->taken;
}
