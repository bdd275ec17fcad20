// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps the earlier recordings as hard links, on a filesystem that has those. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "common/cli.h"
#include "record/spared_files.h"

#define SPARE_SUFFIX ".perfmirror-spare"

static struct spared_file {
	char path[PATH_MAX];
	char spare[PATH_MAX + sizeof(SPARE_SUFFIX)];
	bool was_missing;
	bool has_spare;
} files[2];

static void hold(struct spared_file *file, const char *output, const char *suffix)
{
	if (snprintf(file->path, sizeof(file->path), "%s%s", output, suffix) >= PATH_MAX)
		return;
	snprintf(file->spare, sizeof(file->spare), "%s" SPARE_SUFFIX, file->path);
	/* A run that was killed may have left one. */
	unlink(file->spare);
	file->has_spare = !link(file->path, file->spare);
	file->was_missing = !file->has_spare && errno == ENOENT;
}

void spared_files_hold(const char *output)
{
	hold(&files[0], output, "");
	hold(&files[1], output, ".old");
}

void spared_files_restore(void)
{
	/* If FILE has no spare, it lives on only as FILE.old. */
	if (!files[0].has_spare && !files[0].was_missing)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct spared_file *file = &files[i];

		if (file->was_missing)
			unlink(file->path);
		if (!file->has_spare || !rename(file->spare, file->path))
			continue;
		say("%s is kept as %s, since it cannot be renamed: %m", file->path, file->spare);
		file->has_spare = false;
	}
}

void spared_files_release(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct spared_file *file = &files[i];

		if (file->has_spare)
			unlink(file->spare);
		file->has_spare = false;
		file->was_missing = false;
	}
}
