// SPDX-License-Identifier: GPL-2.0-only
/*
 * The probes.
 *
 * The kernel calls perf's entry points whether or not perf is in use, so a probe
 * on one runs exactly when perf would write its record. The sched_process_*
 * tracepoints would not do: they miss io_uring's threads, and see exits late.
 *
 * A probe keeps preemption off: that holds it to one ring and makes it an
 * RCU reader. compat/locking.h says which locks it may take.
 */
#include <linux/cgroup.h>
#include <linux/ftrace.h>
#include <linux/tracepoint.h>
#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>
#endif
#include <trace/events/sched.h>

#include "compat/compat.h"
#include "core/switch_demand.h"
#include "sources/containers.h"
#include "sources/events.h"
#include "sources/exact_maps.h"
#include "sources/exec.h"
#include "sources/kernel_code.h"
#include "sources/probes.h"
#include "sources/scope.h"
#include "sources/sideband.h"
#include "sources/wall_clock.h"

static __always_inline void on_mmap(struct ftrace_regs *regs)
{
	struct mirror_watch *watch = mirror_watch_first(current);

	if (watch)
		mirror_sideband_mmap(watch, compat_pointer_argument(regs, 0));
}

static void on_exec(struct ftrace_regs *regs)
{
	mirror_sideband_exec(mirror_watch_first(current));
	if (mirror_events_exist())
		mirror_events_exec();
}

static void on_comm(struct ftrace_regs *regs)
{
	const bool exec = compat_bool_argument(regs, 1);

	mirror_sideband_comm(mirror_watch_first(current), compat_pointer_argument(regs, 0), exec);
}

static void on_fork(struct ftrace_regs *regs)
{
	struct task_struct *child = compat_pointer_argument(regs, 0);

	/* The child is on its thread list by now. Pairs with watch_thread(). */
	smp_mb();
	mirror_sideband_fork(mirror_watch_first(current), child);
	if (!hlist_empty(&mirror_scope_watches))
		mirror_scope_fork(mirror_watch_first(child), child);
}

static void on_exit(struct ftrace_regs *regs)
{
	mirror_sideband_exit(mirror_watch_first(current));
	if (mirror_events_exist())
		mirror_events_exit();
}

static void on_sample(struct ftrace_regs *regs)
{
	mirror_events_sample(compat_pointer_argument(regs, 2), compat_pointer_argument(regs, 1));
}

/* On every kernel, do_exit() gets here after the tracepoint sched_process_exit. */
static void on_late_exit(struct ftrace_regs *regs)
{
	mirror_sideband_late_exit();
}

static noinline void switch_with_events(struct task_struct *prev, struct task_struct *next)
{
	if (mirror_either_may_be_watched(prev, next, &mirror_events_follow.node))
		mirror_sideband_switch(prev, next);
	mirror_events_switch(prev, next);
}

/* Runs with interrupts off, under the runqueue's lock. */
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	if (!mirror_switches_wanted() || !mirror_either_may_be_watched(prev, next, NULL))
		return;
	if (unlikely(mirror_events_exist()))
		switch_with_events(prev, next);
	else
		mirror_sideband_switch(prev, next);
}

#ifdef CONFIG_CGROUPS
static void on_cgroup_moving(struct ftrace_regs *regs)
{
	mirror_scope_before_move(compat_pointer_argument(regs, 0), compat_pointer_argument(regs, 1),
				 compat_bool_argument(regs, 2));
}

static void on_cgroup_moved(void *data, struct cgroup *cgroup, const char *path,
			    struct task_struct *task, bool whole_process)
{
	preempt_disable();
	mirror_scope_after_move(cgroup, task, whole_process);
	preempt_enable();
}

static void on_cgroup_rmdir(void *data, struct cgroup *cgroup, const char *path)
{
	preempt_disable();
	mirror_scope_cgroup_removed(cgroup);
	preempt_enable();
}
#endif

static void on_unmap(struct ftrace_regs *regs)
{
	const struct compat_unmap unmap = compat_unmap_arguments(regs);
	struct mirror_watch *watch = mirror_watch_first(current);

	if (watch)
		mirror_exact_unmap(watch, &unmap);
}

