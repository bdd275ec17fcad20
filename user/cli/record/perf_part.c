// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Names, examines, renames and removes the parts of a recording through perf. */
#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/perf_data.h"
#include "record/perf_part.h"

int name_parts(struct part_names *parts, const char *output)
{
	if (snprintf(parts->perf, PATH_MAX, "%s.perf-part", output) >= PATH_MAX ||
	    snprintf(parts->mirror, PATH_MAX, "%s.mirror-part", output) >= PATH_MAX)
		return usage_error("the output's name is too long");
	if (access(parts->perf, F_OK) && access(parts->mirror, F_OK))
		return 0;
	return failure("%s or %s is from a recording that is under way or was killed; "
		       "save it with 'perfmirror merge', or remove both",
		       parts->perf, parts->mirror);
}

static int remove_if_perfs(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	static const char names[] = "@(data?(.+([0-9]))|kcore_dir*|kcore|kallsyms|modules)";

	(void)status;
	(void)kind;
	return place->level && fnmatch(names, path + place->base, FNM_EXTMATCH) ? 0 : remove(path);
}

/* A folder stays if it has anything that perf would not have put there. */
static void remove_recording(const char *path)
{
	nftw(path, remove_if_perfs, 2, FTW_DEPTH | FTW_PHYS);
}

void remove_parts(const struct part_names *parts)
{
	remove_recording(parts->perf);
	unlink(parts->mirror);
}

/* The size of the data is the last thing that perf writes. */
bool perf_part_is_finished(const char *path)
{
	const int place = open(path, O_RDONLY | O_CLOEXEC);
	const int inner = place < 0 ? -1 : openat(place, "data", O_RDONLY | O_CLOEXEC);
	struct file_header header;
	bool finished;

	if (place < 0)
		return false;
	finished = read(inner < 0 ? place : inner, &header, sizeof(header)) == sizeof(header) &&
		   header.data.size;
	if (inner >= 0)
		close(inner);
	close(place);
	return finished;
}

bool perf_part_has_samples(const char *path)
{
	const struct perfmirror_reader_opts opts = { .size = sizeof(opts), .path = path };
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;
	bool found = false;
	int step;

	if (perfmirror_reader_open(&opts, &reader))
		return false;
	while (!found && (step = perfmirror_reader_next(reader, &record)) > 0)
		found = step == PERFMIRROR_STEP_RECORD && record->type == PERF_RECORD_SAMPLE;
	perfmirror_reader_close(reader);
	return found;
}

__u64 perf_part_size(const char *path)
{
	DIR *folder = opendir(path);
	struct stat status;
	__u64 size = 0;

	if (!folder)
		return stat(path, &status) ? 0 : status.st_size;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (!fstatat(dirfd(folder), entry->d_name, &status, 0) && S_ISREG(status.st_mode))
			size += status.st_size;
	}
	closedir(folder);
	return size;
}

int perf_part_publish(const char *path, const char *output)
{
	char old[PATH_MAX + sizeof(".old")];
	struct stat status;
	const bool exists = !lstat(output, &status);

	snprintf(old, sizeof(old), "%s.old", output);
	if (exists && !status.st_size && S_ISREG(status.st_mode)) {
		unlink(output);
	} else if (exists) {
		remove_recording(old);
		if (rename(output, old))
			return failure("cannot keep %s as %s: %m; the recording is in %s", output,
				       old, path);
	}
	if (!rename(path, output))
		return 0;
	return failure("cannot rename %s to %s: %m", path, output);
}
