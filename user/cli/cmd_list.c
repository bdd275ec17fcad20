// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror list: prints the module's features and limits, and the registered prototypes. */
#include <stdio.h>
#include <stdlib.h>

#include "common/cli.h"
#include "output/json_output.h"

static const char help[] =
	"Usage: perfmirror list [OPTION]...\n"
	"Show what the loaded module can do on this kernel, its limits, and the record\n"
	"types that other modules have registered, for 'perfmirror record --proto'.\n"
	"\n"
	"      --json         as one JSON object\n"
	"  -h, --help         show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror list\n"
	"  perfmirror list --json | jq -r '.prototypes[].name'\n";

enum {
	OPT_JSON = 256
};

static const struct option long_options[] = {
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static const struct {
	const char *name;
	__u64 bit;
} features[] = {
	{ "build_id", PERFMIRROR_FEATURE_BUILD_ID },
	{ "switch_events", PERFMIRROR_FEATURE_SWITCH },
	{ "itrace_start", PERFMIRROR_F_ITRACE_START },
	{ "notices", PERFMIRROR_F_NOTICES },
	{ "snapshot", PERFMIRROR_F_SNAPSHOT },
	{ "heal", PERFMIRROR_F_HEAL },
	{ "target_all", PERFMIRROR_FEATURE_TARGET_ALL },
	{ "target_cgroup", PERFMIRROR_FEATURE_TARGET_CGROUP },
	{ "wall_clock", PERFMIRROR_F_WALL_CLOCK },
	{ "samples", PERFMIRROR_FEATURE_SAMPLES },
	{ "exact_maps", PERFMIRROR_F_EXACT_MAPS },
	{ "prototypes", PERFMIRROR_FEATURE_PROTOTYPES },
	{ "file_id", PERFMIRROR_F_FILE_ID },
	{ "exec_args", PERFMIRROR_F_EXEC_ARGS },
	{ "exit_status", PERFMIRROR_F_EXIT_STATUS },
	{ "build_id_item", PERFMIRROR_F_BUILD_ID },
	{ "container", PERFMIRROR_F_CONTAINER },
	{ "kernel_code", PERFMIRROR_F_KERNEL_CODE },
	{ "namespaces", PERFMIRROR_FEATURE_NAMESPACES },
	{ "cgroup", PERFMIRROR_FEATURE_CGROUP },
	{ "ksymbol", PERFMIRROR_FEATURE_KSYMBOL },
	{ "bpf_event", PERFMIRROR_FEATURE_BPF_EVENT },
	{ "text_poke", PERFMIRROR_FEATURE_TEXT_POKE },
	{ "user_state", PERFMIRROR_FEATURE_USER_STATE },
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
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		printf("  %-14s %s\n", features[i].name,
		       info->features & features[i].bit ? "yes" : "no");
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
	for (size_t i = 0; i < ARRAY_SIZE(features); i++)
		out = json_bool(out, features[i].name, info->features & features[i].bit);
	out = json_end_object(out);

	out = json_begin_array(out, "prototypes");
	err = perfmirror_module_prototype_roles(put_type_json, &out);
	json_output_end(json_end_array(out));
	return err;
}

int cmd_list(int argc, char **argv)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	bool json = false;
	int option;

	while ((option = next_option(argc, argv, "+:h", long_options)) != -1) {
		if (option != OPT_JSON)
			return option == 'h' ? print_help(help) : EXIT_USAGE;
		json = true;
	}
	if (optind < argc)
		return usage_error("unexpected '%s'", argv[optind]);

	if (perfmirror_module_info(&info) || (json ? print_json(&info) : print_text(&info)))
		return library_error();
	return finish_output();
}
