/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the recorder needs to add a run to an existing file. */
#ifndef LIB_APPEND_H
#define LIB_APPEND_H

#include "naming/pipeline.h"

/* Opens @pipeline's sink after the earlier runs, gives it their build ids, and starts a run. */
int perfmirror__append_begin(struct perfmirror_append *append, struct pipeline *pipeline,
			     const struct recording_info *facts, struct io_loop *loop);
/* Hands over what the earlier runs say of each pid, or NULL if they have no sampled event. */
struct pid_table *perfmirror__append_take_pids(struct perfmirror_append *append, __u64 *last_time);

#endif /* LIB_APPEND_H */
