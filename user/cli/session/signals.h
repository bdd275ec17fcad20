/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Signal handling for record and trace. The handlers act on the stream directly, so
 * they work even while the output is blocked. The first SIGINT, SIGTERM or SIGHUP
 * stops the stream. The second abandons its snapshot, and leaves the output a few
 * seconds to finish. The third ends the process. SIGUSR2 asks for a file, or does nothing.
 */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include "common/cli.h"

void signals_catch(void);
void signals_stop_stream(struct perfmirror_stream *stream);
void signals_set_fatal(bool fatal);
void signals_command_started(pid_t pid, bool takes_signal);
void signals_switch_on_usr2(struct perfmirror_recorder *recorder);
void signals_serve_held_usr2(void);
void signals_release(void);
/* If a request to stop ends the process, it first prints @line. NULL for none. */
void signals_set_last_words(const char *line);
/* The signal that asked us to stop, or 0. */
int signals_stop_signal(void);
void signals_die_of(int number);

#endif /* CLI_SIGNALS_H */
