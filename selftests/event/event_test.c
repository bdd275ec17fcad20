// SPDX-License-Identifier: GPL-2.0-only
/* What perf_event_open(2) promises of a descriptor, on the module beside the kernel. */
/* test-runs: everywhere */
#include <linux/hw_breakpoint.h>

#include "event_pair.h"
#include "harness.h"
#include "sysctl.h"

#define MAX_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
#define WRITABLE (PROT_READ | PROT_WRITE)
#define ALL_VALUES                                                                          \
	(PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID | \
	 PERF_FORMAT_LOST)
/* All that a software event can fill, but for the second form of the weight. */
#define ALL_FIELDS ((PERF_SAMPLE_WEIGHT_STRUCT - 1) & ~(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_AUX))

/* Past the stack's end, but on arm64 perf's copy stops short there; see docs/guarantees.md. */
#ifdef __aarch64__
#define STACK_SIZE 2048
#else
#define STACK_SIZE 16384
#endif

#define FAULTS(fields, ...) EVENT(PAGE_FAULTS, fields, .sample_period = 1, __VA_ARGS__)

static volatile long watched_word;

static long write_word(long count)
{
	while (count--)
		watched_word = count;
	return 0;
}

static long call_getppid(long count)
{
	while (count--)
		getppid();
	return 0;
}

/* The kernel's own code faults on a fresh page. */
static long read_into_new_page(long unused __attribute__((unused)))
{
	const int fd = must(open("/dev/zero", O_RDONLY));

	must(read(fd, map(PAGE, WRITABLE, MAP_PRIVATE, -1, 0), 1));
	return close(fd);
}

static struct perf_event_attr tracepoint(const char *name)
{
	struct perf_event_attr attr = FAULTS(PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD);

	attr.type = PERF_TYPE_TRACEPOINT;
	attr.config = read_number(format("/sys/kernel/tracing/events/%s/id", name));
	return attr;
}

FIXTURE(event)
{
	struct actor actor;
	pid_t pid;
};

FIXTURE_SETUP(event)
{
	pin(0);
	self->actor = actor_start();
	self->pid = self->actor.pid;
	actor_call(&self->actor, never_yield, 0);
	/* After this it faults only on the pages that it touches. */
	actor_call(&self->actor, touch_pages, 1);
	actor_call(&self->actor, marks, 10);
}

FIXTURE_TEARDOWN(event)
{
}

TEST_F(event, side_band_of_a_task_and_its_children)
{
	struct pair *all = pair_watch(ATTR(ALL_STATE, .inherit = 1, .namespaces = 1), self->pid,
				      ACTOR_CPU, 16);
	struct pair *threads = pair_watch(ATTR(.comm = 1, .inherit = 1, .inherit_thread = 1),
					  self->pid, ACTOR_CPU, 1);
	struct pair *alone = pair_watch(ATTR(.comm = 1), self->pid, -1, 1);
	struct pair *elsewhere = pair_watch(ATTR(ALL_STATE), self->pid, 0, 1);

	actor_call(&self->actor, fork_and_mark, 1);
	actor_call(&self->actor, thread_and_mark, 2);
	actor_call(&self->actor, map_path, (long)"/usr/bin/true");
	actor_finish(&self->actor, exec_true, 0);
	pair_take(all);
	pair_take(threads);
	pair_take(alone);
	EXPECT_EQ(0, pair_take(elsewhere));
	EXPECT_EQ(3, all->taken[PERF_RECORD_COMM]);
	EXPECT_EQ(3, all->taken[PERF_RECORD_EXIT]);
	EXPECT_LT(5, all->taken[PERF_RECORD_MMAP2]);
	EXPECT_EQ(2, threads->taken[PERF_RECORD_COMM]);
	EXPECT_EQ(1, alone->taken[PERF_RECORD_COMM]);
}

