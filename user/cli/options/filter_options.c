// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Fills in the library's filter of records. */
#include "options/filter_options.h"

struct record_filter record_filter;

static int take_types(const char *value)
{
	return check_value("--type", value, parse_names(value, &record_filter.unmatched_types));
}

static int take_comms(const char *value)
{
	return check_value("--comm", value, parse_comms(value, &record_filter.comms));
}

const struct cli_option filter_option_table[] = {
	{ "type", 0, "TYPE[,TYPE]", "only these types: MMAP2, UNMAP, a prototype's name",
	  .names = &record_filter.types, .take = take_types },
	{ "comm", 0, "NAME[,NAME]", "only records of threads that have one of these names",
	  .take = take_comms },
	{ 0 },
};
