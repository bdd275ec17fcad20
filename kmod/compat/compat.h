/* SPDX-License-Identifier: GPL-2.0-only */
/* Every difference between the kernels that the module builds on. */
#ifndef MIRROR_COMPAT_H
#define MIRROR_COMPAT_H

#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_struct.h>
#include <linux/ftrace.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/sched/coredump.h>
#include <linux/version.h>
#ifdef HAVE_TASK_EXEC_STATE
#include <linux/sched/exec_state.h>
#endif

#define COMPAT_SERIES (LINUX_VERSION_MAJOR * 100 + LINUX_VERSION_PATCHLEVEL)

#if COMPAT_SERIES < 601
#error "perfmirror needs Linux 6.1 or later"
#endif
#ifndef CONFIG_64BIT
#error "perfmirror needs a 64-bit kernel"
#endif
#ifndef CONFIG_PERF_EVENTS
#error "perfmirror needs CONFIG_PERF_EVENTS: it probes perf's entry points"
#endif
#ifndef CONFIG_SYSCTL
#error "perfmirror needs CONFIG_SYSCTL: it obeys the perf_event_* settings in /proc/sys"
#endif
#if !defined(CONFIG_DYNAMIC_FTRACE_WITH_ARGS) && !defined(CONFIG_DYNAMIC_FTRACE_WITH_REGS)
#error "perfmirror needs CONFIG_FUNCTION_TRACER, and CONFIG_DYNAMIC_FTRACE_WITH_ARGS or _WITH_REGS"
#endif

/* With CONFIG_BLK_CGROUP, resume_user_mode_work() calls this, and nothing else does. */
#define COMPAT_RESUME_USER_CALLEE "blkcg_maybe_throttle_current"

/* What an ftrace_ops must ask for to see the function's arguments. */
#ifdef CONFIG_DYNAMIC_FTRACE_WITH_ARGS
#define COMPAT_FTRACE_ARGUMENTS 0
#else
#define COMPAT_FTRACE_ARGUMENTS FTRACE_OPS_FL_SAVE_REGS
#endif

/* The name under which to probe it, or NULL if its arguments are not known. */
#ifdef COMPAT_CGROUP_CALL_KNOWN
#define COMPAT_CGROUP_ATTACH_TASK "cgroup_attach_task"
#else
#define COMPAT_CGROUP_ATTACH_TASK NULL
#endif

#ifndef HAVE_FTRACE_REGS_GET_ARGUMENT
#define ftrace_regs_get_argument(fregs, n) regs_get_kernel_argument(&(fregs)->regs, n)
#endif

static inline void *compat_pointer_argument(struct ftrace_regs *regs, unsigned int n)
{
	return (void *)ftrace_regs_get_argument(regs, n);
}

/* Only the low byte of a bool's register is defined. */
static inline bool compat_bool_argument(struct ftrace_regs *regs, unsigned int n)
{
	return (u8)ftrace_regs_get_argument(regs, n);
}

#ifndef HAVE_VMA_IS_INITIAL_HEAP
/* Before these helpers, perf's test for the heap was a different one. */
static inline bool vma_is_initial_heap(const struct vm_area_struct *vma)
{
	const struct mm_struct *mm = vma->vm_mm;

	return mm->start_brk >= vma->vm_start && mm->brk <= vma->vm_end;
}

static inline bool vma_is_initial_stack(const struct vm_area_struct *vma)
{
	const unsigned long stack = vma->vm_mm->start_stack;

	return stack >= vma->vm_start && stack <= vma->vm_end;
}
#endif

#ifndef HAVE_VM_FLAGS_SET
static inline void vm_flags_set(struct vm_area_struct *vma, unsigned long flags)
{
	vma->vm_flags |= flags;
}
#endif

#ifndef HAVE_TASK_IS_RUNNABLE
static inline bool task_is_runnable(const struct task_struct *task)
{
	return task->on_rq;
}
#endif

#ifndef PF_USER_WORKER
#define PF_USER_WORKER 0
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

/*
 * The sequence count that chroot() and pivot_root() raise. It is the bare one: on
 * PREEMPT_RT, a reader of the count around it takes the lock to wait for a writer.
 */
