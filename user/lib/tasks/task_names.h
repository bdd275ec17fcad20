/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The current name of each live thread. */
#ifndef LIB_TASK_NAMES_H
#define LIB_TASK_NAMES_H

#include "base/base.h"

/* The kernel's TASK_COMM_LEN. */
#define COMM_SIZE 16

#define NR_EXITED_NAMES 256

struct task_name {
	__u32 tid;
	char comm[COMM_SIZE];
};

struct task_names {
	void *tree;
	/* The last one that was looked up, since a thread's records often follow each other. */
	struct task_name *recent;
	/* Whether the last record was an EXIT, and of which thread. */
	bool after_exit;
	__u32 exited_tid;
	/* A prototype can fire after its task's EXIT. The index is the tid's remainder. */
	struct task_name exited[NR_EXITED_NAMES];
};

/* Give it every record, in order. After that, ask for the name of that record's thread, or NULL. */
int perfmirror__names_follow(struct task_names *names, const struct perfmirror_record *record);
const char *perfmirror__names_of_record(struct task_names *names,
					const struct perfmirror_record *record);
void perfmirror__names_clear(struct task_names *names);

#endif /* LIB_TASK_NAMES_H */
