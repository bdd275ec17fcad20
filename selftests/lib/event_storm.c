// SPDX-License-Identifier: GPL-2.0-only
#include "event_storm.h"

#include <sys/resource.h>

#include "actor.h"
#include "event_pair.h"
#include "system.h"

#define NR_SLOTS 6
#define NR_STEPS 150
/* The events have these descriptors, so one thread can close what the other is using. */
#define FIRST_FD 500

struct player {
	const struct event_storm *storm;
	uint64_t seed;
	/* Its own mapping, which may be of a ring that the other has too. */
	struct perf_event_mmap_page *ring;
	size_t pages;
};

#define below(limit) random_below(&player->seed, limit)

static int any_fd(struct player *player)
{
	return FIRST_FD + below(NR_SLOTS);
}

static struct perf_event_attr random_attr(struct player *player)
{
	static const __u64 configs[] = { PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_PAGE_FAULTS,
					 PERF_COUNT_SW_CPU_CLOCK, PERF_COUNT_SW_CONTEXT_SWITCHES };
	struct perf_event_attr attr = ATTR(ALL_STATE, .sample_regs_user = 0xfff,
					   .sample_regs_intr = 0xff);

	attr.config = configs[below(4)];
	attr.sample_period = attr.config == PERF_COUNT_SW_CPU_CLOCK ? SEC / 50 : below(50);
	attr.sample_type = below(PERF_SAMPLE_WEIGHT_STRUCT) & ~PERF_SAMPLE_BRANCH_STACK;
	attr.sample_stack_user = 8 * below(256);
	attr.read_format = below(2 * PERF_FORMAT_LOST);
	attr.inherit = attr.inherit_stat = below(2);
	attr.remove_on_exec = !below(4);
	attr.context_switch = !below(3);
	attr.build_id = below(2);
	attr.write_backward = !below(8);
	attr.wakeup_events = below(4);
	return attr;
}

static void open_event(struct player *player)
{
	const struct event_storm *storm = player->storm;
	struct perf_event_attr attr = random_attr(player);
	const int cgroup = below(8) ? -1 : open(storm->cgroup, O_RDONLY);
	const int task = below(2) ? storm->tasks[below(storm->nr_tasks)] : -(int)below(2);
	const int fd = event_open_on(OF_MODULE, &attr, cgroup < 0 ? task : cgroup,
				     (int)below(storm->nr_cpus + 1) - 1,
				     below(3) ? -1 : any_fd(player),
				     cgroup < 0 ? 0 : PERF_FLAG_PID_CGROUP);

	close(cgroup);
	if (fd < 0)
		return;
	must(dup2(fd, any_fd(player)));
	close(fd);
	__atomic_add_fetch(storm->events, 1, __ATOMIC_RELAXED);
}

static void map_anew(struct player *player)
{
	if (player->ring)
		must(munmap(player->ring, (player->pages + 1) * PAGE));
	player->pages = below(2) ? 4 : below(3);
	player->ring = event_map(any_fd(player), player->pages, PROT_READ | PROT_WRITE);
}

/* Both threads can read one ring, and spoil it, so this does not look at the records. */
static void use_ring(struct player *player)
{
	volatile struct perf_event_mmap_page *ring = player->ring;

	if (!ring)
		return;
	if (ring->data_head && ring->data_size == player->pages * PAGE)
		__atomic_add_fetch(player->storm->rings_read, 1, __ATOMIC_RELAXED);
	ring->data_tail = below(4) ? ring->data_head : below(-1ULL);
	if (!below(8))
		ring->data_size = ring->data_offset = ring->data_head = below(-1ULL);
	(void)((volatile char *)ring)[below((player->pages + 1) * PAGE)];
}

