// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror shared: lists the ranges of files that several processes mapped. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/input_file.h"
#include "output/json_output.h"
#include "output/name_print.h"
#include "output/shortfalls.h"

static bool json;

static const struct cli_option options[] = {
	{ .group = input_option_table },
	{ "json", .help = "one JSON object for each range, each on a line", .set = &json },
	{ 0 },
};

struct listing {
	struct perfmirror_sharing *sharing;
	struct shortfalls shortfalls;
	__u64 nr_ranges;
	bool by_name;
};

static const char *const identity_names[] = {
	[PERFMIRROR_IDENTITY_INODE] = "inode",
	[PERFMIRROR_IDENTITY_BUILD_ID] = "build_id",
	[PERFMIRROR_IDENTITY_NAME] = "name",
};

static int begin_run(void *context, __u64 stream_flags)
{
	struct listing *listing = context;

	return perfmirror_sharing_begin_run(listing->sharing, stream_flags);
}

static int feed(void *context, const struct perfmirror_record *record)
{
	struct listing *listing = context;

	/* Missing samples take nothing from the list. */
	if (record->type != PERF_RECORD_THROTTLE)
		perfmirror__shortfalls_add(&listing->shortfalls, record);
	return perfmirror_sharing_feed(listing->sharing, record);
}

static void print_heading(const struct perfmirror_shared_range *range)
{
	const struct perfmirror_mmap_record *file = range->file;

	if (range->identity == PERFMIRROR_IDENTITY_INODE) {
		printf("device %02x:%02x inode %llu generation %llu", file->maj, file->min,
		       file->ino, file->ino_generation);
		if (range->subvolume)
			printf(" subvolume %llu", range->subvolume);
		puts(range->uncertain ? " (uncertain)" : "");
	} else if (range->identity == PERFMIRROR_IDENTITY_BUILD_ID) {
		printf("build id ");
		for (size_t i = 0; i < file->build_id_size; i++)
			printf("%02x", file->build_id[i]);
		putchar('\n');
	} else {
		puts("by name");
	}
	for (size_t i = 0; i < range->nr_names; i++) {
		printf("  ");
		print_name(range->names[i]);
		putchar('\n');
	}
}

static bool has_containers(const struct perfmirror_shared_range *range)
{
	for (size_t i = 0; i < range->nr_pids; i++) {
		if (is_known_container(range->containers[i]))
			return true;
	}
	return false;
}

/* Neighbours in the list that are in the same place share a line. */
static void print_containers(const struct perfmirror_shared_range *range)
{
	for (size_t i = 0; i < range->nr_pids;) {
		const struct perfmirror_process_container *first = range->containers[i];

		printf("     ");
		for (; i < range->nr_pids && !memcmp(range->containers[i], first, sizeof(*first));
		     i++)
			printf(" %u", range->pids[i]);
		printf(": ");
		print_container(first);
	}
}

static void print_text(const struct perfmirror_shared_range *range)
{
	if (range->first)
		print_heading(range);
	printf("    %08llx-%08llx %zu processes:", range->start, range->end, range->nr_pids);
	for (size_t i = 0; i < range->nr_pids; i++)
		printf(" %u", range->pids[i]);
	putchar('\n');
	if (has_containers(range))
		print_containers(range);
}

static char *put_json_names(char *out, const struct perfmirror_shared_range *range)
{
	bool lossless = true;

	out = json_begin_array(out, "filenames");
	for (size_t i = 0; i < range->nr_names; i++)
		out = json_output_flush(json_escaped_string(out, NULL, range->names[i], &lossless));
	out = json_end_array(out);
	if (lossless)
		return out;

	out = json_begin_array(out, "filenames_hex");
	for (size_t i = 0; i < range->nr_names; i++) {
		out = json_bytes(out, NULL, range->names[i], strlen(range->names[i]));
		out = json_output_flush(out);
	}
	return json_end_array(out);
}