TEST_F(event, a_cpu_and_a_cgroup)
{
	struct actor outsider = actor_start();
	struct pair *cpu, *inside;
	char *cgroup;

	enable_cgroup_controllers();
	cgroup = make_cgroup(NULL);
	join_cgroup(cgroup, self->pid);
	cpu = pair_watch(ATTR(.mmap = 1, .disabled = 1), -1, ACTOR_CPU, 8);
	ASSERT_EQ(0, pair_try_open(&inside, FAULTS(PERF_SAMPLE_CGROUP, .comm = 1),
				   must(open(cgroup, O_RDONLY)), ACTOR_CPU, NULL,
				   PERF_FLAG_PID_CGROUP));
	ASSERT_EQ(0, pair_map(inside, 8, WRITABLE));
	pair_ioctl(cpu, PERF_EVENT_IOC_ENABLE, 0);
	actor_call(&self->actor, map_code, 0);
	actor_call(&outsider, map_code, 0);
	/* Kernel threads come and go at any time, but they map nothing. */
	for_each_side(side)
		EXPECT_EQ(2, event_count(cpu->ring[side], PERF_RECORD_MMAP));

	actor_call(&outsider, marks, 5);
	actor_call(&self->actor, marks, 2);
	actor_call(&self->actor, touch_pages, 3);
	pair_take(inside);
	EXPECT_EQ(2, inside->taken[PERF_RECORD_COMM]);
	EXPECT_LE(3, inside->taken[PERF_RECORD_SAMPLE]);
	pair_close(inside);
	actor_kill(&self->actor);
	remove_cgroup(cgroup);
}

TEST_F(event, switches_come_after_their_tracepoint)
{
	struct pair *switches = pair_watch(ATTR(.context_switch = 1), self->pid, -1, 8);
	struct pair *samples = pair_open(tracepoint("sched/sched_switch"), self->pid, -1, NULL);

	ASSERT_EQ(0, pair_set_output(samples, switches));
	for (int i = 0; i < 5; i++)
		actor_call(&self->actor, marks, 1);
	pair_take(switches);
	EXPECT_LE(10, switches->taken[PERF_RECORD_SWITCH]);
	EXPECT_LE(5, switches->taken[PERF_RECORD_SAMPLE]);
}

TEST_F(event, enable_and_remove_on_exec)
{
	struct pair *after = pair_watch(ATTR(.comm = 1, .disabled = 1, .enable_on_exec = 1),
					self->pid, -1, 1);
	struct pair *before = pair_watch(ATTR(.comm = 1, .remove_on_exec = 1), self->pid, -1, 1);

	actor_call(&self->actor, marks, 2);
	actor_finish(&self->actor, exec_true, 0);
	/* The exec's COMM and the EXIT; and the two marks. */
	EXPECT_EQ(2, pair_take(after));
	EXPECT_EQ(2, pair_take(before));
	EXPECT_EQ(0, before->taken[PERF_RECORD_EXIT]);
}

static __u64 time_of_mark(const struct pair *pair, int side, size_t number)
{
	return ((__u64 *)event_record_at(pair->ring[side], number * MARK_SIZE))[4];
}

TEST_F(event, each_clock)
{
	static const int clocks[] = {
		-1, CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME, CLOCK_REALTIME, CLOCK_TAI
	};

	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		struct perf_event_attr attr = ATTR(.comm = 1);
		struct pair *pair;

		attr.use_clockid = !!i;
		attr.clockid = i ? clocks[i] : 0;
		pair = pair_watch(attr, self->pid, -1, 1);
		actor_call(&self->actor, marks, 3);
		EXPECT_LE(time_of_mark(pair, OF_KERNEL, 0), time_of_mark(pair, OF_MODULE, 1));
		EXPECT_GE(time_of_mark(pair, OF_KERNEL, 2), time_of_mark(pair, OF_MODULE, 1));
		EXPECT_EQ(3, pair_take(pair));
		pair_close(pair);
	}
}

TEST_F(event, each_field_of_a_sample)
{
	struct perf_event_attr attr = FAULTS(0, .read_format = ALL_VALUES,
					     .sample_regs_user = 0xfff, .sample_regs_intr = 0xf0f,
					     .sample_stack_user = STACK_SIZE);

	/* Each alone, and then all. */
	for (__u64 field = 1; field <= 2 * PERF_SAMPLE_WEIGHT_STRUCT; field *= 2) {
		struct pair *pair;

		if (field == PERF_SAMPLE_BRANCH_STACK)
			continue;
		attr.sample_type = field > PERF_SAMPLE_WEIGHT_STRUCT ? ALL_FIELDS : field;
		pair = pair_watch(attr, self->pid, -1, 128);
		actor_call(&self->actor, touch_pages, 2);
		actor_call(&self->actor, read_into_new_page, 0);
		EXPECT_LE(3, pair_take(pair));
		pair_close(pair);
	}
}

