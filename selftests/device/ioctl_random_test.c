// SPDX-License-Identifier: GPL-2.0-only
/* Seeded sequences of good and bad ioctls, against a model of docs/abi.md. */
/* test-runs: twice */
#include <linux/capability.h>

#include "harness.h"
#include "sample_log.h"
#include "sysctl.h"

#define NO_SUCH_PID	 (1 << 23)
#define STREAMS		 80
#define CALLS_PER_STREAM 60
#define KNOWN_FLAGS	 (2 * PERFMIRROR_F_KERNEL_CODE - 1)
#define PROTO_MODULE	 "perfmirror_test_proto"
/* The one type that this module registers. */
#define PROTO_NAME "kinds"
#define PROTO_SIZE \
	(sizeof(struct perfmirror_proto_type) + 6 * sizeof(struct perfmirror_proto_field))
#define NR_IOCTLS (PERFMIRROR_IOC_PROTO_STATS - PERFMIRROR_IOC_INFO + 1)

struct model {
	bool configured, snapshots, stopped, had_tasks, has_scope, has_prototype;
	__u32 nr_events;
	bool watched[2]; /* the two threads of the actor */
};

struct run {
	uint64_t seed;
	int fd, cgroup;
	pid_t threads[2];
	__u64 max_ring_size, features;
	/* A page that ends in a hole, for the arguments. */
	char *page;
	struct model now;
	long outcomes[EHWPOISON + 1];
	/* What the calls that succeeded have asked for. */
	long accepted[NR_IOCTLS];
	__u64 accepted_features;
};

struct call {
	unsigned long request, arg;
	/* The ABI orders the stages, but not the errors within one. */
	bool allowed[EHWPOISON + 1];
	bool refused, decided;
	struct model then;
	/* The PERFMIRROR_F_* and PERFMIRROR_FEATURE_* bits that it needs. */
	__u64 features;
	/* What is due for its events, or 0. */
	int event_error;
};

static bool one_in(struct run *run, int n)
{
	return !random_below(&run->seed, n);
}

static void refuse_if(struct call *call, bool condition, int error)
{
	if (condition && !call->decided)
		call->refused = call->allowed[error] = true;
}

static void end_stage(struct call *call)
{
	call->decided = call->refused;
}

/* Puts a structure at the end of the page, and spoils its size or address now and then. */
static void place(struct run *run, struct call *call, const void *known, __u32 known_size,
		  bool is_input)
{
	__u32 size = known_size + (one_in(run, 4) ? 8 * random_below(&run->seed, 32) : 0);
	char *start = run->page + PAGE - size;

	memset(start, 0, size);
	memcpy(start, known, known_size);
	call->arg = (uintptr_t)start;
	switch (random_below(&run->seed, 24)) {
	case 0:
		/* No structure has ever been as small as this. */
		size = random_below(&run->seed, 16);
		refuse_if(call, true, EINVAL);
		break;
	case 1:
		size = PAGE + 1 + random_below(&run->seed, UINT_MAX - PAGE);
		refuse_if(call, true, E2BIG);
		break;
	case 2:
		size += 8;
		refuse_if(call, true, EFAULT);
		break;
	case 3:
		call->arg = one_in(run, 2) ? (uintptr_t)run->page + PAGE - 2 : -PAGE;
		refuse_if(call, true, EFAULT);
		break;
	case 4:
	case 5:
		if (size > known_size)
			start[known_size + random_below(&run->seed, size - known_size)] = 1;
		refuse_if(call, size > known_size && is_input, E2BIG);
		break;
	}
	memcpy(start, &size, sizeof(size));
}

