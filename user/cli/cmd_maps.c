// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror maps: replays a file, to find a process's address space at one moment. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "input/input_file.h"
#include "output/maps_print.h"

#define TIME_FORMAT    "%llu.%09llu"
#define TIME_PARTS(ns) (ns) / NSEC_PER_SEC, (ns) % NSEC_PER_SEC

static struct {
	__u32 pid;
	bool has_time, has_address, json;
	__u64 time, address;
} query;

static int take_pid(const char *value)
{
	struct id_list list = { 0 };
	const bool is_one = !parse_ids(value, &list) && list.count == 1;

	if (is_one)
		query.pid = list.ids[0];
	free(list.ids);
	return check_value("--pid", value, is_one ? NULL : "give one process id");
}

static const struct cli_option options[] = {
	{ .group = input_option_table },
	{ "pid", 'p', "PID", "the process", .take = take_pid },
	{ "at", 0, "TIME", "seconds, as dump prints them; by default the\nprocess's last moment",
	  .set = &query.has_time, .number = &query.time, .parse = parse_time },
	{ "addr", 0, "ADDR",
	  "tell only which file and offset this hexadecimal\n"
	  "address was; the exit status is 1 if it was unmapped",
	  .set = &query.has_address, .number = &query.address, .parse = parse_address },
	{ "json", .help = "one JSON object", .set = &query.json },
	{ 0 },
};

struct search {
	struct perfmirror_replay *replay;
	/* Until --at is reached, this holds the last process with the pid that has ended. */
	struct maps_answer answer;
	bool time_reached;
	/* The time of the latest record. */
	__u64 time;
	__u64 last_record_time;
	/* --at has its answer from an earlier run, and a later one may have one as well. */
	bool answered_in_earlier_run;
	bool time_repeats;
	bool any_time;
	/* The answer is the exact one at the end of this run, so nothing in it can be better. */
	bool answered_at_stop;
	/* For messages: how many processes had the pid, and whose thread it was, if it was one. */
	__u64 nr_processes;
	__u32 process_of_thread;
};

static int save_address_space(struct search *search)
{
	struct perfmirror_address_space *space;
	const int err = perfmirror_address_space_open(search->replay, query.pid, &space);

	if (err)
		return err == -ESRCH ? 0 : err;
	perfmirror_address_space_close(search->answer.space);
	search->answer.space = space;
	search->answer.time = search->time;
	return 0;
}

static int process_ended(void *context, __u32 pid)
{
	struct search *search = context;

	if (pid != query.pid)
		return 0;
	search->nr_processes++;
	return search->time_reached || search->answered_at_stop ? 0 : save_address_space(search);
}

static int reach_query_time(struct search *search)
{
	search->time_reached = true;
	search->time = query.time;
	return save_address_space(search);
}

static bool has_answer_at_query_time(const struct search *search)
{
	return search->time_reached && search->answer.space && search->answer.time == query.time;
}

/* Files can be joined in any order, so a later run may still have the time of --at. */
static int begin_run(void *context, __u64 stream_flags)
{
	struct search *search = context;
	const int err = perfmirror_replay_begin_run(search->replay, stream_flags);

	search->answered_at_stop = false;
	search->answered_in_earlier_run = has_answer_at_query_time(search);
	search->time_reached = search->answered_in_earlier_run;
	return err;
}

/* Records of a snapshot can follow the stop, but by then changes are no longer recorded. */
static int save_at_stop(struct search *search)
{
	const int err = save_address_space(search);
	const struct maps_answer *answer = &search->answer;

	search->answered_at_stop = answer->space && answer->time == search->time &&
				   !perfmirror_address_space_doubts(answer->space);
	return err;
}

/* Records after --at are fed too, since a LOST record comes later than the loss. */
static int feed(void *context, const struct perfmirror_record *record)
{
	struct search *search = context;
	const bool has_time = record->time && record->time != ~0ULL;

	if (has_time && query.has_time && !search->time_reached && record->time > query.time) {
		const int err = reach_query_time(search);

		if (err)
			return err;
	}
	if (has_time) {
		search->time = record->time;
		search->any_time = true;
		search->time_repeats |= search->answered_in_earlier_run &&
					record->pid == query.pid && record->time <= query.time;
	}
	if (!query.has_time && record->subtype == PERFMIRROR_SYNTH_UNWATCHED &&
	    record->unwatched->reason == PERFMIRROR_UNWATCHED_STOP) {
		const int err = save_at_stop(search);

		if (err)
			return err;
	}
	if (record->tid == query.pid && record->pid != query.pid)
		search->process_of_thread = record->pid;
	if (record->type == PERF_RECORD_FORK && record->task->tid == query.pid &&
	    record->task->pid != query.pid)
		search->process_of_thread = record->task->pid;
	return perfmirror_replay_feed(search->replay, record);
}

