/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* getopt_long(), with our messages and with optional values that are words of their own. */
#ifndef CLI_NEXT_OPTION_H
#define CLI_NEXT_OPTION_H

#include <getopt.h>

/* @letters starts with "+:" or "-:". Returns '?' after a message. */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
/* Reports @word, in a subcommand that takes only options. Returns the exit status. */
int unexpected_operand(const char *word, const char *advice);

#endif /* CLI_NEXT_OPTION_H */
