// SPDX-License-Identifier: GPL-2.0-only
/* A type for each site and each kind of probe, and some that make mistakes. */
#include <linux/mm.h>
#include <linux/perfmirror_private.h>
#include <linux/sched/signal.h>
#include <trace/events/task.h>

#define CHATTY_BYTES 5000

/* Extensions. Each repeats what its record says, so that a test can compare the two. */

PERFMIRROR_RECORD(at_mmap, UNSIGNED, tid, ADDRESS, addr, STRING, filename);
PERFMIRROR_AT(at_mmap, MMAP2)
{
	at_mmap_emit(out, perfmirror_tid(out, subject->task), subject->vma->vm_start,
		     subject->name);
}

PERFMIRROR_RECORD(at_comm, UNSIGNED, tid, STRING, comm);
PERFMIRROR_AT(at_comm, COMM)
{
	at_comm_emit(out, perfmirror_tid(out, subject->task), subject->task->comm);
}

PERFMIRROR_RECORD(at_fork, UNSIGNED, tid, UNSIGNED, ptid);
PERFMIRROR_AT(at_fork, FORK)
{
	at_fork_emit(out, perfmirror_tid(out, subject->task),
		     subject->other ? perfmirror_tid(out, subject->other) : 0);
}

PERFMIRROR_RECORD(at_exit, UNSIGNED, tid, UNSIGNED, code);
PERFMIRROR_AT(at_exit, EXIT)
{
	at_exit_emit(out, perfmirror_tid(out, subject->task), subject->task->exit_code >> 8);
}

PERFMIRROR_RECORD(at_switch, UNSIGNED, tid, UNSIGNED, misc);
PERFMIRROR_AT(at_switch, SWITCH)
{
	at_switch_emit(out, perfmirror_tid(out, subject->task), subject->misc);
}

PERFMIRROR_RECORD(at_sample, UNSIGNED, tid, ADDRESS, ip);
PERFMIRROR_AT(at_sample, SAMPLE)
{
	at_sample_emit(out, perfmirror_tid(out, subject->task), instruction_pointer(subject->regs));
}

/* Two of these are more than one record has room for. */
static struct perfmirror_value chatter(struct perfmirror_output *out)
{
	return perfmirror_bytes(perfmirror_scratch(out, CHATTY_BYTES), CHATTY_BYTES);
}

PERFMIRROR_RECORD(chatty1, BYTES, zeros);
PERFMIRROR_AT(chatty1, COMM)
{
	chatty1_emit(out, chatter(out));
}

PERFMIRROR_RECORD(chatty2, BYTES, zeros);
PERFMIRROR_AT(chatty2, COMM)
{
	chatty2_emit(out, chatter(out));
}

PERFMIRROR_RECORD(chatty3, BYTES, zeros);
PERFMIRROR_AT(chatty3, COMM)
{
	chatty3_emit(out, chatter(out));
}

PERFMIRROR_RECORD(chatty4, BYTES, zeros);
PERFMIRROR_AT(chatty4, COMM)
{
	chatty4_emit(out, chatter(out));
}

/* Raw types. */

PERFMIRROR_RAW(raw42, .number = 42, .attr_bit = 50);
PERFMIRROR_TRACEPOINT(raw42, task_rename, struct task_struct *, task, const char *, comm)
{
	perfmirror_write_raw(out, 0x1234, comm, strlen(comm));
}

PERFMIRROR_RAW(raw42_too, .number = 42);
PERFMIRROR_AT(raw42_too, FORK)
{
}

/* A COMM with its pid and tid in place, but always the same name. */
PERFMIRROR_RAW(wrong_comm, .number = PERF_RECORD_COMM, .attr_bit = 9, .replace = true);
PERFMIRROR_AT(wrong_comm, COMM)
{
	const struct {
		u32 pid, tid;
		char comm[8];
	} event = { perfmirror_pid(out, subject->task), perfmirror_tid(out, subject->task), "ab" };

	perfmirror_write_raw(out, subject->misc, &event, sizeof(event));
}

/* Too short for any reader of perf's own. */
PERFMIRROR_RAW(empty_mmap2, .number = PERF_RECORD_MMAP2, .replace = true);
PERFMIRROR_AT(empty_mmap2, MMAP)
{
	perfmirror_write_raw(out, subject->misc, NULL, 0);
}

PERFMIRROR_RAW(no_exit, .number = PERF_RECORD_EXIT, .replace = true);
PERFMIRROR_AT(no_exit, EXIT)
{
}

PERFMIRROR_RAW(sample_tail, .number = PERF_RECORD_SAMPLE, .attr_bit = 51, .replace = true);
PERFMIRROR_AT(sample_tail, SAMPLE)
{
	perfmirror_write_raw(out, 0, "tail", 4);
}

/* Other places to attach. */

PERFMIRROR_RECORD(exiting, STRING, comm);
PERFMIRROR_PRIVATE_TRACEPOINT(exiting, sched_process_exit)
{
	exiting_emit(out, current->comm);
}

PERFMIRROR_RECORD(writing, UNSIGNED, size, BYTES, data, STRING, text, STRING, nowhere);
PERFMIRROR_ENTRY(writing, vfs_write, struct file *, file, const char __user *, data, size_t, size,
		 loff_t *, position)
{
	writing_emit(out, size, perfmirror_user_bytes(out, data, min_t(size_t, size, 8)),
		     perfmirror_user_string(out, data), perfmirror_user_string(out, NULL));
}

module_perfmirror_types(&at_mmap_type, &at_comm_type, &at_fork_type, &at_exit_type, &at_switch_type,
			&at_sample_type, &chatty1_type, &chatty2_type, &chatty3_type, &chatty4_type,
			&raw42_type, &raw42_too_type, &wrong_comm_type, &empty_mmap2_type,
			&no_exit_type, &sample_tail_type, &exiting_type, &writing_type);

MODULE_DESCRIPTION("Test-only user of perfmirror's probe macros");
MODULE_LICENSE("GPL");
