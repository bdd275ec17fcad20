// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks samples. Page faults give the same ones on both sides, and clocks about as many. */
#include <fcntl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/checks.h"
#include "doctor/trial.h"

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
	struct trial trial;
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

static void note_sample(struct trial *trial, const struct side *side,
			const struct perfmirror_record *record, bool kept)
{
	const struct perfmirror_sample_record *sample = record->sample;
	struct sampling *self = trial->context;
	struct frames *frames = side == &trial->perf ? &self->perf : &self->mirror;

	if (!kept)
		return;
	add_frame(frames, sample->ip);
	for (size_t i = 0; i < sample->nr_callchain; i++)
		add_frame(frames, sample->callchain[i]);
	if (sample->nr_counters != ARRAY_SIZE(self->events))
		return;
	self->last_value = sample->counters[1].value;
	if (side->count == 1)
		self->first_value = self->last_value;
}

static void init(struct sampling *self, struct finding *finding, subject_step *work)
{
	*self = (struct sampling){};
	trial_init(&self->trial, finding, PERF_RECORD_SAMPLE, work);
	self->trial.opts.events = self->list;
	self->trial.perf_attr = &self->perf_attr;
	self->trial.visit = note_sample;
	self->trial.context = self;
}

/* Without a @period it is a member. */
static struct perf_event_attr *add_event(struct sampling *self, const char *name, __u32 type,
					 __u64 config, __u64 period)
{
	const struct perf_event_attr *stream = &self->trial.attr;
	const size_t i = self->trial.opts.nr_events++;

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
	struct trial *trial = &self->trial;

	self->perf_attr = self->attrs[0];
	self->perf_attr.disabled = 1;
	self->perf_attr.sample_type &= ~PERF_SAMPLE_READ;
	self->perf_attr.read_format = 0;
	if (!trial_start(trial) || !trial_finish(trial))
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

static __u64 cpu_time(void)
{
	struct timespec time = {};

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

static bool spin(struct notes *notes)
{
	__u64 spent = 0, start;

	(void)notes;
	while (spent < SPIN_NS) {
		start = cpu_time();
		/* Reading that clock is a system call, and only user mode is sampled. */
		for (volatile int i = 0; i < 100000; i++)
			;
		/* A virtual CPU that stood still was not sampled meanwhile. */
		spent += min_size(cpu_time() - start, CLOCK_PERIOD);
	}
	return true;
}

/* Returns the errno with which perf has refused the event, if the module has refused it too. */
static int compare_rates_once(struct finding *finding, const char *name, __u32 type, __u64 config,
			      __u64 period)
{
	struct sampling self;
	struct trial *trial = &self.trial;
	int refusal;

	init(&self, finding, spin);
	add_event(&self, name, type, config, period);
	if (take_samples(&self) && trial_has_perf(trial) &&
	    (trial->mirror.count * TOLERANCE < trial->perf.count ||
	     trial->perf.count * TOLERANCE < trial->mirror.count))
		counts_differ(trial);
	refusal = trial->stream ? 0 : trial->perf_error;
	trial_close(trial);
	return refusal;
}

/* On a busy machine the counts can differ by chance, but not every time. */
static void compare_rates(struct finding *finding, const char *name, __u32 type, __u64 config,
			  __u64 period)
{
	int refusal, tries = 0;

	do {
		*finding = (struct finding){};
		refusal = compare_rates_once(finding, name, type, config, period);
	} while (!refusal && finding->verdict != WORKS && ++tries < RATE_TRIES);

	if (refusal && type == PERF_TYPE_HARDWARE)
		conclude(finding, UNAVAILABLE, "perf cannot sample %s either: %s", name,
			 refusal == ENOENT ? "this machine has no PMU" : strerror(refusal));
}

void check_samples(struct finding *finding)
{
	compare_rates(finding, "cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK,
		      CLOCK_PERIOD);
}

void check_hardware_events(struct finding *finding)
{
	compare_rates(finding, "cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES,
		      CYCLE_PERIOD);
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
	struct trial *trial = &self->trial;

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
		blame_module(self->trial.finding, "a call chain has %#llx where perf's has %#llx",
			     mirror->at[i], perf->at[i]);
		return;
	}
}

void check_call_chains(struct finding *finding)
{
	struct perf_event_attr *attr;
	struct sampling self;

	init(&self, finding, cause_faults);
	attr = add_event(&self, "page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 1);
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->exclude_kernel = 0;
	if (take_same_faults(&self))
		compare_frames(&self);
	trial_close(&self.trial);
}

/* The member counts what the leader samples, so it must grow by one with each sample. */
void check_group_reads(struct finding *finding)
{
	struct sampling self;

	init(&self, finding, cause_faults);
	for (size_t i = 0; i < ARRAY_SIZE(self.events); i++) {
		struct perf_event_attr *attr = add_event(&self, "page-faults", PERF_TYPE_SOFTWARE,
							 PERF_COUNT_SW_PAGE_FAULTS, !i);

		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}
	take_same_faults(&self);
	if (finding->verdict == WORKS &&
	    self.last_value - self.first_value != self.trial.mirror.count - 1)
		blame_module(finding, "a member counted %llu faults during %zu",
			     self.last_value - self.first_value, self.trial.mirror.count - 1);
	trial_close(&self.trial);
}
