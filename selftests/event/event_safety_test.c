// SPDX-License-Identifier: GPL-2.0-only
/* What a program may not do with an event, and what it can do without harm. */
/* test-runs: twice everywhere */
#include <linux/capability.h>
#include <perfmirror/perfmirror.h>
#include <sys/resource.h>

#include "event_pair.h"
#include "event_storm.h"
#include "harness.h"

#define WRITABLE    (PROT_READ | PROT_WRITE)
#define REFCNT	    "/sys/module/perfmirror/refcnt"
#define MAX_WATCHES 64

static int try_open(struct perf_event_attr attr, int pid, int cpu)
{
	return event_open_on(OF_MODULE, &attr, pid, cpu, -1, 0);
}

static struct perf_event_mmap_page *ring_of(int fd, size_t pages)
{
	struct perf_event_mmap_page *ring = event_map(must(fd), pages, WRITABLE);

	require(ring);
	return ring;
}

TEST(anything_can_be_written_to_the_control_page)
{
	struct perf_event_mmap_page *ring = ring_of(try_open(ATTR(.comm = 1), 0, -1), 1);
	const struct perf_event_mmap_page sound = *ring;
	const struct perf_event_header *header;
	uint64_t seed = 1;
	__u64 head;

	for (int i = 0; i < 1000; i++) {
		for (size_t word = 0; word < PAGE / 8; word++)
			((volatile __u64 *)ring)[word] = random_below(&seed, -1ULL) >> i % 64;
		marks(3);
	}
	/* A record that finds room sets the head right again. */
	*ring = sound;
	for (; !ring->data_head; ring->data_tail += PAGE / 2)
		mark(0);
	/* Any LOST comes before this one. */
	ring->data_tail = ring->data_head;
	mark(0);
	head = ring->data_head;
	mark(77);
	header = event_record_at(ring, head);
	EXPECT_EQ(PERF_RECORD_COMM, header->type);
	EXPECT_STREQ("77", (const char *)(header + 2));
}

TEST(the_records_cannot_be_written)
{
	const pid_t pid = must(fork());
	int status;

	if (!pid) {
		((volatile char *)ring_of(try_open(ATTR(), 0, -1), 1))[PAGE] = 1;
		_exit(0);
	}
	must(waitpid(pid, &status, 0));
	EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGBUS);
}

TEST(a_mapping_keeps_the_event_and_the_module)
{
	const int fd = try_open(ATTR(.comm = 1), 0, -1);
	struct perf_event_mmap_page *ring = ring_of(fd, 1);

	close(fd);
	EXPECT_EQ(EAGAIN, errno_of(syscall(SYS_delete_module, "perfmirror", O_NONBLOCK)));
	mark(1);
	EXPECT_EQ(MARK_SIZE, ring->data_head);
	must(munmap(ring, 2 * PAGE));
	wait_until(!read_number(REFCNT));
}

TEST(a_mapping_can_be_moved_but_not_split)
{
	struct perf_event_mmap_page *ring = ring_of(try_open(ATTR(.comm = 1), 0, -1), 1);
	void *place = map(2 * PAGE, PROT_NONE, MAP_PRIVATE, -1, 0);

	EXPECT_EQ(EINVAL, errno_of(munmap(ring, PAGE)));
	ring = mremap(ring, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, place);
	ASSERT_EQ(place, ring);
	mark(1);
	EXPECT_EQ(MARK_SIZE, ring->data_head);
}

TEST(only_its_own_event_maps_a_ring)
{
	const int owner = try_open(ATTR(), 0, -1), guest = must(try_open(ATTR(), 0, -1));

	ring_of(owner, 1);
	must(ioctl(guest, PERF_EVENT_IOC_SET_OUTPUT, owner));
	EXPECT_EQ(NULL, event_map(guest, 1, WRITABLE));
	EXPECT_EQ(EBUSY, errno);
}

TEST(it_takes_the_privilege_of_the_device)
{
	const int device = device_open(), event = must(try_open(ATTR(), 0, -1));

	set_capabilities(0);
	EXPECT_EQ(EACCES, errno_of(ioctl(device, PERFMIRROR_IOC_EVENT_COUNTER, event)));
	EXPECT_EQ(EACCES, errno_of(try_open(ATTR(.exclude_kernel = 1), 0, -1)));
	EXPECT_NE(NULL, strstr(perfmirror_last_error(), "CAP_PERFMON"));
}

