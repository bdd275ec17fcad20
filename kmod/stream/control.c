// SPDX-License-Identifier: GPL-2.0-only
/* Creates, enables, disables, stops and destroys a stream. */
#include <linux/percpu.h>
#include <linux/slab.h>

#include "core/damage.h"
#include "core/refusal.h"
#include "core/stream_rings.h"
#include "core/switch_demand.h"
#include "core/wakeup.h"
#include "counters/counters.h"
#include "proto/claims.h"
#include "proto/subscribe.h"
#include "record/fast_path.h"
#include "sources/features.h"
#include "sources/kernel_code.h"
#include "sources/probe_attach.h"
#include "sources/sample.h"
#include "sources/sideband.h"
#include "sources/unwatched.h"
#include "sources/wall_clock.h"
#include "stream/control.h"
#include "stream/snapshot.h"
#include "stream/target.h"

static atomic64_t shared_next_id = ATOMIC64_INIT(1);

static void set_gate(struct mirror_stream *stream, unsigned long gate)
{
	WRITE_ONCE(stream->gate, gate);
	WRITE_ONCE(stream->snapshot_gate, gate);
}

static int init_cpus(struct mirror_stream *stream)
{
	unsigned int nr;

	stream->cpus = alloc_percpu_gfp(struct mirror_cpu, GFP_KERNEL_ACCOUNT);
	if (!stream->cpus)
		return -ENOMEM;

	for_each_possible_cpu(nr) {
		struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);

		cpu->stream = stream;
		cpu->nr = nr;
		cpu->id = mirror_stream_id(stream, 0, nr);
		mirror_wakeup_init_cpu(cpu);
	}
	mirror_switch_demand_begin(stream);
	return mirror_stream_rings_alloc(stream);
}

static int init_reader(struct mirror_stream *stream)
{
	stream->merge.format = stream->settings.key_format;
	stream->merge.heap = kvcalloc(nr_cpu_ids, sizeof(*stream->merge.heap), GFP_KERNEL_ACCOUNT);
	stream->stage.data = kvzalloc(MIRROR_STAGE_SIZE, GFP_KERNEL_ACCOUNT);
	if (!stream->merge.heap || !stream->stage.data)
		return -ENOMEM;

	if (mirror_is_exact(stream)) {
		stream->exact_forks = mirror_pid_bitmap_alloc();
		if (!stream->exact_forks)
			return -ENOMEM;
	}

	if (!(stream->settings.flags & (PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_HEAL)))
		return 0;
	stream->damage = mirror_damage_create(mirror_is_exact(stream));
	stream->snapshot = mirror_snapshot_create(stream);
	return stream->damage && stream->snapshot ? 0 : -ENOMEM;
}

static void free_stream(struct mirror_stream *stream)
{
	mirror_probes_put(stream->probes);
	mirror_switch_demand_end(stream);
	mirror_counters_free(stream->counters);
	mirror_snapshot_destroy(stream->snapshot);
	mirror_damage_destroy(stream->damage);
	kvfree(stream->exact_forks);
	kvfree(stream->stage.data);
	kvfree(stream->merge.heap);
	mirror_stream_rings_free(stream);
	free_percpu(stream->cpus);
	mirror_settings_free(&stream->settings);
	kfree(stream);
}

/* For one that may have records, but no producer any more. */
static void end_stream(struct mirror_stream *stream)
{
	mirror_prototypes_unsubscribe(stream);
	mirror_wakeup_cancel(stream);
	free_stream(stream);
}

/* @pid_ns, @memcg and @readers must outlive the stream. It takes what @settings own. */
struct mirror_stream *mirror_stream_create(struct mirror_settings *settings,
					   struct pid_namespace *pid_ns, struct mem_cgroup *memcg,
					   wait_queue_head_t *readers,
					   struct perfmirror_refusal *refusal)
{
	struct mirror_stream *stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	int err;

	if (!stream)
		return ERR_PTR(-ENOMEM);

	stream->settings = *settings;
	settings->events = NULL;
	settings->cpus = NULL;
	stream->fast_path = mirror_fast_path_fits(settings);
	stream->pid_ns = pid_ns;
	stream->in_initial_pid_ns = !pid_ns->level;
	stream->memcg = memcg;
	stream->readers = readers;
	mutex_init(&stream->control_lock);
	mutex_init(&stream->read_lock);
	mirror_wakeup_init(stream);
	if (settings->attr.disabled)
		set_gate(stream, ++stream->nr_disables);

	atomic64_set(&stream->own_next_id, settings->id_base);
	stream->next_id = settings->id_base ? &stream->own_next_id : &shared_next_id;
	stream->first_id = mirror_stream_new_ids(stream,
						 (settings->nr_events + 1) * nr_cpu_ids + 1);

	err = init_cpus(stream) ?: init_reader(stream);
	if (!err)
		err = mirror_probes_get_or_refuse(stream, mirror_probes_for(settings), refusal);
	if (err) {
		free_stream(stream);
		return ERR_PTR(err);
	}
	err = mirror_claims_follow(stream, refusal);
	if (err) {
		end_stream(stream);
		return ERR_PTR(err);
	}

	/* From here on, others can reach the stream. */
	if (settings->flags & PERFMIRROR_F_WALL_CLOCK)
		mirror_wall_clock_begin(stream);
	if (settings->flags & PERFMIRROR_F_KERNEL_CODE)
		mirror_kernel_code_begin(stream);
	if (settings->nr_events)
		err = mirror_counters_open(stream, &mirror_sample_handlers, refusal);
	if (err) {
		mirror_stream_destroy(stream);
		return ERR_PTR(err);
	}
	return stream;
}

