/* SPDX-License-Identifier: GPL-2.0-only */
/* What a prototype's callback runs with. All this can run in an NMI. */
#ifndef MIRROR_CALLBACK_H
#define MIRROR_CALLBACK_H

#include "core/prototype.h"
#include "record/splice.h"

struct mirror_writer;

/* What the callbacks at a site add to its record. */
struct mirror_additions {
	struct mirror_writer *writer;
	u32 type;
	/* A raw type replaces the record. */
	bool left_out;
	/* What is left of PERFMIRROR_MAX_SITE_SIZE. */
	unsigned int room;
	/* The buffer has items for the companion at its start, and all else at its end. */
	unsigned int items_size;
	unsigned int taken;
	struct mirror_inserts inserts;
	/* The record cannot be understood, or what replaces it is lost. */
	bool lost;
	/* What replaces it, or gives it its layout, is gone or has written what was refused. */
	bool replacement_failed;
	bool edited;
	/* mirror_callbacks_leave() is due. */
	bool entered;
};

struct perfmirror_output {
	const struct perfmirror_prototype *prototype;
	struct mirror_subscription *subscription;
	struct task_struct *task;
	/* One of these three is set. With a watch, each record gets a writer of its own. */
	const struct mirror_watch *watch;
	struct mirror_additions *additions;
	u64 *word;
	/* In a sample, its event and its registers. */
	const struct mirror_event_settings *sampled;
	struct pt_regs *regs;
	/* If not NULL, it stands for that of @subscription. */
	void *event_state;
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

/* Returns @err. */
__printf(3, 4) int mirror_note_mistake(int err, const struct perfmirror_prototype *prototype,
				       const char *format, ...);
int mirror_note_too_big(const struct perfmirror_prototype *prototype, size_t room);
int mirror_note_no_period(const struct perfmirror_prototype *prototype);
int mirror_count_if_refused(const struct perfmirror_output *out, int err);

/* A word's callback has no buffers, so it can run within another callback. Preemption is off. */
bool mirror_words_enter(void);
void mirror_words_leave(void);

/* Preemption is off. The rest need a successful mirror_callbacks_enter(). */
bool mirror_callbacks_enter(void);
void mirror_callbacks_leave(void);

int mirror_additions_charge(const struct perfmirror_output *out, size_t size);
void *mirror_additions_take(const struct perfmirror_output *out, size_t size);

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

/* A type that has no records counts its calls instead. */
static inline void mirror_call_back(struct perfmirror_output *out, const void *arguments)
{
	if (out->subscription->slot->role.kind == PERFMIRROR_PROTO_PROBE)
		this_cpu_inc(out->subscription->cpus->records);
	out->prototype->callback(out, arguments);
}

#endif /* MIRROR_CALLBACK_H */
