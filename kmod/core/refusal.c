// SPDX-License-Identifier: GPL-2.0-only
/* Fills in a refusal. */
#include <linux/kernel.h>
#include <linux/string.h>

#include "core/refusal.h"

void mirror_refusal_set(struct perfmirror_refusal *refusal, u32 event, const char *field,
			const char *format, ...)
{
	va_list args;

	if (!refusal)
		return;

	refusal->event = event;
	strscpy(refusal->field, field, sizeof(refusal->field));
	va_start(args, format);
	vsnprintf(refusal->message, sizeof(refusal->message), format, args);
	va_end(args);
}
