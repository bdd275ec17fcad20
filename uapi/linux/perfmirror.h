/* SPDX-License-Identifier: (GPL-2.0 WITH Linux-syscall-note) OR MIT */
/*
 * The interface of /dev/perfmirror. docs/abi.md has the rules for reading,
 * for growing these structures, and each errno.
 */
#ifndef _UAPI_LINUX_PERFMIRROR_H
#define _UAPI_LINUX_PERFMIRROR_H

#include <linux/const.h>
#include <linux/ioctl.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#define PERFMIRROR_DEVICE "/dev/perfmirror"

/* Rises when an ioctl or a field is added. Nothing is ever taken away. */
#define PERFMIRROR_ABI_VERSION 6
/* Rises when a SYNTH sub-type is added, or a payload grows at its end. */
#define PERFMIRROR_RECORD_VERSION 5

/* A read buffer of this size holds any record, with its companion. */
#define PERFMIRROR_MAX_RECORD_SIZE 65528

/*
 * Flags of a stream. Each adds records that perf would not write for the
 * same attr.
 */

/* ITRACE_START, once per CPU, when a watched task first runs there. */
#define PERFMIRROR_F_ITRACE_START _BITULL(0)
/* SYNTH records about the stream itself: MISSED_TASK, UNWATCHED and SNAPSHOT_*. */
#define PERFMIRROR_F_NOTICES _BITULL(1)
/* Allow PERFMIRROR_IOC_SNAPSHOT, and take one when an ENABLE turns the stream on. */
#define PERFMIRROR_F_SNAPSHOT _BITULL(2)
/* After a loss, snapshot the affected processes, and make up for each lost EXIT. */
#define PERFMIRROR_F_HEAL _BITULL(3)
/* A WALL_CLOCK record first, and again whenever the time of day is stepped. */
#define PERFMIRROR_F_WALL_CLOCK _BITULL(4)
/* All that it takes to replay an address space exactly: UNMAP, REMAP and more. */
#define PERFMIRROR_F_EXACT_MAPS _BITULL(5)
/* A COMPANION with a FILE_ID item, for each MMAP2 whose inode does not identify the file. */
#define PERFMIRROR_F_FILE_ID _BITULL(6)
/* An EXEC record for each exec, and for each process in a snapshot. */
#define PERFMIRROR_F_EXEC_ARGS _BITULL(7)
/* An EXIT_STATUS item, for at least one of the last EXITs of a process. Use the last item. */
#define PERFMIRROR_F_EXIT_STATUS _BITULL(8)
/* A BUILD_ID item, for each mapping whose record does not have the id itself. */
#define PERFMIRROR_F_BUILD_ID _BITULL(9)
/* A CONTAINER item for each mapping, FORK and EXIT, and a ROOT item for each mapped path. */
#define PERFMIRROR_F_CONTAINER _BITULL(10)
/* KSYMBOL, BPF_EVENT and TEXT_POKE whichever task causes them, and an MMAP of each new module. */
#define PERFMIRROR_F_KERNEL_CODE _BITULL(11)

/* Features: the low half has the PERFMIRROR_F_* flags that are supported. */
#define PERFMIRROR_FEATURE_BUILD_ID	 _BITULL(32)
#define PERFMIRROR_FEATURE_SWITCH	 _BITULL(33)
#define PERFMIRROR_FEATURE_TARGET_ALL	 _BITULL(34)
#define PERFMIRROR_FEATURE_TARGET_CGROUP _BITULL(35)
#define PERFMIRROR_FEATURE_SAMPLES	 _BITULL(36)
#define PERFMIRROR_FEATURE_PROTOTYPES	 _BITULL(37)
/* The attr's bits of the same names. CGROUP also stands for PERF_SAMPLE_CGROUP. */
#define PERFMIRROR_FEATURE_NAMESPACES _BITULL(38)
#define PERFMIRROR_FEATURE_CGROUP     _BITULL(39)
#define PERFMIRROR_FEATURE_KSYMBOL    _BITULL(40)
#define PERFMIRROR_FEATURE_BPF_EVENT  _BITULL(41)
#define PERFMIRROR_FEATURE_TEXT_POKE  _BITULL(42)
/* Samples can have PERF_SAMPLE_ADDR, PERF_SAMPLE_REGS_USER and PERF_SAMPLE_STACK_USER. */
#define PERFMIRROR_FEATURE_USER_STATE _BITULL(43)
/* PERFMIRROR_IOC_EVENT_OPEN, also for events that take samples. */
#define PERFMIRROR_FEATURE_EVENTS _BITULL(44)
/* A stream can sample breakpoints. */
#define PERFMIRROR_FEATURE_BREAKPOINTS _BITULL(45)

/**
 * struct perfmirror_info - what this module can do
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @abi_version: the module's PERFMIRROR_ABI_VERSION
 * @record_version: the module's PERFMIRROR_RECORD_VERSION
 * @nr_cpus: one more than the highest CPU number that a record can carry
 * @features: PERFMIRROR_F_* and PERFMIRROR_FEATURE_* bits
 * @max_ring_size: greatest &perfmirror_config.ring_size on this machine
 * @max_streams: most streams that can be open at once
 * @max_tasks: most threads that one stream can watch at once
 * @lockable_ring_size: greatest ring size for which kernel.perf_event_mlock_kb and
 *	RLIMIT_MEMLOCK leave the caller room now; at most @max_ring_size, and 0 for none
 */
struct perfmirror_info {
	__u32 size;
	__u32 abi_version;
	__u32 record_version;
	__u32 nr_cpus;
	__aligned_u64 features;
	__aligned_u64 max_ring_size;
	__u32 max_streams;
	__u32 max_tasks;
	__aligned_u64 lockable_ring_size;
};

