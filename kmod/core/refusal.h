/* SPDX-License-Identifier: GPL-2.0-only */
/* Says why a configuration is refused, which an errno alone cannot. */
#ifndef MIRROR_REFUSAL_H
#define MIRROR_REFUSAL_H

#include <linux/perfmirror.h>

__printf(4, 5) void mirror_refusal_set(struct perfmirror_refusal *refusal, u32 event,
				       const char *field, const char *format, ...);

/* Evaluates to @err. @refusal may be NULL. The message reads on from the field's name. */
#define mirror_refuse(err, refusal, event, field, ...) \
	(mirror_refusal_set(refusal, event, field, __VA_ARGS__), (err))

#endif /* MIRROR_REFUSAL_H */