/* Gives @config a leader and maybe a member, and breaks one rule now and then. */
static void plan_events(struct run *run, struct call *call, struct perfmirror_config *config)
{
	static struct perfmirror_config_event list[2];
	static struct perf_event_attr attrs[2];
	const __u32 nr = 1 + one_in(run, 2), victim = random_below(&run->seed, nr);

	attrs[0] = EVENT(PAGE_FAULTS, one_in(run, 2) ? PERF_SAMPLE_READ : PERF_SAMPLE_IP,
			 .sample_period = 1 + random_below(&run->seed, 1000));
	attrs[1] = EVENT(CONTEXT_SWITCHES, 0);
	for (__u32 i = 0; i < nr; i++) {
		list[i].attr = (uintptr_t)&attrs[i];
		list[i].flags = i ? PERFMIRROR_EVENT_F_MEMBER : 0;
	}
	config->events = (uintptr_t)list;
	config->nr_events = nr;
	call->features |= PERFMIRROR_FEATURE_SAMPLES;

	switch (random_below(&run->seed, 16)) {
	case 0:
		config->nr_events = PERFMIRROR_MAX_EVENTS + 1;
		call->event_error = ERANGE;
		break;
	case 1:
		list[victim].attr = 0;
		call->event_error = EFAULT;
		break;
	case 2:
		/* A leader without a period, a member with one, or an unknown flag. */
		list[victim].flags ^= 1ULL << (one_in(run, 2) ? 0 : random_below(&run->seed, 64));
		call->event_error = EINVAL;
		break;
	case 3:
		attrs[victim].clockid = CLOCK_BOOTTIME;
		call->event_error = EINVAL;
		break;
	case 4:
		attrs[victim].sample_type |= PERF_SAMPLE_BRANCH_STACK;
		call->event_error = EOPNOTSUPP;
		break;
	case 5:
		attrs[victim].config = PERF_COUNT_SW_MAX + 100;
		call->event_error = ENOENT;
		break;
	}
}

static void plan_configure(struct run *run, struct call *call)
{
	static struct perf_event_attr attr;
	struct perfmirror_config config = CONFIG(.attr = one_in(run, 16) ? 0 : (uintptr_t)&attr,
						 .flags = random_below(&run->seed, KNOWN_FLAGS + 1),
						 .ring_size = PAGE << random_below(&run->seed, 3),
						 .id_base = (__u64)one_in(run, 16) << 63);

	attr = ATTR(.comm = 1, .mmap = !one_in(run, 8), .mmap_data = !one_in(run, 8),
		    .inherit = one_in(run, 2), .inherit_thread = one_in(run, 8),
		    .ksymbol = !one_in(run, 8), .pinned = one_in(run, 16), .watermark = 1,
		    .wakeup_watermark = random_below(&run->seed, PAGE + 512));
	if (one_in(run, 16))
		attr.clockid = CLOCK_PROCESS_CPUTIME_ID;
	if (one_in(run, 16))
		attr.size = 8;
	if (one_in(run, 8))
		config.flags |= 1ULL << (31 + random_below(&run->seed, 33));
	if (one_in(run, 8))
		config.ring_size = one_in(run, 2) ? 2 * run->max_ring_size : 5 * PAGE;
	call->features = config.flags & KNOWN_FLAGS;
	if (one_in(run, 2))
		plan_events(run, call, &config);

	place(run, call, &config, sizeof(config), true);
	refuse_if(call, !config.attr, EFAULT);
	refuse_if(call, attr.size == 8, E2BIG);
	end_stage(call);
	refuse_if(call, run->now.configured, EBUSY);
	refuse_if(call, attr.pinned || call->features & ~run->features, EOPNOTSUPP);
	refuse_if(call, call->event_error, call->event_error);
	refuse_if(call, config.flags & PERFMIRROR_F_EXACT_MAPS && !(attr.mmap && attr.mmap_data),
		  EINVAL);
	refuse_if(call, config.flags & PERFMIRROR_F_KERNEL_CODE && !attr.ksymbol, EINVAL);
	refuse_if(call, config.ring_size > run->max_ring_size, ERANGE);
	refuse_if(call,
		  config.flags > KNOWN_FLAGS || config.id_base || config.ring_size == 5 * PAGE ||
			  attr.wakeup_watermark > config.ring_size ||
			  attr.clockid != CLOCK_MONOTONIC || attr.inherit_thread > attr.inherit,
		  EINVAL);
	call->then.configured = true;
	call->then.nr_events = config.nr_events;
	call->then.snapshots = config.flags & PERFMIRROR_F_SNAPSHOT;
}

