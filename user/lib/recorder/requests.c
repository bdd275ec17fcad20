// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Hands requests from a signal handler to the recorder's loop, and loses none. */
#include "recorder/requests.h"

static int ask_for_snapshot(const struct requests *requests)
{
	return perfmirror__device_ioctl(requests->stream, PERFMIRROR_IOC_SNAPSHOT, 0);
}

int perfmirror__requests_add(struct requests *requests)
{
	const __u64 now = this_moment();
	__u64 none = 0;

	__atomic_store_n(&requests->made.last, now, __ATOMIC_RELAXED);
	/* Pairs with the exchange in perfmirror__requests_oldest(). */
	__atomic_compare_exchange_n(&requests->made.first, &none, now, false, __ATOMIC_SEQ_CST,
				    __ATOMIC_SEQ_CST);
	return ask_for_snapshot(requests);
}

__u64 perfmirror__requests_oldest(struct requests *requests)
{
	const __u64 first = __atomic_exchange_n(&requests->made.first, 0, __ATOMIC_SEQ_CST);
	struct period *waiting = &requests->waiting;

	if (!first)
		return waiting->first;
	if (!waiting->first)
		waiting->first = first;
	waiting->last = max_u64(first, __atomic_load_n(&requests->made.last, __ATOMIC_RELAXED));
	return waiting->first;
}

struct period perfmirror__requests_take(struct requests *requests, __u64 moment)
{
	struct period *waiting = &requests->waiting, taken = {};

	if (!perfmirror__requests_oldest(requests) || waiting->first > moment)
		return taken;
	taken = (struct period){ waiting->first, min_u64(waiting->last, moment) };
	/* Of the requests between the first and the last, any may be left. */
	if (waiting->last > moment)
		waiting->first = moment + 1;
	else
		*waiting = (struct period){};
	return taken;
}

void perfmirror__requests_renew(struct requests *requests)
{
	/* This fails only if the stream has stopped, and its end serves them too. */
	if (perfmirror__requests_oldest(requests))
		ask_for_snapshot(requests);
}
