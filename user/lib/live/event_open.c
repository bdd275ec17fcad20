// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perf_event_open(): has the kernel make a bare counter, and the module an event of that. */
#include <fcntl.h>
#include <linux/openat2.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "live/device.h"
#include "live/event_open.h"

#define WAIT_US	  100000
#define MAX_WAITS 100

#define fail_call() fail_with_errno(errno, "perf_event_open")

/* Returns a descriptor. The kernel checks all the arguments here. */
static int open_counter(int device, const struct open_call *call)
{
	__u64 attr[128];
	const struct perfmirror_counter_attr request = {
		.size = sizeof(request),
		.room = sizeof(attr),
		.attr = (uintptr_t)call->attr,
		.counter_attr = (uintptr_t)attr,
	};
	int leader = -1, counter;

	if (ioctl(device, PERFMIRROR_IOC_COUNTER_ATTR, &request))
		return fail_call();
	if (call->group_fd != -1) {
		leader = ioctl(device, PERFMIRROR_IOC_EVENT_COUNTER, call->group_fd);
		if (leader < 0 && errno != EBADF)
			return fail_call();
	}

	counter = syscall(SYS_perf_event_open, attr, call->pid,
			  FOR_THE_KERNEL << 32 | (__u32)call->cpu,
			  leader < 0 ? call->group_fd : leader,
			  (call->flags & ~PERF_FLAG_FD_OUTPUT) | PERF_FLAG_FD_CLOEXEC);
	if (counter < 0)
		counter = fail_call();
	if (leader >= 0)
		close(leader);
	return counter;
}

/* Returns how many names the environment gives. @names is zeroed. */
static int get_prototypes(char names[PERFMIRROR_MAX_PROTOTYPES][PERFMIRROR_NAME_SIZE])
{
	const char *next = secure_getenv(PROTO_VARIABLE);
	int count = 0;

	while (next && *(next += strspn(next, ", "))) {
		const size_t length = strcspn(next, ", ");

		if (length >= PERFMIRROR_NAME_SIZE || count == PERFMIRROR_MAX_PROTOTYPES)
			return fail_with(EINVAL,
					 PROTO_VARIABLE " has too many names, or too long a one");
		memcpy(names[count++], next, length);
		next += length;
	}
	return count;
}

/* Returns a descriptor. */
static int open_event(int device, int counter, const struct perf_event_attr *attr)
{
	char names[PERFMIRROR_MAX_PROTOTYPES][PERFMIRROR_NAME_SIZE] = {};
	struct perfmirror_refusal refusal = { .size = sizeof(refusal) };
	const int nr_names = get_prototypes(names);
	const struct perfmirror_event_open request = {
		.size = sizeof(request),
		.attr = (uintptr_t)attr,
		.counter_fd = counter,
		.nr_prototypes = nr_names,
		.prototypes = (uintptr_t)names,
		.refusal = (uintptr_t)&refusal,
	};
	int event;

	if (nr_names < 0)
		return nr_names;
	event = ioctl(device, PERFMIRROR_IOC_EVENT_OPEN, &request);
	if (event >= 0)
		return event;
	if (!refusal.message[0])
		return fail_with_errno(errno, "the module refuses an event");
	return fail_with(errno, "the module refuses an event: %s%s%s", refusal.field,
			 refusal.field[0] ? " " : "", refusal.message);
}

/* The device has the lowest number that was free, so the event takes its place. */
static int finish_event(int device, int event, const struct open_call *call)
{
	if (call->flags & PERF_FLAG_FD_OUTPUT && call->group_fd != -1 &&
	    ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, call->group_fd))
		return fail_call();
	if (dup3(event, device, call->flags & PERF_FLAG_FD_CLOEXEC ? O_CLOEXEC : 0) < 0)
		return fail_call();
	return device;
}

static int open_on_device(int device, const struct open_call *call, bool *refused)
{
	const int counter = open_counter(device, call);
	int event, result;

	if (counter < 0)
		return counter;
	event = open_event(device, counter, call->attr);
	close(counter);
	if (event < 0) {
		*refused = event != -EMFILE;
		return event;
	}
	result = finish_event(device, event, call);
	close(event);
	return result;
}

/* The caller's earlier events see our system calls, and openat() is the one that most count. */
static int open_device_unseen(void)
{
	const struct open_how how = { .flags = O_RDONLY | O_CLOEXEC };
	const int fd = syscall(SYS_openat2, AT_FDCWD, PERFMIRROR_DEVICE, &how, sizeof(how));

	/* Sandboxes forbid this call, as they cannot look into its flags. */
	if (fd < 0 && (errno == ENOSYS || errno == EPERM))
		return open(PERFMIRROR_DEVICE, (int)how.flags);
	return fd;
}

/* Each call takes a stream's place for a moment, and more threads than that can call at once. */
static int open_device(void)
{
	int fd, waits = 0;

	while ((fd = open_device_unseen()) < 0 && errno == EUSERS && waits++ < MAX_WAITS)
		usleep(WAIT_US);
	return fd;
}

int perfmirror__event_open(const struct open_call *call, bool *refused)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int device = perfmirror__device_check(open_device(), &info);
	int result;

	*refused = device < 0 && device != -EMFILE;
	if (device < 0)
		return device;
	result = open_on_device(device, call, refused);
	if (result < 0)
		close(device);
	return result;
}

int perfmirror_perf_event_open(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd,
			       unsigned long flags)
{
	const struct open_call call = { attr, pid, cpu, group_fd, flags };
	bool refused;

	return perfmirror__event_open(&call, &refused);
}
