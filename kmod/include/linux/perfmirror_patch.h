/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A prototype that does what a patch to perf would: it owns a piece of the ABI, changes
 * perf's own records, or takes samples. docs/patches.md is the tutorial.
 */
#ifndef _LINUX_PERFMIRROR_PATCH_H
#define _LINUX_PERFMIRROR_PATCH_H

#include <linux/perfmirror_probe.h>
#include <linux/timekeeping.h>

#define PERFMIRROR_MAX_PATCH_TYPES  16
#define PERFMIRROR_MAX_PATCH_CLAIMS 16
#define PERFMIRROR_MAX_TASK_STATE   2048
#define PERFMIRROR_MAX_IOCTL_SIZE   256
#define PERFMIRROR_EVENT_STATE_SIZE 64

/**
 * struct perfmirror_patch - types that are turned on together, and what they own of the ABI
 * @name: what "perfmirror record --proto" takes
 * @types: a list that ends in NULL
 * @claims: NULL, or such a list. It need not have those that a type has as its "when".
 * @task_state_size: how many bytes perfmirror_task_state() gives
 *
 * The patch is on in each stream and event that names it, has one of its claims set in an
 * attr, or uses one of its ioctls.
 */
struct perfmirror_patch {
	const char *name;
	const struct perfmirror_type *const *types;
	const struct perfmirror_claim *const *claims;
	size_t task_state_size;
};

/**
 * perfmirror_register_patch() - make a patch known
 * @patch: is copied
 *
 * A claim collides with what the running kernel has in its place, unless that has the same
 * name. Then the kernel has the patch too, and perfmirror serves it with the prototype.
 *
 * Context: Sleeps.
 * Return: What to give to perfmirror_unregister(), or an ERR_PTR() as from
 * perfmirror_register(); -EADDRINUSE if a claim collides with the kernel or another prototype.
 */
struct perfmirror_prototype *perfmirror_register_patch(const struct perfmirror_patch *patch);

/* The bodies of perf's records, as perf_event_open(2) has them, up to their names. */
struct perfmirror_inode {
	u32 maj, min;
	u64 ino, ino_generation;
};

struct perfmirror_mmap_body {
	u32 pid, tid;
	u64 addr, len, pgoff;
	/* MMAP ends here. */
	union {
		struct perfmirror_inode inode;
		struct perfmirror_build_id build_id;
	};
	u32 prot, flags;
};

struct perfmirror_task_body {
	u32 pid, ppid;
	u32 tid, ptid;
	u64 time;
};

struct perfmirror_pids_body {
	u32 pid, tid;
};

/**
 * struct perfmirror_sample - what a prototype can choose of a sample
 * @ip: for perfmirror_sample(), 0 stands for the first address in @ips
 * @addr: the data address
 * @period: its weight. Unless the samples have PERF_SAMPLE_PERIOD, it must be the attr's.
 * @next_period: only in an edit: how much to count until the next sample. It starts as the
 *	event's own. A hardware counter takes it one sample later.
 * @ips: the call chain, with its PERF_CONTEXT_* marks
 * @nr_ips: how many entries that has
 */
struct perfmirror_sample {
	u64 ip;
	u64 addr;
	u64 period;
	u64 next_period;
	const u64 *ips;
	unsigned int nr_ips;
};

/**
 * struct perfmirror_draft - one of perf's records, before it is written
 * @drop: set it to leave the record out
 * @misc: for its header
 * @name: in an MMAP, an MMAP2 and a COMM
 * @mmap: MMAP, MMAP2
 * @comm: COMM
 * @task: FORK, EXIT. The time is set later.
 * @next_prev: SWITCH_CPU_WIDE
 * @sample: SAMPLE
 *
 * To change the name or the call chain, point to another. It is copied as the edit returns,
 * so it can be in scratch memory, but not on the stack.
 */
struct perfmirror_draft {
	bool drop;
	u16 misc;
	const char *name;
	union {
		struct perfmirror_mmap_body mmap;
		struct perfmirror_pids_body comm;
		struct perfmirror_task_body task;
		struct perfmirror_pids_body next_prev;
		struct perfmirror_sample sample;
	};
};

/**
 * struct perfmirror_ioctl - a call of a claimed ioctl
 * @arg: its argument
 * @data: a copy of what that points to, as the command's direction and size say
 * @result: what the call returns. Unless it is negative, @data is copied back.
 */
struct perfmirror_ioctl {
	unsigned long arg;
	void *data;
	long *result;
};

/* These functions are for a callback, and take the @out that it was given. */

