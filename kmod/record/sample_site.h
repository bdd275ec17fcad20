/* SPDX-License-Identifier: GPL-2.0-only */
/* The samples of a stream or an event that has prototypes. */
#ifndef MIRROR_SAMPLE_SITE_H
#define MIRROR_SAMPLE_SITE_H

#include "record/sample.h"
#include "record/site.h"

bool mirror_write_overflow_at_site(struct mirror_writer *writer, const struct mirror_sample *sample,
				   struct perf_event *counter);
bool mirror_write_taken_sample(struct mirror_writer *writer, const struct perfmirror_output *caller,
			       const struct mirror_event_settings *settings,
			       const struct perfmirror_sample *taken);

/* For an overflow of @counter. Returns false if the sample is lost or dropped. */
static __always_inline bool mirror_write_overflow(struct mirror_writer *writer,
						  const struct mirror_sample *sample,
						  struct perf_event *counter)
{
	if (mirror_has_prototypes(writer->stream))
		return mirror_write_overflow_at_site(writer, sample, counter);
	return mirror_write_sample(writer, sample);
}

#endif /* MIRROR_SAMPLE_SITE_H */
