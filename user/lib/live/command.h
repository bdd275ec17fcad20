/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Finds the program of a command. */
#ifndef LIB_COMMAND_H
#define LIB_COMMAND_H

#include "base/base.h"

/* Searches PATH as a shell does. Returns 0, -ENOENT or -EACCES. */
int perfmirror__find_program(const char *name, char *path, size_t size);

#endif /* LIB_COMMAND_H */
