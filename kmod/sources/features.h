/* SPDX-License-Identifier: GPL-2.0-only */
/* The module's features, and the probes that each needs. */
#ifndef MIRROR_FEATURES_H
#define MIRROR_FEATURES_H

#include "core/settings.h"

u64 mirror_features(void);
u64 mirror_known_flags(void);
const char *mirror_attr_field_not_offered(const struct perf_event_attr *attr);
unsigned long mirror_probes_for(const struct mirror_settings *settings);

#endif /* MIRROR_FEATURES_H */
