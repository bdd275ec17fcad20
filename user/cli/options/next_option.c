// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Splits a command line into options, their values and operands. */
#include <unistd.h>

#include "common/cli.h"
#include "live/command.h"
#include "options/next_option.h"
#include "options/scan.h"

/* The value of the last option, or NULL. */
static const char *last_value;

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

static bool value_is_optional(int letter, const char *letters, const struct option *long_option)
{
	const char *found = long_option ? NULL : strchr(letters + 2, letter);

	return long_option ? long_option->has_arg == optional_argument :
			     found && !strncmp(found + 1, "::", 2);
}

static void report_bad_option(int option, const char *word)
{
	if (option == ':')
		usage_error("%s needs a value", word);
	else if (strncmp(word, "--", 2))
		usage_error("unknown option -%c", optopt);
	else if (optopt)
		usage_error("%.*s takes no value", (int)strcspn(word, "="), word);
	else
		usage_error("unknown or ambiguous option %s", word);
}

static int report_split_value(const char *word)
{
	return usage_error("unexpected '%s' after the value '%s'; if they are one value, put "
			   "quotes around both",
			   word, last_value);
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
	const bool operands_are_files = *letters == '-';
	const char *word = argv[optind];
	int option, index = -1;

	if (!operands_are_files && is_rest_of_value(argv + optind)) {
		report_split_value(word);
		return '?';
	}
	option = getopt_long(argc, argv, letters, options, &index);
	if (option == ':' || option == '?') {
		report_bad_option(option, word);
		return '?';
	}
	if (option == -1)
		return option;
	if (!optarg && value_is_optional(option, letters, index < 0 ? NULL : &options[index]) &&
	    is_optional_value(argv + optind, operands_are_files))
		optarg = argv[optind++];
	last_value = optarg;
	return option;
}

int unexpected_operand(const char *word, const char *advice)
{
	if (last_value && !strpbrk(word, "./") && access(word, F_OK))
		return report_split_value(word);
	return usage_error("unexpected '%s'; %s", word, advice);
}
