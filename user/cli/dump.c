// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror dump */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"

static const char help[] =
	"Usage: perfmirror dump [OPTION]...\n"
	"Print the records of a perf.data file, ours or perf's, in time order.\n"
	"It needs neither root nor the module.\n"
	"\n"
	"  -i, --input FILE   - for standard input; by default that, if it is a pipe,\n"
	"                     and else perf.data\n"
	"      --json         one JSON object on each line\n"
	"  -h, --help         show this help\n"
	"\n"
	"Examples:\n"
	"  perfmirror dump -i a.data\n"
	"  perfmirror dump --json | jq -r 'select(.type == \"MMAP2\") | .filename'\n"
	"  perf record -o - -- ls | perfmirror dump -i -\n";

enum {
	OPT_JSON = 256
};

static const struct option long_options[] = {
	{ "input", required_argument, NULL, 'i' },
	{ "json", no_argument, NULL, OPT_JSON },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static int print_records(struct perfmirror_reader *reader, struct perfmirror_printer *printer)
{
	const struct perfmirror_record *record;
	int step, err = 0;

	while (!err && (step = perfmirror_reader_next(reader, &record)) > 0) {
		if (step == PERFMIRROR_STEP_RECORD)
			err = perfmirror_printer_print(printer, record);
		else
			err = perfmirror_printer_flush(printer);
	}
	/* Before any message, so that the two come in order. */
	if (!err)
		err = perfmirror_printer_flush(printer);
	return err || step ? library_error() : EXIT_SUCCESS;
}

static int report_gaps(const struct perfmirror_reader_info *info, const char *name)
{
	say_skipped(info->skipped);
	if (info->truncated)
		say("warning: %s is truncated or unfinished; its whole records end at offset %llu",
		    name, info->truncated_at);
	if (!info->malformed)
		return EXIT_SUCCESS;
	say("%s is damaged: skipped %llu malformed record%s, the first at offset %llu", name,
	    info->malformed, plural(info->malformed), info->first_malformed_at);
	return EXIT_FAILURE;
}

static int dump(const char *path, enum perfmirror_format format)
{
	const struct perfmirror_reader_opts opts = {
		.size = sizeof(opts),
		.path = strcmp(path, "-") ? path : NULL,
		.fd = STDIN_FILENO,
	};
	struct perfmirror_printer *printer = NULL;
	struct perfmirror_reader *reader;
	int status;

	if (!opts.path && isatty(STDIN_FILENO))
		return usage_error("standard input is a terminal; redirect it, or use -i FILE");
	if (perfmirror_reader_open(&opts, &reader) ||
	    perfmirror_printer_open(STDOUT_FILENO, format, &printer)) {
		status = library_error();
	} else {
		status = print_records(reader, printer);
		if (report_gaps(perfmirror_reader_info(reader),
				opts.path ? path : "standard input"))
			status = EXIT_FAILURE;
	}
	perfmirror_printer_close(printer);
	perfmirror_reader_close(reader);
	return status;
}

/* As perf script chooses. */
static const char *default_input(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && S_ISFIFO(status.st_mode) ? "-" : DEFAULT_FILE;
}

int cmd_dump(int argc, char **argv)
{
	enum perfmirror_format format = PERFMIRROR_FORMAT_TEXT;
	const char *path = NULL;
	int option;

	while ((option = next_option(argc, argv, "+:hi:", long_options)) != -1) {
		switch (option) {
		case 'i':
			path = optarg;
			break;
		case OPT_JSON:
			format = PERFMIRROR_FORMAT_JSON;
			break;
		case 'h':
			return print_help(help);
		default:
			return EXIT_USAGE;
		}
	}
	if (optind < argc)
		return usage_error("unexpected '%s'; to read that file, use -i", argv[optind]);
	return dump(path ? path : default_input(), format);
}
