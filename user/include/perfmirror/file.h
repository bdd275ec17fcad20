/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Reading and writing perf.data. Include <perfmirror/perfmirror.h>. */
#ifndef PERFMIRROR_FILE_H
#define PERFMIRROR_FILE_H

#include <perfmirror/record.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Reading */

struct perfmirror_reader;

/**
 * struct perfmirror_reader_opts - what to read
 * @size: size of this structure
 * @path: a file, a folder that perf record wrote, or NULL to read @fd
 * @fd: any readable descriptor; the library does not close it
 * @flags: must be 0
 */
struct perfmirror_reader_opts {
	size_t size;
	const char *path;
	int fd;
	__u32 flags;
};

/**
 * struct perfmirror_reader_info - what a reader has found so far
 * @format: the format version of a file that perfmirror wrote, else 0
 * @pipe_mode: the file is in perf's pipe mode
 * @truncated: the file was cut short, or its writer did not finish it
 * @truncated_at: the offset at which its whole records end
 * @skipped: records of a type or SYNTH sub-type that this library does not know
 * @malformed: records that were passed over because their fields do not fit
 * @first_malformed_at: the offset of the first of those
 * @has_clock: @clockid, @clock_ns and @wall_ns are known
 * @clockid: the clock of the records' times
 * @clock_ns: a time on that clock
 * @wall_ns: the same moment on CLOCK_REALTIME
 * @stream_flags: in a file of ours, the PERFMIRROR_F_* bits of the current run
 * @run: counts the runs, from 0. Each append and each joined file starts one.
 * @boot_id: the boot id of the current run, or NULL if it is not known
 * @stray_bytes: bytes at the end of the input that belong to no recording
 * @truncated_in: in a folder, the file that @truncated_at is an offset in; else NULL
 * @first_malformed_in: the same for @first_malformed_at
 *
 * If files were joined, as by cat, the format, the mode and the clock are those of the
 * current one. Offsets count from the start of the input.
 */
struct perfmirror_reader_info {
	__u32 format;
	bool pipe_mode;
	bool truncated;
	__u64 truncated_at;
	__u64 skipped;
	__u64 malformed;
	__u64 first_malformed_at;
	bool has_clock;
	__s32 clockid;
	__u64 clock_ns;
	__u64 wall_ns;
	__u64 stream_flags;
	__u32 run;
	const char *boot_id;
	__u64 stray_bytes;
	const char *truncated_in;
	const char *first_malformed_in;
};

/**
 * perfmirror_reader_open() - open a perf.data file, ours or perf's
 * @opts: what to read
 * @reader: out: the handle
 *
 * Return: 0, -ENODATA for an empty file, -EBADMSG for a damaged one or another
 * format, -EOPNOTSUPP for the other byte order, or another negative errno.
 */
int perfmirror_reader_open(const struct perfmirror_reader_opts *opts,
			   struct perfmirror_reader **reader);

/**
 * perfmirror_reader_next() - the next of the kernel's records, in time order
 * @reader: the reader
 * @record: out, with PERFMIRROR_STEP_RECORD: valid until the next call
 *
 * All the records before a damaged place come before the error does. At the
 * end, see perfmirror_reader_info() for what was missing. Files that were joined
 * come one after the other, so time can go back where a run starts.
 *
 * Return: an &enum perfmirror_step, -EFBIG if sorting would take more memory than
 * the input's size allows, or another negative errno.
 */
int perfmirror_reader_next(struct perfmirror_reader *reader,
			   const struct perfmirror_record **record);

/**
 * perfmirror_reader_info() - facts about the file
 * @reader: the reader
 *
 * Return: a structure that lives as long as the reader, and is kept up to date.
 */
const struct perfmirror_reader_info *perfmirror_reader_info(const struct perfmirror_reader *reader);

/**
 * perfmirror_reader_event() - one of the current file's events
 * @reader: the reader; in pipe mode it knows them once it has given a record
 * @index: from 0
 *
 * Return: the event, which lives as long as the reader, or NULL past the last.
 */
const struct perfmirror_event *perfmirror_reader_event(const struct perfmirror_reader *reader,
						       size_t index);

/**
 * perfmirror_reader_close() - free the reader
 * @reader: the reader
 */
void perfmirror_reader_close(struct perfmirror_reader *reader);

/* Writing */

/**
 * struct perfmirror_output_opts - where a recording goes
 * @size: size of this structure
 * @path: a file to create, with mode 0600; one that exists is kept as
 *	"@path.old". A FIFO or a device gets pipe mode. NULL to write to @fd.
 * @argv: the command line to note in the file, ending in NULL; or NULL
 * @fd: written in pipe mode if @path is NULL; the library does not close it
 * @flags: must be 0
 */
struct perfmirror_output_opts {
	size_t size;
	const char *path;
	char *const *argv;
	int fd;
	__u32 flags;
};

