// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything at once, for STRESS_SECONDS, from STRESS_SEED. Each stream that is
 * read to its end has its form, order and accounts checked by the test library.
 * Kernel reports and leaks are found by scripts/vm.
 */
/* test-guest: --cpus 4 */
/* test-runs: twice */
/* test-timeout: 600 */
#include <liburing.h>

#include "event_storm.h"
#include "harness.h"
#include "sample_storm.h"
#include "storm.h"

#define WATCH_CACHE   "perfmirror_watch"
#define ROUND_SECONDS 10
#define WATCHERS      3
/* A shorter run leaves the 1,000 threads to event_safety_test. */
#define CROWD_SECONDS 60

/* clang-format off */
#define COUNTERS(X) \
	X(forks) X(execs) X(threads) X(mprotects) X(streams) X(streams_read_to_end) \
	X(streams_closed_unread) X(hooks) X(controls) X(records) X(records_lost) X(snapshots) \
	X(healings) X(samples) X(unmaps) X(wall_clocks) X(prototype_records) X(missed_tasks) \
	X(failed_allocations) X(readers_killed) X(cpu_hotplugs) X(prototype_reloads) X(reloads) \
	X(events) X(event_rings_read)
/* clang-format on */
#define AS_FIELD(name) long name;

static struct shared {
	bool storms_over, round_over;
	pid_t storms[NR_STORM_KINDS];
	COUNTERS(AS_FIELD)
} * shared;

static __thread uint64_t seed;
static char *cgroup;
static __u64 features;
/* Whether this kernel can make allocations fail, and whether this task's do. */
static bool has_failslab;
static __thread bool faulty;

#define add(counter, n)	 __atomic_add_fetch(&shared->counter, n, __ATOMIC_RELAXED)
#define is_set(flag)	 __atomic_load_n(&(flag), __ATOMIC_ACQUIRE)
#define set(flag, value) __atomic_store_n(&(flag), value, __ATOMIC_RELEASE)

static uint64_t below(uint64_t limit)
{
	return random_below(&seed, limit);
}

static pid_t spawn(void (*function)(long), long arg)
{
	uint64_t child_seed = below(1ULL << 40);
	pid_t pid = fork_tied();

	if (pid)
		return pid;
	seed = child_seed;
	function(arg);
	_exit(0);
}

static void storm(long kind)
{
	long *counters[] = { &shared->forks, &shared->execs, &shared->threads, &shared->mprotects };

	/* There are more storms than CPUs to spare, and the streams are what is tested. */
	must(nice(10));
	while (!is_set(shared->storms_over)) {
		__atomic_add_fetch(counters[kind], storm_burst(kind, &seed), __ATOMIC_RELAXED);
		if (!below(8))
			usleep(below(20000));
	}
}

static void short_storm(long bursts)
{
	must(close_range(3, ~0U, 0));
	while (bursts--)
		storm_burst(below(NR_STORM_KINDS), &seed);
}

static void hotplug(long unused __attribute__((unused)))
{
	while (!is_set(shared->storms_over)) {
		int64_t start = now(CLOCK_MONOTONIC), rest_until;
		const int cpu = 1 + below(3);

		set_cpu_online(cpu, false);
		usleep(below(300000));
		set_cpu_online(cpu, true);
		add(cpu_hotplugs, 1);

		/* Hotplug holds up the attaching of probes, so on a slow machine it must be rare. */
		rest_until = now(CLOCK_MONOTONIC) + (2 + below(6)) * (now(CLOCK_MONOTONIC) - start);
		while (now(CLOCK_MONOTONIC) < rest_until && !is_set(shared->storms_over))
			usleep(100000);
	}
}

/* @allowed ends with 0. Returns whether the call worked. */
static bool check(const char *call, int error, const int *allowed)
{
	if (error == ENOMEM && faulty) {
		add(failed_allocations, 1);
		return false;
	}
	while (*allowed && *allowed != error)
		allowed++;
	if (*allowed != error)
		die("%s: %s", call, strerror(error));
	return !error;
}

#define CHECK(error, ...) check(#error, error, (const int[]){ __VA_ARGS__ })

