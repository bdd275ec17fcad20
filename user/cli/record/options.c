// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads record's command line, and then applies it, since the sampler is chosen in between. */
#include <assert.h>
#include <string.h>
#include <unistd.h>

#include "record/options.h"
#include "symbols/perf_config.h"

#define DEFAULT_WINDOW "64M"
/* The most that a window of time keeps. */
#define MAX_TIMED_WINDOW   (256 << 20)
#define MAX_SWITCHED_FILES 1000000

struct record_options record_options;

static int take_switch_rule(const char *value)
{
	value = value ?: "signal";
	return check_value("--switch-output", value,
			   parse_switch_rule(value, &record_options.rule));
}

static int take_window(const char *value)
{
	struct switch_rule *window = &record_options.window;
	const char *problem = parse_window(value ?: DEFAULT_WINDOW, window);

	window->bytes = window->bytes ?: MAX_TIMED_WINDOW;
	return check_value("--overwrite", value, problem);
}

const struct cli_option record_option_table[] = {
	{ .heading = "Output:" },
	{ "output", 'o', "FILE",
	  "default perf.data; an old one is kept as FILE.old;\n"
	  "- for standard output, in pipe mode",
	  .take = take_output },
	{ "append", 'A', .help = "add a run to FILE, if it exists",
	  .set = &record_options.appending },
	{ "switch-output", 0, "[=WHEN]",
	  "start a new file after a size (100M), after a time\n"
	  "(30s, 5m, 2h, 1d), or on SIGUSR2 (signal, the default)",
	  .set = &record_options.switching, .take = take_switch_rule },
	{ "switch-max-files", 0, "COUNT", "keep only this many of those files",
	  .number = &record_options.max_files, .limit = MAX_SWITCHED_FILES },
	{ "overwrite", 0, "[=LAST]",
	  "keep only the last bytes (64M, the default) or time (10s),\n"
	  "and write those on SIGUSR2 and at the end",
	  .take = take_window },
	{ "max-size", 0, "SIZE", "stop once this much is written",
	  .number = &record_options.max_size, .parse = parse_size },
	{ .group = file_option_table },
	{ "buildid-all", .help = "with -a or -G, also cache the programs that have no sample",
	  .set = &record_options.caches_all, .use = FOR_BOTH },
	{ .heading =
		  "\nperf record's other events and options work too. If the module's sampler lacks\n"
		  "one, the installed perf takes the samples, and gets perfmirror's side-band." },
	{ "sampler", 0, "WHO", .help = "auto (default), module or perf" },
	{ .group = live_option_table },
	{ .group = perf_option_table },
	{ .name = "no-no-inherit" },
	{ 0 },
};

bool is_option(const struct given_option *given, const char *name)
{
	const struct cli_option *option = command_option(name);

	assert(option);
	return given->option == option;
}

bool has_aux_size(const struct given_option *given)
{
	return is_option(given, "mmap-pages") && strchr(given->value, ',');
}

const struct given_option *find_given(const char *name)
{
	for (size_t i = record_options.nr_given; i--;) {
		if (is_option(&record_options.given[i], name))
			return &record_options.given[i];
	}
	return NULL;
}

/* As in perf, --no-X takes back an earlier --X, and --X an earlier --no-X. */
static bool takes_back(const char *name, const struct cli_option *earlier)
{
	/* -g is short for a --call-graph. */
	const char *other = earlier->name ?: "call-graph";

	return name && (!strcmp(negated_name(name) ?: "", other) ||
			!strcmp(negated_name(other) ?: "", name));
}

int record_options_note(const struct cli_option *option, const char *value)
{
	struct given_option *given = record_options.given;
	size_t kept = 0;

	/* It does more than take back -i. */
	if (option == command_option("no-no-inherit"))
		option = command_option("inherit");
	for (size_t i = 0; i < record_options.nr_given; i++) {
		if (!takes_back(option->name, given[i].option))
			given[kept++] = given[i];
	}
	record_options.nr_given = kept;
	if (option->is_negation)
		return 0;

	given = reallocarray(given, kept + 1, sizeof(*given));
	if (!given)
		return out_of_memory();
	record_options.given = given;
	given[record_options.nr_given++] = (struct given_option){ option, value };
	return 0;
}

/* perf's configuration counts as if it came first on the command line, which can take it back. */
int record_options_init(void)
{
	char value[PERF_CONFIG_VALUE_SIZE] = "";
	bool skips;

	command_add_negations();
	if (!is_setuid())
		perfmirror__perf_config("record.build-id", value);
	skips = !strcmp(value, "skip");
	if (skips && record_options_note(command_option("no-buildid"), NULL))
		return EXIT_FAILURE;
	if (skips || !strcmp(value, "no-cache"))
		return record_options_note(command_option("no-buildid-cache"), NULL);
	return 0;
}

int record_options_apply(bool side_band_only)
{
	int status = 0;

	for (size_t i = 0; i < record_options.nr_given && !status; i++) {
		const struct given_option *given = &record_options.given[i];

		if (!side_band_only || (given->option->use != FOR_SAMPLER && !has_aux_size(given)))
			status = option_apply(given->option, given->value);
	}
	return status;
}

static int check_combinations(void)
{
	const char *renaming = record_options.switching ? "--switch-output" : "--overwrite";
	const bool renames = record_options.switching || record_options.window.bytes;

	if (record_options.appending && (!file_options.output.path || renames))
		return usage_error(
			"--append cannot be combined with -o -, --switch-output or --overwrite");
	if (renames && !file_options.output.path)
		return usage_error("%s needs a file, not -o -", renaming);
	if (renames && !(live.stream.flags & PERFMIRROR_F_NOTICES))
		return usage_error("%s cannot be combined with --no-notices", renaming);
	if (record_options.max_files && !renames)
		return usage_error("--switch-max-files needs --switch-output or --overwrite");
	if (record_options.window.bytes && record_options.rule.bytes)
		return usage_error("with --overwrite, --switch-output takes a time, not a size");
	if (!file_options.output.path && isatty(STDOUT_FILENO))
		return usage_error("-o - would write binary data to a terminal; "
				   "redirect it, or use 'perfmirror trace'");
	return 0;
}

/* Sizes are checked after each batch, so a small @size needs small batches. */
static void limit_batches(__u64 size)
{
	const __u64 watermark = size / 4 + 1;

	if (size && watermark < (live.attr.wakeup_watermark ?: live.stream.ring_size / 2))
		live.attr.wakeup_watermark = watermark;
}

int record_options_finish(void)
{
	if (live_options_finish(operands) || check_combinations())
		return EXIT_USAGE;
	/* Without the tool's own switches, perf sched would find tasks that never got their CPU. */
	for (size_t i = 0; i < live.events.count && !live.exclude_perf; i++)
		live.includes_self |= live.events.items[i].attr.type == PERF_TYPE_TRACEPOINT;
	if (!file_options.output.path)
		live.command_flags = PERFMIRROR_COMMAND_STDOUT_TO_STDERR;
	if (record_options.switching || record_options.window.bytes)
		live.stream.flags |= PERFMIRROR_F_SNAPSHOT;
	limit_batches(record_options.rule.bytes);
	limit_batches(record_options.max_size);
	limit_batches(record_options.window.bytes / 2);
	return 0;
}
