// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A copy lies at NAME/ID/KIND in the cache. perf finds that folder through a symbolic link in
 * .build-id, which has a folder for the id's first two digits.
 */
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "io/replacement.h"
#include "symbols/build_id_cache.h"
#include "symbols/perf_config.h"
#include "symbols/sdt_probes.h"

/* A link changes if the file is overwritten in its place, so smaller files are copied. */
#define MIN_LINKED_SIZE (32 << 20)

int perfmirror__cache_init(struct build_id_cache *cache)
{
	const char *home = getenv("HOME");

	*cache = (struct build_id_cache){};
	if (is_setuid())
		return EPERM;
	perfmirror__perf_config("buildid.dir", cache->folder);
	if (!strcmp(cache->folder, "/dev/null"))
		cache->folder[0] = '\0';
	else if (!cache->folder[0])
		snprintf(cache->folder, sizeof(cache->folder), "%s/.debug", home ?: ".");
	return 0;
}

/* Writes a path in the cache to @path, which has PATH_MAX bytes. */
static int __attribute__((format(printf, 3, 4)))
in_cache(const struct build_id_cache *cache, char *path, const char *format, ...)
{
	size_t length = snprintf(path, PATH_MAX, "%s/", cache->folder);
	va_list args;

	if (length >= PATH_MAX)
		return ENAMETOOLONG;
	va_start(args, format);
	length += vsnprintf(path + length, PATH_MAX - length, format, args);
	va_end(args);
	return length < PATH_MAX ? 0 : ENAMETOOLONG;
}

static int through_link(const struct build_id_cache *cache, char *path,
			const struct perfmirror_build_id *id, const char *kind)
{
	const struct build_id_text hex = perfmirror__build_id_text(id);

	return in_cache(cache, path, ".build-id/%.2s/%s/%s", hex.text, hex.text + 2, kind);
}

bool perfmirror__cache_has(const struct build_id_cache *cache, const struct perfmirror_build_id *id,
			   const char *kind)
{
	char path[PATH_MAX];

	return !through_link(cache, path, id, kind) && !access(path, F_OK);
}

/* Returns why the last of them could not be made. */
static int make_parents(char *path)
{
	int err = 0;

	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (!mkdir(path, 0755) || errno == EEXIST)
			err = 0;
		else if (!err || errno != ENOENT)
			err = errno;
		*slash = '/';
	}
	return err;
}

static bool is_within_limits(const struct build_id_cache *cache, __u64 size, __u64 more)
{
	return size + more <= MAX_CACHED_FILE && cache->copied + more <= MAX_CACHED_TOTAL;
}

/* A file of /proc has a @size of 0. Returns ESTALE if another has changed its size meanwhile. */
static int copy_contents(struct build_id_cache *cache, int from, int to, __u64 size)
{
	char buffer[64 << 10];
	struct statvfs disk;
	__u64 done = 0;
	ssize_t count;
	int err;

	if (!is_within_limits(cache, 0, size))
		return EFBIG;
	/* The recording may be on this disk, and a copy that cannot fit would fill it for nothing. */
	if (!fstatvfs(to, &disk) && disk.f_blocks && size > disk.f_bavail * disk.f_frsize)
		return ENOSPC;
	while ((count = TEMP_FAILURE_RETRY(pread(from, buffer, sizeof(buffer), (off_t)done))) > 0) {
		if (!is_within_limits(cache, done, count))
			return EFBIG;
		err = perfmirror__write_all(to, buffer, count);
		if (err)
			return -err;
		done += count;
		cache->copied += count;
	}
	if (count)
		return errno;
	return size && done != size ? ESTALE : 0;
}

/* A compressed module and the kernel's symbols are not ELF, and cannot be checked. */
static bool is_another_file(int fd, const struct perfmirror_build_id *id)
{
	struct perfmirror_build_id own = {};

	return perfmirror__examine_elf(fd, &own) != NOT_ELF && !same_build_id(&own, id);
}

/* Puts @file in its place, unless writing it has failed with @err. */
static int finish_file(struct replacement *file, int err)
{
	if (!err)
		err = -perfmirror__replacement_commit(file);
	if (err)
		perfmirror__replacement_discard(file);
	else
		close(file->fd);
	return err;
}

