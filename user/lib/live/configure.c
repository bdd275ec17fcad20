// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Configures a stream, and explains each refusal with its cause and a remedy. */
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "live/claims.h"
#include "live/device.h"
#include "live/features.h"
#include "live/live_stream.h"
#include "live/prototypes.h"
#include "live/tracefs.h"

#define DEFAULT_LATENCY_MS 100
#define DEFAULT_FREQUENCY  4000

int perfmirror_attr_init(struct perf_event_attr *attr, size_t size)
{
	if (size < offsetofend(struct perf_event_attr, clockid))
		return fail_with(EINVAL, "an attr of %zu bytes is too small to name a clock", size);
	memset(attr, 0, size);
	attr->size = size;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_DUMMY;
	attr->sample_period = 1;
	attr->sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU |
			    PERF_SAMPLE_IDENTIFIER;
	attr->sample_id_all = 1;
	attr->disabled = 1;
	attr->inherit = 1;
	/* Without this, perf report warns that the file has no map of the kernel. */
	attr->exclude_kernel = 1;
	attr->exclude_hv = 1;
	attr->mmap = 1;
	attr->mmap2 = 1;
	attr->comm = 1;
	attr->comm_exec = 1;
	attr->task = 1;
	attr->watermark = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	return 0;
}

int perfmirror_event_attr_init(struct perf_event_attr *attr, size_t size,
			       const struct perf_event_attr *stream_attr)
{
	if (size < offsetofend(struct perf_event_attr, clockid))
		return fail_with(EINVAL, "an attr of %zu bytes is too small to name a clock", size);
	memset(attr, 0, size);
	attr->size = size;
	attr->type = PERF_TYPE_SOFTWARE;
	attr->config = PERF_COUNT_SW_CPU_CLOCK;
	attr->freq = 1;
	attr->sample_freq = DEFAULT_FREQUENCY;
	attr->sample_type = stream_attr->sample_type | PERF_SAMPLE_IP | PERF_SAMPLE_PERIOD;
	attr->sample_id_all = stream_attr->sample_id_all;
	attr->exclude_guest = 1;
	attr->use_clockid = stream_attr->use_clockid;
	attr->clockid = stream_attr->clockid;
	return 0;
}

/* An ioctl that is retried after EINTR. It leaves errno alone, so a signal handler may call it. */
int perfmirror__device_ioctl(const struct perfmirror_stream *stream, unsigned long request,
			     unsigned long argument)
{
	const int saved_errno = errno;
	const int err = TEMP_FAILURE_RETRY(ioctl(stream->fd, request, argument)) ? -errno : 0;

	errno = saved_errno;
	return err;
}

static void adapt_attr(struct perf_event_attr *attr, const struct perf_event_attr *of_stream)
{
	const long limit = perfmirror__read_sysctl("/proc/sys/kernel/perf_event_max_sample_rate");

	/* The kernel would throttle a faster counter, and the samples would not add up to the time. */
	if (attr->freq && limit > 0 && attr->sample_freq <= PERFMIRROR_MAX_SAMPLE_FREQ)
		attr->sample_freq = min_u64(attr->sample_freq, limit);
	/* The module needs no such bit, and it makes perf take an id's value for one thread's. */
	if (attr->sample_type & PERF_SAMPLE_READ && attr->inherit && of_stream->inherit) {
		attr->inherit = 0;
		attr->inherit_thread = 0;
	}
}

static int explain_refusal(int err, const struct perfmirror_refusal *refusal,
			   const struct perfmirror_stream_opts *opts)
{
	const char *space = refusal->field[0] ? " " : "";
	const struct perfmirror_event *event;
	const char *name;

	if (!refusal->event || refusal->event > opts->nr_events) {
		if (!refusal->field[0] && refusal->event &&
		    !perfmirror__read_sysctl("/proc/sys/kernel/ftrace_enabled"))
			return fail_with(err,
					 "the module needs ftrace, but kernel.ftrace_enabled is 0; "
					 "as root, run 'sysctl kernel.ftrace_enabled=1'");
		return fail_with(err, "the module refuses the stream's %s: %s%s%s",
				 refusal->event ? "settings" : "attr", refusal->field, space,
				 refusal->message);
	}

	event = opts->events[refusal->event - 1];
	name = event->name ?: "unnamed";
	if (!is_software(event->attr) &&
	    (err == ENOENT || (err == EOPNOTSUPP && !refusal->field[0])))
		return fail_with(
			err,
			"this machine has no hardware counter (PMU) for event %u (%s), as is "
			"usual in a virtual one; sample cpu-clock instead",
			refusal->event, name);
	if (!refusal->field[0] && err != ENOSPC)
		return fail_with_errno(err, "the module refuses event %u (%s): %s", refusal->event,
				       name, refusal->message);
	return fail_with(err, "the module refuses event %u (%s): %s%s%s", refusal->event, name,
			 refusal->field, space, refusal->message);
}

static int send_config(struct perfmirror_stream *stream, const struct perfmirror_stream_opts *opts,
		       struct perfmirror_refusal *refusal)
{
	struct perfmirror_config_event events[PERFMIRROR_MAX_EVENTS];
	const struct perfmirror_config config = {
		.size = sizeof(config),
		.max_latency_ms = opts->max_latency_ms ? opts->max_latency_ms : DEFAULT_LATENCY_MS,
		.flags = opts->flags,
		.attr = (uintptr_t)opts->attr,
		.ring_size = opts->ring_size,
		.id_base = opts->id_base,
		.time_offset = opts->time_offset,
		.events = opts->nr_events ? (uintptr_t)events : 0,
		.nr_events = opts->nr_events,
		.refusal = (uintptr_t)refusal,
		.cpus = (uintptr_t)opts->cpus,
		.cpus_size = opts->cpus_size,
	};

