/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* How maps and shared name a file, and a process's cgroup and mount namespace. */
#ifndef CLI_NAME_PRINT_H
#define CLI_NAME_PRINT_H

#include "common/cli.h"

static inline bool is_known_container(const struct perfmirror_process_container *container)
{
	return container->cgroup || container->mnt_ns;
}

/* Prints a name that a watched task chose, without letting it control the terminal. */
void print_name(const char *name);
/* Ends the line on standard output. */
void print_container(const struct perfmirror_process_container *container);
/* The members "cgroup", "cgroup_id" and "mnt_ns", each if it is known. */
char *json_container(char *out, const struct perfmirror_process_container *container);

#endif /* CLI_NAME_PRINT_H */
