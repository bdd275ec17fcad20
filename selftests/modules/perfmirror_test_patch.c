// SPDX-License-Identifier: GPL-2.0-only
/* Patches for what the examples do not reach. With "bad", it tries one that must be refused. */
#include <linux/cgroup.h>
#include <linux/perfmirror_patch.h>
#include <trace/events/task.h>

static char *bad;
module_param(bad, charp, 0);
static bool misplaced;
module_param(misplaced, bool, 0);

/* "places": an insertion at each kind of position. */
PERFMIRROR_ATTR_FLAG(placed, 61, BOTH, "insert fields");
PERFMIRROR_SAMPLE_BIT(early, 27);

PERFMIRROR_RECORD(in_mmap, U32, pages, STRING, text, U32, after);
PERFMIRROR_INSERT(in_mmap, MMAP2, placed, .offset = 72)
{
	in_mmap_emit(out, vma_pages(subject->vma), "eight ch", 7);
}

PERFMIRROR_RECORD(in_comm, BYTES, bytes, SIGNED, last);
PERFMIRROR_INSERT(in_comm, COMM, placed)
{
	if (strcmp(subject->task->comm, "quiet"))
		in_comm_emit(out, perfmirror_bytes("abc", 3), -1);
}

PERFMIRROR_RECORD(in_fork, UNSIGNED, child);
PERFMIRROR_INSERT(in_fork, FORK, placed, .offset = 8)
{
	in_fork_emit(out, perfmirror_tid(out, subject->task));
}

PERFMIRROR_RECORD(in_sample, UNSIGNED, config);
PERFMIRROR_INSERT(in_sample, SAMPLE, placed, .before = PERF_SAMPLE_CALLCHAIN)
{
	in_sample_emit(out, subject->event ? subject->event->attr.config : 99);
}

PERFMIRROR_RECORD(early, ADDRESS, mark);
PERFMIRROR_INSERT(early, SAMPLE, early, .before = PERF_SAMPLE_PERIOD)
{
	early_emit(out, 0xea417);
}

/* "edits" */
PERFMIRROR_EDIT(hide, COMM)
{
	if (!strcmp(record->name, "secret"))
		record->name = "a longer name";
}

PERFMIRROR_EDIT(shift, MMAP2)
{
	record->mmap.pgoff += 0x7000000;
}

PERFMIRROR_EDIT(weigh, SAMPLE)
{
	record->sample.period *= 1000;
	record->sample.nr_ips = 2;
}

/* "lineage": how often a task, and its ancestors before it, have been renamed. */
PERFMIRROR_PROBE(count_names);
PERFMIRROR_TRACEPOINT(count_names, task_rename, struct task_struct *, task, const char *, comm)
{
	u64 *count = perfmirror_task_state(out, task);

	if (count)
		perfmirror_sample(out, &(struct perfmirror_sample){ .period = ++*count }, NULL);
}

/* "in_kernel": what every kernel has already, so that "verify" has one to compare with. */
PERFMIRROR_SAMPLE_BIT(cgroup, 21);
PERFMIRROR_FORMAT_BIT(lost, 4);

PERFMIRROR_RECORD(cgroup, UNSIGNED, id);
PERFMIRROR_INSERT(cgroup, SAMPLE, cgroup, .before = PERF_SAMPLE_DATA_PAGE_SIZE)
{
	cgroup_emit(out, cgroup_id(task_css_check(current, perf_event_cgrp_id, true)->cgroup));
}

PERFMIRROR_RECORD(lost, UNSIGNED, count);
PERFMIRROR_INSERT(lost, READ_FORMAT, lost)
{
	lost_emit(out, 0);
}

/* A type that is alone, with an attr_bit. */
PERFMIRROR_RAW(own_bit, .number = 43, .attr_bit = 59);
PERFMIRROR_TRACEPOINT(own_bit, task_rename, struct task_struct *, task, const char *, comm)
{
	const u64 bit = ((const u64 *)perfmirror_attr(out))[5] >> 59 & 1;

	perfmirror_write_raw(out, 0, &bit, sizeof(bit));
}

