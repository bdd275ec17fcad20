/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A pair is one event, opened both on the kernel and on the module. Each function does the
 * same to both, and it is fatal if they answer differently. Those that return an int return
 * the errno, or 0.
 */
#ifndef SELFTESTS_EVENT_PAIR_H
#define SELFTESTS_EVENT_PAIR_H

#include "sample_log.h"

enum {
	OF_KERNEL,
	OF_MODULE,
	NR_SIDES
};

#define for_each_side(side) for (int(side) = 0; (side) < NR_SIDES; (side)++)

struct pair {
	struct perf_event_attr attr;
	int fd[NR_SIDES];
	__u64 id[NR_SIDES];
	/* NULL unless it is mapped. */
	struct perf_event_mmap_page *ring[NR_SIDES];
	size_t map_size;
	bool overwrite;
	/* It may write to the ring of another. */
	bool redirected;
	/* How many records of each type pair_take() has found equal. */
	long taken[PERF_RECORD_MAX];
};

/* As the system call, with the module as the side OF_MODULE. */
int event_open_on(int side, struct perf_event_attr *attr, int pid, int cpu, int group_fd,
		  unsigned long flags);
/* Returns NULL after a failure. */
struct perf_event_mmap_page *event_map(int fd, size_t pages, int prot);
/* Copies the record that starts at @position. It lasts until the thread's next call. */
struct perf_event_header *event_record_at(const struct perf_event_mmap_page *ring, __u64 position);
/* How many records of @type a ring has got. It must not have wrapped around. */
long event_count(const struct perf_event_mmap_page *ring, __u32 type);

/* @group may be NULL. *@result is NULL after a failure. */
int pair_try_open(struct pair **result, struct perf_event_attr attr, int pid, int cpu,
		  const struct pair *group, unsigned long flags);
struct pair *pair_open(struct perf_event_attr attr, int pid, int cpu, const struct pair *group);
/* pair_open() without a group, and a writable ring of @pages. */
struct pair *pair_watch(struct perf_event_attr attr, int pid, int cpu, size_t pages);
void pair_close(struct pair *pair);

int pair_map(struct pair *pair, size_t pages, int prot);
void pair_unmap(struct pair *pair);
int pair_ioctl(struct pair *pair, unsigned long request, unsigned long arg);
/* @output may be NULL. Events that share a ring need PERF_SAMPLE_IDENTIFIER. */
int pair_set_output(struct pair *pair, const struct pair *output);
/* Compares what read() gives, but for the times. */
int pair_read(struct pair *pair, size_t size);
/* Returns the events. */
int pair_poll(struct pair *pair);
/*
 * Compares the unread records of the rings, and returns their number. All must be equal but
 * times, the ids of inherited events, and the unused end of a user stack. Unless the ring is
 * read-only, they then count as read.
 */
long pair_take(struct pair *pair);

/*
 * An action. A task that could be preempted between the module's record and the kernel's
 * would give them a different order.
 */
long never_yield(long unused);

#endif
