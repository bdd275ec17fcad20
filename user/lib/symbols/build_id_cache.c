// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A copy lies at NAME/ID/KIND in the cache. perf finds that folder through a symbolic link in
 * .build-id, which has a folder for the id's first two digits.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "io/replacement.h"
#include "symbols/build_id_cache.h"
#include "symbols/perf_config.h"
#include "symbols/sdt_probes.h"

/* A link changes if the file is overwritten in its place, so smaller files are copied. */
#define MIN_LINKED_SIZE (32 << 20)

/* It has room for more than the kernel takes, so a path that is too long fails there. */
struct cache_path {
	char text[2 * PATH_MAX];
};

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

/* Without a @kind, it is the link itself. */
static struct cache_path through_link(const struct build_id_cache *cache,
				      const struct perfmirror_build_id *id, const char *kind)
{
	const struct build_id_text hex = perfmirror__build_id_text(id);
	struct cache_path path;

	snprintf(path.text, sizeof(path.text), "%s/.build-id/%.2s/%s%s%s", cache->folder, hex.text,
		 hex.text + 2, kind ? "/" : "", kind ? kind : "");
	return path;
}

bool perfmirror__cache_has(const struct build_id_cache *cache, const struct perfmirror_build_id *id,
			   const char *kind)
{
	return !access(through_link(cache, id, kind).text, F_OK);
}

static bool is_within_limits(const struct build_id_cache *cache, __u64 size, __u64 more)
{
	return size + more <= MAX_CACHED_FILE && cache->copied + more <= MAX_CACHED_TOTAL;
}

/* A file of /proc has a @size of 0. Returns -ESTALE if another has changed its size meanwhile. */
static int copy_contents(struct build_id_cache *cache, int from, int to, __u64 size)
{
	char buffer[64 << 10];
	struct statvfs disk;
	__u64 done = 0;
	ssize_t count;
	int err;

	if (!is_within_limits(cache, 0, size))
		return -EFBIG;
	/* The recording may be on this disk, and a copy that cannot fit would fill it for nothing. */
	if (!fstatvfs(to, &disk) && disk.f_blocks && size > disk.f_bavail * disk.f_frsize)
		return -ENOSPC;
	while ((count = TEMP_FAILURE_RETRY(pread(from, buffer, sizeof(buffer), (off_t)done))) > 0) {
		if (!is_within_limits(cache, done, count))
			return -EFBIG;
		err = perfmirror__write_all(to, buffer, count);
		if (err)
			return err;
		done += count;
		cache->copied += count;
	}
	if (count)
		return -errno;
	return size && done != size ? -ESTALE : 0;
}

/* A compressed module and the kernel's symbols are not ELF, and cannot be checked. */
static bool is_another_file(int fd, const struct perfmirror_build_id *id)
{
	struct perfmirror_build_id own = {};

	return perfmirror__examine_elf(fd, &own) != NOT_ELF && !same_build_id(&own, id);
}

static int copy_or_link(struct build_id_cache *cache, const struct perfmirror_build_id *id,
			const char *kind, int fd)
{
	const struct cache_path path = through_link(cache, id, kind);
	struct replacement copy;
	struct stat status;
	int err;

	if (fstat(fd, &status))
		return -errno;
	if (status.st_size > MIN_LINKED_SIZE && !is_another_file(fd, id) &&
	    !linkat(AT_FDCWD, link_to(fd).path, AT_FDCWD, path.text, AT_SYMLINK_FOLLOW))
		return 0;
	err = perfmirror__replacement_open(&copy, path.text, false);
	if (!err)
		err = copy_contents(cache, fd, copy.fd, status.st_size);
	if (!err && is_another_file(copy.fd, id))
		err = -ESTALE;
	return perfmirror__replacement_finish(&copy, err);
}

static int add_folder(const struct build_id_cache *cache, const struct perfmirror_build_id *id,
		      const char *name)
{
	const struct build_id_text hex = perfmirror__build_id_text(id);
	const struct cache_path link = through_link(cache, id, NULL);
	struct cache_path folder;
	int err;

	/* The name is from a record, and must not lead out of the cache. */
	name += strspn(name, "/");
	if (strstr(name, "..") || strlen(name) > PATH_MAX / 2)
		name = "[other]";
	snprintf(folder.text, sizeof(folder.text), "%s/%s/%s/", cache->folder, name, hex.text);
	err = perfmirror__make_folders_of(folder.text, 0755);
	if (!err)
		err = perfmirror__make_folders_of(link.text, 0755);
	if (err)
		return err;

	snprintf(folder.text, sizeof(folder.text), "../../%s/%s", name, hex.text);
	/* An older link leads to no folder. */
	unlink(link.text);
	return symlink(folder.text, link.text) && errno != EEXIST ? -errno : 0;
}

/* Reads the copy, whose id has been checked. */
static int add_probes(struct build_id_cache *cache, const struct perfmirror_build_id *id,
		      const char *kind, const char *name)
{
	FILE *list;
	int fd, err;

	/* "perf probe --cache" keeps the user's own probes there too. */
	if (perfmirror__cache_has(cache, id, CACHED_PROBES))
		return 0;
	fd = memfd_create("probes", MFD_CLOEXEC);
	if (fd < 0)
		return -errno;
	list = fdopen(fd, "w");
	if (!list) {
		close(fd);
		return -ENOMEM;
	}
	err = perfmirror__print_sdt_probes(list, through_link(cache, id, kind).text, name);
	if (!err)
		err = fflush(list) || ferror(list) ? negative_errno(errno) :
						     copy_or_link(cache, id, CACHED_PROBES, fd);
	fclose(list);
	return err;
}

int perfmirror__cache_add(struct build_id_cache *cache, const struct perfmirror_build_id *id,
			  const char *kind, const char *name, int fd)
{
	const bool has_folder = perfmirror__cache_has(cache, id, ".");
	int err = has_folder ? 0 : add_folder(cache, id, name);

	if (err)
		return -err;
	err = copy_or_link(cache, id, kind, fd);
	if (!err && (!strcmp(kind, CACHED_ELF) || !strcmp(kind, CACHED_VDSO)))
		return -add_probes(cache, id, kind, name);
	/* perf takes a link for a sign that the file is there. */
	if (err && !has_folder)
		unlink(through_link(cache, id, NULL).text);
	/* The file that was wanted has gone, which is no fault of the cache. */
	return err == -ESTALE ? 0 : -err;
}
