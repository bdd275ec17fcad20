// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats numbers, and escapes names that a watched task chose so that they stay plain text. */
#include "print/format.h"

#define MAX_DECIMAL_DIGITS 20

static const char hex_digits[] = "0123456789abcdef";
static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
				  "25262728293031323334353637383940414243444546474849"
				  "50515253545556575859606162636465666768697071727374"
				  "75767778798081828384858687888990919293949596979899";

char *perfmirror__put_padded(char *out, __u64 value, unsigned int width, char fill)
{
	unsigned int length = 1, left;

	for (__u64 limit = 10; length < MAX_DECIMAL_DIGITS && value >= limit; limit *= 10)
		length++;
	for (; width > length; width--)
		*out++ = fill;
	/* Two digits at a time, since each division must wait for the one before it. */
	for (left = length; left >= 2; left -= 2, value /= 100)
		memcpy(out + left - 2, &digit_pairs[2 * (value % 100)], 2);
	if (left)
		out[0] = '0' + value;
	return out + length;
}

char *perfmirror__put_hex_padded(char *out, __u64 value, unsigned int width)
{
	/* The number of significant bits, rounded up to whole digits. */
	unsigned int length = (64 - __builtin_clzll(value | 1) + 3) / 4;

	if (length < width)
		length = width;
	for (unsigned int i = length; i--; value >>= 4)
		out[i] = hex_digits[value & 15];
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

static bool is_plain(__u8 byte)
{
	return byte >= ' ' && byte <= '~' && byte != '\\' && byte != '"';
}

static char *put_escaped(char *out, const char *name, bool in_quotes)
{
	const __u8 *next = (const __u8 *)name;

	for (;;) {
		size_t length;
		__u32 code;

		while (is_plain(*next))
			*out++ = *next++;
		if (!*next)
			return out;
		length = decode_utf8(next, &code);
		if (!length || is_control(code)) {
			/*
			 * The rest of a multi-byte control is invalid alone, so it is
			 * escaped next.
			 */
			out = perfmirror__put_hex_padded(put_text(out, "\\x"), *next++, 2);
			continue;
		}
		if (code == '\\' || (code == '"' && in_quotes))
			*out++ = '\\';
		out = mempcpy(out, next, length);
		next += length;
	}
}

/* Controls and bytes that are not UTF-8 become \xNN, and a backslash is doubled. */
char *perfmirror__put_escaped(char *out, const char *name)
{
	return put_escaped(out, name, false);
}

/* The same for text between double quotes, where a quote gets a backslash too. */
char *perfmirror__put_escaped_in_quotes(char *out, const char *text)
{
	return put_escaped(out, text, true);
}

/* Each byte that is not UTF-8 becomes U+FFFD, and clears *@lossless. */
char *perfmirror__put_json_escaped(char *out, const char *name, bool *lossless)
{
	const __u8 *next = (const __u8 *)name;

	for (;;) {
		size_t length;
		__u32 code;

		while (is_plain(*next))
			*out++ = *next++;
		if (!*next)
			return out;
		length = decode_utf8(next, &code);
		if (!length) {
			*lossless = false;
			out = put_text(out, "\\ufffd");
			length = 1;
		} else if (is_control(code)) {
			out = perfmirror__put_hex_padded(put_text(out, "\\u"), code, 4);
		} else {
			if (length == 1)
				*out++ = '\\';
			out = mempcpy(out, next, length);
		}
		next += length;
	}
}
