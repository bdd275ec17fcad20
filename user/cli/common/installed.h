/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The files that come with the tool. */
#ifndef CLI_INSTALLED_H
#define CLI_INSTALLED_H

#include <limits.h>

#include "common/cli.h"

/* Finds @name beside the tool or in ../@folder/perfmirror. Returns false after a message. */
bool find_installed(const char *folder, const char *name, char found[PATH_MAX]);

#endif /* CLI_INSTALLED_H */
