// SPDX-License-Identifier: GPL-2.0-only
/* Any bytes as a perf.data file, read to the end and printed in both formats. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <perfmirror/perfmirror.h>

/* A little compressed data can hold any number of records. */
#define MAX_RECORDS 100000

static void print_all(struct perfmirror_reader *reader, int sink)
{
	struct perfmirror_printer *text, *json;
	const struct perfmirror_record *record;
	int step = 1;

	if (perfmirror_printer_open(sink, PERFMIRROR_FORMAT_TEXT, &text) ||
	    perfmirror_printer_open(sink, PERFMIRROR_FORMAT_JSON, &json))
		abort();
	for (int i = 0; i < MAX_RECORDS && step > 0; i++) {
		step = perfmirror_reader_next(reader, &record);
		if (step == PERFMIRROR_STEP_RECORD && (perfmirror_printer_print(text, record) ||
						       perfmirror_printer_print(json, record)))
			abort();
	}
	perfmirror_printer_close(text);
	perfmirror_printer_close(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int sink;
	const struct perfmirror_reader_opts opts = {
		.size = sizeof(opts),
		.fd = memfd_create("perf.data", 0),
	};
	struct perfmirror_reader *reader;

	if (!sink)
		sink = open("/dev/null", O_WRONLY);
	if (sink < 0 || opts.fd < 0 || pwrite(opts.fd, data, size, 0) != (ssize_t)size)
		abort();
	if (!perfmirror_reader_open(&opts, &reader))
		print_all(reader, sink);
	perfmirror_reader_close(reader);
	close(opts.fd);
	return 0;
}
