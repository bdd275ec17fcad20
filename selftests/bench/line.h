/* SPDX-License-Identifier: GPL-2.0-only */
/* A load tells bench_measure when it has set itself up, and when it is done. */
#ifndef BENCH_LINE_H
#define BENCH_LINE_H

#include <err.h>
#include <stdlib.h>
#include <unistd.h>

/* Holds the number of a socket: the load sends a byte, and gets one back. */
#define LINE_VARIABLE "BENCH_LINE"

static inline void cross_line(void)
{
	const char *number = getenv(LINE_VARIABLE);
	char byte = 0;
	int fd;

	if (!number)
		return;
	fd = strtol(number, NULL, 10);
	if (write(fd, &byte, 1) != 1 || read(fd, &byte, 1) != 1)
		err(1, "cannot reach bench_measure");
}

#endif /* BENCH_LINE_H */