static void on_move(struct ftrace_regs *regs)
{
	const struct compat_move move = compat_move_arguments(regs);
	struct mirror_watch *watch = mirror_watch_first(current);

	if (watch)
		mirror_exact_move(watch, &move);
}

static void on_account(struct ftrace_regs *regs)
{
	struct mirror_watch *watch = mirror_watch_first(current);

	if (watch)
		mirror_exact_pages_added(watch, compat_pointer_argument(regs, 0),
					 ftrace_regs_get_argument(regs, 2));
}

static void on_copy(struct ftrace_regs *regs)
{
	struct mirror_watch *watch = mirror_watch_first(current);

	if (watch)
		mirror_exact_copy(watch, compat_pointer_argument(regs, 0));
}

/* The kernel calls this timerfd function in task context at each clock step and resume. */
static void on_clock_set(struct ftrace_regs *regs)
{
	mirror_wall_clock_was_set();
}

/*
 * Each binary format calls this once the arguments are in place. At the tracepoint
 * sched_process_exec, PREEMPT_RT would not let us find a path.
 */
static void on_exec_args(struct ftrace_regs *regs)
{
	mirror_exec_finished(mirror_watch_first(current));
}

/* The call for a new child can be inlined, so the probe on the fork stands in for that one. */
static void on_namespaces(struct ftrace_regs *regs)
{
	if (compat_pointer_argument(regs, 0) != current)
		return;
	mirror_namespaces_changed(mirror_watch_first(current));
}

#ifdef CONFIG_CGROUP_PERF
static void on_new_cgroup(struct ftrace_regs *regs)
{
	const struct cgroup_subsys_state *css = compat_pointer_argument(regs, 0);

	mirror_cgroup_created(mirror_watch_first(current), css->cgroup);
}
#endif

static void on_ksymbol(struct ftrace_regs *regs)
{
	const struct mirror_ksymbol ksymbol = {
		.type = ftrace_regs_get_argument(regs, 0),
		.address = ftrace_regs_get_argument(regs, 1),
		.length = ftrace_regs_get_argument(regs, 2),
		.unregister = compat_bool_argument(regs, 3),
		.name = compat_pointer_argument(regs, 4),
	};

	mirror_kernel_code_ksymbol(&ksymbol);
}

static void on_bpf(struct ftrace_regs *regs)
{
	const struct mirror_bpf_event event = {
		.program = compat_pointer_argument(regs, 0),
		.type = ftrace_regs_get_argument(regs, 1),
		.flags = ftrace_regs_get_argument(regs, 2),
	};

	mirror_kernel_code_bpf(&event);
}

static void on_text_poke(struct ftrace_regs *regs)
{
	const struct mirror_text_poke poke = {
		.address = ftrace_regs_get_argument(regs, 0),
		.old_bytes = compat_pointer_argument(regs, 1),
		.old_length = ftrace_regs_get_argument(regs, 2),
		.new_bytes = compat_pointer_argument(regs, 3),
		.new_length = ftrace_regs_get_argument(regs, 4),
	};

	mirror_kernel_code_text_poke(&poke);
}

/* A probe with the wrong arguments must not compile. compat/ sees to the optional functions. */
static void __maybe_unused check_arguments(void)
{
	static_assert(__same_type(perf_event_mmap, void(struct vm_area_struct *)));
	static_assert(__same_type(perf_event_comm, void(struct task_struct *, bool)));
	static_assert(__same_type(perf_event_fork, void(struct task_struct *)));
	static_assert(__same_type(perf_output_begin_forward,
				  int(struct perf_output_handle *, struct perf_sample_data *,
				      struct perf_event *, unsigned int)));
	static_assert(__same_type(perf_event_namespaces, void(struct task_struct *)));
	static_assert(__same_type(perf_event_ksymbol, void(u16, u64, u32, bool, const char *)));
	static_assert(__same_type(perf_event_bpf_event,
				  void(struct bpf_prog *, enum perf_bpf_event_type, u16)));
	static_assert(__same_type(perf_event_text_poke,
				  void(const void *, const void *, size_t, const void *, size_t)));
#ifdef CONFIG_CGROUP_PERF
	static_assert(__same_type(perf_event_cgrp_subsys.css_online,
				  int (*)(struct cgroup_subsys_state *)));
#endif

	check_trace_callback_type_sched_switch(on_switch);
#ifdef CONFIG_CGROUPS
	check_trace_callback_type_cgroup_attach_task(on_cgroup_moved);
	check_trace_callback_type_cgroup_rmdir(on_cgroup_rmdir);
#endif
}

