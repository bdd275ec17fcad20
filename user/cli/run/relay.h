/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Stands between a command and our own parent. */
#ifndef CLI_RELAY_H
#define CLI_RELAY_H

#include "run/shim_reports.h"

/*
 * Starts @command, and passes signals on to it and reads @reports until it has ended.
 * Returns its wait status, or a negative errno with the library's message.
 */
int relay_until_end(struct perfmirror_command *command, struct shim_reports *reports);

#endif /* CLI_RELAY_H */
