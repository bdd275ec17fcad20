// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The syntax is git's, whose quotes and escapes no library for INI files knows. */
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/perf_config.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static int next_char(FILE *file)
{
	const int c = getc(file);

	if (c != '\r')
		return c;
	return ungetc(getc(file), file) == '\n' ? getc(file) : c;
}

static void skip_line(FILE *file, int c)
{
	while (c != '\n' && c != EOF)
		c = getc(file);
}

/* Returns EOF for an escape that perf does not know. */
static int unescape(int c)
{
	static const char letters[] = "tbn\\\"", meanings[] = "\t\b\n\\\"";
	const char *found = c > 0 ? strchr(letters, c) : NULL;

	return found ? meanings[found - letters] : EOF;
}

/* Reads the rest of the line. Returns whether it is well formed. */
static bool read_value(FILE *file, char value[PERF_CONFIG_VALUE_SIZE])
{
	bool quoted = false, gap = false;
	size_t length = 0;
	int c;

	while ((c = next_char(file)) != '\n' && c != EOF && (quoted || (c != '#' && c != ';'))) {
		if (!quoted && isspace(c)) {
			gap = length;
			continue;
		}
		if (length + 2 >= PERF_CONFIG_VALUE_SIZE)
			return false;
		if (gap)
			value[length++] = ' ';
		gap = false;
		if (c == '"') {
			quoted = !quoted;
			continue;
		}
		if (c == '\\') {
			c = next_char(file);
			if (c == '\n')
				continue;
			c = unescape(c);
		}
		if (c == EOF)
			return false;
		value[length++] = (char)c;
	}
	skip_line(file, c);
	value[length] = '\0';
	return !quoted;
}

/* As perf does, it keeps what came before the first line that is malformed. */
static void search(FILE *file, const char *wanted, char *result)
{
	char section[256] = "", key[256], name[sizeof(section) + sizeof(key)];
	char value[PERF_CONFIG_VALUE_SIZE];
	int c;

	while ((c = next_char(file)) != EOF) {
		if (isspace(c) || strchr(BYTE_ORDER_MARK, c))
			continue;
		if (c == '#' || c == ';') {
			skip_line(file, c);
			continue;
		}
		if (c == '[') {
			if (fscanf(file, "%255[^]\n]", section) != 1 || getc(file) != ']')
				return;
			for (char *letter = section; *letter; letter++)
				*letter = (char)tolower((unsigned char)*letter);
			continue;
		}
		/* Of a key, perf lowers only the first letter. */
		ungetc(tolower(c), file);
		if (!isalpha(c) || fscanf(file, "%255[-_a-zA-Z0-9]%*[ \t]", key) != 1)
			return;
		c = next_char(file);
		if (c == '\n')
			continue;
		if (c != '=' || !read_value(file, value))
			return;
		snprintf(name, sizeof(name), "%s.%s", section, key);
		if (!strcmp(name, wanted))
			memcpy(result, value, strlen(value) + 1);
	}
}

static void search_file(const char *path, const char *name, char *value)
{
	FILE *file = fopen(path, "re");

	if (!file)
		return;
	search(file, name, value);
	fclose(file);
}

static bool is_on(const char *variable)
{
	const char *value = getenv(variable);

	return value && (strtol(value, NULL, 0) || !strcasecmp(value, "true") ||
			 !strcasecmp(value, "yes") || !strcasecmp(value, "on"));
}

void perfmirror__perf_config(const char *name, char value[PERF_CONFIG_VALUE_SIZE])
{
	const char *only = getenv("PERF_CONFIG"), *home = getenv("HOME");
	char path[PATH_MAX];
	struct stat status;

	value[0] = '\0';
	if (only) {
		search_file(only, name, value);
		return;
	}
	if (!is_on("PERF_CONFIG_NOSYSTEM"))
		search_file("/etc/perfconfig", name, value);
	if (!home || !*home || is_on("PERF_CONFIG_NOGLOBAL"))
		return;
	snprintf(path, sizeof(path), "%s/.perfconfig", home);
	/* Under sudo, another user's file must not say where root writes. */
	if (!stat(path, &status) && (!status.st_uid || status.st_uid == geteuid()))
		search_file(path, name, value);
}
