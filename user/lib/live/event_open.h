/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the library, the shim and "perfmirror run" agree on. */
#ifndef LIB_EVENT_OPEN_H
#define LIB_EVENT_OPEN_H

#include "base/base.h"

/* Names of prototypes, with commas between them. */
#define PROTO_VARIABLE "PERFMIRROR_PROTO"
/*
 * The name of an abstract datagram socket. The shim sends the text of each refusal there, and
 * an empty message at its first call. Unlike a file, that is in reach of any user and any root.
 */
#define RUN_SOCKET_VARIABLE "PERFMIRROR_RUN_SOCKET"
#define MAX_RUN_MESSAGE	    256

/* In the upper half of the CPU's word, which the kernel ignores, this takes a call past the shim. */
#define FOR_THE_KERNEL 0x706d6b6eL

/* The arguments of perf_event_open(2). */
struct open_call {
	struct perf_event_attr *attr;
	pid_t pid;
	int cpu;
	int group_fd;
	unsigned long flags;
};

/* Returns as the public function does. @refused tells a failure that the kernel would not have. */
int perfmirror__event_open(const struct open_call *call, bool *refused);

#endif /* LIB_EVENT_OPEN_H */
