// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The printer: formats records into a buffer, and writes the buffer out. */
#include <time.h>

#include "print/format.h"
#include "tasks/tasks.h"

#define FLUSH_SIZE (64 * 1024)

struct perfmirror_printer {
	int fd;
	enum perfmirror_format format;
	unsigned int flags;
	struct tasks tasks;
	/* The formatted time of day. The part up to the second is reused while it is the same. */
	char tod[48];
	size_t tod_length;
	time_t tod_second;
	size_t used;
	char buffer[FLUSH_SIZE + MAX_LINE_SIZE];
};

int perfmirror_printer_open(int fd, enum perfmirror_format format,
			    struct perfmirror_printer **printer)
{
	*printer = NULL;
	if (format != PERFMIRROR_FORMAT_TEXT && format != PERFMIRROR_FORMAT_JSON)
		return fail_with(EINVAL, "%d is not an enum perfmirror_format", format);
	*printer = calloc(1, sizeof(**printer));
	if (!*printer)
		return fail_no_memory();
	(*printer)->fd = fd;
	(*printer)->format = format;
	return 0;
}

int perfmirror_printer_flush(struct perfmirror_printer *printer)
{
	const int err = perfmirror__write_all(printer->fd, printer->buffer, printer->used);

	printer->used = 0;
	return err ? fail_with_errno(-err, "cannot print the records") : 0;
}

int perfmirror_printer_set_flags(struct perfmirror_printer *printer, unsigned int flags)
{
	if (flags & ~PERFMIRROR_PRINT_TOD)
		return fail_with(EINVAL, "unknown flags %#x for a printer", flags);
	printer->flags = flags;
	return 0;
}

static const char *time_of_day(struct perfmirror_printer *printer, __u64 wall_ns)
{
	const time_t second = wall_ns / NSEC_PER_SEC;
	struct tm local;

	if (!(printer->flags & PERFMIRROR_PRINT_TOD) || !wall_ns)
		return NULL;
	if (!printer->tod_length || second != printer->tod_second) {
		if (!localtime_r(&second, &local))
			return NULL;
		printer->tod_length = strftime(printer->tod, sizeof(printer->tod), "%F %T.",
					       &local);
		printer->tod_second = second;
	}
	*perfmirror__put_padded(printer->tod + printer->tod_length, wall_ns % NSEC_PER_SEC, 9,
				'0') = '\0';
	return printer->tod;
}

int perfmirror_printer_skip(struct perfmirror_printer *printer,
			    const struct perfmirror_record *record)
{
	return perfmirror__tasks_feed(&printer->tasks, record);
}

void perfmirror_printer_begin_run(struct perfmirror_printer *printer)
{
	perfmirror__tasks_clear(&printer->tasks);
}

int perfmirror_printer_print(struct perfmirror_printer *printer,
			     const struct perfmirror_record *record)
{
	const char *tod = time_of_day(printer, record->wall_ns);
	char *out = printer->buffer + printer->used;
	int err;

	if (printer->format == PERFMIRROR_FORMAT_JSON) {
		out = perfmirror__format_json(out, record, tod);
	} else {
		err = perfmirror_printer_skip(printer, record);
		if (err)
			return err;
		out = perfmirror__format_text(out, record,
					      perfmirror__tasks_comm(&printer->tasks, record), tod);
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
	perfmirror__tasks_clear(&printer->tasks);
	free(printer);
	return err;
}
