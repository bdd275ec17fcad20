/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of dump and trace that choose records. */
#ifndef CLI_FILTER_OPTIONS_H
#define CLI_FILTER_OPTIONS_H

#include "options/command.h"
#include "print/record_filter.h"

extern struct record_filter record_filter;
extern const struct cli_option filter_option_table[];

#endif /* CLI_FILTER_OPTIONS_H */
