// SPDX-License-Identifier: GPL-2.0-only
/* Any text as the value of each option. What is accepted must make sense. */
#include <stdint.h>

#include "../../user/cli/parse.c" /* NOLINT(bugprone-suspicious-include) */

#define PAGE 4096

static void check(bool condition)
{
	if (!condition)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct id_list list = { 0 };
	struct switch_rule rule;
	struct timespec time;
	__u64 bytes;
	int value;

	check(text);
	if (!parse_ring_size(text, PAGE, &bytes))
		check(bytes >= PAGE && !(bytes & (bytes - 1)) && bytes >= strtoull(text, NULL, 10));
	if (!parse_switch_rule(text, &rule))
		check(!!rule.bytes + !!rule.seconds + !strcmp(text, "signal") == 1);
	if (!parse_clock(text, &value))
		check(!clock_gettime(value, &time));
	if (!parse_io(text, &value))
		check(value >= PERFMIRROR_IO_AUTO && value <= PERFMIRROR_IO_POLL);
	if (!parse_ids(text, &list))
		check(list.count && list.ids[0] == strtoll(text, NULL, 10));
	for (size_t i = 0; i < list.count; i++)
		check(list.ids[i] > 0);
	free(list.ids);
	free(text);
	return 0;
}
