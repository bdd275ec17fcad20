// SPDX-License-Identifier: GPL-2.0-only
/*
 * The same seeded sequence of opens, ioctls, mmaps and reads on the kernel and on the module,
 * with an actor at work in between. The errnos and the records must be the same.
 */
/* test-runs: twice everywhere */
#include "event_pair.h"
#include "harness.h"

#define NR_SLOTS	5
#define NR_ACTORS	20
#define STEPS_PER_ACTOR 400

static uint64_t seed;
static struct actor actor;
static struct pair *slots[NR_SLOTS];
static long taken[PERF_RECORD_MAX], refusals;

static uint64_t below(uint64_t limit)
{
	return random_below(&seed, limit);
}

static bool one_in(uint64_t n)
{
	return !below(n);
}

static bool is_sampled(__u64 config)
{
	for (int i = 0; i < NR_SLOTS; i++) {
		if (slots[i] && slots[i]->attr.config == config && slots[i]->attr.sample_period)
			return true;
	}
	return false;
}

static struct perf_event_attr random_attr(void)
{
	static const __u64 configs[] = { PERF_COUNT_SW_DUMMY, PERF_COUNT_SW_PAGE_FAULTS,
					 PERF_COUNT_SW_PAGE_FAULTS_MIN };
	const __u64 fields = below(PERF_SAMPLE_WEIGHT_STRUCT);
	struct perf_event_attr attr = ATTR(.sample_regs_user = 0xfff, .sample_regs_intr = 0xff);

	attr.config = configs[below(ARRAY_SIZE(configs))];
	/* The kernel would give one's sample the ids and the length of the other's. */
	attr.sample_period = is_sampled(attr.config) ? 0 : below(4);
	attr.sample_type = (fields & below(PERF_SAMPLE_WEIGHT_STRUCT) & ~PERF_SAMPLE_BRANCH_STACK) |
			   PERF_SAMPLE_IDENTIFIER;
	attr.sample_stack_user = 8 * below(64);
	attr.read_format = below(2 * PERF_FORMAT_LOST);
	attr.disabled = one_in(4);
	attr.inherit = one_in(3);
	attr.inherit_thread = attr.inherit && one_in(3);
	attr.exclude_kernel = one_in(2);
	attr.mmap = one_in(2);
	attr.mmap_data = one_in(4);
	/* What the kernel does for this bit alone depends on the machine's other events. */
	attr.mmap2 = (attr.mmap || attr.mmap_data) && one_in(2);
	attr.comm = one_in(2);
	attr.task = one_in(2);
	attr.write_backward = one_in(6);
	attr.watermark = one_in(2);
	attr.wakeup_events = below(attr.watermark ? 1000 : 4);
	if (one_in(8))
		attr.clockid = CLOCK_MONOTONIC_RAW;
	return attr;
}

static void spoil(struct perf_event_attr *attr)
{
	switch (below(8)) {
	case 0:
		attr->size = one_in(2) ? below(PERF_ATTR_SIZE_VER0 - 1) + 1 : 2 * PAGE;
		break;
	case 1:
		attr->sample_type |= one_in(2) ? 1ULL << 63 : PERF_SAMPLE_BRANCH_STACK;
		break;
	case 2:
		attr->read_format |= 1ULL << 63;
		break;
	case 3:
		attr->clockid = CLOCK_PROCESS_CPUTIME_ID;
		break;
	case 4:
		attr->sample_stack_user += 1;
		break;
	case 5:
		attr->sample_regs_intr = attr->sample_regs_user = 0;
		break;
	case 6:
		attr->enable_on_exec = attr->remove_on_exec = 1;
		break;
	default:
		attr->sample_period = 1ULL << 63;
	}
}

static struct pair *any_pair(void)
{
	return slots[below(NR_SLOTS)];
}

static int open_pair(struct pair **slot)
{
	struct perf_event_attr attr = random_attr();
	const struct pair *group = one_in(4) ? any_pair() : NULL;
	const unsigned long flags = one_in(4) ? below(16) & ~PERF_FLAG_PID_CGROUP : 0;

	if (one_in(8))
		spoil(&attr);
	return pair_try_open(slot, attr, actor.pid, one_in(2) ? ACTOR_CPU : (int)below(3) - 1,
			     group, flags);
}

