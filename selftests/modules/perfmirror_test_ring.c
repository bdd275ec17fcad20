// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drives the module's ring and merge with writers that nest from interrupts and
 * NMIs at the worst moments, while another CPU reads. Loading it runs the
 * test; its parameters then hold the counts.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/prandom.h>
#include <linux/sizes.h>
#include <linux/timekeeping.h>

#include "core/merge.c"
#include "core/ring.c"
#include "self_nmi.h"

#define RING_SIZE  SZ_128K
#define WRITER_CPU 0
#define READER_CPU 1

enum level {
	TASK,
	IRQ,
	NMI,
	NR_LEVELS
};

/* Words that follow from the sequence number fill the rest, and the time comes last. */
struct entry {
	struct perf_event_header header;
	u64 sequence;
	u64 words[];
};

#define MIN_SIZE (sizeof(struct entry) + sizeof(u64))

static unsigned int rounds = 4000;
module_param(rounds, uint, 0444);

static unsigned long written, received, dropped, nested_irqs, nested_nmis;
static unsigned long nested_twice, greatest, wrapped, corrupt, out_of_order;
module_param(written, ulong, 0444);
module_param(received, ulong, 0444);
module_param(dropped, ulong, 0444);
module_param(nested_irqs, ulong, 0444);
module_param(nested_nmis, ulong, 0444);
module_param(nested_twice, ulong, 0444);
module_param(greatest, ulong, 0444);
module_param(wrapped, ulong, 0444);
module_param(corrupt, ulong, 0444);
module_param(out_of_order, ulong, 0444);

static struct mirror_ring test_ring;
static struct irq_work nested_work;

/* Each level has its own, so that nesting needs no atomics here. */
static struct level_state {
	struct rnd_state random;
	u64 accepted;
	unsigned long dropped;
	unsigned long at_depth[MIRROR_RING_DEPTH_MASK + 1];
} levels[NR_LEVELS];

static enum level current_level(void)
{
	if (in_nmi())
		return NMI;
	return in_hardirq() ? IRQ : TASK;
}

static bool one_in(unsigned int n)
{
	return prandom_u32_state(&levels[current_level()].random) % n == 0;
}

static void write_entry(void);

static void maybe_nest(void)
{
	if (current_level() == TASK && one_in(4)) {
		irq_work_queue(&nested_work);
		while (irq_work_is_busy(&nested_work))
			cpu_relax();
	}
	if (current_level() != NMI && one_in(4))
		self_nmi_call(write_entry);
}

/* A writer that nests here takes the place of one that has read its time. */
static u64 nesting_clock(void)
{
	const u64 now = ktime_get_mono_fast_ns();

	maybe_nest();
	return now;
}

static size_t nr_words(const struct entry *entry)
{
	return (entry->header.size - MIN_SIZE) / sizeof(u64);
}

static void write_entry(void)
{
	struct level_state *state = &levels[current_level()];
	size_t i, size = MIN_SIZE + prandom_u32_state(&state->random) % 64 * sizeof(u64);
	struct entry *entry;
	u64 key;

	if (one_in(64))
		size = PERFMIRROR_MAX_RECORD_SIZE;

	mirror_ring_enter(&test_ring);
	state->at_depth[local_read(&test_ring.head_and_depth) & MIRROR_RING_DEPTH_MASK]++;
	entry = mirror_ring_reserve(&test_ring, size, &key);
	if (entry) {
		/* One that nests here finishes behind an entry that is not written yet. */
		maybe_nest();
		entry->header = (struct perf_event_header){ .type = current_level(), .size = size };
		entry->sequence = state->accepted++;
		for (i = 0; i < nr_words(entry); i++)
			entry->words[i] = entry->sequence + i;
		entry->words[i] = key;
		if ((void *)entry + size > test_ring.data + RING_SIZE)
			wrapped++;
	} else {
		state->dropped++;
	}
	mirror_ring_leave(&test_ring);
}

static void write_from_irq(struct irq_work *work)
{
	write_entry();
}

