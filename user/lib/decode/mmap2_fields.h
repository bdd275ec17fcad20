/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The description of MMAP2; the others are in records.c. It has the most rows, and fills most
 * files, so it is in a header: the compiler then turns a walk over it into straight code.
 */
#ifndef LIB_MMAP2_FIELDS_H
#define LIB_MMAP2_FIELDS_H

#include <sys/mman.h>

#include "decode/decoder.h"
#include "decode/rows.h"

#define BODY struct perfmirror_file_id
static const struct record_field file_id_fields[] = {
	FIELD("maj", NUMBER, AT(maj), " ", .text_kind = FIELD_DEVICE),
	FIELD("min", NUMBER, AT(min), ":", .text_kind = FIELD_DEVICE),
	FIELD("ino", UNSIGNED, AT(ino), " "),
	FIELD("ino_generation", UNSIGNED, AT(ino_generation), " "),
	FIELD("subvolume", UNSIGNED, AT(subvolume), NULL),
	SHOW(UNSIGNED, AT(subvolume), " subvolume ", .when = AT(subvolume)),
	END,
};

#undef BODY
#define BODY struct perfmirror_mmap_record
static void take_build_id(struct decoder *decoder, struct cursor *bytes)
{
	struct perfmirror_mmap_record *map = &decoder->mmap;
	const struct perfmirror_build_id *id;

	if (!(decoder->record.misc & PERF_RECORD_MISC_MMAP_BUILD_ID))
		return;
	id = take_bytes(bytes, sizeof(*id));
	if (!id)
		return;
	map->build_id = id->bytes;
	map->build_id_size = min_size(id->size, sizeof(id->bytes));
}

/* clang-format off */
#define IDENTITY_FIELDS \
	TAKE(take_build_id), \
	FIELD("build_id", BYTES, AT(build_id), " <", .length = AT(build_id_size), \
	      .when = AT(build_id), .note = "in place of the next four"), \
	WORDS(">", .when = AT(build_id)), \
	FIELD("maj", NUMBER, AT(maj), " ", .text_kind = FIELD_DEVICE, .unless = AT(build_id)), \
	FIELD("min", NUMBER, AT(min), ":", .text_kind = FIELD_DEVICE, .unless = AT(build_id)), \
	FIELD("ino", UNSIGNED, AT(ino), " ", .unless = AT(build_id)), \
	FIELD("ino_generation", UNSIGNED, AT(ino_generation), " ", .unless = AT(build_id))
/* clang-format on */

static const struct record_field mmap2_fields[] = {
	FIELD("", INT, AT(pid), " "),
	FIELD("", INT, AT(tid), "/"),
	FIELD("addr", ADDRESS, AT(addr), ": ["),
	FIELD("len", ADDRESS, AT(len), "("),
	FIELD("pgoff", ADDRESS, AT(pgoff), ") @ ", .text_kind = FIELD_HEX_OR_ZERO),
	IDENTITY_FIELDS,
	FIELD("file_id", GROUP, AT(file_id), " file", .fields = file_id_fields),
	FIELD("prot", NUMBER, AT(prot), "]: ", .text_kind = FIELD_PROTECTION),
	FIELD("flags", NUMBER, AT(flags), NULL),
	SHOW(FLAG, BITS(flags, MAP_SHARED), "s", .otherwise = "p"),
	FIELD("filename", NAME, AT(filename), " "),
	END,
};

/* What the loop calls must be __always_inline. */
#define for_each_mmap2_field(i) \
	_Pragma("GCC unroll 32") for (size_t(i) = 0; (i) < ARRAY_SIZE(mmap2_fields) - 1; (i)++)

#endif /* LIB_MMAP2_FIELDS_H */
