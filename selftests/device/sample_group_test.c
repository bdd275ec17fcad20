// SPDX-License-Identifier: GPL-2.0-only
/* Which tasks are sampled and counted, under which ids; throttling, hotplug and loss. */
#include "harness.h"
#include "sample_log.h"

#define PAGES	  200
#define GROUP_IDS (PERF_FORMAT_GROUP | PERF_FORMAT_ID)
#define MAX_RATE  "/proc/sys/kernel/perf_event_max_sample_rate"

#define FAULTS(...) EVENT(PAGE_FAULTS, PERF_SAMPLE_READ, .read_format = GROUP_IDS, __VA_ARGS__)
#define CLOCK(...)                                                               \
	EVENT(CPU_CLOCK, PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ, \
	      .read_format = GROUP_IDS, __VA_ARGS__)

static long touch_on_both_cpus(long count)
{
	pin(!ACTOR_CPU);
	touch_pages(count);
	pin(ACTOR_CPU);
	return touch_pages(count);
}

static void *touching_thread(void *count)
{
	touch_on_both_cpus((long)count);
	return NULL;
}

/* A thread and a child, at once. Returns the child. */
static long touch_in_offspring(long count)
{
	pid_t child = must(fork());

	if (!child)
		_exit(touch_on_both_cpus(count));
	pthread_join(start_thread(touching_thread, (void *)count), NULL);
	reap(child);
	return child;
}

static long touch_for_ever(long count)
{
	while (!touch_on_both_cpus(count))
		;
	return 0;
}

FIXTURE(group)
{
	struct actor actor;
	struct sampler sampler;
	struct log *log;
	long max_rate;
};

FIXTURE_SETUP(group)
{
	self->max_rate = read_number(MAX_RATE);
	self->log = &self->sampler.stream.log;
	self->actor = actor_start();
	/* A warm-up, so that later calls fault only on the pages that they touch. */
	actor_call(&self->actor, touch_on_both_cpus, 1);
}

/* Also after a case that has died. The actor ends with its parent. */
FIXTURE_TEARDOWN_PARENT(group)
{
	write_text(MAX_RATE, format("%ld", self->max_rate));
	set_cpu_online(1, true);
}

static void watch(FIXTURE_DATA(group) * self, struct perf_event_attr attr,
		  const struct events *events)
{
	self->sampler = sampler_watch(self->actor.pid, attr, CONFIG(), events);
}

/* Sums a member's last values over the CPUs. It is fatal if a value falls, or has another's id. */
static __u64 total(struct sampler *sampler, unsigned int member)
{
	const struct log *log = &sampler->stream.log;
	__u64 sum = 0;

	for (__u32 cpu = 0; cpu < 2; cpu++) {
		const __u64 id = sampler_id(sampler, 1 + member, cpu);
		__u64 last = 0;

		for (const struct record *r = log->at; r < log->at + log->nr; r++) {
			if (!is_sample(r) || r->sample.cpu != cpu)
				continue;
			require(sample_of(r)->values[member].id == id);
			require(sample_of(r)->values[member].value >= last);
			last = sample_of(r)->values[member].value;
		}
		sum += last;
	}
	return sum;
}

TEST_F(group, ids_are_unique_and_mapped)
{
	const struct events *events = EVENTS(CLOCK(.sample_period = MSEC), FAULTS(), FAULTS());
	const __u32 nr_cpus = device_info().nr_cpus, per_stream = 4 * nr_cpus + 1;
	struct perfmirror_id ids[2 * per_stream];

	for (int i = 0; i < 2; i++) {
		struct perfmirror_id *own = &ids[i * per_stream];
		struct perfmirror_ids request = { sizeof(request), per_stream, (uintptr_t)own };

		self->sampler = sampler_open(ATTR(), CONFIG(), events);
		must(ioctl(self->sampler.stream.fd, PERFMIRROR_IOC_IDS, &request));
		ASSERT_EQ(per_stream, request.nr);
		/* Each event has an id on each CPU. With the count above, there are no others. */
		sampler_id(&self->sampler, 0, PERFMIRROR_NO_CPU);
		for (__u32 pair = 0; pair < 4 * nr_cpus; pair++)
			sampler_id(&self->sampler, pair / nr_cpus, pair % nr_cpus);
	}
	for (__u32 i = 0; i < 2 * per_stream; i++)
		for (__u32 j = 0; j < i; j++)
			EXPECT_NE(ids[i].id, ids[j].id);

	self->sampler = sampler_open(ATTR(), CONFIG(.id_base = 1000000), events);
	for (__u32 pair = 0; pair < 4 * nr_cpus; pair++)
		EXPECT_GT(per_stream,
			  sampler_id(&self->sampler, pair / nr_cpus, pair % nr_cpus) - 1000000);
}

