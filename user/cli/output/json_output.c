// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The buffer between the JSON writer and standard output. */
#include <stdio.h>

#include "output/json_output.h"

static char buffer[MAX_LINE_SIZE];

char *json_output_begin(void)
{
	return json_begin_object(buffer, NULL);
}

/* The last byte stays in the buffer, since it may be a comma that the writer will remove. */
char *json_output_flush(char *out)
{
	fwrite(buffer, 1, out - 1 - buffer, stdout);
	return put_char(buffer, out[-1]);
}

void json_output_end(char *out)
{
	out = json_end_line(json_end_object(out));
	fwrite(buffer, 1, out - buffer, stdout);
}
