// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The shim of "perfmirror run". libc has no perf_event_open(), so programs call syscall(). */
#include <dlfcn.h>
#include <linux/bpf.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "live/event_open.h"

#define NR_ARGUMENTS 6

static bool has_served;

static bool tell_run(const char *text)
{
	const char *name = secure_getenv(RUN_SOCKET_VARIABLE);
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const size_t length = name ? strnlen(name, sizeof(address.sun_path) - 1) : 0;
	const int fd = length ? socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
	bool sent;

	if (fd < 0)
		return false;
	memcpy(address.sun_path + 1, name, length);
	sent = sendto(fd, text, strlen(text), MSG_DONTWAIT, (struct sockaddr *)&address,
		      offsetof(struct sockaddr_un, sun_path) + 1 + length) >= 0;
	close(fd);
	return sent;
}

/* A program tries the same on each CPU and thread. */
static void report_refusal(const char *text)
{
	static __thread char last[MAX_RUN_MESSAGE];

	if (!strncmp(last, text, sizeof(last) - 1))
		return;
	snprintf(last, sizeof(last), "%s", text);
	/* It is out of reach from another network namespace, or after its end. */
	if (!tell_run(last))
		dprintf(STDERR_FILENO, "perfmirror: %s\n", last);
}

static void note_call(void)
{
	static bool told;
	const int errno_before = errno;

	__atomic_store_n(&has_served, true, __ATOMIC_RELAXED);
	if (!__atomic_load_n(&told, __ATOMIC_RELAXED) && tell_run(""))
		__atomic_store_n(&told, true, __ATOMIC_RELAXED);
	errno = errno_before;
}

static long serve(const long *arguments)
{
	const struct open_call call = {
		.attr = (struct perf_event_attr *)arguments[0],
		.pid = arguments[1],
		.cpu = arguments[2],
		.group_fd = arguments[3],
		.flags = arguments[4],
	};
	const int errno_before = errno;
	bool refused;
	const int fd = perfmirror__event_open(&call, &refused);

	note_call();
	if (refused)
		report_refusal(perfmirror_last_error());
	errno = fd < 0 ? -fd : errno_before;
	return fd < 0 ? -1 : fd;
}

/* bpf() has failed with EBADF: it takes only perf's own descriptors. Returns the errno to give. */
static int explain_bpf(int command, const union bpf_attr *attr)
{
	/* A kernel without such links says this, and libbpf then uses PERF_EVENT_IOC_SET_BPF. */
	if (command == BPF_LINK_CREATE && attr->link_create.attach_type == BPF_PERF_EVENT) {
		if ((int)attr->link_create.target_fd >= 0)
			report_refusal("BPF links to events are not supported");
		return EINVAL;
	}
	if (command == BPF_MAP_UPDATE_ELEM && __atomic_load_n(&has_served, __ATOMIC_RELAXED))
		report_refusal("BPF maps of events are not supported");
	return EBADF;
}

static __typeof__(syscall) *of_libc;

/* Later, the loader's lock could deadlock us. But another library's constructor can come first. */
static __attribute__((constructor)) void find_libc(void)
{
	of_libc = dlsym(RTLD_NEXT, "syscall");
}

static long call_kernel(long number, const long *arguments)
{
	if (!of_libc)
		find_libc();
	return of_libc(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
		       arguments[5]);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
long syscall(long number, ...)
{
	long arguments[NR_ARGUMENTS], result;
	va_list list;

	va_start(list, number);
	for (int i = 0; i < NR_ARGUMENTS; i++)
		arguments[i] = va_arg(list, long);
	va_end(list);

	if (number == SYS_perf_event_open && arguments[2] >> 32 != FOR_THE_KERNEL)
		return serve(arguments);
	result = call_kernel(number, arguments);
	/* The program may be linked to the library itself. */
	if (number == SYS_perf_event_open)
		note_call();
	if (number == SYS_bpf && result < 0 && errno == EBADF)
		errno = explain_bpf(arguments[0], (const union bpf_attr *)arguments[1]);
	return result;
}
