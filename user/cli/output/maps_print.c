// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Prints an address space, or one address in it, as text or JSON. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "output/json_output.h"
#include "output/maps_print.h"
#include "output/name_print.h"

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
	{ PERFMIRROR_DOUBT_FORK, "fork",
	  "its fork may have left out some of the parent's mappings" },
	{ PERFMIRROR_DOUBT_UNWATCHED, "unwatched",
	  "it could change while it was not watched; 'dump --type UNWATCHED' says why" },
	{ PERFMIRROR_DOUBT_AFTER_END, "after_end", "the recording had ended by then" },
	{ PERFMIRROR_DOUBT_REPLACED, "replaced",
	  "a prototype changed some of the module's own records" },
	{ PERFMIRROR_DOUBT_MAYBE_EXEC, "maybe_exec",
	  "its new name may have come from an exec, so some mappings may be an earlier program's" },
	{ DOUBT_DAMAGED_FILE, "damaged_file", "the file is damaged" },
};

static __u32 doubts_of(const struct maps_answer *answer)
{
	return perfmirror_address_space_doubts(answer->space) |
	       (answer->after_end ? PERFMIRROR_DOUBT_AFTER_END : 0) |
	       (answer->damaged ? DOUBT_DAMAGED_FILE : 0);
}

static void say_doubts(__u32 doubts)
{
	for (size_t i = 0; i < ARRAY_SIZE(doubt_texts); i++) {
		if (doubts & doubt_texts[i].bit)
			say("warning: not exact: %s", doubt_texts[i].reason);
	}
}

/* Writes the members that every answer starts with. */
static char *begin_json(const struct maps_answer *answer, __u32 doubts)
{
	char *out = json_output_begin();

	out = json_number(out, "pid", answer->pid);
	out = json_u64(out, "time", answer->time);
	out = json_bool(out, "exact", !doubts);
	out = json_container(out, perfmirror_address_space_container(answer->space));
	out = json_begin_array(out, "doubts");
	for (size_t i = 0; i < ARRAY_SIZE(doubt_texts); i++) {
		if (doubts & doubt_texts[i].bit)
			out = json_plain_string(out, NULL, doubt_texts[i].name);
	}
	return json_end_array(out);
}

struct permissions {
	char text[sizeof("rwxp")];
};

static struct permissions permissions_of(const struct perfmirror_mapping *mapping)
{
	const struct perfmirror_mmap_record *map = mapping->record;
	struct permissions permissions = { "r--p" };

	if (map->prot & PROT_EXEC)
		permissions.text[2] = 'x';
	/* An MMAP says only whether it is executable. perf script shows it as readable too. */
	if (mapping->has_permissions) {
		permissions.text[0] = map->prot & PROT_READ ? 'r' : '-';
		permissions.text[1] = map->prot & PROT_WRITE ? 'w' : '-';
		permissions.text[3] = map->flags & MAP_SHARED ? 's' : 'p';
	}
	return permissions;
}

/* /proc has no name where perf has "//anon". */
static const char *name_of(const struct perfmirror_mapping *mapping)
{
	return strcmp(mapping->record->filename, "//anon") ? mapping->record->filename : "";
}

static void print_container_line(const struct maps_answer *answer)
{
	const struct perfmirror_process_container *container =
		perfmirror_address_space_container(answer->space);

	if (!is_known_container(container))
		return;
	printf("# ");
	print_container(container);
}

/* @last is the root of the paths that were printed before. */
static void print_root_line(const struct perfmirror_mapping *mapping, struct perfmirror_root *last)
{
	const struct perfmirror_root root = mapping->record->root ? *mapping->record->root :
								    (struct perfmirror_root){};
	const char *whose = root.kind == PERFMIRROR_ROOT_READER ? "recorder" : "process";

	if (name_of(mapping)[0] != '/' || !memcmp(&root, last, sizeof(root)))
		return;
	*last = root;
	if (root.kind == PERFMIRROR_ROOT_OUTSIDE)
		puts("# paths from the top of their own tree of mounts:");
	else if (root.kind == PERFMIRROR_ROOT_TASK || root.kind == PERFMIRROR_ROOT_READER)
		printf("# paths from the %s's root, device %02x:%02x inode %llu:\n", whose,
		       root.maj, root.min, root.ino);
	else
		puts("# paths from no known root:");
}

