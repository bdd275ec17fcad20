// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Offers the printer's escaping to programs that print names themselves. */
#include "print/format.h"

#define LONGEST_ESCAPE "\\ufffd"

int perfmirror_escape(const char *name, enum perfmirror_format format, char **text)
{
	bool lossless = true;

	*text = NULL;
	if (format != PERFMIRROR_FORMAT_TEXT && format != PERFMIRROR_FORMAT_JSON)
		return fail_with(EINVAL, "%d is not an enum perfmirror_format", format);
	*text = calloc(strlen(name) + 1, strlen(LONGEST_ESCAPE));
	if (!*text)
		return fail_no_memory();
	if (format == PERFMIRROR_FORMAT_JSON)
		perfmirror__put_json_escaped(*text, name, &lossless);
	else
		perfmirror__put_escaped(*text, name);
	return !lossless;
}
