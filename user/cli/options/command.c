// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs a subcommand: reads its command line by its table of options, or prints that as its help. */
#include <assert.h>
#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#include "live/command.h"
#include "options/command.h"
#include "options/scan.h"

#define MAX_ROWS    512
#define HELP_COLUMN 26

/* What getopt_long() returns for a row without a letter: this, plus its index. */
#define FIRST_LONG 256

char **operands;

/* The running command's table, with its groups spelled out; and the same for getopt_long(). */
static struct cli_option rows[MAX_ROWS];
static struct option long_options[MAX_ROWS];
static char letters[3 * MAX_ROWS] = "+:";
static size_t nr_rows, nr_long_options;

/* The value of the last option, or NULL. */
static const char *last_value;

static void add_row(const struct cli_option *row)
{
	int has_arg = no_argument;

	assert(nr_rows + 1 < MAX_ROWS);
	if (row->value)
		has_arg = *row->value == '[' ? optional_argument : required_argument;
	if (row->name)
		long_options[nr_long_options++] = (struct option){
			row->name, has_arg, NULL, row->letter ?: FIRST_LONG + (int)nr_rows
		};
	/* One colon says that it needs a value, and two that it may have one. */
	if (row->letter)
		sprintf(strchr(letters, '\0'), "%c%.*s", row->letter, has_arg, "::");
	rows[nr_rows++] = *row;
}

static void add_table(const struct cli_option *row)
{
	for (; row->name || row->letter || row->heading || row->group; row++) {
		if (row->group)
			add_table(row->group);
		else
			add_row(row);
	}
}

const struct cli_option *command_option(const char *name)
{
	for (size_t i = 0; i < nr_rows; i++) {
		if (rows[i].name && !strcmp(rows[i].name, name))
			return &rows[i];
	}
	return NULL;
}

static void add_negation(const char *name)
{
	if (name && !command_option(name))
		add_row(&(struct cli_option){ name, .is_negation = true });
}

void command_add_negations(void)
{
	static char names[MAX_ROWS][40];
	const size_t count = nr_long_options;

	for (size_t i = 0; i < count; i++) {
		snprintf(names[i], sizeof(names[i]), "no-%s", long_options[i].name);
		add_negation(names[i]);
		add_negation(negated_name(long_options[i].name));
	}
}

static void print_row(const struct cli_option *row, int column)
{
	int width = row->letter ? printf("  -%c", row->letter) : printf("    ");

	if (row->name)
		width += printf("%s --%s", row->letter ? "," : " ", row->name);
	if (row->value)
		width += printf("%s%s", *row->value == '[' ? "" : " ", row->value);
	if (width >= column) {
		putchar('\n');
		width = 0;
	}
	for (const char *line = row->help, *end; *line; line = end + !!*end, width = 0) {
		end = strchrnul(line, '\n');
		printf("%*s%.*s\n", column - width, "", (int)(end - line), line);
	}
}

static int print_help(const struct command *command)
{
	printf("%s\n", command->usage);
	for (size_t i = 0; i < nr_rows; i++) {
		if (rows[i].heading)
			puts(rows[i].heading);
		else if (rows[i].help)
			print_row(&rows[i], command->help_column ?: HELP_COLUMN);
	}
	printf("\nExamples:\n%s", command->examples);
	return finish_output();
}

int option_apply(const struct cli_option *option, const char *value)
{
	const char *problem = NULL;

	if (option->set)
		*option->set = true;
	if (option->clear)
		*option->clear = false;
	if (option->text)
		*option->text = value;
	if (option->flags)
		*option->flags = (*option->flags | option->sets) & ~option->clears;
	if (option->ids)
		problem = parse_ids(value, option->ids);
	if (option->names)
		problem = parse_names(value, option->names);
	if (option->parse)
		problem = option->parse(value, option->number);
	else if (option->number)
		problem = parse_count(value, option->limit, option->number);

	if (problem && option->letter)
		return usage_error("bad value '%s' for -%c: %s", value, option->letter, problem);
	if (problem)
		return usage_error("bad value '%s' for --%s: %s", value, option->name, problem);
	return option->take ? option->take(value) : 0;
}

