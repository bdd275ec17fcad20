/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the subcommands share. */
#ifndef CLI_H
#define CLI_H

#include <limits.h>

#include "base/base.h"

#define DEFAULT_FILE "perf.data"

/* The exit statuses other than 0 and 1, with the meanings that shells give them. */
enum exit_status {
	EXIT_USAGE = 2,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
	EXIT_SIGNAL_BASE = 128,
};

/* -q: only errors are printed. */
extern bool quiet;
/* The one whose help a usage error points to, or NULL. */
extern const char *subcommand;

/* These print a line on standard error. Those that return an int return the exit status. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Says nothing with -q. */
void inform(const char *format, ...) __attribute__((format(printf, 1, 2)));
int failure(const char *format, ...) __attribute__((format(printf, 1, 2)));
int usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
int library_error(void);
int out_of_memory(void);
/* Reports a bad value for @option. If @problem is NULL, it prints nothing and returns 0. */
int check_value(const char *option, const char *value, const char *problem);
int finish_output(void);
void say_skipped(__u64 count);

/* Prints a progress line, which the next message overwrites. */
void show_status(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Finds @name beside the tool or in ../@folder/perfmirror. Returns false after a message. */
bool find_installed(const char *folder, const char *name, char found[PATH_MAX]);

static inline const char *plural(__u64 count)
{
	return count == 1 ? "" : "s";
}

#endif /* CLI_H */
