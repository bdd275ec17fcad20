/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Prints a process's cgroup and mount namespace, for maps and shared. */
#ifndef CLI_CONTAINER_PRINT_H
#define CLI_CONTAINER_PRINT_H

#include <perfmirror/perfmirror.h>

static inline bool is_known_container(const struct perfmirror_process_container *container)
{
	return container->cgroup || container->mnt_ns;
}

/* Ends the line on standard output. */
void print_container(const struct perfmirror_process_container *container);
/* The members "cgroup", "cgroup_id" and "mnt_ns", each if it is known. */
char *json_container(char *out, const struct perfmirror_process_container *container);

#endif /* CLI_CONTAINER_PRINT_H */
