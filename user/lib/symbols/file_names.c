// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The first file keeps the path. The others get other spellings of it, which perf can open too. */
#include <limits.h>
#include <stdio.h>

#include "base/search.h"
#include "symbols/file_names.h"

/* perf takes no name above PATH_MAX, and a spelling adds at most 64 bytes. */
#define MAX_PATH_LENGTH (PATH_MAX - 128)

/* No file has this id, so perf takes no symbols for a name that has it. */
static const struct perfmirror_build_id id_of_nothing = { 20, {}, "the file is replaced" };

struct file_version {
	/* The entry of the path as it was given. */
	const struct named_file *path;
	struct file_identity identity;
	struct named_file *file;
	struct file_version *next_stamped;
};

static int compare_versions(const void *a, const void *b)
{
	const struct file_version *left = a, *right = b;

	if (left->path != right->path)
		return left->path < right->path ? -1 : 1;
	return memcmp(&left->identity, &right->identity, sizeof(left->identity));
}

/* /a/b becomes /a/./b, /a/.//b, /a/././b, and so on: each bit of @number adds "/" or "./". */
static void respell(char name[PATH_MAX], const char *path, unsigned int number)
{
	const int length = (int)strnlen(path, MAX_PATH_LENGTH);
	const char *slash = memrchr(path, '/', length);
	int folder;

	if (!slash) {
		snprintf(name, PATH_MAX, "%.*s (%u)", length, path, number + 1);
		return;
	}
	folder = (int)(slash + 1 - path);
	name = stpcpy(mempcpy(name, path, folder), "./");
	for (; number > 1; number >>= 1)
		name = stpcpy(name, number & 1 ? "./" : "/");
	sprintf(name, "%.*s", length - folder, slash + 1);
}

/* An earlier run or the caller may have claimed a name, which then serves for the same id. */
static struct named_file *claim_name(struct build_id_table *ids, struct named_file *path,
				     const struct perfmirror_build_id *id)
{
	struct named_file *file = path;
	char name[PATH_MAX];

	while (file && (file->has_version || !same_build_id(&file->id, id))) {
		respell(name, path->name, ++path->nr_spellings);
		file = perfmirror__ids_claim(ids, name, id, false);
	}
	if (file)
		file->has_version = true;
	return file;
}

static void review(const struct file_version *version)
{
	if (!version->file->id.size &&
	    perfmirror__is_displaced(version->path->name, &version->identity.stamp))
		version->file->id = id_of_nothing;
}

const char *perfmirror__names_get(struct file_names *names, const char *path,
				  const struct file_identity *identity)
{
	struct named_file *first = perfmirror__ids_claim(names->ids, path, &identity->id, false);
	const struct file_version key = { .path = first, .identity = *identity };
	struct file_version *version;

	if (!first)
		return NULL;
	version = search_put(&names->versions, &key, compare_versions);
	if (!version)
		return NULL;
	if (version->file)
		return version->file->name;

	version->file = claim_name(names->ids, first, &identity->id);
	if (!version->file)
		return NULL;
	if (identity->stamp.ino) {
		version->next_stamped = names->stamped;
		names->stamped = version;
		review(version);
	}
	return version->file->name;
}

void perfmirror__names_review(const struct file_names *names)
{
	for (const struct file_version *version = names->stamped; version;
	     version = version->next_stamped)
		review(version);
}

void perfmirror__names_free(struct file_names *names)
{
	tdestroy(names->versions, free);
}
