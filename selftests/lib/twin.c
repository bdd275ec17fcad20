// SPDX-License-Identifier: GPL-2.0-only
#include "twin.h"

#include "verify/compare.h"
#include "system.h"

#define MAX_PRINTED 10
#define PMU_TYPE    "/sys/bus/event_source/devices/perfmirror_test/type"

/*
 * The comparison excuses what follows from a task being switched out between
 * the module's record and perf's. That gap is short: a test that aims at it
 * gets about one excuse in 200 records. Far more mean that the module writes
 * at another moment than perf.
 */
static size_t max_excused(size_t pairs)
{
	return 8 + pairs / 50;
}

struct twin twin_of(struct stream mirror, struct perf_event_attr attr, int pid, unsigned long flags,
		    size_t ring_size)
{
	struct twin twin = { .perf.attr = attr, .mirror = mirror };
	int err = perfmirror__perf_rings_open(&twin.rings, &attr, pid, flags, ring_size);

	if (err)
		die("real perf: %s", strerror(-err));
	/* Records from two drains of perf's rings need not be in order. */
	twin.perf.attr.use_clockid = 0;
	return twin;
}

struct twin twin_watch(pid_t tid, struct perf_event_attr attr, size_t ring_size)
{
	struct stream mirror = stream_watch(tid, attr, CONFIG(.ring_size = ring_size));

	return twin_of(mirror, attr, tid, 0, ring_size);
}

struct twin twin_with_itrace(struct stream mirror, struct perf_event_attr attr, pid_t tid)
{
	if (access(PMU_TYPE, F_OK))
		load_module("perfmirror_test_pmu", "");
	attr.type = read_number(PMU_TYPE);
	attr.config = 0;
	return twin_of(mirror, attr, tid, 0, TWIN_RING_SIZE);
}

void twin_enable(struct twin *twin, bool enable)
{
	require(!perfmirror__perf_rings_ioctl(twin->rings, enable ? PERF_EVENT_IOC_ENABLE :
								    PERF_EVENT_IOC_DISABLE));
	stream_ioctl(&twin->mirror, enable ? PERFMIRROR_IOC_ENABLE : PERFMIRROR_IOC_DISABLE, 0);
}

void twin_read(struct twin *twin)
{
	void *records;
	size_t size;

	require(!perfmirror__perf_rings_take(twin->rings, &records, &size));
	log_append(&twin->perf, records, size);
	free(records);
	stream_drain(&twin->mirror);
}

static void print_difference(const struct compare_difference *difference, void *context)
{
	const struct compare_totals *totals = context;

	if (totals->differences > MAX_PRINTED)
		return;
	fputs("# ", stderr);
	perfmirror__compare_print(difference, stderr);
}

size_t twin_compare(struct twin *twin)
{
	struct compare_totals totals;
	struct compare_input input = {
		.attr = &twin->mirror.log.attr,
		.report = print_difference,
		.context = &totals,
	};
	void *perf = log_bytes(&twin->perf, &input.perf_size);
	void *mirror = log_bytes(&twin->mirror.log, &input.mirror_size);

	input.perf = perf;
	input.mirror = mirror;
	require(!perfmirror__compare_records(&input, &totals));
	free(perf);
	free(mirror);
	if (totals.raced <= max_excused(totals.pairs))
		return totals.differences;
	fprintf(stderr, "# %zu differences in %zu records are too many to be races\n", totals.raced,
		totals.pairs);
	return totals.differences + totals.raced;
}

size_t twin_differences(struct twin *twin)
{
	twin_read(twin);
	require(!twin->perf.lost && !twin->mirror.log.lost);
	return twin_compare(twin);
}

void scene_start(struct scene *scene, struct actor actor)
{
	struct perf_event_attr attr = ATTR(ALL_STATE, .inherit = 1, .context_switch = 1);

	scene->actor = actor;
	scene->mmap2 = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
	attr.build_id = 1;
	scene->build_id = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
	attr.build_id = attr.mmap2 = 0;
	scene->mmap = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
	/* The newest stream is served first, and none after a slow one takes the fast path. */
	attr.mmap2 = 1;
	attr.sample_type = USUAL_SAMPLE_ID;
	scene->usual = twin_watch(actor.pid, attr, TWIN_RING_SIZE);
}

size_t scene_differences(struct scene *scene)
{
	return twin_differences(&scene->mmap2) + twin_differences(&scene->mmap) +
	       twin_differences(&scene->build_id) + twin_differences(&scene->usual);
}

size_t scene_play(struct scene *scene, action function, long arg)
{
	scene_start(scene, actor_start());
	actor_finish(&scene->actor, function, arg);
	return scene_differences(scene);
}