TEST_F(event, a_group_with_each_read_format)
{
	for (__u64 format = 0; format < 2 * PERF_FORMAT_LOST; format++) {
		struct pair *leader = pair_watch(FAULTS(PERF_SAMPLE_READ, .read_format = format),
						 self->pid, -1, 8);
		struct pair *member = pair_open(EVENT(PAGE_FAULTS_MIN, 0, .read_format = format),
						self->pid, -1, leader);

		actor_call(&self->actor, touch_pages, 3);
		EXPECT_EQ(3, pair_take(leader));
		EXPECT_EQ(0, pair_read(leader, 256));
		EXPECT_EQ(0, pair_read(member, 256));
		EXPECT_EQ(ENOSPC, pair_read(leader, 4));
		pair_close(leader);
		pair_close(member);
	}
}

TEST_F(event, a_tracepoint_with_a_filter)
{
	struct pair *pair = pair_watch(tracepoint("raw_syscalls/sys_enter"), self->pid, -1, 8);

	EXPECT_EQ(EINVAL, pair_ioctl(pair, PERF_EVENT_IOC_SET_FILTER, (long)"nonsense == 1"));
	pair_close(pair);
	pair = pair_watch(tracepoint("raw_syscalls/sys_enter"), self->pid, -1, 8);
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_SET_FILTER,
				(long)format("id == %d", SYS_getppid)));
	actor_call(&self->actor, call_getppid, 7);
	EXPECT_EQ(7, pair_take(pair));
}

TEST_F(event, a_breakpoint_that_is_moved)
{
	struct perf_event_attr attr = FAULTS(PERF_SAMPLE_IP | PERF_SAMPLE_ADDR, .comm = 1,
					     .disabled = 1, .exclude_kernel = 1,
					     .bp_type = HW_BREAKPOINT_W,
					     .bp_addr = (uintptr_t)&self, .bp_len = sizeof(long));
	struct pair *pair;

	attr.type = PERF_TYPE_BREAKPOINT;
	attr.config = 0;
	pair = pair_watch(attr, self->pid, -1, 8);
	attr.bp_addr = (uintptr_t)&watched_word;
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (long)&attr));
	/* QEMU reports only one of two breakpoints at an address. */
	for_each_side(side) {
		must(ioctl(pair->fd[side], PERF_EVENT_IOC_ENABLE, 0));
		actor_call(&self->actor, write_word, 4);
		must(ioctl(pair->fd[side], PERF_EVENT_IOC_DISABLE, 0));
	}
	EXPECT_EQ(4, pair_take(pair));

	attr.comm = 0;
	EXPECT_EQ(EINVAL, pair_ioctl(pair, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, (long)&attr));
	EXPECT_EQ(EFAULT, pair_ioctl(pair, PERF_EVENT_IOC_MODIFY_ATTRIBUTES, 0));
}

TEST_F(event, a_full_ring_and_a_paused_one_lose_records)
{
	struct pair *pair = pair_watch(ATTR(.comm = 1, .read_format = PERF_FORMAT_LOST), self->pid,
				       -1, 1);
	const long room = PAGE / MARK_SIZE;

	actor_call(&self->actor, marks, 2 * room);
	EXPECT_EQ(room, pair_take(pair));
	actor_call(&self->actor, marks, 1);
	EXPECT_EQ(2, pair_take(pair));

	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	actor_call(&self->actor, marks, 3);
	EXPECT_EQ(0, pair_take(pair));
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_PAUSE_OUTPUT, 0));
	actor_call(&self->actor, marks, 1);
	EXPECT_EQ(2, pair_take(pair));
	EXPECT_EQ(2, pair->taken[PERF_RECORD_LOST]);
	EXPECT_EQ(0, pair_read(pair, 16));
}

TEST_F(event, a_read_only_ring_is_overwritten)
{
	struct pair *backward = pair_open(ATTR(.comm = 1, .write_backward = 1), self->pid, -1,
					  NULL);
	struct pair *forward = pair_open(ATTR(.comm = 1), self->pid, -1, NULL);
	const long room = PAGE / MARK_SIZE;

	ASSERT_EQ(0, pair_map(backward, 1, PROT_READ));
	ASSERT_EQ(0, pair_map(forward, 1, PROT_READ));
	actor_call(&self->actor, marks, 3 * room);
	EXPECT_EQ(room, pair_take(backward));
	pair_take(forward);
	EXPECT_EQ(3 * room * MARK_SIZE, (long)forward->ring[OF_MODULE]->data_head);
	EXPECT_EQ(0,
		  memcmp(event_record_at(forward->ring[OF_MODULE], (3 * room - 1) * MARK_SIZE) + 2,
			 format("%ld", 3 * room - 1), 3));
}

