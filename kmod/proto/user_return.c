// SPDX-License-Identifier: GPL-2.0-only
/*
 * task_work_add() is not exported. So a request sets TIF_NOTIFY_RESUME, and a probe is on a
 * function that the kernel calls only as it acts on that flag.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include "arch/user_state.h"
#include "proto/deliver.h"
#include "proto/task_state.h"
#include "proto/user_return.h"
#include "record/callback.h"

static void do_nothing(struct irq_work *work)
{
}

/* The return from an NMI does not look at the flag, but that from this interrupt does. */
static DEFINE_PER_CPU(struct irq_work, interrupt) = IRQ_WORK_INIT_HARD(do_nothing);

/*
 * An event can fire on the rest of the way out, each time. A new request would send the task
 * round again, for ever. The next system call from the same place looks no different.
 */
static bool may_be_returning(const struct mirror_task_state *state)
{
	struct pt_regs *regs = task_pt_regs(current);

	return in_task() && state->return_ip == instruction_pointer(regs) &&
	       state->return_sp == user_stack_pointer(regs);
}

u64 perfmirror_defer(const struct perfmirror_output *out)
{
	static atomic64_t last_cookie;
	const struct mirror_patch *patch = out->prototype->patch;
	struct mirror_task_state *state;
	u64 cookie;

	if (!patch->defers || out->task != current || !mirror_current_has_user_state() ||
	    current->flags & PF_EXITING)
		return 0;
	state = mirror_task_state_get(patch->task_states, current);
	if (!state)
		return 0;

	cookie = READ_ONCE(state->cookie);
	if (!cookie && may_be_returning(state))
		return 0;
	if (!cookie) {
		cookie = atomic64_inc_return(&last_cookie);
		/* An interrupt may have been quicker. */
		cookie = cmpxchg(&state->cookie, 0, cookie) ?: cookie;
	}
	set_thread_flag(TIF_NOTIFY_RESUME);
	if (in_nmi())
		irq_work_queue(this_cpu_ptr(&interrupt));
	return cookie;
}
EXPORT_SYMBOL_GPL(perfmirror_defer);

static void on_user_return(const struct perfmirror_prototype *prototype)
{
	struct perfmirror_subject subject = { .task = current, .regs = task_pt_regs(current) };
	struct mirror_task_state *state;

	preempt_disable();
	state = mirror_task_state_find(prototype->patch->task_states, current);
	if (state)
		subject.cookie = xchg(&state->cookie, 0);
	if (subject.cookie) {
		state->return_ip = instruction_pointer(subject.regs);
		state->return_sp = user_stack_pointer(subject.regs);
		mirror_deliver(prototype, current, &subject);
	}
	preempt_enable();
}

struct mirror_attachment *mirror_attach_to_user_return(struct perfmirror_prototype *prototype)
{
	const struct perfmirror_type type = {
		.name = prototype->slot->name,
		.function = COMPAT_RESUME_USER_CALLEE,
	};

	if (IS_ENABLED(CONFIG_BLK_CGROUP))
		return mirror_attach_to_function(prototype, &type, on_user_return);
	pr_err("%s: the site USER_RETURN needs CONFIG_BLK_CGROUP\n", type.name);
	return ERR_PTR(-EOPNOTSUPP);
}

void mirror_user_return_exit(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(per_cpu_ptr(&interrupt, cpu));
}
