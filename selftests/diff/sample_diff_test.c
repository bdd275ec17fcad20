// SPDX-License-Identifier: GPL-2.0-only
/* One attr goes to real perf and to the mirror, and both sample each page fault of an actor. */
/* test-runs: everywhere */
#include <dlfcn.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "harness.h"
#include "sample_log.h"
#include "task32.h"

#define MAX_STACK   "/proc/sys/kernel/perf_event_max_stack"
#define UPROBE_TYPE "/sys/bus/event_source/devices/uprobe/type"
#define RING_SIZE   (256 << 10)
#define LARGE_RING  (4 << 20)

/* On arm64, a copy that runs into the end of the stack drops the block that it was at. */
#ifdef __aarch64__
#define PERF_STOPS_SHORT_BY 128U
#else
#define PERF_STOPS_SHORT_BY 0U
#endif
#define USER_FAULTS   5
#define KERNEL_FAULTS 3
#define DEPTH	      6
#define ALL_FIELDS    (FULL_SAMPLE_ID | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)

#define FAULTS(...) EVENT(PAGE_FAULTS, ALL_FIELDS, .sample_period = 1, __VA_ARGS__)
#define CHAINS(...) \
	EVENT(PAGE_FAULTS, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN, .sample_period = 1, __VA_ARGS__)

static const __u64 each_field[] = {
	PERF_SAMPLE_IP,	  PERF_SAMPLE_TID,	  PERF_SAMPLE_TIME,
	PERF_SAMPLE_ID,	  PERF_SAMPLE_STREAM_ID,  PERF_SAMPLE_CPU,
	PERF_SAMPLE_READ, PERF_SAMPLE_IDENTIFIER, PERF_SAMPLE_PERIOD,
};

static void fault_in_kernel(void)
{
	char *start = map(KERNEL_FAULTS * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0);

	for (int i = 0; i < KERNEL_FAULTS; i++)
		must(syscall(SYS_uname, start + i * PAGE));
	must(munmap(start, KERNEL_FAULTS * PAGE));
}

#ifdef __aarch64__
#define SIGNS_RETURN_ADDRESS __attribute__((target("branch-protection=pac-ret")))
#else
#define SIGNS_RETURN_ADDRESS
#endif

/* How many of fault_below()'s frames have held a return address with a signature. */
static long signed_frames;

/* NOLINTNEXTLINE(misc-no-recursion): it makes the frames. */
static __attribute__((noinline)) SIGNS_RETURN_ADDRESS long fault_below(long depth)
{
	volatile long result = depth ? fault_below(depth - 1) : touch_pages(USER_FAULTS);

	signed_frames += ((volatile __u64 *)__builtin_frame_address(0))[1] >> 48 != 0;
	if (!depth)
		fault_in_kernel();
	return result;
}

FIXTURE(samples)
{
	struct actor actor;
	struct sampler mirror, perf;
	/* What the actor does while both record it. */
	action work;
	long depth;
};

FIXTURE_SETUP(samples)
{
	self->actor = actor_start();
	self->work = fault_below;
	self->depth = DEPTH;
	/* A warm-up, so that later calls fault only on the pages that they touch. */
	actor_call(&self->actor, fault_below, DEPTH);
	/* Keeps the kernel from patching its code for each new counter. */
	sampler_open(ATTR(), CONFIG(.ring_size = PAGE), EVENTS(FAULTS()));
}

/* The kernel refuses this while one of perf's events takes call chains. */
static void set_max_stack(long depth)
{
	if (read_number(MAX_STACK) != depth)
		wait_until(!try_write_text(MAX_STACK, format("%ld", depth)));
}

FIXTURE_TEARDOWN(samples)
{
	if (self->work != exec_task32)
		actor_kill(&self->actor);
	set_max_stack(PERF_MAX_STACK_DEPTH);
}

static void *close_perf(void *rings)
{
	perfmirror__perf_rings_close(rings);
	return NULL;
}

static void *close_mirror(void *fd)
{
	close((long)fd);
	return NULL;
}