struct perfmirror_writer;

/**
 * perfmirror_writer_open() - start a perf.data file
 * @output: where to write
 * @events: the file's events; if there are several, each needs
 *	PERF_SAMPLE_IDENTIFIER and ids
 * @nr_events: at least one
 * @writer: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_writer_open(const struct perfmirror_output_opts *output,
			   const struct perfmirror_event *const *events, size_t nr_events,
			   struct perfmirror_writer **writer);

/**
 * perfmirror_writer_write() - add a record, through a buffer
 * @writer: the writer
 * @record: in the kernel's encoding, and no older than the one before
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_writer_write(struct perfmirror_writer *writer,
			    const struct perf_event_header *record);

/**
 * perfmirror_writer_flush() - write out the buffer, leaving a valid file
 * @writer: the writer
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_writer_flush(struct perfmirror_writer *writer);

/**
 * perfmirror_writer_close() - flush and free the writer
 * @writer: the writer
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_writer_close(struct perfmirror_writer *writer);

/* Recording: from a stream to a file, with no decoding and no copy */

struct perfmirror_recorder;
struct perfmirror_stream;
struct perfmirror_stream_opts;
struct perfmirror_append;

/**
 * perfmirror_append_open() - prepare to add a run to a file of ours
 * @path: the file, which is locked against other recorders, and not yet changed
 * @opts: the settings of the stream that you will open next. This sets their
 *	id_base and time_offset.
 * @append: out: the handle for &struct perfmirror_recorder_opts, or NULL if
 *	the file is missing or empty
 *
 * Return: 0, -EBUSY if a recorder is writing the file, -EINVAL if it is not
 * ours or was recorded with settings that conflict with @opts, or another
 * negative errno.
 */
int perfmirror_append_open(const char *path, struct perfmirror_stream_opts *opts,
			   struct perfmirror_append **append);

/**
 * perfmirror_append_close() - free the handle
 * @append: the handle, which is not needed after perfmirror_recorder_open()
 */
void perfmirror_append_close(struct perfmirror_append *append);

/**
 * struct perfmirror_recorder_opts - the settings of a recorder
 * @size: size of this structure
 * @output: where to write; its path and argv must outlive the recorder
 * @switch_size: with PERFMIRROR_RECORDER_SWITCH, switch files after this many
 *	bytes, after any compression, beyond a file's opening snapshot; 0 for only when asked
 * @flags: PERFMIRROR_RECORDER_* bits
 * @append: add to this file instead of making a new one; or NULL
 * @max_size: stop the stream once this many bytes are written, to all files
 *	together; 0 for no limit. What the rings hold by then is still written.
 * @overwrite_size: if not 0, be a flight recorder: keep this many of the stream's last
 *	bytes in memory, and write them at each switch and at the end. The stream needs
 *	PERFMIRROR_F_SNAPSHOT and _NOTICES.
 * @overwrite_time: with @overwrite_size, keep at most this many nanoseconds before each
 *	switch and before the end; or 0
 * @compression_level: zstd's level, up to PERFMIRROR_MAX_COMPRESSION_LEVEL; 0 for none
 * @uncached_pid: a process whose files need not go to the build-id cache; or 0
 */
struct perfmirror_recorder_opts {
	size_t size;
	const struct perfmirror_output_opts *output;
	__u64 switch_size;
	__u64 flags;
	struct perfmirror_append *append;
	__u64 max_size;
	__u64 overwrite_size;
	__u64 overwrite_time;
	__u32 compression_level;
	__u32 uncached_pid;
};

#define PERFMIRROR_MAX_COMPRESSION_LEVEL 22

/*
 * Allow switching files. Each finished one, the last too, is renamed to
 * "PATH.<timestamp>". The stream needs PERFMIRROR_F_SNAPSHOT and _NOTICES.
 */
#define PERFMIRROR_RECORDER_SWITCH (1U << 0)
/* Write perf's table of build ids. The stream should have PERFMIRROR_F_BUILD_ID. */
#define PERFMIRROR_RECORDER_BUILD_IDS (1U << 1)
/*
 * With that, put the files that are mapped or sampled in perf's build-id cache. Two threads
 * do it, up to 1 GiB for a file and 4 GiB in all. The end of the recording waits for them.
 */
#define PERFMIRROR_RECORDER_CACHE (1U << 2)
/* Also those that only a snapshot names, and whose process has no sample. */
#define PERFMIRROR_RECORDER_CACHE_ALL (1U << 3)

