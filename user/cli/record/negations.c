// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Makes the negated form of each long option. */
#include <stdio.h>
#include <string.h>

#include "record/negations.h"

#define PREFIX "no-"

static const char *without_prefix(const char *name)
{
	return strncmp(name, PREFIX, strlen(PREFIX)) ? NULL : name + strlen(PREFIX);
}

static bool negates(const char *name, const char *other)
{
	const char *rest = without_prefix(name);

	return rest && !strcmp(rest, other);
}

bool are_opposites(const char *name, const char *other)
{
	return negates(name, other) || negates(other, name);
}

static void add_if_new(struct option *long_options, const char *name)
{
	int i;

	for (i = 0; long_options[i].name; i++) {
		if (!strcmp(long_options[i].name, name))
			return;
	}
	long_options[i] = (struct option){ name, no_argument, NULL, OPT_NEGATION_FIRST + i };
}

void add_negations(struct option *long_options, struct negated_name *names)
{
	for (size_t i = 0; long_options[i].name && long_options[i].val < OPT_NEGATION_FIRST; i++) {
		const char *name = long_options[i].name;

		snprintf(names[i].text, sizeof(names[i].text), PREFIX "%s", name);
		add_if_new(long_options, names[i].text);
		if (without_prefix(name))
			add_if_new(long_options, without_prefix(name));
	}
}
