/* SPDX-License-Identifier: GPL-2.0-only */
/* Calls a type's callback for each stream that watches a task. */
#ifndef MIRROR_PROTO_DELIVER_H
#define MIRROR_PROTO_DELIVER_H

#include "core/prototype.h"

void mirror_deliver(const struct perfmirror_prototype *prototype, struct task_struct *task,
		    const void *arguments);

#endif /* MIRROR_PROTO_DELIVER_H */