TEST_F(event, period_refresh_and_reset)
{
	struct pair *pair = pair_watch(FAULTS(0, .disabled = 1), self->pid, -1, 8);
	const __u64 period = 5;

	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_REFRESH, 3));
	/* The kernel turns it off a moment later, and so the faults come one by one. */
	for (int i = 0; i < 6; i++)
		actor_call(&self->actor, touch_pages, 1);
	EXPECT_EQ(3, pair_take(pair));

	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_PERIOD, (long)&period));
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_RESET, 0));
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_ENABLE, 0));
	actor_call(&self->actor, touch_pages, 4 * period);
	EXPECT_EQ(4, pair_take(pair));
	ASSERT_EQ(0, pair_ioctl(pair, PERF_EVENT_IOC_DISABLE, 0));
	actor_call(&self->actor, touch_pages, period);
	EXPECT_EQ(0, pair_take(pair));
	EXPECT_EQ(0, pair_read(pair, 8));
}

TEST_F(event, poll_follows_wakeup_events_and_the_watermark)
{
	struct pair *by_count = pair_watch(FAULTS(0, .wakeup_events = 3), self->pid, -1, 8);
	struct pair *by_bytes =
		pair_watch(ATTR(.comm = 1, .watermark = 1, .wakeup_watermark = 3 * MARK_SIZE),
			   self->pid, -1, 8);

	for (int i = 1; i <= 7; i++) {
		actor_call(&self->actor, touch_pages, 1);
		actor_call(&self->actor, marks, 1);
		EXPECT_EQ(i % 3 ? 0 : POLLIN, pair_poll(by_count));
		EXPECT_EQ(i == 4 || i == 7 ? POLLIN : 0, pair_poll(by_bytes));
	}
	pair_unmap(by_count);
	EXPECT_EQ(POLLHUP, pair_poll(by_count));
}

static long mark_when_polling(long parent)
{
	wait_until(is_in_state(parent, 'S'));
	return marks(2);
}

static long exit_when_polling(long parent)
{
	wait_until(is_in_state(parent, 'S'));
	_exit(0);
}

TEST_F(event, a_sleeping_poll_is_woken_by_records_and_by_the_end)
{
	struct pair *pair =
		pair_watch(ATTR(.comm = 1, .watermark = 1, .wakeup_watermark = MARK_SIZE),
			   self->pid, -1, 1);
	struct pollfd ready = { .fd = pair->fd[OF_MODULE], .events = POLLIN };

	actor_post(&self->actor, mark_when_polling, getpid());
	ASSERT_EQ(1, poll(&ready, 1, -1));
	EXPECT_EQ(POLLIN, ready.revents);
	actor_wait(&self->actor);

	ready.events = 0;
	actor_post(&self->actor, exit_when_polling, getpid());
	ASSERT_EQ(1, poll(&ready, 1, -1));
	reap(self->pid);
	EXPECT_EQ(POLLHUP, pair_poll(pair));
}

/* Returns the code of the signal that it gets for @fd. */
static int await_signal(int number, int fd)
{
	siginfo_t info;
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	must(sigwaitinfo(&set, &info));
	require(info.si_fd == fd);
	return info.si_code;
}

static void send_signal_for(int fd, int number)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, number);
	must(sigprocmask(SIG_BLOCK, &set, NULL));
	must(fcntl(fd, F_SETOWN, getpid()));
	must(fcntl(fd, F_SETSIG, number));
	must(fcntl(fd, F_SETFL, O_ASYNC));
}

TEST_F(event, signals_for_samples_and_for_the_watermark)
{
	struct pair *samples = pair_watch(FAULTS(0, .disabled = 1), self->pid, -1, 1);
	struct pair *side_band = pair_watch(ATTR(.comm = 1, .watermark = 1, .wakeup_watermark = 1),
					    self->pid, -1, 1);

	for_each_side(side)
		send_signal_for(samples->fd[side], SIGRTMIN + side);
	ASSERT_EQ(0, pair_ioctl(samples, PERF_EVENT_IOC_REFRESH, 2));
	for (int last = 0; last < 2; last++) {
		actor_call(&self->actor, touch_pages, 1);
		for_each_side(side)
			EXPECT_EQ(last ? POLL_HUP : POLL_IN,
				  await_signal(SIGRTMIN + side, samples->fd[side]));
	}

	/* Linux 6.1 sends none for this. */
	send_signal_for(side_band->fd[OF_MODULE], SIGUSR1);
	actor_call(&self->actor, marks, 1);
	EXPECT_EQ(POLL_IN, await_signal(SIGUSR1, side_band->fd[OF_MODULE]));
}

