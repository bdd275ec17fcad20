// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks samples. Page faults give the same ones on both sides, and clocks about as many. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/feature_list.h"
#include "session/event_trial.h"

/* Few samples: many slow ones would make the kernel lower perf_event_max_sample_rate. */
#define SPIN_NS 40000000
/* These do not beat in step with a tick. */
#define CLOCK_PERIOD 1700017
#define CYCLE_PERIOD 3100003

/* Counts below this prove nothing, and counts within this factor agree. */
#define MIN_SAMPLES 6
#define TOLERANCE   4
#define RATE_TRIES  3

#define NR_FAULTS 8

struct sampling {
	struct trial *trial;
	/* A leader and a member. perf gets only the leader. */
	struct perf_event_attr attrs[2], perf_attr;
	struct perfmirror_event events[2];
	const struct perfmirror_event *list[2];

	/* Each sample's address, and then its call chain. */
	struct frames {
		__u64 at[4096];
		size_t count;
	} mirror, perf;
	/* The member's value in the mirror's first and last samples. */
	__u64 first_value, last_value;
};

static void add_frame(struct frames *frames, __u64 address)
{
	if (frames->count < ARRAY_SIZE(frames->at))
		frames->at[frames->count++] = address;
}

static void note_sample(struct trial *trial, const struct perfmirror_record *record)
{
	const struct perfmirror_sample_record *sample = record->sample;
	struct sampling *self = trial->context;
	struct frames *frames = trial->reading == &trial->perf ? &self->perf : &self->mirror;

	add_frame(frames, sample->ip);
	for (size_t i = 0; i < sample->nr_callchain; i++)
		add_frame(frames, sample->callchain[i]);
	if (sample->nr_counters != ARRAY_SIZE(self->events))
		return;
	self->last_value = sample->counters[1].value;
	if (trial->reading->count == 1)
		self->first_value = self->last_value;
}

static void init(struct sampling *self, struct trial *trial)
{
	*self = (struct sampling){ .trial = trial };
	trial->opts.events = self->list;
	trial->perf_attr = &self->perf_attr;
	trial->visit = note_sample;
	trial->context = self;
}

/* Without a @period it is a member. */
static struct perf_event_attr *add_event(struct sampling *self, const char *name, __u32 type,
					 __u64 config, __u64 period)
{
	const struct perf_event_attr *stream = &self->trial->attr;
	const size_t i = self->trial->opts.nr_events++;

	self->attrs[i] = (struct perf_event_attr){
		.size = sizeof(self->attrs[i]),
		.type = type,
		.config = config,
		.sample_period = period,
		.sample_type = stream->sample_type | PERF_SAMPLE_IP,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = stream->clockid,
		.exclude_kernel = 1,
		.exclude_guest = 1,
	};
	self->events[i] = (struct perfmirror_event){
		.size = sizeof(self->events[i]),
		.attr = &self->attrs[i],
		.name = name,
		.flags = period ? 0 : PERFMIRROR_EVENT_F_MEMBER,
	};
	self->list[i] = &self->events[i];
	return &self->attrs[i];
}

static bool take_samples(struct sampling *self)
{
	struct trial *trial = self->trial;

	self->perf_attr = self->attrs[0];
	self->perf_attr.disabled = 1;
	self->perf_attr.sample_type &= ~PERF_SAMPLE_READ;
	self->perf_attr.read_format = 0;
	if (!trial_run(trial))
		return false;
	if (trial->rings && trial->perf.count < MIN_SAMPLES)
		return conclude(trial->finding, NOT_TRIED, "perf itself took only %zu samples",
				trial->perf.count);
	return trial->mirror.count || blame_module(trial->finding, "no sample was taken");
}

static bool counts_differ(struct trial *trial)
{
	return blame_module(trial->finding, "%zu samples, where perf took %zu", trial->mirror.count,
			    trial->perf.count);
}

static bool spin(struct notes *notes)
{
	__u64 spent = 0, start;

	(void)notes;
	while (spent < SPIN_NS) {
		start = perfmirror__now(CLOCK_THREAD_CPUTIME_ID);
		/* Reading that clock is a system call, and only user mode is sampled. */
		for (volatile int i = 0; i < 100000; i++)
			;
		/* A virtual CPU that stood still was not sampled meanwhile. */
		spent += min_size(perfmirror__now(CLOCK_THREAD_CPUTIME_ID) - start, CLOCK_PERIOD);
	}
	return true;
}

