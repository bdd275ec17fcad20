// SPDX-License-Identifier: GPL-2.0-only
/*
 * Allocates a CPU's ring before that CPU starts to run. The ring stays when the
 * CPU goes offline, as the reader may not have emptied it.
 */
#include <linux/cpuhotplug.h>
#include <linux/percpu.h>
#include <linux/sched/mm.h>

#include "core/memlock.h"
#include "core/stream_rings.h"

static int hotplug_state;

static int charge_and_init(struct mirror_stream *stream, struct mirror_ring *ring, unsigned int nr)
{
	const unsigned long size = stream->settings.ring_size;
	struct mem_cgroup *old_memcg;
	int err;

	/* A CPU that is about to start brings its part of the allowance. */
	err = mirror_memlock_charge(stream->memlock, size, num_online_cpus() + !cpu_online(nr));
	if (err)
		return err;

	old_memcg = set_active_memcg(stream->memcg);
	err = mirror_ring_init(ring, size, cpu_to_node(nr), stream->settings.order_clock);
	set_active_memcg(old_memcg);
	if (err)
		mirror_memlock_uncharge(stream->memlock, size);
	return err;
}

static int alloc_ring(struct mirror_stream *stream, unsigned int nr)
{
	struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);
	int err = 0;

	mutex_lock(&stream->rings_lock);
	if (!cpu->ring.size) {
		err = charge_and_init(stream, &cpu->ring, nr);
		WRITE_ONCE(cpu->ring_missing, !!err);
	}
	mutex_unlock(&stream->rings_lock);
	return err;
}

/* A stream must not keep a CPU offline. Without a ring, its records are counted as lost. */
static int prepare_cpu(unsigned int nr, struct hlist_node *node)
{
	alloc_ring(hlist_entry(node, struct mirror_stream, hotplug_node), nr);
	return 0;
}

/*
 * Fails with EPERM if the current task may not lock that much. After a failure too,
 * the caller calls mirror_stream_rings_free().
 */
int mirror_stream_rings_alloc(struct mirror_stream *stream)
{
	struct mirror_memlock *memlock = mirror_memlock_create();
	unsigned int nr;
	int err;

	if (IS_ERR(memlock))
		return PTR_ERR(memlock);
	stream->memlock = memlock;
	mutex_init(&stream->rings_lock);
	/* Without the calls, which would hold up hotplug and other streams while we allocate. */
	err = cpuhp_state_add_instance_nocalls(hotplug_state, &stream->hotplug_node);
	for_each_online_cpu(nr)
		err = err ?: alloc_ring(stream, nr);
	return err;
}

void mirror_stream_rings_free(struct mirror_stream *stream)
{
	unsigned int nr;

	if (!stream->memlock)
		return;

	if (!hlist_unhashed_lockless(&stream->hotplug_node))
		cpuhp_state_remove_instance_nocalls(hotplug_state, &stream->hotplug_node);
	for_each_possible_cpu(nr)
		mirror_ring_destroy(&per_cpu_ptr(stream->cpus, nr)->ring);
	mirror_memlock_destroy(stream->memlock);
}

int __init mirror_stream_rings_init(void)
{
	hotplug_state = cpuhp_setup_state_multi(CPUHP_BP_PREPARE_DYN, "perfmirror:prepare",
						prepare_cpu, NULL);
	return min(hotplug_state, 0);
}

void mirror_stream_rings_exit(void)
{
	cpuhp_remove_multi_state(hotplug_state);
}
