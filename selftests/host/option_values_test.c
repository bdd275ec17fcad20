// SPDX-License-Identifier: GPL-2.0-only
/* The values that the tool's options take. */
#include "options/parse.c" /* NOLINT(bugprone-suspicious-include) */
#include "options/parse_quantity.c" /* NOLINT(bugprone-suspicious-include) */

#include <kselftest_harness.h>

#define KIB 1024ULL
#define MIB (1024 * KIB)

/* 0 if it is refused. */
static __u64 ring(const char *text)
{
	__u64 bytes;

	return parse_ring_size(text, 4 * KIB, &bytes) ? 0 : bytes;
}

TEST(ring_sizes)
{
	static const char *const bad[] = {
		"",
		"0",
		"0K",
		"-8",
		"+8",
		"8 8",
		"K",
		"1.5",
		"4Mi",
		"0x10",
		"8,8",
		"18446744073709551617",
		"17179869185G",
		"4503599627370497",
	};

	EXPECT_EQ(32 * KIB, ring("8"));
	EXPECT_EQ(512 * KIB, ring("512K"));
	EXPECT_EQ(4 * MIB, ring("4m"));
	EXPECT_EQ(4 * MIB, ring("4MiB"));
	EXPECT_EQ(1024 * MIB, ring("1G"));
	EXPECT_EQ(16 * KIB, ring("3"));
	EXPECT_EQ(4 * KIB, ring("1B"));
	EXPECT_EQ(1 * MIB, ring("513k"));
	EXPECT_EQ(32 * KIB, ring(" 8 "));
	EXPECT_EQ(2 * MIB, ring("1.5 MB"));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_EQ(0U, ring(bad[i]));
}

static bool rule_is(const char *text, __u64 bytes, __u64 seconds)
{
	struct switch_rule rule;

	return !parse_switch_rule(text, &rule) && rule.bytes == bytes && rule.seconds == seconds;
}

TEST(switch_rules)
{
	static const char *const bad[] = { "",	    "5",  "0s",		  "0M",
					   "5ms",   "s",  "99999999999d", "1.5s",
					   "1h30m", ".M", "1.0000000001M" };
	struct switch_rule rule;

	EXPECT_TRUE(rule_is("signal", 0, 0));
	EXPECT_TRUE(rule_is("5M", 5 * MIB, 0));
	EXPECT_TRUE(rule_is("5m", 0, 300));
	EXPECT_TRUE(rule_is("100B", 100, 0));
	EXPECT_TRUE(rule_is("30s", 0, 30));
	EXPECT_TRUE(rule_is("2h", 0, 7200));
	EXPECT_TRUE(rule_is("1d", 0, 86400));
	EXPECT_TRUE(rule_is(" Signal", 0, 0));
	EXPECT_TRUE(rule_is("10 sec", 0, 10));
	EXPECT_TRUE(rule_is("10S", 0, 10));
	EXPECT_TRUE(rule_is("2000ms", 0, 2));
	EXPECT_TRUE(rule_is("1.5 minutes", 0, 90));
	EXPECT_TRUE(rule_is(" 5 m ", 0, 300));
	EXPECT_TRUE(rule_is("5mb", 5 * MIB, 0));
	EXPECT_TRUE(rule_is("1.5G", 1536 * MIB, 0));
	EXPECT_TRUE(rule_is(".5T", 512 * KIB * MIB, 0));
	EXPECT_NE(NULL, parse_window("signal", &rule));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_NE(NULL, parse_switch_rule(bad[i], &rule));
}

/* -1 if it is refused. */
static int clock_of(const char *text)
{
	int clock;

	return parse_clock(text, &clock) ? -1 : clock;
}

