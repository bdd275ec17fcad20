/* SPDX-License-Identifier: GPL-2.0-only */
/* Creates and destroys a stream, and carries out the ioctls that control it. */
#ifndef MIRROR_CONTROL_H
#define MIRROR_CONTROL_H

#include "core/stream.h"

struct mirror_stream *mirror_stream_create(struct mirror_settings *settings,
					   struct pid_namespace *pid_ns, struct mem_cgroup *memcg,
					   wait_queue_head_t *readers,
					   struct perfmirror_refusal *refusal);
void mirror_stream_destroy(struct mirror_stream *stream);
int mirror_stream_hook(struct mirror_stream *stream, const struct perfmirror_target *target);
int mirror_stream_unhook(struct mirror_stream *stream, const struct perfmirror_target *target);
int mirror_stream_enable(struct mirror_stream *stream);
int mirror_stream_disable(struct mirror_stream *stream);
int mirror_stream_pause_samples(struct mirror_stream *stream, bool paused);
void mirror_stream_stop(struct mirror_stream *stream, bool abandon_snapshot);
int mirror_stream_snapshot(struct mirror_stream *stream);
void mirror_stream_stats(struct mirror_stream *stream, struct perfmirror_stats *stats);

#endif /* MIRROR_CONTROL_H */
