/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The pieces of an option's value. Blanks around them mean nothing. */
#ifndef CLI_SCAN_H
#define CLI_SCAN_H

#include <ctype.h>
#include <limits.h>

#include "base/base.h"

#define BLANKS	  " \t\r\n"
#define TOO_LARGE "it is too large"

static inline const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

static inline bool is_digit(char c)
{
	return isdigit((unsigned char)c);
}

/* Whether @text is only @word, in upper or lower case. */
static inline bool is_word(const char *text, const char *word)
{
	size_t length;

	text = skip_blanks(text);
	length = strcspn(text, BLANKS);
	return length == strlen(word) && !strncasecmp(text, word, length) &&
	       !*skip_blanks(text + length);
}

/* Moves *@text past blanks, and past @c if that follows. */
static inline bool take_char(const char **text, char c)
{
	*text = skip_blanks(*text);
	if (**text != c)
		return false;
	++*text;
	return true;
}

/* Moves *@text past the digits. It takes no sign, and stops growing at ULLONG_MAX. */
static inline bool take_number(const char **text, __u64 *value)
{
	const char *start = skip_blanks(*text);

	*value = 0;
	for (*text = start; is_digit(**text); ++*text) {
		if (__builtin_mul_overflow(*value, 10, value) ||
		    __builtin_add_overflow(*value, **text - '0', value))
			*value = ULLONG_MAX;
	}
	return *text != start;
}

#endif /* CLI_SCAN_H */
