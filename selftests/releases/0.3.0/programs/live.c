// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Prints the code that a command and its children map: live CMD [ARGUMENT]... */
#include <err.h>
#include <stdio.h>

#include <perfmirror/perfmirror.h>

static int check(int result)
{
	if (result < 0)
		errx(1, "%s", perfmirror_last_error());
	return result;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr;
	struct perfmirror_stream_opts opts = { .size = sizeof(opts), .attr = &attr };
	const struct perfmirror_record *record;
	struct perfmirror_command *command;
	struct perfmirror_stream *stream;
	int step;

	if (argc < 2)
		errx(2, "give a command to run");
	check(perfmirror_attr_init(&attr, sizeof(attr)));
	attr.enable_on_exec = 1;
	check(perfmirror_stream_open(&opts, &stream));
	check(perfmirror_command_prepare(argv + 1, 0, &command));
	check(perfmirror_stream_hook_process(stream, perfmirror_command_pid(command)));
	check(perfmirror_command_start(command));
	while ((step = check(perfmirror_stream_next(stream, &record))) != PERFMIRROR_STEP_END) {
		if (step == PERFMIRROR_STEP_RECORD && record->type == PERF_RECORD_MMAP2)
			printf("%u maps %s\n", record->pid, record->mmap->filename);
	}
	check(perfmirror_command_wait(command));
	perfmirror_command_close(command);
	perfmirror_stream_close(stream);
	return 0;
}
