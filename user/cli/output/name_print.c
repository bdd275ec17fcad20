// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Prints the names of files and containers on standard output, and gives a container as JSON. */
#include <stdio.h>

#include "output/name_print.h"
#include "print/json.h"

void print_name(const char *name)
{
	char *text;

	if (perfmirror_escape(name, PERFMIRROR_FORMAT_TEXT, &text) < 0)
		exit(library_error());
	fputs(text, stdout);
	free(text);
}

void print_container(const struct perfmirror_process_container *container)
{
	if (container->mnt_ns)
		printf("mnt:[%llu]%s", container->mnt_ns, container->cgroup ? ", " : "");
	if (container->cgroup_path) {
		printf("cgroup ");
		print_name(container->cgroup_path);
	} else if (container->cgroup) {
		printf("cgroup with id %llu", container->cgroup);
	}
	puts(is_known_container(container) ? "" : "not known");
}

char *json_container(char *out, const struct perfmirror_process_container *container)
{
	if (container->cgroup_path)
		out = json_string(out, "cgroup", container->cgroup_path);
	return perfmirror__json_container(out, container->cgroup, container->mnt_ns);
}