	for (size_t i = 0; i < opts->nr_events; i++) {
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list has no gap. */
		events[i].attr = (uintptr_t)opts->events[i]->attr;
		events[i].flags = opts->events[i]->flags;
	}
	return perfmirror__device_ioctl(stream, PERFMIRROR_IOC_CONFIGURE, (uintptr_t)&config);
}

static int configure(struct perfmirror_stream *stream, const struct perfmirror_stream_opts *opts)
{
	struct perfmirror_refusal refusal = { .size = sizeof(refusal) };
	const int err = -send_config(stream, opts, &refusal);

	if (err == ERANGE && opts->ring_size > stream->info.max_ring_size)
		return fail_with(err,
				 "a ring of %llu KiB for each CPU is above this machine's limit "
				 "of %llu KiB; choose a smaller one",
				 opts->ring_size >> 10, stream->info.max_ring_size >> 10);
	if (err == EPERM && !strcmp(refusal.field, "ring_size"))
		return fail_with(err,
				 "you may not lock that much memory: each CPU's ring %s; "
				 "choose a smaller ring, end another recording, raise 'ulimit -l' "
				 "or kernel.perf_event_mlock_kb, or run with CAP_IPC_LOCK",
				 refusal.message);
	if (refusal.message[0])
		return explain_refusal(err, &refusal, opts);

	switch (err) {
	case 0:
		return 0;
	case ENOMEM:
		return fail_with(err,
				 "there is not enough memory for a ring on each of %ld CPUs; "
				 "choose a smaller ring, or raise the cgroup's limit",
				 sysconf(_SC_NPROCESSORS_ONLN));
	case EACCES:
	case EPERM:
		return perfmirror__explain_open(err);
	default:
		return fail_with_errno(err, "cannot configure the stream");
	}
}

static int list_ids(const struct perfmirror_stream *stream, struct perfmirror_id *ids, __u32 *count)
{
	struct perfmirror_ids query = { .size = sizeof(query),
					.nr = *count,
					.ids = (uintptr_t)ids };
	const int err = perfmirror__device_ioctl(stream, PERFMIRROR_IOC_IDS, (uintptr_t)&query);

	*count = query.nr;
	return err ? fail_with_errno(-err, "cannot list the stream's ids") : 0;
}

/* Adds @given as the stream's next event, with those of the @listed ids that belong to it. */
static int add_event(struct perfmirror_stream *stream, const struct perfmirror_event *given,
		     const struct perfmirror_id *listed, __u32 nr_listed)
{
	const size_t index = stream->events.count;
	__u64 *ids = calloc(nr_listed + 1, sizeof(*ids));
	struct perfmirror_event *event;
	size_t count = 0;
	int err;

	if (!ids)
		return fail_no_memory();
	for (__u32 i = 0; i < nr_listed; i++) {
		if (listed[i].event == index)
			ids[count++] = listed[i].id;
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): as in send_config(). */
	err = perfmirror__events_add(&stream->events, given->attr, attr_size_of(given->attr), ids,
				     count);
	free(ids);
	if (err)
		return err;

	event = perfmirror__events_at(&stream->events, index);
	if (given->name)
		perfmirror__event_set_name(event, given->name, MAX_EVENT_NAME);
	event->flags = given->flags;
	*attr_flags_of(stream->events.entries[index]->attr) |= index ? stream->raw_flags.sampling :
								       stream->raw_flags.tracking;
	return 0;
}

static int add_events(struct perfmirror_stream *stream, const struct perfmirror_stream_opts *opts)
{
	const struct perfmirror_event dummy = {
		.attr = opts->attr,
		.name = opts->attr->exclude_kernel ? "dummy:u" : "dummy",
	};
	struct perfmirror_id *listed;
	__u32 count = 0;
	int err;

	err = list_ids(stream, NULL, &count);
	if (err)
		return err;
	listed = calloc(count + 1, sizeof(*listed));
	err = listed ? list_ids(stream, listed, &count) : fail_no_memory();
	for (size_t i = 0; i <= opts->nr_events && !err; i++)
		err = add_event(stream, i ? opts->events[i - 1] : &dummy, listed, count);
	free(listed);
	return err;
}

/* Sets the stream's descriptor, info and events. The caller cleans up after a failure. */
int perfmirror__stream_configure(struct perfmirror_stream *stream,
				 const struct perfmirror_stream_opts *given)
{
	struct own_opts *own;
	int err;

	stream->info.size = sizeof(stream->info);
	stream->fd = perfmirror__device_open(&stream->info);
	if (stream->fd < 0)
		return stream->fd;

	err = perfmirror__own_opts_make(given, &own);
	for (size_t i = 1; i <= given->nr_events && !err; i++) {
		if (own->attrs[i])
			adapt_attr(own->attrs[i], given->attr);
	}
	if (!err)
		err = perfmirror__check_support(&stream->info, given);
	if (!err)
		err = configure(stream, &own->opts);
	if (!err)
		err = perfmirror__enable_prototypes(stream, own->prototypes);
	if (!err)
		err = add_events(stream, &own->opts);
	if (!err)
		err = perfmirror__read_tracefs(&stream->events);
	free(own);
	return err;
}
