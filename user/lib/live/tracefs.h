/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The running kernel's tracepoints. */
#ifndef LIB_TRACEFS_H
#define LIB_TRACEFS_H

#include "decode/event_table.h"

#define TRACEFS	       "/sys/kernel/tracing"
#define TRACEFS_EVENTS TRACEFS "/events/"

/* Returns 0 if tracefs can be read, and else says what to do. */
int perfmirror__check_tracefs(void);
/* Gives the tracepoints among @events their formats. */
int perfmirror__read_tracefs(struct event_table *events);

#endif /* LIB_TRACEFS_H */
