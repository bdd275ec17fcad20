// SPDX-License-Identifier: GPL-2.0-only
/*
 * Widens races with an exec. It stalls a task at the nth call that its exec
 * makes to any of a list of functions. A test drives it through the files in
 * /sys/kernel/debug/perfmirror_test_stall:
 *
 * pid		the thread to stall
 * countdown	n; it falls by one with each call, and the stall comes at 0
 * stalled	1 during the stall
 * timed_out	1 if a stall has ended without being released
 * release	a write ends the stall as soon as the writer next sleeps
 */
#include <linux/debugfs.h>
#include <linux/ftrace.h>
#include <linux/jiffies.h>
#include <linux/module.h>
#include <linux/sched/task.h>

/* Below the 20 seconds after which the kernel reports a stuck CPU. */
#define MAX_STALL (15 * HZ)

static unsigned long functions[4096];
static unsigned int nr_functions;
module_param_array(functions, ulong, &nr_functions, 0);
MODULE_PARM_DESC(functions, "Addresses of the functions; those that ftrace lacks are left out");

static struct dentry *folder;
static u32 pid, countdown, stalled, timed_out;
/* Holds a reference, which belongs to whoever takes it out with xchg(). */
static struct task_struct *releaser;

static void set_releaser(struct task_struct *task)
{
	struct task_struct *old = xchg(&releaser, task);

	if (old)
		put_task_struct(old);
}

static void stall(void)
{
	const unsigned long deadline = jiffies + MAX_STALL;
	struct task_struct *task = NULL;

	WRITE_ONCE(stalled, 1);
	while (!task || task_is_running(task)) {
		if (time_after(jiffies, deadline)) {
			WRITE_ONCE(timed_out, 1);
			break;
		}
		if (!task && READ_ONCE(releaser))
			task = xchg(&releaser, NULL);
		cpu_relax();
	}
	WRITE_ONCE(stalled, 0);
	if (task)
		put_task_struct(task);
}

static void count_call(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
		       struct ftrace_regs *regs)
{
	/* With interrupts off, the other side of a race would wait for its IPIs for ever. */
	if (current->pid != READ_ONCE(pid) || !current->in_execve || !in_task() || irqs_disabled())
		return;
	if (countdown && !--countdown)
		stall();
}

static struct ftrace_ops call_ops = { .func = count_call };

static int release(void *unused, u64 value)
{
	set_releaser(get_task_struct(current));
	return 0;
}
DEFINE_DEBUGFS_ATTRIBUTE(release_fops, NULL, release, "%llu\n");

static int __init test_stall_init(void)
{
	unsigned int i, nr_traced = 0;
	int err;

	for (i = 0; i < nr_functions; i++)
		nr_traced += !ftrace_set_filter_ip(&call_ops, functions[i], 0, 0);
	/* An empty filter would match every function of the kernel. */
	err = nr_traced ? register_ftrace_function(&call_ops) : -ENOENT;
	if (err) {
		ftrace_free_filter(&call_ops);
		return err;
	}

	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	debugfs_create_u32("pid", 0600, folder, &pid);
	debugfs_create_u32("countdown", 0600, folder, &countdown);
	debugfs_create_u32("stalled", 0400, folder, &stalled);
	debugfs_create_u32("timed_out", 0400, folder, &timed_out);
	debugfs_create_file_unsafe("release", 0200, folder, NULL, &release_fops);
	return 0;
}
module_init(test_stall_init);

static void __exit test_stall_exit(void)
{
	debugfs_remove(folder);
	unregister_ftrace_function(&call_ops);
	ftrace_free_filter(&call_ops);
	set_releaser(NULL);
}
module_exit(test_stall_exit);

MODULE_DESCRIPTION("Test-only module that stalls a task in the middle of an exec");
MODULE_LICENSE("GPL");