/**
 * struct perfmirror_recorder_info - what a recorder has done so far
 * @records: records of the stream that were written
 * @bytes: their size
 * @files: files that were finished
 * @last_path: the name of the last of those, or NULL
 * @abandoned: a snapshot was given up before it was complete
 * @kernel_hidden: an event samples the kernel, but its addresses are hidden, so
 *	the file cannot say where it lies; known once the recorder is open
 * @unnamed_samples: samples in user code for which perf will find no mapping,
 *	as that was gone before a snapshot could describe it; complete for each
 *	file that is finished
 * @unnamed_processes: the processes that those belong to, counted in each file
 * @bpf_hidden: the stream has PERFMIRROR_F_KERNEL_CODE, but the BPF programs that
 *	were loaded before it cannot be listed; known once the recorder is open
 * @cache_error: the first errno with which a file could not be cached, or 0; EFBIG
 *	beyond the limits; known once the last file is finished
 * @reached_max_size: the recorder has stopped the stream for that reason
 */
struct perfmirror_recorder_info {
	__u64 records;
	__u64 bytes;
	__u64 files;
	const char *last_path;
	bool abandoned;
	bool kernel_hidden;
	__u64 unnamed_samples;
	__u64 unnamed_processes;
	bool bpf_hidden;
	int cache_error;
	bool reached_max_size;
};

/**
 * perfmirror_recorder_open() - create the output for a stream
 * @stream: it must outlive the recorder, and have no other reader
 * @opts: the settings
 * @recorder: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_recorder_open(struct perfmirror_stream *stream,
			     const struct perfmirror_recorder_opts *opts,
			     struct perfmirror_recorder **recorder);

/**
 * perfmirror_recorder_run() - record until the caller has something to act on
 * @recorder: the recorder
 *
 * After PERFMIRROR_STEP_END the last file is finished. After an error it holds
 * the records that fitted, and is valid. A file that is removed while it is written
 * is put back when it is finished, as "PATH.<timestamp>" if another has taken its name.
 *
 * Return: PERFMIRROR_STEP_END, _WOKEN, _SWITCHED, _SNAPSHOT, _CGROUP_REMOVED or
 * _DUMP_FAILED, or a negative errno.
 */
int perfmirror_recorder_run(struct perfmirror_recorder *recorder);

/**
 * perfmirror_recorder_switch() - ask for a new file, which starts with a snapshot
 * @recorder: one with PERFMIRROR_RECORDER_SWITCH, or a flight recorder
 *
 * A flight recorder writes the window that ends at this call, renames that file to
 * "PATH.<timestamp>", and goes on with the same memory. Calls that come close together
 * can share a file, which then covers them all.
 *
 * This may be called from a signal handler, and so leaves errno and
 * perfmirror_last_error() alone.
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_recorder_switch(struct perfmirror_recorder *recorder);

/**
 * perfmirror_recorder_info() - progress
 * @recorder: the recorder
 *
 * Return: a structure that lives as long as the recorder, and is kept up to date.
 */
const struct perfmirror_recorder_info *perfmirror_recorder_info(
	const struct perfmirror_recorder *recorder);

/**
 * perfmirror_recorder_close() - free the recorder
 * @recorder: the recorder
 */
void perfmirror_recorder_close(struct perfmirror_recorder *recorder);

/* Merging: perf's samples, with perfmirror's side-band */

/**
 * struct perfmirror_merge_opts - what to merge
 * @size: size of this structure
 * @perf_path: a file or folder of perf record, with times from the same clock
 * @mirror_path: a file of ours without samples, from the same boot and time
 * @output: where to write; it must be a regular file
 * @flags: PERFMIRROR_RECORDER_BUILD_IDS and PERFMIRROR_RECORDER_CACHE
 * @compression_level: as in &struct perfmirror_recorder_opts
 * @perf_pid: the pid of perf itself if the stream has watched it, else 0. Its records
 *	are left out.
 */
struct perfmirror_merge_opts {
	size_t size;
	const char *perf_path;
	const char *mirror_path;
	const struct perfmirror_output_opts *output;
	__u64 flags;
	__u32 compression_level;
	__u32 perf_pid;
};

/**
 * struct perfmirror_merge_result - what a merge has written
 * @size: size of this structure; set it first
 * @samples: from perf's file
 * @side_band: records from ours
 * @perf_incomplete: perf's file was cut short, or has records that could not be read
 * @mirror_incomplete: the same for ours
 * @cache_error: as in &struct perfmirror_recorder_info
 */
struct perfmirror_merge_result {
	size_t size;
	__u64 samples;
	__u64 side_band;
	bool perf_incomplete;
	bool mirror_incomplete;
	int cache_error;
};

/**
 * perfmirror_merge() - write perf's file again, with our side-band in place of its own
 * @opts: the settings
 * @result: out: the counts
 *
 * A record of perf's side-band stays unless ours says the same. The output takes its
 * path only when it is complete, so a failure or a kill leaves that as it was.
 *
 * Return: 0, -EINVAL if the files do not belong together, or another negative errno.
 */
int perfmirror_merge(const struct perfmirror_merge_opts *opts,
		     struct perfmirror_merge_result *result);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* PERFMIRROR_FILE_H */
