/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides when a stream is ready, and wakes its readers. */
#ifndef MIRROR_WAKEUP_H
#define MIRROR_WAKEUP_H

#include "core/stream.h"

void mirror_wakeup_init(struct mirror_stream *stream);
void mirror_wakeup_init_cpu(struct mirror_cpu *cpu);
void mirror_wakeup_cancel(struct mirror_stream *stream);

/* Neither is for an NMI, or for under a scheduler lock. */
void mirror_wakeup_now(struct mirror_stream *stream);
void mirror_wakeup_by(struct mirror_stream *stream, unsigned long deadline);

void mirror_wakeup_cancel_deadline(struct mirror_stream *stream);

void mirror_wakeup_raise(struct mirror_stream *stream, enum mirror_urgency urgency);
void mirror_wakeup_from_ring(struct mirror_cpu *cpu, enum mirror_urgency urgency);

/* From here on the ring's writers report anew. The reader scans it next. */
static inline void mirror_wakeup_rearm(struct mirror_cpu *cpu)
{
	/* Without a latency limit, a ring below its watermark is no news. */
	WRITE_ONCE(cpu->told,
		   cpu->stream->settings.max_latency ? MIRROR_URGENCY_NONE : MIRROR_URGENCY_SOON);
}

#endif /* MIRROR_WAKEUP_H */