/* The value that the program has given to @claim; at a SAMPLE, in the attr of its event. */
u64 perfmirror_claimed(const struct perfmirror_output *out, const struct perfmirror_claim *claim);

/*
 * PERFMIRROR_EVENT_STATE_SIZE bytes for this patch and event, like members of perf's event.
 * They start as zeros. All CPUs and tasks share them, and so do the events of a stream.
 */
void *perfmirror_event_state(const struct perfmirror_output *out);

/**
 * perfmirror_task_state() - memory for this patch and a task, like members of its task_struct
 * @out: the stream, though all streams share the state
 * @task: any
 *
 * It starts as zeros. A child gets a copy of its parent's, and it is freed with the task.
 *
 * Return: &perfmirror_patch.task_state_size bytes, which last until the callback returns. It
 * is NULL for the idle task, and when memory is short; that counts as a missed call.
 */
void *perfmirror_task_state(const struct perfmirror_output *out, struct task_struct *task);

#define PERFMIRROR_CHAIN_KERNEL 0x1U
#define PERFMIRROR_CHAIN_USER	0x2U
#define PERFMIRROR_CHAIN_BOTH	(PERFMIRROR_CHAIN_KERNEL | PERFMIRROR_CHAIN_USER)

/**
 * perfmirror_callchain() - walk the stacks of the current task
 * @out: the stream
 * @ips: where the addresses go. Each part starts with its PERF_CONTEXT_* mark.
 * @room: how many entries fit there; the walk also needs as much free scratch memory
 * @parts: PERFMIRROR_CHAIN_* bits
 *
 * It starts at the sample's registers, or else at the probe. User frames need frame pointers.
 *
 * Return: How many entries it has stored; 0 if the probe is about another task.
 */
unsigned int perfmirror_callchain(struct perfmirror_output *out, u64 *ips, unsigned int room,
				  unsigned int parts);

/**
 * perfmirror_sample() - write a SAMPLE of the task that the probe is about
 * @out: the stream
 * @sample: without @sample->ips, the call chain starts at the probe
 * @suits: NULL, or tells which events are to get it
 *
 * Each event of the stream that takes samples gets one, with the fields of its own sample_type.
 * The types at the site SAMPLE act on it, but count a missed call if this is at a record's site.
 *
 * Return: 0, or -EINVAL if an event needs what only an overflow has: values, raw data,
 * interrupted registers or a fixed period. A snapshot cannot have a sample either.
 */
int perfmirror_sample(struct perfmirror_output *out, const struct perfmirror_sample *sample,
		      bool (*suits)(const struct perf_event_attr *attr));

/* For @suits: whether the event counts nanoseconds. */
static inline bool perfmirror_is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_CPU_CLOCK ||
						    attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* The thread pointer of user mode; 0 if the probe is about another task, or one without any. */
unsigned long perfmirror_tls_base(const struct perfmirror_output *out);

/**
 * perfmirror_defer() - have the patch's type at USER_RETURN called for the current task
 * @out: the stream
 *
 * Return: A cookie, which stays the same until then. It is 0 if the task has no user mode, and
 * outside an interrupt if its last such call was for the very place that it has come from now.
 */
u64 perfmirror_defer(const struct perfmirror_output *out);

/* clang-format off */

/*
 * Each of these defines the &struct perfmirror_claim @name_claim. Give the numbers as literals
 * or macros, for "make patch"; @text becomes the comment there. @use is TRACKING for the event
 * that has the side-band records, SAMPLING for those that take samples, or BOTH.
 */
#define PERFMIRROR_ATTR_FLAG(name, bit, use, text) __PERFMIRROR_CLAIM(name, FLAG, bit, 0, use)
#define PERFMIRROR_ATTR_FIELD(name, offset, type, use, text) \
	__PERFMIRROR_CLAIM(name, FIELD, offset, sizeof(type), use)
#define PERFMIRROR_SAMPLE_BIT(name, bit)	__PERFMIRROR_CLAIM(name, SAMPLE, bit, 0, SAMPLING)
#define PERFMIRROR_SAMPLE_ID_BIT(name, bit)	__PERFMIRROR_CLAIM(name, SAMPLE, bit, 0, BOTH)
#define PERFMIRROR_FORMAT_BIT(name, bit)	__PERFMIRROR_CLAIM(name, FORMAT, bit, 0, SAMPLING)

