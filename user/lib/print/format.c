// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats numbers, and escapes names that a watched task chose so that they stay plain text. */
#include "print/format.h"

#define LONGEST_ESCAPE "\\ufffd"

static const char hex_digits[] = "0123456789abcdef";
static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
				  "25262728293031323334353637383940414243444546474849"
				  "50515253545556575859606162636465666768697071727374"
				  "75767778798081828384858687888990919293949596979899";

/* The first is not 1, since 0 has a digit too. */
static const __u64 powers_of_ten[] = {
	0,    1e1,  1e2,  1e3,	1e4,  1e5,  1e6,  1e7,	1e8,  1e9,
	1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
};

static unsigned int count_bits(__u64 value)
{
	return 64 - __builtin_clzll(value | 1);
}

char *perfmirror__put_padded(char *out, __u64 value, unsigned int width, char fill)
{
	/* 1233 / 4096 is log10(2), so this is the number of digits, or one less. */
	unsigned int length = count_bits(value) * 1233 / 4096;

	length += value >= powers_of_ten[length];
	for (; width > length; width--)
		*out++ = fill;
	/* Two digits at a time, since each division must wait for the one before it. */
	for (char *end = out + length; value >= 100; end -= 2, value /= 100)
		memcpy(end - 2, &digit_pairs[2 * (value % 100)], 2);
	if (value >= 10)
		memcpy(out, &digit_pairs[2 * value], 2);
	else
		out[0] = '0' + value;
	return out + length;
}

char *perfmirror__put_hex_padded(char *out, __u64 value, unsigned int width)
{
	unsigned int length = (count_bits(value) + 3) / 4;

	if (length < width)
		length = width;
	for (char *digit = out + length; digit > out; value >>= 4)
		*--digit = hex_digits[value & 15];
	return out + length;
}

char *perfmirror__put_hex_bytes(char *out, const void *data, size_t size)
{
	const __u8 *bytes = data;

	for (size_t i = 0; i < size; i++)
		out = perfmirror__put_hex_padded(out, bytes[i], 2);
	return out;
}

/* Returns the length of the well-formed UTF-8 character at @text, or 0. */
static size_t decode_utf8(const __u8 *text, __u32 *code)
{
	static const __u32 least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const size_t length = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	*code = text[0];
	if (text[0] < 0x80)
		return 1;
	if (text[0] < 0xc0 || text[0] >= 0xf8)
		return 0;
	*code &= 0x7f >> length;
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (text[i] & 0x3f);
	}
	if (*code < least[length] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return length;
}

/* The C0 and C1 controls, DEL, and Unicode's line separators and direction marks. */
static bool is_control(__u32 code)
{
	return code < 0x20 || (code >= 0x7f && code <= 0x9f) || code == 0x61c || code == 0x200e ||
	       code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* The bytes that never need an escape: printable ASCII, but for the quote and the backslash. */
static const bool is_plain[256] = {
	[' ' ... '!'] = true,
	['#' ... '['] = true,
	[']' ... '~'] = true,
};

/* It is for JSON if @lossless is given. */
static char *put_escaped(char *out, const char *name, bool in_quotes, bool *lossless)
{
	const __u8 *next = (const __u8 *)name;

	for (;;) {
		size_t length;
		__u32 code;

		for (__u8 byte; is_plain[byte = *next]; next++)
			*out++ = byte;
		if (!*next)
			return out;
		length = decode_utf8(next, &code);
		if (length && !is_control(code)) {
			if (code == '\\' || (code == '"' && in_quotes))
				*out++ = '\\';
			out = mempcpy(out, next, length);
			next += length;
		} else if (!lossless) {
			/* The rest of a longer control is invalid alone, so it is escaped next. */
			out = perfmirror__put_hex_padded(put_text(out, "\\x"), *next++, 2);
		} else {
			out = perfmirror__put_hex_padded(put_text(out, "\\u"),
							 length ? code : 0xfffd, 4);
			*lossless &= length > 0;
			next += length ?: 1;
		}
	}
}

/* Controls and bytes that are not UTF-8 become \xNN, and a backslash is doubled. */
char *perfmirror__put_escaped(char *out, const char *name)
{
	return put_escaped(out, name, false, NULL);
}

/* The same for text between double quotes, where a quote gets a backslash too. */
char *perfmirror__put_escaped_in_quotes(char *out, const char *text)
{
	return put_escaped(out, text, true, NULL);
}

/* Each byte that is not UTF-8 becomes U+FFFD, and clears *@lossless. */
char *perfmirror__put_json_escaped(char *out, const char *name, bool *lossless)
{
	return put_escaped(out, name, true, lossless);
}

/* For programs that print names themselves. */
int perfmirror_escape(const char *name, enum perfmirror_format format, char **text)
{
	bool lossless = true;

	*text = NULL;
	if (format != PERFMIRROR_FORMAT_TEXT && format != PERFMIRROR_FORMAT_JSON)
		return fail_with(EINVAL, "%d is not an enum perfmirror_format", format);
	*text = calloc(strlen(name) + 1, strlen(LONGEST_ESCAPE));
	if (!*text)
		return fail_no_memory();
	if (format == PERFMIRROR_FORMAT_JSON)
		perfmirror__put_json_escaped(*text, name, &lossless);
	else
		perfmirror__put_escaped(*text, name);
	return !lossless;
}
