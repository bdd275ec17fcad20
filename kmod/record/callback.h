/* SPDX-License-Identifier: GPL-2.0-only */
/* What a prototype's callback runs with. All this can run in an NMI. */
#ifndef MIRROR_CALLBACK_H
#define MIRROR_CALLBACK_H

#include "core/prototype.h"
#include "record/writer.h"

/* What the callbacks at a site add to its record. */
struct mirror_additions {
	struct mirror_writer *writer;
	u32 type;
	/* A raw type replaces the record. */
	bool left_out;
	/* What is left of PERFMIRROR_MAX_SITE_SIZE. */
	unsigned int room;
	/* The buffer has items for the companion at its start, and a SAMPLE's tail at its end. */
	unsigned int items_size;
	unsigned int tail_size;
	/* The record cannot be understood, or what replaces it is lost. */
	bool lost;
	/* What replaces it could not be called, or has written something that was refused. */
	bool replacement_failed;
};

struct perfmirror_output {
	const struct perfmirror_prototype *prototype;
	struct mirror_subscription *subscription;
	const struct task_struct *task;
	/* One of these two is set. With a watch, each record gets a writer of its own. */
	const struct mirror_watch *watch;
	struct mirror_additions *additions;
	unsigned int scratch_used;
	bool has_extended;
};

/* Task, softirq, hardirq and NMI. */
#define MIRROR_NR_CONTEXTS 4

struct mirror_buffers {
	u64 scratch[PERFMIRROR_MAX_SCRATCH / sizeof(u64)];
	u64 additions[PERFMIRROR_MAX_SITE_SIZE / sizeof(u64)];
};

extern struct mirror_buffers __percpu *mirror_buffers[MIRROR_NR_CONTEXTS];

int mirror_callbacks_prepare(void);
void mirror_callbacks_exit(void);

/* Preemption is off. The rest need a successful mirror_callbacks_enter(). */
bool mirror_callbacks_enter(void);
void mirror_callbacks_leave(void);

static inline struct mirror_buffers *mirror_own_buffers(void)
{
	return this_cpu_ptr(mirror_buffers[interrupt_context_level()]);
}

static inline void *mirror_additions_buffer(void)
{
	return mirror_own_buffers()->additions;
}

static inline void mirror_count_missed(struct mirror_subscription *subscription)
{
	this_cpu_inc(subscription->cpus->missed);
}

static inline void mirror_note_failure(const struct perfmirror_output *out)
{
	const struct perfmirror_proto_role *role = &out->subscription->slot->role;

	if (out->additions && role->flags & PERFMIRROR_ROLE_REPLACES &&
	    role->record_type == out->additions->type)
		out->additions->replacement_failed = true;
}

#endif /* MIRROR_CALLBACK_H */