/* Fills both logs, and returns the mirror's id for the counter. */
static __u64 record_both(FIXTURE_DATA(samples) * self, struct perf_event_attr event)
{
	const size_t ring_size = event.sample_stack_user ? LARGE_RING : RING_SIZE;
	struct perf_event_attr attr = ATTR();
	struct perf_rings *rings;
	__u64 id;

	attr.sample_type = event.sample_type & FULL_SAMPLE_ID;
	self->mirror = sampler_watch(self->actor.pid, attr, CONFIG(.ring_size = ring_size),
				     EVENTS(event));
	self->perf = self->mirror;
	require(!perfmirror__perf_rings_open(&rings, &event, self->actor.pid, 0, ring_size));
	if (self->work == exec_task32)
		actor_finish(&self->actor, self->work, 0);
	else
		actor_call(&self->actor, self->work, self->depth);

	require(!perfmirror__perf_rings_ioctl(rings, PERF_EVENT_IOC_DISABLE));
	sampler_take(&self->perf, rings);
	sampler_drain(&self->mirror);
	id = sampler_id(&self->mirror, 1, ACTOR_CPU);
	/* Closing waits for grace periods, which can pass side by side. */
	start_thread(close_perf, rings);
	start_thread(close_mirror, (void *)(long)self->mirror.stream.fd);
	return id;
}

static void compare_sample(struct __test_metadata *_metadata, const struct record *perf,
			   const struct record *mirror, __u64 id)
{
	const struct sample *expected = sample_of(perf), *got = sample_of(mirror);

	EXPECT_EQ(perf->size, mirror->size);
	EXPECT_EQ(perf->misc, mirror->misc);
	EXPECT_EQ(perf->sample.pid, mirror->sample.pid);
	EXPECT_EQ(perf->sample.tid, mirror->sample.tid);
	EXPECT_EQ(perf->sample.cpu, mirror->sample.cpu);
	EXPECT_EQ(perf->sample.id ? id : 0, mirror->sample.id);
	EXPECT_EQ(perf->sample.stream_id ? id : 0, mirror->sample.stream_id);
	EXPECT_EQ(perf->sample.identifier ? id : 0, mirror->sample.identifier);
	EXPECT_EQ(expected->ip, got->ip);
	EXPECT_EQ(expected->period, got->period);
	EXPECT_EQ(expected->nr_values, got->nr_values);
	EXPECT_EQ(expected->values[0].value, got->values[0].value);
	EXPECT_EQ(expected->values[0].id ? id : 0, got->values[0].id);
	ASSERT_EQ(expected->nr_frames, got->nr_frames);
	for (__u64 i = 0; i < got->nr_frames; i++)
		EXPECT_EQ(expected->frames[i], got->frames[i]);
	EXPECT_EQ(expected->addr, got->addr);
	EXPECT_EQ(expected->data_src, got->data_src);
	EXPECT_EQ(expected->cgroup, got->cgroup);
	ASSERT_EQ(expected->abi, got->abi);
	for (__u64 i = 0; i < got->nr_regs; i++)
		EXPECT_EQ(expected->regs[i], got->regs[i]);
	EXPECT_EQ(expected->stack_size, got->stack_size);
	ASSERT_LE(expected->stack_used, got->stack_used);
	ASSERT_LE(got->stack_used - expected->stack_used,
		  got->stack_used < got->stack_size ? PERF_STOPS_SHORT_BY : 0);
	EXPECT_EQ(0, memcmp(expected->stack, got->stack, expected->stack_used));
	/* perf leaves old bytes of its ring there. */
	for (__u64 i = got->stack_used; i < got->stack_size; i++)
		ASSERT_EQ(0, got->stack[i]);
}

static void compare(struct __test_metadata *_metadata, FIXTURE_DATA(samples) * self,
		    struct perf_event_attr event)
{
	const size_t faults = !event.exclude_user * USER_FAULTS +
			      !event.exclude_kernel * KERNEL_FAULTS;
	const struct log *perf = &self->perf.stream.log, *mirror = &self->mirror.stream.log;
	const __u64 id = record_both(self, event);