static void print_line(const struct perfmirror_mapping *mapping, struct perfmirror_root *last_root)
{
	const struct perfmirror_mmap_record *map = mapping->record;
	int width;

	print_root_line(mapping, last_root);
	width = printf("%08llx-%08llx ", mapping->start, mapping->end);
	width += printf("%s", permissions_of(mapping).text);
	width += printf(" %08llx %02x:%02x %llu ", mapping->offset, map->maj, map->min, map->ino);
	if (*name_of(mapping)) {
		printf("%*s", width < NAME_COLUMN ? NAME_COLUMN - width : 1, "");
		print_name(name_of(mapping));
	}
	putchar('\n');
}

static char *put_json_mapping(char *out, const char *key, const struct perfmirror_mapping *mapping)
{
	out = json_begin_object(out, key);
	out = json_address(out, "start", mapping->start);
	out = json_address(out, "end", mapping->end);
	out = json_plain_string(out, "perms", permissions_of(mapping).text);
	out = json_address(out, "offset", mapping->offset);
	if (mapping->has_permissions)
		out = json_file_id(json_file_identity(out, mapping->record),
				   mapping->record->file_id);
	out = perfmirror__json_file_items(out, mapping->record->file_build_id,
					  mapping->record->root);
	return json_end_object(json_string(out, "filename", name_of(mapping)));
}

void print_maps(const struct maps_answer *answer, bool json)
{
	const __u32 doubts = doubts_of(answer);
	const struct perfmirror_mapping *mapping;
	struct perfmirror_root root = {};
	char *out = NULL;

	say_doubts(doubts);
	if (json)
		out = json_begin_array(begin_json(answer, doubts), "mappings");
	else
		print_container_line(answer);
	for (__u64 from = 0; (mapping = perfmirror_address_space_find(answer->space, from));
	     from = mapping->end) {
		if (json)
			out = json_output_flush(put_json_mapping(out, NULL, mapping));
		else
			print_line(mapping, &root);
	}
	if (json)
		json_output_end(json_end_array(out));
}

static void print_address_json(char *out, const struct perfmirror_mapping *mapping, __u64 address)
{
	out = json_address(out, "addr", address);
	if (mapping && mapping->has_file)
		out = json_address(out, "offset", mapping->offset + (address - mapping->start));
	out = mapping ? put_json_mapping(out, "mapping", mapping) : json_null(out, "mapping");
	json_output_end(out);
}

static void print_address_text(const struct maps_answer *answer,
			       const struct perfmirror_mapping *mapping, __u64 address)
{
	printf("0x%llx ", address);
	if (mapping->has_file)
		printf("is at offset 0x%llx of ", mapping->offset + (address - mapping->start));
	else
		printf("is in ");
	print_name(*name_of(mapping) ? name_of(mapping) : "anonymous memory");
	putchar('\n');
	print_container_line(answer);
	print_line(mapping, &(struct perfmirror_root){});
}

bool print_address(const struct maps_answer *answer, __u64 address, bool json)
{
	const struct perfmirror_mapping *mapping;
	const __u32 doubts = doubts_of(answer);

	say_doubts(doubts);
	mapping = perfmirror_address_space_find(answer->space, address);
	if (mapping && mapping->start > address)
		mapping = NULL;
	if (json)
		print_address_json(begin_json(answer, doubts), mapping, address);
	else if (mapping)
		print_address_text(answer, mapping, address);
	return mapping;
}
