/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What the shim tells "perfmirror run", from any of the command's processes. */
#ifndef CLI_SHIM_REPORTS_H
#define CLI_SHIM_REPORTS_H

#include "common/cli.h"

struct shim_reports {
	int socket;
	bool any_call;
	/* A tree of the refusals that have been printed. */
	void *said;
};

/* Puts the socket's name in the environment. Returns 0, or an exit status after a message. */
int shim_reports_open(struct shim_reports *reports);
/* Prints those that have come, and are new. */
void shim_reports_read(struct shim_reports *reports);
void shim_reports_close(struct shim_reports *reports);

#endif /* CLI_SHIM_REPORTS_H */