static void judge_tasks(struct run *run, struct call *call, const struct perfmirror_target *target)
{
	bool hook = call->request == PERFMIRROR_IOC_HOOK;
	bool process = target->kind == PERFMIRROR_TARGET_PROCESS;
	bool changes = false;

	refuse_if(call, target->flags || (process && target->id == run->threads[1]), EINVAL);
	refuse_if(call, target->id == NO_SUCH_PID, ESRCH);
	refuse_if(call, hook && run->now.has_scope, EBUSY);
	for (int i = 0; i < 2; i++) {
		if (process || target->id == run->threads[i]) {
			changes |= run->now.watched[i] != hook;
			call->then.watched[i] = hook;
		}
	}
	refuse_if(call, !changes && !call->refused, hook ? EEXIST : ENOENT);
	/* The ABI leaves open whether STOP ends the watches. */
	if (!hook && run->now.stopped && !call->refused)
		call->allowed[ENOENT] = true;
	call->then.had_tasks = true;
}

static void judge_scope(struct run *run, struct call *call, const struct perfmirror_target *target)
{
	bool all = target->kind == PERFMIRROR_TARGET_ALL;

	if (call->request == PERFMIRROR_IOC_UNHOOK) {
		refuse_if(call, true, EINVAL);
		return;
	}
	refuse_if(call, target->flags > 1 || (all && target->id), EINVAL);
	refuse_if(call, !all && target->id != run->cgroup, EBADF);
	refuse_if(call, run->now.has_scope || run->now.had_tasks, EBUSY);
	call->then.has_scope = true;
}

static void plan_target(struct run *run, struct call *call)
{
	struct perfmirror_target target = {
		.kind = random_below(&run->seed, one_in(run, 3) ? 5 : 2),
		.flags = one_in(run, 8) ? random_below(&run->seed, 4) : 0,
	};

	if (one_in(run, 6))
		target.id = one_in(run, 2) ? NO_SUCH_PID : -2;
	else if (target.kind == PERFMIRROR_TARGET_CGROUP)
		target.id = run->cgroup;
	else if (target.kind != PERFMIRROR_TARGET_ALL)
		target.id = run->threads[one_in(run, 2)];

	place(run, call, &target, sizeof(target), true);
	end_stage(call);
	refuse_if(call, target.id < 0 || target.kind > PERFMIRROR_TARGET_CGROUP, EINVAL);
	refuse_if(call, call->request == PERFMIRROR_IOC_HOOK && run->now.stopped, ESHUTDOWN);
	if (target.kind <= PERFMIRROR_TARGET_PROCESS)
		judge_tasks(run, call, &target);
	else if (target.kind <= PERFMIRROR_TARGET_CGROUP)
		judge_scope(run, call, &target);
}

static void plan_control(struct run *run, struct call *call)
{
	bool stop = call->request == PERFMIRROR_IOC_STOP;

	/* Most STOPs are bad, or little else would happen to a running stream. */
	if (one_in(run, 4) != stop)
		call->arg = 1UL << random_below(&run->seed, 64);
	refuse_if(call, call->arg > (stop || call->request == PERFMIRROR_IOC_PAUSE_SAMPLES),
		  EINVAL);
	if (!stop && call->request != PERFMIRROR_IOC_FLUSH)
		refuse_if(call, run->now.stopped, ESHUTDOWN);
	if (call->request == PERFMIRROR_IOC_SNAPSHOT)
		refuse_if(call, !run->now.snapshots, EOPNOTSUPP);
	call->then.stopped |= stop;
}

static void plan_proto_list(struct run *run, struct call *call)
{
	static __u64 room[4096 / sizeof(__u64)];
	struct perfmirror_proto_list list = {
		.index = one_in(run, 4) ?
				 PERFMIRROR_MAX_PROTOTYPES << random_below(&run->seed, 26) :
				 0,
		.type = one_in(run, 8) ? 0 : (uintptr_t)room,
		.type_size = one_in(run, 2) ? sizeof(room) : PROTO_SIZE - one_in(run, 2),
	};

	place(run, call, &list, sizeof(list), true);
	end_stage(call);
	refuse_if(call, list.index, ENOENT);
	refuse_if(call, list.type_size < PROTO_SIZE, EMSGSIZE);
	refuse_if(call, !list.type, EFAULT);
}