static void check_entry(const struct entry *entry)
{
	static u64 expected[NR_LEVELS], last_time;
	size_t i;

	received++;
	if (entry->header.type >= NR_LEVELS || entry->sequence != expected[entry->header.type]++)
		corrupt++;
	for (i = 0; i < nr_words(entry); i++)
		corrupt += entry->words[i] != entry->sequence + i;
	out_of_order += entry->words[i] < last_time;
	last_time = entry->words[i];
	greatest += entry->header.size == PERFMIRROR_MAX_RECORD_SIZE;
}

static void run_fence(void *unused)
{
	smp_mb(); /* A in mirror_ring_enter() */
}

static void read_batch(struct mirror_merge *merge, const struct kvec *buffer)
{
	const struct entry *entry;
	struct iov_iter to;
	bool needs_fence;
	size_t at;

	merge->horizon = ktime_get_mono_fast_ns();
	needs_fence = mirror_ring_set_floor(&test_ring, merge->horizon, received % 512 < 256);
	mirror_ring_floors_set();
	if (needs_fence)
		smp_call_function_single(WRITER_CPU, run_fence, NULL, true);
	mirror_merge_add(merge, &test_ring, mirror_ring_head(&test_ring));

	while (merge->nr_cursors && !corrupt) {
		iov_iter_kvec(&to, READ, buffer, 1, buffer->iov_len);
		mirror_merge_copy(merge, &to);
		for (at = 0; at < buffer->iov_len - iov_iter_count(&to); at += entry->header.size) {
			entry = buffer->iov_base + at;
			check_entry(entry);
		}
	}
}

static int reader(void *data)
{
	static struct mirror_cursor cursor;
	static struct mirror_merge merge = { .format.time_from_end = sizeof(u64), .heap = &cursor };

	while (!kthread_should_stop() && !corrupt) {
		read_batch(&merge, data);
		cond_resched();
	}
	while (!kthread_should_stop())
		msleep(20);
	while (mirror_ring_fill(&test_ring) && !corrupt)
		read_batch(&merge, data);
	return 0;
}

static void write_rounds(unsigned int count)
{
	while (count--) {
		preempt_disable();
		write_entry();
		preempt_enable();
		cond_resched();
	}
}

static long writer(void *buffer)
{
	struct task_struct *thread;

	/* With no reader yet, the ring is sure to overflow. */
	write_rounds(RING_SIZE / SZ_128);
	thread = kthread_create(reader, buffer, "ring-reader");
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	kthread_bind(thread, READER_CPU);
	wake_up_process(thread);

	while (rounds--) {
		write_rounds(1);
		/* Else a reader that is kept from its CPU would see few entries. */
		while (mirror_ring_fill(&test_ring) > RING_SIZE / 2 && !READ_ONCE(corrupt))
			cond_resched();
	}
	return kthread_stop(thread);
}

static void sum_levels(void)
{
	unsigned int i;

	for (i = 0; i < NR_LEVELS; i++) {
		written += levels[i].accepted + levels[i].dropped;
		dropped += levels[i].dropped;
	}
	nested_irqs = levels[IRQ].at_depth[2];
	nested_nmis = levels[NMI].at_depth[2];
	nested_twice = levels[NMI].at_depth[3];
}

static int __init test_ring_init(void)
{
	struct kvec buffer = { .iov_len = PERFMIRROR_MAX_RECORD_SIZE };
	unsigned int i;
	int err;

	if (!cpu_online(WRITER_CPU) || !cpu_online(READER_CPU))
		return -ENODEV;
	for (i = 0; i < NR_LEVELS; i++)
		prandom_seed_state(&levels[i].random, i + 1);
	nested_work = IRQ_WORK_INIT_HARD(write_from_irq);

	buffer.iov_base = kvmalloc(buffer.iov_len, GFP_KERNEL);
	if (!buffer.iov_base)
		return -ENOMEM;
	err = mirror_ring_init(&test_ring, RING_SIZE, NUMA_NO_NODE, nesting_clock);
	if (!err)
		err = self_nmi_init();
	if (!err) {
		err = work_on_cpu(WRITER_CPU, writer, &buffer);
		self_nmi_exit();
		sum_levels();
	}
	mirror_ring_destroy(&test_ring);
	kvfree(buffer.iov_base);
	return err;
}
module_init(test_ring_init);

static void __exit test_ring_exit(void)
{
}
module_exit(test_ring_exit);

MODULE_DESCRIPTION("Nests writers in perfmirror's ring");
MODULE_LICENSE("GPL");
