// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs one command under real perf and the mirror, and compares what they wrote. */
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "base/base.h"
#include "verify/compare.h"
#include "verify/perf_rings.h"

#define DRAIN_PERIOD_NS	  10000000
#define DEFAULT_RING_SIZE (4 << 20)

struct verification {
	struct perfmirror_verify_opts opts;
	struct perf_event_attr attr;
	/* Zero without a prototype. */
	struct perfmirror_proto_role role;
	struct perfmirror_command *command;
	struct perfmirror_stream *stream;
	struct perf_rings *rings;
	int drain_timer;
	FILE *mirror_file;
	char *mirror;
	size_t mirror_size;
	void *perf;
	pid_t last_to_exit;
	struct perfmirror_verify_result result;
};

static int explain_perf(int err)
{
	if (err == -EACCES || err == -EPERM)
		return fail_with(-err, "real perf is not permitted; run as root, or see "
				       "kernel.perf_event_paranoid and kernel.perf_event_mlock_kb");
	return fail_with_errno(-err, "cannot use real perf");
}

static int ask_for_prototype(struct verification *self, struct perf_event_attr *perf_attr)
{
	struct perfmirror_proto_stats stats = { .size = sizeof(stats) };
	const char *name = self->opts.prototype;
	const int err = perfmirror_stream_proto_stats(self->stream, name, &stats);

	if (err)
		return err;
	if (stats.role.kind != PERFMIRROR_PROTO_RAW)
		return fail_with(EINVAL, "%s is not raw, so no kernel has such a record to compare",
				 name);
	if (stats.role.record_type == PERF_RECORD_SAMPLE)
		return fail_with(EINVAL, "%s is a SAMPLE, and no two samples are alike", name);
	self->role = stats.role;
	*attr_flags_of(perf_attr) |= claimed_attr_flag(&stats.role);
	return 0;
}

static int open_perf(struct verification *self, pid_t pid, size_t ring_size)
{
	struct perf_event_attr attr = self->attr;
	int err = self->opts.prototype ? ask_for_prototype(self, &attr) : 0;

	if (err)
		return err;
	err = perfmirror__perf_rings_open(&self->rings, &attr, pid, PERF_FLAG_FD_CLOEXEC,
					  ring_size);
	if (err == -EINVAL && self->role.attr_bit)
		return fail_with(
			EOPNOTSUPP,
			"this kernel's perf does not know bit %u of the attr, which %s claims; "
			"boot a kernel that has the patch",
			self->role.attr_bit, self->opts.prototype);
	return err ? explain_perf(err) : 0;
}

/* Both sides count against one limit, and each ring costs a page more than its size. */
static size_t default_ring_size(void)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const size_t page = sysconf(_SC_PAGESIZE);

	/* Opening the stream will fail too, and give the cause. */
	if (perfmirror_module_info(&info) || info.lockable_ring_size / 4 < page)
		return page;
	return min_size(info.lockable_ring_size / 4, DEFAULT_RING_SIZE);
}

static int watch_both(struct verification *self)
{
	const struct itimerspec period = { { 0, DRAIN_PERIOD_NS }, { 0, DRAIN_PERIOD_NS } };
	const char *const prototypes[] = { self->opts.prototype, NULL };
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &self->attr,
		.ring_size = self->opts.ring_size ?: default_ring_size(),
		.prototypes = self->opts.prototype ? prototypes : NULL,
	};
	const pid_t pid = perfmirror_command_pid(self->command);
	int err;

	err = perfmirror_stream_open(&opts, &self->stream);
	if (!err)
		err = perfmirror_stream_hook_process(self->stream, pid);
	if (err < 0)
		return err;
	err = open_perf(self, pid, opts.ring_size);
	if (err)
		return err;

	self->drain_timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (self->drain_timer < 0 || timerfd_settime(self->drain_timer, 0, &period, NULL))
		return fail_with_errno(errno, "cannot start a timer");
	self->mirror_file = open_memstream(&self->mirror, &self->mirror_size);
	return self->mirror_file ? perfmirror_stream_watch(self->stream, self->drain_timer) :
				   fail_no_memory();
}

static int drain_perf(struct verification *self)
{
	__u64 expirations;
	int err;

	if (read(self->drain_timer, &expirations, sizeof(expirations)) < 0 && errno != EAGAIN)
		return fail_with_errno(errno, "cannot read a timer");
	/* If its exit probe is silent, the mirror's stream does not end by itself. */
	if (perfmirror__perf_rings_ended(self->rings))
		perfmirror_stream_stop(self->stream, 0);
	err = perfmirror__perf_rings_drain(self->rings);
	return err ? explain_perf(err) : perfmirror_stream_watch(self->stream, self->drain_timer);
}