/* On a busy machine the counts can differ by chance, but not every time. */
static void compare_rates(struct trial *trial, const char *name, __u32 type, __u64 config,
			  __u64 period)
{
	struct finding *finding = trial->finding;
	struct sampling self;
	/* The errno with which perf has refused the event, if the module has refused it too. */
	int refusal, tries = 0;

	do {
		*finding = (struct finding){};
		init(&self, trial);
		add_event(&self, name, type, config, period);
		if (take_samples(&self) && trial_has_perf(trial) &&
		    (trial->mirror.count * TOLERANCE < trial->perf.count ||
		     trial->perf.count * TOLERANCE < trial->mirror.count))
			counts_differ(trial);
		refusal = trial->stream ? 0 : trial->perf_error;
		trial_reset(trial);
	} while (!refusal && finding->verdict != WORKS && ++tries < RATE_TRIES);

	if (refusal && type == PERF_TYPE_HARDWARE)
		conclude(finding, UNAVAILABLE, "perf cannot sample %s either: %s", name,
			 refusal == ENOENT ? "this machine has no PMU" : strerror(refusal));
}

static void check_samples(struct trial *trial)
{
	compare_rates(trial, "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
		      CLOCK_PERIOD);
}

static void check_hardware_events(struct trial *trial)
{
	compare_rates(trial, "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, CYCLE_PERIOD);
}

/* Every other fault is taken in the kernel, so that its chain has both parts. */
static bool cause_faults(struct notes *notes)
{
	const size_t page = sysconf(_SC_PAGESIZE);
	const int zero = open("/dev/zero", O_RDONLY | O_CLOEXEC);
	char *area = mmap(NULL, NR_FAULTS * page, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (zero < 0 || area == MAP_FAILED)
		return subject_fail(notes, "map memory and open /dev/zero");
	/* One fault must not bring in several pages. */
	madvise(area, NR_FAULTS * page, MADV_NOHUGEPAGE);
	notes->begin = subject_now();
	for (size_t i = 0; i < NR_FAULTS; i++) {
		*(volatile char *)&area[i * page] = 1;
		if (madvise(area, NR_FAULTS * page, MADV_DONTNEED) ||
		    read(zero, &area[i * page], 1) != 1)
			return subject_fail(notes, "read /dev/zero");
	}
	notes->end = subject_now();
	return true;
}

static bool take_same_faults(struct sampling *self)
{
	struct trial *trial = self->trial;

	return take_samples(self) && trial_has_perf(trial) &&
	       (trial->mirror.count == trial->perf.count || counts_differ(trial));
}

static void compare_frames(const struct sampling *self)
{
	const struct frames *mirror = &self->mirror, *perf = &self->perf;

	/* What lies beyond a side's count is zero. */
	for (size_t i = 0; i < ARRAY_SIZE(mirror->at); i++) {
		if (mirror->at[i] == perf->at[i])
			continue;
		blame_module(self->trial->finding, "a call chain has %#llx where perf's has %#llx",
			     mirror->at[i], perf->at[i]);
		return;
	}
}

static void check_call_chains(struct trial *trial)
{
	struct perf_event_attr *attr;
	struct sampling self;

	init(&self, trial);
	attr = add_event(&self, "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1);
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_kernel = 0;
	if (take_same_faults(&self))
		compare_frames(&self);
}

/* The member counts what the leader samples, so it must grow by one with each sample. */
static void check_group_reads(struct trial *trial)
{
	struct sampling self;

	init(&self, trial);
	for (size_t i = 0; i < ARRAY_SIZE(self.events); i++) {
		struct perf_event_attr *attr = add_event(&self, "page-faults", PERF_TYPE_SOFTWARE,
							 PERF_COUNT_SW_PAGE_FAULTS, !i);

		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}
	take_same_faults(&self);
	if (trial->finding->verdict == WORKS &&
	    self.last_value - self.first_value != trial->mirror.count - 1)
		blame_module(trial->finding, "a member counted %llu faults during %zu",
			     self.last_value - self.first_value, trial->mirror.count - 1);
}

static void check_event(struct trial *trial)
{
	const int sampled = event_takes_sample();

	if (sampled < 0)
		conclude_from_library(trial->finding, BROKEN);
	else if (!sampled)
		blame_probe(trial->finding, "an event's ring got no sample");
}

const struct feature sample_features[] = {
	{ "samples", check_samples, spin, PERF_RECORD_SAMPLE, .bit = PERFMIRROR_FEATURE_SAMPLES },
	{ "call_chains", check_call_chains, cause_faults, PERF_RECORD_SAMPLE,
	  .bit = PERFMIRROR_FEATURE_SAMPLES },
	{ "group_reads", check_group_reads, cause_faults, PERF_RECORD_SAMPLE,
	  .bit = PERFMIRROR_FEATURE_SAMPLES, .needs = { "switch_events" } },
	{ "hardware_events", check_hardware_events, spin, PERF_RECORD_SAMPLE,
	  .bit = PERFMIRROR_FEATURE_SAMPLES },
	{ "perf_event_open", check_event, .bit = PERFMIRROR_FEATURE_EVENTS,
	  .probes = { SAMPLE_PROBE } },
	{ 0 },
};
