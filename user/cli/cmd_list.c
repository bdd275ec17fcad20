// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror list: prints the module's features and limits, and the registered prototypes. */
#include <stdio.h>
#include <stdlib.h>

#include "live/features.h"
#include "options/command.h"
#include "output/json_output.h"

static bool json;

static const struct cli_option options[] = {
	{ "json", .help = "as one JSON object", .set = &json },
	{ 0 },
};

/* The kernel has made sure that the names are identifiers. */
static void print_type(const struct perfmirror_proto_type *type,
		       const struct perfmirror_proto_role *role, void *count)
{
	/* A field's text is at most a third longer than its description. */
	char text[2 * MAX_DESCRIPTION_SIZE];

	++*(size_t *)count;
	*perfmirror__put_proto_type(text, type, role) = '\0';
	printf("  %s\n", text);
}

static int print_text(const struct perfmirror_info *info)
{
	size_t count = 0;
	int err;

	printf("ABI version %u, record version %u\n\nFeatures:\n", info->abi_version,
	       info->record_version);
	for (const struct module_feature *feature = perfmirror__features; feature->bit; feature++)
		printf("  %-14s %s\n", feature->name, info->features & feature->bit ? "yes" : "no");
	printf("\nLimits:\n  %llu KiB of ring for each of %u CPUs\n", info->max_ring_size >> 10,
	       info->nr_cpus);
	printf("  %u streams, with %u threads each\n", info->max_streams, info->max_tasks);

	printf("\nPrototypes:\n");
	err = perfmirror_module_prototype_roles(print_type, &count);
	if (!err && !count)
		printf("  none\n");
	return err;
}

static void put_type_json(const struct perfmirror_proto_type *type,
			  const struct perfmirror_proto_role *role, void *context)
{
	char **out = context;

	*out = perfmirror__json_proto_type(json_begin_object(*out, NULL), type, role);
	*out = json_output_flush(json_end_object(*out));
}

static int print_json(const struct perfmirror_info *info)
{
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
	err = perfmirror_module_prototype_roles(put_type_json, &out);
	json_output_end(json_end_array(out));
	return err;
}

static int run(void)
{
	struct perfmirror_info info = { .size = sizeof(info) };

	if (operands[0])
		return usage_error("unexpected '%s'", operands[0]);
	if (perfmirror_module_info(&info) || (json ? print_json(&info) : print_text(&info)))
		return library_error();
	return finish_output();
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
