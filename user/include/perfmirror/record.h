/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Decoded records, and printing them. Include <perfmirror/perfmirror.h>. */
#ifndef PERFMIRROR_RECORD_H
#define PERFMIRROR_RECORD_H

#include <stdbool.h>
#include <stddef.h>

#include <linux/perfmirror.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct perfmirror_tracepoint;

/**
 * struct perfmirror_event - an attr, and the ids by which records refer to it
 * @size: size of this structure
 * @attr: the attr, of which @attr->size bytes are valid
 * @name: such as "dummy:u", or NULL if it is not known
 * @ids: the ids
 * @nr_ids: how many
 * @flags: PERFMIRROR_EVENT_F_* bits
 * @tracepoint: in an event of a stream or a reader, the tracepoint's format; or NULL
 */
struct perfmirror_event {
	size_t size;
	const struct perf_event_attr *attr;
	const char *name;
	const __u64 *ids;
	size_t nr_ids;
	__u64 flags;
	const struct perfmirror_tracepoint *tracepoint;
};

/**
 * perfmirror_tracepoint_format() - the layout of a tracepoint's raw data
 * @tracepoint: that of a &struct perfmirror_event
 * @size: out: the length of the text
 *
 * Return: the text of its file "format" in tracefs, for tep_parse_format(). It has no NUL.
 */
const char *perfmirror_tracepoint_format(const struct perfmirror_tracepoint *tracepoint,
					 size_t *size);

/**
 * struct perfmirror_mmap_record - MMAP and MMAP2
 * @pid: the process
 * @tid: the thread
 * @addr: where the mapping starts
 * @len: its length
 * @pgoff: its offset in the file, in bytes
 * @maj: major number of the file's device; this and the next three are 0 in an
 *	MMAP and with a build id
 * @min: minor number
 * @ino: inode number
 * @ino_generation: inode generation
 * @prot: PROT_* bits; an MMAP tells only whether it is executable
 * @flags: MAP_* bits; 0 in an MMAP
 * @build_id: NULL, unless the record has the build-id form
 * @build_id_size: at most 20
 * @filename: any bytes but NUL
 * @file_id: from the record's companion: the file's identity, where @maj to
 *	@ino_generation are not enough; else NULL
 * @file_build_id: from the companion: the build id of a record that has an inode
 *	in its place; or NULL
 * @root: from the companion: where @filename starts; or NULL
 */
struct perfmirror_mmap_record {
	__u32 pid;
	__u32 tid;
	__u64 addr;
	__u64 len;
	__u64 pgoff;
	__u32 maj;
	__u32 min;
	__u64 ino;
	__u64 ino_generation;
	__u32 prot;
	__u32 flags;
	const __u8 *build_id;
	size_t build_id_size;
	const char *filename;
	const struct perfmirror_file_id *file_id;
	const struct perfmirror_build_id *file_build_id;
	const struct perfmirror_root *root;
};

/**
 * struct perfmirror_comm_record - COMM
 * @pid: the process
 * @tid: the thread that has a new name
 * @comm: the name: any bytes but NUL
 * @exec: the name comes from an exec
 */
struct perfmirror_comm_record {
	__u32 pid;
	__u32 tid;
	const char *comm;
	bool exec;
};

/**
 * struct perfmirror_task_record - FORK and EXIT, and ITRACE_START
 * @pid: the process
 * @ppid: its parent; 0 in ITRACE_START, as are @ptid and @time
 * @tid: the thread
 * @ptid: its parent
 * @time: when
 */
struct perfmirror_task_record {
	__u32 pid;
	__u32 ppid;
	__u32 tid;
	__u32 ptid;
	__u64 time;
};

/**
 * struct perfmirror_switch_record - SWITCH and SWITCH_CPU_WIDE
 * @next_prev_pid: the process on the other side; SWITCH_CPU_WIDE only
 * @next_prev_tid: its thread
 * @out: the task leaves the CPU
 * @preempt: it was preempted, and is still runnable
 */
struct perfmirror_switch_record {
	__u32 next_prev_pid;
	__u32 next_prev_tid;
	bool out;
	bool preempt;
};

/**
 * struct perfmirror_lost_record - LOST and LOST_SAMPLES
 * @id: the event that lost them; 0 in LOST_SAMPLES
 * @lost: how many
 */
struct perfmirror_lost_record {
	__u64 id;
	__u64 lost;
};

/**
 * struct perfmirror_throttle_record - THROTTLE and UNTHROTTLE
 * @time: when
 * @id: the event
 * @stream_id: the id of the inherited copy of the event
 */