/* Any call may fail, as the other thread changes the descriptors. */
static void step(struct player *player)
{
	static const unsigned long controls[] = { PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_DISABLE,
						  PERF_EVENT_IOC_REFRESH,
						  PERF_EVENT_IOC_PAUSE_OUTPUT };
	struct pollfd ready = { .fd = any_fd(player), .events = POLLIN };
	char values[512];

	switch (below(16)) {
	case 0 ... 2:
		open_event(player);
		break;
	case 3:
		close(ready.fd);
		break;
	case 4 ... 6:
		map_anew(player);
		break;
	case 7 ... 8:
		ioctl(ready.fd, PERF_EVENT_IOC_SET_OUTPUT, below(8) ? any_fd(player) : -1L);
		break;
	case 9:
		ioctl(ready.fd, controls[below(4)], below(2));
		break;
	case 10:
		errno_of(read(ready.fd, values, sizeof(values)));
		break;
	case 11:
		fcntl(ready.fd, F_SETOWN, getpid());
		fcntl(ready.fd, F_SETFL, below(2) ? O_ASYNC : 0);
		break;
	default:
		poll(&ready, 1, 5);
		use_ring(player);
	}
}

static void *play(void *player)
{
	for (int i = 0; i < NR_STEPS; i++)
		step(player);
	return NULL;
}

void event_storm_play(const struct event_storm *storm, uint64_t seed)
{
	struct player players[] = { { .storm = storm, .seed = seed },
				    { .storm = storm, .seed = ~seed } };
	pthread_t thread;

	signal(SIGIO, SIG_IGN);
	if (seed % 2)
		must(setenv("PERFMIRROR_PROTO", "at_mmap,at_sample,at_switch,write", true));
	thread = start_thread(play, &players[1]);
	play(&players[0]);
	pthread_join(thread, NULL);
}

#define CROWD_THREADS 1000
#define CROWD_CPUS    4

static struct {
	pthread_barrier_t all_are_open;
	int nr_cpus, outputs[CROWD_CPUS];
} crowd;

static int open_own_event(struct perf_event_attr attr, int cpu)
{
	return must(event_open_on(OF_MODULE, &attr, 0, cpu, -1, 0));
}

static void *mark_with_own_events(void *unused)
{
	for (int cpu = 0; cpu < crowd.nr_cpus; cpu++)
		must(ioctl(open_own_event(ATTR(.comm = 1), cpu), PERF_EVENT_IOC_SET_OUTPUT,
			   crowd.outputs[cpu]));
	pthread_barrier_wait(&crowd.all_are_open);
	mark(1);
	return unused;
}

void event_storm_crowd(long nr_cpus)
{
	const struct rlimit files = { 4 * nr_cpus * CROWD_THREADS, 4 * nr_cpus * CROWD_THREADS };
	struct perf_event_mmap_page *rings[CROWD_CPUS];
	static pthread_t threads[CROWD_THREADS];

	require(nr_cpus <= CROWD_CPUS);
	must(setrlimit(RLIMIT_NOFILE, &files));
	crowd.nr_cpus = nr_cpus;
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		crowd.outputs[cpu] = open_own_event(ATTR(), cpu);
		rings[cpu] = event_map(crowd.outputs[cpu], 64, PROT_READ | PROT_WRITE);
		require(rings[cpu]);
	}
	pthread_barrier_init(&crowd.all_are_open, NULL, CROWD_THREADS);
	for (int i = 0; i < CROWD_THREADS; i++)
		threads[i] = start_thread(mark_with_own_events, NULL);
	for (int i = 0; i < CROWD_THREADS; i++)
		pthread_join(threads[i], NULL);
	/* A join can return before the thread's EXIT. */
	wait_until(strstr(read_text("/proc/self/status"), "Threads:\t1\n"));

	for (int type = PERF_RECORD_COMM; type <= PERF_RECORD_EXIT; type++) {
		long count = 0;

		for (int cpu = 0; cpu < nr_cpus; cpu++)
			count += event_count(rings[cpu], type);
		if (count != CROWD_THREADS)
			die("%ld records of type %d from %d threads", count, type, CROWD_THREADS);
	}
}

void event_storm_try_unloading(void)
{
	const int fd = open_own_event(ATTR(.comm = 1), -1);
	struct perf_event_mmap_page *ring = event_map(fd, 1, PROT_READ);

	require(ring);
	close(fd);
	require(errno_of(syscall(SYS_delete_module, "perfmirror", O_NONBLOCK)) == EAGAIN);
	must(munmap(ring, 2 * PAGE));
}
