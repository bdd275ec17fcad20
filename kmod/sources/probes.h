/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where the kernel calls us. */
#ifndef MIRROR_PROBES_H
#define MIRROR_PROBES_H

#include <linux/bits.h>
#include <linux/ftrace.h>

/* A function's probe is searched for in this order, so the frequent ones come first. */
enum mirror_probe {
	MIRROR_PROBE_SAMPLE,
	MIRROR_PROBE_EXIT,
	MIRROR_PROBE_FORK,
	MIRROR_PROBE_UNMAP,
	MIRROR_PROBE_MOVE,
	MIRROR_PROBE_ACCOUNT,
	MIRROR_PROBE_COPY,
	MIRROR_PROBE_LATE_EXIT,
	MIRROR_PROBE_EXEC,
	MIRROR_PROBE_COMM,
	MIRROR_PROBE_MMAP,
	MIRROR_PROBE_SWITCH,
	MIRROR_PROBE_CGROUP_MOVING,
	MIRROR_PROBE_CGROUP_MOVED,
	MIRROR_PROBE_CGROUP_RMDIR,
	MIRROR_PROBE_CLOCK,
	MIRROR_PROBE_EXEC_ARGS,
	MIRROR_PROBE_NAMESPACES,
	MIRROR_PROBE_NEW_CGROUP,
	MIRROR_PROBE_KSYMBOL,
	MIRROR_PROBE_BPF,
	MIRROR_PROBE_TEXT_POKE,
	MIRROR_NR_PROBES
};

#define MIRROR_PROBES_CGROUP	 GENMASK(MIRROR_PROBE_CGROUP_RMDIR, MIRROR_PROBE_CGROUP_MOVING)
#define MIRROR_PROBES_KSYMBOL	 (BIT(MIRROR_PROBE_KSYMBOL) | BIT(MIRROR_PROBE_BPF))
#define MIRROR_PROBES_EXACT_MAPS GENMASK(MIRROR_PROBE_COPY, MIRROR_PROBE_UNMAP)

/* Nothing in it changes once the module is loaded. */
struct mirror_probe_entry {
	const char *name;
	/* The module does not load without it. */
	bool required;
	/* For a function. @ip is its ftrace location, or 0 if it was not found. */
	void (*on_call)(struct ftrace_regs *regs);
	unsigned long ip;
	/* For a tracepoint. */
	void *callback;
	struct tracepoint *tracepoint;
};

extern struct mirror_probe_entry mirror_probes[MIRROR_NR_PROBES];

void mirror_on_function(unsigned long ip, unsigned long parent_ip, struct ftrace_ops *ops,
			struct ftrace_regs *regs);

#endif /* MIRROR_PROBES_H */
