// SPDX-License-Identifier: GPL-2.0-only
/* A "signal" record for each signal that a watched task sends or raises: who killed whom. */
#include <linux/perfmirror_probe.h>
#include <trace/events/signal.h>

static const char *const results[] = {
	[TRACE_SIGNAL_DELIVERED] = "queued",
	[TRACE_SIGNAL_IGNORED] = "ignored",
	[TRACE_SIGNAL_ALREADY_PENDING] = "already pending",
	[TRACE_SIGNAL_OVERFLOW_FAIL] = "queue full",
	[TRACE_SIGNAL_LOSE_INFO] = "queued without info",
};

/* The target is numbered as in the sender's pid namespace, or is 0 outside that. */
PERFMIRROR_RECORD(signal, UNSIGNED, signal, UNSIGNED, target, STRING, target_comm, STRING, result);

PERFMIRROR_TRACEPOINT(signal, signal_generate, int, number, struct kernel_siginfo *, info,
		      struct task_struct *, target, int, group, int, result)
{
	/* A timer's signal is none of the doing of the task that it interrupts. */
	if (in_task())
		signal_emit(out, number, task_pid_vnr(target), target->comm,
			    result < ARRAY_SIZE(results) ? results[result] : NULL);
}
module_perfmirror_type(signal_type);

MODULE_DESCRIPTION("A perfmirror record of each signal that a task sends");
MODULE_LICENSE("GPL");
