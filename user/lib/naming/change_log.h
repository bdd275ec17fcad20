/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The recent live records that changed a process's code or a thread's name. */
#ifndef LIB_CHANGE_LOG_H
#define LIB_CHANGE_LOG_H

#include "naming/pid_table.h"

struct change {
	__u64 time;
	/* The range that was mapped. It is empty for a new name. */
	__u64 start;
	__u64 end;
	__u32 pid;
	/* The serial number of the process's change before this one. */
	__u32 previous;
};

struct change_log {
	struct change *changes;
	size_t count;
	size_t room;
	/* The serial number of changes[0]. They wrap around. */
	__u32 first;
};

int perfmirror__changes_add(struct change_log *log, struct pid_state *state, struct change change);
/* Goes through the changes of @pid, newest first. @later is NULL to start, as is the end. */
const struct change *perfmirror__changes_before(const struct change_log *log,
						const struct pid_state *state, __u32 pid,
						const struct change *later);
void perfmirror__changes_drop_until(struct change_log *log, __u64 time);

#endif /* LIB_CHANGE_LOG_H */
