/* SPDX-License-Identifier: GPL-2.0-only */
/* The values of an event's counter, as its read_format lays them out. */
#ifndef MIRROR_VALUES_H
#define MIRROR_VALUES_H

#include <linux/perf_event.h>

#include "record/writer.h"

/* A group can change at any time, so its size is looked at once. */
struct mirror_values {
	struct perf_event *counter;
	unsigned int nr;
	unsigned int size;
};

struct mirror_values mirror_values_measure(struct perf_event *counter);
u64 *mirror_put_values(u64 *field, const void *values);
void mirror_write_read(struct mirror_writer *writer, struct perf_event *counter);

#endif /* MIRROR_VALUES_H */
