// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* A list of jobs, and the thread that takes them. */
#include <signal.h>

#include "base/work_queue.h"

/* Returns NULL once the queue is closing and empty. */
static struct work *take_work(struct work_queue *queue)
{
	struct work *work;

	pthread_mutex_lock(&queue->lock);
	while (!queue->first && !queue->closing)
		pthread_cond_wait(&queue->changed, &queue->lock);
	work = queue->first;
	if (work)
		queue->first = work->next;
	pthread_mutex_unlock(&queue->lock);
	return work;
}

static void *serve(void *queue)
{
	struct work *work;

	/* It must neither preempt its creator, nor share that one's real-time priority. */
	if (sched_getscheduler(0) != SCHED_IDLE)
		pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){});
	while ((work = take_work(queue)))
		work->run(work);
	return NULL;
}

int perfmirror__work_start(struct work_queue *queue)
{
	sigset_t all, old;
	int err;

	*queue = (struct work_queue){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.changed = PTHREAD_COND_INITIALIZER,
	};
	/* The program's signals must go to its own threads. */
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	err = pthread_create(&queue->thread, NULL, serve, queue);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return err;
}

void perfmirror__work_add(struct work_queue *queue, struct work *work)
{
	work->next = NULL;
	pthread_mutex_lock(&queue->lock);
	*(queue->first ? &queue->last->next : &queue->first) = work;
	queue->last = work;
	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->changed);
}

void perfmirror__work_finish(struct work_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->closing = true;
	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->changed);
	pthread_join(queue->thread, NULL);
}
