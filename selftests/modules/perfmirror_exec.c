// SPDX-License-Identifier: GPL-2.0-only
/* An "exec" record, made with the plain functions in place of the macros. */
#include <linux/binfmts.h>
#include <linux/fs.h>
#include <linux/percpu.h>
#include <linux/perfmirror_prototype.h>
#include <linux/sched.h>
#include <linux/uaccess.h>

#define ARGV_MAX 4096

struct exec_buffers {
	char path[PATH_MAX];
	char argv[ARGV_MAX];
};

static struct exec_buffers __percpu *cpu_buffers;
static struct perfmirror_prototype *exec_prototype;

static const struct perfmirror_field exec_fields[] = {
	/* Absolute, with links resolved. For a script it is the interpreter's. */
	{ .name = "path", .kind = PERFMIRROR_FIELD_STRING },
	{ .name = "argv", .kind = PERFMIRROR_FIELD_STRINGS },
	{ .name = "argv_cut", .kind = PERFMIRROR_FIELD_UNSIGNED },
	/* What getpid() returns in the task, which may be in a container. */
	{ .name = "ns_pid", .kind = PERFMIRROR_FIELD_UNSIGNED },
};

static void emit_exec(struct perfmirror_prototype *prototype, const char *path, const char *argv,
		      size_t argv_size)
{
	const bool cut = argv_size < current->mm->arg_end - current->mm->arg_start;

	perfmirror_emit(prototype, perfmirror_string(path), perfmirror_bytes(argv, argv_size),
			perfmirror_number(cut), perfmirror_number(task_tgid_vnr(current)));
}

/* A probe must not sleep, so it can neither take a page fault nor, on PREEMPT_RT, allocate. */
static void on_exec(void *prototype, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *bprm)
{
	const struct mm_struct *mm = task->mm;
	struct exec_buffers *buffers;
	const char *path;
	size_t size;

	if (!perfmirror_watched(prototype))
		return;

	buffers = get_cpu_ptr(cpu_buffers);
	path = perfmirror_path(&bprm->file->f_path, buffers->path, sizeof(buffers->path));
	size = min_t(size_t, mm->arg_end - mm->arg_start, sizeof(buffers->argv));
	if (copy_from_user_nofault(buffers->argv, (const void __user *)mm->arg_start, size))
		size = 0;
	emit_exec(prototype, IS_ERR(path) ? NULL : path, buffers->argv, size);
	put_cpu_ptr(cpu_buffers);
}

static const struct perfmirror_type exec_type = {
	.name = "exec",
	.fields = exec_fields,
	.nr_fields = ARRAY_SIZE(exec_fields),
	.tracepoint = "sched_process_exec",
	.probe = on_exec,
};

static int __init exec_init(void)
{
	cpu_buffers = alloc_percpu(struct exec_buffers);
	if (!cpu_buffers)
		return -ENOMEM;
	exec_prototype = perfmirror_register(&exec_type);
	if (IS_ERR(exec_prototype))
		free_percpu(cpu_buffers);
	return PTR_ERR_OR_ZERO(exec_prototype);
}
module_init(exec_init);

static void __exit exec_exit(void)
{
	perfmirror_unregister(exec_prototype);
	free_percpu(cpu_buffers);
}
module_exit(exec_exit);

MODULE_DESCRIPTION("A perfmirror record of each exec, with its path and arguments");
MODULE_LICENSE("GPL");
