/* SPDX-License-Identifier: GPL-2.0-only */
/* Random events for the streams of the stress test. */
#ifndef SELFTESTS_SAMPLE_STORM_H
#define SELFTESTS_SAMPLE_STORM_H

#include <stdint.h>

#include "stream.h"

/* As try_configure(), with @stream's attr. A breakpoint is on @word, which the storms write. */
int sample_storm_configure(struct stream *stream, struct perfmirror_config config, uint64_t *seed,
			   const long *word);
/* The kernel patches its code at the first and last of each, and QEMU can then run stale code. */
void sample_storm_hold_events(void);

#endif
