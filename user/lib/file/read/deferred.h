/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Joins each sample to the CALLCHAIN_DEFERRED that has its user frames. */
#ifndef LIB_DEFERRED_H
#define LIB_DEFERRED_H

#include "decode/decoder.h"

/* A sample waits for its frames, and to keep the order, all later records wait with it. */
struct deferrals {
	struct waiting_record *first, *last;
	/* The last one that was handed out, and the call chain that was put together for it. */
	struct waiting_record *taken;
	__u64 *callchain;
	/* Each thread's latest user frames. */
	void *by_tid;
	size_t memory;
	/* That of the latest record. */
	__u64 time;
};

/* Give it each record, in order. Returns 1 if it has kept that for later, 0 if not, or an error. */
int perfmirror__deferrals_add(struct deferrals *deferrals, const struct perfmirror_record *record);
/* Decodes the next record that need wait no more, if there is one. None does, @at_end. */
bool perfmirror__deferrals_take(struct deferrals *deferrals, struct decoder *decoder,
				const struct event_table *events, bool at_end);
/* Leaves @deferrals as new. */
void perfmirror__deferrals_free(struct deferrals *deferrals);

#endif /* LIB_DEFERRED_H */
