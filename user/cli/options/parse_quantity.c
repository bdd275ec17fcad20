// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Parses sizes, durations and times: numbers that can have decimals and a unit. */
#include <unistd.h>

#include "options/parse.h"
#include "options/scan.h"

#define BILLION	 1000000000ULL
#define TOO_LATE "it is too large; the unit is seconds"

struct amount {
	__u64 whole;
	__u64 billionths;
};

struct unit {
	__u64 value;
	const char *names[6];
};

static const struct unit bytes_in[] = {
	{ 1, { "B", "byte", "bytes" } },      { 1ULL << 10, { "K", "KB", "KiB" } },
	{ 1ULL << 20, { "M", "MB", "MiB" } }, { 1ULL << 30, { "G", "GB", "GiB" } },
	{ 1ULL << 40, { "T", "TB", "TiB" } }, { 0 },
};

static const struct unit nanoseconds_in[] = {
	{ 1, { "ns", "nsec" } },
	{ 1000, { "us", "usec" } },
	{ 1000000, { "ms", "msec" } },
	{ NSEC_PER_SEC, { "s", "sec", "secs", "second", "seconds" } },
	{ 60 * NSEC_PER_SEC, { "m", "min", "mins", "minute", "minutes" } },
	{ 3600 * NSEC_PER_SEC, { "h", "hr", "hour", "hours" } },
	{ 86400 * NSEC_PER_SEC, { "d", "day", "days" } },
	{ 0 },
};

/* Returns 0 if @text is none of @units. */
static __u64 find_unit(const struct unit *units, const char *text)
{
	for (; units->value; units++) {
		for (const char *const *name = units->names; *name; name++) {
			if (is_word(text, *name))
				return units->value;
		}
	}
	return 0;
}

/* Moves *@text past a number with up to nine decimals. A double would lose nanoseconds. */
static bool take_amount(const char **text, struct amount *amount)
{
	bool has_digits = take_number(text, &amount->whole);

	amount->billionths = 0;
	if (**text != '.')
		return has_digits;
	++*text;
	for (__u64 place = BILLION / 10; place && is_digit(**text); place /= 10) {
		amount->billionths += (*(*text)++ - '0') * place;
		has_digits = true;
	}
	return has_digits && !is_digit(**text);
}

/* Rounds down. Returns false if the product does not fit. */
static bool multiply(struct amount amount, __u64 unit, __u64 *product)
{
	const __u64 part = unit / BILLION * amount.billionths +
			   unit % BILLION * amount.billionths / BILLION;

	return !__builtin_mul_overflow(amount.whole, unit, product) &&
	       !__builtin_add_overflow(*product, part, product);
}

static const char *scale(struct amount amount, __u64 unit, __u64 limit, __u64 *result)
{
	if (!multiply(amount, unit, result) || *result > limit)
		return TOO_LARGE;
	return *result ? NULL : "it cannot be zero";
}

/* Rounds up to a power of two and to a page, as perf does. */
const char *parse_ring_size(const char *text, __u64 page_size, __u64 *bytes)
{
	struct amount amount;
	const char *problem;
	__u64 unit = 0, wanted;

	if (take_amount(&text, &amount))
		unit = is_word(text, "") && !amount.billionths ? page_size :
								 find_unit(bytes_in, text);
	if (!unit)
		return "give a number of pages such as 8, or a size such as 512K or 4MiB";
	problem = scale(amount, unit, 1ULL << 62, &wanted);
	if (problem)
		return problem;
	for (*bytes = page_size; *bytes < wanted;)
		*bytes *= 2;
	return NULL;
}

const char *parse_mmap_pages(const char *text, __u64 *bytes)
{
	return parse_ring_size(text, sysconf(_SC_PAGESIZE), bytes);
}

const char *parse_size(const char *text, __u64 *bytes)
{
	struct amount amount;

	if (!take_amount(&text, &amount) || !find_unit(bytes_in, text))
		return "give a size with its unit, such as 500K or 100M";
	return scale(amount, find_unit(bytes_in, text), LLONG_MAX, bytes);
}

static const char *scale_to_seconds(struct amount amount, __u64 unit, __u64 *seconds)
{
	__u64 time;
	const char *problem = scale(amount, unit, INT_MAX * NSEC_PER_SEC, &time);

	if (problem)
		return problem;
	*seconds = time / NSEC_PER_SEC;
	return time % NSEC_PER_SEC ? "a time must be a whole number of seconds" : NULL;
}

static const char *parse_size_or_time(const char *text, struct switch_rule *rule,
				      const char *advice)
{
	struct amount amount;

	*rule = (struct switch_rule){ 0 };
	if (!take_amount(&text, &amount))
		return advice;
	/* As in perf, 5m is minutes and 5M is a size. */
	if (find_unit(bytes_in, text) && !(is_word(text, "m") && strchr(text, 'm')))
		return scale(amount, find_unit(bytes_in, text), LLONG_MAX, &rule->bytes);
	if (find_unit(nanoseconds_in, text))
		return scale_to_seconds(amount, find_unit(nanoseconds_in, text), &rule->seconds);
	return advice;
}

