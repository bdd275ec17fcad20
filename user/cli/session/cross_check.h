/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Finds a probe that the kernel never calls, by the records that a recording must
 * have. It looks only at the module's counts, so it costs nothing for each record.
 */
#ifndef CLI_CROSS_CHECK_H
#define CLI_CROSS_CHECK_H

#include "common/cli.h"

/* What is known of a command that the stream has watched from before its exec. */
struct cross_check {
	/* The counts before its exec, and at the end of the stream. */
	struct perfmirror_stats before, after;
	/* A bit for each type that a raw prototype writes, or leaves out, as it likes. */
	__u64 replaced_numbers;
	/* Its exec was to enable the stream. */
	bool enabled_by_exec;
	/* The stream was stopped by a signal, maybe before the command's end. */
	bool interrupted;
	/* It exited before the stream was stopped. */
	bool exited;
	/* These two are false if /proc does not tell. */
	bool has_execed;
	bool had_children;
};

/* Call this at the end of the stream, and before the command @pid is waited for. */
void cross_check_end(struct cross_check *check, const struct perfmirror_stream *stream, pid_t pid);

/* These return true, after a message, if a probe was silent. */
bool cross_check_command(const struct cross_check *check, int wait_status);
bool cross_check_target_exit(const struct perfmirror_stream *stream, const char *const *prototypes);

#endif /* CLI_CROSS_CHECK_H */
