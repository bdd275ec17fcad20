/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Replaying records into address spaces. Include <perfmirror/perfmirror.h>. */
#ifndef PERFMIRROR_ADDRESS_SPACE_H
#define PERFMIRROR_ADDRESS_SPACE_H

#include <perfmirror/record.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

struct perfmirror_replay;
/* A process's mappings at one moment. It never changes. Close it before its replay. */
struct perfmirror_address_space;

/**
 * enum perfmirror_doubt - why an address space may differ from what /proc showed
 * @PERFMIRROR_DOUBT_NO_EXACT_MAPS: the stream lacks PERFMIRROR_F_EXACT_MAPS
 * @PERFMIRROR_DOUBT_GAP: records were lost, and no snapshot had made up for them
 * @PERFMIRROR_DOUBT_SNAPSHOT: a snapshot of it was under way, or was abandoned
 * @PERFMIRROR_DOUBT_MISSED_TASK: a task that could change it was not watched
 * @PERFMIRROR_DOUBT_START_UNSEEN: it is older than the first record about it
 * @PERFMIRROR_DOUBT_FORK: it is not known which mappings its fork left out
 * @PERFMIRROR_DOUBT_UNWATCHED: an UNWATCHED record says that changes may be missing
 * @PERFMIRROR_DOUBT_AFTER_END: the stream had stopped
 * @PERFMIRROR_DOUBT_REPLACED: a prototype changed some of the stream's own records
 * @PERFMIRROR_DOUBT_MAYBE_EXEC: the records do not tell whether a new name came from an exec
 *
 * More bits may be added.
 */
enum perfmirror_doubt {
	PERFMIRROR_DOUBT_NO_EXACT_MAPS = 1 << 0,
	PERFMIRROR_DOUBT_GAP = 1 << 1,
	PERFMIRROR_DOUBT_SNAPSHOT = 1 << 2,
	PERFMIRROR_DOUBT_MISSED_TASK = 1 << 3,
	PERFMIRROR_DOUBT_START_UNSEEN = 1 << 4,
	PERFMIRROR_DOUBT_FORK = 1 << 5,
	PERFMIRROR_DOUBT_UNWATCHED = 1 << 6,
	PERFMIRROR_DOUBT_AFTER_END = 1 << 7,
	PERFMIRROR_DOUBT_REPLACED = 1 << 8,
	PERFMIRROR_DOUBT_MAYBE_EXEC = 1 << 9,
};

/**
 * struct perfmirror_mapping - the part of one mapping that is still mapped
 * @start: the first address
 * @end: the address after the last
 * @offset: the offset of @start in the file, or 0 if there is no file
 * @has_file: a file or shared memory is behind it
 * @has_permissions: it comes from an MMAP2; an MMAP gives only PROT_EXEC
 * @record: the record that mapped it, for the file and the permissions. The
 *	record has the original range, parts of which may since have been unmapped.
 */
struct perfmirror_mapping {
	__u64 start;
	__u64 end;
	__u64 offset;
	bool has_file;
	bool has_permissions;
	const struct perfmirror_mmap_record *record;
};

/**
 * struct perfmirror_process_container - where a process was, by the last record that told
 * @cgroup: its cgroup's id, or 0 if that is not known
 * @cgroup_path: from a CGROUP record, or NULL; valid until the replay is closed
 * @mnt_ns: its mount namespace's inode number, or 0 if that is not known
 */
struct perfmirror_process_container {
	__u64 cgroup;
	const char *cgroup_path;
	__u64 mnt_ns;
};

/**
 * struct perfmirror_replay_opts - the settings of a replay
 * @size: size of this structure
 * @process_ended: NULL, or called just before a process is forgotten. It may
 *	call perfmirror_address_space_open(), and returns 0 or a negative errno.
 * @context: for @process_ended
 */
struct perfmirror_replay_opts {
	size_t size;
	int (*process_ended)(void *context, __u32 pid);
	void *context;
};

/**
 * perfmirror_replay_open() - start with no processes, and with no stream flags
 * @opts: the settings
 * @replay: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_replay_open(const struct perfmirror_replay_opts *opts,
			   struct perfmirror_replay **replay);

/**
 * perfmirror_replay_begin_run() - end all processes, and go on with another stream
 * @replay: the replay
 * @stream_flags: its PERFMIRROR_F_* bits, or 0 for perf's records
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_replay_begin_run(struct perfmirror_replay *replay, __u64 stream_flags);

/**
 * perfmirror_replay_feed() - apply the next record, in O(log n) time on average
 * @replay: the replay
 * @record: a record from a stream or a reader
 *
 * Return: 0, or a negative errno, after which the replay can only be closed.
 */