TEST_F(group, twins_agree_and_a_neighbour_is_not_counted)
{
	struct actor neighbour = actor_start();

	actor_post(&neighbour, touch_for_ever, 10);
	watch(self, ATTR(), EVENTS(FAULTS(.sample_period = 1), FAULTS(), FAULTS()));
	for (int i = 0; i < 10; i++)
		actor_call(&self->actor, touch_on_both_cpus, PAGES / 20);
	sampler_finish(&self->sampler);
	actor_kill(&neighbour);

	EXPECT_EQ(PAGES, self->log->nr);
	EXPECT_EQ(PAGES, COUNT(self->log, r->sample.tid == self->actor.pid));
	EXPECT_EQ(0, COUNT(self->log, sample_of(r)->nr_values != 3 ||
					      sample_of(r)->values[0].id != r->sample.id));
	for (int member = 0; member < 3; member++)
		EXPECT_EQ(PAGES, total(&self->sampler, member));
	EXPECT_EQ(0,
		  COUNT(self->log, sample_of(r)->values[1].value != sample_of(r)->values[2].value));
}

TEST_F(group, children_and_threads_inherit)
{
	const struct events *events = EVENTS(FAULTS(.sample_period = 1), FAULTS());
	struct sampler alone = sampler_watch(self->actor.pid, ATTR(), CONFIG(), events);
	const pid_t parent = self->actor.pid;
	pid_t child;

	watch(self, ATTR(.inherit = 1), events);
	child = actor_call(&self->actor, touch_in_offspring, PAGES);
	sampler_finish(&self->sampler);
	sampler_finish(&alone);

	EXPECT_LE(2 * PAGES, COUNT(self->log, r->sample.pid == child));
	EXPECT_LE(2 * PAGES, COUNT(self->log, r->sample.pid == parent && r->sample.tid != parent));
	EXPECT_EQ(self->log->nr, total(&self->sampler, 0));
	EXPECT_EQ(self->log->nr, total(&self->sampler, 1));
	EXPECT_EQ(0, COUNT(&alone.stream.log, r->sample.tid != parent));
	EXPECT_EQ(COUNT(self->log, r->sample.tid == parent), total(&alone, 0));
}

TEST_F(group, nothing_counts_while_disabled)
{
	watch(self, ATTR(.disabled = 1), EVENTS(FAULTS(.sample_period = 1)));
	for (int i = 0; i < 2; i++) {
		actor_call(&self->actor, touch_pages, PAGES);
		stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_ENABLE, 0);
		actor_call(&self->actor, touch_pages, 10);
		stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_DISABLE, 0);
	}
	sampler_finish(&self->sampler);
	EXPECT_EQ(20, self->log->nr);
	EXPECT_EQ(20, total(&self->sampler, 0));
}

/* The watch starts while the task is running, so no switch starts the counters. */
TEST_F(group, a_task_that_hooks_itself)
{
	self->sampler = sampler_watch(0, ATTR(), CONFIG(), EVENTS(FAULTS(.sample_period = 1)));
	touch_pages(PAGES);
	sampler_finish(&self->sampler);
	EXPECT_LE(PAGES, self->log->nr);
	EXPECT_EQ(self->log->nr, total(&self->sampler, 0));
}

TEST_F(group, a_cgroup_counts_its_own_tasks)
{
	const char *cgroup = make_cgroup(NULL);

	join_cgroup(cgroup, self->actor.pid);
	self->sampler = sampler_open(ATTR(), CONFIG(), EVENTS(FAULTS(.sample_period = 1)));
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_CGROUP, must(open(cgroup, O_RDONLY)));
	actor_call(&self->actor, touch_on_both_cpus, PAGES);
	touch_on_both_cpus(PAGES);
	actor_call(&self->actor, touch_on_both_cpus, PAGES);
	sampler_finish(&self->sampler);
	join_cgroup(NULL, self->actor.pid);
	must(rmdir(cgroup));
	EXPECT_EQ(4 * PAGES, self->log->nr);
	EXPECT_EQ(4 * PAGES, total(&self->sampler, 0));
}

static long leave_cgroup(long unused __attribute__((unused)))
{
	join_cgroup(NULL, getpid());
	return 0;
}

