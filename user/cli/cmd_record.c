// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror record: records a stream into perf.data files. */
#include "record/recording.h"
#include "record/sampler.h"
#include "session/signals.h"

static int init(char **argv)
{
	signals_catch();
	live_options_init();
	file_options_init(argv);
	return record_options_init();
}

static int run(void)
{
	struct recording recording = {};
	struct sampler_choice choice;
	int status;

	status = choose_sampler(&choice);
	if (status)
		return status;
	if (choice.is_perf)
		return record_through_perf(&choice);
	status = record_options_apply(false);
	if (!status)
		status = record_options_finish();
	if (!status && live.sampling.clock_for_cycles)
		inform("warning: this machine cannot count cycles, so cpu-clock is sampled");
	return status ?: session_exit(&recording.session, recording_run(&recording));
}

const struct command cmd_record = {
	.name = "record",
	.summary = "record a command, or tasks that are running, into a perf.data file",
	.usage =
		"Usage: perfmirror record [OPTION]... -- CMD [ARGUMENT]...\n"
		"       perfmirror record [OPTION]... -p PID | -t TID | -a | -G CGROUP [-- CMD]\n"
		"Record mappings, names, forks and exits into a perf.data file.\n"
		"It ends with CMD or the targets, or on SIGINT or SIGTERM, and exits as CMD did.\n",
	.examples = "  perfmirror record -o a.data -- sh -c 'ls | sort'\n"
		    "  perfmirror record -d -p 1234 -- sleep 5\n"
		    "  perfmirror record -g -e '{cpu-clock,page-faults}:S' -- make\n"
		    "  perfmirror record --call-graph dwarf -e cpu-clock -- make\n"
		    "  perfmirror record -e sched:sched_switch -a -- sleep 1\n"
		    "  perfmirror record -a -g --overwrite=10s\n"
		    "  perfmirror record -a --switch-output=1h\n"
		    "  perfmirror record -o - -- make | perf script -i - --show-mmap-events\n",
	.options = record_option_table,
	.init = init,
	.take_option = record_options_note,
	.run = run,
};