struct perfmirror_throttle_record {
	__u64 time;
	__u64 id;
	__u64 stream_id;
};

/**
 * struct perfmirror_namespaces_record - NAMESPACES
 * @pid: the process
 * @tid: the thread
 * @links: its namespaces, indexed by NET_NS_INDEX and the like; zeros for one that
 *	the kernel lacks
 * @nr_links: how many
 */
struct perfmirror_namespaces_record {
	__u32 pid;
	__u32 tid;
	const struct perf_ns_link_info *links;
	size_t nr_links;
};

/**
 * struct perfmirror_cgroup_record - CGROUP
 * @id: the cgroup's
 * @path: from the root of its hierarchy; any bytes but NUL
 */
struct perfmirror_cgroup_record {
	__u64 id;
	const char *path;
};

/**
 * struct perfmirror_ksymbol_record - KSYMBOL
 * @addr: where the code starts
 * @len: its length
 * @type: a PERF_RECORD_KSYMBOL_TYPE_* value
 * @flags: PERF_RECORD_KSYMBOL_FLAGS_* bits
 * @name: any bytes but NUL
 */
struct perfmirror_ksymbol_record {
	__u64 addr;
	__u32 len;
	__u16 type;
	__u16 flags;
	const char *name;
};

/**
 * struct perfmirror_bpf_record - BPF_EVENT
 * @type: a PERF_BPF_EVENT_* value
 * @flags: as the kernel gave them
 * @id: the program's
 * @tag: the program's
 */
struct perfmirror_bpf_record {
	__u16 type;
	__u16 flags;
	__u32 id;
	__u8 tag[8];
};

/**
 * struct perfmirror_text_poke_record - TEXT_POKE
 * @addr: where the kernel's code was changed
 * @old_bytes: what was there
 * @old_len: how many bytes that is
 * @new_bytes: what is there now
 * @new_len: how many bytes that is
 */
struct perfmirror_text_poke_record {
	__u64 addr;
	const __u8 *old_bytes;
	size_t old_len;
	const __u8 *new_bytes;
	size_t new_len;
};

/**
 * struct perfmirror_counter - one value of PERF_SAMPLE_READ
 * @value: the count
 * @id: with PERF_FORMAT_ID, else 0
 * @lost: with PERF_FORMAT_LOST, else 0
 */
struct perfmirror_counter {
	__u64 value;
	__u64 id;
	__u64 lost;
};

/**
 * struct perfmirror_sample_record - SAMPLE
 * @ip: with PERF_SAMPLE_IP in &perfmirror_record.fields
 * @addr: with PERF_SAMPLE_ADDR
 * @period: with PERF_SAMPLE_PERIOD, which is also set if the attr has a fixed period
 * @read_format: the attr's, with PERF_SAMPLE_READ
 * @time_enabled: with PERF_FORMAT_TOTAL_TIME_ENABLED
 * @time_running: with PERF_FORMAT_TOTAL_TIME_RUNNING
 * @counters: the group's values; as an array's element, this struct never grows
 * @nr_counters: how many
 * @callchain: addresses and PERF_CONTEXT_* marks, with PERF_SAMPLE_CALLCHAIN
 * @nr_callchain: how many
 * @cgroup: the id of the task's cgroup, with PERF_SAMPLE_CGROUP
 * @deferred_cookie: 0, unless the kernel put off the user frames to a CALLCHAIN_DEFERRED
 *	with this cookie. A reader adds them to @callchain, behind PERF_CONTEXT_USER. If
 *	it does not find them, @callchain ends in PERF_CONTEXT_USER_DEFERRED.
 * @counter_types: the prototypes that add a word to each counter's values
 * @nr_counter_types: how many
 * @counter_words: those words, of one counter after the other
 * @raw: with PERF_SAMPLE_RAW, such as a tracepoint's data; it is aligned to 4 bytes
 * @raw_size: how many bytes
 */
struct perfmirror_sample_record {
	__u64 ip;
	__u64 addr;
	__u64 period;
	__u64 read_format;
	__u64 time_enabled;
	__u64 time_running;
	const struct perfmirror_counter *counters;
	size_t nr_counters;
	const __u64 *callchain;
	size_t nr_callchain;
	__u64 cgroup;
	__u64 deferred_cookie;
	const struct perfmirror_proto_type *const *counter_types;
	size_t nr_counter_types;
	const __u64 *counter_words;
	const void *raw;
	size_t raw_size;
};

/* PERF_RECORD_CALLCHAIN_DEFERRED, which the system's headers may lack. */
#define PERFMIRROR_RECORD_CALLCHAIN_DEFERRED 22