/* When it leaves the CPU it is no longer watched, but the counters must still pause. */
TEST_F(group, a_task_leaves_the_cgroup_as_it_runs)
{
	const char *cgroup = make_cgroup(NULL);

	/* A warm-up, so that none of format()'s eight buffers faults later. */
	for (int i = 0; i < 8; i++)
		actor_call(&self->actor, leave_cgroup, 0);
	join_cgroup(cgroup, self->actor.pid);
	self->sampler = sampler_open(ATTR(), CONFIG(), EVENTS(FAULTS(.sample_period = 1)));
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_CGROUP, must(open(cgroup, O_RDONLY)));
	actor_call(&self->actor, leave_cgroup, 0);
	actor_call(&self->actor, touch_pages, PAGES);
	join_cgroup(cgroup, self->actor.pid);
	actor_call(&self->actor, touch_pages, 10);
	sampler_finish(&self->sampler);
	join_cgroup(NULL, self->actor.pid);
	must(rmdir(cgroup));
	EXPECT_EQ(10, self->log->nr);
	EXPECT_EQ(10, total(&self->sampler, 0));
}

static long count_samples_after_spin(FIXTURE_DATA(group) * self)
{
	actor_call(&self->actor, spin, 20 * MSEC);
	sampler_drain(&self->sampler);
	return COUNT(self->log, is_sample(r));
}

TEST_F(group, a_clock_leads_by_frequency)
{
	__u64 before;
	long nr;

	/* The first spin faults, and no sample need come after that. */
	actor_call(&self->actor, spin, MSEC);
	watch(self, ATTR(), EVENTS(CLOCK(.freq = 1, .sample_freq = 500), FAULTS(), FAULTS()));
	wait_until(count_samples_after_spin(self) >= 2);
	before = total(&self->sampler, 1);
	actor_call(&self->actor, touch_pages, PAGES);
	nr = count_samples_after_spin(self);
	wait_until(count_samples_after_spin(self) > nr);
	sampler_finish(&self->sampler);
	EXPECT_LT(0, total(&self->sampler, 0));
	EXPECT_EQ(PAGES, total(&self->sampler, 1) - before);
	EXPECT_EQ(total(&self->sampler, 1), total(&self->sampler, 2));
	EXPECT_EQ(0, COUNT(self->log, is_sample(r) && sample_of(r)->period != SEC / 500));
}

TEST_F(group, throttling_is_reported)
{
	__u32 last = PERF_RECORD_UNTHROTTLE;
	__u64 id;

	/* One sample for each tick. */
	write_text(MAX_RATE, "1");
	watch(self, ATTR(), EVENTS(CLOCK(.sample_period = MSEC / 4)));
	wait_until(count_samples_after_spin(self) &&
		   COUNT(self->log, r->type == PERF_RECORD_UNTHROTTLE) >= 3);
	sampler_finish(&self->sampler);

	id = sampler_id(&self->sampler, 1, ACTOR_CPU);
	for (const struct record *r = self->log->at; r < self->log->at + self->log->nr; r++) {
		if (is_sample(r))
			continue;
		EXPECT_NE(last, r->type);
		last = r->type;
		EXPECT_EQ(id, r->id);
		EXPECT_EQ(id, r->sample.id);
		EXPECT_EQ(r->sample.time, r->time);
		EXPECT_EQ(self->actor.pid, r->sample.tid);
		if (r->type == PERF_RECORD_UNTHROTTLE) {
			ASSERT_LT(r + 1, self->log->at + self->log->nr);
			EXPECT_TRUE(is_sample(r + 1) || r[1].type == PERF_RECORD_THROTTLE);
		}
	}
	EXPECT_LE(3, COUNT(self->log, is_sample(r) && r > self->log->at &&
					      r[-1].type == PERF_RECORD_THROTTLE));
	EXPECT_EQ(COUNT(self->log, r->type == PERF_RECORD_THROTTLE),
		  sampler_event_stats(&self->sampler, 1).throttles);
}

TEST_F(group, a_neighbour_has_no_counter_throttled)
{
	struct actor neighbour = actor_start();

	write_text(MAX_RATE, "1");
	watch(self, ATTR(), EVENTS(CLOCK(.sample_period = MSEC / 4)));
	actor_call(&neighbour, spin_for_ticks, 10);
	EXPECT_EQ(0, sampler_event_stats(&self->sampler, 1).throttles);
	actor_kill(&neighbour);
}

TEST_F(group, the_idle_task_is_sampled_if_all_are_watched)
{
	const struct events *events = EVENTS(EVENT(CPU_CLOCK, 0, .sample_period = MSEC));
	struct sampler all = sampler_open(ATTR(), CONFIG(), events);

	stream_hook(&all.stream, PERFMIRROR_TARGET_ALL, 0);
	wait_until((sampler_drain(&all), COUNT(&all.stream.log, is_sample(r) && !r->sample.pid)));
}

static bool faults_are_sampled(struct actor *actor, struct sampler *sampler)
{
	size_t before;

	sampler_drain(sampler);
	before = sampler->stream.log.nr;
	actor_call(actor, touch_pages, 10);
	sampler_drain(sampler);
	return sampler->stream.log.nr == before + 10;
}