static void plan_proto_enable(struct run *run, struct call *call)
{
	struct perfmirror_proto_enable enable = { .flags = one_in(run, 4) ?
								   random_below(&run->seed, 4) :
								   0,
						  .name = PROTO_NAME };
	const bool unknown = one_in(run, 4), unterminated = one_in(run, 8);

	if (unknown)
		enable.name[random_below(&run->seed, sizeof(PROTO_NAME))] = 'x';
	if (unterminated)
		memset(enable.name, 'x', sizeof(enable.name));

	place(run, call, &enable, sizeof(enable), true);
	end_stage(call);
	refuse_if(call, enable.flags & ~PERFMIRROR_PROTO_F_DESCRIBE || unterminated, EINVAL);
	refuse_if(call, unknown, ENOENT);
	call->then.has_prototype = true;
}

static void plan_proto_stats(struct run *run, struct call *call)
{
	struct perfmirror_proto_stats stats = { .reserved = one_in(run, 8), .name = PROTO_NAME };
	const bool unterminated = one_in(run, 8);

	if (unterminated)
		memset(stats.name, 'x', sizeof(stats.name));

	place(run, call, &stats, sizeof(stats), true);
	end_stage(call);
	refuse_if(call, stats.reserved || unterminated, EINVAL);
	refuse_if(call, !run->now.has_prototype, ENOENT);
}

static void plan_event_stats(struct run *run, struct call *call)
{
	const struct perfmirror_event_stats stats = { .event = random_below(&run->seed, 4) };

	place(run, call, &stats, sizeof(stats), true);
	end_stage(call);
	refuse_if(call, !stats.event || stats.event > run->now.nr_events, ENOENT);
}

static void plan(struct run *run, struct call *call, bool privileged)
{
	static const struct perfmirror_stats zeros;
	struct perfmirror_ids ids = { .nr = one_in(run, 4) };
	unsigned long request = call->request;

	refuse_if(call, request < PERFMIRROR_IOC_INFO || request > PERFMIRROR_IOC_PAUSE_SAMPLES,
		  ENOTTY);
	end_stage(call);
	if (request == PERFMIRROR_IOC_CONFIGURE || request == PERFMIRROR_IOC_HOOK ||
	    request == PERFMIRROR_IOC_PROTO_ENABLE)
		refuse_if(call, !privileged, EACCES);
	end_stage(call);
	if (request != PERFMIRROR_IOC_CONFIGURE && request != PERFMIRROR_IOC_INFO &&
	    request != PERFMIRROR_IOC_PROTO_LIST && request != PERFMIRROR_IOC_CLAIM_LIST)
		refuse_if(call, !run->now.configured, EBADFD);
	end_stage(call);

	switch (request) {
	case PERFMIRROR_IOC_INFO:
		place(run, call, &zeros, sizeof(struct perfmirror_info), false);
		break;
	case PERFMIRROR_IOC_STATS:
		place(run, call, &zeros, sizeof(zeros), false);
		break;
	case PERFMIRROR_IOC_IDS:
		place(run, call, &ids, sizeof(ids), true);
		refuse_if(call, ids.nr, EFAULT);
		break;
	case PERFMIRROR_IOC_EVENT_STATS:
		plan_event_stats(run, call);
		break;
	case PERFMIRROR_IOC_CONFIGURE:
		plan_configure(run, call);
		break;
	case PERFMIRROR_IOC_HOOK:
	case PERFMIRROR_IOC_UNHOOK:
		plan_target(run, call);
		break;
	case PERFMIRROR_IOC_PROTO_LIST:
		plan_proto_list(run, call);
		break;
	case PERFMIRROR_IOC_CLAIM_LIST:
		place(run, call, &zeros, sizeof(struct perfmirror_claim_list), true);
		end_stage(call);
		/* The prototype has no claims. */
		refuse_if(call, true, ENOENT);
		break;
	case PERFMIRROR_IOC_PROTO_ENABLE:
		plan_proto_enable(run, call);
		break;
	case PERFMIRROR_IOC_PROTO_STATS:
		plan_proto_stats(run, call);
		break;
	default:
		plan_control(run, call);
	}
	call->allowed[0] = !call->refused;
}

