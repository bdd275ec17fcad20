/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What a module may offer, and whether it offers what a stream needs. */
#ifndef LIB_FEATURES_H
#define LIB_FEATURES_H

#include "base/base.h"

struct module_feature {
	/* Of &perfmirror_info.features. */
	__u64 bit;
	/* As "perfmirror list" prints it. */
	const char *name;
	/* For the message that it is missing; NULL if a stream's options cannot ask for it. */
	const char *what;
	/* An attr with only the bit that asks for it, if there is such a bit. */
	struct perf_event_attr *asked_by;
};

/* It ends with a row of zeros. */
extern const struct module_feature perfmirror__features[];

int perfmirror__check_support(const struct perfmirror_info *info,
			      const struct perfmirror_stream_opts *opts);

#endif /* LIB_FEATURES_H */
