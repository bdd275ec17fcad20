// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Runs one command under real perf and the mirror, and compares what they wrote. */
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "live/prototypes.h"
#include "verify/patch.h"
#include "verify/perf_rings.h"
#include "verify/samples.h"

#define DRAIN_PERIOD_NS	  10000000
#define DEFAULT_RING_SIZE (4 << 20)

struct verification {
	struct perfmirror_verify_opts opts;
	struct patch_attrs attrs;
	struct perfmirror_command *command;
	struct perfmirror_stream *stream;
	/* Those of samples are NULL unless a prototype claims something of them. */
	struct perf_rings *rings, *perf_samples, *module_samples;
	int drain_timer;
	FILE *mirror_file;
	char *mirror;
	size_t mirror_size;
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

static int open_perf(struct verification *self, struct perf_rings **rings,
		     const struct perf_event_attr *attr, size_t ring_size)
{
	const int err = perfmirror__perf_rings_open(rings, attr,
						    perfmirror_command_pid(self->command),
						    PERF_FLAG_FD_CLOEXEC, ring_size);

	if ((err == -EINVAL || err == -E2BIG) && self->attrs.asked_for[0])
		return fail_with(EOPNOTSUPP,
				 "this kernel's perf does not know %s, which %s claims; "
				 "boot a kernel that has the patch",
				 self->attrs.asked_for, self->opts.prototype);
	return err ? explain_perf(err) : 0;
}

static int open_samples(struct verification *self, size_t ring_size)
{
	const struct perf_event_attr *attr = &self->attrs.samples.attr;
	int err = open_perf(self, &self->perf_samples, attr, ring_size);

	if (err)
		return err;
	err = perfmirror__module_rings_open(&self->module_samples, attr,
					    perfmirror_command_pid(self->command), ring_size);
	return err ? fail_with_errno(-err, "cannot take samples on the module") : 0;
}

/* Both sides count against one limit, and each ring costs a page more than its size. */
static size_t default_ring_size(unsigned int nr_sets)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const size_t page = sysconf(_SC_PAGESIZE);

	/* Opening the stream will fail too, and give the cause. */
	if (perfmirror_module_info(&info) || info.lockable_ring_size / 2 / nr_sets < page)
		return page;
	return min_size(info.lockable_ring_size / 2 / nr_sets, DEFAULT_RING_SIZE);
}

static int watch_both(struct verification *self)
{
	const struct itimerspec period = { { 0, DRAIN_PERIOD_NS }, { 0, DRAIN_PERIOD_NS } };
	const char *const prototypes[] = { self->attrs.raw_type, NULL };
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &self->attrs.side_band.attr,
		.ring_size = self->opts.ring_size ?:
				     default_ring_size(self->attrs.has_samples ? 4 : 2),
		.prototypes = prototypes,
	};
	const pid_t pid = perfmirror_command_pid(self->command);
	int err;

	err = perfmirror_stream_open(&opts, &self->stream);
	if (!err)
		err = perfmirror_stream_hook_process(self->stream, pid);
	if (err < 0)
		return err;
	err = open_perf(self, &self->rings, perfmirror_stream_event(self->stream, 0)->attr,
			opts.ring_size);
	if (!err && self->attrs.has_samples)
		err = open_samples(self, opts.ring_size);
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
	if (!err && self->attrs.has_samples)
		err = perfmirror__perf_rings_drain(self->perf_samples);
	if (!err && self->attrs.has_samples)
		err = perfmirror__perf_rings_drain(self->module_samples);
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

static int compare_sides(const struct verification *self, struct compare_input input,
			 __typeof__(perfmirror__compare_records) *compare,
			 struct compare_totals *totals)
{
	int err;

	if (has_loss(input.perf, input.perf_size) || has_loss(input.mirror, input.mirror_size))
		return fail_with(ENOBUFS, "records were lost, so the two cannot be compared; "
					  "try larger rings");
	input.attr = &self->attrs.side_band.attr;
	input.report = self->opts.out ? perfmirror__compare_print : NULL;
	input.context = self->opts.out;
	err = compare(&input, totals);
	return err ? fail_with_errno(-err, "cannot compare the records") : 0;
}

static int compare_samples(struct verification *self, struct compare_totals *totals)
{
	struct compare_input input = {};
	void *perf = NULL, *module = NULL;
	const size_t before = totals->pairs;
	int err = perfmirror__perf_rings_take(self->perf_samples, &perf, &input.perf_size);

	if (!err)
		err = perfmirror__perf_rings_take(self->module_samples, &module,
						  &input.mirror_size);
	input.perf = perf;
	input.mirror = module;
	err = err ? explain_perf(err) :
		    compare_sides(self, input, perfmirror__compare_samples, totals);
	self->result.prototype_records += totals->pairs - before;
	free(perf);
	free(module);
	return err;
}

static int compare(struct verification *self)
{
	struct compare_input input = { .mirror = self->mirror, .mirror_size = self->mirror_size };
	struct perfmirror_proto_stats stats;
	struct compare_totals totals;
	void *perf;
	int err = perfmirror__perf_rings_take(self->rings, &perf, &input.perf_size);

	if (err)
		return explain_perf(err);
	input.perf = perf;
	err = compare_sides(self, input, perfmirror__compare_records, &totals);
	free(perf);
	if (!err && self->attrs.has_samples)
		err = compare_samples(self, &totals);
	if (err)
		return err;

	for (size_t i = 0; perfmirror__stream_next_type(self->stream, &i, &stats);)
		self->result.prototype_records += stats.records;
	self->result.compared = totals.pairs;
	self->result.differences = totals.differences;
	self->result.raced = totals.raced;
	return 0;
}

static int ask_for_optional_records(struct perf_event_attr *attr)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int err = perfmirror_module_info(&info);

	attr->namespaces = !!(info.features & PERFMIRROR_FEATURE_NAMESPACES);
	attr->cgroup = !!(info.features & PERFMIRROR_FEATURE_CGROUP);
	attr->ksymbol = !!(info.features & PERFMIRROR_FEATURE_KSYMBOL);
	attr->bpf_event = !!(info.features & PERFMIRROR_FEATURE_BPF_EVENT);
	attr->text_poke = !!(info.features & PERFMIRROR_FEATURE_TEXT_POKE);
	return err;
}

static int run(struct verification *self)
{
	struct perf_event_attr *attr = &self->attrs.side_band.attr;
	int err;

	/* The comparison needs switch records to recognise races between the two sides. */
	perfmirror_attr_init(attr, sizeof(*attr));
	attr->enable_on_exec = 1;
	attr->mmap_data = 1;
	attr->context_switch = 1;
	attr->build_id = !!(self->opts.flags & PERFMIRROR_VERIFY_BUILD_ID);

	/* A prototype may have the number of an optional record. */
	if (self->opts.prototype)
		err = perfmirror__ask_for_patch(&self->attrs, self->opts.prototype);
	else
		err = ask_for_optional_records(attr);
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
	perfmirror__perf_rings_close(self.perf_samples);
	perfmirror__perf_rings_close(self.module_samples);
	if (self.drain_timer >= 0)
		close(self.drain_timer);
	if (self.mirror_file)
		fclose(self.mirror_file);
	free(self.mirror);
	return err;
}