const char *parse_window(const char *text, struct switch_rule *window)
{
	return parse_size_or_time(text, window,
				  "give a size such as 64M, or a time such as 10s or 5m");
}

const char *parse_switch_rule(const char *text, struct switch_rule *rule)
{
	const char *problem = parse_size_or_time(
		text, rule,
		"give a size such as 100M, a time such as 30s, 5m, 2h or 1d, or 'signal'");

	return is_word(text, "signal") ? NULL : problem;
}

const char *parse_duration(const char *text, __u64 *duration)
{
	struct amount amount;
	__u64 unit = 0;

	if (take_amount(&text, &amount))
		unit = is_word(text, "") ? NSEC_PER_SEC : find_unit(nanoseconds_in, text);
	if (!unit)
		return "give seconds such as 0.5, or a unit: ns, us, ms, s, m or h";
	return multiply(amount, unit, duration) ? NULL : TOO_LARGE;
}

/* Up to a dash or a comma. As in perf, a bare number is milliseconds. */
static bool take_delay(const char **text, __u64 *time)
{
	const size_t length = strcspn(*text, "-,");
	char word[64];

	snprintf(word, sizeof(word), "%.*s%s", (int)min_size(length, 48), *text,
		 strspn(*text, "0123456789." BLANKS) == length ? "ms" : "");
	*text += length;
	return length <= 48 && !parse_duration(word, time);
}

const char *parse_delay(const char *text, struct delay *delay)
{
	static const char advice[] =
		"give milliseconds, or rising ranges of them such as 10-20,30-40";
	__u64 *times = delay->times;

	for (delay->count = 0; delay->count < ARRAY_SIZE(delay->times); text++) {
		const size_t i = delay->count++;

		if (!take_delay(&text, &times[i]) || (i && times[i] <= times[i - 1]))
			return advice;
		if (!*text)
			return i % 2 || !i ? NULL : advice;
		if (*text != (i % 2 ? ',' : '-'))
			return advice;
	}
	return "there are more than 32 ranges";
}

static const char *take_time(const char **text, __u64 *time, const char *advice)
{
	struct amount amount;

	if (!take_amount(text, &amount))
		return advice;
	/* dump prints a colon after a time. */
	*text += **text == ':' || **text == 's';
	return multiply(amount, NSEC_PER_SEC, time) && *time != ~0ULL ? NULL : TOO_LATE;
}

const char *parse_time(const char *text, __u64 *time)
{
	static const char advice[] = "give seconds with up to nine decimals, such as 5210.25";
	const char *problem = take_time(&text, time, advice);

	return problem || is_word(text, "") ? problem : advice;
}

/* After a comma. In "5, 1,2" the first range has no end, but in "5, 6" it has. */
static bool end_follows(const char *text)
{
	const char *word = skip_blanks(text);
	const char *comma = memchr(word, ',', strcspn(word, BLANKS));

	return *word && (word == text || !comma || !is_digit(comma[1]));
}

static const char *take_range(const char **text, struct time_range *range, bool is_first)
{
	static const char advice[] = "give START,END in seconds as dump prints them; "
				     "either may be left out";
	const char *problem;

	*range = (struct time_range){ .end = ~0ULL };
	/* "1 , 2 , 3" is not two ranges. */
	if (**text == ',' && !is_first && !is_digit((*text)[1]))
		return advice;
	if (**text != ',') {
		problem = take_time(text, &range->start, advice);
		if (problem)
			return problem;
		*text = skip_blanks(*text);
	}
	/* A lone START is a range too, but "1 2" would be two of them. */
	if (**text != ',')
		return is_first && !**text ? NULL : advice;
	if (!end_follows(++*text))
		return NULL;
	problem = take_time(text, &range->end, advice);
	if (problem)
		return problem;
	if (**text && !strchr(BLANKS, **text))
		return advice;
	return range->end < range->start ? "it ends before it starts" : NULL;
}

const char *parse_time_ranges(const char *text, struct time_ranges *list)
{
	const size_t first = list->count;

	if (strchr(text, '%'))
		return "give seconds; perf's percentages would need the file to be read twice";
	text = skip_blanks(text);
	do {
		struct time_range *ranges = reallocarray(list->ranges, list->count + 1,
							 sizeof(*ranges));
		const char *problem;

		if (!ranges)
			return "out of memory";
		list->ranges = ranges;
		problem = take_range(&text, &ranges[list->count], list->count == first);
		if (problem)
			return problem;
		list->count++;
		text = skip_blanks(text);
	} while (*text);
	return NULL;
}