static void make_call(struct run *run)
{
	struct call call = {
		/* With an unknown one at either end. */
		.request = PERFMIRROR_IOC_INFO - 1 + random_below(&run->seed, NR_IOCTLS + 2),
		.then = run->now,
	};
	bool privileged = !one_in(run, 10);
	uint64_t seed = run->seed;
	int result;

	if (one_in(run, 4))
		call.request = run->now.configured ? PERFMIRROR_IOC_HOOK : PERFMIRROR_IOC_CONFIGURE;
	/* Those for events come between, and have tests of their own. */
	if (call.request == PERFMIRROR_IOC_COUNTER_ATTR)
		call.request = PERFMIRROR_IOC_CLAIM_LIST + random_below(&run->seed, 3);
	plan(run, &call, privileged);
	set_capabilities(privileged ? 1ULL << CAP_PERFMON | 1ULL << CAP_IPC_LOCK : 0);
	result = errno_of(ioctl(run->fd, call.request, call.arg));
	set_capabilities(~0ULL);
	if (result > EHWPOISON || !call.allowed[result])
		die("ioctl %#lx gave \"%s\" at state %#lx", call.request, strerror(result), seed);
	run->outcomes[result]++;
	if (result)
		return;
	run->now = call.then;
	run->accepted[call.request - PERFMIRROR_IOC_INFO]++;
	run->accepted_features |= call.features;
}

TEST(each_call_gets_a_documented_errno)
{
	static const int expected[] = { 0,	ENOTTY,	    EACCES,    EBADFD, EFAULT,
					EINVAL, E2BIG,	    EBUSY,     ESRCH,  EEXIST,
					ENOENT, EOPNOTSUPP, ESHUTDOWN, ERANGE, EMSGSIZE };
	struct actor actor = actor_start();
	struct run run = {
		.seed = strtoull(getenv("STRESS_SEED") ?: "1", NULL, 0),
		.cgroup = must(open("/sys/fs/cgroup", O_RDONLY)),
		.threads = { actor.pid, actor_call(&actor, start_sleepers, 1) },
		.max_ring_size = device_info().max_ring_size,
		.features = device_info().features,
		.page = map(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0),
	};

	must(mprotect(run.page + PAGE, PAGE, PROT_NONE));
	/* This stream keeps the probes attached: attaching and detaching them is slow. */
	stream_open(ATTR(ALL_STATE, .context_switch = 1, .ksymbol = 1),
		    CONFIG(.flags = run.features & KNOWN_FLAGS));
	for (int i = 0; i < STREAMS; i++) {
		run.fd = device_open();
		run.now = (struct model){};
		for (int n = 0; n < CALLS_PER_STREAM; n++)
			make_call(&run);
		if (run.now.configured && !run.now.stopped)
			EXPECT_EQ(run.now.watched[0] + run.now.watched[1],
				  stream_stats(&(struct stream){ .fd = run.fd }).tasks);
		close(run.fd);
	}
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		EXPECT_NE(0, run.outcomes[expected[i]])
		TH_LOG("no call gave \"%s\"", strerror(expected[i]));
	}
	for (size_t i = 0; i < NR_IOCTLS; i++) {
		EXPECT_NE(0, run.accepted[i])
		TH_LOG("ioctl %#zx was never accepted", PERFMIRROR_IOC_INFO + i);
	}
	EXPECT_EQ(run.features & (KNOWN_FLAGS | PERFMIRROR_FEATURE_SAMPLES), run.accepted_features);
	actor_kill(&actor);
}

/* The module is unloaded after a failure too, as later tests share this kernel. */
int main(int argc, char **argv)
{
	int status;
	pid_t pid;

	let_cap_perfmon_suffice();
	load_module(PROTO_MODULE, "");
	/* test_harness_run() ends its process. */
	pid = must(fork());
	if (!pid)
		return test_harness_run(argc, argv);
	must(waitpid(pid, &status, 0));
	unload_module(PROTO_MODULE);
	return WIFEXITED(status) ? WEXITSTATUS(status) : KSFT_FAIL;
}
