/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Opening the output replaces FILE and FILE.old, and only afterwards does it show whether
 * the command can start. Until then, each of the two has a second name.
 */
#ifndef CLI_SPARED_FILES_H
#define CLI_SPARED_FILES_H

#include <limits.h>
#include <stdbool.h>

#define SPARE_SUFFIX ".perfmirror-spare"

struct spared_file {
	char path[PATH_MAX];
	char spare[PATH_MAX + sizeof(SPARE_SUFFIX)];
	bool was_missing;
	bool has_spare;
};

/* One that is zeroed spares nothing. */
struct spared_files {
	struct spared_file at[2];
};

void spared_files_hold(struct spared_files *files, const char *output);
/* Leaves both as they were. */
void spared_files_restore(struct spared_files *files);
/* Lets the change stand. May be called again, and after a restore. */
void spared_files_release(struct spared_files *files);

#endif /* CLI_SPARED_FILES_H */
