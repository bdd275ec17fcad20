/* SPDX-License-Identifier: GPL-2.0-only */
/* Replays a log, and compares the result with /proc. The process must be at rest. */
#ifndef SELFTESTS_PICTURE_H
#define SELFTESTS_PICTURE_H

#include "records.h"

long count_threads(pid_t pid);
/* Without [vsyscall]. */
long count_mappings(pid_t pid);

/* Threads that the log lacks, has wrongly named, or has not seen end. Prints the first few. */
long wrong_threads(const struct log *log, pid_t pid);
/*
 * Mappings in /proc that the log's MMAP2 records lack or describe wrongly. The
 * reverse is no error, as there is no record for an unmapping.
 */
long wrong_mappings(const struct log *log, pid_t pid);

static inline long wrong_in_picture(const struct log *log, pid_t pid)
{
	return wrong_threads(log, pid) + wrong_mappings(log, pid);
}

#endif
