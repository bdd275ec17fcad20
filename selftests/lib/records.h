/* SPDX-License-Identifier: GPL-2.0-only */
/* Decoded records. Tests do not use libperfmirror's decoder, which they would have to trust. */
#ifndef SELFTESTS_RECORDS_H
#define SELFTESTS_RECORDS_H

#include <linux/perfmirror.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* What a record's type or the attr lacks is zero, or "". */
struct record {
	struct perf_event_header *raw;
	__u32 type;
	__u16 misc, size;
	pid_t pid, tid; /* of the body; next_prev in SWITCH_CPU_WIDE */
	pid_t ppid, ptid;
	__u64 time;
	const char *name;
	__u64 addr, len, pgoff, ino, generation;
	__u32 maj, min, prot, flags; /* flags: also a snapshot's, and BPF_EVENT's type */
	__u8 build_id_size;
	const __u8 *build_id;
	__u64 id, lost;
	__u32 subtype, cpu, error, sequence;
	const void *payload; /* the part that has no fields above */
	struct {
		pid_t pid, tid;
		__u64 time, id, stream_id, identifier;
		__u32 cpu;
	} sample;
};

struct log {
	struct perf_event_attr attr;
	struct record *at;
	size_t nr, room;
	__u64 last_time;
	/* Also of records that log_clear() has dropped, indexed as STATS does. */
	__u64 seen[PERFMIRROR_STATS_TYPES];
	__u64 lost;
};

/*
 * Decodes whole records. It is fatal if a size is not exact, a padding or
 * reserved byte is not zero, or the time of a steady clock goes back.
 */
void log_append(struct log *log, const void *data, size_t size);
/* For another decoder: adds a copy with only the header decoded, and @spare zeroes behind it. */
struct record *log_add(struct log *log, const struct perf_event_header *header, size_t spare);
/* Checks the order of a decoded record, and counts it by type. */
void log_account(struct log *log, const struct record *r);
void log_clear(struct log *log);
/* The records' bytes, for free(). */
void *log_bytes(const struct log *log, size_t *size);

/* In these, the condition is an expression of the record r. */
#define COUNT(log, condition)                                    \
	({                                                       \
		long count_ = 0;                                 \
		for (size_t i_ = 0; i_ < (log)->nr; i_++) {      \
			const struct record *r = &(log)->at[i_]; \
			count_ += !!(condition);                 \
		}                                                \
		count_;                                          \
	})

/* The first such record, which must exist. It moves when the log grows. */
#define FIND(log, condition)                                                      \
	({                                                                        \
		struct record *r = (log)->at;                                     \
		while (r != (log)->at + (log)->nr && !(condition))                \
			r++;                                                      \
		if (r == (log)->at + (log)->nr)                                   \
			die("none of %zu records has %s", (log)->nr, #condition); \
		r;                                                                \
	})

#define KEEP(log, condition)                                     \
	do {                                                     \
		size_t kept_ = 0;                                \
		for (size_t i_ = 0; i_ < (log)->nr; i_++) {      \
			const struct record *r = &(log)->at[i_]; \
			if (condition)                           \
				(log)->at[kept_++] = *r;         \
			else                                     \
				free(r->raw);                    \
		}                                                \
		(log)->nr = kept_;                               \
	} while (0)

/* The data of an item in the companion of @record, or NULL. */
const void *item_of(const struct log *log, const struct record *record, __u32 type);

bool is_mapping(const struct record *r);
/* A mapping whose name ends in @suffix. */
bool is_mapping_of(const struct record *r, const char *suffix);
/* The live COMM of mark(@number). */
bool is_mark(const struct record *r, long number);
bool is_exec(const struct record *r);
bool is_fork(const struct record *r, pid_t tid);
bool is_exit(const struct record *r, pid_t tid);
bool is_companion(const struct record *r);
bool is_from_snapshot(const struct record *r);
bool is_snapshot_begin(const struct record *r);
bool is_snapshot_end(const struct record *r);

#endif
