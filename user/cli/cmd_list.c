// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror list: prints the module's features and limits, and the registered prototypes. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/device.h"
#include "live/features.h"
#include "live/prototypes.h"
#include "options/command.h"
#include "output/json_output.h"

static bool json;

static const struct cli_option options[] = {
	{ "json", .help = "as one JSON object", .set = &json },
	{ 0 },
};

static const struct {
	const char *key, *text;
} claim_kinds[] = {
	[PERFMIRROR_CLAIM_FLAG] = { "flag", "attr flag" },
	[PERFMIRROR_CLAIM_SAMPLE] = { "sample_type", "sample_type bit" },
	[PERFMIRROR_CLAIM_FORMAT] = { "read_format", "read_format bit" },
	[PERFMIRROR_CLAIM_FIELD] = { "field", "attr field at byte" },
	[PERFMIRROR_CLAIM_IOCTL] = { "ioctl", "ioctl" },
};

/* The kernel has made sure that the names are identifiers. */
static void print_type(const struct listed_type *listed)
{
	/* A field's text is at most a third longer than its description. */
	char text[2 * MAX_DESCRIPTION_SIZE];

	*perfmirror__put_proto_type(text, &listed->type, &listed->list.role,
				    &listed->list.place) = '\0';
	if (strcmp(listed->list.prototype, listed->type.name))
		printf("  %s: %s\n", listed->list.prototype, text);
	else
		printf("  %s\n", text);
}

static void print_claim(const char *prototype, const struct perfmirror_claim *claim, void *count)
{
	if (!(*(size_t *)count)++)
		printf("\nClaims:\n");
	printf("  %s: %s (%s %u)\n", prototype, claim->name, claim_kinds[claim->kind].text,
	       claim->kind == PERFMIRROR_CLAIM_IOCTL ? _IOC_NR(claim->number) : claim->number);
}

static int print_text(int device, const struct perfmirror_info *info)
{
	struct listed_type listed = {};
	size_t count = 0;

	printf("ABI version %u, record version %u\n\nFeatures:\n", info->abi_version,
	       info->record_version);
	for (const struct module_feature *feature = perfmirror__features; feature->bit; feature++)
		printf("  %-14s %s\n", feature->name, info->features & feature->bit ? "yes" : "no");
	printf("\nLimits:\n  %llu KiB of ring for each of %u CPUs\n", info->max_ring_size >> 10,
	       info->nr_cpus);
	printf("  %u streams, with %u threads each\n", info->max_streams, info->max_tasks);

	printf("\nPrototypes:\n");
	if (!perfmirror__next_type(device, &listed))
		printf("  none\n");
	for (listed.list.index = 0; perfmirror__next_type(device, &listed);)
		print_type(&listed);
	return perfmirror_module_claims(print_claim, &count);
}

static char *put_type_json(char *out, const struct listed_type *listed)
{
	out = perfmirror__json_proto_type(json_begin_object(out, NULL), &listed->type,
					  &listed->list.role, &listed->list.place);
	if (strcmp(listed->list.prototype, listed->type.name))
		out = json_string(out, "patch", listed->list.prototype);
	return json_output_flush(json_end_object(out));
}

static void put_claim_json(const char *prototype, const struct perfmirror_claim *claim,
			   void *context)
{
	char *out = json_begin_object(*(char **)context, NULL);

	out = json_string(json_string(out, "name", claim->name), "patch", prototype);
	out = json_plain_string(out, "kind", claim_kinds[claim->kind].key);
	out = json_number(out, "number", claim->number);
	if (claim->size)
		out = json_number(out, "size", claim->size);
	*(char **)context = json_output_flush(json_end_object(out));
}

static int print_json(int device, const struct perfmirror_info *info)
{
	struct listed_type listed = {};
	char *out = json_output_begin();
	int err;

	out = json_number(out, "abi_version", info->abi_version);
	out = json_number(out, "record_version", info->record_version);
	out = json_number(out, "nr_cpus", info->nr_cpus);
	out = json_number(out, "max_ring_size", info->max_ring_size);
	out = json_number(out, "max_streams", info->max_streams);
	out = json_number(out, "max_tasks", info->max_tasks);

	out = json_begin_object(out, "features");
	for (const struct module_feature *feature = perfmirror__features; feature->bit; feature++)
		out = json_bool(out, feature->name, info->features & feature->bit);
	out = json_end_object(out);

	out = json_begin_array(out, "prototypes");
	while (perfmirror__next_type(device, &listed))
		out = put_type_json(out, &listed);
	out = json_begin_array(json_end_array(out), "claims");
	err = perfmirror_module_claims(put_claim_json, &out);
	json_output_end(json_end_array(out));
	return err;
}

static int run(void)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	int device, err;

	if (operands[0])
		return usage_error("unexpected '%s'", operands[0]);
	device = perfmirror__device_open(&info);
	if (device < 0)
		return library_error();
	err = json ? print_json(device, &info) : print_text(device, &info);
	close(device);
	return err ? library_error() : finish_output();
}

const struct command cmd_list = {
	.name = "list",
	.summary = "show the module's features, and the registered record types",
	.usage = "Usage: perfmirror list [OPTION]...\n"
		 "Show what the loaded module can do on this kernel, its limits, and the record\n"
		 "types that other modules have registered, for 'perfmirror record --proto'.\n",
	.examples = "  perfmirror list\n"
		    "  perfmirror list --json | jq -r '.prototypes[].name'\n",
	.options = options,
	.help_column = 21,
	.run = run,
};
