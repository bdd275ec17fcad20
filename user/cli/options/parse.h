/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The values of options. Each function returns NULL, or what is wrong with @text. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "base/base.h"
#include "base/lists.h"

/* When to switch files, besides on SIGUSR2. 0 means never. */
struct switch_rule {
	__u64 bytes;
	__u64 seconds;
};

/* A cpu_set_t with room for any kernel's CPUs. */
struct cpu_list {
	bool is_given;
	__u64 words[MAX_NR_CPUS / 64];
};

/* When samples start and stop in turn, in nanoseconds from the start of the recording. */
struct delay {
	__u64 times[64];
	size_t count;
};

const char *parse_ring_size(const char *text, __u64 page_size, __u64 *bytes);
/* The same, with this machine's size of a page. */
const char *parse_mmap_pages(const char *text, __u64 *bytes);
const char *parse_size(const char *text, __u64 *bytes);
const char *parse_switch_rule(const char *text, struct switch_rule *rule);
const char *parse_window(const char *text, struct switch_rule *window);
const char *parse_clock(const char *text, int *clock);
const char *parse_io(const char *text, int *io);
const char *parse_count(const char *text, __u64 limit, __u64 *count);
const char *parse_cpus(const char *text, struct cpu_list *list);
const char *parse_delay(const char *text, struct delay *delay);
const char *parse_address(const char *text, __u64 *address);
/* These three give nanoseconds. The last adds to @list, whose ranges the caller frees. */
const char *parse_time(const char *text, __u64 *time);
const char *parse_duration(const char *text, __u64 *duration);
const char *parse_time_ranges(const char *text, struct time_ranges *list);
/* These two add to @list. */
const char *parse_names(const char *text, struct name_list *list);
const char *parse_comms(const char *text, struct name_list *list);
/* Adds to @list, whose ids the caller frees. */
const char *parse_ids(const char *text, struct id_list *list);

#endif /* CLI_PARSE_H */
