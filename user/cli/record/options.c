// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads record's command line, and then applies it, since the sampler is chosen in between. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "options/scan.h"
#include "record/negations.h"
#include "record/options.h"
#include "record/perf_options.h"
#include "symbols/perf_config.h"

#define DEFAULT_WINDOW "64M"
/* The most that a window of time keeps. */
#define MAX_TIMED_WINDOW   (256 << 20)
#define MAX_SWITCHED_FILES 1000000

static const struct option own_options[] = {
	LIVE_OPTIONS,
	FILE_OPTIONS,
	{ "append", no_argument, NULL, 'A' },
	{ "buildid-all", no_argument, NULL, OPT_BUILDID_ALL },
	{ "max-size", required_argument, NULL, OPT_MAX_SIZE },
	{ "no-no-inherit", no_argument, NULL, OPT_INHERIT },
	{ "overwrite", optional_argument, NULL, OPT_OVERWRITE },
	{ "sampler", required_argument, NULL, OPT_SAMPLER },
	{ "switch-max-files", required_argument, NULL, OPT_SWITCH_MAX_FILES },
	{ "switch-output", optional_argument, NULL, OPT_SWITCH_OUTPUT },
	{ "help", no_argument, NULL, 'h' },
};

static int take_sampler(struct record_options *options, const char *value)
{
	static const char *const names[] = {
		[SAMPLER_AUTO] = "auto",
		[SAMPLER_MODULE] = "module",
		[SAMPLER_PERF] = "perf",
	};

	for (options->sampler = 0; options->sampler < ARRAY_SIZE(names); options->sampler++) {
		if (is_word(value, names[options->sampler]))
			return 0;
	}
	return check_value("--sampler", value, "the choices are auto, module and perf");
}

static const char *name_of(const struct option *long_options, int option)
{
	while (long_options->name && long_options->val != option)
		long_options++;
	return long_options->name;
}

static bool takes_back(const char *name, const struct given_option *earlier)
{
	/* -g is short for a --call-graph. */
	return are_opposites(name, earlier->name ?: "call-graph");
}

static int note_option(struct record_options *options, struct given_option next)
{
	struct given_option *given = options->given;
	size_t kept = 0;

	for (size_t i = 0; i < options->nr_given; i++) {
		if (!next.name || !takes_back(next.name, &given[i]))
			given[kept++] = given[i];
	}
	options->nr_given = kept;
	if (next.option >= OPT_NEGATION_FIRST)
		return 0;

	given = reallocarray(given, kept + 1, sizeof(*given));
	if (!given)
		return out_of_memory();
	options->given = given;
	given[options->nr_given++] = next;
	return 0;
}

/* As if these came first on the command line, which can then take them back. */
static int note_perf_config(struct record_options *options)
{
	char value[PERF_CONFIG_VALUE_SIZE] = "";
	bool skips;

	if (!is_setuid())
		perfmirror__perf_config("record.build-id", value);
	skips = !strcmp(value, "skip");
	if (skips && note_option(options, (struct given_option){ 'B', "no-buildid", NULL }))
		return EXIT_FAILURE;
	if (skips || !strcmp(value, "no-cache"))
		return note_option(options, (struct given_option){ 'N', "no-buildid-cache", NULL });
	return 0;
}

int record_options_scan(struct record_options *options, int argc, char **argv)
{
	char letters[64 + 3 * PERF_OPTIONS_LIMIT] = "+:Ah" LIVE_LETTERS FILE_LETTERS;
	struct negated_name names[ARRAY_SIZE(own_options) + PERF_OPTIONS_LIMIT];
	struct option long_options[(1 + NEGATIONS_PER_OPTION) * ARRAY_SIZE(names)] = {};
	const struct given_option *sampler;
	int option;

	live_options_init(&options->live);
	file_options_init(&options->file, argv);
	memcpy(long_options, own_options, sizeof(own_options));
	add_perf_options(long_options, letters);
	add_negations(long_options, names);
	if (note_perf_config(options))
		return EXIT_FAILURE;

	while ((option = next_option(argc, argv, letters, long_options)) != -1) {
		const struct given_option given = { option, name_of(long_options, option), optarg };

		options->wants_help = option == 'h';
		if (option == '?' || options->wants_help)
			return options->wants_help ? 0 : EXIT_USAGE;
		if (note_option(options, given))
			return EXIT_FAILURE;
	}
	options->operands = argv + optind;
	sampler = record_options_find(options, OPT_SAMPLER);
	return sampler ? take_sampler(options, sampler->value) : 0;
}

