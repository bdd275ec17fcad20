// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "maps_print.h"

/* As in /proc/PID/maps on a 64-bit kernel. */
#define NAME_COLUMN 73

#define DOUBT_DAMAGED_FILE (1U << 31)

static const struct {
	__u32 bit;
	const char *name;
	const char *reason;
} doubt_texts[] = {
	{ PERFMIRROR_DOUBT_NO_EXACT_MAPS, "no_exact_maps",
	  "recorded without --exact-maps, so munmap and mremap were not seen" },
	{ PERFMIRROR_DOUBT_GAP, "gap", "records were lost, and the gap was not healed yet" },
	{ PERFMIRROR_DOUBT_SNAPSHOT, "snapshot",
	  "a snapshot of the process was under way, or was abandoned" },
	{ PERFMIRROR_DOUBT_MISSED_TASK, "missed_task",
	  "a task with this address space was not watched" },
	{ PERFMIRROR_DOUBT_START_UNSEEN, "start_unseen",
	  "the start of the process was not seen, so older mappings are missing" },
	{ DOUBT_DAMAGED_FILE, "damaged_file", "the file is damaged" },
};

static __u32 doubts_of(const struct maps_answer *answer)
{
	return perfmirror_address_space_doubts(answer->space) |
	       (answer->damaged ? DOUBT_DAMAGED_FILE : 0);
}

static void say_doubts(__u32 doubts)
{
	for (size_t i = 0; i < ARRAY_SIZE(doubt_texts); i++) {
		if (doubts & doubt_texts[i].bit)
			say("warning: not exact: %s", doubt_texts[i].reason);
	}
}

/* Leaves the object open. */
static void print_json_start(const struct maps_answer *answer, __u32 doubts)
{
	const char *comma = "";

	printf("{\"pid\":%u,\"time\":\"%llu\",\"exact\":%s,\"doubts\":[", answer->pid, answer->time,
	       doubts ? "false" : "true");
	for (size_t i = 0; i < ARRAY_SIZE(doubt_texts); i++) {
		if (doubts & doubt_texts[i].bit) {
			printf("%s\"%s\"", comma, doubt_texts[i].name);
			comma = ",";
		}
	}
	printf("],");
}

static int print_permissions(const struct perfmirror_mapping *mapping)
{
	const struct perfmirror_mmap_record *map = mapping->record;
	const char execute = map->prot & PROT_EXEC ? 'x' : '-';

	/* An MMAP tells no more than that; perf script shows these as readable too. */
	if (!mapping->has_permissions)
		return printf("r-%cp", execute);
	return printf("%c%c%c%c", map->prot & PROT_READ ? 'r' : '-',
		      map->prot & PROT_WRITE ? 'w' : '-', execute,
		      map->flags & MAP_SHARED ? 's' : 'p');
}

/* /proc has no name where perf has "//anon". */
static const char *name_of(const struct perfmirror_mapping *mapping)
{
	return strcmp(mapping->record->filename, "//anon") ? mapping->record->filename : "";
}

static void print_line(const struct perfmirror_mapping *mapping)
{
	const struct perfmirror_mmap_record *map = mapping->record;
	int width = printf("%08llx-%08llx ", mapping->start, mapping->end);

	width += print_permissions(mapping);
	width += printf(" %08llx %02x:%02x %llu ", mapping->offset, map->maj, map->min, map->ino);
	if (*name_of(mapping)) {
		printf("%*s", width < NAME_COLUMN ? NAME_COLUMN - width : 1, "");
		print_name(name_of(mapping), PERFMIRROR_FORMAT_TEXT);
	}
	putchar('\n');
}

static void print_object(const struct perfmirror_mapping *mapping)
{
	const char *name = name_of(mapping);

	printf("{\"start\":\"0x%llx\",\"end\":\"0x%llx\",\"perms\":\"", mapping->start,
	       mapping->end);
	print_permissions(mapping);
	printf("\",\"offset\":\"0x%llx\",", mapping->offset);
	if (mapping->has_permissions)
		print_json_identity(mapping->record);
	printf("\"filename\":");
	if (!print_name(name, PERFMIRROR_FORMAT_JSON)) {
		printf(",\"filename_hex\":\"");
		print_hex(name, strlen(name));
		putchar('"');
	}
	putchar('}');
}

void print_maps(const struct maps_answer *answer, enum perfmirror_format format)
{
	const bool json = format == PERFMIRROR_FORMAT_JSON;
	const __u32 doubts = doubts_of(answer);
	const struct perfmirror_mapping *mapping;

	say_doubts(doubts);
	if (json) {
		print_json_start(answer, doubts);
		printf("\"mappings\":[");
	}
	for (__u64 from = 0; (mapping = perfmirror_address_space_find(answer->space, from));
	     from = mapping->end) {
		if (json && from)
			putchar(',');
		if (json)
			print_object(mapping);
		else
			print_line(mapping);
	}
	if (json)
		puts("]}");
}

static void print_address_json(const struct perfmirror_mapping *mapping, __u64 address)
{
	printf("\"addr\":\"0x%llx\",", address);
	if (mapping && mapping->has_file)
		printf("\"offset\":\"0x%llx\",", mapping->offset + (address - mapping->start));
	printf("\"mapping\":");
	if (mapping)
		print_object(mapping);
	else
		printf("null");
	puts("}");
}

static void print_address_text(const struct perfmirror_mapping *mapping, __u64 address)
{
	printf("0x%llx ", address);
	if (mapping->has_file)
		printf("is at offset 0x%llx of ", mapping->offset + (address - mapping->start));
	else
		printf("is in ");
	print_name(*name_of(mapping) ? name_of(mapping) : "anonymous memory",
		   PERFMIRROR_FORMAT_TEXT);
	putchar('\n');
	print_line(mapping);
}

bool print_address(const struct maps_answer *answer, __u64 address, enum perfmirror_format format)
{
	const struct perfmirror_mapping *mapping;
	const __u32 doubts = doubts_of(answer);

	say_doubts(doubts);
	mapping = perfmirror_address_space_find(answer->space, address);
	if (mapping && mapping->start > address)
		mapping = NULL;
	if (format == PERFMIRROR_FORMAT_JSON) {
		print_json_start(answer, doubts);
		print_address_json(mapping, address);
	} else if (mapping) {
		print_address_text(mapping, address);
	}
	return mapping;
}