/* A process that outlived the recording is taken to be as it was last seen. */
static int end_search(struct search *search)
{
	int err = 0;

	search->last_record_time = search->time;
	if (query.has_time && !search->time_reached) {
		search->answer.after_end = query.time > search->time;
		err = reach_query_time(search);
	}
	return err ? err : perfmirror_replay_begin_run(search->replay, 0);
}

static bool explain_no_answer(const struct search *search)
{
	const __u32 pid = query.pid;

	if (!search->nr_processes && search->process_of_thread)
		say("%u is a thread of process %u; ask for that", pid, search->process_of_thread);
	else if (!search->nr_processes)
		say("the recording has no process %u", pid);
	else if (query.has_time && !search->any_time)
		say("the records have no times, so --at cannot be used");
	else if (!search->answer.space)
		say("process %u does not appear until after " TIME_FORMAT, pid,
		    TIME_PARTS(query.time));
	else if (query.has_time && search->answer.time < query.time)
		say("the recording of process %u ends at " TIME_FORMAT ", before " TIME_FORMAT, pid,
		    TIME_PARTS(search->answer.time), TIME_PARTS(query.time));
	else
		return false;
	return true;
}

static int print_answer(const struct search *search)
{
	const struct maps_answer *answer = &search->answer;
	bool found = true;

	if (explain_no_answer(search))
		return EXIT_FAILURE;
	if (!query.has_time && search->nr_processes > 1)
		say("%llu processes had pid %u; this is the last, and --at picks another",
		    search->nr_processes, query.pid);
	if (search->time_repeats)
		say("warning: several runs may have had process %u at that time; this is the first",
		    query.pid);
	if (answer->after_end)
		say("the last record is at " TIME_FORMAT "; --at takes the times that dump prints",
		    TIME_PARTS(search->last_record_time));
	if (query.has_address)
		found = print_address(answer, query.address, query.json);
	else
		print_maps(answer, query.json);
	if (finish_output())
		return EXIT_FAILURE;
	if (!found)
		say("0x%llx was not mapped in process %u at " TIME_FORMAT, query.address, query.pid,
		    TIME_PARTS(answer->time));
	return found && !answer->damaged ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(void)
{
	struct search search = { .answer.pid = query.pid };
	const struct perfmirror_replay_opts opts = {
		.size = sizeof(opts),
		.process_ended = process_ended,
		.context = &search,
	};
	const struct consumer consumer = { begin_run, feed, &search };
	int status;

	if (!query.pid)
		return usage_error("--pid is missing; 'perfmirror dump' shows the processes");
	if (perfmirror_replay_open(&opts, &search.replay))
		return library_error();
	status = consume_input(&consumer, &search.answer.damaged);
	if (!status)
		status = end_search(&search) ? library_error() : print_answer(&search);
	perfmirror_address_space_close(search.answer.space);
	perfmirror_replay_close(search.replay);
	return status;
}

const struct command cmd_maps = {
	.name = "maps",
	.summary = "print a process's address space at some moment of such a file",
	.usage = "Usage: perfmirror maps --pid PID [OPTION]...\n"
		 "Print a process's address space as /proc/PID/maps showed it, from a perf.data\n"
		 "file, ours or perf's. It needs neither root nor the module. Where the answer\n"
		 "may not be exact, as without 'record --exact-maps', a warning says why.\n",
	.examples = "  perfmirror maps -i a.data --pid 1234\n"
		    "  perfmirror maps --pid 1234 --at 5210.25 --addr 0x7f3a1c028e40\n"
		    "  perfmirror maps --pid 1234 --json | jq -r '.mappings[].filename'\n",
	.options = options,
	.operand_advice = "name the file with -i, the process with --pid",
	.run = run,
};
