// SPDX-License-Identifier: GPL-2.0-only
/* What a prototype can ask for while it prepares a record. All this can run in an NMI. */
#include <linux/mm.h>

#include "arch/user_state.h"
#include "compat/locking.h"
#include "core/user_copy.h"
#include "proto/subscribe.h"
#include "proto/task_state.h"
#include "record/callback.h"
#include "record/path.h"

#define FAULT_TEXT "(fault)"

static void *scratch_start(const struct perfmirror_output *out)
{
	return (void *)mirror_own_buffers()->scratch + out->scratch_used;
}

static size_t scratch_left(const struct perfmirror_output *out)
{
	return PERFMIRROR_MAX_SCRATCH - out->scratch_used;
}

void *perfmirror_scratch(struct perfmirror_output *out, size_t size)
{
	void *memory = scratch_start(out);

	if (size > scratch_left(out))
		return NULL;
	size = ALIGN(size, sizeof(u64));
	out->scratch_used += size;
	return memset(memory, 0, size);
}
EXPORT_SYMBOL_GPL(perfmirror_scratch);

ssize_t perfmirror_copy_string(char *buffer, size_t size, const char __user *string)
{
	size_t length = 0, part;

	if (!size)
		return -E2BIG;
	/* The page after the string's last one need not be present. */
	while (length < size) {
		part = min_t(size_t, size - length, PAGE_SIZE - offset_in_page(string + length));
		if (!mirror_copy_from_current(buffer + length, string + length, part)) {
			buffer[length] = '\0';
			return -EFAULT;
		}
		if (memchr(buffer + length, '\0', part))
			return strlen(buffer);
		length += part;
	}
	buffer[size - 1] = '\0';
	return -E2BIG;
}
EXPORT_SYMBOL_GPL(perfmirror_copy_string);

const char *perfmirror_user_string(struct perfmirror_output *out, const char __user *string)
{
	const size_t size = min_t(size_t, PATH_MAX, scratch_left(out));
	char *copy = scratch_start(out);
	ssize_t length;

	if (out->task != current)
		return FAULT_TEXT;
	length = perfmirror_copy_string(copy, size, string);
	if (length == -E2BIG && size == PATH_MAX)
		length = size - 1;
	if (length < 0)
		return FAULT_TEXT;
	out->scratch_used += ALIGN(length + 1, sizeof(u64));
	return copy;
}
EXPORT_SYMBOL_GPL(perfmirror_user_string);

struct perfmirror_value perfmirror_user_bytes(struct perfmirror_output *out,
					      const void __user *data, size_t size)
{
	void *copy = out->task == current ? perfmirror_scratch(out, size) : NULL;

	return perfmirror_bytes(copy,
				copy && mirror_copy_from_current(copy, data, size) ? size : 0);
}
EXPORT_SYMBOL_GPL(perfmirror_user_bytes);

u32 perfmirror_pid(const struct perfmirror_output *out, const struct task_struct *task)
{
	return mirror_task_pids(out->subscription->stream, task).pid;
}
EXPORT_SYMBOL_GPL(perfmirror_pid);

u32 perfmirror_tid(const struct perfmirror_output *out, const struct task_struct *task)
{
	return mirror_task_pids(out->subscription->stream, task).tid;
}
EXPORT_SYMBOL_GPL(perfmirror_tid);

const struct perf_event_attr *perfmirror_attr(const struct perfmirror_output *out)
{
	return &out->subscription->stream->settings.asked.attr;
}
EXPORT_SYMBOL_GPL(perfmirror_attr);

u64 *perfmirror_state(const struct perfmirror_output *out)
{
	return &this_cpu_ptr(out->subscription->cpus)->state;
}
EXPORT_SYMBOL_GPL(perfmirror_state);

u64 perfmirror_claimed(const struct perfmirror_output *out, const struct perfmirror_claim *claim)
{
	if (out->sampled && claim->flags & PERFMIRROR_CLAIM_F_SAMPLING)
		return mirror_claim_value(&out->sampled->asked, claim);
	return mirror_stream_claim_value(out->subscription->stream, claim);
}
EXPORT_SYMBOL_GPL(perfmirror_claimed);

void *perfmirror_event_state(const struct perfmirror_output *out)
{
	return out->event_state ?: out->subscription->state;
}
EXPORT_SYMBOL_GPL(perfmirror_event_state);

void *perfmirror_task_state(const struct perfmirror_output *out, struct task_struct *task)
{
	struct mirror_task_states *states = out->prototype->patch->task_states;
	struct mirror_task_state *state = states ? mirror_task_state_get(states, task) : NULL;

	return state ? state->data : NULL;
}
EXPORT_SYMBOL_GPL(perfmirror_task_state);

unsigned long perfmirror_tls_base(const struct perfmirror_output *out)
{
	return out->task == current && mirror_current_has_user_state() ? mirror_arch_tls_base() : 0;
}
EXPORT_SYMBOL_GPL(perfmirror_tls_base);

char *perfmirror_path(const struct path *path, char *buffer, unsigned int size)
{
	char *name;

	if (!size)
		return ERR_PTR(-ENAMETOOLONG);
	if (!in_task() || !current->fs)
		return ERR_PTR(-EAGAIN);
	/* d_path() waits for umount, which in turn can wait for a runqueue lock that we hold. */
	if (COMPAT_LOCKS_SLEEP ? preemptible() : !irqs_disabled())
		return d_path(path, buffer, size);

	rcu_read_lock();
	name = mirror_path_on_root_mount(path, buffer, size);
	rcu_read_unlock();
	return name ?: ERR_PTR(-EAGAIN);
}
EXPORT_SYMBOL_GPL(perfmirror_path);
