/* SPDX-License-Identifier: GPL-2.0-only */
/* What the kernel allows the current task to do with perf, as far as a module can tell. */
#ifndef MIRROR_POLICY_H
#define MIRROR_POLICY_H

#include "core/settings.h"

int mirror_policy_check_caller(void);
int mirror_policy_check_settings(const struct mirror_settings *settings,
				 struct perfmirror_refusal *refusal);
int mirror_policy_check_target(const struct mirror_settings *settings,
			       const struct perfmirror_target *target);
int mirror_policy_check_prototypes(void);
int mirror_policy_max_stack(void);
int mirror_policy_refuse_rings(unsigned long ring_size, struct perfmirror_refusal *refusal);

#endif /* MIRROR_POLICY_H */
