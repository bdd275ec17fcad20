// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror trace: prints a stream's records as they arrive. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "options/filter_options.h"
#include "output/proto_report.h"
#include "output/shortfalls.h"
#include "session/session.h"
#include "session/signals.h"

static bool json, tod;

static const struct cli_option options[] = {
	{ .heading = "Output:" },
	{ "json",
	  .help = "one JSON object on each line; CMD's own standard\n"
		  "output goes to standard error",
	  .set = &json },
	{ "tod", .help = "also the time of day", .set = &tod },
	{ .group = filter_option_table },
	{ .heading = "                          With -a or -G, --pid is such a filter too." },
	{ .group = live_option_table },
	{ 0 },
};

static int init(char **argv)
{
	(void)argv;
	signals_catch();
	live_options_init();
	return 0;
}

struct tracing {
	struct session session;
	struct perfmirror_printer *printer;
	__u64 records;
	__u64 hidden;
	bool abandoned;
};

static void note_type(const struct perfmirror_proto_type *type, void *context)
{
	(void)context;
	perfmirror__filter_note_type(&record_filter, type->name);
}

static int finish_filter(void)
{
	const char *unknown;

	/* Where it cannot name the targets, --pid chooses among their records. */
	if (live.all || live.cgroup || live.cpus.is_given) {
		record_filter.pids = live.processes;
		live.processes = (struct id_list){ 0 };
	}
	for (size_t i = 0; i < live.prototypes.count; i++)
		perfmirror__filter_note_type(&record_filter, live.prototypes.names[i]);
	/* A patch's types have names of their own. Opening the stream reports an error here. */
	if (live.prototypes.count)
		perfmirror_module_prototypes(note_type, NULL);
	unknown = perfmirror__filter_unknown_type(&record_filter);
	if (unknown)
		return usage_error("there is no type '%s'; a prototype needs --proto too", unknown);
	return 0;
}

static int print_record(struct tracing *tracing, const struct perfmirror_record *record)
{
	const int wanted = perfmirror__filter_apply(&record_filter, record);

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
			session_cgroup_removed();
		return print_record(tracing, record);
	case PERFMIRROR_STEP_IDLE:
		return perfmirror_printer_flush(tracing->printer);
	default:
		return step < 0 ? step : 0;
	}
}

static int trace_to_the_end(struct tracing *tracing)
{
	struct perfmirror_stream *stream = tracing->session.stream;
	const struct perfmirror_record *record = NULL;
	struct shortfalls_text loss;
	int step, err, status = 0;

	do {
		step = perfmirror_stream_next(stream, &record);
		err = take_step(tracing, step, record);
		if (!err && step == PERFMIRROR_STEP_RECORD &&
		    record->subtype == PERFMIRROR_SYNTH_SNAPSHOT_END)
			status = session_start_command(&tracing->session);
		if (step == PERFMIRROR_STEP_WOKEN)
			status = session_woken(&tracing->session,
					       perfmirror_stream_woken_by(stream));
	} while (step && !err && !status);
	if (status)
		return status;
	/* A reader such as head has closed the pipe. That needs no message. */
	if (err == -EPIPE)
		return EXIT_SIGNAL_BASE + SIGPIPE;
	if (err)
		return library_error();
	if (!quiet) {
		loss = shortfalls_describe_stream(stream, live.stream.nr_events,
						  tracing->abandoned);
		say_skipped(perfmirror_stream_skipped(stream));
		proto_summarise(stream);
		if (tracing->hidden)
			say("the filters left out %llu of the records", tracing->hidden);
		say("%llu record%s, %s", tracing->records, plural(tracing->records), loss.text);
	}
	return EXIT_SUCCESS;
}

static int run(void)
{
	const enum perfmirror_format format = json ? PERFMIRROR_FORMAT_JSON :
						     PERFMIRROR_FORMAT_TEXT;
	struct tracing tracing = {};
	int status;

	if (finish_filter() || live_options_finish(operands))
		return EXIT_USAGE;
	if (json)
		live.command_flags = PERFMIRROR_COMMAND_STDOUT_TO_STDERR;
	status = session_prepare(&tracing.session);
	if (!status &&
	    (perfmirror_printer_open(STDOUT_FILENO, format, &tracing.printer) ||
	     perfmirror_printer_set_flags(tracing.printer, tod ? PERFMIRROR_PRINT_TOD : 0)))
		status = library_error();
	if (!status)
		status = session_start(&tracing.session);
	if (!status)
		status = trace_to_the_end(&tracing);
	if (perfmirror_printer_close(tracing.printer) && !status)
		status = library_error();
	perfmirror__filter_free(&record_filter);
	return session_exit(&tracing.session, session_end(&tracing.session, status));
}

const struct command cmd_trace = {
	.name = "trace",
	.summary = "print the same records as they happen",
	.usage =
		"Usage: perfmirror trace [OPTION]... -- CMD [ARGUMENT]...\n"
		"       perfmirror trace [OPTION]... -p PID | -t TID | -a | -G CGROUP [-- CMD]\n"
		"Print mappings, names, forks and exits as they happen, as 'perfmirror dump' does.\n"
		"It ends with CMD or the targets, or on SIGINT or SIGTERM, and exits as CMD did.\n",
	.examples = "  perfmirror trace -- sh -c 'ls | sort'\n"
		    "  perfmirror trace -d -p 1234\n"
		    "  perfmirror trace -a --json | jq -r 'select(.exec) | .comm'\n",
	.options = options,
	.init = init,
	.run = run,
};