static void take(struct pair *pair)
{
	if (!pair->ring[OF_KERNEL])
		return;
	memset(pair->taken, 0, sizeof(pair->taken));
	pair_take(pair);
	for (int type = 0; type < PERF_RECORD_MAX; type++)
		taken[type] += pair->taken[type];
}

static int map_pair(struct pair *pair)
{
	/* A second mapping must not differ from the first in whether it is writable. */
	const int prot = pair->attr.write_backward ? PROT_READ : PROT_READ | PROT_WRITE;

	/* Kernels differ in whether another event's ring can be mapped. */
	return pair->redirected ? 0 : pair_map(pair, below(5), prot);
}

static int use_pair(struct pair **slot)
{
	static const unsigned long controls[] = { PERF_EVENT_IOC_ENABLE, PERF_EVENT_IOC_ENABLE,
						  PERF_EVENT_IOC_DISABLE, PERF_EVENT_IOC_RESET };
	struct pair *pair = *slot;
	__u64 number = below(4);

	switch (below(20)) {
	case 0:
		take(pair);
		pair_close(pair);
		*slot = NULL;
		return 0;
	case 1:
		take(pair);
		pair_unmap(pair);
		return 0;
	case 2 ... 5:
		return map_pair(pair);
	case 6 ... 7:
		return pair_ioctl(pair, controls[below(ARRAY_SIZE(controls))], number % 2);
	case 8:
		return pair_ioctl(pair, PERF_EVENT_IOC_PERIOD, (long)&number);
	case 9:
		return pair_ioctl(pair, PERF_EVENT_IOC_PAUSE_OUTPUT, !number);
	case 10 ... 12:
		return pair_set_output(pair, any_pair());
	case 13 ... 14:
		return pair_read(pair, 8 * below(32));
	case 15 ... 16:
		pair_poll(pair);
		return 0;
	default:
		take(pair);
		return 0;
	}
}

static void act(void)
{
	static const action actions[] = { marks,    touch_pages,   touch_pages,
					  map_code, fork_and_mark, thread_and_mark };

	if (one_in(20))
		actor_call(&actor, pin, one_in(3) ? 0 : ACTOR_CPU);
	else
		actor_call(&actor, actions[below(ARRAY_SIZE(actions))], 1 + below(20));
}

static void step(void)
{
	struct pair **slot = &slots[below(NR_SLOTS)];

	if (one_in(5))
		act();
	else
		refusals += !!(*slot ? use_pair(slot) : open_pair(slot));
}

static void play_with_one_actor(void)
{
	actor = actor_start();
	actor_call(&actor, never_yield, 0);
	for (int i = 0; i < STEPS_PER_ACTOR; i++)
		step();
	actor_finish(&actor, NULL, 0);
	for (int i = 0; i < NR_SLOTS; i++) {
		if (!slots[i])
			continue;
		take(slots[i]);
		pair_poll(slots[i]);
		pair_read(slots[i], PAGE);
		pair_close(slots[i]);
		slots[i] = NULL;
	}
}

TEST(same_errnos_and_records)
{
	static const int types[] = { PERF_RECORD_MMAP, PERF_RECORD_MMAP2, PERF_RECORD_COMM,
				     PERF_RECORD_FORK, PERF_RECORD_EXIT,  PERF_RECORD_SAMPLE,
				     PERF_RECORD_LOST };

	seed = strtoull(getenv("STRESS_SEED") ?: "1", NULL, 0);
	TH_LOG("seed %lu", seed);
	pin(0);
	/* This keeps the probes attached: attaching and detaching them is slow. */
	pair_open(EVENT(PAGE_FAULTS, 0, ALL_STATE, .sample_period = 1, .disabled = 1), 0, -1, NULL);
	for (int i = 0; i < NR_ACTORS; i++)
		play_with_one_actor();

	TH_LOG("%ld refusals, %ld samples", refusals, taken[PERF_RECORD_SAMPLE]);
	EXPECT_LT(100, refusals);
	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		EXPECT_LT(0, taken[types[i]]);
}

TEST_HARNESS_MAIN
