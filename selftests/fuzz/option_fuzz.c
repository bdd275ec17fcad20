// SPDX-License-Identifier: GPL-2.0-only
/* Any text as the value of each option. What is accepted must make sense. */
#include <stdint.h>

#include "events/event_list.c" /* NOLINT(bugprone-suspicious-include) */
#include "events/event_names.c" /* NOLINT(bugprone-suspicious-include) */
#include "events/event_terms.c" /* NOLINT(bugprone-suspicious-include) */
#include "events/sampling.c" /* NOLINT(bugprone-suspicious-include) */
#include "options/parse.c" /* NOLINT(bugprone-suspicious-include) */
#include "options/parse_quantity.c" /* NOLINT(bugprone-suspicious-include) */

#define PAGE 4096

static void check(bool condition)
{
	if (!condition)
		abort();
}

static void check_events(const char *text)
{
	static struct event_list list;
	const struct sampling sampling = { 0 };
	const struct perf_event_attr stream = { 0 };
	const char *problem;

	list.count = 0;
	problem = event_list_parse(&list, text);
	if (problem) {
		check(*problem);
		return;
	}
	check(list.count && !list.items[0].event.flags);
	for (struct listed_event *item = list.items; item < list.items + list.count; item++) {
		finish_event(item, &sampling, &stream);
		check(item->name[0] && !item->event.flags == !!item->attr.sample_period);
	}
}

static void check_delay(const char *text)
{
	struct delay delay;

	if (parse_delay(text, &delay))
		return;
	check(delay.count == 1 || (delay.count && delay.count % 2 == 0));
	for (size_t i = 1; i < delay.count; i++)
		check(delay.times[i - 1] < delay.times[i]);
}

static void check_times(const char *text)
{
	struct time_ranges times = { 0 };
	__u64 time, duration;

	if (!parse_time_ranges(text, &times))
		check(times.count);
	for (size_t i = 0; i < times.count; i++)
		check(times.ranges[i].start <= times.ranges[i].end);
	free(times.ranges);
	if (!parse_duration(text, &duration) && !parse_time(text, &time))
		check(time == duration);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct id_list list = { 0 };
	struct name_list names = { 0 };
	struct call_graph call_graph = {};
	struct cpu_list cpus;
	struct switch_rule rule;
	struct timespec time;
	__u64 bytes;
	int value;

	check(text);
	if (!parse_ring_size(text, PAGE, &bytes))
		check(bytes >= PAGE && !(bytes & (bytes - 1)) && bytes >= strtoull(text, NULL, 10));
	if (!parse_switch_rule(text, &rule))
		check(!!rule.bytes + !!rule.seconds + is_word(text, "signal") == 1);
	if (!parse_size(text, &bytes))
		check(bytes && bytes >= strtoull(text, NULL, 10));
	if (!parse_call_graph(text, &call_graph))
		check(call_graph.stack_size <= PERFMIRROR_MAX_RECORD_SIZE &&
		      !(call_graph.stack_size % 8));
	if (!parse_clock(text, &value))
		check(!clock_gettime(value, &time));
	if (!parse_io(text, &value))
		check(value >= PERFMIRROR_IO_AUTO && value <= PERFMIRROR_IO_POLL);
	if (!parse_ids(text, &list))
		check(list.count && list.ids[0] == strtoll(text, NULL, 10));
	for (size_t i = 0; i < list.count; i++)
		check(list.ids[i] > 0);
	if (!parse_count(text, INT_MAX, &bytes))
		check(bytes && bytes == strtoull(text, NULL, 10));
	if (!parse_names(text, &names))
		check(names.count && !names.names[names.count]);
	name_list_free(&names);
	if (!parse_cpus(text, &cpus))
		check(!perfmirror__is_zero(cpus.words, sizeof(cpus.words)));
	if (!parse_registers(text, &bytes))
		check(bytes && !(bytes & ~ALL_REGISTERS));
	check_delay(text);
	check_events(text);
	check_times(text);
	free(list.ids);
	free(text);
	return 0;
}