	ASSERT_GE(perf->nr, faults / event.sample_period);
	ASSERT_EQ(perf->nr, mirror->nr)
	TH_LOG("with the fields %#llx", event.sample_type);
	for (size_t i = 0; i < perf->nr; i++) {
		compare_sample(_metadata, &perf->at[i], &mirror->at[i], id);
		/* Both sides' samples of one fault lie between those of its neighbours. */
		if (i && event.sample_type & PERF_SAMPLE_TIME) {
			EXPECT_GT(mirror->at[i].sample.time, perf->at[i - 1].sample.time);
			EXPECT_GT(perf->at[i].sample.time, mirror->at[i - 1].sample.time);
		}
	}
}

TEST_F(samples, each_field_alone_and_left_out)
{
	struct perf_event_attr event = FAULTS();

	for (size_t i = 0; i < ARRAY_SIZE(each_field); i++) {
		event.sample_type = each_field[i];
		compare(_metadata, self, event);
		event.sample_type = ALL_FIELDS & ~each_field[i];
		compare(_metadata, self, event);
	}
	event.sample_type = 0;
	compare(_metadata, self, event);
}

TEST_F(samples, read_formats)
{
	compare(_metadata, self, FAULTS());
	compare(_metadata, self, FAULTS(.read_format = PERF_FORMAT_ID));
	compare(_metadata, self, FAULTS(.read_format = PERF_FORMAT_GROUP));
	compare(_metadata, self, FAULTS(.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID));
}

TEST_F(samples, on_the_fast_path)
{
	static const __u64 optional[] = { 0, PERF_SAMPLE_PERIOD, PERF_SAMPLE_READ,
					  PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ };
	struct perf_event_attr event = FAULTS(.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID);

	for (size_t i = 0; i < ARRAY_SIZE(optional); i++) {
		event.sample_type = USUAL_SAMPLE_ID | PERF_SAMPLE_IP | optional[i];
		event.sample_period = 1 + i / 2;
		compare(_metadata, self, event);
	}
}

TEST_F(samples, user_or_kernel_only)
{
	const struct log *log = &self->mirror.stream.log;

	compare(_metadata, self, FAULTS(.exclude_kernel = 1));
	EXPECT_EQ(0, COUNT(log, r->misc != PERF_RECORD_MISC_USER));
	compare(_metadata, self, FAULTS(.exclude_user = 1));
	EXPECT_EQ(0, COUNT(log, r->misc != PERF_RECORD_MISC_KERNEL));
}

TEST_F(samples, longer_period)
{
	compare(_metadata, self,
		EVENT(PAGE_FAULTS, PERF_SAMPLE_IP | PERF_SAMPLE_READ, .sample_period = 3));
	compare(_metadata, self, EVENT(PAGE_FAULTS, ALL_FIELDS, .sample_period = 3));
}

#ifdef __aarch64__
#define USER_REGS 0x1ffffffffULL
#else
#define USER_REGS 0xff0fffULL
#endif

#define UNWINDING(size)                                                                           \
	EVENT(PAGE_FAULTS,                                                                        \
	      PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | \
		      PERF_SAMPLE_STACK_USER | PERF_SAMPLE_CGROUP,                                \
	      .sample_period = 1, .exclude_callchain_user = 1, .sample_regs_user = USER_REGS,     \
	      .sample_stack_user = (size))

TEST_F(samples, data_addresses)
{
	const struct log *log = &self->mirror.stream.log;

	compare(_metadata, self, EVENT(PAGE_FAULTS, PERF_SAMPLE_ADDR, .sample_period = 1));
	EXPECT_EQ(0, COUNT(log, !sample_of(r)->addr));
	compare(_metadata, self,
		EVENT(PAGE_FAULTS, PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_CGROUP,
		      .sample_period = 1));
	EXPECT_EQ(0, COUNT(log, !sample_of(r)->data_src));
}

TEST_F(samples, user_registers_and_stack)
{
	const struct log *log = &self->mirror.stream.log;

	compare(_metadata, self,
		EVENT(PAGE_FAULTS, PERF_SAMPLE_REGS_USER, .sample_period = 1,
		      .sample_regs_user = 0x182));
	compare(_metadata, self, UNWINDING(64));
	EXPECT_EQ(0, COUNT(log, sample_of(r)->stack_used != 64));
	/* This is more than the stack has, and more than a record can hold. */
	compare(_metadata, self, UNWINDING(PERFMIRROR_MAX_RECORD_SIZE));
	EXPECT_EQ(0, COUNT(log, sample_of(r)->stack_used >= sample_of(r)->stack_size));
}

