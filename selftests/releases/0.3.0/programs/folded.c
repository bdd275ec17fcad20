// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * A small profiler: folded CMD [ARGUMENT]...
 *
 * It takes its samples with its own perf_event_open(), and asks a history of the mappings
 * which file was at each address at that time. It prints a folded stack for each sample,
 * which flamegraph.pl adds up. A frame is FILE+OFFSET[BUILD ID], ready for a symbolizer.
 */
#include <err.h>
#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <perfmirror/perfmirror.h>

#define RING_SIZE (256 << 10)
#define MAX_CPUS  4096
#define PERIOD_MS 100

struct sample {
	struct perf_event_header header;
	__u32 pid, tid;
	__u64 time, depth, addresses[UINT16_MAX / sizeof(__u64)];
};

static struct perf_event_mmap_page *rings[MAX_CPUS];
static struct perfmirror_history *history;
static int nr_rings;

static int check(int result)
{
	if (result < 0)
		errx(1, "%s", perfmirror_last_error());
	return result;
}

static void open_rings(const struct perf_event_attr *stream_attr, pid_t pid)
{
	struct perf_event_attr attr;

	check(perfmirror_event_attr_init(&attr, sizeof(attr), stream_attr));
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN;
	attr.sample_freq = 499;
	attr.disabled = attr.enable_on_exec = attr.inherit = attr.exclude_kernel = 1;
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && cpu < MAX_CPUS; cpu++) {
		const int fd = syscall(SYS_perf_event_open, &attr, pid, cpu, -1, 0);

		rings[nr_rings] = fd < 0 ? MAP_FAILED :
					   mmap(NULL, getpagesize() + RING_SIZE,
						PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (rings[nr_rings++] == MAP_FAILED)
			err(1, "cannot sample CPU %d", cpu);
	}
}

static void print_frame(struct perfmirror_address_space *space, __u64 address)
{
	const struct perfmirror_mapping *map =
		space ? perfmirror_address_space_find(space, address) : NULL;
	const struct perfmirror_build_id *id;
	char *path;

	if (!map || map->start > address) {
		fputs("[unknown]", stdout);
		return;
	}
	check(perfmirror_escape(map->record->filename, PERFMIRROR_FORMAT_TEXT, &path));
	for (const char *c = strrchr(path, '/') ? strrchr(path, '/') + 1 : path; *c; c++)
		putchar(*c == ';' || *c == ' ' ? '_' : *c);
	free(path);
	printf("+0x%llx", map->offset + address - map->start);
	id = map->record->file_build_id;
	for (unsigned int i = 0; id && i < id->size; i++)
		printf("%s%02x%s", i ? "" : "[", id->bytes[i], i + 1 < id->size ? "" : "]");
}

static void print_sample(const struct sample *sample)
{
	/* The first address is only the mark PERF_CONTEXT_USER. */
	for (__u64 i = sample->depth; i-- > 1;) {
		print_frame(perfmirror_history_at(history, sample->pid, sample->time),
			    sample->addresses[i]);
		fputs(i > 1 ? ";" : " 1\n", stdout);
	}
}

static void read_samples(struct perf_event_mmap_page *ring, __u64 head)
{
	const char *data = (char *)ring + ring->data_offset;
	static struct sample sample;
	__u64 tail;

	for (tail = ring->data_tail; tail < head; tail += sample.header.size) {
		for (size_t i = 0; i < sizeof(sample.header) || i < sample.header.size; i += 8)
			memcpy((char *)&sample + i, data + (tail + i) % RING_SIZE, 8);
		if (sample.header.type == PERF_RECORD_SAMPLE)
			print_sample(&sample);
		else if (sample.header.type == PERF_RECORD_LOST)
			warnx("some samples were lost");
	}
	/* Pairs with the kernel's read of the tail, before it writes there again. */
	__atomic_store_n(&ring->data_tail, tail, __ATOMIC_RELEASE);
}

/* A mapping's record is made before any sample in it, so note the rings' heads first. */
static int catch_up(struct perfmirror_stream *stream)
{
	const struct perfmirror_record *record;
	static __u64 heads[MAX_CPUS], latest;
	const __u64 before = latest;
	int step;

	/* Pairs with the kernel's write of the head, after the samples. */
	for (int i = 0; i < nr_rings; i++)
		heads[i] = __atomic_load_n(&rings[i]->data_head, __ATOMIC_ACQUIRE);
	while ((step = check(perfmirror_stream_next(stream, &record))) == PERFMIRROR_STEP_RECORD) {
		check(perfmirror_history_feed(history, record));
		latest = record->time;
	}
	for (int i = 0; i < nr_rings; i++)
		read_samples(rings[i],
			     step == PERFMIRROR_STEP_END ?
				     __atomic_load_n(&rings[i]->data_head, __ATOMIC_ACQUIRE) :
				     heads[i]);
	perfmirror_history_forget(history, before);
	return step;
}

int main(int argc, char **argv)
{
	struct perf_event_attr attr;
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &attr,
		.flags = PERFMIRROR_F_BUILD_ID | PERFMIRROR_F_HEAL | PERFMIRROR_F_NOTICES,
		.io = PERFMIRROR_IO_NONBLOCK,
	};
	struct pollfd ready = { .events = POLLIN };
	struct perfmirror_command *command;
	struct perfmirror_stream *stream;

	if (argc < 2)
		errx(2, "give a command to run");
	check(perfmirror_attr_init(&attr, sizeof(attr)));
	attr.enable_on_exec = 1;
	check(perfmirror_command_prepare(argv + 1, PERFMIRROR_COMMAND_STDOUT_TO_STDERR, &command));
	check(perfmirror_stream_open(&opts, &stream));
	check(perfmirror_history_open(opts.flags, &history));
	check(perfmirror_stream_hook_process(stream, perfmirror_command_pid(command)));
	open_rings(&attr, perfmirror_command_pid(command));
	check(perfmirror_command_start(command));

	ready.fd = check(perfmirror_stream_fd(stream));
	while (catch_up(stream) != PERFMIRROR_STEP_END)
		poll(&ready, 1, PERIOD_MS);
	return check(perfmirror_command_wait(command)) != 0;
}
