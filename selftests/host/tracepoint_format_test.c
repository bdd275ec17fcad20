// SPDX-License-Identifier: GPL-2.0-only
/* How dump shows a tracepoint's data, by formats that are unusual or damaged. */
#include <kselftest_harness.h>

#include "decode/tracing_data.h"
#include "file/perf_data.h"
#include "made_up.h"

#define FIELD(declaration, size) "\tfield:" declaration ";\toffset:4;\tsize:" #size ";\tsigned:0;\n"
/* After four bytes, the place of the last eight. */
#define DATA "\7\0\0\0\14\0\10\0\0\0\0\0ab\0\0\0\1\0\0"
#define RAW  " raw=070000000c000800000000006162000000010000"

static void put(FILE *file, __u64 number, size_t size)
{
	require(fwrite(&number, size, 1, file) == 1);
}

static void put_text(FILE *file, const char *text, size_t size_of_size)
{
	put(file, strlen(text), size_of_size);
	fputs(text, file);
}

static void put_tracing_data(FILE *file, const char *format_text)
{
	static const char start[] = TRACING_DATA_MAGIC
		"0.6\0\0\10\0\20\0\0"
		"header_page\0\0\0\0\0\0\0\0\0header_event\0\0\0\0\0\0\0\0\0"
		"\0\0\0\0\1\0\0\0system\0\1\0\0";
	const long end = ftell(file) + 16 + 1024;

	put(file, HEADER(TOOL_RECORD_TRACING_DATA, 0, 16), 8);
	put(file, 1024, 8);
	fwrite(start, sizeof(start), 1, file);
	put_text(file, format_text, 8);
	put_text(file, "", 4);
	put_text(file, "0xffff : \"other\"\n0x8000c : \"text\"\n0x10 : \"other\"\n", 4);
	require(ftell(file) <= end && !fseek(file, end, SEEK_SET));
}

/* What follows the sample's period. */
static const char *shown(const char *fields)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_TRACEPOINT,
					      .size = sizeof(attr),
					      .config = 7,
					      .sample_type = PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW };
	FILE *file = fopen("a.data", "w");

	require(file);
	fputs("PERFILE2", file);
	put(file, 16, 8);
	put(file, HEADER(TOOL_RECORD_ATTR, 0, 8 + sizeof(attr)), 8);
	fwrite(&attr, sizeof(attr), 1, file);
	put_tracing_data(file, format("name: e\nID: 7\nformat:\n"
				      "\tfield:int common_type;\toffset:0;\tsize:4;\tsigned:0;\n\n"
				      "%s\nprint fmt: \"\"\n",
				      fields));
	put(file, HEADER(PERF_RECORD_SAMPLE, 0, 40), 8);
	put(file, 1, 8);
	put(file, sizeof(DATA) - 1, 4);
	fwrite(DATA, sizeof(DATA) - 1, 1, file);
	require(!fclose(file));
	shell("perfmirror dump -i a.data >out && sed -i 's/.*period: 1//' out");
	return read_text("out");
}

#define EXPECT_SHOWN(expected, fields)             \
	do {                                       \
		const char *text_ = shown(fields); \
		EXPECT_STREQ(expected, text_);     \
	} while (0)

TEST(each_kind_of_field)
{
	EXPECT_SHOWN(" a=12", FIELD("u16 a", 2));
	EXPECT_SHOWN(" a=[12,8]", FIELD("u16 a[2]", 4));
	EXPECT_SHOWN(" a=0c000800", FIELD("__u8 a[sizeof(struct in_addr)]", 4));
	EXPECT_SHOWN(" a=\"ab\"", FIELD("__data_loc char[] a", 4));
	EXPECT_SHOWN(" a=6162000000010000", FIELD("__data_loc cpumask_t a", 4));
	EXPECT_SHOWN(" a=\"text\"", FIELD("const char * a", 8));
	EXPECT_SHOWN(" a=0x8000c", FIELD("const char *const * a", 8));
	EXPECT_SHOWN(" a=[0x8000c,0x10000006261]", FIELD("char * a[2]", 16));
}

TEST(a_format_that_is_not_understood_gives_the_bytes)
{
	EXPECT_SHOWN(RAW, FIELD("int a[\xff]", 4));
	EXPECT_SHOWN(RAW, FIELD("__attribute__ ( : a[[2]", 4));
	EXPECT_SHOWN(RAW, FIELD("void (*)(void) a", 8));
	EXPECT_SHOWN(RAW, FIELD("int a", 4) "\n print fmt: \"%s\", ((((");
}

TEST_HARNESS_MAIN
