// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Reads a whole file, and passes its runs and records to a consumer. */
#include <stdlib.h>

#include "input/replay_input.h"

int consume_file(const char *path, const struct consumer *consumer, bool *damaged)
{
	const struct perfmirror_reader_info *info;
	const struct perfmirror_record *record;
	struct input_file input;
	long long run = -1;
	int step, err = input_file_open(&input, path);

	if (err)
		return err;
	info = perfmirror_reader_info(input.reader);
	while (!err && (step = perfmirror_reader_next(input.reader, &record)) > 0) {
		if (step != PERFMIRROR_STEP_RECORD)
			continue;
		if (run != info->run)
			err = consumer->begin_run(consumer->context, info->stream_flags);
		run = info->run;
		if (!err)
			err = consumer->feed(consumer->context, record);
	}
	*damaged = input_file_close(&input, err || step ? library_error() : EXIT_SUCCESS);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}