/**
 * struct perfmirror_config - the settings of a stream
 * @size: size of this structure
 * @max_latency_ms: wake the reader this long after a record, even below the
 *	watermark, give or take a tick and an eighth; 0 for no such limit
 * @flags: PERFMIRROR_F_* bits
 * @attr: address of a struct perf_event_attr for the dummy software event
 * @ring_size: bytes per CPU: a power of two, at least a page; 0 for 512 KiB, or as
 *	much of that as the caller may lock
 * @id_base: number the stream's ids from here; 0 for ids that no other such
 *	stream has had since the module was loaded
 * @time_offset: nanoseconds added to each time in the stream
 * @events: address of an array of &struct perfmirror_config_event: what to sample
 * @nr_events: its length, at most PERFMIRROR_MAX_EVENTS
 * @reserved: zero
 * @refusal: address of a &struct perfmirror_refusal to fill after a failure, or 0
 * @cpus: address of the set of CPUs to sample on, as for sched_setaffinity(); 0 for all.
 *	Such a stream takes only an ALL or CGROUP target.
 * @cpus_size: its size in bytes
 */
struct perfmirror_config {
	__u32 size;
	__u32 max_latency_ms;
	__aligned_u64 flags;
	__aligned_u64 attr;
	__aligned_u64 ring_size;
	__aligned_u64 id_base;
	__s64 time_offset;
	__aligned_u64 events;
	__u32 nr_events;
	__u32 reserved;
	__aligned_u64 refusal;
	__aligned_u64 cpus;
	__aligned_u64 cpus_size;
};

#define PERFMIRROR_NO_EVENT 0xffffffffU

/**
 * struct perfmirror_refusal - why PERFMIRROR_IOC_CONFIGURE or PERFMIRROR_IOC_EVENT_OPEN has failed
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @event: as in &struct perfmirror_id, or PERFMIRROR_NO_EVENT if no attr is at fault
 * @field: the name of the member that is at fault, or empty if there is none
 * @message: for people: what is wrong, or empty if the errno says all that is known
 *
 * Both strings end in a zero. @message reads on from @field, if that is not empty.
 */
struct perfmirror_refusal {
	__u32 size;
	__u32 event;
	char field[32];
	char message[160];
};

#define PERFMIRROR_MAX_EVENTS 1024
/* Of a stream's events, those whose values its samples read. */
#define PERFMIRROR_MAX_VALUES	   32
#define PERFMIRROR_MAX_SAMPLE_FREQ 100000
/* Frames in a call chain. kernel.perf_event_max_stack is usually the lower limit. */
#define PERFMIRROR_MAX_STACK 8000

/* It joins the group of the event before it, and is only read by that group's leader. */
#define PERFMIRROR_EVENT_F_MEMBER 0x1U

/**
 * struct perfmirror_config_event - an event to sample, or to read in samples
 * @attr: address of a struct perf_event_attr
 * @flags: PERFMIRROR_EVENT_F_* bits
 */
struct perfmirror_config_event {
	__aligned_u64 attr;
	__aligned_u64 flags;
};

/**
 * enum perfmirror_target_kind - what &perfmirror_target.id names
 * @PERFMIRROR_TARGET_THREAD: a thread id, or 0 for the calling thread
 * @PERFMIRROR_TARGET_PROCESS: a process id, or 0 for the caller: all threads
 * @PERFMIRROR_TARGET_ALL: every task in the opener's pid namespace; id is 0
 * @PERFMIRROR_TARGET_CGROUP: a descriptor of a cgroup v2 directory: the tasks
 *	in it and in its descendants
 *
 * A stream has either threads and processes, or one ALL or CGROUP target.
 */
enum perfmirror_target_kind {
	PERFMIRROR_TARGET_THREAD = 0,
	PERFMIRROR_TARGET_PROCESS = 1,
	PERFMIRROR_TARGET_ALL = 2,
	PERFMIRROR_TARGET_CGROUP = 3,
};

/* With ALL or CGROUP: leave out the calling process, with all its threads. */
#define PERFMIRROR_TARGET_F_EXCLUDE_SELF 0x1U

/**
 * struct perfmirror_target - tasks to start or stop watching
 * @size: size of this structure
 * @kind: an &enum perfmirror_target_kind
 * @flags: PERFMIRROR_TARGET_F_* bits
 * @id: as @kind says; pids are those of the caller's pid namespace
 */
struct perfmirror_target {
	__u32 size;
	__u32 kind;
	__u32 flags;
	__s32 id;
};

/* The cpu of a record that the reader made: a snapshot comes from no CPU. */
#define PERFMIRROR_NO_CPU 0xffffffffU

/**
 * struct perfmirror_id - the meaning of one id
 * @id: as found in PERF_SAMPLE_ID, PERF_SAMPLE_IDENTIFIER, PERF_FORMAT_ID and LOST
 * @cpu: the CPU that the id belongs to, or PERFMIRROR_NO_CPU
 * @event: 0 for &perfmirror_config.attr, and n + 1 for events[n]
 */
struct perfmirror_id {
	__aligned_u64 id;
	__u32 cpu;
	__u32 event;
};

/**
 * struct perfmirror_ids - ask for the ids of a stream
 * @size: size of this structure
 * @nr: in: room in @ids, which may be 0; out: how many ids the stream has
 * @ids: address of an array of &struct perfmirror_id, filled as far as it goes
 */
struct perfmirror_ids {
	__u32 size;
	__u32 nr;
	__aligned_u64 ids;
};

/* Counts are indexed by PERF_RECORD_* type. perf has no type 0: it is SYNTH. */
#define PERFMIRROR_STATS_TYPES 64
#define PERFMIRROR_STATS_SYNTH 0
/* Room for the values of &enum perfmirror_unwatched_reason. */
#define PERFMIRROR_STATS_REASONS 16

