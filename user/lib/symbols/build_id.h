/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Reads build ids. Each function returns whether it has found one. */
#ifndef LIB_BUILD_ID_H
#define LIB_BUILD_ID_H

#include "base/base.h"

struct build_id_text {
	char text[2 * sizeof(((struct perfmirror_build_id *)0)->bytes) + 1];
};

enum elf_verdict {
	NOT_ELF,
	ELF_WITHOUT_ID,
	ELF_WITH_ID,
};

enum elf_verdict perfmirror__examine_elf(int fd, struct perfmirror_build_id *id);
/* Whether @id is the first in the segments of notes. perf may find another in a section. */
bool perfmirror__kernel_finds_id(int fd, const struct perfmirror_build_id *id);
/* For a file that holds only ELF notes, such as /sys/kernel/notes. */
bool perfmirror__build_id_of_notes(const char *path, struct perfmirror_build_id *id);
struct build_id_text perfmirror__build_id_text(const struct perfmirror_build_id *id);

static inline bool perfmirror__build_id_of_elf(int fd, struct perfmirror_build_id *id)
{
	return perfmirror__examine_elf(fd, id) == ELF_WITH_ID;
}

/* perf cuts a long id, and takes a note's padding for a part of a short one. */
static inline struct perfmirror_build_id build_id_from(const void *bytes, size_t size)
{
	struct perfmirror_build_id id = {};

	size = min_size(size, sizeof(id.bytes));
	memcpy(id.bytes, bytes, size);
	id.size = (size + 3) & ~3U;
	return id;
}

/* The id that a mapping's companion or its record has. Its size is 0 if there is none. */
static inline struct perfmirror_build_id build_id_in(const struct perfmirror_mmap_record *map)
{
	if (map->file_build_id)
		return build_id_from(map->file_build_id->bytes, map->file_build_id->size);
	if (map->build_id)
		return build_id_from(map->build_id, map->build_id_size);
	return (struct perfmirror_build_id){};
}

static inline bool same_build_id(const struct perfmirror_build_id *a,
				 const struct perfmirror_build_id *b)
{
	return a->size == b->size && !memcmp(a->bytes, b->bytes, a->size);
}

#endif /* LIB_BUILD_ID_H */
