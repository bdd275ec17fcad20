// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs a trial, and compares the mirror's records with perf's. */
#include <sched.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "decode/decoder.h"
#include "doctor/trial.h"
#include "verify/compare.h"
#include "verify/perf_rings.h"

/* Holds all the records of a trial, and is within perf's usual kernel.perf_event_mlock_kb. */
#define RING_SIZE (256 << 10)

static int pinned_cpu = -1;

void trial_pin_to_cpu(void)
{
	const int cpu = sched_getcpu();
	cpu_set_t *set = cpu < 0 ? NULL : CPU_ALLOC(cpu + 1);
	const size_t size = CPU_ALLOC_SIZE(cpu + 1);

	if (!set)
		return;
	CPU_ZERO_S(size, set);
	CPU_SET_S(cpu, size, set);
	if (!sched_setaffinity(0, size, set))
		pinned_cpu = cpu;
	CPU_FREE(set);
}

void trial_init(struct trial *trial, const struct feature *feature, struct finding *finding)
{
	*trial = (struct trial){
		.feature = feature,
		.finding = finding,
		.opts = {
			.size = sizeof(trial->opts),
			.attr = &trial->attr,
			.flags = feature->flags,
			.ring_size = RING_SIZE,
			.max_latency_ms = 1,
			.io = PERFMIRROR_IO_POLL,
		},
		.perf_attr = feature->flags ? NULL : &trial->attr,
		.timer = -1,
	};
	perfmirror_attr_init(&trial->attr, sizeof(trial->attr));
	trial->attr.mmap_data = 1;
	trial->attr.context_switch = feature->type == PERF_RECORD_SWITCH;
	trial->attr.namespaces = feature->type == PERF_RECORD_NAMESPACES;
	trial->attr.cgroup = feature->type == PERF_RECORD_CGROUP;
	trial->attr.ksymbol = feature->type == PERF_RECORD_KSYMBOL;
	trial->attr.bpf_event = feature->type == PERF_RECORD_BPF_EVENT;
	trial->attr.text_poke = feature->type == PERF_RECORD_TEXT_POKE;
}

static void open_perf(struct trial *trial)
{
	const pid_t pid = trial->subject.pid;
	int err;

	if (pinned_cpu < 0)
		err = perfmirror__perf_rings_open(&trial->rings, trial->perf_attr, pid, 0,
						  RING_SIZE);
	else
		err = perfmirror__perf_rings_open_cpu(&trial->rings, trial->perf_attr, pid,
						      pinned_cpu, RING_SIZE);
	trial->perf_error = -err;
}

static int watch_target(struct trial *trial)
{
	if (trial->cgroup)
		return perfmirror_stream_hook_cgroup(trial->stream, trial->cgroup);
	if (trial->all)
		return perfmirror_stream_hook_all(trial->stream);
	return perfmirror_stream_hook_process(trial->stream, trial->subject.pid);
}

bool trial_start(struct trial *trial)
{
	struct finding *finding = trial->finding;
	int err = 0;

	if (!subject_start(&trial->subject, trial->prepare, trial->feature->work, finding))
		return false;
	trial->mirror.file = open_memstream(&trial->mirror.data, &trial->mirror.size);
	trial->perf.file = open_memstream(&trial->perf.data, &trial->perf.size);
	if (!trial->mirror.file || !trial->perf.file)
		return conclude(finding, NOT_TRIED, "out of memory");

	if (trial->perf_attr)
		open_perf(trial);
	if (perfmirror_stream_open(&trial->opts, &trial->stream) || watch_target(trial) < 0)
		return conclude_from_library(finding, BROKEN);
	if (trial->attr.enable_on_exec)
		return true;

	if (trial->rings)
		err = perfmirror__perf_rings_ioctl(trial->rings, PERF_EVENT_IOC_ENABLE);
	if (err)
		return conclude(finding, NOT_TRIED, "cannot enable perf: %s", strerror(-err));
	return !perfmirror_stream_enable(trial->stream) || conclude_from_library(finding, BROKEN);
}

static __u32 type_of(const struct trial *trial)
{
	return trial->feature->subtype ? PERFMIRROR_RECORD_SYNTH : trial->feature->type;
}

static bool is_wanted(const struct trial *trial, const struct perfmirror_record *record)
{
	const struct notes *notes = trial->subject.notes;

	if (record->type != type_of(trial) || record->subtype != trial->feature->subtype)
		return false;
	if (trial->all && record->pid != (__u32)trial->subject.pid)
		return false;
	return !notes->end || (record->time >= notes->begin && record->time <= notes->end);
}

static void take_record(struct trial *trial, struct side *side,
			const struct perfmirror_record *record)
{
	side->lost |= record->type == PERF_RECORD_LOST;
	if (!is_wanted(trial, record))
		return;
	side->count++;
	fwrite(record->raw, 1, record->raw->size, side->file);
	trial->reading = side;
	if (trial->visit)
		trial->visit(trial, record);
}

/* Reads to the end of the stream, or only to that of a snapshot. */
static bool read_mirror(struct trial *trial, bool snapshot_only)
{
	const struct itimerspec patience = { .it_value.tv_sec = PATIENCE_SECONDS };
	const struct perfmirror_record *record;
	int step;

	if (trial->timer < 0) {
		trial->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
		if (trial->timer < 0 || timerfd_settime(trial->timer, 0, &patience, NULL))
			return conclude(trial->finding, NOT_TRIED, "cannot start a timer: %m");
		if (perfmirror_stream_watch(trial->stream, trial->timer))
			return conclude_from_library(trial->finding, NOT_TRIED);
	}

	while ((step = perfmirror_stream_next(trial->stream, &record)) > 0 &&
	       step != PERFMIRROR_STEP_WOKEN) {
		if (step != PERFMIRROR_STEP_RECORD)
			continue;
		take_record(trial, &trial->mirror, record);
		if (trial->replay && record->type != PERF_RECORD_EXIT &&
		    record->subtype != PERFMIRROR_SYNTH_PROCESS_END &&
		    perfmirror_replay_feed(trial->replay, record))
			return conclude_from_library(trial->finding, BROKEN);
		if (snapshot_only && record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END)
			return true;
	}
	if (step < 0)
		return conclude_from_library(trial->finding, BROKEN);
	if (step || snapshot_only)
		return blame_module(trial->finding, "the %s did not end",
				    snapshot_only ? "snapshot" : "stream");
	return true;
}

