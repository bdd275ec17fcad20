/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A file that another run is to be added to. */
#ifndef PMI_APPEND_H
#define PMI_APPEND_H

#include "sink.h"

int pmi_append_begin(struct perfmirror_append *append, struct sink *sink,
		     const struct recording_facts *facts, struct io_loop *loop);

#endif /* PMI_APPEND_H */
