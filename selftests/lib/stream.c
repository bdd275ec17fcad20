// SPDX-License-Identifier: GPL-2.0-only
#include "stream.h"

#include "system.h"

int try_configure(int fd, struct perf_event_attr attr, struct perfmirror_config config)
{
	config.attr = (uintptr_t)&attr;
	return errno_of(ioctl(fd, PERFMIRROR_IOC_CONFIGURE, &config));
}

int try_target(int fd, unsigned long request, __u32 kind, __u32 flags, int id)
{
	struct perfmirror_target target = { sizeof(target), kind, flags, id };

	return errno_of(ioctl(fd, request, &target));
}

int try_hook(int fd, __u32 kind, int id)
{
	return try_target(fd, PERFMIRROR_IOC_HOOK, kind, 0, id);
}

int try_unhook(int fd, __u32 kind, int id)
{
	return try_target(fd, PERFMIRROR_IOC_UNHOOK, kind, 0, id);
}

int device_open(void)
{
	return must(open(PERFMIRROR_DEVICE, O_RDONLY | O_NONBLOCK | O_CLOEXEC));
}

struct perfmirror_info device_info(void)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	int fd = device_open();

	must(ioctl(fd, PERFMIRROR_IOC_INFO, &info));
	close(fd);
	return info;
}

struct stream stream_open(struct perf_event_attr attr, struct perfmirror_config config)
{
	struct stream stream = { .fd = device_open(), .log.attr = attr };
	int err = try_configure(stream.fd, attr, config);

	if (err)
		die("CONFIGURE: %s", strerror(err));
	return stream;
}

struct stream stream_watch(pid_t tid, struct perf_event_attr attr, struct perfmirror_config config)
{
	struct stream stream = stream_open(attr, config);

	stream_hook(&stream, PERFMIRROR_TARGET_THREAD, tid);
	return stream;
}

struct stream stream_attach(__u32 kind, int id, struct perf_event_attr attr,
			    struct perfmirror_config config)
{
	struct stream stream;

	attr.disabled = 1;
	config.flags |= PERFMIRROR_F_NOTICES | PERFMIRROR_F_SNAPSHOT;
	stream = stream_open(attr, config);
	stream_hook(&stream, kind, id);
	stream_ioctl(&stream, PERFMIRROR_IOC_ENABLE, 0);
	return stream;
}

void stream_hook(struct stream *stream, __u32 kind, int id)
{
	int err = try_hook(stream->fd, kind, id);

	if (err)
		die("HOOK of kind %u, id %d: %s", kind, id, strerror(err));
}

void stream_ioctl(struct stream *stream, unsigned long request, unsigned long arg)
{
	if (ioctl(stream->fd, request, arg))
		die("ioctl %#lx: %m", request);
}

struct perfmirror_stats stream_stats(struct stream *stream)
{
	struct perfmirror_stats stats = { .size = sizeof(stats) };

	must(ioctl(stream->fd, PERFMIRROR_IOC_STATS, &stats));
	return stats;
}

__u64 stream_id(struct stream *stream, __u32 cpu)
{
	struct perfmirror_id ids[256] = {};
	struct perfmirror_ids request = { sizeof(request), 256, (uintptr_t)ids };

	must(ioctl(stream->fd, PERFMIRROR_IOC_IDS, &request));
	for (__u32 i = 0; i < request.nr && i < 256; i++)
		if (ids[i].cpu == cpu)
			return ids[i].id;
	die("no id for CPU %u", cpu);
}

int stream_poll(struct stream *stream, int timeout_ms)
{
	struct pollfd request = { .fd = stream->fd, .events = POLLIN };

	must(poll(&request, 1, timeout_ms));
	return request.revents;
}

ssize_t stream_read(struct stream *stream, size_t size)
{
	__u64 buffer[PERFMIRROR_MAX_RECORD_SIZE / 8];
	ssize_t got;

	require(size <= sizeof(buffer));
	got = read(stream->fd, buffer, size);
	if (got < 0)
		return -errno;
	log_append(&stream->log, buffer, got);
	return got;
}

ssize_t stream_read_next(struct stream *stream, size_t size)
{
	ssize_t got;

	while ((got = stream_read(stream, size)) == -EAGAIN)
		if (!stream_poll(stream, PATIENCE_SECONDS * 1000))
			die("the stream does not become ready");
	if (got < 0)
		die("read: %s", strerror(-got));
	return got;
}

void stream_drain(struct stream *stream)
{
	ssize_t got;

	do
		got = stream_read(stream, PERFMIRROR_MAX_RECORD_SIZE);
	while (got > 0);
	if (got && got != -EAGAIN)
		die("read: %s", strerror(-got));
}

void stream_read_snapshot(struct stream *stream, size_t from)
{
	for (;; from++) {
		if (from == stream->log.nr && !stream_read_next(stream, PERFMIRROR_MAX_RECORD_SIZE))
			die("the stream ended before the snapshot did");
		if (is_snapshot_end(&stream->log.at[from]))
			return;
	}
}

static void check_accounts(struct stream *stream)
{
	struct perfmirror_stats stats = stream_stats(stream);
	__u64 lost = 0;

	for (int type = 0; type < PERFMIRROR_STATS_TYPES; type++) {
		if (stats.delivered[type] != stream->log.seen[type] ||
		    stats.delivered[type] + stats.lost[type] != stats.produced[type])
			die("type %d: %llu read, %llu delivered, %llu lost, %llu produced", type,
			    stream->log.seen[type], stats.delivered[type], stats.lost[type],
			    stats.produced[type]);
		lost += stats.lost[type];
	}
	if (lost != stream->log.lost)
		die("%llu lost, but LOST records tell of %llu", lost, stream->log.lost);
}

void stream_read_to_end(struct stream *stream)
{
	while (stream_read_next(stream, PERFMIRROR_MAX_RECORD_SIZE))
		;
	check_accounts(stream);
}

void stream_finish(struct stream *stream)
{
	stream_ioctl(stream, PERFMIRROR_IOC_STOP, 0);
	stream_read_to_end(stream);
}

void stream_close(struct stream *stream)
{
	must(close(stream->fd));
	log_clear(&stream->log);
}
