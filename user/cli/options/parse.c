// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Parses words, whole numbers and lists in the values of options. */
#include <time.h>

#include "options/parse.h"
#include "options/scan.h"

const char *parse_clock(const char *text, int *clock)
{
	static const struct {
		const char *name;
		int id;
	} clocks[] = {
		{ "monotonic", CLOCK_MONOTONIC },
		{ "mono", CLOCK_MONOTONIC },
		{ "monotonic_raw", CLOCK_MONOTONIC_RAW },
		{ "raw", CLOCK_MONOTONIC_RAW },
		{ "boottime", CLOCK_BOOTTIME },
		{ "boot", CLOCK_BOOTTIME },
		{ "realtime", CLOCK_REALTIME },
		{ "real", CLOCK_REALTIME },
		{ "tai", CLOCK_TAI },
	};
	const char *end = text;
	__u64 number;
	const bool is_number = take_number(&end, &number) && is_word(end, "");

	text = skip_blanks(text);
	if (!strncasecmp(text, "CLOCK_", strlen("CLOCK_")))
		text += strlen("CLOCK_");
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (is_number ? number == (__u64)clocks[i].id : is_word(text, clocks[i].name)) {
			*clock = clocks[i].id;
			return NULL;
		}
	}
	return "the clocks are monotonic, monotonic_raw, boottime, realtime and tai";
}

const char *parse_io(const char *text, int *io)
{
	static const char *const names[] = {
		[PERFMIRROR_IO_AUTO] = "auto",
		[PERFMIRROR_IO_MULTISHOT] = "multishot",
		[PERFMIRROR_IO_REARM] = "rearm",
		[PERFMIRROR_IO_POLL] = "poll",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (is_word(text, names[i])) {
			*io = i;
			return NULL;
		}
	}
	return "the choices are auto, multishot, rearm and poll";
}

/* pidof separates them by blanks, and pgrep by lines. */
const char *parse_ids(const char *text, struct id_list *list)
{
	for (;;) {
		pid_t *ids;
		__u64 id;

		if (!take_number(&text, &id) || !id)
			return "give positive numbers, separated by commas";
		if (id > INT_MAX)
			return TOO_LARGE;
		ids = reallocarray(list->ids, list->count + 1, sizeof(*ids));
		if (!ids)
			return "out of memory";
		list->ids = ids;
		list->ids[list->count++] = id;

		text = skip_blanks(text);
		if (!*text)
			return NULL;
		text += *text == ',';
	}
}

const char *parse_count(const char *text, __u64 limit, __u64 *count)
{
	if (!take_number(&text, count) || !*count || !is_word(text, ""))
		return "give a positive whole number, in digits and without a unit";
	return *count > limit ? TOO_LARGE : NULL;
}

const char *parse_cpus(const char *text, struct cpu_list *list)
{
	static const char advice[] = "give numbers and ranges, such as 0,2-3";
	__u64 cpu, last;

	*list = (struct cpu_list){ .is_given = true };
	do {
		if (!take_number(&text, &cpu))
			return advice;
		last = cpu;
		if (take_char(&text, '-') && (!take_number(&text, &last) || last < cpu))
			return advice;
		if (last >= MAX_NR_CPUS)
			return TOO_LARGE;
		for (; cpu <= last; cpu++)
			list->words[cpu / 64] |= 1ULL << cpu % 64;
		take_char(&text, ',');
	} while (*skip_blanks(text));
	return NULL;
}

const char *parse_address(const char *text, __u64 *address)
{
	char *end;

	text = skip_blanks(text);
	errno = 0;
	*address = strtoull(text, &end, 16);
	if (!isxdigit((unsigned char)*text) || !is_word(end, "") || errno)
		return "give a hexadecimal address, such as 0x7f3a1c028e40";
	return NULL;
}

static const char *add_name(struct name_list *list, const char *name, size_t length)
{
	char **names;

	if (!length)
		return "give names, separated by commas";
	names = reallocarray(list->names, list->count + 2, sizeof(*names));
	if (!names)
		return "out of memory";
	list->names = names;
	names[list->count] = strndup(name, length);
	if (!names[list->count])
		return "out of memory";
	names[++list->count] = NULL;
	return NULL;
}

static const char *add_names(const char *text, struct name_list *list, bool trim)
{
	do {
		const char *start = trim ? skip_blanks(text) : text, *end, *problem;

		text = strchrnul(start, ',');
		for (end = text; trim && end > start && strchr(BLANKS, end[-1]);)
			end--;
		problem = add_name(list, start, end - start);
		if (problem)
			return problem;
	} while (*text++);
	return NULL;
}

const char *parse_names(const char *text, struct name_list *list)
{
	return add_names(text, list, true);
}

/* A thread's name can start or end with a blank, so each counts both as typed and trimmed. */
const char *parse_comms(const char *text, struct name_list *list)
{
	return add_names(text, list, false) ?: add_names(text, list, true);
}
