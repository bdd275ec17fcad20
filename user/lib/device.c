// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opening and configuring the device, with the cause and the remedy of each refusal. */
#include <fcntl.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "live_stream.h"

/* The oldest ABI that has all that this library needs. */
#define MIN_ABI_VERSION	   1
#define DEFAULT_LATENCY_MS 100

int perfmirror_attr_init(struct perf_event_attr *attr, size_t size)
{
	if (size < offsetofend(struct perf_event_attr, clockid))
		return pmi_fail(EINVAL, "an attr of %zu bytes is too small to name a clock", size);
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

/* Safe in a signal handler. */
int pmi_device_command(const struct perfmirror_stream *stream, unsigned long request,
		       unsigned long argument)
{
	const int saved_errno = errno;
	int err;

	do {
		err = ioctl(stream->fd, request, argument) ? -errno : 0;
	} while (err == -EINTR);
	errno = saved_errno;
	return err;
}

static int explain_open(int err)
{
	switch (err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (!access("/sys/module/perfmirror", F_OK))
			return pmi_fail(err, "the module is loaded, but " PERFMIRROR_DEVICE
					     " is missing; in a container, pass the device in");
		return pmi_fail(err, "the perfmirror module is not loaded; as root, run "
				     "'modprobe perfmirror' or 'insmod perfmirror.ko'");
	case EACCES:
		return pmi_fail(err, "no permission to use " PERFMIRROR_DEVICE
				     "; run as root, or with CAP_PERFMON and access to the device, "
				     "outside any user namespace");
	case EPERM:
		return pmi_fail(err, "the use of " PERFMIRROR_DEVICE " is forbidden, by kernel "
				     "lockdown (see /sys/kernel/security/lockdown) or by a "
				     "container's device rules");
	case EUSERS:
		return pmi_fail(err, "the module's limit on open streams is reached; "
				     "end another recording first");
	default:
		return pmi_fail_errno(err, "cannot open " PERFMIRROR_DEVICE);
	}
}

static int require(const struct perfmirror_info *info, __u64 features, const char *what)
{
	if (!(features & ~info->features))
		return 0;
	return pmi_fail(EOPNOTSUPP,
			"the loaded module does not support %s; "
			"do without, or load one that is newer or built for this kernel",
			what);
}

static int check_support(const struct perfmirror_info *info,
			 const struct perfmirror_stream_opts *opts)
{
	const struct {
		__u64 features;
		const char *what;
	} needs[] = {
		{ opts->flags & PERFMIRROR_F_ITRACE_START, "ITRACE_START" },
		{ opts->flags & PERFMIRROR_F_NOTICES, "notices" },
		{ opts->flags & PERFMIRROR_F_SNAPSHOT, "snapshots" },
		{ opts->flags & PERFMIRROR_F_HEAL, "healing" },
		{ opts->flags, "one of the stream's flags" },
		{ opts->attr->build_id ? PERFMIRROR_FEATURE_BUILD_ID : 0, "build ids" },
		{ opts->attr->context_switch ? PERFMIRROR_FEATURE_SWITCH : 0, "context switches" },
	};
	int err = 0;

	if (info->abi_version < MIN_ABI_VERSION)
		return pmi_fail(EPROTO,
				"the module's ABI is too old: version %u, where %u is needed; "
				"load the module that came with libperfmirror " PERFMIRROR_VERSION,
				info->abi_version, MIN_ABI_VERSION);
	for (size_t i = 0; i < ARRAY_SIZE(needs) && !err; i++)
		err = require(info, needs[i].features, needs[i].what);
	return err;
}

static int configure(struct perfmirror_stream *stream, const struct perfmirror_stream_opts *opts)
{
	const struct perfmirror_config config = {
		.size = sizeof(config),
		.max_latency_ms = opts->max_latency_ms ? opts->max_latency_ms : DEFAULT_LATENCY_MS,
		.flags = opts->flags,
		.attr = (uintptr_t)opts->attr,
		.ring_size = opts->ring_size,
		.id_base = opts->id_base,
		.time_offset = opts->time_offset,
	};
	const int err = -pmi_device_command(stream, PERFMIRROR_IOC_CONFIGURE, (uintptr_t)&config);

	switch (err) {
	case 0:
		return 0;
	case ERANGE:
		return pmi_fail(err,
				"a ring of %llu KiB for each CPU is above this machine's limit "
				"of %llu KiB; choose a smaller one",
				opts->ring_size >> 10, stream->info.max_ring_size >> 10);
	case ENOMEM:
		return pmi_fail(err,
				"there is not enough memory for a ring on each of %u CPUs; "
				"choose a smaller ring, or raise the cgroup's limit",
				stream->info.nr_cpus);
	case EOPNOTSUPP:
		return pmi_fail(err, "the attr asks for something that the module does not do");
	case EINVAL:
		return pmi_fail(err, "the module refuses the settings; "
				     "check the ring size, the watermark and the clock");
	case EACCES:
	case EPERM:
		return explain_open(err);
	default:
		return pmi_fail_errno(err, "cannot configure the stream");
	}
}

static int list_ids(const struct perfmirror_stream *stream, struct perfmirror_id *ids, __u32 *count)
{
	struct perfmirror_ids query = { .size = sizeof(query),
					.nr = *count,
					.ids = (uintptr_t)ids };
	const int err = pmi_device_command(stream, PERFMIRROR_IOC_IDS, (uintptr_t)&query);

	*count = query.nr;
	return err ? pmi_fail_errno(-err, "cannot list the stream's ids") : 0;
}

static int add_event(struct perfmirror_stream *stream, const struct perf_event_attr *attr)
{
	const char *name = attr->exclude_kernel ? "dummy:u" : "dummy";
	struct perfmirror_id *listed;
	__u32 count = 0;
	__u64 *ids;
	int err;

	err = list_ids(stream, NULL, &count);
	if (err)
		return err;
	listed = calloc(count + 1, sizeof(*listed));
	ids = calloc(count + 1, sizeof(*ids));
	err = listed && ids ? list_ids(stream, listed, &count) : pmi_no_memory();
	if (!err) {
		for (__u32 i = 0; i < count; i++)
			ids[i] = listed[i].id;
		err = pmi_events_add(&stream->events, attr, pmi_attr_size(attr), ids, count);
	}
	if (!err)
		pmi_events_set_name(&stream->events, pmi_events_at(&stream->events, 0), name,
				    strlen(name));
	free(listed);
	free(ids);
	return err;
}

/* Sets the stream's descriptor, info and events. The caller cleans up after a failure. */
int pmi_device_open(struct perfmirror_stream *stream, const struct perfmirror_stream_opts *opts)
{
	int err;

	stream->fd = open(PERFMIRROR_DEVICE, O_RDONLY | O_CLOEXEC);
	if (stream->fd < 0)
		return explain_open(errno);
	stream->info.size = sizeof(stream->info);
	err = pmi_device_command(stream, PERFMIRROR_IOC_INFO, (uintptr_t)&stream->info);
	if (err)
		return pmi_fail_errno(-err, PERFMIRROR_DEVICE
				      " is not the module's device, or its "
				      "ABI is too old; load the module that came with "
				      "libperfmirror " PERFMIRROR_VERSION);
	err = check_support(&stream->info, opts);
	if (!err)
		err = configure(stream, opts);
	return err ? err : add_event(stream, opts->attr);
}
