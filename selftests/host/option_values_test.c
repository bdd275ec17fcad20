// SPDX-License-Identifier: GPL-2.0-only
/* The values that the tool's options take. */
#include "../../user/cli/parse.c" /* NOLINT(bugprone-suspicious-include) */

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
		" 8",
		"8 ",
		"K",
		"1.5M",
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
	static const char *const bad[] = {
		"", "5", "0s", "0M", "5ms", "s", "99999999999d", "Signal"
	};
	struct switch_rule rule;

	EXPECT_TRUE(rule_is("signal", 0, 0));
	EXPECT_TRUE(rule_is("5M", 5 * MIB, 0));
	EXPECT_TRUE(rule_is("5m", 0, 300));
	EXPECT_TRUE(rule_is("100B", 100, 0));
	EXPECT_TRUE(rule_is("30s", 0, 30));
	EXPECT_TRUE(rule_is("2h", 0, 7200));
	EXPECT_TRUE(rule_is("1d", 0, 86400));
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
	EXPECT_EQ(-1, clock_of("2"));
	EXPECT_EQ(-1, clock_of("4294967297"));
	EXPECT_EQ(-1, clock_of("CLOCK_"));
}

TEST(id_lists)
{
	static const char *const bad[] = { "", "0", "-1", "1,", ",1", "1,,2", "1 2", "4294967297" };
	const pid_t expected[] = { 7, INT_MAX, 9 };
	struct id_list list = { 0 };

	EXPECT_EQ(NULL, parse_ids("7,2147483647", &list));
	EXPECT_EQ(NULL, parse_ids("9", &list));
	EXPECT_TRUE(list.count == 3 && !memcmp(expected, list.ids, sizeof(expected)));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		EXPECT_NE(NULL, parse_ids(bad[i], &list));
	free(list.ids);
}

TEST_HARNESS_MAIN
