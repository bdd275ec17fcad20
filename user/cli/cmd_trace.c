// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror trace: prints a stream's records as they arrive. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "options/filter_options.h"
#include "output/proto_report.h"
#include "session/session.h"

static const char help[] =
	"Usage: perfmirror trace [OPTION]... -- CMD [ARGUMENT]...\n"
	"       perfmirror trace [OPTION]... -p PID | -t TID | -a | -G CGROUP [-- CMD]\n"
	"Print mappings, names, forks and exits as they happen, as 'perfmirror dump' does.\n"
	"It ends with CMD or the targets, or on SIGINT or SIGTERM, and exits as CMD did.\n"
	"\n"
	"Output:\n"
	"      --json              one JSON object on each line; CMD's own standard\n"
	"                          output goes to standard error\n"
	"      --tod               also the time of day\n" FILTER_HELP
	"                          With -a or -G, --pid is such a filter too.\n"
	"\n" LIVE_HELP "\n"
	"Examples:\n"
	"  perfmirror trace -- sh -c 'ls | sort'\n"
	"  perfmirror trace -d -p 1234\n"
	"  perfmirror trace -a --json | jq -r 'select(.exec) | .comm'\n";

enum {
	OPT_JSON = OPT_LIVE_END,
	OPT_COMM,
	OPT_TOD,
	OPT_TYPE
};

static const struct option long_options[] = {
	LIVE_OPTIONS,
	{ "json", no_argument, NULL, OPT_JSON },
	{ "tod", no_argument, NULL, OPT_TOD },
	{ "comm", required_argument, NULL, OPT_COMM },
	{ "type", required_argument, NULL, OPT_TYPE },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

struct tracing {
	struct live_options live;
	enum perfmirror_format format;
	unsigned int print_flags;
	bool wants_help;
	struct record_filter filter;

	struct session session;
	struct perfmirror_printer *printer;
	__u64 records;
	__u64 hidden;
	bool abandoned;
};

static int take_option(struct tracing *tracing, int option, const char *value)
{
	switch (option) {
	case 'h':
		tracing->wants_help = true;
		return 0;
	case OPT_TOD:
		tracing->print_flags |= PERFMIRROR_PRINT_TOD;
		return 0;
	case OPT_JSON:
		tracing->format = PERFMIRROR_FORMAT_JSON;
		tracing->live.command_flags = PERFMIRROR_COMMAND_STDOUT_TO_STDERR;
		return 0;
	case OPT_COMM:
		return check_value("--comm", value, parse_comms(value, &tracing->filter.comms));
	case OPT_TYPE:
		return filter_add_types(&tracing->filter, value);
	default:
		return live_options_take(&tracing->live, option, value);
	}
}

static int finish_filter(struct tracing *tracing)
{
	struct live_options *live = &tracing->live;
	const char *unknown;

	/* Where it cannot name the targets, --pid chooses among their records. */
	if (live->all || live->cgroup) {
		tracing->filter.pids = live->processes;
		live->processes = (struct id_list){ 0 };
	}
	for (size_t i = 0; i < live->prototypes.count; i++)
		perfmirror__filter_note_type(&tracing->filter, live->prototypes.names[i]);
	unknown = perfmirror__filter_unknown_type(&tracing->filter);
	return unknown ? usage_error("there is no type '%s'; a prototype needs --proto too",
				     unknown) :
			 0;
}

static int parse_options(struct tracing *tracing, int argc, char **argv)
{
	int option, status;

	while ((option = next_option(argc, argv, "+:h" LIVE_LETTERS, long_options)) != -1) {
		status = take_option(tracing, option, optarg);
		if (status || tracing->wants_help)
			return status;
	}
	return finish_filter(tracing) ?: live_options_finish(&tracing->live, argv + optind);
}

static int print_record(struct tracing *tracing, const struct perfmirror_record *record)
{
	const int wanted = perfmirror__filter_apply(&tracing->filter, record);

	if (wanted < 0)
		return wanted;
	tracing->hidden += !wanted;
	return wanted ? perfmirror_printer_print(tracing->printer, record) :
			perfmirror_printer_skip(tracing->printer, record);
}

static int take_step(struct tracing *tracing, int step, const struct perfmirror_record *record)
{
	switch (step) {
	case PERFMIRROR_STEP_RECORD:
		tracing->records++;
		if (record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END &&
		    record->snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED)
			tracing->abandoned = true;
		if (record->subtype == PERFMIRROR_SYNTH_UNWATCHED &&
		    record->unwatched->reason == PERFMIRROR_UNWATCHED_CGROUP_REMOVED)
			session_cgroup_removed(&tracing->session);
		return print_record(tracing, record);
	case PERFMIRROR_STEP_IDLE:
		return perfmirror_printer_flush(tracing->printer);
	case PERFMIRROR_STEP_WOKEN:
		session_woken(&tracing->session,
			      perfmirror_stream_woken_by(tracing->session.stream));
		return 0;
	default:
		return step < 0 ? step : 0;
	}
}

static int trace_to_the_end(struct tracing *tracing)
{
	struct perfmirror_stream *stream = tracing->session.stream;
	const struct perfmirror_record *record = NULL;
	struct loss_text loss;
	int step, err, status = 0;

	do {
		step = perfmirror_stream_next(stream, &record);
		err = take_step(tracing, step, record);
		if (!err && step == PERFMIRROR_STEP_RECORD &&
		    record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END)
			status = session_start_command(&tracing->session);
	} while (step && !err && !status);
	if (status)
		return status;
	/* A reader such as head has closed the pipe. That needs no message. */
	if (err == -EPIPE)
		return EXIT_SIGNAL_BASE + SIGPIPE;
	if (err)
		return library_error();
	if (!tracing->live.quiet) {
		loss = session_losses(&tracing->session, tracing->abandoned);
		say_skipped(perfmirror_stream_skipped(stream));
		proto_summarise(stream, tracing->live.stream.prototypes);
		if (tracing->hidden)
			say("the filters left out %llu of the records", tracing->hidden);
		say("%llu record%s, %s", tracing->records, plural(tracing->records), loss.text);
	}
	return EXIT_SUCCESS;
}

static int run(struct tracing *tracing)
{
	int status = session_prepare(&tracing->session, &tracing->live);

	if (!status &&
	    (perfmirror_printer_open(STDOUT_FILENO, tracing->format, &tracing->printer) ||
	     perfmirror_printer_set_flags(tracing->printer, tracing->print_flags)))
		status = library_error();
	if (!status)
		status = session_start(&tracing->session);
	if (!status)
		status = trace_to_the_end(tracing);
	if (perfmirror_printer_close(tracing->printer) && !status)
		status = library_error();
	return session_exit(&tracing->session, session_end(&tracing->session, status));
}

int cmd_trace(int argc, char **argv)
{
	struct tracing tracing = { .format = PERFMIRROR_FORMAT_TEXT };
	int status;

	live_options_init(&tracing.live);
	status = parse_options(&tracing, argc, argv);
	if (!status)
		status = tracing.wants_help ? print_help(help) : run(&tracing);
	live_options_free(&tracing.live);
	perfmirror__filter_free(&tracing.filter);
	return status;
}
