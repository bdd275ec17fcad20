/* SPDX-License-Identifier: GPL-2.0-only */
/* The names that "ld --wrap" gives to each kernel function and to its wrapper. */
#ifndef MISWIRE_H
#define MISWIRE_H

#include <linux/ftrace.h>
#include <linux/tracepoint.h>

extern typeof(ftrace_set_filter) __real_ftrace_set_filter, __wrap_ftrace_set_filter;
extern typeof(ftrace_set_filter_ips) __real_ftrace_set_filter_ips, __wrap_ftrace_set_filter_ips;
extern typeof(tracepoint_probe_register_prio) __real_tracepoint_probe_register_prio,
	__wrap_tracepoint_probe_register_prio;
extern typeof(tracepoint_probe_unregister) __real_tracepoint_probe_unregister,
	__wrap_tracepoint_probe_unregister;

#endif /* MISWIRE_H */
