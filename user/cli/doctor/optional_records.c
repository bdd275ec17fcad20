// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks EXEC, NAMESPACES, and the records of changes to the kernel's code. */
#include <linux/bpf.h>
#include <sched.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/checks.h"
#include "doctor/trial.h"

static void compare_arguments(struct trial *trial, const struct side *side,
			      const struct perfmirror_record *record, bool kept)
{
	static const char expected[] = "perfmirror\0--version";

	(void)side;
	if (kept && (record->exec->argv_size != sizeof(expected) ||
		     memcmp(record->exec->argv, expected, sizeof(expected))))
		blame_module(trial->finding, "EXEC does not have the arguments that were given");
}

void check_exec_args(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERFMIRROR_RECORD_SYNTH, subject_exec);
	trial.subtype = PERFMIRROR_SYNTH_EXEC;
	trial.opts.flags = PERFMIRROR_F_EXEC_ARGS;
	trial.perf_attr = NULL;
	trial.visit = compare_arguments;
	if (trial_start(&trial) && trial_finish(&trial))
		trial_has_records(&trial);
	trial_close(&trial);
}

/* This changes nothing and needs no privilege, but perf writes its record all the same. */
static bool unshare_nothing(struct notes *notes)
{
	return !unshare(0) || subject_fail(notes, "call unshare()");
}

void check_namespaces(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_NAMESPACES, unshare_nothing);
	trial.attr.namespaces = 1;
	trial_compare(&trial);
}

/* On x86-64, ftrace makes a trampoline for the probe of TEXT_POKE, which is seldom in use. */
static bool attach_probe(struct notes *notes)
{
	struct perfmirror_stream *stream;
	struct trial other;

	trial_init(&other, NULL, 0, NULL);
	other.attr.text_poke = 1;
	errno = -perfmirror_stream_open(&other.opts, &stream);
	return !errno || subject_fail(notes, "open a stream");
}

/* Whether the kernel had anything to tell shows only in perf's records. */
static void compare_if_perf_has_any(struct trial *trial)
{
	if (trial_start(trial) && trial_finish(trial)) {
		if (trial->rings || trial->mirror.count)
			trial_matches_perf(trial);
		else
			conclude(trial->finding, NOT_TRIED, "needs perf");
	}
	trial_close(trial);
}

void check_ksymbol(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_KSYMBOL, attach_probe);
	trial.attr.ksymbol = 1;
	compare_if_perf_has_any(&trial);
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

void check_bpf_event(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_BPF_EVENT, load_program);
	trial.attr.bpf_event = 1;
	trial_compare(&trial);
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

void check_text_poke(struct finding *finding)
{
	struct trial trial;

	trial_init(&trial, finding, PERF_RECORD_TEXT_POKE, count_migrations);
	trial.attr.text_poke = 1;
	compare_if_perf_has_any(&trial);
}