int perfmirror_replay_feed(struct perfmirror_replay *replay,
			   const struct perfmirror_record *record);

/**
 * perfmirror_replay_close() - free the replay
 * @replay: the replay
 */
void perfmirror_replay_close(struct perfmirror_replay *replay);

/**
 * perfmirror_address_space_open() - keep a process's mappings as they are now
 * @replay: the replay
 * @pid: the process
 * @space: out: the handle, which costs the same however many mappings there are
 *
 * Return: 0, -ESRCH if there is no such process now, or another negative errno.
 */
int perfmirror_address_space_open(struct perfmirror_replay *replay, __u32 pid,
				  struct perfmirror_address_space **space);

/**
 * perfmirror_address_space_find() - the first mapping that ends above an address
 * @space: the address space
 * @address: 0 to get the first mapping, or a mapping's end to get the next
 *
 * Return: the mapping, valid until the next call, or NULL if there is none.
 */
const struct perfmirror_mapping *perfmirror_address_space_find(
	struct perfmirror_address_space *space, __u64 address);

/**
 * perfmirror_address_space_doubts() - whether the mappings are exact
 * @space: the address space
 *
 * A LOST record comes some time after the loss. To be sure, ask once the replay
 * has been fed the rest of the stream.
 *
 * Return: &enum perfmirror_doubt bits, or 0 if they are exact.
 */
__u32 perfmirror_address_space_doubts(const struct perfmirror_address_space *space);

/**
 * perfmirror_address_space_container() - the process's cgroup and mount namespace
 * @space: the address space
 *
 * Return: what is known of them, valid until @space is closed.
 */
const struct perfmirror_process_container *perfmirror_address_space_container(
	const struct perfmirror_address_space *space);

/**
 * perfmirror_address_space_close() - free the address space
 * @space: the address space
 */
void perfmirror_address_space_close(struct perfmirror_address_space *space);

/* The past of each address space, for samples that come from elsewhere */

struct perfmirror_history;

/**
 * perfmirror_history_open() - start a replay that remembers each change
 * @stream_flags: the PERFMIRROR_F_* bits of the stream that will feed it
 * @history: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_history_open(__u64 stream_flags, struct perfmirror_history **history);

/**
 * perfmirror_history_feed() - as perfmirror_replay_feed()
 * @history: the history
 * @record: the next record
 *
 * Return: 0, or a negative errno, after which the history can only be closed.
 */
int perfmirror_history_feed(struct perfmirror_history *history,
			    const struct perfmirror_record *record);

/**
 * perfmirror_history_at() - a process's address space as it was at some time
 * @history: it must have been fed all records up to @time
 * @pid: the process
 * @time: on the stream's clock
 *
 * Return: the address space, or NULL if the process was not known then. It belongs to
 * @history, and is valid until perfmirror_history_forget().
 */
struct perfmirror_address_space *perfmirror_history_at(const struct perfmirror_history *history,
						       __u32 pid, __u64 time);

/**
 * perfmirror_history_forget() - free what only questions about the past would need
 * @history: the history
 * @time: the earliest time that you will still ask about
 *
 * Without this, memory grows with each mapping. It takes time for each process.
 */
void perfmirror_history_forget(struct perfmirror_history *history, __u64 time);

/**
 * perfmirror_history_close() - free the history
 * @history: the history
 */
void perfmirror_history_close(struct perfmirror_history *history);

/* Files that several processes mapped */

struct perfmirror_sharing;

/**
 * enum perfmirror_file_identity - how a file is told apart from others
 * @PERFMIRROR_IDENTITY_INODE: maj, min, ino and ino_generation, and the subvolume
 * @PERFMIRROR_IDENTITY_BUILD_ID: the build id, where records have it instead
 * @PERFMIRROR_IDENTITY_NAME: the name, where records have neither
 */
enum perfmirror_file_identity {
	PERFMIRROR_IDENTITY_INODE = 0,
	PERFMIRROR_IDENTITY_BUILD_ID = 1,
	PERFMIRROR_IDENTITY_NAME = 2,
};

