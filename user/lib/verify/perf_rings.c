// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens real perf counters, and collects the records from their mmap rings. */
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/claims.h"
#include "verify/perf_rings.h"

struct cpu_ring {
	int fd;
	struct perf_event_mmap_page *page;
	char *drained;
	size_t size, room, merged;
};

struct perf_rings {
	size_t map_size;
	size_t time_from_end; /* of a record; 0 if it has no time */
	int uninherited_fd;
	bool on_module;
	unsigned int nr;
	struct cpu_ring cpus[];
};

static int open_event(const struct perf_event_attr *attr, int pid, int cpu, unsigned long flags)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, cpu, -1, flags | PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/*
 * Opens an event that children do not inherit. Without one, perf swaps the contexts of
 * a parent and a child at a switch between them. It would then depend on the scheduler
 * which of them has which STREAM_ID, and whose exec uses up enable_on_exec.
 */
static int open_uninherited_event(int pid)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
		.exclude_kernel = 1,
	};

	return open_event(&attr, pid, -1, 0);
}

static int add_cpu(struct perf_rings *rings, const struct perf_event_attr *attr, int pid, int cpu,
		   unsigned long flags)
{
	const int fd = rings->on_module ? perfmirror_perf_event_open((void *)attr, pid, cpu, -1,
								     flags | PERF_FLAG_FD_CLOEXEC) :
					  open_event(attr, pid, cpu, flags);
	int err;
	void *page;

	if (fd < 0)
		return fd == -ENODEV ? 0 : fd;
	page = mmap(NULL, rings->map_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (page == MAP_FAILED) {
		err = -errno;
		close(fd);
		return err;
	}
	rings->cpus[rings->nr++] = (struct cpu_ring){ .fd = fd, .page = page };
	return 0;
}

static int open_cpus(struct perf_rings **result, const struct perf_event_attr *attr, int pid,
		     int first_cpu, int nr_cpus, unsigned long flags, size_t ring_size,
		     bool on_module)
{
	const __u64 time_onwards = (SAMPLE_ID_FIELDS & ~PERF_SAMPLE_TID) | own_id_words(attr);
	struct perf_rings *rings;
	int cpu, err = 0;

	rings = calloc(1, sizeof(*rings) + nr_cpus * sizeof(*rings->cpus));
	if (!rings)
		return -ENOMEM;
	rings->map_size = ring_size + sysconf(_SC_PAGESIZE);
	if (attr->sample_id_all && (attr->sample_type & PERF_SAMPLE_TIME))
		rings->time_from_end = 8 * __builtin_popcountll(attr->sample_type & time_onwards);
	rings->uninherited_fd = -1;
	rings->on_module = on_module;
	if (attr->inherit && pid >= 0 && !(flags & PERF_FLAG_PID_CGROUP)) {
		rings->uninherited_fd = open_uninherited_event(pid);
		err = rings->uninherited_fd < 0 ? rings->uninherited_fd : 0;
	}
	for (cpu = first_cpu; cpu < first_cpu + nr_cpus && !err; cpu++)
		err = add_cpu(rings, attr, pid, cpu, flags);
	if (!err && !rings->nr)
		err = -ENODEV;
	if (err) {
		perfmirror__perf_rings_close(rings);
		return err;
	}
	*result = rings;
	return 0;
}

int perfmirror__perf_rings_open(struct perf_rings **result, const struct perf_event_attr *attr,
				int pid, unsigned long flags, size_t ring_size)
{
	return open_cpus(result, attr, pid, 0, sysconf(_SC_NPROCESSORS_CONF), flags, ring_size,
			 false);
}

int perfmirror__module_rings_open(struct perf_rings **result, const struct perf_event_attr *attr,
				  int pid, size_t ring_size)
{
	return open_cpus(result, attr, pid, 0, sysconf(_SC_NPROCESSORS_CONF), 0, ring_size, true);
}

int perfmirror__perf_rings_open_cpu(struct perf_rings **result, const struct perf_event_attr *attr,
				    int pid, int cpu, size_t ring_size)
{
	return open_cpus(result, attr, pid, cpu, 1, 0, ring_size, false);
}

bool perfmirror__perf_rings_ended(const struct perf_rings *rings)
{
	struct pollfd event = { .fd = rings->cpus[0].fd };

	return poll(&event, 1, 0) > 0 && event.revents & POLLHUP;
}

void perfmirror__perf_rings_close(struct perf_rings *rings)
{
	if (!rings)
		return;
	for (unsigned int i = 0; i < rings->nr; i++) {
		munmap(rings->cpus[i].page, rings->map_size);
		close(rings->cpus[i].fd);
		free(rings->cpus[i].drained);
	}
	if (rings->uninherited_fd >= 0)
		close(rings->uninherited_fd);
	free(rings);
}

int perfmirror__perf_rings_ioctl(struct perf_rings *rings, unsigned long request)
{
	for (unsigned int i = 0; i < rings->nr; i++)
		if (ioctl(rings->cpus[i].fd, request, 0))
			return -errno;
	return 0;
}

static int drain_cpu(struct cpu_ring *ring)
{
	struct perf_event_mmap_page *page = ring->page;
	const char *data = (const char *)page + page->data_offset;
	__u64 head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
	size_t size = head - page->data_tail, start = page->data_tail % page->data_size;
	size_t to_end = min_size(size, page->data_size - start);

	if (!size)
		return 0;
	if (!array_reserve(ring->drained, ring->size + size, &ring->room))
		return -ENOMEM;
	memcpy(ring->drained + ring->size, data + start, to_end);
	memcpy(ring->drained + ring->size + to_end, data, size - to_end);
	ring->size += size;
	__atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
	return 0;
}

int perfmirror__perf_rings_drain(struct perf_rings *rings)
{
	int err = 0;

	for (unsigned int i = 0; i < rings->nr && !err; i++)
		err = drain_cpu(&rings->cpus[i]);
	return err;
}

static const struct perf_event_header *next_record(const struct cpu_ring *ring)
{
	return (const void *)(ring->drained + ring->merged);
}

static struct cpu_ring *earliest(struct perf_rings *rings)
{
	struct cpu_ring *ring, *best = NULL;
	__u64 time = 0, best_time = 0;

	for (ring = rings->cpus; ring < rings->cpus + rings->nr; ring++) {
		const char *end;

		if (ring->merged == ring->size)
			continue;
		end = ring->drained + ring->merged + next_record(ring)->size;
		if (rings->time_from_end)
			memcpy(&time, end - rings->time_from_end, sizeof(time));
		if (!best || time < best_time) {
			best = ring;
			best_time = time;
		}
	}
	return best;
}

int perfmirror__perf_rings_take(struct perf_rings *rings, void **records, size_t *size)
{
	int err = perfmirror__perf_rings_drain(rings);
	struct cpu_ring *ring;
	size_t total = 0;
	char *out;

	if (err)
		return err;
	for (unsigned int i = 0; i < rings->nr; i++)
		total += rings->cpus[i].size;
	out = malloc(total ?: 1);
	if (!out)
		return -ENOMEM;
	*records = out;
	*size = total;
	while ((ring = earliest(rings))) {
		const struct perf_event_header *record = next_record(ring);

		out = mempcpy(out, record, record->size);
		ring->merged += record->size;
	}
	for (unsigned int i = 0; i < rings->nr; i++)
		rings->cpus[i].size = rings->cpus[i].merged = 0;
	return 0;
}
