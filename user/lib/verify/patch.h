/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The attrs that ask both the module and a patched kernel for what a prototype does. */
#ifndef PERFMIRROR_VERIFY_PATCH_H
#define PERFMIRROR_VERIFY_PATCH_H

#include "base/claims.h"

struct patch_attrs {
	union long_attr side_band, samples;
	bool has_samples;
	/* NULL, or a raw type that the stream is to turn on by its name. */
	const char *raw_type;
	/* For a message, what the kernel must know; empty if it is nothing new. */
	char asked_for[64];
};

/* @attrs->side_band is set. @names is what "record --proto" would take, and must outlive @attrs. */
int perfmirror__ask_for_patch(struct patch_attrs *attrs, const char *names);

#endif
