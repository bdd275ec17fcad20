/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Real perf, as the reference for compare.h: one counter and one mmap ring for
 * each CPU that is online. Functions return 0 or a negative errno.
 */
#ifndef PERFMIRROR_PERF_RINGS_H
#define PERFMIRROR_PERF_RINGS_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>

struct perf_rings;

/*
 * @pid and @flags are those of perf_event_open(). @ring_size is in bytes per
 * CPU: a power of two, and at least a page.
 */
int perfmirror__perf_rings_open(struct perf_rings **result, const struct perf_event_attr *attr,
				int pid, unsigned long flags, size_t ring_size);
/* The same for a task that is pinned to @cpu. */
int perfmirror__perf_rings_open_cpu(struct perf_rings **result, const struct perf_event_attr *attr,
				    int pid, int cpu, size_t ring_size);
/* The same events on the module, in place of the kernel. */
int perfmirror__module_rings_open(struct perf_rings **result, const struct perf_event_attr *attr,
				  int pid, size_t ring_size);
void perfmirror__perf_rings_close(struct perf_rings *rings);

/* Whether the task has exited, and all that inherited its event. */
bool perfmirror__perf_rings_ended(const struct perf_rings *rings);

/* PERF_EVENT_IOC_ENABLE or PERF_EVENT_IOC_DISABLE, on every CPU. */
int perfmirror__perf_rings_ioctl(struct perf_rings *rings, unsigned long request);

/* Copies what the rings hold, to make room in them. */
int perfmirror__perf_rings_drain(struct perf_rings *rings);

/*
 * Drains the rings, and returns all records since the last call. The caller frees
 * them. They are merged by time if the sample_id has a time, and otherwise come one
 * CPU after another.
 */
int perfmirror__perf_rings_take(struct perf_rings *rings, void **records, size_t *size);

#endif