TEST_F(samples, callchains)
{
	const struct log *log = &self->mirror.stream.log;

	compare(_metadata, self, CHAINS());
	EXPECT_LE(USER_FAULTS, COUNT(log, sample_of(r)->frames[0] == PERF_CONTEXT_USER &&
						  sample_of(r)->nr_frames > DEPTH));
	EXPECT_LE(KERNEL_FAULTS, COUNT(log, sample_of(r)->frames[0] == PERF_CONTEXT_KERNEL));
	compare(_metadata, self, CHAINS(.exclude_callchain_kernel = 1));
	compare(_metadata, self, CHAINS(.exclude_callchain_user = 1));
	compare(_metadata, self, CHAINS(.sample_max_stack = 2));
	compare(_metadata, self,
		EVENT(PAGE_FAULTS, ALL_FIELDS | PERF_SAMPLE_CALLCHAIN, .sample_period = 1,
		      .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID));
}

#ifdef __aarch64__
static long count_signed_frames(long unused __attribute__((unused)))
{
	return signed_frames;
}

TEST_F(samples, signed_return_addresses)
{
	const struct log *log = &self->mirror.stream.log;

	if (!(getauxval(AT_HWCAP) & HWCAP_PACA))
		SKIP(return, "the CPU has no pointer authentication");
	compare(_metadata, self, CHAINS(.exclude_kernel = 1));
	ASSERT_LT(0, actor_call(&self->actor, count_signed_frames, 0));
	for (size_t i = 0; i < log->nr; i++) {
		const struct sample *sample = sample_of(&log->at[i]);

		for (__u64 frame = 1; frame < sample->nr_frames; frame++)
			EXPECT_EQ(0, sample->frames[frame] >> 48);
	}
}
#endif

/* The frames of task32's recursion are all alike. */
static bool has_recursion(const struct sample *sample)
{
	int count = 1;

	for (__u64 i = 1; i < sample->nr_frames; i++)
		count += sample->frames[i] == sample->frames[i - 1] &&
			 sample->frames[i] < TASK32_AREA;
	return count == TASK32_DEPTH;
}

TEST_F(samples, callchains_of_a_32_bit_task)
{
	const struct log *log = &self->mirror.stream.log;

	if (!can_run_task32())
		SKIP(return, "this machine runs no 32-bit tasks");
	self->work = exec_task32;
	compare(_metadata, self, CHAINS());
	EXPECT_LE(TASK32_FAULTS,
		  COUNT(log, r->misc == PERF_RECORD_MISC_USER && has_recursion(sample_of(r))));
	EXPECT_LE(TASK32_FAULTS,
		  COUNT(log, r->misc == PERF_RECORD_MISC_KERNEL && has_recursion(sample_of(r))));
}

static long voluntary_switches(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_THREAD, &usage));
	return usage.ru_nvcsw;
}

/* A sleep can be over before the task has left its CPU. */
static long nap(long count)
{
	const long end = voluntary_switches() + count;

	while (voluntary_switches() < end)
		usleep(1000);
	return 0;
}

/* For such an event the kernel makes up registers. */
TEST_F(samples, callchains_of_context_switches)
{
	struct perf_event_attr event = CHAINS();

	event.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
	self->work = nap;
	self->depth = 3 * (USER_FAULTS + KERNEL_FAULTS);
	compare(_metadata, self, event);
}

static long read_zeroes(long ticks)
{
	static char buffer[1 << 20];
	const int fd = must(open("/dev/zero", O_RDONLY));
	int64_t last = now(CLOCK_THREAD_TICKS);

	for (; ticks; ticks -= has_ticked(&last))
		must(read(fd, buffer, sizeof(buffer)));
	return close(fd);
}

