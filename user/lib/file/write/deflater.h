/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Packs records into COMPRESSED records, as perf record -z does. */
#ifndef LIB_DEFLATER_H
#define LIB_DEFLATER_H

#include "io/io_loop.h"

struct deflater;

int perfmirror__deflater_open(int level, struct deflater **deflater);
/* Replaces @batch with its packed form, which is valid until the next call. */
int perfmirror__deflate(struct deflater *deflater, struct batch *batch);
void perfmirror__deflater_close(struct deflater *deflater);

#endif /* LIB_DEFLATER_H */
