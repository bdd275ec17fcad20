/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoders of prototypes' records. Preemption is off. */
#ifndef MIRROR_PROTO_WRITE_H
#define MIRROR_PROTO_WRITE_H

#include "record/callback.h"

/* Returns @err. */
__printf(3, 4) int mirror_note_mistake(int err, const struct perfmirror_prototype *prototype,
				       const char *format, ...);

int mirror_proto_size(const struct perfmirror_prototype *prototype,
		      const struct perfmirror_value *values, unsigned int nr_values);
bool mirror_describe_once(struct mirror_writer *writer, struct mirror_subscription *subscription,
			  const struct perfmirror_prototype *prototype);
void mirror_write_proto(const struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int size);

#endif /* MIRROR_PROTO_WRITE_H */
