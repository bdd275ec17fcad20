/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Prints a name that a watched task chose, without letting it control the terminal. */
#ifndef CLI_PRINT_NAME_H
#define CLI_PRINT_NAME_H

#include "common/cli.h"

void print_name(const char *name);

#endif /* CLI_PRINT_NAME_H */
