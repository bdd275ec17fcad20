/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The layout of perf.data, and what we add to it. See docs/file-format.md. */
#ifndef LIB_PERF_DATA_H
#define LIB_PERF_DATA_H

#include <byteswap.h>

#include "base/base.h"

/* "PERFILE2" on a little-endian machine. */
#define PERF_DATA_MAGIC 0x32454c4946524550ULL
/* The magic up to Linux 3.3, which is the same in both byte orders. */
#define PERF_DATA_OLD_MAGIC "PERFFILE"

/* Whether these 8 bytes start a perf.data file, of any age and in either byte order. */
static inline bool is_perf_data_magic(const void *bytes)
{
	__u64 magic;

	memcpy(&magic, bytes, sizeof(magic));
	return magic == PERF_DATA_MAGIC || magic == bswap_64(PERF_DATA_MAGIC) ||
	       !memcmp(bytes, PERF_DATA_OLD_MAGIC, sizeof(magic));
}

/* The size of the largest attr that perf 6.1 accepts. */
#define PERF_DATA_ATTR_SIZE 128

struct file_section {
	__u64 offset;
	__u64 size;
};

struct pipe_header {
	__u64 magic;
	__u64 size;
};

struct file_header {
	__u64 magic;
	__u64 size;
	__u64 attr_size;
	struct file_section attrs;
	struct file_section data;
	struct file_section event_types;
	__u64 features[4];
};

/* The records that the perf tool adds to the kernel's. */
enum tool_record {
	TOOL_RECORD_FIRST = 64,
	TOOL_RECORD_ATTR = 64,
	TOOL_RECORD_TRACING_DATA = 66,
	TOOL_RECORD_BUILD_ID = 67,
	TOOL_RECORD_FINISHED_ROUND = 68,
	TOOL_RECORD_AUXTRACE = 71,
	TOOL_RECORD_EVENT_UPDATE = 78,
	TOOL_RECORD_FEATURE = 80,
	TOOL_RECORD_COMPRESSED = 81,
	TOOL_RECORD_COMPRESSED2 = 83,
	TOOL_RECORD_LAST = 86,
};

#define EVENT_UPDATE_NAME 2

enum file_feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OSRELEASE = 4,
	FEATURE_VERSION = 5,
	FEATURE_ARCH = 6,
	FEATURE_NRCPUS = 7,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_GROUP_DESC = 17,
	FEATURE_AUXTRACE = 18,
	FEATURE_DIR_FORMAT = 24,
	FEATURE_COMPRESSED = 27,
	FEATURE_CLOCK_DATA = 29,
};

#define DIR_FORMAT_VERSION 1
#define CLOCK_DATA_VERSION 1

struct clock_data {
	__u32 version;
	__u32 clockid;
	__u64 wall_ns;
	__u64 clock_ns;
};

static inline struct clock_data clock_data_of(const struct perfmirror_wall_clock *pair)
{
	return (struct clock_data){ CLOCK_DATA_VERSION, pair->clockid, pair->wall_ns,
				    pair->clock_ns };
}

/* The most that one of our COMPRESSED records holds. */
#define MAX_UNPACKED_SIZE (256U << 10)
#define COMPRESSION_ZSTD  1

struct compression_data {
	__u32 version;
	__u32 type;
	__u32 level;
	/* It is not known when the feature is written, and perf only prints it. */
	__u32 ratio;
	/* The size of the buffer into which perf unpacks each record. */
	__u32 buffer_size;
	__u32 padding;
};

static inline struct compression_data compression_data_of(__u32 level)
{
	return (struct compression_data){
		.type = COMPRESSION_ZSTD,
		.level = level,
		.buffer_size = 2 * MAX_UNPACKED_SIZE,
	};
}

static inline int check_compression_level(__u64 level)
{
	if (level > PERFMIRROR_MAX_COMPRESSION_LEVEL)
		return fail_with(EINVAL, "the highest level of compression is %d",
				 PERFMIRROR_MAX_COMPRESSION_LEVEL);
	return 0;
}

/* Sub-types from 2^31 belong to files, and never come from the kernel. */
#define FILE_SYNTH_FORMAT 0x80000001U
/* It only keeps room for records that are written later. */
#define FILE_SYNTH_SPARE 0x80000002U

/* A run has the lowest version whose readers would not misread it. */
enum {
	FILE_FORMAT_FIRST = 1,
	/* Prototypes have fields inside of perf's records. */
	FILE_FORMAT_FIELDS_INSIDE,
	FILE_FORMAT_NEWEST = FILE_FORMAT_FIELDS_INSIDE,
};

/* The first record of each run that we write, after the tool records of pipe mode. */
struct format_record {
	struct perfmirror_synth synth;
	__u32 format;
	__u32 reserved;
	__u64 stream_flags;
	char boot_id[BOOT_ID_SIZE];
};

static inline void wrap_synth(struct perfmirror_synth *synth)
{
	synth->header.type = PERFMIRROR_RECORD_WRAPPED_SYNTH;
	synth->reserved = PERFMIRROR_WRAPPED_SYNTH_MAGIC;
}

/* For a record that we write, wrapped or not. Returns 0 if it is not a SYNTH record. */
static inline __u32 subtype_of(const struct perf_event_header *header)
{
	const bool is_synth = header->type == PERFMIRROR_RECORD_SYNTH ||
			      header->type == PERFMIRROR_RECORD_WRAPPED_SYNTH;

	return is_synth && header->size >= sizeof(struct perfmirror_synth) ?
		       ((const struct perfmirror_synth *)header)->subtype :
		       0;
}

/* Whether it must stay with the record before it. */
static inline bool is_companion_header(const struct perf_event_header *header)
{
	return subtype_of(header) == PERFMIRROR_SYNTH_COMPANION;
}

/* The payload of a SNAPSHOT_BEGIN or a SNAPSHOT_END. */
static inline const struct perfmirror_snapshot *snapshot_of(const struct perf_event_header *header)
{
	return (const void *)((const struct perfmirror_synth *)header + 1);
}

static inline bool begins_full_snapshot(const struct perf_event_header *header)
{
	return subtype_of(header) == PERFMIRROR_SYNTH_SNAPSHOT_BEGIN &&
	       snapshot_of(header)->flags & PERFMIRROR_SNAPSHOT_FULL;
}

/* Turns a wrapped SYNTH record back into what the kernel wrote. Leaves other records alone. */
static inline void unwrap_synth(struct perf_event_header *header)
{
	struct perfmirror_synth *synth = (struct perfmirror_synth *)header;

	if (header->type == PERFMIRROR_RECORD_WRAPPED_SYNTH && header->size >= sizeof(*synth) &&
	    synth->reserved == PERFMIRROR_WRAPPED_SYNTH_MAGIC) {
		header->type = PERFMIRROR_RECORD_SYNTH;
		synth->reserved = 0;
	}
}

/* The perf tool gives the records that it makes up a time of 0 or of -1. */
static inline bool is_real_time(__u64 time)
{
	return time && time != ~0ULL;
}

#endif /* LIB_PERF_DATA_H */