/**
 * struct perfmirror_stats - counts of a stream's tasks and records
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @tasks: threads that are watched now
 * @missed_tasks: tasks that the stream lost track of, for lack of memory or
 *	because of &perfmirror_info.max_tasks
 * @produced: records that were due
 * @delivered: records that read() has returned
 * @lost: records that did not fit in their ring
 * @unwatched: by reason, how often an UNWATCHED record was due, or would have been
 *	with PERFMIRROR_F_NOTICES
 * @missing_rings: CPUs that came online when there was no memory for their ring
 * @proto_refused: the sum of &perfmirror_proto_stats.refused over the stream's types
 *
 * At the end of the stream, delivered + lost = produced for each type.
 */
struct perfmirror_stats {
	__u32 size;
	__u32 tasks;
	__aligned_u64 missed_tasks;
	__aligned_u64 produced[PERFMIRROR_STATS_TYPES];
	__aligned_u64 delivered[PERFMIRROR_STATS_TYPES];
	__aligned_u64 lost[PERFMIRROR_STATS_TYPES];
	__aligned_u64 unwatched[PERFMIRROR_STATS_REASONS];
	__aligned_u64 missing_rings;
	__aligned_u64 proto_refused;
};

/**
 * struct perfmirror_event_stats - how the counters of one event have fared
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @event: in: n + 1 for &perfmirror_config.events[n]
 * @time_enabled: nanoseconds for which they were meant to count, summed over the watched
 *	threads, or for ALL and CGROUP over the CPUs
 * @time_running: the part of that time for which they were on the PMU
 * @throttles: how often the kernel stopped one for sampling too fast
 * @nr_cpus: CPUs on which the event was asked for
 * @nr_cpus_lacking: those of them whose type of core has no such event
 */
struct perfmirror_event_stats {
	__u32 size;
	__u32 event;
	__aligned_u64 time_enabled;
	__aligned_u64 time_running;
	__aligned_u64 throttles;
	__u32 nr_cpus;
	__u32 nr_cpus_lacking;
};

/* Limits on the record types that other modules register. A name ends in a zero. */
#define PERFMIRROR_MAX_PROTOTYPES 64
#define PERFMIRROR_MAX_FIELDS	  32
#define PERFMIRROR_MAX_PROTO_SIZE 32768
#define PERFMIRROR_NAME_SIZE	  32

/**
 * enum perfmirror_proto_kind - how a registered type appears in the stream
 * @PERFMIRROR_PROTO_PLAIN: as PROTO records
 * @PERFMIRROR_PROTO_EXTENSION: as a PROTO item in the companion of a perf record
 * @PERFMIRROR_PROTO_RAW: as records with a number of perf's, and bytes of its own
 * @PERFMIRROR_PROTO_INSERT: as fields within perf's records; see &struct perfmirror_proto_place
 * @PERFMIRROR_PROTO_PROBE: not at all, though it may take samples or edit perf's records
 */
enum perfmirror_proto_kind {
	PERFMIRROR_PROTO_PLAIN = 0,
	PERFMIRROR_PROTO_EXTENSION = 1,
	PERFMIRROR_PROTO_RAW = 2,
	PERFMIRROR_PROTO_INSERT = 3,
	PERFMIRROR_PROTO_PROBE = 4,
};

/* A stream that has this raw type writes none of its own records of that number. */
#define PERFMIRROR_ROLE_REPLACES 0x1U
/* This probe can change or drop the records of that number. */
#define PERFMIRROR_ROLE_EDITS 0x2U

/**
 * struct perfmirror_proto_role - what a registered type is to perf's records
 * @kind: an &enum perfmirror_proto_kind; for PLAIN, all the rest is zero
 * @record_type: the PERF_RECORD_* number that it extends, or has. MMAP2 is
 *	extended together with MMAP, and SWITCH with SWITCH_CPU_WIDE. It is 0 for an
 *	insertion in the sample_id or the read_format, and for a probe that edits nothing.
 * @attr_bit: the flag of the attr that a raw type claims, counted from
 *	"disabled"; or 0 for none
 * @flags: PERFMIRROR_ROLE_* bits
 */
struct perfmirror_proto_role {
	__u32 kind;
	__u32 record_type;
	__u32 attr_bit;
	__u32 flags;
};

/* A claimed field ends within so many bytes of the attr. */
#define PERFMIRROR_MAX_ATTR_SIZE 256

/**
 * enum perfmirror_claim_kind - which piece of perf's ABI a prototype owns
 * @PERFMIRROR_CLAIM_FLAG: a flag of the attr, counted from "disabled"
 * @PERFMIRROR_CLAIM_SAMPLE: a bit of sample_type
 * @PERFMIRROR_CLAIM_FORMAT: a bit of read_format
 * @PERFMIRROR_CLAIM_FIELD: a field of the attr
 * @PERFMIRROR_CLAIM_IOCTL: an ioctl of an event, and of a stream
 */
enum perfmirror_claim_kind {
	PERFMIRROR_CLAIM_FLAG = 1,
	PERFMIRROR_CLAIM_SAMPLE = 2,
	PERFMIRROR_CLAIM_FORMAT = 3,
	PERFMIRROR_CLAIM_FIELD = 4,
	PERFMIRROR_CLAIM_IOCTL = 5,
};

/* Where a stream takes a claim: in its own attr, in those of its events, or in both. */
#define PERFMIRROR_CLAIM_F_TRACKING 0x1U
#define PERFMIRROR_CLAIM_F_SAMPLING 0x2U
/* A bit of sample_type with these flags adds a word to the sample_id. */
#define PERFMIRROR_CLAIM_F_BOTH (PERFMIRROR_CLAIM_F_TRACKING | PERFMIRROR_CLAIM_F_SAMPLING)