static long fault_in_a_child(long count)
{
	const pid_t pid = must(fork());

	if (!pid)
		_exit(touch_pages(count));
	reap(pid);
	return pid;
}

/* Linux 6.1 and 6.12 lose these records, so the judge is the count. */
TEST_F(event, a_child_ends_with_a_read_record)
{
	struct pair *pair = pair_watch(EVENT(PAGE_FAULTS, 0, .inherit = 1, .inherit_stat = 1),
				       self->pid, ACTOR_CPU, 1);
	const int parent_alone =
		must(event_open_on(OF_KERNEL, &EVENT(PAGE_FAULTS, 0), self->pid, ACTOR_CPU, -1, 0));
	const __u64 child = actor_call(&self->actor, fault_in_a_child, 100);
	const struct perf_event_header *header = event_record_at(pair->ring[OF_MODULE], 0);
	const __u64 *body = (const void *)(header + 1);
	__u64 of_both, of_parent;

	must(read(pair->fd[OF_KERNEL], &of_both, sizeof(of_both)));
	must(read(parent_alone, &of_parent, sizeof(of_parent)));
	EXPECT_EQ(header->size, pair->ring[OF_MODULE]->data_head);
	EXPECT_EQ(PERF_RECORD_READ, header->type);
	EXPECT_EQ(child << 32 | child, body[0]);
	EXPECT_EQ(of_both - of_parent, body[1]);
	if (pair->ring[OF_KERNEL]->data_head)
		EXPECT_EQ(1, pair_take(pair));
}

TEST_F(event, throttling_is_told)
{
	const long rate = read_number(MAX_RATE);
	struct pair *pair = pair_watch(EVENT(CPU_CLOCK, 0, .sample_period = MSEC / 4), self->pid,
				       -1, 16);

	sysctl_set(MAX_RATE, 1);
	actor_call(&self->actor, spin_for_ticks, 20);
	sysctl_set(MAX_RATE, rate);
	for_each_side(side) {
		const struct perf_event_mmap_page *ring = pair->ring[side];
		const struct perf_event_header *header;
		long count = 0;

		for (__u64 at = 0; at < ring->data_head; at += header->size) {
			header = event_record_at(ring, at);
			if (header->type == PERF_RECORD_SAMPLE)
				continue;
			EXPECT_EQ(count++ % 2 ? PERF_RECORD_UNTHROTTLE : PERF_RECORD_THROTTLE,
				  header->type);
			EXPECT_EQ(pair->id[side], ((const __u64 *)header)[2]);
		}
		EXPECT_LE(2, count);
	}
}

TEST(bad_calls_get_the_errno_of_the_kernel)
{
	struct pair *pair = pair_open(ATTR(), 0, -1, NULL), *none;
	struct perf_event_attr attr = ATTR();

	EXPECT_EQ(ESRCH, pair_try_open(&none, attr, 1 << 23, -1, NULL, 0));
	EXPECT_EQ(EINVAL, pair_try_open(&none, attr, -1, -1, NULL, 0));
	EXPECT_EQ(EINVAL, pair_try_open(&none, attr, 0, -1, NULL, 1 << 20));
	EXPECT_EQ(EINVAL, pair_try_open(&none, attr, 0, 1, pair, 0));
	EXPECT_EQ(EBADF, pair_try_open(&none, attr, 0, -1, &(struct pair){}, 0));
	attr.config = 1000;
	EXPECT_EQ(ENOENT, pair_try_open(&none, attr, 0, -1, NULL, 0));
	attr.size = 8;
	EXPECT_EQ(E2BIG, pair_try_open(&none, attr, 0, -1, NULL, 0));
	for_each_side(side) {
		EXPECT_EQ(EFAULT, errno_of(event_open_on(side, NULL, 0, -1, -1, 0)));
		EXPECT_EQ(MAP_FAILED,
			  mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, pair->fd[side], 0));
		EXPECT_EQ(EINVAL, errno);
	}
	EXPECT_EQ(EINVAL, pair_map(pair, 3, WRITABLE));
	EXPECT_EQ(EINVAL, pair_ioctl(pair, PERF_EVENT_IOC_PAUSE_OUTPUT, 1));
	EXPECT_EQ(EBADF, pair_ioctl(pair, PERF_EVENT_IOC_SET_OUTPUT, 0));
	EXPECT_EQ(ENOTTY, pair_ioctl(pair, _IO('$', 99), 0));
}

TEST_HARNESS_MAIN
