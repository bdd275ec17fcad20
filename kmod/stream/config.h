/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks what CONFIGURE asks for, and turns it into a stream's settings. */
#ifndef MIRROR_CONFIG_H
#define MIRROR_CONFIG_H

#include "core/refusal.h"
#include "proto/claims.h"

unsigned long mirror_max_ring_size(void);
int mirror_settings_init(struct mirror_settings *settings, const struct perfmirror_config *config,
			 const struct mirror_attr *attr, struct perfmirror_refusal *refusal);
int mirror_settings_init_event(struct mirror_settings *settings, const struct mirror_attr *attr,
			       struct perfmirror_refusal *refusal);
int mirror_settings_add_events(struct mirror_settings *settings,
			       struct mirror_event_settings *events, unsigned int nr_events,
			       struct perfmirror_refusal *refusal);
int mirror_settings_add_cpus(struct mirror_settings *settings, const void __user *user, u64 size,
			     struct perfmirror_refusal *refusal);
int mirror_attr_check_rest(struct perf_event_attr *rest, u32 event,
			   struct perfmirror_refusal *refusal);

#endif /* MIRROR_CONFIG_H */