bool trial_await_snapshot(struct trial *trial)
{
	return read_mirror(trial, true);
}

static bool read_perf(struct trial *trial)
{
	struct decoder *decoder = calloc(1, sizeof(*decoder));
	const struct perf_event_header *header;
	struct event_table events = {};
	void *records = NULL;
	size_t size = 0;
	int err;

	err = decoder ? perfmirror__events_add(&events, trial->perf_attr, trial->perf_attr->size,
					       NULL, 0) :
			-ENOMEM;
	err = err ?: perfmirror__perf_rings_take(trial->rings, &records, &size);
	for (size_t offset = 0; !err && offset < size; offset += header->size) {
		header = (const void *)((const char *)records + offset);
		if (perfmirror__decode(decoder, &events, header) == DECODE_OK)
			take_record(trial, &trial->perf, &decoder->record);
	}
	perfmirror__events_free(&events);
	free(records);
	free(decoder);
	return !err ||
	       conclude(trial->finding, NOT_TRIED, "cannot read perf's ring: %s", strerror(-err));
}

bool trial_finish(struct trial *trial)
{
	struct perfmirror_stats stats = { .size = sizeof(stats) };

	while (!trial->subject.reaped) {
		if (!subject_resume(&trial->subject, trial->finding))
			return false;
	}
	/* A STOP takes a grace period, and a stream whose tasks are gone needs none. */
	perfmirror_stream_stats(trial->stream, &stats);
	if (stats.tasks || trial->cgroup || trial->all)
		perfmirror_stream_stop(trial->stream, 0);
	if (!read_mirror(trial, false) || (trial->rings && !read_perf(trial)))
		return false;
	if (fflush(trial->mirror.file) || fflush(trial->perf.file))
		return conclude(trial->finding, NOT_TRIED, "out of memory");
	if ((trial->mirror.lost && !(trial->opts.flags & PERFMIRROR_F_HEAL)) || trial->perf.lost) {
		conclude(trial->finding, NOT_TRIED, "records were lost");
		advise(trial->finding, "try again when the machine is less busy");
		return false;
	}
	return true;
}

bool trial_run(struct trial *trial)
{
	return trial_start(trial) && trial_finish(trial);
}

static void close_side(struct side *side)
{
	if (side->file)
		fclose(side->file);
	free(side->data);
}

void trial_reset(struct trial *trial)
{
	subject_end(&trial->subject);
	perfmirror_stream_close(trial->stream);
	perfmirror__perf_rings_close(trial->rings);
	if (trial->timer >= 0)
		close(trial->timer);
	close_side(&trial->mirror);
	close_side(&trial->perf);
	perfmirror_replay_close(trial->replay);
	trial_init(trial, trial->feature, trial->finding);
}

bool trial_has_records(struct trial *trial)
{
	const char *name = perfmirror_type_name(type_of(trial), trial->feature->subtype);
	char evidence[96];

	if (trial->mirror.count)
		return true;
	if (trial->rings && !trial->perf.count)
		return conclude(trial->finding, NOT_TRIED, "perf wrote no %s either", name);
	if (trial->rings)
		snprintf(evidence, sizeof(evidence), "no %s, where perf wrote %zu", name,
			 trial->perf.count);
	else
		snprintf(evidence, sizeof(evidence), "no %s, where one was due", name);
	return blame_probe(trial->finding, evidence);
}

bool trial_has_perf(struct trial *trial)
{
	return trial->rings || conclude(trial->finding, WORKS, "not compared with perf: %s",
					strerror(trial->perf_error));
}

bool trial_matches_perf(struct trial *trial)
{
	struct compare_input input = {
		.attr = &trial->attr,
		.perf = trial->perf.data,
		.perf_size = trial->perf.size,
		.mirror = trial->mirror.data,
		.mirror_size = trial->mirror.size,
		.report = perfmirror__compare_print,
	};
	struct compare_totals totals;
	char text[256] = "";
	int err;

	if (!trial_has_records(trial) || !trial_has_perf(trial))
		return false;
	input.context = fmemopen(text, sizeof(text) - 1, "w");
	if (!input.context)
		return conclude(trial->finding, NOT_TRIED, "out of memory");
	err = perfmirror__compare_records(&input, &totals);
	fclose(input.context);
	if (err)
		return conclude(trial->finding, err == -ENOMEM ? NOT_TRIED : BROKEN,
				"cannot compare the records: %s", strerror(-err));
	if (!totals.differences)
		return true;

	text[strcspn(text, "\n")] = '\0';
	/* A function that is inlined in some of its callers gives only some of the records. */
	if (trial->mirror.count < trial->perf.count)
		return blame_probe(trial->finding, text);
	return blame_module(trial->finding, "%s", text);
}

void trial_compare(struct trial *trial)
{
	if (trial_run(trial))
		trial_matches_perf(trial);
}

void trial_expect(struct trial *trial)
{
	if (trial_run(trial) && !trial->mirror.count)
		blame_module(trial->finding, "no %s, where one was due",
			     perfmirror_type_name(type_of(trial), trial->feature->subtype));
}