static char *put_json_processes(char *out, const struct perfmirror_shared_range *range)
{
	out = json_begin_array(out, "processes");
	for (size_t i = 0; i < range->nr_pids; i++) {
		out = json_number(json_begin_object(out, NULL), "pid", range->pids[i]);
		out = json_output_flush(json_end_object(json_container(out, range->containers[i])));
	}
	return json_end_array(out);
}

static void print_json(const struct perfmirror_shared_range *range)
{
	char *out = json_output_begin();

	out = json_plain_string(out, "identity", identity_names[range->identity]);
	if (range->identity != PERFMIRROR_IDENTITY_NAME)
		out = json_file_identity(out, range->file);
	out = perfmirror__json_file_items(out, range->file->file_build_id, NULL);
	if (range->subvolume)
		out = json_u64(out, "subvolume", range->subvolume);
	if (range->uncertain)
		out = json_bool(out, "uncertain", true);
	out = put_json_names(out, range);
	out = json_address(out, "start", range->start);
	out = json_address(out, "end", range->end);
	out = json_begin_array(out, "pids");
	for (size_t i = 0; i < range->nr_pids; i++)
		out = json_output_flush(json_number(out, NULL, range->pids[i]));
	out = json_end_array(out);
	json_output_end(has_containers(range) ? put_json_processes(out, range) : out);
}

static int print_range(void *context, const struct perfmirror_shared_range *range)
{
	struct listing *listing = context;

	listing->nr_ranges++;
	listing->by_name |= range->identity == PERFMIRROR_IDENTITY_NAME;
	if (json)
		print_json(range);
	else
		print_text(range);
	return ferror(stdout);
}

static void warn_of_doubts(__u32 doubts)
{
	if (doubts & PERFMIRROR_SHARING_MAY_JOIN)
		say("warning: the records lack file ids, so a file marked as uncertain may be "
		    "several, if it is on btrfs or overlayfs");
	if (doubts & PERFMIRROR_SHARING_MAY_SPLIT)
		say("warning: the records lack file ids, so what is shared between overlayfs "
		    "mounts, as by containers, may be missing");
	if (doubts & PERFMIRROR_SHARING_MAYBE_EXEC)
		say("warning: the records do not tell an exec from a change of name, so a process "
		    "may be listed with its parent's files");
	if (doubts & PERFMIRROR_SHARING_REPLACED)
		say("warning: a prototype changed some of the module's own records, "
		    "so the list may be wrong");
}

static int print_listing(struct listing *listing)
{
	if (perfmirror_sharing_finish(listing->sharing, print_range, listing) < 0)
		return library_error();
	if (finish_output())
		return EXIT_FAILURE;
	if (!listing->nr_ranges)
		say("no range of a file was mapped by more than one process");
	if (listing->by_name)
		say("warning: files whose records have no inode are told apart by name");
	warn_of_doubts(perfmirror_sharing_doubts(listing->sharing));
	shortfalls_warn(&listing->shortfalls, "the list may be incomplete");
	return EXIT_SUCCESS;
}

static int run(void)
{
	struct listing listing = {};
	const struct consumer consumer = { begin_run, feed, &listing };
	bool damaged = false;
	int status;

	if (perfmirror_sharing_open(&listing.sharing))
		return library_error();
	status = consume_input(&consumer, &damaged);
	if (!status)
		status = print_listing(&listing);
	perfmirror_sharing_close(listing.sharing);
	return damaged ? EXIT_FAILURE : status;
}

const struct command cmd_shared = {
	.name = "shared",
	.summary = "list the ranges of files that several of its processes mapped",
	.usage = "Usage: perfmirror shared [OPTION]...\n"
		 "List the ranges of files that several processes mapped, from a perf.data file,\n"
		 "ours or perf's. It needs neither root nor the module. A file is known by its\n"
		 "device, inode, generation and subvolume: hard links are one file, as is a file\n"
		 "under two overlays, and a replaced binary is two. What a child inherits counts,\n"
		 "unless it goes on to exec.\n",
	.examples = "  perfmirror record -d -o a.data -- make; perfmirror shared -i a.data\n"
		    "  perfmirror shared --json | jq 'select(.pids | length > 10)'\n",
	.options = options,
	.operand_advice = "to read that file, use -i",
	.run = run,
};
