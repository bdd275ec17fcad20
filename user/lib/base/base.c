// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Keeps each thread's error message, copies callers' options, and has a few small helpers. */
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/base.h"

/* No options structure will grow beyond this. A greater size was never initialised. */
#define MAX_OPTS_SIZE 4096

static __thread char last_error[PATH_MAX + 256];

const char *perfmirror_version(void)
{
	return PERFMIRROR_VERSION;
}

const char *perfmirror_last_error(void)
{
	return last_error;
}

void perfmirror__set_error(int err, bool add_strerror, const char *format, ...)
{
	const int saved_errno = errno;
	va_list args;
	size_t used;

	va_start(args, format);
	vsnprintf(last_error, sizeof(last_error), format, args);
	va_end(args);
	if (add_strerror) {
		used = strlen(last_error);
		errno = err;
		snprintf(last_error + used, sizeof(last_error) - used, ": %m");
	}
	errno = saved_errno;
}

bool perfmirror__is_zero(const void *data, size_t size)
{
	const char *bytes = data;

	return !size || (!bytes[0] && !memcmp(bytes, bytes + 1, size - 1));
}

int perfmirror__copy_sized(void *copy, size_t copy_size, const void *given, size_t first_size,
			   const char *name)
{
	size_t size;

	memset(copy, 0, copy_size);
	if (!given)
		return fail_with(EINVAL, "a struct %s is needed", name);
	size = *(const size_t *)given;
	if (size < first_size || size > MAX_OPTS_SIZE)
		return fail_with(EINVAL, "the size of struct %s is given as %zu", name, size);
	if (size > copy_size &&
	    !perfmirror__is_zero((const char *)given + copy_size, size - copy_size))
		return fail_with(E2BIG, "struct %s sets fields that libperfmirror %s does not have",
				 name, PERFMIRROR_VERSION);
	memcpy(copy, given, min_size(size, copy_size));
	return 0;
}

/* Returns a negative errno, and leaves the message to the caller. */
int perfmirror__write_all(int fd, const void *data, size_t size)
{
	struct pollfd writable = { .fd = fd, .events = POLLOUT };
	const char *next = data;

	while (size) {
		const ssize_t written = write(fd, next, size);

		if (written > 0) {
			next += written;
			size -= written;
		} else if (!written) {
			return -ENOSPC;
		} else if (errno == EAGAIN) {
			poll(&writable, 1, -1);
		} else if (errno != EINTR) {
			return -errno;
		}
	}
	return 0;
}

/* Stops once @take returns other than 0, and returns that. A file that cannot be read is empty. */
int perfmirror__each_line(const char *path, int (*take)(void *context, char *line), void *context)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t room = 0;
	int ret = 0;

	if (!file)
		return 0;
	while (!ret && getline(&line, &room, file) > 0)
		ret = take(context, line);
	free(line);
	fclose(file);
	return ret;
}