static void enable_prototypes_at_random(int fd)
{
	static const char *const names[] = { "exec",	  "write",     "writing", "exiting",
					     "at_mmap",	  "at_comm",   "at_fork", "at_exit",
					     "at_sample", "at_switch", "chatty1" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct perfmirror_proto_enable enable = { .size = sizeof(enable),
							  .flags = below(2) };

		snprintf(enable.name, sizeof(enable.name), "%s", names[i]);
		if (below(2))
			CHECK(errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_ENABLE, &enable)), ENOENT, 0);
	}
}

static bool configure_at_random(struct stream *stream)
{
	static const clockid_t clocks[] = { CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW, CLOCK_BOOTTIME,
					    CLOCK_REALTIME, CLOCK_TAI };
	struct perf_event_attr attr = ATTR(ALL_STATE, .build_id = below(2), .inherit = !!below(4),
					   .context_switch = !below(3), .disabled = !below(4),
					   .enable_on_exec = below(2), .watermark = below(2));
	struct perfmirror_config config =
		CONFIG(.flags = below(2 * PERFMIRROR_F_KERNEL_CODE) & features,
		       .ring_size = PAGE << below(6), .max_latency_ms = below(20));

	attr.inherit_thread = attr.inherit && !below(8);
	attr.mmap2 = !!below(4);
	attr.namespaces = features & PERFMIRROR_FEATURE_NAMESPACES && below(2);
	attr.cgroup = features & PERFMIRROR_FEATURE_CGROUP && below(2);
	attr.ksymbol = !!(config.flags & PERFMIRROR_F_KERNEL_CODE);
	attr.text_poke = features & PERFMIRROR_FEATURE_TEXT_POKE && !below(4);
	if (!below(3)) {
		attr.clockid = clocks[below(ARRAY_SIZE(clocks))];
		attr.sample_type &= below(1 << 17);
	}
	stream->log.attr = attr;
	if (!CHECK(below(4) ? try_configure(stream->fd, attr, config) :
			      sample_storm_configure(stream, config, &seed, &shared->execs),
		   0))
		return false;
	if (below(2))
		enable_prototypes_at_random(stream->fd);
	return true;
}

static void hook_at_random(int fd, bool tasks_only)
{
	__u32 kind = below(tasks_only ? 2 : 4), flags = 0;
	int id = shared->storms[below(NR_STORM_KINDS)];

	if (kind == PERFMIRROR_TARGET_ALL)
		id = 0;
	if (kind == PERFMIRROR_TARGET_CGROUP)
		id = open(cgroup, O_RDONLY);
	if (kind >= PERFMIRROR_TARGET_ALL)
		flags = below(2);
	if (id >= 0 &&
	    CHECK(try_target(fd, PERFMIRROR_IOC_HOOK, kind, flags, id), EEXIST, EBUSY, ENOSPC, 0))
		add(hooks, 1);
	if (kind == PERFMIRROR_TARGET_CGROUP)
		close(id);
}

static void tally(struct log *log)
{
	add(records, log->nr);
	add(snapshots, COUNT(log, is_snapshot_end(r) && (r->flags & PERFMIRROR_SNAPSHOT_FULL)));
	add(healings, COUNT(log, is_snapshot_end(r) && (r->flags & PERFMIRROR_SNAPSHOT_HEALS)));
	add(samples, COUNT(log, r->type == PERF_RECORD_SAMPLE));
	add(unmaps, COUNT(log, r->subtype == PERFMIRROR_SYNTH_UNMAP));
	add(wall_clocks, COUNT(log, r->subtype == PERFMIRROR_SYNTH_WALL_CLOCK));
	add(prototype_records, COUNT(log, r->subtype == PERFMIRROR_SYNTH_PROTO));
	log_clear(log);
}

static void read_some(struct stream *stream)
{
	ssize_t got = stream_read(stream, below(4) ? PERFMIRROR_MAX_RECORD_SIZE : 1 + below(PAGE));

	/* The fault of the buffer's page can be the allocation that fails. */
	if (got < 0 && !(faulty && got == -EFAULT))
		CHECK((int)-got, EAGAIN, EMSGSIZE, 0);
	tally(&stream->log);
}