#ifdef HAVE_FS_SEQLOCK
#define compat_fs_seqcount(fs) (&(fs)->seq.seqcount.seqcount)
#else
#define compat_fs_seqcount(fs) (&(fs)->seq.seqcount)
#endif

/* Only good for seeing whether the lock has changed hands. The low bits are flags. */
static inline unsigned long compat_mmap_lock_holder(const struct mm_struct *mm)
{
#ifdef CONFIG_PREEMPT_RT
	return (unsigned long)READ_ONCE(mm->mmap_lock.rwbase.rtmutex.owner) & ~7UL;
#else
	return atomic_long_read(&mm->mmap_lock.owner) & ~7UL;
#endif
}

/* Whether perf looks for a build id beyond a file's first page. */
#ifdef HAVE_BUILD_ID_PARSE_NOFAULT
#define COMPAT_BUILD_ID_ANY_PAGE true
#else
#define COMPAT_BUILD_ID_ANY_PAGE false
#endif

#ifndef HAVE_FILE_USER_PATH
/* Before this helper, a layer's file that overlayfs opened had the overlay's path. */
static inline const struct path *file_user_path(const struct file *file)
{
	return &file->f_path;
}
#endif

#ifndef HAVE_FILE_USER_INODE
static inline const struct inode *file_user_inode(struct file *file)
{
	return d_inode(file_user_path(file)->dentry);
}
#endif

/* Returns a reference to the program that @mm runs, or NULL. */
static inline struct file *compat_get_exe_file(struct mm_struct *mm)
{
	struct file *file;

	rcu_read_lock();
#ifdef HAVE_GET_FILE_RCU_BY_ADDRESS
	file = get_file_rcu(&mm->exe_file);
#else
	file = rcu_dereference(mm->exe_file);
	if (file && !get_file_rcu(file))
		file = NULL;
#endif
	rcu_read_unlock();
	return file;
}

/* Needs the mmap lock. Returns a reference to an anonymous page that is present, or NULL. */
static inline struct page *compat_get_present_page(struct mm_struct *mm, unsigned long address)
{
	const unsigned int flags = FOLL_ANON | FOLL_NOFAULT;
	struct page *page;

#ifdef HAVE_GUP_WITH_VMAS
	const struct vm_area_struct *vma = vma_lookup(mm, address);

	/* Here only FOLL_FORCE finds a page that NUMA balancing has marked. */
	if (!vma || !(vma->vm_flags & VM_READ) ||
	    get_user_pages_remote(mm, address, 1, flags | FOLL_FORCE, &page, NULL, NULL) != 1)
		return NULL;
	return page;
#else
	return get_user_pages_remote(mm, address, 1, flags, &page, NULL) == 1 ? page : NULL;
#endif
}

/* Needs RCU. Whether the user of @task, which runs in @mm, may look into it. */
static inline bool compat_is_dumpable(struct task_struct *task, struct mm_struct *mm)
{
#ifdef HAVE_TASK_EXEC_STATE
	return READ_ONCE(rcu_dereference(task->exec_state)->dumpable) == TASK_DUMPABLE_OWNER;
#else
	return get_dumpable(mm) == SUID_DUMP_USER;
#endif
}

/* Needs the task's lock. With real_fs, a task can borrow another fs for a while. */
#ifdef HAVE_TASK_REAL_FS
#define compat_own_fs(task) ((task)->real_fs)
#else
#define compat_own_fs(task) ((task)->fs)
#endif

#ifdef HAVE_MODULE_MEMORY
#define compat_module_text(module)	((module)->mem[MOD_TEXT].base)
#define compat_module_text_size(module) ((module)->mem[MOD_TEXT].size)
#else
#define compat_module_text(module)	((module)->core_layout.base)
#define compat_module_text_size(module) ((module)->core_layout.text_size)
#endif

extern bool mirror_overlay_names;

/* The path and inode by which perf names a mapped file. */
static inline const struct path *compat_mapped_file(struct file *file, const struct inode **inode)
{
	if (READ_ONCE(mirror_overlay_names)) {
		*inode = file_user_inode(file);
		return file_user_path(file);
	}
	*inode = file_inode(file);
	return &file->f_path;
}

#endif /* MIRROR_COMPAT_H */
