/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a mapped file's build id. */
#ifndef MIRROR_BUILD_ID_H
#define MIRROR_BUILD_ID_H

#include <linux/buildid.h>
#include <linux/fs.h>

/* As MMAP2 holds it. */
struct mirror_build_id {
	u8 size;
	u8 zero[3];
	u8 bytes[BUILD_ID_SIZE_MAX];
};

void mirror_build_id_read(struct file *file, struct mirror_build_id *id);

#endif /* MIRROR_BUILD_ID_H */
