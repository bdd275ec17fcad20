/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the recorder needs to add a run to an existing file. */
#ifndef LIB_APPEND_H
#define LIB_APPEND_H

#include "symbols/build_id_table.h"
#include "tasks/pid_table.h"

int perfmirror__append_begin(struct perfmirror_append *append, struct sink *sink,
			     const struct recording_info *facts, struct io_loop *loop);
/* Hands over what the earlier runs say of each pid, or NULL if they have no sampled event. */
struct pid_table *perfmirror__append_take_pids(struct perfmirror_append *append, __u64 *last_time);
/* Hands over the build ids of the earlier runs. */
struct build_id_table perfmirror__append_take_ids(struct perfmirror_append *append);

#endif /* LIB_APPEND_H */
