/* SPDX-License-Identifier: GPL-2.0-only */
/* The encoders of prototypes' records. Preemption is off. */
#ifndef MIRROR_PROTO_WRITE_H
#define MIRROR_PROTO_WRITE_H

#include "record/callback.h"
#include "record/writer.h"

int mirror_proto_size(const struct perfmirror_prototype *prototype,
		      const struct perfmirror_value *values, unsigned int nr_values);
void mirror_open_writer_for(struct mirror_writer *writer, const struct perfmirror_output *out);
void mirror_write_proto(const struct perfmirror_output *out, const struct perfmirror_value *values,
			unsigned int size);

#endif /* MIRROR_PROTO_WRITE_H */
