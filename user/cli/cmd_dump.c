// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror dump: prints the records of a perf.data file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/input_file.h"
#include "options/filter_options.h"
#include "output/dump_stats.h"

static bool json, tod, wants_stats;

static int take_times(const char *value)
{
	return check_value("--time", value, parse_time_ranges(value, &record_filter.times));
}

static const struct cli_option options[] = {
	{ .group = input_option_table },
	{ "json", .help = "one JSON object on each line", .set = &json },
	{ "tod", .help = "also the time of day", .set = &tod },
	{ "pid", 0, "PID[,PID]", "only records of these processes, or about them",
	  .ids = &record_filter.pids },
	{ .group = filter_option_table },
	{ "time", 0, "START,END", "only between these seconds; either may be left out",
	  .take = take_times },
	{ "stats", .help = "count the records by type instead", .set = &wants_stats },
	{ 0 },
};

struct dump {
	struct perfmirror_printer *printer;
	struct dump_stats stats;
	/* What the records that the filters leave out say is lacking. */
	struct shortfalls hidden;
	bool saw_tod;
};

static int take_record(struct dump *dump, const struct perfmirror_record *record)
{
	const int wanted = perfmirror__filter_apply(&record_filter, record);

	if (wanted < 0)
		return library_error();
	dump->saw_tod |= record->wall_ns != 0;

	perfmirror__shortfalls_add(&dump->stats.shortfalls, record);
	if (!wanted) {
		perfmirror__shortfalls_add(&dump->hidden, record);
		return perfmirror_printer_skip(dump->printer, record) ? library_error() : 0;
	}
	if (!wants_stats)
		return perfmirror_printer_print(dump->printer, record) ? library_error() : 0;
	return dump_stats_add(&dump->stats, record) ? 0 : out_of_memory();
}

static int print_records(struct dump *dump, struct perfmirror_reader *reader)
{
	const struct perfmirror_reader_info *info = perfmirror_reader_info(reader);
	const struct perfmirror_record *record;
	const char *unknown;
	int step, status = 0;
	__u32 run = 0;

	while (!status && (step = perfmirror_reader_next(reader, &record)) > 0) {
		if (run != info->run) {
			perfmirror_printer_begin_run(dump->printer);
			perfmirror__filter_begin_run(&record_filter);
		}
		run = info->run;
		if (step == PERFMIRROR_STEP_RECORD)
			status = take_record(dump, record);
		else if (perfmirror_printer_flush(dump->printer))
			status = library_error();
	}
	if (status)
		return status;
	if (wants_stats)
		dump_stats_print(&dump->stats, info, json);

	/* Flush before printing a message, so that it comes after the records. */
	if (perfmirror_printer_flush(dump->printer) || step)
		return library_error();
	if (finish_output())
		return EXIT_FAILURE;
	unknown = perfmirror__filter_unknown_type(&record_filter);
	if (unknown)
		return usage_error("there is no type '%s'; --stats lists those in the file",
				   unknown);
	return 0;
}

static int run(void)
{
	const enum perfmirror_format format = json ? PERFMIRROR_FORMAT_JSON :
						     PERFMIRROR_FORMAT_TEXT;
	struct dump dump = { 0 };
	struct input_file input;
	int status = input_file_open(&input);

	if (!status && (perfmirror_printer_open(STDOUT_FILENO, format, &dump.printer) ||
			perfmirror_printer_set_flags(dump.printer, tod ? PERFMIRROR_PRINT_TOD : 0)))
		status = library_error();
	status = status ?: print_records(&dump, input.reader);
	if (!wants_stats)
		shortfalls_warn(&dump.hidden, "the filters leave out the records that say so");
	if (!status && tod && !dump.saw_tod)
		say("warning: %s does not tell the time of day; perf records that with -k",
		    input.name);

	perfmirror_printer_close(dump.printer);
	dump_stats_free(&dump.stats);
	perfmirror__filter_free(&record_filter);
	return input_file_close(&input, status);
}

const struct command cmd_dump = {
	.name = "dump",
	.summary = "print the records of a perf.data file, ours or perf's",
	.usage = "Usage: perfmirror dump [OPTION]...\n"
		 "Print the records of a perf.data file, ours or perf's, in time order.\n"
		 "It needs neither root nor the module.\n",
	.examples = "  perfmirror dump -i a.data\n"
		    "  perfmirror dump --tod --pid 1234 --type COMM,EXIT\n"
		    "  perfmirror dump --json | jq -r 'select(.type == \"MMAP2\") | .filename'\n"
		    "  perf record -o - -- ls | perfmirror dump -i -\n",
	.options = options,
	.operand_advice = "to read that file, use -i",
	.run = run,
};
