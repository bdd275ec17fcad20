/* SPDX-License-Identifier: GPL-2.0-only */
/* PROTO_TYPE records, which tell readers how to read a prototype's fields. Preemption is off. */
#ifndef MIRROR_DESCRIBE_H
#define MIRROR_DESCRIBE_H

#include "core/prototype.h"
#include "record/writer.h"

bool mirror_describe_once(struct mirror_writer *writer, struct mirror_subscription *subscription,
			  const struct perfmirror_prototype *prototype);
bool mirror_describe_words(struct mirror_writer *writer);

#endif /* MIRROR_DESCRIBE_H */