/* The marker and the interrupted instruction come first. */
static bool same_callers(const struct sample *a, const struct sample *b)
{
	return a->nr_frames == b->nr_frames && a->nr_frames > 4 &&
	       !memcmp(a->frames + 2, b->frames + 2, (a->nr_frames - 2) * sizeof(__u64));
}

static size_t count_same_callers(const struct log *log, const struct record *model)
{
	return COUNT(log, same_callers(sample_of(r), sample_of(model)));
}

/* These begin on the interrupt stack. Two timers never fire together, so profiles are compared. */
TEST_F(samples, callchains_from_interrupts)
{
	struct log *perf = &self->perf.stream.log, *mirror = &self->mirror.stream.log;
	const struct record *hottest;

	self->work = read_zeroes;
	self->depth = 125;
	record_both(self, EVENT(CPU_CLOCK, PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
				.sample_period = 4 * MSEC, .exclude_user = 1));
	KEEP(perf, is_sample(r));
	KEEP(mirror, is_sample(r));
	ASSERT_LE(10, perf->nr);
	hottest = perf->at;
	for (const struct record *next = perf->at; next < perf->at + perf->nr; next++) {
		if (count_same_callers(perf, next) > count_same_callers(perf, hottest))
			hottest = next;
	}
	EXPECT_LT(mirror->nr / 8, count_same_callers(mirror, hottest));
	EXPECT_EQ(0, COUNT(mirror, sample_of(r)->frames[1] != sample_of(r)->ip));
}

static int try_depth(long depth)
{
	const int fd = device_open();
	const int err = try_configure_events(fd, ATTR(), CONFIG(),
					     EVENTS(CHAINS(.sample_max_stack = depth)));

	close(fd);
	return err;
}

TEST_F(samples, the_sysctl_limits_callchains)
{
	static const long limits[] = { 1, 5, 200 };
	const struct log *log = &self->mirror.stream.log;

	self->depth = 300;
	actor_call(&self->actor, fault_below, self->depth);
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++) {
		set_max_stack(limits[i]);
		compare(_metadata, self, CHAINS(.exclude_kernel = 1));
		EXPECT_LE(USER_FAULTS, COUNT(log, sample_of(r)->nr_frames == 1 + (__u64)limits[i]));
		/* What the first release accepted stays accepted. */
		EXPECT_EQ(limits[i] < PERF_MAX_STACK_DEPTH ? 0 : ERANGE, try_depth(limits[i] + 1));
	}
	compare(_metadata, self, CHAINS(.sample_max_stack = 150));
}

/* Makes each call of fault_below() in @pid return through the kernel's trampoline. */
static void set_uretprobe(pid_t pid)
{
	struct perf_event_attr attr = {
		.type = read_number(UPROBE_TYPE),
		.size = sizeof(attr),
		.config = 1,
		.uprobe_path = (uintptr_t) "/proc/self/exe",
	};
	Dl_info program;

	/* The program's code lies as far into its mapping as into its file. */
	require(dladdr(fault_below, &program));
	attr.probe_offset = (uintptr_t)fault_below - (uintptr_t)program.dli_fbase;
	must(syscall(SYS_perf_event_open, &attr, pid, -1, -1, 0));
}

/* Linux 6.1's perf shows the trampoline, so the chains are held against those without the probe. */
TEST_F(samples, return_addresses_behind_a_uretprobe)
{
	const struct perf_event_attr event = CHAINS(.exclude_callchain_kernel = 1);
	const struct log *mirror = &self->mirror.stream.log;
	struct log plain;
	__u64 id;

	if (access(UPROBE_TYPE, F_OK))
		SKIP(return, "the kernel has no uprobes");
	record_both(self, event);
	plain = self->perf.stream.log;
	ASSERT_EQ(USER_FAULTS + KERNEL_FAULTS, plain.nr);

	set_uretprobe(self->actor.pid);
	actor_call(&self->actor, fault_below, DEPTH);
	shell(format("grep -q uprobes /proc/%d/maps", self->actor.pid));
	id = record_both(self, event);
	ASSERT_EQ(plain.nr, mirror->nr);
	for (size_t i = 0; i < plain.nr; i++)
		compare_sample(_metadata, &plain.at[i], &mirror->at[i], id);
}

TEST_HARNESS_MAIN
