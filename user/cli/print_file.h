/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Printing what mapping records tell of a file, on standard output. */
#ifndef CLI_PRINT_FILE_H
#define CLI_PRINT_FILE_H

#include "cli.h"

/* In quotes for JSON. Returns false if bytes had to be replaced. */
bool print_name(const char *name, enum perfmirror_format format);
void print_hex(const void *bytes, size_t size);
/* The members that dump has for a build id or an inode, each followed by a comma. */
void print_json_identity(const struct perfmirror_mmap_record *map);

#endif /* CLI_PRINT_FILE_H */