/**
 * struct perfmirror_deferred_record - CALLCHAIN_DEFERRED
 * @cookie: the &perfmirror_sample_record.deferred_cookie of the samples that it completes
 * @callchain: their user frames
 * @nr_callchain: how many
 */
struct perfmirror_deferred_record {
	__u64 cookie;
	const __u64 *callchain;
	size_t nr_callchain;
};

/**
 * struct perfmirror_exec_record - SYNTH: EXEC
 * @flags: PERFMIRROR_EXEC_* bits
 * @uid: the real user id, in the initial user namespace
 * @ns_pid: the pid in the process's own namespace
 * @path_root: an &enum perfmirror_root_kind: where @path starts
 * @cwd_root: the same for @cwd
 * @path: of the program; empty if it is not known
 * @cwd: the working directory; empty if it is not known, or hidden
 * @argv: the arguments, one after another, each with a NUL at its end
 * @argv_size: how many bytes they take
 */
struct perfmirror_exec_record {
	__u32 flags;
	__u32 uid;
	__u32 ns_pid;
	__u32 path_root;
	__u32 cwd_root;
	const char *path;
	const char *cwd;
	const char *argv;
	size_t argv_size;
};

/**
 * struct perfmirror_wall_clock_record - SYNTH: WALL_CLOCK
 * @clock_ns: a time on the records' clock
 * @wall_ns: the same moment on CLOCK_REALTIME
 * @clockid: the records' clock, or -1 for perf's own
 * @boot_id: the recording machine's, as in /proc, or NULL if it is not known
 */
struct perfmirror_wall_clock_record {
	__u64 clock_ns;
	__u64 wall_ns;
	__s32 clockid;
	const char *boot_id;
};

/**
 * struct perfmirror_proto_value - one field of a prototype's record
 * @number: an integer or an address; for other kinds, the size of @data
 * @data: NULL, or @number bytes followed by a NUL
 */
struct perfmirror_proto_value {
	__u64 number;
	const char *data;
};

/**
 * struct perfmirror_proto_record - SYNTH: PROTO, or the fields that a prototype adds
 * @type: its name and its fields, as the stream has described them
 * @values: one for each field; as an array's element, this struct never grows
 */
struct perfmirror_proto_record {
	const struct perfmirror_proto_type *type;
	const struct perfmirror_proto_value *values;
};

/**
 * struct perfmirror_companion - the fields that a COMPANION adds to a record
 * @raw: the COMPANION's bytes; to copy the record, write these right after it
 * @file_id: its FILE_ID item, or NULL
 * @extensions: the fields that prototypes add, with one entry for each prototype
 * @nr_extensions: how many
 * @build_id: its BUILD_ID item, or NULL
 * @container: its CONTAINER item, or NULL
 * @root: its ROOT item, or NULL
 * @exit_status: its EXIT_STATUS item, or NULL
 */
struct perfmirror_companion {
	const struct perf_event_header *raw;
	const struct perfmirror_file_id *file_id;
	const struct perfmirror_proto_record *const *extensions;
	size_t nr_extensions;
	const struct perfmirror_build_id *build_id;
	const struct perfmirror_container *container;
	const struct perfmirror_root *root;
	const struct perfmirror_exit_status *exit_status;
};

/**
 * struct perfmirror_raw_record - what a raw prototype wrote
 * @type: the prototype, which need not have fields
 * @body: all between the header and the sample_id; in a SAMPLE, all after its fields
 * @size: of @body, with its padding
 * @values: NULL, or one for each field. Only a record whose number has no name has them.
 */
struct perfmirror_raw_record {
	const struct perfmirror_proto_type *type;
	const void *body;
	size_t size;
	const struct perfmirror_proto_value *values;
};