static int copy_or_link(struct build_id_cache *cache, int fd, const char *path,
			const struct perfmirror_build_id *id)
{
	struct replacement copy;
	struct stat status;
	int err;

	if (fstat(fd, &status))
		return errno;
	if (status.st_size > MIN_LINKED_SIZE && !is_another_file(fd, id) &&
	    !linkat(AT_FDCWD, link_to(fd).path, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
		return 0;
	err = -perfmirror__replacement_open(&copy, path, false);
	if (err)
		return err;
	err = copy_contents(cache, fd, copy.fd, status.st_size);
	if (!err && is_another_file(copy.fd, id))
		err = ESTALE;
	return finish_file(&copy, err);
}

static int add_folder(const struct build_id_cache *cache, const struct perfmirror_build_id *id,
		      const char *name)
{
	const struct build_id_text hex = perfmirror__build_id_text(id);
	char path[PATH_MAX], target[PATH_MAX + sizeof(hex)];
	int err;

	/* The name is from a record, and must not lead out of the cache. */
	name += strspn(name, "/");
	if (strstr(name, "..") || strlen(name) > PATH_MAX / 2)
		name = "[other]";
	err = in_cache(cache, path, "%s/%s/", name, hex.text);
	if (!err)
		err = make_parents(path);
	if (!err)
		err = in_cache(cache, path, ".build-id/%.2s/%s", hex.text, hex.text + 2);
	if (!err)
		err = make_parents(path);
	if (err)
		return err;

	snprintf(target, sizeof(target), "../../%s/%s", name, hex.text);
	/* An older link leads to no folder. */
	unlink(path);
	return symlink(target, path) && errno != EEXIST ? errno : 0;
}

static int write_text(struct build_id_cache *cache, const char *path, const char *text, size_t size)
{
	struct replacement file;
	int err;

	if (!is_within_limits(cache, 0, size))
		return EFBIG;
	err = -perfmirror__replacement_open(&file, path, false);
	if (err)
		return err;
	cache->copied += size;
	return finish_file(&file, -perfmirror__write_all(file.fd, text, size));
}

/* Reads the copy at @copy_path, whose id has been checked. */
static int add_probes(struct build_id_cache *cache, const struct perfmirror_build_id *id,
		      const char *name, const char *copy_path)
{
	char path[PATH_MAX], *text = NULL;
	int fd, err = through_link(cache, path, id, CACHED_PROBES);
	size_t size;
	FILE *out;

	/* "perf probe --cache" keeps the user's own probes there too. */
	if (err || !access(path, F_OK))
		return err;
	out = open_memstream(&text, &size);
	if (!out)
		return ENOMEM;
	fd = open(copy_path, O_RDONLY | O_CLOEXEC);
	err = fd < 0 ? errno : perfmirror__print_sdt_probes(out, fd, name);
	if (fd >= 0)
		close(fd);
	if (ferror(out))
		err = ENOMEM;
	if (fclose(out) || !text)
		err = ENOMEM;
	if (!err)
		err = write_text(cache, path, text, size);
	free(text);
	return err;
}

int perfmirror__cache_add(struct build_id_cache *cache, const struct perfmirror_build_id *id,
			  const char *kind, const char *name, int fd)
{
	const bool has_folder = perfmirror__cache_has(cache, id, ".");
	char path[PATH_MAX];
	int err = through_link(cache, path, id, kind);

	if (!err && !has_folder)
		err = add_folder(cache, id, name);
	if (err)
		return err;
	err = copy_or_link(cache, fd, path, id);
	if (!err && (!strcmp(kind, CACHED_ELF) || !strcmp(kind, CACHED_VDSO)))
		return add_probes(cache, id, name, path);
	/* perf takes a link for a sign that the file is there. */
	if (err && !has_folder && !through_link(cache, path, id, "")) {
		*strrchr(path, '/') = '\0';
		unlink(path);
	}
	/* The file that was wanted has gone, which is no fault of the cache. */
	return err == ESTALE ? 0 : err;
}
