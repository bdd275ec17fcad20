/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* One run of record or trace: a stream, its targets, and the command. */
#ifndef CLI_SESSION_H
#define CLI_SESSION_H

#include "session/cross_check.h"
#include "session/delay.h"

struct session {
	struct perfmirror_stream *stream;
	struct perfmirror_command *command;
	/* Every target exited before it could be watched. */
	bool targets_gone;
	bool command_started;
	bool command_exited;
	/* Known once it has started, and once it has died of a signal. */
	pid_t command_pid;
	int command_signal;
	/* The caller has stopped the stream, so the command is ended too. */
	bool cut_short;

	/* The stream has watched the command through its exec, so @cross_check applies. */
	bool command_watched;
	struct cross_check cross_check;
	/* Readable once one of the running targets has exited; or -1. */
	int target_fd;
	bool probe_silent;
	struct delay_timer delay;
};

/* The exit status for a command whose exec has failed with the negative errno @err. */
int status_of_exec(int err);
/* Says why the command could not be run, and gives the exit status. */
int command_error(int err);

/* These two return 0, or an exit status after a message. Open the output between them. */
int session_prepare(struct session *session);
int session_start(struct session *session);
/* These return the same. Call the first when a snapshot has ended. */
int session_start_command(struct session *session);
int session_woken(struct session *session, int fd);
void session_cgroup_removed(void);
/* Takes the exit status so far, and returns the one to exit with. */
int session_end(struct session *session, int status);
/* Dies of the signal that has killed the command, if there was one. Otherwise returns @status. */
int session_exit(const struct session *session, int status);

#endif /* CLI_SESSION_H */