/**
 * struct perfmirror_claim - a piece of perf's ABI that a prototype owns
 * @name: an identifier, without a prefix such as PERF_SAMPLE_
 * @kind: an &enum perfmirror_claim_kind
 * @number: the bit's number, the field's offset, or the ioctl's command
 * @size: of a field: 1, 2, 4 or 8 bytes
 * @flags: PERFMIRROR_CLAIM_F_* bits
 */
struct perfmirror_claim {
	char name[PERFMIRROR_NAME_SIZE];
	__u32 kind;
	__u32 number;
	__u32 size;
	__u32 flags;
};

/**
 * struct perfmirror_claim_list - ask for the next claim of the loaded prototypes
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @index: in: 0, or what the last call left; out: where to go on
 * @prototype: out: the name of the prototype that has it
 * @claim: out
 */
struct perfmirror_claim_list {
	__u32 size;
	__u32 index;
	char prototype[PERFMIRROR_NAME_SIZE];
	struct perfmirror_claim claim;
};

/* An initializer: the fields of a SAMPLE before which a type can insert, in their order. */
#define PERFMIRROR_SAMPLE_POSITIONS                                                              \
	{                                                                                        \
		PERF_SAMPLE_PERIOD, PERF_SAMPLE_READ, PERF_SAMPLE_CALLCHAIN, PERF_SAMPLE_RAW,    \
			PERF_SAMPLE_BRANCH_STACK, PERF_SAMPLE_REGS_USER, PERF_SAMPLE_STACK_USER, \
			PERF_SAMPLE_WEIGHT, PERF_SAMPLE_WEIGHT_STRUCT, PERF_SAMPLE_DATA_SRC,     \
			PERF_SAMPLE_TRANSACTION, PERF_SAMPLE_REGS_INTR, PERF_SAMPLE_PHYS_ADDR,   \
			PERF_SAMPLE_CGROUP, PERF_SAMPLE_DATA_PAGE_SIZE,                          \
			PERF_SAMPLE_CODE_PAGE_SIZE, PERF_SAMPLE_AUX                              \
	}

/**
 * struct perfmirror_proto_place - when and where a type's fields are in perf's records
 * @when: they are there if the event's attr has this set; all zero for always
 * @position: in a SAMPLE, the PERF_SAMPLE_* bit of the field that they come before; in
 *	another record, their offset from its start; or 0 for after all of perf's own
 * @reserved: zero
 *
 * Types at one position are in the order of their claims' kinds, and then numbers. A word of
 * the sample_id comes before IDENTIFIER, and in a SAMPLE has the position 0. A word of the
 * read_format ends each counter's values.
 */
struct perfmirror_proto_place {
	struct perfmirror_claim when;
	__u32 position;
	__u32 reserved;
};

/**
 * struct perfmirror_proto_list - ask for the next registered record type
 * @size: size of this structure
 * @index: in: 0, or what the last call left; out: where to go on
 * @type: address of room for a &struct perfmirror_proto_type with its fields
 * @type_size: bytes of room
 * @role: out: the type's role
 * @place: out: its place
 * @prototype: out: the name that turns it on, together with the other types of its patch
 */
struct perfmirror_proto_list {
	__u32 size;
	__u32 index;
	__aligned_u64 type;
	__aligned_u64 type_size;
	struct perfmirror_proto_role role;
	struct perfmirror_proto_place place;
	char prototype[PERFMIRROR_NAME_SIZE];
};

/* Write a PROTO_TYPE record now, so that readers know the type even if it gives no record. */
#define PERFMIRROR_PROTO_F_DESCRIBE 0x1U

/**
 * struct perfmirror_proto_enable - turn a registered record type on
 * @size: size of this structure
 * @flags: PERFMIRROR_PROTO_F_* bits
 * @name: the type's, or its patch's. All the types of a patch are turned on together.
 */
struct perfmirror_proto_enable {
	__u32 size;
	__u32 flags;
	char name[PERFMIRROR_NAME_SIZE];
};

/**
 * struct perfmirror_proto_stats - how a type has fared in one stream
 * @size: in: size of the caller's structure; out: bytes that were filled
 * @reserved: zero
 * @name: in: that of a type that the stream has turned on
 * @role: its role, which stays the same for as long as any stream has it on
 * @records: records or items that it has given, those that were lost included; for a
 *	probe, how often it was called
 * @refused: those that it tried to give, but whose values did not fit its fields
 *	or a limit; the kernel's log has the first cause
 * @missed: how often its callback was due, but could not be called
 * @dropped: how many of perf's records it has dropped
 */
struct perfmirror_proto_stats {
	__u32 size;
	__u32 reserved;
	char name[PERFMIRROR_NAME_SIZE];
	struct perfmirror_proto_role role;
	__aligned_u64 records;
	__aligned_u64 refused;
	__aligned_u64 missed;
	__aligned_u64 dropped;
};

/**
 * struct perfmirror_counter_attr - asks which counter an event needs
 * @size: size of this structure
 * @room: bytes at @counter_attr; EMSGSIZE if this kernel's attr has more
 * @attr: address of the event's struct perf_event_attr
 * @counter_attr: address at which to store the attr to give to perf_event_open()
 */
struct perfmirror_counter_attr {
	__u32 size;
	__u32 room;
	__aligned_u64 attr;
	__aligned_u64 counter_attr;
};

/**
 * struct perfmirror_event_open - makes an event of one of perf's counters
 * @size: size of this structure
 * @flags: zero
 * @attr: address of the event's struct perf_event_attr
 * @counter_fd: what perf_event_open() has returned for the counter; close it afterwards
 * @nr_prototypes: how many prototypes to turn on
 * @prototypes: address of their names, each in PERFMIRROR_NAME_SIZE bytes
 * @refusal: address of a &struct perfmirror_refusal to fill after a failure, or 0
 */
