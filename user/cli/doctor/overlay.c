// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks how a file on overlayfs is named and identified. */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/mount.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "doctor/feature_list.h"

/* Covered only in the child's own namespace. It is sure to exist, as the device is there. */
#define SCRATCH "/dev"

/* What the records say of the mapped file. */
struct naming {
	bool perf_names_layer;
	bool mirror_finds_layer;
};

/* The mounts vanish with the child. */
static bool mount_overlay(struct notes *notes)
{
	int fd;

	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL))
		return subject_fail(notes, "make a private mount namespace");
	if (mount("doctor", SCRATCH, "tmpfs", 0, NULL) || chdir(SCRATCH) || mkdir("top", 0700) ||
	    mkdir("bottom", 0700) || mkdir("merged", 0700))
		return subject_fail(notes, "mount a tmpfs");
	fd = creat("bottom/file", 0600);
	if (fd < 0 || fstat(fd, &notes->layer_file) || close(fd))
		return subject_fail(notes, "make a file");
	if (mount("doctor", "merged", "overlay", MS_RDONLY,
		  "lowerdir=" SCRATCH "/top:" SCRATCH "/bottom"))
		return subject_fail(notes, "mount an overlay");
	return true;
}

static bool map_overlay_file(struct notes *notes)
{
	const int fd = open("merged/file", O_RDONLY | O_CLOEXEC);

	if (fd < 0 || mmap(NULL, 1, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED)
		return subject_fail(notes, "map a file of an overlay");
	return true;
}

static bool is_file(const struct stat *file, __u32 maj, __u32 min, __u64 ino)
{
	return file->st_dev == makedev(maj, min) && file->st_ino == ino;
}

static void note_naming(struct trial *trial, const struct perfmirror_record *record)
{
	const struct stat *layer = &trial->subject.notes->layer_file;
	const struct perfmirror_mmap_record *map = record->mmap;
	struct naming *naming = trial->context;
	const struct perfmirror_file_id *id = map->file_id;
	const bool names_layer = is_file(layer, map->maj, map->min, map->ino);

	if (trial->reading == &trial->perf)
		naming->perf_names_layer = names_layer;
	else
		naming->mirror_finds_layer = id ? is_file(layer, id->maj, id->min, id->ino) :
						  names_layer;
}

static bool record_mapping(struct trial *trial, struct naming *naming)
{
	trial->prepare = mount_overlay;
	trial->visit = note_naming;
	trial->context = naming;
	if (trial_start(trial))
		return trial_finish(trial);

	if (!trial->subject.notes)
		return false;
	if (trial->subject.notes->error == EPERM) {
		advise(trial->finding, "run as root, outside any container");
	} else if (trial->subject.notes->error == ENODEV) {
		trial->finding->verdict = UNAVAILABLE;
		advise(trial->finding, "this takes CONFIG_OVERLAY_FS and CONFIG_TMPFS");
	}
	return false;
}

static void suggest_parameter(struct finding *finding, const struct naming *naming)
{
	const char right = naming->perf_names_layer ? 'N' : 'Y';
	char value[8];

	if (!read_line(PARAMETERS "overlay_names", value, sizeof(value)) || value[0] == right)
		return;
	conclude(finding, BROKEN, "this kernel's perf names the %s file, but overlay_names is %s",
		 naming->perf_names_layer ? "layer's" : "overlay's", value);
	advise(finding,
	       "run 'echo %c >" PARAMETERS "overlay_names', and put 'options perfmirror "
	       "overlay_names=%c' in /etc/modprobe.d/perfmirror.conf",
	       right, right);
}

static void check_overlay_names(struct trial *trial)
{
	struct naming naming = {};

	if (!record_mapping(trial, &naming) || trial_matches_perf(trial))
		return;
	if (trial->finding->verdict == WORKS)
		trial->finding->verdict = NOT_TRIED;
	else if (trial->mirror.count && trial->perf.count)
		suggest_parameter(trial->finding, &naming);
}

static void check_file_id(struct trial *trial)
{
	struct naming naming = {};

	if (record_mapping(trial, &naming) && !naming.mirror_finds_layer)
		blame_module(trial->finding,
			     "an overlay's file is not identified as that of its layer");
}

const struct feature overlay_features[] = {
	{ "overlay_names", check_overlay_names, map_overlay_file, PERF_RECORD_MMAP2,
	  .needs = { "mmap" } },
	{ "file_id", check_file_id, map_overlay_file, PERF_RECORD_MMAP2,
	  .flags = PERFMIRROR_F_FILE_ID, .needs = { "mmap" } },
	{ 0 },
};
