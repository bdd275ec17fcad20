/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Tries perfmirror_perf_event_open() on this process. */
#ifndef CLI_EVENT_TRIAL_H
#define CLI_EVENT_TRIAL_H

/* The function whose probe gives events their samples. */
#define SAMPLE_PROBE "perf_output_begin_forward"

/* Returns whether a page fault gave a sample, or a negative errno with the library's message. */
int event_takes_sample(void);

#endif /* CLI_EVENT_TRIAL_H */