TEST_F(group, counters_come_back_with_their_cpu)
{
	const struct events *events = EVENTS(FAULTS(.sample_period = 1), FAULTS());
	struct sampler late;

	watch(self, ATTR(), events);
	actor_call(&self->actor, touch_pages, PAGES);
	set_cpu_online(1, false);
	late = sampler_watch(self->actor.pid, ATTR(), CONFIG(), events);
	set_cpu_online(1, true);
	actor_call(&self->actor, pin, ACTOR_CPU);

	wait_until(faults_are_sampled(&self->actor, &self->sampler));
	wait_until(faults_are_sampled(&self->actor, &late));
	sampler_finish(&self->sampler);
	sampler_finish(&late);
	EXPECT_EQ(self->log->nr, total(&self->sampler, 0));
	EXPECT_EQ(late.stream.log.nr, total(&late, 0));
	EXPECT_EQ(self->log->nr, total(&self->sampler, 1));
}

TEST_F(group, a_cgroups_counters_come_back_with_their_cpu)
{
	const char *cgroup = make_cgroup(NULL);

	join_cgroup(cgroup, self->actor.pid);
	self->sampler = sampler_open(ATTR(), CONFIG(), EVENTS(FAULTS(.sample_period = 1)));
	stream_hook(&self->sampler.stream, PERFMIRROR_TARGET_CGROUP, must(open(cgroup, O_RDONLY)));
	actor_call(&self->actor, touch_pages, PAGES);
	set_cpu_online(1, false);
	set_cpu_online(1, true);
	actor_call(&self->actor, pin, ACTOR_CPU);

	wait_until(faults_are_sampled(&self->actor, &self->sampler));
	sampler_finish(&self->sampler);
	join_cgroup(NULL, self->actor.pid);
	must(rmdir(cgroup));
	EXPECT_LE(PAGES + 10, self->log->nr);
	EXPECT_EQ(self->log->nr, total(&self->sampler, 0));
}

TEST_F(group, lost_samples_are_counted)
{
	struct perfmirror_stats stats;

	self->sampler = sampler_watch(self->actor.pid, ATTR(), CONFIG(.ring_size = PAGE),
				      EVENTS(FAULTS(.sample_period = 1)));
	for (int i = 0; i < 3; i++) {
		actor_call(&self->actor, touch_on_both_cpus, PAGES);
		sampler_drain(&self->sampler);
	}
	actor_call(&self->actor, touch_on_both_cpus, 1);
	sampler_finish(&self->sampler);

	stats = stream_stats(&self->sampler.stream);
	EXPECT_EQ(6 * PAGES + 2, stats.produced[PERF_RECORD_SAMPLE]);
	EXPECT_LT(0, stats.lost[PERF_RECORD_SAMPLE]);
	/* The counts include the faults whose samples were lost. */
	EXPECT_EQ(6 * PAGES + 2, total(&self->sampler, 0));
	EXPECT_EQ(0, COUNT(self->log,
			   r->lost && r->id != sampler_id(&self->sampler, 0, r->sample.cpu)));
}

/* The log checks the order. The two events have their time at different offsets. */
TEST_F(group, samples_of_two_layouts_are_in_order_with_other_records)
{
	const struct events *events = EVENTS(EVENT(PAGE_FAULTS, 0, .sample_period = 1),
					     EVENT(PAGE_FAULTS_MIN,
						   PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
						   .sample_period = 1));

	watch(self, ATTR(ALL_STATE, .inherit = 1, .context_switch = 1), events);
	actor_call(&self->actor, touch_in_offspring, PAGES / 4);
	sampler_finish(&self->sampler);
	EXPECT_LE(PAGES, COUNT(self->log, is_sample(r) && sample_of(r)->nr_frames));
	EXPECT_LE(PAGES, COUNT(self->log, is_sample(r) && !sample_of(r)->nr_frames));
	EXPECT_EQ(2, COUNT(self->log, r->type == PERF_RECORD_FORK));
}

/* The kernel takes this sample under the runqueue's lock, with registers that it fills in. */
TEST_F(group, context_switches_have_callchains)
{
	watch(self, ATTR(),
	      EVENTS(EVENT(CONTEXT_SWITCHES, PERF_SAMPLE_CALLCHAIN, .sample_period = 1)));
	for (int i = 0; i < 5; i++)
		actor_call(&self->actor, NULL, 0);
	sampler_finish(&self->sampler);
	EXPECT_LE(5, self->log->nr);
	EXPECT_EQ(0, COUNT(self->log, sample_of(r)->nr_frames < 4 ||
					      sample_of(r)->frames[0] != PERF_CONTEXT_KERNEL));
}

TEST_HARNESS_MAIN
