/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* A file that another run is to be added to. */
#ifndef LIB_APPEND_H
#define LIB_APPEND_H

#include "file/sink.h"

int perfmirror__append_begin(struct perfmirror_append *append, struct sink *sink,
			     const struct recording_facts *facts, struct io_loop *loop);

#endif /* LIB_APPEND_H */
