/* SPDX-License-Identifier: GPL-2.0-only */
/* What record/writer.h does for an event. */
#ifndef MIRROR_EVENT_WRITER_H
#define MIRROR_EVENT_WRITER_H

#include "record/frame.h"

struct perf_event;

DECLARE_PER_CPU(struct mirror_cpu, mirror_event_cpus);

void mirror_event_writer_open(struct mirror_writer *writer, struct mirror_event *event,
			      const struct perf_event *copy, const struct task_struct *task);
void mirror_event_writer_open_for(struct mirror_writer *writer, struct mirror_event *event,
				  const struct task_struct *task);
void *mirror_event_writer_reserve(struct mirror_writer *writer, u32 type, unsigned int size);
void mirror_event_writer_lose(struct mirror_writer *writer);
void mirror_event_writer_close(struct mirror_writer *writer);

#endif /* MIRROR_EVENT_WRITER_H */