struct perfmirror_event_open {
	__u32 size;
	__u32 flags;
	__aligned_u64 attr;
	__s32 counter_fd;
	__u32 nr_prototypes;
	__aligned_u64 prototypes;
	__aligned_u64 refusal;
};

/* For PERFMIRROR_IOC_STOP: give up what is left of a snapshot. */
#define PERFMIRROR_STOP_ABANDON 0x1U

/*
 * Structures carry their own size, so the numbers encode none. The comment on
 * each names its argument.
 */
#define PERFMIRROR_IOC_MAGIC 0xBE
/* struct perfmirror_info * */
#define PERFMIRROR_IOC_INFO _IO(PERFMIRROR_IOC_MAGIC, 0x40)
/* const struct perfmirror_config *; once, before all that follow */
#define PERFMIRROR_IOC_CONFIGURE _IO(PERFMIRROR_IOC_MAGIC, 0x41)
/* const struct perfmirror_target * */
#define PERFMIRROR_IOC_HOOK _IO(PERFMIRROR_IOC_MAGIC, 0x42)
/* const struct perfmirror_target * */
#define PERFMIRROR_IOC_UNHOOK _IO(PERFMIRROR_IOC_MAGIC, 0x43)
/* 0 */
#define PERFMIRROR_IOC_ENABLE _IO(PERFMIRROR_IOC_MAGIC, 0x44)
/* 0 */
#define PERFMIRROR_IOC_DISABLE _IO(PERFMIRROR_IOC_MAGIC, 0x45)
/* 0; wakes the reader for what is in the rings, whatever the watermark */
#define PERFMIRROR_IOC_FLUSH _IO(PERFMIRROR_IOC_MAGIC, 0x46)
/* PERFMIRROR_STOP_* bits; the stream ends once what it holds has been read */
#define PERFMIRROR_IOC_STOP _IO(PERFMIRROR_IOC_MAGIC, 0x47)
/* struct perfmirror_ids * */
#define PERFMIRROR_IOC_IDS _IO(PERFMIRROR_IOC_MAGIC, 0x48)
/* struct perfmirror_stats * */
#define PERFMIRROR_IOC_STATS _IO(PERFMIRROR_IOC_MAGIC, 0x49)
/* 0; returns at once, and the records come as the stream is read */
#define PERFMIRROR_IOC_SNAPSHOT _IO(PERFMIRROR_IOC_MAGIC, 0x4a)
/* struct perfmirror_proto_list *; needs no configured stream */
#define PERFMIRROR_IOC_PROTO_LIST _IO(PERFMIRROR_IOC_MAGIC, 0x4b)
/* const struct perfmirror_proto_enable * */
#define PERFMIRROR_IOC_PROTO_ENABLE _IO(PERFMIRROR_IOC_MAGIC, 0x4c)
/* struct perfmirror_event_stats * */
#define PERFMIRROR_IOC_EVENT_STATS _IO(PERFMIRROR_IOC_MAGIC, 0x4d)
/* struct perfmirror_proto_stats *; also on an event's descriptor */
#define PERFMIRROR_IOC_PROTO_STATS _IO(PERFMIRROR_IOC_MAGIC, 0x4e)
/* const struct perfmirror_counter_attr *; like the next two, it needs no configured stream */
#define PERFMIRROR_IOC_COUNTER_ATTR _IO(PERFMIRROR_IOC_MAGIC, 0x4f)
/* const struct perfmirror_event_open *; returns the event's descriptor, with O_CLOEXEC */
#define PERFMIRROR_IOC_EVENT_OPEN _IO(PERFMIRROR_IOC_MAGIC, 0x50)
/* an event's descriptor; returns a new one of its counter, with O_CLOEXEC */
#define PERFMIRROR_IOC_EVENT_COUNTER _IO(PERFMIRROR_IOC_MAGIC, 0x51)
/* struct perfmirror_claim_list *; needs no configured stream */
#define PERFMIRROR_IOC_CLAIM_LIST _IO(PERFMIRROR_IOC_MAGIC, 0x52)
/* 1 to stop the events while all other records go on, and 0 to let them run again */
#define PERFMIRROR_IOC_PAUSE_SAMPLES _IO(PERFMIRROR_IOC_MAGIC, 0x53)

/* In the misc of each of perf's records that a snapshot made. */
#define PERFMIRROR_MISC_SYNTHETIC 0x80U

/* The one record type for all that perf has no record for. */
#define PERFMIRROR_RECORD_SYNTH 0x504d0000U
/*
 * The perf tool gives up at a type that it does not know, but skips an EVENT_UPDATE of an unknown
 * kind. So in a file and in an event's ring, a SYNTH has this type, and this in "reserved".
 */
#define PERFMIRROR_RECORD_WRAPPED_SYNTH 78
#define PERFMIRROR_WRAPPED_SYNTH_MAGIC	0x524d4650U

/**
 * struct perfmirror_synth - the start of a PERFMIRROR_RECORD_SYNTH
 * @header: perf's record header
 * @subtype: an &enum perfmirror_synth_type; skip those that you do not know
 * @reserved: zero, or PERFMIRROR_WRAPPED_SYNTH_MAGIC
 * @id: the id of the stream on @cpu
 * @pid: the process that the record is about, or -1 for none
 * @tid: the thread that the record is about, or -1 for none
 * @cpu: where the record was written, or PERFMIRROR_NO_CPU
 * @payload_size: bytes of payload, without padding
 * @time: in the stream's clock
 *
 * The payload follows, padded with zeros to 8 bytes, and then the sample_id.
 */
struct perfmirror_synth {
	struct perf_event_header header;
	__u32 subtype;
	__u32 reserved;
	__aligned_u64 id;
	__u32 pid;
	__u32 tid;
	__u32 cpu;
	__u32 payload_size;
	__aligned_u64 time;
};