const struct given_option *record_options_find(const struct record_options *options, int option)
{
	for (size_t i = options->nr_given; i--;) {
		if (options->given[i].option == option)
			return &options->given[i];
	}
	return NULL;
}

static int take_window(struct record_options *options, const char *value)
{
	const char *problem = parse_window(value, &options->window);

	if (problem)
		return check_value("--overwrite", value, problem);
	options->window.bytes = options->window.bytes ?: MAX_TIMED_WINDOW;
	return 0;
}

static int take_option(struct record_options *options, int option, const char *value)
{
	const int status = file_options_take(&options->file, option, value);

	if (status >= 0)
		return status;
	switch (option) {
	case 'A':
		options->appending = true;
		return 0;
	case OPT_BUILDID_ALL:
		options->caches_all = true;
		return 0;
	case OPT_MAX_SIZE:
		return check_value("--max-size", value, parse_size(value, &options->max_size));
	case OPT_OVERWRITE:
		return take_window(options, value ?: DEFAULT_WINDOW);
	case OPT_SAMPLER:
		return 0;
	case OPT_SWITCH_MAX_FILES:
		return check_value("--switch-max-files", value,
				   parse_count(value, MAX_SWITCHED_FILES, &options->max_files));
	case OPT_SWITCH_OUTPUT:
		options->switching = true;
		value = value ?: "signal";
		return check_value("--switch-output", value,
				   parse_switch_rule(value, &options->rule));
	default:
		return live_options_take(&options->live, option, value);
	}
}

static bool is_for_sampler(const struct given_option *given)
{
	switch (given->option) {
	case 'e':
	case 'F':
	case 'c':
	case 'g':
	case 'G':
	case OPT_CALL_GRAPH:
		return true;
	case 'm':
		return strchr(given->value, ',');
	default:
		return false;
	}
}

int record_options_take(struct record_options *options, bool side_band_only)
{
	int status = 0;

	for (size_t i = 0; i < options->nr_given && !status; i++) {
		const struct given_option *given = &options->given[i];

		if (!find_perf_option(given->option) && !(side_band_only && is_for_sampler(given)))
			status = take_option(options, given->option, given->value);
	}
	return status;
}

static int check_combinations(const struct record_options *options)
{
	const char *renaming = options->switching ? "--switch-output" : "--overwrite";
	const bool renames = options->switching || options->window.bytes;

	if (options->appending && (!options->file.output.path || renames))
		return usage_error(
			"--append cannot be combined with -o -, --switch-output or --overwrite");
	if (renames && !options->file.output.path)
		return usage_error("%s needs a file, not -o -", renaming);
	if (renames && !(options->live.stream.flags & PERFMIRROR_F_NOTICES))
		return usage_error("%s cannot be combined with --no-notices", renaming);
	if (options->max_files && !renames)
		return usage_error("--switch-max-files needs --switch-output or --overwrite");
	if (options->window.bytes && options->rule.bytes)
		return usage_error("with --overwrite, --switch-output takes a time, not a size");
	if (!options->file.output.path && isatty(STDOUT_FILENO))
		return usage_error("-o - would write binary data to a terminal; "
				   "redirect it, or use 'perfmirror trace'");
	return 0;
}

/* Sizes are checked after each batch, so a small @size needs small batches. */
static void limit_batches(struct live_options *live, __u64 size)
{
	const __u64 watermark = size / 4 + 1;

	if (size && watermark < (live->attr.wakeup_watermark ?: live->stream.ring_size / 2))
		live->attr.wakeup_watermark = watermark;
}

int record_options_finish(struct record_options *options)
{
	struct live_options *live = &options->live;
	const int status = live_options_finish(live, options->operands) ?:
									  check_combinations(options);

	if (status)
		return status;
	if (!options->file.output.path)
		live->command_flags = PERFMIRROR_COMMAND_STDOUT_TO_STDERR;
	if (options->switching || options->window.bytes)
		live->stream.flags |= PERFMIRROR_F_SNAPSHOT;
	limit_batches(live, options->rule.bytes);
	limit_batches(live, options->max_size);
	limit_batches(live, options->window.bytes / 2);
	return 0;
}

void record_options_free(struct record_options *options)
{
	live_options_free(&options->live);
	free(options->given);
}