/**
 * struct perfmirror_record - a decoded record, owned by the library
 * @raw: its bytes, as the kernel wrote them
 * @event: the event that it belongs to, or NULL if that is not known
 * @type: a PERF_RECORD_* value, or PERFMIRROR_RECORD_SYNTH
 * @subtype: an &enum perfmirror_synth_type for a SYNTH record, else 0
 * @fields: PERF_SAMPLE_* bits of the fields that were present and decoded;
 *	absent ones are 0, but @pid, @tid and @cpu are -1
 * @pid: the process that was running
 * @tid: its thread
 * @time: nanoseconds
 * @id: with PERF_SAMPLE_ID or PERF_SAMPLE_IDENTIFIER
 * @stream_id: with PERF_SAMPLE_STREAM_ID
 * @cpu: the CPU, or PERFMIRROR_NO_CPU
 * @misc: from the header
 * @synthetic: it is a snapshot record, which describes something that already existed
 * @body: whichever of the following fits @type, or NULL for other types
 * @mmap: MMAP, MMAP2
 * @comm: COMM
 * @task: FORK, EXIT, ITRACE_START
 * @context_switch: SWITCH, SWITCH_CPU_WIDE
 * @lost: LOST, LOST_SAMPLES
 * @throttle: THROTTLE, UNTHROTTLE
 * @sample: SAMPLE
 * @missed_task: SYNTH: MISSED_TASK
 * @snapshot: SYNTH: SNAPSHOT_BEGIN, SNAPSHOT_END
 * @wall_clock: SYNTH: WALL_CLOCK
 * @range: SYNTH: UNMAP, FORK_OMIT
 * @remap: SYNTH: REMAP
 * @share_vm: SYNTH: SHARE_VM
 * @proto_type: SYNTH: PROTO_TYPE
 * @proto: SYNTH: PROTO
 * @fork_copy: SYNTH: FORK_COPY
 * @unwatched: SYNTH: UNWATCHED
 * @namespaces: NAMESPACES
 * @cgroup: CGROUP
 * @ksymbol: KSYMBOL
 * @bpf: BPF_EVENT
 * @text_poke: TEXT_POKE
 * @exec: SYNTH: EXEC
 * @deferred: CALLCHAIN_DEFERRED
 * @name: as from perfmirror_type_name(); for a PROTO, and for a raw record whose
 *	number has no name, its prototype's name
 * @wall_ns: @time on CLOCK_REALTIME, or 0 if that is not known
 * @companion: its companion, or NULL. A COMPANION comes as a record of its own,
 *	with this set too, only if it could not be joined to the record before it.
 * @role: for a PROTO_TYPE, a PROTO or a raw record, the prototype's role; else NULL
 * @raw_prototype: NULL, unless a raw prototype wrote the record. If @type is one
 *	that the library decodes, @body is what an unpatched perf would make of it.
 *	One that is too short for that comes as a PROTO with no fields.
 * @inserted: the fields that prototypes have put into the record itself, with one entry for
 *	each. @body is as it would be without them.
 * @nr_inserted: how many
 * @nr_in_body: how many of them are in the body. The rest are in the sample_id.
 * @place: for a PROTO_TYPE, when and where its fields are in perf's records; else NULL
 */
struct perfmirror_record {
	const struct perf_event_header *raw;
	const struct perfmirror_event *event;
	__u32 type;
	__u32 subtype;
	__u64 fields;
	__u32 pid;
	__u32 tid;
	__u64 time;
	__u64 id;
	__u64 stream_id;
	__u32 cpu;
	__u16 misc;
	bool synthetic;
	union {
		const void *body;
		const struct perfmirror_mmap_record *mmap;
		const struct perfmirror_comm_record *comm;
		const struct perfmirror_task_record *task;
		const struct perfmirror_switch_record *context_switch;
		const struct perfmirror_lost_record *lost;
		const struct perfmirror_throttle_record *throttle;
		const struct perfmirror_sample_record *sample;
		const struct perfmirror_missed_task *missed_task;
		const struct perfmirror_snapshot *snapshot;
		const struct perfmirror_wall_clock_record *wall_clock;
		const struct perfmirror_range *range;
		const struct perfmirror_remap *remap;
		const struct perfmirror_share_vm *share_vm;
		const struct perfmirror_proto_type *proto_type;
		const struct perfmirror_proto_record *proto;
		const struct perfmirror_fork_copy *fork_copy;
		const struct perfmirror_unwatched *unwatched;
		const struct perfmirror_namespaces_record *namespaces;
		const struct perfmirror_cgroup_record *cgroup;
		const struct perfmirror_ksymbol_record *ksymbol;
		const struct perfmirror_bpf_record *bpf;
		const struct perfmirror_text_poke_record *text_poke;
		const struct perfmirror_exec_record *exec;
		const struct perfmirror_deferred_record *deferred;
	};
	const char *name;
	__u64 wall_ns;
	const struct perfmirror_companion *companion;
	const struct perfmirror_proto_role *role;
	const struct perfmirror_raw_record *raw_prototype;
	const struct perfmirror_proto_record *const *inserted;
	__u32 nr_inserted;
	__u32 nr_in_body;
	const struct perfmirror_proto_place *place;
};