static void act_at_random(struct stream *stream)
{
	static const unsigned long controls[] = { PERFMIRROR_IOC_ENABLE, PERFMIRROR_IOC_ENABLE,
						  PERFMIRROR_IOC_DISABLE, PERFMIRROR_IOC_FLUSH,
						  PERFMIRROR_IOC_SNAPSHOT };
	struct perfmirror_event_stats stats = { .size = sizeof(stats), .event = 1 + below(2) };
	struct pollfd ready = { .fd = stream->fd, .events = POLLIN };
	int fd = stream->fd;

	switch (below(16)) {
	case 0:
		hook_at_random(fd, true);
		break;
	case 1:
		CHECK(try_unhook(fd, below(2), shared->storms[below(NR_STORM_KINDS)]), ENOENT, 0);
		break;
	case 2:
	case 3:
		CHECK(errno_of(ioctl(fd, controls[below(ARRAY_SIZE(controls))], 0)), EOPNOTSUPP, 0);
		add(controls, 1);
		break;
	case 4:
		CHECK(errno_of(ioctl(fd, PERFMIRROR_IOC_PAUSE_SAMPLES, !below(3))), 0);
		usleep(below(50000));
		break;
	case 5:
		CHECK(errno_of(ioctl(fd, PERFMIRROR_IOC_EVENT_STATS, &stats)), ENOENT, 0);
		require(stats.time_running <= stats.time_enabled);
		break;
	default:
		poll(&ready, 1, 10);
		read_some(stream);
	}
}

struct second_user {
	struct stream stream;
	uint64_t seed;
	bool over;
};

static void *use_too(void *arg)
{
	struct second_user *user = arg;

	seed = user->seed;
	while (!is_set(user->over))
		act_at_random(&user->stream);
	return NULL;
}

static void use_with_two_threads(struct stream *stream)
{
	struct second_user user = {
		.stream = { .fd = stream->fd, .log.attr = stream->log.attr },
		.seed = below(1ULL << 40),
	};
	pthread_t thread = start_thread(use_too, &user);

	for (int n = below(40); n; n--)
		act_at_random(stream);
	set(user.over, true);
	pthread_join(thread, NULL);
	for (int type = 0; type < PERFMIRROR_STATS_TYPES; type++)
		stream->log.seen[type] += user.stream.log.seen[type];
	stream->log.lost += user.stream.log.lost;
}

static void use_short_of_memory(struct stream *stream)
{
	bool configured;

	faulty = true;
	failslab_this_task(true);
	do
		configured = configure_at_random(stream);
	while (!configured);
	hook_at_random(stream->fd, false);
	for (int n = below(40); n; n--)
		act_at_random(stream);
	failslab_this_task(false);
	faulty = false;
}

/* The stream must end by itself, or a watch has outlived its task. */
static void follow_to_the_end(struct stream *stream)
{
	pid_t child = spawn(short_storm, 1 + below(8));

	if (CHECK(try_hook(stream->fd, PERFMIRROR_TARGET_PROCESS, child), ESRCH, ENOSPC, 0)) {
		stream_read_to_end(stream);
		require(!stream_stats(stream).tasks);
	}
	reap(child);
}

static void watch(long may_be_faulty)
{
	while (!is_set(shared->round_over)) {
		struct stream stream = { .fd = device_open() };

		if (may_be_faulty) {
			use_short_of_memory(&stream);
		} else if (configure_at_random(&stream) && below(4)) {
			hook_at_random(stream.fd, false);
			use_with_two_threads(&stream);
		} else {
			follow_to_the_end(&stream);
		}
		add(missed_tasks, stream_stats(&stream).missed_tasks);
		add(streams, 1);
		if (below(4)) {
			stream_ioctl(&stream, PERFMIRROR_IOC_STOP, !below(4));
			stream_read_to_end(&stream);
			add(streams_read_to_end, 1);
		} else {
			add(streams_closed_unread, 1);
		}
		add(records_lost, stream.log.lost);
		tally(&stream.log);
		stream_close(&stream);
	}
}

static void read_through_io_uring(long ready_fd)
{
	static __u64 buffer[PERFMIRROR_MAX_RECORD_SIZE / 8];
	struct stream stream = { .fd = must(open(PERFMIRROR_DEVICE, O_RDONLY)) };
	struct io_uring_cqe *cqe;
	struct io_uring ring;

	configure_at_random(&stream);
	hook_at_random(stream.fd, false);
	require(!io_uring_queue_init(2, &ring, 0));
	close(ready_fd);
	for (;;) {
		struct io_uring_sqe *sqe = io_uring_get_sqe(&ring);
		int err;

		io_uring_prep_read(sqe, stream.fd, buffer, sizeof(buffer), -1);
		sqe->flags |= below(4) ? 0 : IOSQE_ASYNC;
		require(io_uring_submit(&ring) == 1);
		while ((err = io_uring_wait_cqe(&ring, &cqe)))
			require(err == -EINTR);
		if (cqe->res < 0)
			CHECK(-cqe->res, EINTR, 0);
		else
			log_append(&stream.log, buffer, cqe->res);
		io_uring_cqe_seen(&ring, cqe);
		tally(&stream.log);
	}
}