TEST(rings_count_as_locked_memory)
{
	const struct rlimit limit = { 64 * PAGE, 64 * PAGE };
	struct pair *pair = pair_open(ATTR(), 0, -1, NULL);

	must(setrlimit(RLIMIT_MEMLOCK, &limit));
	set_capabilities(~(1ULL << CAP_IPC_LOCK));
	EXPECT_EQ(EPERM, pair_map(pair, 2048, WRITABLE));
	/* What is unmapped is free again at once. */
	for (int i = 0; i < 100; i++) {
		ASSERT_EQ(0, pair_map(pair, 16, WRITABLE));
		pair_unmap(pair);
	}
}

TEST(a_huge_ring_is_refused_at_once)
{
	EXPECT_EQ(NULL, event_map(must(try_open(ATTR(), 0, -1)), (64ULL << 30) / PAGE, WRITABLE));
	EXPECT_EQ(ENOMEM, errno);
}

TEST(a_task_has_only_so_many_events_with_side_band)
{
	int last = -1;

	for (int i = 0; i < MAX_WATCHES; i++)
		last = must(try_open(ATTR(.comm = 1), 0, -1));
	EXPECT_EQ(ENOSPC, errno_of(try_open(ATTR(.comm = 1), 0, -1)));
	EXPECT_NE(NULL, strstr(perfmirror_last_error(), "at most 64 events"));
	EXPECT_EQ(0, errno_of(try_open(ATTR(.comm = 1), 0, 0)));
	EXPECT_EQ(0, errno_of(try_open(EVENT(PAGE_FAULTS, 0, .sample_period = 1), 0, -1)));
	close(last);
	EXPECT_EQ(0, errno_of(try_open(ATTR(.comm = 1), 0, -1)));
}

TEST(what_a_module_cannot_offer_is_named)
{
	EXPECT_EQ(ENOENT, errno_of(try_open(EVENT(BPF_OUTPUT, 0), 0, -1)));
	EXPECT_NE(NULL, strstr(perfmirror_last_error(), "BPF output events are not supported"));
}

TEST(each_new_ring_describes_the_prototypes)
{
	int fd;

	load_module("perfmirror_mnt_id", "");
	must(setenv("PERFMIRROR_PROTO", "mnt_id", true));
	pin(0);
	fd = try_open(ATTR(.mmap = 1, .mmap2 = 1), 0, -1);
	for (int i = 0; i < 2; i++) {
		struct perf_event_mmap_page *ring = ring_of(fd, 1);
		const struct perfmirror_synth *first;

		map_path((long)"/usr/bin/true");
		first = (const void *)event_record_at(ring, 0);
		EXPECT_EQ(PERFMIRROR_RECORD_WRAPPED_SYNTH, first->header.type);
		EXPECT_EQ(PERFMIRROR_SYNTH_PROTO_TYPE, first->subtype);
		must(munmap(ring, 2 * PAGE));
	}
	unload_module("perfmirror_mnt_id");
}

static int try_adopt(int device, struct perf_event_attr attr, int counter)
{
	const struct perfmirror_event_open request = {
		.size = sizeof(request),
		.attr = (uintptr_t)&attr,
		.counter_fd = counter,
	};

	return errno_of(ioctl(device, PERFMIRROR_IOC_EVENT_OPEN, &request));
}

TEST(only_a_fitting_counter_is_taken_and_only_once)
{
	struct perf_event_attr attr = EVENT(PAGE_FAULTS, 0, .sample_period = 1), bare = {};
	const int device = device_open(), event = must(try_open(attr, 0, -1));
	const struct perfmirror_counter_attr small = {
		.size = sizeof(small),
		.room = PERF_ATTR_SIZE_VER0,
		.attr = (uintptr_t)&attr,
		.counter_attr = (uintptr_t)&bare,
	};
	const int counter = must(ioctl(device, PERFMIRROR_IOC_EVENT_COUNTER, event));

	EXPECT_EQ(EMSGSIZE, errno_of(ioctl(device, PERFMIRROR_IOC_COUNTER_ATTR, &small)));
	EXPECT_EQ(EBADF, errno_of(ioctl(device, PERFMIRROR_IOC_EVENT_COUNTER, counter)));
	EXPECT_EQ(EBADF, try_adopt(device, attr, -1));
	EXPECT_EQ(EBADF, try_adopt(device, attr, event));
	EXPECT_EQ(EBUSY, try_adopt(device, attr, counter));
	EXPECT_EQ(EINVAL, try_adopt(device, attr, event_open_on(OF_KERNEL, &attr, 0, -1, -1, 0)));
	close(event);
	EXPECT_EQ(0, try_adopt(device, attr, counter));
}

TEST(a_thousand_threads_with_an_event_for_each_cpu)
{
	event_storm_crowd(2);
}

TEST_HARNESS_MAIN
