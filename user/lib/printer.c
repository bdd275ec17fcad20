// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Printing records through a buffer. */
#include "format.h"
#include "task_names.h"

#define FLUSH_SIZE (64 * 1024)

struct perfmirror_printer {
	int fd;
	enum perfmirror_format format;
	struct task_names names;
	size_t used;
	char buffer[FLUSH_SIZE + MAX_LINE_SIZE];
};

int perfmirror_printer_open(int fd, enum perfmirror_format format,
			    struct perfmirror_printer **printer)
{
	*printer = NULL;
	if (format != PERFMIRROR_FORMAT_TEXT && format != PERFMIRROR_FORMAT_JSON)
		return pmi_fail(EINVAL, "%d is not an enum perfmirror_format", format);
	*printer = calloc(1, sizeof(**printer));
	if (!*printer)
		return pmi_no_memory();
	(*printer)->fd = fd;
	(*printer)->format = format;
	return 0;
}

int perfmirror_printer_flush(struct perfmirror_printer *printer)
{
	const int err = pmi_write_all(printer->fd, printer->buffer, printer->used);

	printer->used = 0;
	return err ? pmi_fail_errno(-err, "cannot print the records") : 0;
}

int perfmirror_printer_print(struct perfmirror_printer *printer,
			     const struct perfmirror_record *record)
{
	struct task_names *names = &printer->names;
	char *out = printer->buffer + printer->used;
	int err;

	if (printer->format == PERFMIRROR_FORMAT_JSON) {
		out = pmi_format_json(out, record);
	} else {
		err = pmi_names_learn(names, record);
		if (err)
			return err;
		out = pmi_format_text(out, record, pmi_names_find(names, record->tid));
		/* So memory follows the number of live threads, not the length of the run. */
		if (record->type == PERF_RECORD_EXIT)
			pmi_names_forget(names, record->task->tid);
	}
	printer->used = out - printer->buffer;
	return printer->used < FLUSH_SIZE ? 0 : perfmirror_printer_flush(printer);
}

int perfmirror_printer_close(struct perfmirror_printer *printer)
{
	int err;

	if (!printer)
		return 0;
	err = perfmirror_printer_flush(printer);
	pmi_names_free(&printer->names);
	free(printer);
	return err;
}