static struct perfmirror_type own_cgroup_type;

static const struct perfmirror_patch patches[] = {
	{ "places", PERFMIRROR_TYPES(&in_mmap_type, &in_comm_type, &in_fork_type, &in_sample_type,
				     &early_type) },
	{ "edits", PERFMIRROR_TYPES(&hide_type, &shift_type, &weigh_type) },
	{ "lineage", PERFMIRROR_TYPES(&count_names_type), .task_state_size = sizeof(u64) },
	{ "in_kernel", PERFMIRROR_TYPES(&own_cgroup_type, &lost_type) },
};

static struct perfmirror_prototype *registered[ARRAY_SIZE(patches) + 1];

#define CLAIM(its_name, its_kind, ...) \
	(&(const struct perfmirror_claim){ #its_name, PERFMIRROR_CLAIM_##its_kind, __VA_ARGS__ })

static const struct {
	const char *name;
	const struct perfmirror_claim *claim;
} bad_claims[] = {
	{ "flag", CLAIM(mine, FLAG, 16, 0, PERFMIRROR_CLAIM_F_TRACKING) },
	{ "sample", CLAIM(mine, SAMPLE, 21, 0, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "format", CLAIM(mine, FORMAT, 3, 0, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "field", CLAIM(mine, FIELD, 124, 4, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "rival", CLAIM(mine, FIELD, 196, 2, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "name", CLAIM(tls, SAMPLE, 40, 0, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "far", CLAIM(mine, FIELD, 256, 8, PERFMIRROR_CLAIM_F_SAMPLING) },
	{ "wordless", CLAIM(mine, SAMPLE, 40, 0, PERFMIRROR_CLAIM_F_BOTH) },
};

PERFMIRROR_IOCTL(taken, _IO('$', 7))
{
	return 0;
}

static int try_bad(void)
{
	static const struct perfmirror_raw sample = { .number = PERF_RECORD_SAMPLE };
	const struct perfmirror_claim *claims[2] = {};
	struct perfmirror_type type = count_names_type;
	const struct perfmirror_patch patch = { "bad", PERFMIRROR_TYPES(&type), claims };
	struct perfmirror_prototype *prototype;

	for (unsigned int i = 0; i < ARRAY_SIZE(bad_claims); i++) {
		if (!strcmp(bad, bad_claims[i].name))
			claims[0] = bad_claims[i].claim;
	}
	if (!strcmp(bad, "ioctl"))
		type = taken_type;
	if (!strcmp(bad, "raw")) {
		type.form = PERFMIRROR_FORM_RECORD;
		type.raw = &sample;
	}
	if (!strcmp(bad, "offset")) {
		type = in_fork_type;
		type.offset = 40;
	}
	prototype = perfmirror_register_patch(&patch);
	perfmirror_unregister(prototype);
	return PTR_ERR_OR_ZERO(prototype);
}

static void unregister_all(void)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(registered); i++)
		perfmirror_unregister(registered[i]);
}
module_exit(unregister_all);

static int __init register_all(void)
{
	if (bad)
		return try_bad();

	own_cgroup_type = cgroup_type;
	if (misplaced)
		own_cgroup_type.before = PERF_SAMPLE_DATA_SRC;
	for (unsigned int i = 0; i < ARRAY_SIZE(registered); i++) {
		registered[i] = i < ARRAY_SIZE(patches) ? perfmirror_register_patch(&patches[i]) :
							  perfmirror_register(&own_bit_type);
		if (IS_ERR(registered[i])) {
			unregister_all();
			return PTR_ERR(registered[i]);
		}
	}
	return 0;
}
module_init(register_all);

MODULE_DESCRIPTION("Patches for the tests of perfmirror");
MODULE_LICENSE("GPL");