TEST(clocks)
{
	EXPECT_EQ(CLOCK_MONOTONIC, clock_of("mono"));
	EXPECT_EQ(CLOCK_MONOTONIC_RAW, clock_of("CLOCK_MONOTONIC_RAW"));
	EXPECT_EQ(CLOCK_BOOTTIME, clock_of("boot"));
	EXPECT_EQ(CLOCK_REALTIME, clock_of("0"));
	EXPECT_EQ(CLOCK_TAI, clock_of("TAI"));
	EXPECT_EQ(CLOCK_BOOTTIME, clock_of(" clock_boottime "));
	EXPECT_EQ(-1, clock_of("2"));
	EXPECT_EQ(-1, clock_of("4294967297"));
	EXPECT_EQ(-1, clock_of("CLOCK_"));
}

TEST(id_lists)
{
	static const char *const bad[] = { "",	   "0",	  "-1", "1,",	     ",1",
					   "1,,2", "1, ", "1x", "4294967297" };
	const pid_t expected[] = { 7, INT_MAX, 9, 10, 11, 12 };
	struct id_list list = { 0 };

	EXPECT_EQ(NULL, parse_ids("7,2147483647", &list));
	EXPECT_EQ(NULL, parse_ids(" 9 , 10 11\n12\n", &list));
	EXPECT_TRUE(list.count == 6 && !memcmp(expected, list.ids, sizeof(expected)));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_NE(NULL, parse_ids(bad[i], &list));
	free(list.ids);
}

TEST(name_lists)
{
	struct name_list list = { 0 };

	EXPECT_EQ(NULL, parse_names(" a b, c ", &list));
	ASSERT_EQ(2U, list.count);
	EXPECT_STREQ("a b", list.names[0]);
	EXPECT_STREQ("c", list.names[1]);
	EXPECT_NE(NULL, parse_names("a, ", &list));
	name_list_free(&list);
}

/* In milliseconds, with nothing for an open end; or "refused". */
static const char *ranges(const char *text)
{
	struct time_ranges list = { 0 };
	const char *problem = parse_time_ranges(text, &list);
	static char result[256];
	char *out = result;

	for (size_t i = 0; i < list.count; i++) {
		out += sprintf(out, "[%llu,", list.ranges[i].start / 1000000);
		if (list.ranges[i].end != ~0ULL)
			out += sprintf(out, "%llu", list.ranges[i].end / 1000000);
		out = stpcpy(out, "]");
	}
	free(list.ranges);
	return problem ? "refused" : result;
}

TEST(time_ranges)
{
	static const char *const same[] = { "1.1,1.2",	    "1.1, 1.2",	  "1.1 ,1.2",
					    " 1.1 ,\t1.2 ", "1.1:, 1.2:", "1.1s,1.2s" };
	static const char *const bad[] = { "",	  "1.1 1.2", "1,2 3",	  "1, 2, 3", "1,2,3",
					   "1-2", "2, 1",    "1 , 2 , 3", "1,,2",    "1,2ms" };

	for (size_t i = 0; i < ARRAY_SIZE(same); i++)
		EXPECT_STREQ("[1100,1200]", ranges(same[i]));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_STREQ("refused", ranges(bad[i]));
	EXPECT_STREQ("[1000,]", ranges("1"));
	EXPECT_STREQ("[1000,]", ranges("1, "));
	EXPECT_STREQ("[0,2000]", ranges(", 2"));
	EXPECT_STREQ("[1000,2000][3000,4000]", ranges("1, 2 3, 4"));
	EXPECT_STREQ("[5000,][1000,2000]", ranges("5, 1,2"));
	EXPECT_STREQ("[5000,6000][0,2000]", ranges("5,6 ,2"));
}

TEST(durations_and_times)
{
	__u64 value;

	EXPECT_TRUE(!parse_duration(" 20 msec", &value) && value == 20000000);
	EXPECT_TRUE(!parse_duration("1.5h", &value) && value == 5400 * NSEC_PER_SEC);
	EXPECT_TRUE(!parse_duration("0", &value) && !value);
	EXPECT_TRUE(!parse_time("   6.612839098: ", &value) && value == 6612839098);
	EXPECT_NE(NULL, parse_time("18446744074", &value));
	EXPECT_TRUE(!parse_address(" 0x7F00 ", &value) && value == 0x7f00);
}

TEST_HARNESS_MAIN
