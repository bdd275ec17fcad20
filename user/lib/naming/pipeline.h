/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The way of a batch into one file: through the namer, then the compression, to the sink. */
#ifndef LIB_PIPELINE_H
#define LIB_PIPELINE_H

#include "file/write/deflater.h"
#include "naming/namer.h"

/* The caller zeroes it, and opens @sink. It may put names in @ids before the start. */
struct pipeline {
	struct sink sink;
	struct build_id_table ids;
	/* Either can be NULL. */
	struct namer *namer;
	struct deflater *deflater;
};

/* @naming is NULL for a file that needs no namer, and @level 0 for no compression. */
int perfmirror__pipeline_start(struct pipeline *pipeline, const struct namer_opts *naming,
			       int level);
/*
 * The arguments are as for perfmirror__namer_rewrite(). After a failure, @batch's size
 * is what has reached the file.
 */
int perfmirror__pipeline_append(struct pipeline *pipeline, struct batch *batch, bool caught_up);
/* Completes and closes the file. */
int perfmirror__pipeline_finish(struct pipeline *pipeline);
/* May be called at any time, and again. */
void perfmirror__pipeline_free(struct pipeline *pipeline);

#endif /* LIB_PIPELINE_H */
