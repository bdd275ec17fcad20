/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * A subcommand and its options. One row gives an option's spellings, its help and its effect.
 * The values go to variables of the file that has the rows, and last as long as the process.
 */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "common/cli.h"
#include "options/parse.h"

/* What an option of record has to do with perf record. */
enum perf_use {
	NOT_FOR_PERF,
	/* If perf takes the samples, it gets the option too; or gets it in place of the module. */
	FOR_BOTH,
	FOR_SAMPLER,
	/* The rest are perf's own. The module's sampler does this anyway, or has no need of it. */
	CHANGES_NOTHING,
	/* perf must take the samples. */
	NEEDS_PERF,
	/* perf must write the file too, with its own side-band. */
	NEEDS_PERF_ALONE,
	/* perf does something else than record, and writes no file. */
	RECORDS_NOTHING,
};

/* A table ends in a zeroed row. The members are in the order in which a row reads best. */
struct cli_option { /* NOLINT(clang-analyzer-optin.performance.Padding) */
	const char *name;
	char letter;
	/* What the help calls its value, if it has one: "FILE", or "[=LEVEL]" if it is optional. */
	const char *value;
	/* Without this, the help does not list it. */
	const char *help;

	/* Its effects. Each one that is given takes place. */
	bool *set, *clear;
	const char **text;
	struct id_list *ids;
	struct name_list *names;
	/* Without @parse, it is a count from 1 to @limit. */
	__u64 *number, limit;
	const char *(*parse)(const char *text, __u64 *number);
	__u64 *flags, sets, clears;
	/* Returns 0, or an exit status after a message. */
	int (*take)(const char *value);

	enum perf_use use;
	/* Why record refuses this option of perf's. */
	const char *refusal;
	/* It is from command_add_negations(), and only takes back its opposite. */
	bool is_negation;

	/* A row can also be lines of the help, or stand for all the rows of another table. */
	const char *heading;
	const struct cli_option *group;
};

/* Its functions return 0 or an exit status. Only @run is required. */
struct command {
	const char *name;
	/* Its line in the tool's help, and its own help before and after the options. */
	const char *summary, *usage, *examples;
	const struct cli_option *options;
	/* Where the options' help starts, if not in the usual column. */
	int help_column;

	/* Gets the whole command line, before that is read. */
	int (*init)(char **argv);
	/* Gets each option, in place of option_apply(). */
	int (*take_option)(const struct cli_option *option, const char *value);
	/* With this, options may follow the operands. */
	int (*take_operand)(char *operand);
	bool operands_are_files;
	/* With this it takes no operand, and says this of one. */
	const char *operand_advice;
	int (*run)(void);
};

extern const struct command cmd_doctor, cmd_dump, cmd_list, cmd_maps, cmd_merge, cmd_new,
	cmd_record, cmd_run, cmd_shared, cmd_timeline, cmd_trace, cmd_tree, cmd_verify;

/* The words after the options, in a list that ends in NULL. Set before @run is called. */
extern char **operands;

/* @argv is the whole command line, with the subcommand's name in argv[1]. */
int command_run(const struct command *command, int argc, char **argv);
/* Gives each --X of the running command a --no-X, and each --no-X a --X, where it lacks that. */
void command_add_negations(void);
/* Of the running command. Returns NULL if it has none of that name. */
const struct cli_option *command_option(const char *name);
int option_apply(const struct cli_option *option, const char *value);

/* If @name is no-X, this returns X, and else NULL. */
static inline const char *negated_name(const char *name)
{
	return strncmp(name, "no-", strlen("no-")) ? NULL : name + strlen("no-");
}

#endif /* CLI_COMMAND_H */
