// SPDX-License-Identifier: GPL-2.0-only
/* Finds the streams that want a prototype's record of a task. It can be an NMI. */
#include "proto/deliver.h"
#include "proto/write.h"

/* Preemption is off. The first watch after @watch, or after NULL, whose stream wants the type. */
static struct mirror_watch *next_wanting(struct mirror_watch *watch, struct perfmirror_output *out)
{
	while ((watch = mirror_watch_next_or_exited(watch, out->task))) {
		out->watch = watch;
		out->subscription = mirror_subscription_of(watch->stream, out->prototype->slot->nr);
		if (out->subscription && mirror_watch_enabled(watch))
			break;
	}
	return watch;
}

static __always_inline bool has_subscribers(const struct perfmirror_prototype *prototype)
{
	return READ_ONCE(prototype->slot->subscribers);
}

/*
 * Calls @callback for each stream that wants the type. Within another callback it counts
 * misses instead, unless this one @only_counts.
 */
static __always_inline int deliver(const struct perfmirror_prototype *prototype,
				   struct task_struct *task,
				   void (*callback)(struct perfmirror_output *, const void *),
				   const void *arguments, bool only_counts)
{
	struct perfmirror_output out = { .prototype = prototype, .task = task };
	struct mirror_watch *watch;
	bool entered;

	if (!rcu_is_watching())
		return -EBUSY;

	preempt_disable_notrace();
	entered = mirror_callbacks_enter();
	for (watch = next_wanting(NULL, &out); watch; watch = next_wanting(watch, &out)) {
		out.scratch_used = 0;
		if (entered || only_counts)
			callback(&out, arguments);
		else
			mirror_count_missed(out.subscription);
	}
	if (entered)
		mirror_callbacks_leave();
	preempt_enable_notrace();
	return entered ? 0 : -EBUSY;
}

void mirror_deliver(const struct perfmirror_prototype *prototype, struct task_struct *task,
		    const void *arguments)
{
	deliver(prototype, task, mirror_call_back, arguments, false);
}

void perfmirror_call_for(const struct perfmirror_prototype *prototype, struct task_struct *task,
			 const void *arguments)
{
	if (!has_subscribers(prototype) || !task)
		return;
	if (!prototype->callback || prototype->slot->site)
		mirror_note_mistake(0, prototype, "it is called, but has a site or no callback");
	else
		mirror_deliver(prototype, task, arguments);
}
EXPORT_SYMBOL_GPL(perfmirror_call_for);

void perfmirror_call(const struct perfmirror_prototype *prototype, const void *arguments)
{
	perfmirror_call_for(prototype, current, arguments);
}
EXPORT_SYMBOL_GPL(perfmirror_call);

struct emission {
	const struct perfmirror_value *values;
	/* Or why they are refused. */
	int size;
};

static void write_emission(struct perfmirror_output *out, const void *arguments)
{
	const struct emission *emission = arguments;

	if (emission->size < 0)
		this_cpu_inc(out->subscription->cpus->refused);
	else
		mirror_write_proto(out, emission->values, emission->size);
}

int perfmirror_emit_values(const struct perfmirror_prototype *prototype,
			   const struct perfmirror_value *values, unsigned int nr_values)
{
	struct emission emission = { .values = values };
	int err = 0;

	if (prototype->slot->role.kind == PERFMIRROR_PROTO_PLAIN)
		emission.size = mirror_proto_size(prototype, values, nr_values);
	else
		emission.size = mirror_note_mistake(-EINVAL, prototype,
						    "only its callback can write it");
	if (has_subscribers(prototype))
		err = deliver(prototype, current, write_emission, &emission, emission.size < 0);
	return emission.size < 0 ? emission.size : err;
}
EXPORT_SYMBOL_GPL(perfmirror_emit_values);

bool perfmirror_watched(const struct perfmirror_prototype *prototype)
{
	struct perfmirror_output out = { .prototype = prototype, .task = current };
	bool watched;

	if (!has_subscribers(prototype) || !rcu_is_watching())
		return false;

	preempt_disable_notrace();
	watched = next_wanting(NULL, &out);
	preempt_enable_notrace();
	return watched;
}
EXPORT_SYMBOL_GPL(perfmirror_watched);