static void stop_and_kill_readers(long unused __attribute__((unused)))
{
	while (!is_set(shared->round_over)) {
		int status, ready[2];
		pid_t reader;

		must(pipe(ready));
		reader = spawn(read_through_io_uring, ready[1]);
		close(ready[1]);
		/* One in four is killed wherever it has got to. */
		if (below(4))
			must(read(ready[0], &status, 1));
		close(ready[0]);
		for (int n = below(5); n; n--) {
			usleep(below(200000));
			must(kill(reader, n % 2 ? SIGSTOP : SIGCONT));
		}
		must(kill(reader, SIGKILL));
		must(waitpid(reader, &status, 0));
		require(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
		add(readers_killed, 1);
	}
}

static void play_with_events(long unused __attribute__((unused)))
{
	const struct event_storm storm = {
		.tasks = shared->storms,
		.nr_tasks = NR_STORM_KINDS,
		.nr_cpus = 4,
		.cgroup = cgroup,
		.events = &shared->events,
		.rings_read = &shared->event_rings_read,
	};

	event_storm_play(&storm, seed);
}

/* Each process ends with events open, and some are killed. */
static void use_events(long unused __attribute__((unused)))
{
	while (!is_set(shared->round_over)) {
		const pid_t player = spawn(play_with_events, 0);
		int status;

		if (!below(4)) {
			usleep(below(500000));
			must(kill(player, SIGKILL));
		}
		must(waitpid(player, &status, 0));
		require(!status || status == SIGKILL);
	}
}

static void open_while_reloading(long unused __attribute__((unused)))
{
	while (!is_set(shared->round_over)) {
		struct stream stream = { .fd = open(PERFMIRROR_DEVICE, O_RDONLY | O_NONBLOCK) };

		if (CHECK(errno_of(stream.fd), ENOENT, ENODEV, ENXIO, 0)) {
			configure_at_random(&stream);
			hook_at_random(stream.fd, false);
			read_some(&stream);
			stream_close(&stream);
		}
		usleep(below(100000));
	}
}

static int open_module(const char *name)
{
	return must(open(format("%s/%s.ko", getenv("PERFMIRROR_MODULES"), name), O_RDONLY));
}

static void reload_prototype_and_step_clock(long unused __attribute__((unused)))
{
	static const char *const names[] = { "perfmirror_exec", "perfmirror_test_probes",
					     "perfmirror_write" };
	struct timespec time;

	while (!is_set(shared->round_over)) {
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			load_module(names[i], "");
		usleep(below(3000000));
		must(clock_gettime(CLOCK_REALTIME, &time));
		time.tv_sec += below(2) ? 1 : -1;
		must(clock_settime(CLOCK_REALTIME, &time));
		for (size_t i = 0; i < ARRAY_SIZE(names); i++)
			unload_module(names[i]);
		add(prototype_reloads, 1);
	}
}

static bool unloaded(void)
{
	return CHECK(errno_of(syscall(SYS_delete_module, "perfmirror", O_NONBLOCK)), EAGAIN, 0);
}

static void reload_until(int64_t end)
{
	int module = open_module("perfmirror");
	pid_t opener;

	event_storm_try_unloading();
	set(shared->round_over, false);
	opener = spawn(open_while_reloading, 0);
	do {
		wait_until(unloaded());
		must(syscall(SYS_finit_module, module, "", 0));
		add(reloads, 1);
	} while (now(CLOCK_MONOTONIC) < end);
	set(shared->round_over, true);
	reap(opener);
	close(module);
}

/*
 * Even rounds leave some children of the storms unwatched. In odd ones,
 * any allocation of one watcher can fail.
 */
static void make_watches_scarce(bool scarce)
{
	if (!has_failslab) {
		write_text(PARAMETERS "max_tasks", scarce ? "6" : "100000");
		return;
	}
	failslab_configure(scarce ? 20 : 0, WATCH_CACHE);
	for (int i = 0; i < NR_STORM_KINDS; i++)
		write_text(format("/proc/%d/make-it-fail", shared->storms[i]), scarce ? "1" : "0");
	if (!scarce)
		failslab_configure(5, NULL);
}

static void play_round(int number, int64_t length)
{
	int64_t start = now(CLOCK_MONOTONIC), played;
	pid_t players[WATCHERS + 3];

	make_watches_scarce(number % 2 == 0);
	set(shared->round_over, false);
	for (int i = 0; i < WATCHERS; i++)
		players[i] = spawn(watch, has_failslab && number % 2 && !i);
	players[WATCHERS] = spawn(stop_and_kill_readers, 0);
	players[WATCHERS + 1] = spawn(reload_prototype_and_step_clock, 0);
	players[WATCHERS + 2] = spawn(use_events, 0);
	usleep(length / 1000);
	set(shared->round_over, true);
	for (size_t i = 0; i < ARRAY_SIZE(players); i++)
		reap(players[i]);
	failslab_configure(0, WATCH_CACHE);
	played = now(CLOCK_MONOTONIC);
	reload_until(played + length / 5);
	fprintf(stderr, "# round %d: %lld s of streams, %lld s of reloads\n", number,
		(played - start) / SEC, (now(CLOCK_MONOTONIC) - played) / SEC);
}

static void play(long seconds)
{
	const int64_t start = now(CLOCK_MONOTONIC), end = start + seconds * SEC;
	int64_t length = seconds < 2 * ROUND_SECONDS ? seconds * SEC / 2 : ROUND_SECONDS * SEC;
	pid_t plugger;

	sample_storm_hold_events();
	join_cgroup(cgroup, 0);
	for (int i = 0; i < NR_STORM_KINDS; i++)
		shared->storms[i] = spawn(storm, i);
	plugger = spawn(hotplug, 0);
	if (seconds >= CROWD_SECONDS) {
		reap(spawn(event_storm_crowd, 4));
		fprintf(stderr, "# 1,000 threads with events: %lld s\n",
			(now(CLOCK_MONOTONIC) - start) / SEC);
	}
	for (int round = 0; round < 2 || now(CLOCK_MONOTONIC) < end; round++)
		play_round(round, length);
	set(shared->storms_over, true);
	reap(plugger);
	for (int i = 0; i < NR_STORM_KINDS; i++)
		reap(shared->storms[i]);
}

static bool has_dying_cgroup(const char *parent)
{
	return !strstr(read_text(format("%s/cgroup.stat", parent)), "nr_dying_descendants 0");
}

FIXTURE(stress){};

FIXTURE_SETUP(stress)
{
	seed = strtoull(getenv("STRESS_SEED") ?: "1", NULL, 0);
	shared = shared_memory(sizeof(*shared));
	features = device_info().features;
	has_failslab = failslab_configure(0, WATCH_CACHE);
}

FIXTURE_TEARDOWN(stress)
{
}

#define PRINT(name) printf("# %-22s %ld\n", #name, shared->name);

/* The runner has a time-out that allows for STRESS_SECONDS. */
TEST_F_TIMEOUT(stress, everything_at_once, INT_MAX)
{
	long seconds = strtol(getenv("STRESS_SECONDS") ?: "60", NULL, 0);
	char *parent;

	ASSERT_LE(4, sysconf(_SC_NPROCESSORS_ONLN));
	parent = make_cgroup(NULL);
	printf("# seed %lu, %ld seconds\n", seed, seconds);
	fflush(stdout);
	cgroup = make_cgroup(parent);
	reap(spawn(play, seconds));
	COUNTERS(PRINT)
	fflush(stdout);

	/* A task_struct pins its cgroup, so a reference to either would keep this one dying. */
	remove_cgroup(cgroup);
	wait_until(!has_dying_cgroup(parent));
	must(rmdir(parent));

	EXPECT_TRUE(shared->forks && shared->execs && shared->threads && shared->mprotects);
	EXPECT_TRUE(shared->streams && shared->hooks && shared->records &&
		    shared->prototype_reloads);
	EXPECT_TRUE(shared->readers_killed && shared->cpu_hotplugs && shared->reloads);
	EXPECT_TRUE(shared->events && shared->event_rings_read);
}

TEST_HARNESS_MAIN
