/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Opening the output replaces FILE and FILE.old, and only afterwards does it show whether
 * the command can start. Until then, each of the two has a second name.
 */
#ifndef CLI_SPARED_FILES_H
#define CLI_SPARED_FILES_H

void spared_files_hold(const char *output);
/* Leaves both as they were. Does nothing if they are not held. */
void spared_files_restore(void);
/* Lets the change stand. May be called again, and after a restore. */
void spared_files_release(void);

#endif /* CLI_SPARED_FILES_H */
