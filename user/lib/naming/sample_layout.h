/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Finds the few fields of a sample that the namer needs, so that it need not decode the rest. */
#ifndef LIB_SAMPLE_LAYOUT_H
#define LIB_SAMPLE_LAYOUT_H

#include "decode/event_table.h"

/* In 64-bit words from the record's start. 0 if samples lack the field, or events differ in it. */
struct sample_layout {
	unsigned int pid;
	unsigned int time;
	unsigned int cpu;
};

struct sample_layout perfmirror__sample_layout(const struct event_table *events);

#endif /* LIB_SAMPLE_LAYOUT_H */