void mirror_stream_destroy(struct mirror_stream *stream)
{
	WRITE_ONCE(stream->gate, MIRROR_GATE_STOPPED);
	if (stream->counters)
		mirror_counters_close(stream->counters);
	if (stream->settings.flags & PERFMIRROR_F_WALL_CLOCK)
		mirror_wall_clock_end(stream);
	if (stream->settings.flags & PERFMIRROR_F_KERNEL_CODE)
		mirror_kernel_code_end(stream);
	/* This waits for a grace period, which the calls above need too. */
	mirror_target_remove_all(stream);
	end_stream(stream);
}

int mirror_stream_hook(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	const int err = mirror_target_add(stream, target);
	/* After a failure too, some threads can have been added. */
	const int counters_err = mirror_counters_add_targets(stream);

	return err ?: counters_err;
}

int mirror_stream_unhook(struct mirror_stream *stream, const struct perfmirror_target *target)
{
	const int err = mirror_target_remove(stream, target);

	if (!err)
		mirror_counters_update(stream);
	return err;
}

int mirror_stream_enable(struct mirror_stream *stream)
{
	int err;

	lockdep_assert_held(&stream->control_lock);

	if (stream->stopped)
		return -ESHUTDOWN;
	if (stream->gate == MIRROR_GATE_OPEN)
		return 0;

	err = stream->samples_paused ? 0 : mirror_counters_check_room(stream);
	if (err)
		return err;
	mirror_counters_begin_change(stream);
	set_gate(stream, MIRROR_GATE_OPEN);
	mirror_counters_update(stream);
	mirror_sync_running_tasks(stream);
	if (stream->settings.flags & PERFMIRROR_F_SNAPSHOT)
		return mirror_stream_snapshot(stream);
	return 0;
}

int mirror_stream_disable(struct mirror_stream *stream)
{
	struct mirror_writer writer;

	lockdep_assert_held(&stream->control_lock);

	if (stream->stopped)
		return -ESHUTDOWN;

	mirror_counters_begin_change(stream);
	mirror_unwatch_begin(&writer, stream, NULL, PERFMIRROR_UNWATCHED_DISABLE);
	/* The gate rises above every watch's epoch, even of one that an exec has enabled. */
	set_gate(stream, ++stream->nr_disables);
	mirror_unwatch_end(&writer);
	mirror_counters_update_early(stream);
	synchronize_rcu();
	/* Again, for the forks and execs that had not seen the gate yet. */
	mirror_counters_update(stream);
	return 0;
}

int mirror_stream_pause_samples(struct mirror_stream *stream, bool paused)
{
	int err;

	lockdep_assert_held(&stream->control_lock);

	if (stream->stopped)
		return -ESHUTDOWN;
	if (stream->samples_paused == paused)
		return 0;

	err = !paused && stream->gate == MIRROR_GATE_OPEN ? mirror_counters_check_room(stream) : 0;
	if (err)
		return err;
	mirror_counters_begin_change(stream);
	WRITE_ONCE(stream->samples_paused, paused);
	if (paused) {
		/* As for DISABLE. The reader waits meanwhile, so the wait is to be short. */
		mirror_counters_update_early(stream);
		synchronize_rcu_expedited();
	}
	mirror_counters_update(stream);
	return 0;
}

/* The watches stay until close, as an unfinished snapshot still needs them. */
void mirror_stream_stop(struct mirror_stream *stream, bool abandon_snapshot)
{
	struct mirror_writer writer;

	lockdep_assert_held(&stream->control_lock);

	if (stream->snapshot && abandon_snapshot)
		mirror_snapshot_abandon(stream->snapshot);
	if (!stream->stopped) {
		mirror_unwatch_begin(&writer, stream, NULL, PERFMIRROR_UNWATCHED_STOP);
		WRITE_ONCE(stream->gate, MIRROR_GATE_STOPPED);
		mirror_unwatch_end(&writer);
		mirror_counters_update(stream);
		synchronize_rcu();
		/* Pairs with the acquire in mirror_stream_ended(). */
		smp_store_release(&stream->stopped, true);
	}
	mirror_wakeup_now(stream);
}

int mirror_stream_snapshot(struct mirror_stream *stream)
{
	lockdep_assert_held(&stream->control_lock);

	if (!(stream->settings.flags & PERFMIRROR_F_SNAPSHOT))
		return -EOPNOTSUPP;
	if (stream->stopped)
		return -ESHUTDOWN;

	/*
	 * A producer that has not yet seen a new watch or the open gate writes
	 * no record. Wait for it, so that the snapshot sees what it changed.
	 */
	synchronize_rcu_expedited();
	mirror_snapshot_request_full(stream->snapshot);
	return 0;
}

void mirror_stream_stats(struct mirror_stream *stream, struct perfmirror_stats *stats)
{
	unsigned int nr, type, reason;

	stats->tasks = atomic_read(&stream->nr_tasks);
	stats->missed_tasks = atomic_long_read(&stream->missed_tasks);
	stats->proto_refused = mirror_prototypes_refused(stream);
	for (reason = 0; reason < PERFMIRROR_STATS_REASONS; reason++)
		stats->unwatched[reason] = atomic_long_read(&stream->unwatched[reason]);

	for_each_possible_cpu(nr)
		stats->missing_rings += READ_ONCE(per_cpu_ptr(stream->cpus, nr)->ring_missing);

	for (type = 0; type < PERFMIRROR_STATS_TYPES; type++) {
		stats->delivered[type] = READ_ONCE(stream->merge.delivered[type]);
		stats->produced[type] = READ_ONCE(stream->stage.produced[type]);
		for_each_possible_cpu(nr) {
			struct mirror_cpu *cpu = per_cpu_ptr(stream->cpus, nr);

			stats->lost[type] += local_read(&cpu->lost[type]);
			stats->produced[type] += local_read(&cpu->produced[type]);
		}
	}
}
