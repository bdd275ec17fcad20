// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <sys/mman.h>
#include <unistd.h>

#include "base/base.h"
#include "session/event_trial.h"

static int fault_and_look(const volatile struct perf_event_mmap_page *ring)
{
	volatile char *page = mmap(NULL, 1, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		return fail_no_memory();
	*page = 1;
	munmap((void *)page, 1);
	return !!ring->data_head;
}

int event_takes_sample(void)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.exclude_kernel = 1,
	};
	const int fd = perfmirror_perf_event_open(&attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	const size_t size = 2 * (size_t)getpagesize();
	void *ring;
	int result;

	if (fd < 0)
		return fd;
	ring = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	if (ring == MAP_FAILED) {
		result = fail_with_errno(errno, "cannot map an event's ring");
	} else {
		result = fault_and_look(ring);
		munmap(ring, size);
	}
	close(fd);
	return result;
}
