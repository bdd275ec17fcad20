/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The options of dump and trace that choose records. */
#ifndef CLI_FILTER_OPTIONS_H
#define CLI_FILTER_OPTIONS_H

#include "common/cli.h"
#include "options/parse.h"
#include "print/record_filter.h"

#define FILTER_HELP                                                                      \
	"      --type TYPE[,TYPE]  only these types: MMAP2, UNMAP, a prototype's name\n" \
	"      --comm NAME[,NAME]  only records of threads that have one of these names\n"

/* Returns 0, or an exit status after a message. */
static inline int filter_add_types(struct record_filter *filter, const char *value)
{
	return check_value("--type", value,
			   parse_names(value, &filter->types) ?:
				   parse_names(value, &filter->unmatched_types));
}

#endif /* CLI_FILTER_OPTIONS_H */
