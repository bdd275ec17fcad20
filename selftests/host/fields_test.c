// SPDX-License-Identifier: GPL-2.0-only
/*
 * The descriptions of the records. This also makes the manual's table of fields from them,
 * and prints it if docs/cli.md has another.
 */
#include <kselftest_harness.h>

#include "decode/decoder.h"
#include "print/format.h"
#include "system.h"

/* More than there are types, sub-types, or names in an enum. */
#define LIMIT 64

static const char *const kind_words[] = {
	[FIELD_UNSIGNED] = "*dec*",
	[FIELD_SIGNED] = "*dec*",
	[FIELD_ADDRESS] = "*hex*",
	[FIELD_BYTES] = "*bytes*",
	[FIELD_ARRAY] = "*bytes*",
	[FIELD_STRINGS] = "an array of strings",
	[FIELD_FLAG] = "true or false",
	[FIELD_MARK] = "true",
	[FIELD_CALLCHAIN] = "an array of *hex*",
	[FIELD_TRACEPOINT] = "a tracepoint's: see below",
	[FIELD_COUNTERS] = "an array of `{value, id}`, both *dec*",
	[FIELD_NAMESPACES] = "an array of `{name, dev, ino}`, the last two *dec*",
	[FIELD_NONE] = NULL,
};

/* perf's types, and then ours. */
static const struct record_type *nth_type(unsigned int n)
{
	return perfmirror__record_type(n < LIMIT ? n : PERFMIRROR_RECORD_SYNTH, n - LIMIT);
}

static void print_fields(FILE *out, const struct record_field *field, bool optional, bool *first);

static void print_kind(FILE *out, const struct record_field *field)
{
	const char *words = kind_words[field->kind];
	bool first = true;

	if (field->kind == FIELD_GROUP) {
		fputs(" (an object of ", out);
		print_fields(out, field->fields, false, &first);
		fputs(")", out);
	} else if (field->kind == FIELD_ENUM) {
		fputs(" (", out);
		for (__u32 number = 0; number < LIMIT; number++) {
			if (field->name_of(number))
				fprintf(out, "`%s`, ", field->name_of(number));
		}
		fputs("or `unknown`)", out);
	} else if (words && field->note) {
		fprintf(out, " (%s, %s)", words, field->note);
	} else if (words || field->note) {
		fprintf(out, " (%s)", words ?: field->note);
	}
}

static void print_fields(FILE *out, const struct record_field *field, bool optional, bool *first)
{
	for (; field->kind; field++) {
		const bool may_lack = optional || field->when.size || field->unless.size ||
				      field->kind == FIELD_MARK ||
				      (field->kind == FIELD_GROUP && field->at.size);

		if (field->name_length) {
			fprintf(out, "%s`%s`%s", *first ? "" : ", ", field->name,
				may_lack ? "?" : "");
			print_kind(out, field);
			*first = false;
		} else if (field->kind == FIELD_GROUP) {
			print_fields(out, field->fields, may_lack, first);
		}
	}
}

static void end_row(FILE *out, const struct record_field *fields)
{
	bool first = true;

	fputs(" | ", out);
	if (fields)
		print_fields(out, fields, false, &first);
	fputs(first ? "None |\n" : " |\n", out);
}

/* Types with the same fields share the row of the first. */
static void print_row(FILE *out, unsigned int n)
{
	const struct record_field *fields = nth_type(n)->fields;

	for (unsigned int other = 0; other < 2 * LIMIT; other++) {
		if (!nth_type(other) || nth_type(other)->fields != fields)
			continue;
		if (other < n)
			return;
		fprintf(out, "%s`%s`", other == n ? "| " : ", ", nth_type(other)->name);
	}
	end_row(out, fields);
}

/* With the empty lines around it, so that a page with one more row does not contain it. */
static char *make_table(void)
{
	char *table;
	size_t size;
	FILE *out = open_memstream(&table, &size);

	require(out);
	fputs("\n\n| `type` | Fields |\n|---|---|\n", out);
	for (unsigned int n = 0; n < 2 * LIMIT; n++) {
		if (nth_type(n))
			print_row(out, n);
	}
	fputs("| Any with a companion", out);
	end_row(out, perfmirror__item_fields);
	fputs("\n", out);
	require(!fclose(out));
	return table;
}

static char *read_manual(void)
{
	char *path, *page = NULL;
	size_t room = 0;
	FILE *file;

	require(asprintf(&path, "%s/docs/cli.md", getenv("PERFMIRROR_SOURCE") ?: ".") > 0);
	file = fopen(path, "r");
	require(file);
	require(getdelim(&page, &room, '\0', file) > 0);
	fclose(file);
	free(path);
	return page;
}

TEST(the_manual_has_the_table)
{
	char *table = make_table(), *page = read_manual();
	const bool found = strstr(page, table);

	if (!found)
		fprintf(stderr, "The table of fields in docs/cli.md must be:%s", table);
	free(table);
	free(page);
	EXPECT_TRUE(found);
}

static bool is_within(const struct member *member, size_t size)
{
	return member->in_record || member->offset + member->size <= size;
}

/* A row that names the wrong structure would read or write past the record. */
TEST(fields_lie_within_their_body)
{
	unsigned int checked = 0;

	for (unsigned int n = 0; n < 2 * LIMIT; n++) {
		const struct record_type *type = nth_type(n);

		if (!type || !type->size || type->decode)
			continue;
		if (n < LIMIT)
			EXPECT_LE(type->size, sizeof_field(struct decoder, body));
		for (const struct record_field *field = type->fields; field->kind;
		     field++, checked++) {
			EXPECT_TRUE(is_within(&field->at, type->size))
			TH_LOG("%s: %s", type->name, field->name);
		}
	}
	EXPECT_GT(checked, 0);
}

/* The decoder stores a pointer through each row, and two rows of a type would both take from it. */
TEST(each_item_has_one_row)
{
	__u64 seen = 1 << PERFMIRROR_ITEM_PROTO;

	for (const struct record_field *row = perfmirror__item_fields; row->kind; row++) {
		EXPECT_EQ(sizeof(void *), row->at.size);
		EXPECT_TRUE(is_within(&row->at, sizeof(struct perfmirror_companion)));
		EXPECT_FALSE(has_number(seen, row->item));
		seen |= 1ULL << row->item;
	}
	/* The types count from 1, without a gap. */
	EXPECT_EQ(0, seen & (seen + 2));
	EXPECT_TRUE(has_number(seen, PERFMIRROR_ITEM_EXIT_STATUS));
}

static bool prints_as_printf(__u64 number)
{
	char ours[64], wanted[64];
	char *out = put_hex(put_char(put_decimal(ours, number), ' '), number);

	*put_signed64(put_char(out, ' '), number) = '\0';
	snprintf(wanted, sizeof(wanted), "%llu 0x%llx %lld", number, number, (__s64)number);
	return !strcmp(ours, wanted);
}

/* The count of digits is estimated from that of bits, so try where either changes. */
TEST(numbers_have_all_their_digits)
{
	__u64 power = 1;

	for (int bit = 0; bit < 64; bit++) {
		EXPECT_TRUE(prints_as_printf(1ULL << bit));
		EXPECT_TRUE(prints_as_printf(~0ULL >> bit));
	}
	for (int digits = 0; digits < 20; digits++, power *= 10) {
		EXPECT_TRUE(prints_as_printf(power - 1));
		EXPECT_TRUE(prints_as_printf(power));
	}
}

TEST_HARNESS_MAIN
