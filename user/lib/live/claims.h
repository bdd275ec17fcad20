/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Sets what prototypes have claimed in a stream's attrs, by name. */
#ifndef LIB_LIVE_CLAIMS_H
#define LIB_LIVE_CLAIMS_H

#include "base/claims.h"

/* The kernel takes no attr that is longer than a page. */
#define MAX_ATTR_SIZE 4096

/* A stream's settings as the module and the file get them. @opts points to the rest. */
struct own_opts {
	struct perfmirror_stream_opts opts;
	const struct perfmirror_event *list[PERFMIRROR_MAX_EVENTS];
	struct perfmirror_event events[PERFMIRROR_MAX_EVENTS];
	/* The stream's, and then its events'. NULL for one whose size the module will refuse. */
	struct perf_event_attr *attrs[1 + PERFMIRROR_MAX_EVENTS];
	/* The prototypes that the caller's names and claims belong to. */
	const char *prototypes[PERFMIRROR_MAX_PROTOTYPES + 1];
	char names[PERFMIRROR_MAX_PROTOTYPES][PERFMIRROR_NAME_SIZE];
	__u64 attr_words[][MAX_ATTR_SIZE / sizeof(__u64)];
};

/* @given has passed perfmirror__copy_stream_opts(). The caller frees *@result, even on error. */
int perfmirror__own_opts_make(const struct perfmirror_stream_opts *given, struct own_opts **result);

#endif /* LIB_LIVE_CLAIMS_H */
