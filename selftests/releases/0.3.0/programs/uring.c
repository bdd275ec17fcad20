// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Prints the forks, names and exits of a command and its children, with liburing
 * and the device's header alone: uring CMD [ARGUMENT]...
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <liburing.h>
#include <linux/perfmirror.h>

/* The layouts are those of perf_event_open(2). */
struct comm_record {
	struct perf_event_header header;
	__u32 pid, tid;
	char comm[];
};

struct task_record {
	struct perf_event_header header;
	__u32 pid, ppid, tid, ptid;
};

struct lost_record {
	struct perf_event_header header;
	__u64 id, lost;
};

static int open_stream(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.enable_on_exec = 1,
		.inherit = 1,
		.comm = 1,
		.task = 1,
	};
	struct perfmirror_config config = { .size = sizeof(config), .attr = (uintptr_t)&attr };
	int stream = open(PERFMIRROR_DEVICE, O_RDONLY | O_CLOEXEC);

	if (stream < 0 || ioctl(stream, PERFMIRROR_IOC_CONFIGURE, &config))
		err(1, PERFMIRROR_DEVICE);
	return stream;
}

/* The child starts the watch on itself, so that the watch is in place before its exec. */
static void start_watched(int stream, char **argv)
{
	struct perfmirror_target self = { .size = sizeof(self), .kind = PERFMIRROR_TARGET_THREAD };
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (child)
		return;
	if (!ioctl(stream, PERFMIRROR_IOC_HOOK, &self))
		execvp(argv[0], argv);
	warn("%s", argv[0]);
	/* A stream that never had a task would not end by itself. */
	ioctl(stream, PERFMIRROR_IOC_STOP, 0);
	_exit(127);
}

static int read_records(struct io_uring *ring, int stream, void *buffer, unsigned int size)
{
	struct io_uring_cqe *cqe;
	int result;

	io_uring_prep_read(io_uring_get_sqe(ring), stream, buffer, size, -1);
	result = io_uring_submit(ring);
	if (result < 0)
		return result;
	do {
		result = io_uring_wait_cqe(ring, &cqe);
	} while (result == -EINTR);
	if (result)
		return result;
	result = cqe->res;
	io_uring_cqe_seen(ring, cqe);
	return result;
}

static void print_record(const void *record)
{
	const struct perf_event_header *header = record;
	const struct comm_record *comm = record;
	const struct task_record *task = record;
	const struct lost_record *lost = record;

	if (header->type == PERF_RECORD_COMM)
		printf("%u is %s\n", comm->tid, comm->comm);
	else if (header->type == PERF_RECORD_FORK)
		printf("%u forks %u\n", task->ptid, task->tid);
	else if (header->type == PERF_RECORD_EXIT)
		printf("%u exits\n", task->tid);
	else if (header->type == PERF_RECORD_LOST)
		printf("%llu records were lost\n", lost->lost);
}

int main(int argc, char **argv)
{
	static _Alignas(__u64) char buffer[PERFMIRROR_MAX_RECORD_SIZE];
	struct io_uring ring;
	int stream, size, status;

	if (argc < 2)
		errx(2, "give a command to run");
	errno = -io_uring_queue_init(1, &ring, 0);
	if (errno)
		err(1, "io_uring");
	stream = open_stream();
	start_watched(stream, argv + 1);

	/* A read gives whole records, and 0 once the last watched task is gone. */
	while ((size = read_records(&ring, stream, buffer, sizeof(buffer))) > 0) {
		for (char *at = buffer; at < buffer + size;
		     at += ((struct perf_event_header *)at)->size)
			print_record(at);
	}
	errno = -size;
	if (errno)
		err(1, "read");
	io_uring_queue_exit(&ring);
	if (wait(&status) < 0)
		err(1, "wait");
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
