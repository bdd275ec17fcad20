// SPDX-License-Identifier: GPL-2.0-only
#include "sysctl.h"
#include "system.h"

struct saved_sysctl {
	const char *path;
	long value;
	pid_t owner;
};

void sysctl_set(const char *path, long value)
{
	write_text(path, format("%ld", value));
}

static void restore(int status, void *arg)
{
	struct saved_sysctl *saved = arg;

	(void)status;
	/* Children inherit the handler. */
	if (saved->owner == getpid())
		sysctl_set(saved->path, saved->value);
	free(saved);
}

void sysctl_restore_at_exit(const char *path)
{
	struct saved_sysctl *saved = malloc(sizeof(*saved));

	require(saved);
	*saved = (struct saved_sysctl){ path, read_number(path), getpid() };
	require(!on_exit(restore, saved));
}

void let_cap_perfmon_suffice(void)
{
	sysctl_restore_at_exit(PARANOID);
	sysctl_set(PARANOID, 2);
}
