/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The filters that dump and trace share. */
#ifndef CLI_RECORD_FILTER_H
#define CLI_RECORD_FILTER_H

#include "common/cli.h"
#include "options/parse.h"
#include "print/task_names.h"

#define FILTER_HELP                                                                      \
	"      --type TYPE[,TYPE]  only these types: MMAP2, UNMAP, a prototype's name\n" \
	"      --comm NAME[,NAME]  only records of threads that have one of these names\n"

/* A record must pass each list that is not empty. */
struct record_filter {
	struct name_list types;
	struct id_list pids;
	struct name_list comms;
	struct time_ranges times;

	/* The names in @types not yet matched to a type. A file can describe types of its own. */
	struct name_list unmatched_types;
	/* Is kept only for @comms. */
	struct task_names names;
};

/* Returns 0, or an exit status after a message. */
int filter_add_types(struct record_filter *filter, const char *value);
/* Call this for every record, in order. Returns 1 if it passes, 0 if not, or a library error. */
int filter_apply(struct record_filter *filter, const struct perfmirror_record *record);
void filter_begin_run(struct record_filter *filter);

void filter_note_type(struct record_filter *filter, const char *type);
/* One of the types that is neither built in nor noted, or NULL. */
const char *filter_unknown_type(struct record_filter *filter);
void filter_free(struct record_filter *filter);

#endif /* CLI_RECORD_FILTER_H */
