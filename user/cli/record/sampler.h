/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Who takes the samples of a recording: the module, or the installed perf record. */
#ifndef CLI_SAMPLER_H
#define CLI_SAMPLER_H

#include "record/options.h"

struct sampler_choice {
	bool is_perf;
	/* Then the option that needs perf, as it could be typed; and maybe why. */
	char option[256];
	char why[256];
	/* What perf records cannot be merged, so it also writes the side-band. */
	bool perf_is_alone;
	/* It is not even to write a file, as with --dry-run. */
	bool records_nothing;
};

/* These return an exit status. The first returns 0 unless it has printed a message. */
int choose_sampler(struct sampler_choice *choice);
int record_through_perf(const struct sampler_choice *choice);
int record_with_perf_alone(bool records_nothing);

#endif /* CLI_SAMPLER_H */
