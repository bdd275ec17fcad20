// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks EXEC, NAMESPACES, WALL_CLOCK, and the records of changes to the kernel's code. */
#include <linux/bpf.h>
#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/feature_list.h"

static void compare_arguments(struct trial *trial, const struct perfmirror_record *record)
{
	static const char expected[] = "perfmirror\0--version";

	if (record->exec->argv_size != sizeof(expected) ||
	    memcmp(record->exec->argv, expected, sizeof(expected)))
		blame_module(trial->finding, "EXEC does not have the arguments that were given");
}

static void check_exec_args(struct trial *trial)
{
	trial->visit = compare_arguments;
	if (trial_run(trial))
		trial_has_records(trial);
}

/* This changes nothing and needs no privilege, but perf writes its record all the same. */
static bool unshare_nothing(struct notes *notes)
{
	return !unshare(0) || subject_fail(notes, "call unshare()");
}

/* On x86-64, ftrace makes a trampoline for the probe of TEXT_POKE, which is seldom in use. */
static bool attach_probe(struct notes *notes)
{
	const struct feature text_poke = { .type = PERF_RECORD_TEXT_POKE };
	struct trial other;

	trial_init(&other, &text_poke, NULL);
	errno = -perfmirror_stream_open(&other.opts, &other.stream);
	return !errno || subject_fail(notes, "open a stream");
}

/* Whether the kernel had anything to tell shows only in perf's records. */
static void compare_if_perf_has_any(struct trial *trial)
{
	if (!trial_run(trial))
		return;
	if (trial->rings || trial->mirror.count)
		trial_matches_perf(trial);
	else
		conclude(trial->finding, NOT_TRIED, "needs perf");
}

/* The program is attached to nothing, and goes with the process. */
static bool load_program(struct notes *notes)
{
	const struct bpf_insn code[] = { { .code = BPF_ALU64 | BPF_MOV | BPF_K },
					 { .code = BPF_JMP | BPF_EXIT } };
	union bpf_attr attr;
	long fd;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = BPF_PROG_TYPE_SOCKET_FILTER;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "Dual MIT/GPL";
	notes->begin = subject_now();
	fd = syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
	notes->end = subject_now();
	return fd >= 0 || subject_fail(notes, "load a BPF program");
}

/* The first event of this kind turns on a static key, which patches the code. */
static bool count_migrations(struct notes *notes)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_CPU_MIGRATIONS,
		.exclude_kernel = 1,
	};
	long fd;

	notes->begin = subject_now();
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	notes->end = subject_now();
	return fd >= 0 || subject_fail(notes, "open a perf event");
}

static void compare_clocks(struct trial *trial, const struct perfmirror_record *record)
{
	struct perfmirror_wall_clock ours;
	__s64 error;

	ours = perfmirror__read_clocks(trial->attr.clockid, 0);
	error = record->wall_clock->wall_ns - record->wall_clock->clock_ns -
		(ours.wall_ns - ours.clock_ns);
	/* After a step of the clock, only the last record is right. */
	*trial->finding = (struct finding){};
	if (llabs(error) > (__s64)NSEC_PER_SEC / 10)
		blame_module(trial->finding, "WALL_CLOCK is off by %lld ns", error);
}

static void check_wall_clock(struct trial *trial)
{
	trial->visit = compare_clocks;
	trial_expect(trial);
}

/* Even a step of zero makes the kernel drop its NTP state. */
static void check_clock_steps(struct trial *trial)
{
	conclude(trial->finding, NOT_TRIED,
		 "the kernel calls timerfd_clock_was_set() only if the clock is set, which would "
		 "disturb NTP");
	advise(trial->finding,
	       "where that does no harm, 'perfmirror trace -- date -s now' must show two "
	       "WALL_CLOCK records");
}

const struct feature optional_features[] = {
	{ "ksymbol", compare_if_perf_has_any, attach_probe, PERF_RECORD_KSYMBOL,
	  .bit = PERFMIRROR_FEATURE_KSYMBOL, .probes = { "perf_event_ksymbol" } },
	{ "bpf_event", trial_compare, load_program, PERF_RECORD_BPF_EVENT,
	  .bit = PERFMIRROR_FEATURE_BPF_EVENT, .probes = { "perf_event_bpf_event" } },
	{ "text_poke", compare_if_perf_has_any, count_migrations, PERF_RECORD_TEXT_POKE,
	  .bit = PERFMIRROR_FEATURE_TEXT_POKE, .probes = { "perf_event_text_poke" } },
	{ "namespaces", trial_compare, unshare_nothing, PERF_RECORD_NAMESPACES,
	  .bit = PERFMIRROR_FEATURE_NAMESPACES, .probes = { "perf_event_namespaces" } },
	{ "new_cgroup", check_new_cgroup, make_inner_cgroup, PERF_RECORD_CGROUP,
	  .bit = PERFMIRROR_FEATURE_CGROUP, .probes = { "perf_cgroup_css_online" } },
	{ "exec_args", check_exec_args, subject_exec, .subtype = PERFMIRROR_SYNTH_EXEC,
	  .flags = PERFMIRROR_F_EXEC_ARGS, .probes = { "finalize_exec" } },
	{ "wall_clock", check_wall_clock, .subtype = PERFMIRROR_SYNTH_WALL_CLOCK,
	  .flags = PERFMIRROR_F_WALL_CLOCK },
	{ "clock_steps", check_clock_steps, .flags = PERFMIRROR_F_WALL_CLOCK,
	  .probes = { "timerfd_clock_was_set" } },
	{ 0 },
};