static int collect(struct verification *self)
{
	const struct perfmirror_record *record;
	int step, err = 0;

	while (!err && (step = perfmirror_stream_next(self->stream, &record))) {
		if (step < 0)
			return step;
		if (step == PERFMIRROR_STEP_WOKEN)
			err = drain_perf(self);
		if (step != PERFMIRROR_STEP_RECORD)
			continue;
		self->result.prototype_records += !!record->raw_prototype;
		/* A description, or a record so short that perf's shows as missing. */
		if (record->role && record->subtype)
			continue;
		fwrite(record->raw, 1, record->raw->size, self->mirror_file);
		if (record->type == PERF_RECORD_EXIT)
			self->last_to_exit = record->task->pid;
	}
	if (!err && (fflush(self->mirror_file) || ferror(self->mirror_file)))
		return fail_no_memory();
	return err;
}

/*
 * perf writes its EXIT just after the mirror does, so wait for the process to end. The
 * wait has a limit, since after a setuid exec there is an EXIT but the process lives
 * on.
 */
static void wait_for_last_exit(const struct verification *self)
{
	struct pollfd process = { .fd = syscall(SYS_pidfd_open, self->last_to_exit, 0),
				  .events = POLLIN };

	if (process.fd < 0)
		return;
	poll(&process, 1, 1000);
	close(process.fd);
}

static bool has_loss(const char *records, size_t size)
{
	const struct perf_event_header *header;

	for (size_t offset = 0; offset < size; offset += header->size) {
		header = (const void *)(records + offset);
		if (header->type == PERF_RECORD_LOST)
			return true;
	}
	return false;
}

static int compare(struct verification *self)
{
	struct compare_input input = {
		.attr = &self->attr,
		.mirror = self->mirror,
		.mirror_size = self->mirror_size,
		.report = self->opts.out ? perfmirror__compare_print : NULL,
		.context = self->opts.out,
	};
	struct compare_totals totals;
	int err = perfmirror__perf_rings_take(self->rings, &self->perf, &input.perf_size);

	if (err)
		return explain_perf(err);
	if (has_loss(self->perf, input.perf_size) || has_loss(self->mirror, self->mirror_size))
		return fail_with(ENOBUFS, "records were lost, so the two cannot be compared; "
					  "try larger rings");

	input.perf = self->perf;
	err = perfmirror__compare_records(&input, &totals);
	if (err)
		return fail_with_errno(-err, "cannot compare the records");

	self->result.compared = totals.pairs;
	self->result.differences = totals.differences;
	self->result.raced = totals.raced;
	return 0;
}

/* A prototype may have one of these records' numbers, so it is compared without them. */
static int ask_for_optional_records(struct verification *self)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int err = self->opts.prototype ? 0 : perfmirror_module_info(&info);

	self->attr.namespaces = !!(info.features & PERFMIRROR_FEATURE_NAMESPACES);
	self->attr.cgroup = !!(info.features & PERFMIRROR_FEATURE_CGROUP);
	self->attr.ksymbol = !!(info.features & PERFMIRROR_FEATURE_KSYMBOL);
	self->attr.bpf_event = !!(info.features & PERFMIRROR_FEATURE_BPF_EVENT);
	self->attr.text_poke = !!(info.features & PERFMIRROR_FEATURE_TEXT_POKE);
	return err;
}

static int run(struct verification *self)
{
	int err;

	/* The comparison needs switch records to recognise races between the two sides. */
	perfmirror_attr_init(&self->attr, sizeof(self->attr));
	self->attr.enable_on_exec = 1;
	self->attr.mmap_data = 1;
	self->attr.context_switch = 1;
	self->attr.build_id = !!(self->opts.flags & PERFMIRROR_VERIFY_BUILD_ID);

	err = ask_for_optional_records(self);
	if (!err)
		err = watch_both(self);
	if (!err)
		err = perfmirror_command_start(self->command);
	if (!err)
		err = collect(self);
	if (err)
		return err;
	self->result.wait_status = perfmirror_command_wait(self->command);
	if (self->result.wait_status < 0)
		return self->result.wait_status;
	wait_for_last_exit(self);
	return compare(self);
}

int perfmirror_verify(struct perfmirror_command *command, const struct perfmirror_verify_opts *opts,
		      struct perfmirror_verify_result *result)
{
	struct verification self = { .command = command, .drain_timer = -1 };
	int err = copy_opts(&self.opts, opts, perfmirror_verify_opts, flags);

	if (err)
		return err;
	if (self.opts.flags & ~(__u64)PERFMIRROR_VERIFY_BUILD_ID)
		return fail_with(EINVAL, "unknown flags %#llx for a verification", self.opts.flags);

	err = run(&self);
	self.result.size = min_size(result->size, sizeof(self.result));
	memcpy(result, &self.result, self.result.size);

	perfmirror_stream_close(self.stream);
	perfmirror__perf_rings_close(self.rings);
	if (self.drain_timer >= 0)
		close(self.drain_timer);
	if (self.mirror_file)
		fclose(self.mirror_file);
	free(self.mirror);
	free(self.perf);
	return err;
}
