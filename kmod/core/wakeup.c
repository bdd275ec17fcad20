// SPDX-License-Identifier: GPL-2.0-only
/* Wakes a stream's readers, at once or by a deadline. */
#include <linux/cpumask.h>
#include <linux/jiffies.h>

#include "compat/compat.h"
#include "compat/locking.h"
#include "core/wakeup.h"

struct workqueue_struct *mirror_urgent_queue;

void mirror_wakeup_now(struct mirror_stream *stream)
{
	/* Pairs with the barrier after @ready is cleared in mirror_batch_begin(). */
	smp_store_release(&stream->ready, true);
	wake_up_interruptible_all(stream->readers);
}

void mirror_wakeup_from_probe(struct mirror_stream *stream)
{
	/* Pairs with the barrier after @ready is cleared in mirror_batch_begin(). */
	smp_store_release(&stream->ready, true);
	queue_work(mirror_urgent_queue, &stream->wake_readers_work);
}

static void wake_readers(struct work_struct *work)
{
	struct mirror_stream *stream = container_of(work, struct mirror_stream, wake_readers_work);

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
	const enum mirror_urgency urgency = READ_ONCE(cpu->signalled);

	if (COMPAT_LOCKS_SLEEP && urgency == MIRROR_URGENCY_NOW)
		mirror_wakeup_from_probe(cpu->stream);
	else
		mirror_wakeup_request(cpu->stream, urgency);
}

static void ready_timer_expired(struct timer_list *timer)
{
	mirror_wakeup_now(container_of(timer, struct mirror_stream, ready_timer));
}

void mirror_wakeup_init(struct mirror_stream *stream)
{
	timer_setup(&stream->ready_timer, ready_timer_expired, 0);
	INIT_WORK(&stream->wake_readers_work, wake_readers);
}

void mirror_wakeup_init_cpu(struct mirror_cpu *cpu)
{
	/*
	 * PREEMPT_RT would leave the usual kind to a thread of this CPU, which a
	 * watched task can starve, and which is parked before the CPU's last records.
	 */
	cpu->wakeup_work = COMPAT_LOCKS_SLEEP ? IRQ_WORK_INIT_HARD(run_wakeup_work) :
						IRQ_WORK_INIT(run_wakeup_work);
	mirror_wakeup_rearm(cpu);
}

/* No writer or reader may be left. */
void mirror_wakeup_cancel(struct mirror_stream *stream)
{
	unsigned int nr;

	for_each_possible_cpu(nr)
		irq_work_sync(&per_cpu_ptr(stream->cpus, nr)->wakeup_work);
	cancel_work_sync(&stream->wake_readers_work);
	timer_delete_sync(&stream->ready_timer);
}

int __init mirror_wakeups_init(void)
{
	mirror_urgent_queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 0);
	return mirror_urgent_queue ? 0 : -ENOMEM;
}

void mirror_wakeups_exit(void)
{
	destroy_workqueue(mirror_urgent_queue);
}
