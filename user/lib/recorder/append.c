// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Adds a run to an existing file.
 *
 * A file lists all its ids before its data, and a new run has new ids. So the earlier
 * runs are copied to a new file with a longer preamble, and one rename puts the copy
 * in the file's place. From then on it grows as any recording does.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file/read/file_reader.h"
#include "io/replacement.h"
#include "live/claims.h"
#include "recorder/append.h"

/* The pause that is put between two runs whose times would otherwise overlap. */
#define GAP_NS NSEC_PER_SEC

#define MAX_EVENTS (PERFMIRROR_MAX_EVENTS + 1)

struct perfmirror_append {
	/* The name as the caller gave it, and the path with symbolic links resolved. */
	char name[PATH_MAX];
	char path[PATH_MAX];
	/* Holds the lock, if the filesystem has locks. */
	int fd;
	bool locked;
	struct stat status;
	struct perfmirror_reader *reader;
	struct file_section data;
	struct perfmirror_wall_clock first_clock;
	__u64 last_time;
	__u32 nr_cpus;
	/* It has the features of a file of perf's, as after a merge. */
	bool has_perfs_features;
	/* Those of earlier runs. */
	struct raw_attr_flags raw_flags;
	struct pid_table *pids;
	struct build_id_table ids;
};

#define refuse(append, why, ...) \
	fail_with(EINVAL, "cannot append to %s: " why, (append)->name, ##__VA_ARGS__)

/* Returns -ENOENT, with no message, if there is nothing to append to. */
static int lock_file(struct perfmirror_append *append)
{
	struct stat named;

	do {
		if (append->fd >= 0)
			close(append->fd);
		append->fd = open(append->name, O_RDWR | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
		if (append->fd < 0 && errno == ENOENT)
			return -ENOENT;
		if (append->fd < 0 || fstat(append->fd, &append->status) ||
		    !realpath(append->name, append->path))
			return fail_with_errno(errno, "cannot append to %s", append->name);
		if (!S_ISREG(append->status.st_mode))
			return refuse(append, "it is not a regular file");
		append->locked = !flock(append->fd, LOCK_EX | LOCK_NB);
		if (!append->locked && errno == EWOULDBLOCK)
			return fail_with(EBUSY,
					 "another recorder is writing %s; wait for it to end",
					 append->name);
		/* Another recorder may have put its copy in the file's place meanwhile. */
	} while (stat(append->path, &named) || named.st_ino != append->status.st_ino);

	return named.st_size ? 0 : -ENOENT;
}

static void note_record(struct perfmirror_append *append, const struct perfmirror_record *record)
{
	/* A killed recorder may leave no features, so take the clock from a record. */
	if (!append->first_clock.wall_ns && record->wall_ns) {
		append->first_clock.clock_ns = record->time;
		append->first_clock.wall_ns = record->wall_ns;
	}
	append->last_time = max_u64(append->last_time, record->time);
	append->nr_cpus = max_u64(append->nr_cpus, record->cpu + 1);
	if (record->role)
		note_attr_bit(&append->raw_flags, record->role);
}

static int note_tool_record(void *context, const struct perf_event_header *record)
{
	struct perfmirror_append *append = context;

	return record->type == TOOL_RECORD_BUILD_ID ?
		       perfmirror__ids_read(&append->ids, record, record->size) :
		       0;
}

static int note_feature(void *context, __u32 id, const void *data, size_t size)
{
	struct perfmirror_append *append = context;

	if (id == FEATURE_VERSION)
		append->has_perfs_features = !memmem(data, size, "perfmirror",
						     strlen("perfmirror"));
	return 0;
}

/* perf inject keeps our format record, but puts all features behind the data, as we do not. */
static bool is_rewritten_by_perf(const struct perfmirror_append *append)
{
	const struct file_section table = append->reader->recording.table;
	struct file_section last;

	return table.size > sizeof(last) &&
	       pread(append->fd, &last, sizeof(last), table.offset + table.size - sizeof(last)) ==
		       sizeof(last) &&
	       last.offset > table.offset;
}

static int read_earlier_runs(struct perfmirror_append *append)
{
	const struct perfmirror_reader_opts opts = { .size = sizeof(opts), .path = append->name };
	const struct perfmirror_reader_info *info;
	const struct perfmirror_record *record;
	const struct reader_listener listener = { append, note_feature, note_tool_record };
	int step = perfmirror__reader_open_with(&opts, &listener, &append->reader);
	char boot_id[BOOT_ID_SIZE];

	if (step)
		return step;
	info = perfmirror_reader_info(append->reader);
	if (info->pipe_mode)
		return refuse(append, "it is in pipe mode");
	append->data.offset = append->reader->main.read_offset;
	append->data.size = append->reader->main.data_end - append->data.offset;
	perfmirror__read_boot_id(boot_id);
	if (append->reader->events.count > 1) {
		append->pids = calloc(1, sizeof(*append->pids));
		if (!append->pids)
			return fail_no_memory();
	}

	do {
		step = perfmirror_reader_next(append->reader, &record);
		if (step < 0)
			return step;
		if (append->reader->recording.start)
			return refuse(append, "it is several files that were joined");
		if (!info->format)
			return refuse(append, "perfmirror did not write it");
		if (step == PERFMIRROR_STEP_RECORD)
			note_record(append, record);
		if (step == PERFMIRROR_STEP_RECORD && append->pids)
			perfmirror__pids_note_earlier_run(append->pids, record,
							  !strcmp(info->boot_id ?: "", boot_id));
	} while (step);

	if (append->has_perfs_features || is_rewritten_by_perf(append))
		return refuse(append, "perf wrote it, or a part of it");
	if (info->stray_bytes)
		return refuse(append, "its last %llu bytes are not part of the recording",
			      info->stray_bytes);
	return info->truncated || info->malformed ? refuse(append, "it is damaged") : 0;
}

static __u64 highest_id(const struct perfmirror_reader *reader)
{
	const struct perfmirror_event *event;
	__u64 highest = 0;

	for (size_t i = 0; (event = perfmirror_reader_event(reader, i)); i++) {
		for (size_t j = 0; j < event->nr_ids; j++)
			highest = max_u64(highest, event->ids[j]);
	}
	return highest;
}

/* All that is newer than Linux 6.1, but for the flags in @ignored. */
static union long_attr new_parts(const struct perf_event_attr *attr, __u64 ignored)
{
	union long_attr parts = {};
	__u64 flags;

	memcpy(&parts, attr, min_size(attr_size_of(attr), sizeof(parts)));
	flags = *attr_flags_of(&parts.attr) & NEW_ATTR_FLAGS & ~ignored;
	memset(&parts, 0, PERF_DATA_ATTR_SIZE);
	*attr_flags_of(&parts.attr) = flags;
	return parts;
}

/* Compares the parts of two attrs that decide the layout and the meaning of records. */
static const char *find_conflict(const struct perf_event_attr *old,
				 const struct perf_event_attr *new, __u64 raw_flags)
{
	const union long_attr old_parts = new_parts(old, raw_flags);
	const union long_attr own_parts = new_parts(new, raw_flags);
	/* The writer can have given it to the dummy event, for perf sched. */
	const __u64 unused = is_dummy_attr(new) ? PERF_SAMPLE_CALLCHAIN : 0;

	if (memcmp(old_parts.words, own_parts.words, sizeof(old_parts.words)))
		return "other prototypes, or other values of their claims";
	if (old->use_clockid != new->use_clockid || old->clockid != new->clockid)
		return "another clock";
	if (old->type != new->type || old->config != new->config || old->config1 != new->config1 ||
	    old->config2 != new->config2 || old->bp_type != new->bp_type ||
	    old->exclude_idle != new->exclude_idle || old->exclude_user != new->exclude_user ||
	    old->exclude_kernel != new->exclude_kernel)
		return "other events";
	if (old->freq != new->freq || (!old->freq && old->sample_period != new->sample_period))
		return "another sampling period or another grouping";
	if ((old->sample_type ^ new->sample_type) & ~unused ||
	    old->sample_id_all != new->sample_id_all ||
	    old->sample_regs_user != new->sample_regs_user ||
	    old->sample_regs_intr != new->sample_regs_intr ||
	    (old->sample_type & PERF_SAMPLE_READ && old->read_format != new->read_format))
		return "other sample fields, such as call chains or group values";
	if (old->sample_type & PERF_SAMPLE_STACK_USER &&
	    old->sample_stack_user != new->sample_stack_user)
		return "another size of the stack's copy";
	if (old->sample_type & PERF_SAMPLE_CALLCHAIN &&
	    (old->sample_max_stack != new->sample_max_stack ||
	     old->exclude_callchain_kernel != new->exclude_callchain_kernel ||
	     old->exclude_callchain_user != new->exclude_callchain_user))
		return "another depth of call chains";
	return NULL;
}

/* In a file, the stream's dummy event comes after the sampled events. */
static int check_settings(const struct perfmirror_append *append,
			  const struct perfmirror_stream_opts *opts)
{
	const char *conflict = NULL;

	if (append->reader->events.count != opts->nr_events + 1)
		conflict = "other events";
	for (size_t i = 0; i <= opts->nr_events && !conflict; i++)
		conflict = find_conflict(perfmirror_reader_event(append->reader, i)->attr,
					 i < opts->nr_events ? opts->events[i]->attr : opts->attr,
					 append->raw_flags.tracking | append->raw_flags.sampling);
	return conflict ? refuse(append, "it was recorded with %s", conflict) : 0;
}

/* Sets the new stream's ids and times to start after those in the file. */
static int continue_ids_and_times(const struct perfmirror_append *append,
				  struct perfmirror_stream_opts *opts)
{
	struct perfmirror_stream_opts settings;
	int err = perfmirror__copy_stream_opts(&settings, opts);
	struct own_opts *own = NULL;
	__u64 now;

	if (!err)
		err = perfmirror__own_opts_make(&settings, &own);
	if (!err)
		err = check_settings(append, &own->opts);
	free(own);
	if (err)
		return err;
	if (!settings.attr->use_clockid)
		return refuse(append, "the stream must name a clock");

	now = perfmirror__read_clocks(settings.attr->clockid, 0).clock_ns;
	opts->id_base = highest_id(append->reader) + 1;
	opts->time_offset = now > append->last_time ? 0 : append->last_time + GAP_NS - now;
	return 0;
}

int perfmirror_append_open(const char *path, struct perfmirror_stream_opts *opts,
			   struct perfmirror_append **append)
{
	struct perfmirror_append *self = calloc(1, sizeof(*self));
	int err;

	*append = NULL;
	if (!self)
		return fail_no_memory();
	self->fd = -1;
	if ((size_t)snprintf(self->name, PATH_MAX, "%s", path) >= PATH_MAX)
		err = fail_with(ENAMETOOLONG, "the output's name is too long");
	else
		err = lock_file(self);
	if (err == -ENOENT) {
		perfmirror_append_close(self);
		return 0;
	}

	if (!err)
		err = read_earlier_runs(self);
	if (!err)
		err = continue_ids_and_times(self, opts);
	if (err)
		perfmirror_append_close(self);
	else
		*append = self;
	return err;
}

void perfmirror_append_close(struct perfmirror_append *append)
{
	if (!append)
		return;
	perfmirror_reader_close(append->reader);
	if (append->fd >= 0)
		close(append->fd);
	perfmirror__ids_free(&append->ids);
	free(append->pids);
	free(append);
}

struct pid_table *perfmirror__append_take_pids(struct perfmirror_append *append, __u64 *last_time)
{
	struct pid_table *pids = append->pids;

	append->pids = NULL;
	*last_time = append->last_time;
	return pids;
}

/* Builds a preamble in which each event has the ids of all runs. */
static int build_preamble(const struct perfmirror_append *append, struct preamble *preamble,
			  const struct recording_info *facts, struct builder *out)
{
	const struct perfmirror_event *pointers[MAX_EVENTS];
	struct perfmirror_event events[MAX_EVENTS];
	struct recording_info all = *facts;
	size_t count;
	int err = 0;

	for (count = 0; count < facts->nr_events && !err; count++) {
		const struct perfmirror_event *old = perfmirror_reader_event(append->reader, count);
		const struct perfmirror_event *new = facts->events[count];
		__u64 *ids = calloc(old->nr_ids + new->nr_ids, sizeof(*ids));

		events[count] = *new;
		events[count].ids = ids;
		events[count].nr_ids += old->nr_ids;
		pointers[count] = &events[count];
		if (!ids)
			err = fail_no_memory();
		else
			memcpy(mempcpy(ids, old->ids, old->nr_ids * sizeof(*ids)), new->ids,
			       new->nr_ids * sizeof(*ids));
	}

	all.events = pointers;
	all.earlier_flags = append->raw_flags;
	all.earlier_size = append->data.size;
	if (append->reader->main.inflater && !all.compression_level)
		all.compression_level = 1;
	all.nr_cpus = max_u64(all.nr_cpus, append->nr_cpus);
	if (append->first_clock.wall_ns) {
		all.clock.clock_ns = append->first_clock.clock_ns;
		all.clock.wall_ns = append->first_clock.wall_ns;
	}
	if (!err)
		err = perfmirror__preamble_build(preamble, &all, false, out);
	while (count--)
		free((void *)events[count].ids);
	return err;
}

static int write_copy(const struct perfmirror_append *append, int fd,
		      const struct preamble *preamble, const struct builder *start)
{
	const off64_t end = append->data.offset + append->data.size;
	off64_t from = append->data.offset;
	int err = perfmirror__write_all(fd, start->data, start->size);

	while (!err && from < end) {
		const ssize_t count = copy_file_range(append->fd, &from, fd, NULL, end - from, 0);

		if (!count || (count < 0 && errno != EINTR))
			err = count ? -errno : -EIO;
	}
	if (!err)
		err = perfmirror__write_all(fd, preamble->tail.features,
					    preamble->nr_features * sizeof(struct file_section));
	if (err)
		return err;

	/* Only root may change the owner. For other users, the copy becomes theirs. */
	if (fchown(fd, append->status.st_uid, append->status.st_gid) && errno != EPERM)
		return -errno;
	flock(fd, LOCK_EX | LOCK_NB);
	return fchmod(fd, append->status.st_mode & ACCESSPERMS) || fsync(fd) ? -errno : 0;
}

static int replace_file(const struct perfmirror_append *append, struct sink *sink,
			const struct builder *start)
{
	struct replacement copy;
	int err = perfmirror__replacement_open(&copy, append->path, append->locked);

	if (!err)
		err = write_copy(append, copy.fd, &sink->preamble, start);
	if (!err)
		err = perfmirror__replacement_commit(&copy);
	if (err) {
		perfmirror__replacement_discard(&copy);
		return fail_with_errno(-err,
				       "cannot append to %s, which is unchanged; copying it to %s",
				       append->name, copy.path);
	}

	sink->output = (struct output){ .fd = copy.fd, .owns_fd = true, .created = true };
	memcpy(sink->output.name, append->name, sizeof(append->name));
	return 0;
}

static bool is_same_text(struct cursor a, struct cursor b)
{
	return a.left == b.left && !memcmp(a.next, b.next, a.left);
}

/* A file has one format for each id, and one meaning for the address of a kernel's string. */
static int check_tracepoint(const struct perfmirror_append *append,
			    const struct perfmirror_event *event,
			    const struct perfmirror_tracepoint *old)
{
	const struct perfmirror_tracepoint *new = event->tracepoint;

	if (new && (!old || !is_same_text(old->format, new->format)))
		return refuse(append, "it was recorded with another format of %s",
			      event->name ?: "a tracepoint");
	if (new && !is_same_text(old->data->strings, new->data->strings))
		return refuse(append, "its tracepoints point to the kernel's strings, which have "
				      "moved or changed since");
	return 0;
}

int perfmirror__append_begin(struct perfmirror_append *append, struct pipeline *pipeline,
			     const struct recording_info *facts, struct io_loop *loop)
{
	const struct format_record format = perfmirror__format_record(facts);
	struct sink *sink = &pipeline->sink;
	struct builder start = {};
	int err;

	*sink = (struct sink){ .loop = loop };
	if (facts->nr_events != append->reader->events.count)
		return refuse(append, "the stream is not the one that was prepared for");
	for (size_t i = 0; i < facts->nr_events; i++) {
		err = check_tracepoint(append, facts->events[i],
				       perfmirror_reader_event(append->reader, i)->tracepoint);
		if (err)
			return err;
	}

	pipeline->ids = append->ids;
	pipeline->ids.announced = append->ids.last;
	append->ids = (struct build_id_table){};

	err = build_preamble(append, &sink->preamble, facts, &start);
	if (!err)
		err = replace_file(append, sink, &start);
	free(start.data);
	if (!err)
		err = perfmirror__write_new_clock(sink, &facts->clock);
	return err ? err : perfmirror__sink_append(sink, (const char *)&format, sizeof(format));
}
