// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Copies and checks a caller's stream options, to open a stream or to append to a file. */
#include "base/base.h"

int perfmirror__copy_stream_opts(struct perfmirror_stream_opts *ours,
				 const struct perfmirror_stream_opts *theirs)
{
	struct perfmirror_event event;
	int err = copy_opts(ours, theirs, perfmirror_stream_opts, io);

	if (err)
		return err;
	if (!ours->attr)
		return fail_with(EINVAL, "a stream needs an attr");
	if (ours->io > PERFMIRROR_IO_POLL)
		return fail_with(EINVAL, "%u is not an enum perfmirror_io", ours->io);
	if (ours->nr_events > PERFMIRROR_MAX_EVENTS || (ours->nr_events && !ours->events))
		return fail_with(EINVAL, "a stream takes a list of at most %d events",
				 PERFMIRROR_MAX_EVENTS);
	for (size_t i = 0; i < ours->nr_events && !err; i++) {
		err = copy_opts(&event, ours->events[i], perfmirror_event, flags);
		if (!err && !event.attr)
			err = fail_with(EINVAL, "an event lacks its attr");
	}
	return err;
}
