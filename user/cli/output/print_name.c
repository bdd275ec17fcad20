// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Escapes a name, and prints it on standard output. */
#include <stdio.h>
#include <stdlib.h>

#include "output/print_name.h"

void print_name(const char *name)
{
	char *text;

	if (perfmirror_escape(name, PERFMIRROR_FORMAT_TEXT, &text) < 0)
		exit(library_error());
	fputs(text, stdout);
	free(text);
}