/**
 * struct perfmirror_shared_range - a part of a file, and the processes that mapped it
 * @identity: an &enum perfmirror_file_identity
 * @first: it is the file's first range; the others follow in order
 * @file: a mapping record of the file, for its identity; if it had a file id,
 *	the device and inode are those of the id
 * @names: each name under which any part of the file was mapped, sorted
 * @nr_names: how many
 * @start: the first offset
 * @end: the offset after the last
 * @pids: the processes, sorted; a pid that was reused can come twice
 * @nr_pids: at least 2
 * @subvolume: the file's btrfs subvolume, or 0
 * @uncertain: the records lack file ids, so this may be several files
 * @containers: for each of @pids, where that process was at its end
 */
struct perfmirror_shared_range {
	__u32 identity;
	bool first;
	const struct perfmirror_mmap_record *file;
	const char *const *names;
	size_t nr_names;
	__u64 start;
	__u64 end;
	const __u32 *pids;
	size_t nr_pids;
	__u64 subvolume;
	bool uncertain;
	const struct perfmirror_process_container *const *containers;
};

/**
 * enum perfmirror_sharing_doubt - how a list can be wrong
 * @PERFMIRROR_SHARING_MAY_JOIN: records lack file ids, and a range was listed as uncertain
 * @PERFMIRROR_SHARING_MAY_SPLIT: they lack them, and a file that may be on overlayfs
 *	counts as another file under each mount
 * @PERFMIRROR_SHARING_REPLACED: a prototype changed some of the stream's records
 * @PERFMIRROR_SHARING_MAYBE_EXEC: a child counts with what it inherited, although its new name
 *	may have come from an exec
 *
 * More bits may be added.
 */
enum perfmirror_sharing_doubt {
	PERFMIRROR_SHARING_MAY_JOIN = 1 << 0,
	PERFMIRROR_SHARING_MAY_SPLIT = 1 << 1,
	PERFMIRROR_SHARING_REPLACED = 1 << 2,
	PERFMIRROR_SHARING_MAYBE_EXEC = 1 << 3,
};

/**
 * perfmirror_sharing_open() - start collecting who maps which file
 * @sharing: out: the handle
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_sharing_open(struct perfmirror_sharing **sharing);

/**
 * perfmirror_sharing_begin_run() - as perfmirror_replay_begin_run()
 * @sharing: the handle
 * @stream_flags: the PERFMIRROR_F_* bits of the records to come
 *
 * Return: 0 or a negative errno.
 */
int perfmirror_sharing_begin_run(struct perfmirror_sharing *sharing, __u64 stream_flags);

/**
 * perfmirror_sharing_feed() - as perfmirror_replay_feed()
 * @sharing: the handle
 * @record: the next record
 *
 * Return: 0, or a negative errno, after which the handle can only be closed.
 */
int perfmirror_sharing_feed(struct perfmirror_sharing *sharing,
			    const struct perfmirror_record *record);

/**
 * perfmirror_sharing_finish() - end all processes, and list what they shared
 * @sharing: the handle
 * @visit: called for each range, which is valid during the call; returns 0 to go on
 * @context: for @visit
 *
 * The processes need not have mapped a range at the same time. What a child
 * inherits counts, unless it goes on to exec.
 *
 * Return: 0, a negative errno, or what @visit returned.
 */
int perfmirror_sharing_finish(struct perfmirror_sharing *sharing,
			      int (*visit)(void *context,
					   const struct perfmirror_shared_range *range),
			      void *context);

/**
 * perfmirror_sharing_doubts() - whether files may have been told apart wrongly
 * @sharing: the handle, after perfmirror_sharing_finish()
 *
 * Return: &enum perfmirror_sharing_doubt bits, or 0.
 */
__u32 perfmirror_sharing_doubts(const struct perfmirror_sharing *sharing);

/**
 * perfmirror_sharing_close() - free the handle
 * @sharing: the handle
 */
void perfmirror_sharing_close(struct perfmirror_sharing *sharing);

/**
 * perfmirror_escape() - escape a name's control characters, as the printer does
 * @name: any bytes but NUL
 * @format: for a terminal, or for the inside of a JSON string
 * @text: out: the result, which the caller frees
 *
 * Return: 0, 1 if bytes that JSON cannot hold were replaced, or a negative errno.
 */
int perfmirror_escape(const char *name, enum perfmirror_format format, char **text);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif /* PERFMIRROR_ADDRESS_SPACE_H */
