/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * Prints a line of JSON of any length on standard output. Write it with the
 * functions of print/json.h, and flush after each element of a list that has no
 * limit. Between two flushes there is room for what one record can hold.
 */
#ifndef CLI_JSON_OUTPUT_H
#define CLI_JSON_OUTPUT_H

#include "print/json.h"

/* Begins the line and its object. Returns where to write the first member. */
char *json_output_begin(void);
/* Prints what was written up to @out. Returns where to go on writing. */
char *json_output_flush(char *out);
/* Ends the object and the line, and prints the rest. */
void json_output_end(char *out);

#endif /* CLI_JSON_OUTPUT_H */
