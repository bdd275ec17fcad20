/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the recorder needs to add a run to an existing file. */
#ifndef LIB_APPEND_H
#define LIB_APPEND_H

#include "file/sink.h"

int perfmirror__append_begin(struct perfmirror_append *append, struct sink *sink,
			     const struct recording_info *facts, struct io_loop *loop);

#endif /* LIB_APPEND_H */
