// SPDX-License-Identifier: GPL-2.0-only
/* Wakes a stream's readers, at once or by a deadline. */
#include <linux/cpumask.h>
#include <linux/jiffies.h>

#include "compat/compat.h"
#include "core/wakeup.h"

void mirror_wakeup_now(struct mirror_stream *stream)
{
	/* Pairs with the barrier after @ready is cleared in mirror_batch_begin(). */
	smp_store_release(&stream->ready, true);
	wake_up_interruptible_all(stream->readers);
}

void mirror_wakeup_at_latest(struct mirror_stream *stream, unsigned long deadline)
{
	timer_reduce(&stream->ready_timer, deadline);
}

void mirror_wakeup_cancel_deadline(struct mirror_stream *stream)
{
	timer_delete(&stream->ready_timer);
}

void mirror_wakeup_request(struct mirror_stream *stream, enum mirror_urgency urgency)
{
	if (urgency == MIRROR_URGENCY_NOW)
		mirror_wakeup_now(stream);
	else if (stream->settings.max_latency)
		mirror_wakeup_at_latest(stream, jiffies + stream->settings.max_latency);
}

/* For a writer in any context. */
void mirror_wakeup_from_ring(struct mirror_cpu *cpu, enum mirror_urgency urgency)
{
	/* In a dying CPU's last switch, the work would never run, and close would hang. */
	if (cpu_is_offline(cpu->nr))
		return;

	WRITE_ONCE(cpu->signalled, urgency);
	irq_work_queue(&cpu->wakeup_work);
}

/* If the reader has reset @told meanwhile, its scan saw the record. */
static void run_wakeup_work(struct irq_work *work)
{
	struct mirror_cpu *cpu = container_of(work, struct mirror_cpu, wakeup_work);

	mirror_wakeup_request(cpu->stream, READ_ONCE(cpu->signalled));
}

static void ready_timer_expired(struct timer_list *timer)
{
	mirror_wakeup_now(container_of(timer, struct mirror_stream, ready_timer));
}

void mirror_wakeup_init(struct mirror_stream *stream)
{
	timer_setup(&stream->ready_timer, ready_timer_expired, 0);
}

void mirror_wakeup_init_cpu(struct mirror_cpu *cpu)
{
	init_irq_work(&cpu->wakeup_work, run_wakeup_work);
	mirror_wakeup_rearm(cpu);
}

/* No writer or reader may be left. */
void mirror_wakeup_cancel(struct mirror_stream *stream)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		irq_work_sync(&per_cpu_ptr(stream->cpus, nr)->wakeup_work);
	timer_delete_sync(&stream->ready_timer);
}