/**
 * enum perfmirror_synth_type - what a SYNTH record holds
 * @PERFMIRROR_SYNTH_MISSED_TASK: a &struct perfmirror_missed_task
 * @PERFMIRROR_SYNTH_SNAPSHOT_BEGIN: a &struct perfmirror_snapshot
 * @PERFMIRROR_SYNTH_SNAPSHOT_END: a &struct perfmirror_snapshot
 * @PERFMIRROR_SYNTH_WALL_CLOCK: a &struct perfmirror_wall_clock
 * @PERFMIRROR_SYNTH_UNMAP: a &struct perfmirror_range that is no longer mapped
 * @PERFMIRROR_SYNTH_REMAP: a &struct perfmirror_remap
 * @PERFMIRROR_SYNTH_FORK_COPY: a &struct perfmirror_fork_copy; the child in this
 *	thread's next FORK has the address space as it is now
 * @PERFMIRROR_SYNTH_FORK_OMIT: a &struct perfmirror_range that this copy lacks
 * @PERFMIRROR_SYNTH_SHARE_VM: a &struct perfmirror_share_vm
 * @PERFMIRROR_SYNTH_PROCESS_END: no payload; this thread's EXIT was the last of
 *	its process
 * @PERFMIRROR_SYNTH_PROTO_TYPE: a &struct perfmirror_proto_type, and after its
 *	fields a &struct perfmirror_proto_role, unless the type is PLAIN; and then a
 *	&struct perfmirror_proto_place, if it depends on a claim
 * @PERFMIRROR_SYNTH_PROTO: a &struct perfmirror_proto
 * @PERFMIRROR_SYNTH_UNWATCHED: a &struct perfmirror_unwatched
 * @PERFMIRROR_SYNTH_COMPANION: more fields of the perf record just before it, as
 *	a list of &struct perfmirror_item
 * @PERFMIRROR_SYNTH_EXEC: a &struct perfmirror_exec
 */
enum perfmirror_synth_type {
	PERFMIRROR_SYNTH_MISSED_TASK = 1,
	PERFMIRROR_SYNTH_SNAPSHOT_BEGIN = 2,
	PERFMIRROR_SYNTH_SNAPSHOT_END = 3,
	PERFMIRROR_SYNTH_WALL_CLOCK = 4,
	PERFMIRROR_SYNTH_UNMAP = 5,
	PERFMIRROR_SYNTH_REMAP = 6,
	PERFMIRROR_SYNTH_FORK_COPY = 7,
	PERFMIRROR_SYNTH_FORK_OMIT = 8,
	PERFMIRROR_SYNTH_SHARE_VM = 9,
	PERFMIRROR_SYNTH_PROCESS_END = 10,
	PERFMIRROR_SYNTH_PROTO_TYPE = 11,
	PERFMIRROR_SYNTH_PROTO = 12,
	PERFMIRROR_SYNTH_UNWATCHED = 13,
	PERFMIRROR_SYNTH_COMPANION = 14,
	PERFMIRROR_SYNTH_EXEC = 15,
};

/**
 * enum perfmirror_item_type - what an item of a COMPANION holds
 * @PERFMIRROR_ITEM_FILE_ID: a &struct perfmirror_file_id
 * @PERFMIRROR_ITEM_PROTO: a &struct perfmirror_proto of an EXTENSION, with its fields
 * @PERFMIRROR_ITEM_BUILD_ID: a &struct perfmirror_build_id
 * @PERFMIRROR_ITEM_CONTAINER: a &struct perfmirror_container
 * @PERFMIRROR_ITEM_ROOT: a &struct perfmirror_root
 * @PERFMIRROR_ITEM_EXIT_STATUS: a &struct perfmirror_exit_status
 */
enum perfmirror_item_type {
	PERFMIRROR_ITEM_FILE_ID = 1,
	PERFMIRROR_ITEM_PROTO = 2,
	PERFMIRROR_ITEM_BUILD_ID = 3,
	PERFMIRROR_ITEM_CONTAINER = 4,
	PERFMIRROR_ITEM_ROOT = 5,
	PERFMIRROR_ITEM_EXIT_STATUS = 6,
};

/**
 * struct perfmirror_item - the start of one item of a COMPANION
 * @type: an &enum perfmirror_item_type; skip those that you do not know
 * @size: bytes of data, without padding; a type's data may grow at its end
 *
 * The data follows, padded with zeros to 8 bytes, and then the next item.
 */
struct perfmirror_item {
	__u32 type;
	__u32 size;
};

/**
 * struct perfmirror_file_id - the file whose pages an MMAP2 maps
 * @maj: major number of its file system's device; on overlayfs, of the layer's
 * @min: minor number
 * @ino: its inode number there
 * @ino_generation: its inode generation
 * @subvolume: the id of its btrfs subvolume, or 0 on another file system
 */
struct perfmirror_file_id {
	__u32 maj;
	__u32 min;
	__aligned_u64 ino;
	__aligned_u64 ino_generation;
	__aligned_u64 subvolume;
};

/**
 * struct perfmirror_build_id - the build id of a mapped ELF file, laid out as in MMAP2
 * @size: how many of @bytes are used
 * @reserved: zero
 * @bytes: the id, and then zeros
 */
struct perfmirror_build_id {
	__u8 size;
	__u8 reserved[3];
	__u8 bytes[20];
};

/**
 * struct perfmirror_container - where the task that a record is about was at that moment
 * @cgroup: its cgroup's id, as in a CGROUP record; 0 if that is not known
 * @mnt_ns: its mount namespace's inode number, as in NAMESPACES; 0 if that is not known
 */
struct perfmirror_container {
	__aligned_u64 cgroup;
	__aligned_u64 mnt_ns;
};

