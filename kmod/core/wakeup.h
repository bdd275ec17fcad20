/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides when a stream is ready, and wakes its readers. */
#ifndef MIRROR_WAKEUP_H
#define MIRROR_WAKEUP_H

#include "core/stream.h"

/* For short work that probes may not do themselves. It has real-time priority. */
extern struct kthread_worker mirror_worker;

int mirror_wakeups_init(void);
void mirror_wakeups_exit(void);

void mirror_wakeup_init(struct mirror_stream *stream);
void mirror_wakeup_init_cpu(struct mirror_cpu *cpu);
void mirror_wakeup_cancel(struct mirror_stream *stream);

/* Not for probes: a wait queue's lock is not a raw one. */
void mirror_wakeup_now(struct mirror_stream *stream);

/* Do not call these two in an NMI or under a scheduler lock. */
void mirror_wakeup_from_probe(struct mirror_stream *stream);
void mirror_wakeup_at_latest(struct mirror_stream *stream, unsigned long deadline);

void mirror_wakeup_cancel_deadline(struct mirror_stream *stream);

void mirror_wakeup_request(struct mirror_stream *stream, enum mirror_urgency urgency);
void mirror_wakeup_from_ring(struct mirror_cpu *cpu, enum mirror_urgency urgency);

/* Lets the ring's writers ask for a wake-up again. The caller must scan it next. */
static inline void mirror_wakeup_rearm(struct mirror_cpu *cpu)
{
	/* Without a latency limit, only a ring at its watermark needs a wake-up. */
	WRITE_ONCE(cpu->signalled,
		   cpu->stream->settings.max_latency ? MIRROR_URGENCY_NONE : MIRROR_URGENCY_SOON);
}

#endif /* MIRROR_WAKEUP_H */