/* Like PERFMIRROR_RECORD(), but with a PERF_RECORD_* number and perf's layout. */
#define PERFMIRROR_NEW_RECORD(name, its_number, claim, ...)				\
	__PERFMIRROR_FIELDS(name, ##__VA_ARGS__)					\
	__PERFMIRROR_FORM(name, RECORD, true, .number = its_number, .when = &claim##_claim)

/* In place of PERFMIRROR_RECORD(), for a probe that only keeps state or takes samples. */
#define PERFMIRROR_PROBE(name)								\
	__PERFMIRROR_NO_FIELDS(name)							\
	__PERFMIRROR_FORM(name, PROBE, false)

/*
 * Like PERFMIRROR_AT(), but if @claim is set, the fields go into the record itself. They are
 * zeros if the probe emits nothing. The rest can be ".before =" or ".offset =".
 */
#define PERFMIRROR_INSERT(name, place, claim, ...)					\
	__PERFMIRROR_SITE_CALLBACK(name)						\
	__PERFMIRROR_TYPE_AS(name, PERFMIRROR_FORM_INSERT, .site = PERFMIRROR_SITE_##place, \
			     .when = &claim##_claim, __VA_ARGS__);			\
	__PERFMIRROR_SITE_BODY(name)

/* A whole type, whose body has "subject", and can change the &struct perfmirror_draft "record". */
#define PERFMIRROR_EDIT(name, place)							\
	__PERFMIRROR_NO_FIELDS(name)							\
	__PERFMIRROR_FORM(name, EDIT, false);						\
	__PERFMIRROR_EDIT_BODY(name);							\
	static void name##_callback(struct perfmirror_output *out, const void *subject)	\
	{										\
		struct perfmirror_draft *record =					\
			((const struct perfmirror_subject *)subject)->record;		\
		name##_body(out, subject, record);					\
		barrier_data(out);							\
		barrier_data(subject);							\
		barrier_data(record);							\
	}										\
	__PERFMIRROR_TYPE(name, .site = PERFMIRROR_SITE_##place);			\
	__PERFMIRROR_EDIT_BODY(name)

/* A claim and a whole type. The body has "arg" and "data", and returns the ioctl's result. */
#define PERFMIRROR_IOCTL(name, command)							\
	__PERFMIRROR_CLAIM(name, IOCTL, command, 0, BOTH);				\
	PERFMIRROR_PROBE(name);								\
	__PERFMIRROR_IOCTL_BODY(name);							\
	static void name##_callback(struct perfmirror_output *out, const void *data)	\
	{										\
		const struct perfmirror_ioctl *call = data;				\
		*call->result = name##_body(out, call->arg, call->data);		\
		barrier_data(out);							\
	}										\
	__PERFMIRROR_TYPE(name, .site = PERFMIRROR_SITE_IOCTL, .when = &name##_claim);	\
	__PERFMIRROR_IOCTL_BODY(name)

/* For module_perfmirror_patch(). Each takes addresses. */
#define PERFMIRROR_TYPES(...) \
	.types = (const struct perfmirror_type *const[]){ __VA_ARGS__, NULL }
#define PERFMIRROR_CLAIMS(...) \
	.claims = (const struct perfmirror_claim *const[]){ __VA_ARGS__, NULL }

/* The init and exit functions of a module. The rest initializes a &struct perfmirror_patch. */
#define module_perfmirror_patch(its_name, ...)						\
	static const struct perfmirror_patch its_name##_patch = {			\
		.name = #its_name, __VA_ARGS__						\
	};										\
	static struct perfmirror_prototype *__perfmirror_prototype;			\
	module_driver(its_name##_patch, __perfmirror_register_patch, __perfmirror_unregister, \
		      &__perfmirror_prototype)

/* The rest is what those are made of. */

#define __PERFMIRROR_CLAIM(its_name, its_kind, its_number, its_size, use)		\
	static const struct perfmirror_claim its_name##_claim = {			\
		.name = #its_name,							\
		.kind = PERFMIRROR_CLAIM_##its_kind,					\
		.number = its_number,							\
		.size = its_size,							\
		.flags = PERFMIRROR_CLAIM_F_##use,					\
	}

#define __PERFMIRROR_EDIT_BODY(name) \
	__PERFMIRROR_SITE_BODY(name, struct perfmirror_draft *, record)

#define __PERFMIRROR_IOCTL_BODY(name) \
	static noinline __used long name##_body(struct perfmirror_output *out,		\
						unsigned long arg, void *data)

/* clang-format on */

static inline int __perfmirror_register_patch(const struct perfmirror_patch *patch,
					      struct perfmirror_prototype **prototype)
{
	*prototype = perfmirror_register_patch(patch);
	return PTR_ERR_OR_ZERO(*prototype);
}

#endif /* _LINUX_PERFMIRROR_PATCH_H */
