// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror dump: prints the records of a perf.data file. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/input_file.h"
#include "options/filter_options.h"
#include "output/dump_stats.h"

static const char help[] =
	"Usage: perfmirror dump [OPTION]...\n"
	"Print the records of a perf.data file, ours or perf's, in time order.\n"
	"It needs neither root nor the module.\n"
	"\n" INPUT_HELP "      --json              one JSON object on each line\n"
	"      --tod               also the time of day\n"
	"      --pid PID[,PID]     only records of these processes, or about them\n" FILTER_HELP
	"      --time START,END    only between these seconds; either may be left out\n"
	"      --stats             count the records by type instead\n"
	"  -h, --help              show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror dump -i a.data\n"
	"  perfmirror dump --tod --pid 1234 --type COMM,EXIT\n"
	"  perfmirror dump --json | jq -r 'select(.type == \"MMAP2\") | .filename'\n"
	"  perf record -o - -- ls | perfmirror dump -i -\n";

enum {
	OPT_JSON = 256,
	OPT_COMM,
	OPT_PID,
	OPT_TIME,
	OPT_STATS,
	OPT_TOD,
	OPT_TYPE
};

static const struct option long_options[] = {
	{ "comm", required_argument, NULL, OPT_COMM },
	{ "input", required_argument, NULL, 'i' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "pid", required_argument, NULL, OPT_PID },
	{ "stats", no_argument, NULL, OPT_STATS },
	{ "time", required_argument, NULL, OPT_TIME },
	{ "tod", no_argument, NULL, OPT_TOD },
	{ "type", required_argument, NULL, OPT_TYPE },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct dump {
	const char *path;
	bool json;
	bool tod;
	bool wants_stats;
	bool wants_help;
	struct record_filter filter;

	struct perfmirror_printer *printer;
	struct dump_stats stats;
	/* What the records that the filters leave out say is lacking. */
	struct shortfalls hidden;
	bool saw_tod;
};

static int take_record(struct dump *dump, const struct perfmirror_record *record)
{
	const int wanted = perfmirror__filter_apply(&dump->filter, record);

	if (wanted < 0)
		return library_error();
	dump->saw_tod |= record->wall_ns != 0;

	perfmirror__shortfalls_add(&dump->stats.shortfalls, record);
	if (!wanted) {
		perfmirror__shortfalls_add(&dump->hidden, record);
		return perfmirror_printer_skip(dump->printer, record) ? library_error() : 0;
	}
	if (!dump->wants_stats)
		return perfmirror_printer_print(dump->printer, record) ? library_error() : 0;
	return dump_stats_add(&dump->stats, record) ? 0 : out_of_memory();
}

static int report_unknown_types(struct dump *dump)
{
	const char *type = perfmirror__filter_unknown_type(&dump->filter);

	return type ? usage_error("there is no type '%s'; --stats lists those in the file", type) :
		      0;
}

static int print_records(struct dump *dump, struct perfmirror_reader *reader)
{
	const struct perfmirror_reader_info *info = perfmirror_reader_info(reader);
	const struct perfmirror_record *record;
	int step, status = 0;
	__u32 run = 0;

	while (!status && (step = perfmirror_reader_next(reader, &record)) > 0) {
		if (run != info->run) {
			perfmirror_printer_begin_run(dump->printer);
			perfmirror__filter_begin_run(&dump->filter);
		}
		run = info->run;
		if (step == PERFMIRROR_STEP_RECORD)
			status = take_record(dump, record);
		else if (perfmirror_printer_flush(dump->printer))
			status = library_error();
	}
	if (status)
		return status;
	if (dump->wants_stats)
		dump_stats_print(&dump->stats, info, dump->json);

	/* Flush before printing a message, so that it comes after the records. */
	if (perfmirror_printer_flush(dump->printer) || step)
		return library_error();
	return finish_output() ?: report_unknown_types(dump);
}

static int run(struct dump *dump)
{
	const enum perfmirror_format format = dump->json ? PERFMIRROR_FORMAT_JSON :
							   PERFMIRROR_FORMAT_TEXT;
	struct input_file input;
	int status = input_file_open(&input, dump->path);

	if (!status &&
	    (perfmirror_printer_open(STDOUT_FILENO, format, &dump->printer) ||
	     perfmirror_printer_set_flags(dump->printer, dump->tod ? PERFMIRROR_PRINT_TOD : 0)))
		status = library_error();
	status = status ?: print_records(dump, input.reader);
	if (!dump->wants_stats)
		shortfalls_warn(&dump->hidden, "the filters leave out the records that say so");
	if (!status && dump->tod && !dump->saw_tod)
		say("warning: %s does not tell the time of day; perf records that with -k",
		    input.name);

	perfmirror_printer_close(dump->printer);
	dump_stats_free(&dump->stats);
	return input_file_close(&input, status);
}

static int take_option(struct dump *dump, int option, const char *value)
{
	switch (option) {
	case 'i':
		dump->path = value;
		return 0;
	case 'h':
		dump->wants_help = true;
		return 0;
	case OPT_JSON:
		dump->json = true;
		return 0;
	case OPT_STATS:
		dump->wants_stats = true;
		return 0;
	case OPT_TOD:
		dump->tod = true;
		return 0;
	case OPT_PID:
		return check_value("--pid", value, parse_ids(value, &dump->filter.pids));
	case OPT_COMM:
		return check_value("--comm", value, parse_comms(value, &dump->filter.comms));
	case OPT_TIME:
		return check_value("--time", value, parse_time_ranges(value, &dump->filter.times));
	case OPT_TYPE:
		return filter_add_types(&dump->filter, value);
	default:
		return EXIT_USAGE;
	}
}

int cmd_dump(int argc, char **argv)
{
	struct dump dump = { 0 };
	int option, status = 0;

	while (!status && !dump.wants_help &&
	       (option = next_option(argc, argv, "+:hi:", long_options)) != -1)
		status = take_option(&dump, option, optarg);

	if (dump.wants_help)
		status = print_help(help);
	else if (!status && optind < argc)
		status = unexpected_operand(argv, "to read that file, use -i");
	else if (!status)
		status = run(&dump);

	perfmirror__filter_free(&dump.filter);
	return status;
}
