/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* As in perf, --no-X takes back an earlier --X, and --X an earlier --no-X. */
#ifndef CLI_NEGATIONS_H
#define CLI_NEGATIONS_H

#include "common/cli.h"

/* What getopt_long() returns for an option that add_negations() has made: this, plus its index. */
#define OPT_NEGATION_FIRST 2048

/* Each option has up to two: --no-X has --X and --no-no-X. */
#define NEGATIONS_PER_OPTION 2

struct negated_name {
	char text[40];
};

/* Adds those that @long_options lacks. @names has room for one name for each option. */
void add_negations(struct option *long_options, struct negated_name *names);
bool are_opposites(const char *name, const char *other);

#endif /* CLI_NEGATIONS_H */