/**
 * enum perfmirror_root_kind - where a path starts
 * @PERFMIRROR_ROOT_UNKNOWN: it is not known, or there is no path
 * @PERFMIRROR_ROOT_TASK: at the root directory that the record's task had then
 * @PERFMIRROR_ROOT_READER: at that of the task that read the snapshot
 * @PERFMIRROR_ROOT_OUTSIDE: the file is not below that directory, so the path starts
 *	at the top of the file's own tree of mounts, such as its mount namespace
 */
enum perfmirror_root_kind {
	PERFMIRROR_ROOT_UNKNOWN = 0,
	PERFMIRROR_ROOT_TASK = 1,
	PERFMIRROR_ROOT_READER = 2,
	PERFMIRROR_ROOT_OUTSIDE = 3,
};

/**
 * struct perfmirror_root - the directory that a path is relative to
 * @kind: an &enum perfmirror_root_kind; the rest is zero unless it is TASK or READER
 * @maj: major number of the directory's device
 * @min: minor number
 * @reserved: zero
 * @ino: the directory's inode number
 */
struct perfmirror_root {
	__u32 kind;
	__u32 maj;
	__u32 min;
	__u32 reserved;
	__aligned_u64 ino;
};

/* The threads' times could not be added up, and cpu_time is 0. */
#define PERFMIRROR_EXIT_NO_CPU_TIME 0x1U
/* program_max_rss is not known, as this kernel frees a task's memory before its EXIT. */
#define PERFMIRROR_EXIT_NO_PROGRAM_RSS 0x2U

/**
 * struct perfmirror_exit_status - how a process has ended
 * @status: as its parent gets it from waitpid()
 * @flags: PERFMIRROR_EXIT_* bits
 * @cpu_time: nanoseconds for which its threads ran, without its children; it can lack
 *	the time since the last tick
 * @max_rss: the most bytes that it had resident, also before an exec, as getrusage()
 *	gives it; so that can be the memory of its parent
 * @program_max_rss: the same since its last exec, as VmHWM in /proc/PID/status; 0 if it
 *	ended in its parent's memory, after a vfork(). Since record version 4.
 */
struct perfmirror_exit_status {
	__u32 status;
	__u32 flags;
	__aligned_u64 cpu_time;
	__aligned_u64 max_rss;
	__aligned_u64 program_max_rss;
};

/* The most bytes of arguments in an EXEC record. */
#define PERFMIRROR_MAX_ARGV_SIZE 16384

/* It comes from a snapshot, and tells how the process is now. */
#define PERFMIRROR_EXEC_SNAPSHOT 0x1U
/* The arguments go on: they were too long, or the rest was not in memory. */
#define PERFMIRROR_EXEC_ARGV_CUT 0x2U
/* The arguments and the working directory are left out, for lack of CAP_SYS_PTRACE. */
#define PERFMIRROR_EXEC_HIDDEN 0x4U

/**
 * struct perfmirror_exec - the program that a process runs, and its arguments
 * @flags: PERFMIRROR_EXEC_* bits
 * @uid: its real user id, in the initial user namespace
 * @ns_pid: its pid in its own namespace
 * @path_offset: where the program's path is, with symbolic links resolved
 * @cwd_offset: where the path of the working directory is
 * @argv_offset: where the arguments are, each with a zero at its end, unless it was cut
 * @argv_size: how many bytes they take
 * @path_root: an &enum perfmirror_root_kind, for the program's path
 * @cwd_root: the same for the working directory
 * @reserved: zero
 *
 * Offsets count from the start of this structure, which may grow. Each path ends in a
 * zero, and is empty if it is not known.
 */
struct perfmirror_exec {
	__u32 flags;
	__u32 uid;
	__u32 ns_pid;
	__u32 path_offset;
	__u32 cwd_offset;
	__u32 argv_offset;
	__u32 argv_size;
	__u32 path_root;
	__u32 cwd_root;
	__u32 reserved;
};

/**
 * struct perfmirror_missed_task - the stream has lost track of a new child
 * @pid: the child's process
 * @tid: the child
 * @error: ENOMEM, or ENOSPC for &perfmirror_info.max_tasks, if it is not watched;
 *	E2BIG if it is, but its mappings are not known and no snapshot can follow
 * @reserved: zero
 */
struct perfmirror_missed_task {
	__u32 pid;
	__u32 tid;
	__u32 error;
	__u32 reserved;
};

/**
 * enum perfmirror_unwatched_reason - why a task goes on without being recorded
 * @PERFMIRROR_UNWATCHED_EXEC: a setuid exec, or another that made it undumpable
 * @PERFMIRROR_UNWATCHED_LEFT_CGROUP: it was moved, or forked, out of the cgroup
 * @PERFMIRROR_UNWATCHED_CGROUP_REMOVED: the cgroup is gone, and no task can enter
 * @PERFMIRROR_UNWATCHED_UNHOOK: PERFMIRROR_IOC_UNHOOK
 * @PERFMIRROR_UNWATCHED_DISABLE: PERFMIRROR_IOC_DISABLE, for all tasks
 * @PERFMIRROR_UNWATCHED_STOP: PERFMIRROR_IOC_STOP, for all tasks
 * @PERFMIRROR_UNWATCHED_OUTSIDE: a task that uses this address space is not watched
 * @PERFMIRROR_UNWATCHED_EXITING: it began to exit before a snapshot had described it
 *
 * The reasons from UNHOOK on come only with PERFMIRROR_F_EXACT_MAPS.
 */
enum perfmirror_unwatched_reason {
	PERFMIRROR_UNWATCHED_EXEC = 1,
	PERFMIRROR_UNWATCHED_LEFT_CGROUP = 2,
	PERFMIRROR_UNWATCHED_CGROUP_REMOVED = 3,
	PERFMIRROR_UNWATCHED_UNHOOK = 4,
	PERFMIRROR_UNWATCHED_DISABLE = 5,
	PERFMIRROR_UNWATCHED_STOP = 6,
	PERFMIRROR_UNWATCHED_OUTSIDE = 7,
	PERFMIRROR_UNWATCHED_EXITING = 8,
};

