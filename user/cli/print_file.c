// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <stdio.h>
#include <stdlib.h>

#include "print_file.h"

bool print_name(const char *name, enum perfmirror_format format)
{
	char *text;
	const int replaced = perfmirror_escape(name, format, &text);

	if (replaced < 0)
		exit(library_error());
	printf(format == PERFMIRROR_FORMAT_JSON ? "\"%s\"" : "%s", text);
	free(text);
	return !replaced;
}

void print_hex(const void *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		printf("%02x", ((const __u8 *)bytes)[i]);
}

void print_json_identity(const struct perfmirror_mmap_record *map)
{
	if (!map->build_id) {
		printf("\"maj\":%u,\"min\":%u,\"ino\":\"%llu\",\"ino_generation\":\"%llu\",",
		       map->maj, map->min, map->ino, map->ino_generation);
		return;
	}
	printf("\"build_id\":\"");
	print_hex(map->build_id, map->build_id_size);
	printf("\",");
}