struct mirror_probe_entry mirror_probes[MIRROR_NR_PROBES] = {
	[MIRROR_PROBE_SAMPLE] = { "perf_output_begin_forward", .on_call = on_sample },
	[MIRROR_PROBE_EXIT] = { "perf_event_exit_task", .required = true, .on_call = on_exit },
	[MIRROR_PROBE_LATE_EXIT] = { "exit_fs", .on_call = on_late_exit },
	[MIRROR_PROBE_FORK] = { "perf_event_fork", .required = true, .on_call = on_fork },
	[MIRROR_PROBE_EXEC] = { "perf_event_exec", .required = true, .on_call = on_exec },
	[MIRROR_PROBE_COMM] = { "perf_event_comm", .required = true, .on_call = on_comm },
	[MIRROR_PROBE_MMAP] = { "perf_event_mmap", .required = true, .on_call = on_mmap },
	[MIRROR_PROBE_SWITCH] = { "sched_switch", .callback = on_switch },
#ifdef CONFIG_CGROUPS
	[MIRROR_PROBE_CGROUP_MOVING] = { COMPAT_CGROUP_ATTACH_TASK, .on_call = on_cgroup_moving },
	[MIRROR_PROBE_CGROUP_MOVED] = { "cgroup_attach_task", .callback = on_cgroup_moved },
	[MIRROR_PROBE_CGROUP_RMDIR] = { "cgroup_rmdir", .callback = on_cgroup_rmdir },
#endif
	[MIRROR_PROBE_CLOCK] = { "timerfd_clock_was_set", .on_call = on_clock_set },
	[MIRROR_PROBE_EXEC_ARGS] = { "finalize_exec", .on_call = on_exec_args },
	[MIRROR_PROBE_NAMESPACES] = { "perf_event_namespaces", .on_call = on_namespaces },
#ifdef CONFIG_CGROUP_PERF
	[MIRROR_PROBE_NEW_CGROUP] = { "perf_cgroup_css_online", .on_call = on_new_cgroup },
#endif
	[MIRROR_PROBE_KSYMBOL] = { "perf_event_ksymbol", .on_call = on_ksymbol },
	[MIRROR_PROBE_BPF] = { "perf_event_bpf_event", .on_call = on_bpf },
	[MIRROR_PROBE_TEXT_POKE] = { "perf_event_text_poke", .on_call = on_text_poke },
	[MIRROR_PROBE_UNMAP] = { "unmap_vmas", .on_call = on_unmap },
	[MIRROR_PROBE_MOVE] = { "move_page_tables", .on_call = on_move },
	[MIRROR_PROBE_ACCOUNT] = { "vm_stat_account", .on_call = on_account },
	[MIRROR_PROBE_COPY] = { COMPAT_DUP_MMAP_CALLEE, .on_call = on_copy },
};

static noinline void call_probe_at(unsigned long ip, struct ftrace_regs *regs)
{
	const struct mirror_probe_entry *probe;

	for (probe = mirror_probes; probe < mirror_probes + MIRROR_NR_PROBES; probe++) {
		if (probe->ip == ip) {
			probe->on_call(regs);
			return;
		}
	}
}

/* The one ftrace callback of all the functions that are probed. */
void mirror_on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs)
{
	preempt_disable();
	if (likely(ip == mirror_probes[MIRROR_PROBE_MMAP].ip))
		on_mmap(regs);
	else
		call_probe_at(ip, regs);
	preempt_enable();
}
