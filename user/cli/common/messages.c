// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Prints messages on standard error. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/cli.h"

#define ERASE_LINE "\r\033[K"

bool quiet;
const char *subcommand;
static bool status_shown;

/* One write, so that the command's own output cannot split the line. */
static void put_line(const char *format, va_list args, const char *end)
{
	char text[8192];

	vsnprintf(text, sizeof(text), format, args);
	fprintf(stderr, "%sperfmirror: %s%s", status_shown ? ERASE_LINE : "", text, end);
	status_shown = false;
}

void say(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(format, args, "\n");
	va_end(args);
}

void inform(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!quiet)
		put_line(format, args, "\n");
	va_end(args);
}

int failure(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(format, args, "\n");
	va_end(args);
	return EXIT_FAILURE;
}

void show_status(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(format, args, "\r");
	va_end(args);
	status_shown = true;
}

int usage_error(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put_line(format, args, "\n");
	va_end(args);
	fprintf(stderr, "Try 'perfmirror %s%s--help'.\n", subcommand ? subcommand : "",
		subcommand ? " " : "");
	return EXIT_USAGE;
}

int library_error(void)
{
	return failure("%s", perfmirror_last_error());
}

int out_of_memory(void)
{
	return failure("out of memory");
}

void say_skipped(__u64 count)
{
	if (count)
		say("skipped %llu record%s of a type that this version does not know", count,
		    plural(count));
}

int check_value(const char *option, const char *value, const char *problem)
{
	return problem ? usage_error("bad value '%s' for %s: %s", value, option, problem) : 0;
}

int finish_output(void)
{
	if (!fflush(stdout) && !ferror(stdout))
		return EXIT_SUCCESS;
	return failure("cannot write standard output: %m");
}
