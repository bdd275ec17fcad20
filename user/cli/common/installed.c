// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds the files that come with the tool. */
#include <libgen.h>
#include <stdio.h>

#include "common/cli.h"

bool find_installed(const char *folder, const char *name, char found[PATH_MAX])
{
	char tool[PATH_MAX], path[2 * PATH_MAX];
	const char *beside = realpath("/proc/self/exe", tool) ? dirname(tool) : ".";

	snprintf(path, sizeof(path), "%s/%s", beside, name);
	if (realpath(path, found))
		return true;
	snprintf(path, sizeof(path), "%s/../%s/perfmirror/%s", beside, folder, name);
	if (realpath(path, found))
		return true;
	say("%s is missing; install perfmirror with 'make install', "
	    "or run the tool in a checkout's build folder",
	    path);
	return false;
}
