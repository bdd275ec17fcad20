/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A thread that does slow jobs, in order, for one that must not wait. */
#ifndef LIB_WORK_QUEUE_H
#define LIB_WORK_QUEUE_H

#include <pthread.h>

#include "base/base.h"

/* The first member of a job. @run frees the job. */
struct work {
	void (*run)(struct work *work);
	struct work *next;
};

struct work_queue {
	/* Guards the three members after @changed. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	struct work *first, *last;
	bool closing;
	pthread_t thread;
};

/* Returns an errno, and sets no message. */
int perfmirror__work_start(struct work_queue *queue);
void perfmirror__work_add(struct work_queue *queue, struct work *work);
/* Waits until all jobs are done, and ends the thread. */
void perfmirror__work_finish(struct work_queue *queue);

#endif /* LIB_WORK_QUEUE_H */
