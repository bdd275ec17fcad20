// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Fills in a finding. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <perfmirror/perfmirror.h>

#include "doctor/finding.h"

bool conclude(struct finding *finding, enum verdict verdict, const char *format, ...)
{
	va_list args;

	*finding = (struct finding){ .verdict = verdict };
	va_start(args, format);
	vsnprintf(finding->detail, sizeof(finding->detail), format, args);
	va_end(args);
	return false;
}

void advise(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(finding->remedy, sizeof(finding->remedy), format, args);
	va_end(args);
}

/* The library's messages give the cause, and then any remedy after a semicolon. */
bool conclude_from_library(struct finding *finding, enum verdict verdict)
{
	const char *message = perfmirror_last_error();
	const int length = strcspn(message, ";");

	conclude(finding, verdict, "%.*s", length, message);
	advise(finding, "%s", message + length + strspn(message + length, "; "));
	return false;
}

bool blame_probe(struct finding *finding, const char *evidence)
{
	conclude(finding, BROKEN, "%s", evidence);
	finding->blames_probe = true;
	advise(finding, "the compiler may have inlined or split it (look for .part, .isra or "
			".constprop in /proc/kallsyms): build the kernel without LTO, or with "
			"the function marked noinline, and report this output");
	return false;
}

bool blame_module(struct finding *finding, const char *format, ...)
{
	va_list args;

	*finding = (struct finding){ .verdict = BROKEN };
	va_start(args, format);
	vsnprintf(finding->detail, sizeof(finding->detail), format, args);
	va_end(args);
	advise(finding, "build the module again for this very kernel; if that does not help, "
			"report this output");
	return false;
}