/**
 * perfmirror_type_name() - name a record type
 * @type: a PERF_RECORD_* value, or PERFMIRROR_RECORD_SYNTH
 * @subtype: an &enum perfmirror_synth_type for a SYNTH record, else ignored
 *
 * Return: "MMAP2", "MISSED_TASK" and so on, or NULL for an unknown one.
 */
const char *perfmirror_type_name(__u32 type, __u32 subtype);

/**
 * perfmirror_field_kind_name() - name the kind of a prototype's field
 * @kind: an &enum perfmirror_field_kind
 *
 * Return: "unsigned", "string" and so on; "bytes" for an unknown one.
 */
const char *perfmirror_field_kind_name(__u32 kind);

/**
 * perfmirror_unwatched_reason_name() - name the reason in an UNWATCHED record
 * @reason: an &enum perfmirror_unwatched_reason
 *
 * Return: "exec", "left_cgroup" and so on, or NULL for an unknown one.
 */
const char *perfmirror_unwatched_reason_name(__u32 reason);

/**
 * enum perfmirror_step - why a call that iterates has returned
 * @PERFMIRROR_STEP_END: there are no more records
 * @PERFMIRROR_STEP_RECORD: here is a record
 * @PERFMIRROR_STEP_IDLE: the next call may wait, so flush your output now
 * @PERFMIRROR_STEP_WOKEN: see perfmirror_stream_watch()
 * @PERFMIRROR_STEP_SWITCHED: the recorder has finished a file and begun the next
 * @PERFMIRROR_STEP_SNAPSHOT: the recorder has written the end of a snapshot
 * @PERFMIRROR_STEP_CGROUP_REMOVED: the recorder has written that the cgroup is gone
 * @PERFMIRROR_STEP_DUMP_FAILED: a flight recorder could not write the file that was asked
 *	for, and goes on; perfmirror_last_error() says why
 *
 * On a positive value that you do not know, call again.
 */
enum perfmirror_step {
	PERFMIRROR_STEP_END = 0,
	PERFMIRROR_STEP_RECORD = 1,
	PERFMIRROR_STEP_IDLE = 2,
	PERFMIRROR_STEP_WOKEN = 3,
	PERFMIRROR_STEP_SWITCHED = 4,
	PERFMIRROR_STEP_SNAPSHOT = 5,
	PERFMIRROR_STEP_CGROUP_REMOVED = 6,
	PERFMIRROR_STEP_DUMP_FAILED = 7,
};

struct perfmirror_printer;

/**
 * enum perfmirror_format - how records are printed, one on each line
 * @PERFMIRROR_FORMAT_TEXT: much as perf script does
 * @PERFMIRROR_FORMAT_JSON: as JSON objects
 */
enum perfmirror_format {
	PERFMIRROR_FORMAT_TEXT = 0,
	PERFMIRROR_FORMAT_JSON = 1,
};

/**
 * perfmirror_printer_open() - start printing records
 * @fd: where to print; the library does not close it
 * @format: text or JSON
 * @printer: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_printer_open(int fd, enum perfmirror_format format,
			    struct perfmirror_printer **printer);

/**
 * perfmirror_printer_print() - print a record, through a buffer
 * @printer: the printer, which learns the tasks' names from what it prints
 * @record: a record from a stream or a reader
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_printer_print(struct perfmirror_printer *printer,
			     const struct perfmirror_record *record);

/**
 * perfmirror_printer_skip() - note a record's task names without printing it
 * @printer: the printer
 * @record: a record from a stream or a reader
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_printer_skip(struct perfmirror_printer *printer,
			    const struct perfmirror_record *record);

/**
 * perfmirror_printer_begin_run() - forget the task names of the records so far
 * @printer: the printer
 *
 * Call this when the run changes in perfmirror_reader_info(), since a thread id
 * of the new run may have been another task's.
 */
void perfmirror_printer_begin_run(struct perfmirror_printer *printer);

/* Also print the time of day, in the local time zone, where it is known. */
#define PERFMIRROR_PRINT_TOD (1U << 0)

/**
 * perfmirror_printer_set_flags() - choose what else to print
 * @printer: the printer
 * @flags: PERFMIRROR_PRINT_* bits
 *
 * Return: 0, or -EINVAL for an unknown one.
 */
int perfmirror_printer_set_flags(struct perfmirror_printer *printer, unsigned int flags);

/**
 * perfmirror_printer_flush() - write out the buffer
 * @printer: the printer
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_printer_flush(struct perfmirror_printer *printer);

/**
 * perfmirror_printer_close() - flush and free the printer
 * @printer: the printer
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_printer_close(struct perfmirror_printer *printer);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* PERFMIRROR_RECORD_H */