/* @option is what getopt_long() has returned. */
static const struct cli_option *row_of(int option)
{
	const struct cli_option *row = rows;

	if (option >= FIRST_LONG)
		return &rows[option - FIRST_LONG];
	while (row->letter != option)
		row++;
	return row;
}

static bool precedes_more_options(char **words)
{
	if (!words[1] || words[1][0] != '-')
		return false;
	while (*++words) {
		if (!strcmp(*words, "--"))
			return true;
	}
	return false;
}

/* A command or a file that exists is never taken for a value, so "-z 7z a" runs 7z. */
static bool is_operand(const char *word, bool operands_are_files)
{
	char path[PATH_MAX];

	if (strchr(word, '/'))
		return true;
	if (operands_are_files)
		return strchr(word, '.') || !access(word, F_OK);
	return perfmirror__find_program(word, path, sizeof(path)) != -ENOENT;
}

/* getopt takes an optional value only from the option's own word, as in -z3 or --overwrite=10s. */
static bool is_optional_value(char **words, bool operands_are_files)
{
	const char *word = words[0];

	return word && *word != '-' &&
	       (is_digit(word[*word == '.']) || is_word(word, "signal") ||
		precedes_more_options(words)) &&
	       !is_operand(word, operands_are_files);
}

/* As the 2 in "-p 1 2", or the M in "-m 4 M -- ls". */
static bool is_rest_of_value(char **words)
{
	const char *word = words[0];

	return last_value && word && *word && *word != '-' &&
	       (!word[strspn(word, "0123456789.,:")] || precedes_more_options(words)) &&
	       !is_operand(word, false) && access(word, F_OK);
}

static int report_bad_option(int option, const char *word)
{
	if (option == ':')
		return usage_error("%s needs a value", word);
	if (strncmp(word, "--", 2))
		return usage_error("unknown option -%c", optopt);
	if (optopt)
		return usage_error("%.*s takes no value", (int)strcspn(word, "="), word);
	return usage_error("unknown or ambiguous option %s", word);
}

static int report_split_value(const char *word)
{
	return usage_error("unexpected '%s' after the value '%s'; if they are one value, put "
			   "quotes around both",
			   word, last_value);
}

static int unexpected_operand(const char *word, const char *advice)
{
	if (last_value && !strpbrk(word, "./") && access(word, F_OK))
		return report_split_value(word);
	return usage_error("unexpected '%s'; %s", word, advice);
}

static int take_option(const struct command *command, const struct cli_option *row, char **argv)
{
	if (!optarg && row->value && is_optional_value(argv + optind, command->operands_are_files))
		optarg = argv[optind++];
	last_value = optarg;
	return (command->take_option ?: option_apply)(row, optarg);
}

int command_run(const struct command *command, int argc, char **argv)
{
	int status;

	subcommand = command->name;
	/* After a "-", getopt_long() returns each operand as the option 1. */
	if (command->operands_are_files)
		letters[0] = '-';
	add_table(command->options);
	add_row(&(struct cli_option){ "help", 'h', .help = "show this help" });
	status = command->init ? command->init(argv) : 0;

	for (optind = 2; !status && optind < argc;) {
		const char *word = argv[optind];
		int option;

		if (!command->operands_are_files && is_rest_of_value(argv + optind))
			return report_split_value(word);
		option = getopt_long(argc, argv, letters, long_options, NULL);
		if (option == ':' || option == '?')
			return report_bad_option(option, word);
		if (option == 'h')
			return print_help(command);
		if (option == -1 && (!command->take_operand || optind == argc))
			break;
		if (option == -1 || option == 1)
			status = command->take_operand(option == 1 ? optarg : argv[optind++]);
		else
			status = take_option(command, row_of(option), argv);
	}
	if (status)
		return status;
	if (command->operand_advice && optind < argc)
		return unexpected_operand(argv[optind], command->operand_advice);
	operands = argv + optind;
	return command->run();
}