/**
 * struct perfmirror_unwatched - the record's task is not recorded from here on
 * @reason: an &enum perfmirror_unwatched_reason, of which more may be added
 * @reserved: zero
 */
struct perfmirror_unwatched {
	__u32 reason;
	__u32 reserved;
};

/* It covers every watched process. Without this, only those that need it. */
#define PERFMIRROR_SNAPSHOT_FULL 0x1U
/* It repairs all losses that LOST records reported before its BEGIN. */
#define PERFMIRROR_SNAPSHOT_HEALS 0x2U
/* On an END: the snapshot was given up before it was complete. */
#define PERFMIRROR_SNAPSHOT_ABANDONED 0x4U
/* On an END: processes forked faster than it described them. The next one has the rest. */
#define PERFMIRROR_SNAPSHOT_CONTINUES 0x8U

/**
 * struct perfmirror_snapshot - the start or the end of a snapshot
 * @flags: PERFMIRROR_SNAPSHOT_* bits
 * @sequence: counts the stream's snapshots from 1; they never overlap
 */
struct perfmirror_snapshot {
	__u32 flags;
	__u32 sequence;
};

/**
 * struct perfmirror_wall_clock - two clocks, read at one moment
 * @clock_ns: the stream's clock, with &perfmirror_config.time_offset added
 * @wall_ns: CLOCK_REALTIME
 * @clockid: the attr's clockid, or -1 for perf's own clock
 * @reserved: zero
 */
struct perfmirror_wall_clock {
	__aligned_u64 clock_ns;
	__aligned_u64 wall_ns;
	__s32 clockid;
	__u32 reserved;
};

/**
 * struct perfmirror_range - addresses, which may include some that were not mapped
 * @start: the first
 * @length: in bytes
 */
struct perfmirror_range {
	__aligned_u64 start;
	__aligned_u64 length;
};

/**
 * struct perfmirror_remap - what an mremap did
 * @old_start: where the memory was
 * @old_length: its size then
 * @new_start: where it is
 * @new_length: its size now
 * @flags: the call's MREMAP_* bits
 *
 * A mapping record of the result follows, and UNMAPs tell what was given up.
 */
struct perfmirror_remap {
	__aligned_u64 old_start;
	__aligned_u64 old_length;
	__aligned_u64 new_start;
	__aligned_u64 new_length;
	__aligned_u64 flags;
};

/* The process has too many mappings, so no FORK_OMIT says what the copy lacks. */
#define PERFMIRROR_FORK_COPY_INEXACT 0x1U

/**
 * struct perfmirror_fork_copy - a fork is copying the address space
 * @flags: PERFMIRROR_FORK_COPY_* bits
 * @reserved: zero
 *
 * In record version 1, FORK_COPY has no payload.
 */
struct perfmirror_fork_copy {
	__u32 flags;
	__u32 reserved;
};

/**
 * struct perfmirror_share_vm - two processes have one address space
 * @pid: the younger one, which shares until its exec or its end
 * @owner: the other
 */
struct perfmirror_share_vm {
	__u32 pid;
	__u32 owner;
};

/**
 * enum perfmirror_field_kind - what a field of a registered type holds
 * @PERFMIRROR_FIELD_UNSIGNED: an integer
 * @PERFMIRROR_FIELD_SIGNED: an integer with a sign
 * @PERFMIRROR_FIELD_ADDRESS: an integer that is best shown in hexadecimal
 * @PERFMIRROR_FIELD_STRING: text, without a terminating zero
 * @PERFMIRROR_FIELD_BYTES: anything
 * @PERFMIRROR_FIELD_STRINGS: texts that each end in a zero, but maybe the last
 *
 * Each field is a __u64. From STRING on, and in any kind that is added later,
 * that is a size, and so many bytes follow, padded with zeros to 8.
 *
 * A raw type and an insertion pack their fields as perf would. An integer can then have 4
 * bytes, and is aligned to its size. A STRING has no size, but a zero at its end. All of
 * them together are padded to 8.
 */
enum perfmirror_field_kind {
	PERFMIRROR_FIELD_UNSIGNED = 1,
	PERFMIRROR_FIELD_SIGNED = 2,
	PERFMIRROR_FIELD_ADDRESS = 3,
	PERFMIRROR_FIELD_STRING = 4,
	PERFMIRROR_FIELD_BYTES = 5,
	PERFMIRROR_FIELD_STRINGS = 6,
};

/**
 * struct perfmirror_proto_field - describes one field
 * @name: an identifier
 * @kind: an &enum perfmirror_field_kind
 * @packed_size: 4 for an integer that takes only so many bytes where it is packed, else 0
 * @reserved: the same
 */
struct perfmirror_proto_field {
	char name[PERFMIRROR_NAME_SIZE];
	__u32 kind;
	union {
		__u32 packed_size;
		__u32 reserved;
	};
};

/**
 * struct perfmirror_proto_type - describes a registered record type
 * @type_id: new for each registration; the latest description of an id holds
 * @nr_fields: length of @fields
 * @name: an identifier
 * @fields: in the order in which records have them
 */
struct perfmirror_proto_type {
	__u32 type_id;
	__u32 nr_fields;
	char name[PERFMIRROR_NAME_SIZE];
	struct perfmirror_proto_field fields[];
};

/**
 * struct perfmirror_proto - a record of a registered type, whose fields follow
 * @type_id: as in a PROTO_TYPE record earlier in the stream
 * @reserved: zero
 */
struct perfmirror_proto {
	__u32 type_id;
	__u32 reserved;
};

#endif /* _UAPI_LINUX_PERFMIRROR_H */
