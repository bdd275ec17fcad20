// SPDX-License-Identifier: GPL-2.0-only
/* The records of PERFMIRROR_F_EXACT_MAPS, one call at a time. */
/* test-runs: everywhere */
#include <elf.h>
#include <sys/ptrace.h>
#include <sys/shm.h>
#include <sys/uio.h>
#include <sys/user.h>

#include "harness.h"
#include "picture.h"
#include "task32.h"

/* An area that nothing else uses. Pages are counted from its start. */
#define AREA	   0x200000000000UL
#define AREA_PAGES 64
#define AT(page)   ((char *)AREA + (page)*PAGE)

#define EXACT	   CONFIG(.flags = PERFMIRROR_F_EXACT_MAPS, .ring_size = 4 << 20)
#define NR_THREADS 16
/* A page with more than the guard gap free below it. */
#define STACK 1000L

/* What describe() counts from, and in. Only a 32-bit task has others. */
static __u64 origin = AREA, unit;

static long page_of(__u64 address)
{
	return (long)(address - origin) / (long)(unit ?: PAGE);
}

static const char *pages(__u64 start, __u64 length)
{
	return format("%ld-%ld", page_of(start), page_of(start + length));
}

static const char *describe(const struct record *r)
{
	const struct perfmirror_range *range = r->payload;
	const struct perfmirror_remap *remap = r->payload;

	if (is_mapping(r) && r->addr >= origin && page_of(r->addr) < AREA_PAGES)
		return format("map %s %u; ", pages(r->addr, r->len), r->prot);
	switch (r->subtype) {
	case PERFMIRROR_SYNTH_UNMAP:
		return format("unmap %s; ", pages(range->start, range->length));
	case PERFMIRROR_SYNTH_REMAP:
		return format("remap %s %s %llu; ", pages(remap->old_start, remap->old_length),
			      pages(remap->new_start, remap->new_length), remap->flags);
	case PERFMIRROR_SYNTH_FORK_COPY:
		return "copy; ";
	case PERFMIRROR_SYNTH_FORK_OMIT:
		return format("omit %s; ", pages(range->start, range->length));
	case PERFMIRROR_SYNTH_SHARE_VM:
		return "share; ";
	case PERFMIRROR_SYNTH_PROCESS_END:
		return "end; ";
	}
	if (r->type == PERF_RECORD_FORK)
		return "fork; ";
	return r->type == PERF_RECORD_EXIT ? "exit; " : "";
}

/* Describes the records that have come since the last call. */
static const char *new_records(struct stream *stream)
{
	static char text[1024];
	size_t used = 0;

	log_clear(&stream->log);
	stream_drain(stream);
	text[0] = '\0';
	for (size_t i = 0; i < stream->log.nr; i++) {
		used += snprintf(text + used, sizeof(text) - used, "%s",
				 describe(&stream->log.at[i]));
		require(used < sizeof(text));
	}
	return text;
}

static void place(long page, long count, int prot)
{
	require(mmap(AT(page), count * PAGE, prot, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		     0) == AT(page));
}

static bool is_mapped(long page)
{
	return !msync(AT(page), PAGE, MS_ASYNC);
}

/* Pages 0 to 3 are readable, 4 and 5 are a hole, and 6 and 7 are readable. */
FIXTURE(area)
{
	struct stream stream;
	/* It watches the same task without the flag. */
	struct stream plain;
};

FIXTURE_SETUP(area)
{
	SKIP_WITHOUT_EXACT_MAPS();
	place(0, 4, PROT_READ);
	place(6, 2, PROT_READ);
	self->stream = stream_watch(0, ATTR(ALL_STATE, .inherit = 1), EXACT);
	self->plain = stream_watch(0, ATTR(ALL_STATE, .inherit = 1), CONFIG());
}

FIXTURE_TEARDOWN(area)
{
	stream_finish(&self->plain);
	EXPECT_EQ(0, self->plain.log.seen[PERFMIRROR_STATS_SYNTH]);
}

#define EXPECT_RECORDS(text)                                  \
	do {                                                  \
		const char *got = new_records(&self->stream); \
                                                              \
		EXPECT_STREQ(text, got);                      \
	} while (0)

TEST_F(area, munmap)
{
	must(munmap(AT(1), PAGE - 1));
	EXPECT_RECORDS("unmap 1-2; ");
	must(munmap(AT(3), 4 * PAGE));
	EXPECT_RECORDS("unmap 3-7; ");
	must(munmap(AT(4), PAGE));
	EXPECT_EQ(EINVAL, errno_of(munmap(AT(0) + 1, PAGE)));
	EXPECT_RECORDS("");
}

TEST_F(area, map_fixed)
{
	place(1, 2, PROT_EXEC | PROT_READ);
	EXPECT_RECORDS("unmap 1-3; map 1-3 5; ");
}

TEST_F(area, failed_map_fixed)
{
	const int refuser = must(open("/proc/version", O_RDONLY));

	ASSERT_EQ(MAP_FAILED, mmap(AT(1), PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED, -1, 0));
	EXPECT_TRUE(is_mapped(1));
	EXPECT_RECORDS("");
	ASSERT_EQ(MAP_FAILED, mmap(AT(1), PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED, refuser, 0));
	EXPECT_FALSE(is_mapped(1));
	EXPECT_RECORDS("unmap 1-2; ");
	ASSERT_EQ(MAP_FAILED, mmap(AT(4), PAGE, PROT_READ, MAP_PRIVATE | MAP_FIXED, refuser, 0));
	EXPECT_RECORDS("");
}

TEST_F(area, mprotect_across_a_hole)
{
	EXPECT_EQ(ENOMEM, errno_of(mprotect(AT(2), 6 * PAGE, PROT_NONE)));
	EXPECT_RECORDS("map 2-4 0; ");
}

TEST_F(area, mremap_in_place)
{
	ASSERT_EQ(AT(0), mremap(AT(0), 4 * PAGE, 5 * PAGE, 0));
	EXPECT_RECORDS("remap 0-4 0-5 0; map 0-5 1; ");
	ASSERT_EQ(AT(0), mremap(AT(0), 5 * PAGE, 2 * PAGE, 0));
	EXPECT_RECORDS("remap 0-5 0-2 0; map 0-2 1; unmap 2-5; ");
	ASSERT_EQ(MAP_FAILED, mremap(AT(0), 2 * PAGE, 7 * PAGE, 0));
	EXPECT_RECORDS("");
}

TEST_F(area, mremap_moves)
{
	const int fixed = MREMAP_MAYMOVE | MREMAP_FIXED;

	ASSERT_EQ(AT(20), mremap(AT(0), 4 * PAGE, 6 * PAGE, fixed, AT(20)));
	EXPECT_RECORDS("remap 0-4 20-26 3; map 20-26 1; unmap 0-4; ");
	ASSERT_EQ(AT(6), mremap(AT(20), 2 * PAGE, 2 * PAGE, fixed, AT(6)));
	EXPECT_RECORDS("unmap 6-8; remap 20-22 6-8 3; map 6-8 1; unmap 20-22; ");
	ASSERT_EQ(AT(30), mremap(AT(6), 2 * PAGE, 2 * PAGE, fixed | MREMAP_DONTUNMAP, AT(30)));
	EXPECT_RECORDS("remap 6-8 30-32 7; map 30-32 1; ");
}

TEST(mremap_in_a_32_bit_task)
{
	struct stream stream;
	struct actor actor;
	const char *got;

	SKIP_WITHOUT_EXACT_MAPS();
	if (!can_run_task32())
		SKIP(return, "this machine runs no 32-bit tasks");
	actor = actor_start();
	stream = stream_watch(actor.pid, ATTR(ALL_STATE), EXACT);
	actor_finish(&actor, exec_task32, 0);
	origin = TASK32_AREA;
	unit = TASK32_UNIT;
	/* Before that, exec moves the stack. */
	got = strstr(new_records(&stream), "map 0-8");
	ASSERT_NE(NULL, got);
	EXPECT_STREQ(
		"map 0-8 3; remap 0-8 0-9 0; map 0-9 3; remap 0-9 0-2 0; map 0-2 3; unmap 2-9; "
		"remap 0-2 20-23 3; map 20-23 3; unmap 0-2; exit; end; ",
		got);
}

static void ignore_signal(int signal __attribute__((unused)))
{
}

/*
 * A signal that comes as the call returns grows a stack by a page, just as the call has
 * grown its mapping, while the call's registers are still in place.
 */
static void grow_under_a_tracer(void)
{
	const struct sigaction handler = { .sa_handler = ignore_signal, .sa_flags = SA_ONSTACK };
	const stack_t stack = { .ss_sp = AT(STACK - 10), .ss_size = 10 * PAGE + 768 };

	require(mmap(AT(STACK), PAGE, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_GROWSDOWN, -1, 0) == AT(STACK));
	must(sigaltstack(&stack, NULL));
	must(sigaction(SIGUSR1, &handler, NULL));
	must(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	raise(SIGSTOP);
	syscall(SYS_mremap, AT(0), 4 * PAGE, 5 * PAGE, 0);
	_exit(0);
}

static void wait_for_stop(pid_t pid)
{
	int status;

	must(waitpid(pid, &status, 0));
	require(WIFSTOPPED(status));
}

/* To the next start or end of a system call. */
static void step(pid_t pid)
{
	must(ptrace(PTRACE_SYSCALL, pid, NULL, NULL));
	wait_for_stop(pid);
}

/* Returns a child that has stopped at the start of its mremap(). */
static pid_t trace_to_mremap(void)
{
	struct __ptrace_syscall_info info = {};
	const pid_t pid = must(fork());

	if (!pid)
		grow_under_a_tracer();
	wait_for_stop(pid);
	must(ptrace(PTRACE_SETOPTIONS, pid, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL));
	while (info.op != PTRACE_SYSCALL_INFO_ENTRY || info.entry.nr != SYS_mremap) {
		step(pid);
		must(ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(info), &info));
	}
	return pid;
}

TEST_F(area, a_signal_after_mremap_is_no_mremap)
{
	const pid_t pid = trace_to_mremap();

	new_records(&self->stream);
	step(pid);
	EXPECT_RECORDS("remap 0-4 0-5 0; map 0-5 1; ");
	must(kill(pid, SIGUSR1));
	must(ptrace(PTRACE_DETACH, pid, NULL, NULL));
	reap(pid);
	new_records(&self->stream);
	EXPECT_EQ(1, COUNT(&self->stream.log, is_mapping(r) && r->addr == (__u64)AT(STACK - 1)));
	EXPECT_EQ(0, COUNT(&self->stream.log, r->subtype == PERFMIRROR_SYNTH_REMAP));
}

TEST_F(area, mremap_whose_address_a_tracer_changes)
{
	struct user_regs_struct regs;
	struct iovec buffer = { &regs, sizeof(regs) };
	const pid_t pid = trace_to_mremap();

	must(ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &buffer));
#ifdef __aarch64__
	regs.regs[0] = (__u64)AT(6);
	regs.regs[1] = 2 * PAGE;
#else
	regs.rdi = (__u64)AT(6);
	regs.rsi = 2 * PAGE;
#endif
	must(ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &buffer));
	new_records(&self->stream);
	step(pid);
	EXPECT_RECORDS("remap 6-8 6-11 0; map 6-11 1; ");
	must(ptrace(PTRACE_DETACH, pid, NULL, NULL));
	reap(pid);
}

#ifdef __aarch64__
TEST_F(area, tagged_addresses)
{
	char *const tagged = AT(0) + (0xa5UL << 56);

	ASSERT_EQ(AT(0), mremap(tagged, 4 * PAGE, 5 * PAGE, 0));
	EXPECT_RECORDS("remap 0-4 0-5 0; map 0-5 1; ");
	must(munmap(tagged + 4 * PAGE, PAGE));
	EXPECT_RECORDS("unmap 4-5; ");
	ASSERT_EQ(AT(20),
		  mremap(tagged, 4 * PAGE, 6 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, AT(20)));
	EXPECT_RECORDS("remap 0-4 20-26 3; map 20-26 1; unmap 0-4; ");
}
#endif

TEST_F(area, shmdt)
{
	const int segment = must(shmget(IPC_PRIVATE, 3 * PAGE, 0600));

	ASSERT_EQ(AT(10), shmat(segment, AT(10), 0));
	must(shmctl(segment, IPC_RMID, NULL));
	must(shmdt(AT(10)));
	EXPECT_RECORDS("map 10-13 3; unmap 10-13; ");
}

TEST_F(area, brk)
{
	const __u64 start = (syscall(SYS_brk, 0) + PAGE - 1) & -PAGE;
	const struct perfmirror_range *range;

	must(syscall(SYS_brk, start + 3 * PAGE));
	must(syscall(SYS_brk, start));
	stream_drain(&self->stream);
	range = FIND(&self->stream.log, r->subtype == PERFMIRROR_SYNTH_UNMAP)->payload;
	EXPECT_EQ(start, range->start);
	EXPECT_EQ(3 * PAGE, range->length);
}

static int do_nothing(void *unused __attribute__((unused)))
{
	return 0;
}

static pid_t run_child(int flags)
{
	static char stack[64 << 10] __attribute__((aligned(16)));
	const pid_t pid = must(clone(do_nothing, stack + sizeof(stack), flags | SIGCHLD, NULL));

	reap(pid);
	return pid;
}

TEST_F(area, fork_omits)
{
	must(madvise(AT(1), 2 * PAGE, MADV_DONTFORK));
	run_child(0);
	EXPECT_RECORDS("copy; omit 1-3; fork; exit; end; ");
	must(madvise(AT(1), 2 * PAGE, MADV_DOFORK));
	run_child(0);
	EXPECT_RECORDS("copy; fork; exit; end; ");
}

/* Looking through so many for MADV_DONTFORK would keep preemption off for too long. */
TEST(fork_of_very_many_mappings)
{
	struct actor actor = actor_start();
	const struct perf_event_attr attr = ATTR(ALL_STATE, .inherit = 1);
	struct perfmirror_config config = EXACT;
	struct stream plain, healing;
	pid_t child;

	SKIP_WITHOUT_EXACT_MAPS();
	actor_call(&actor, map_many, 8192);
	plain = stream_watch(actor.pid, attr, config);
	config.flags |= PERFMIRROR_F_HEAL | PERFMIRROR_F_NOTICES;
	healing = stream_watch(actor.pid, attr, config);
	child = actor_call(&actor, fork_sleeper, 0);
	wait_until_blocked(child, PAUSE_CALL);

	EXPECT_EQ(1, stream_stats(&plain).missed_tasks);
	EXPECT_EQ(0, stream_stats(&healing).missed_tasks);
	stream_read_snapshot(&healing, 0);
	EXPECT_EQ(0, wrong_mappings(&healing.log, child));
}

TEST_F(area, shared_address_space)
{
	for (int vfork = 0; vfork < 2; vfork++) {
		const pid_t child = run_child(CLONE_VM | (vfork ? CLONE_VFORK : 0));
		const struct perfmirror_share_vm *share;

		EXPECT_RECORDS("fork; share; exit; end; ");
		share = FIND(&self->stream.log, r->subtype == PERFMIRROR_SYNTH_SHARE_VM)->payload;
		EXPECT_EQ(child, (pid_t)share->pid);
		EXPECT_EQ(getpid(), (pid_t)share->owner);
	}
}

static void *leave_late(void *unused __attribute__((unused)))
{
	wait_until(is_in_state(getpid(), 'Z'));
	start_sleepers(NR_THREADS);
	_exit(0);
}

static void *exec_again(void *unused __attribute__((unused)))
{
	must(execl("/proc/self/exe", "exact_records_test", "--threads", NULL));
	return NULL;
}

/* A process ends by exit_group, with its leader alive (0), dead (1) or replaced by exec (2). */
static pid_t run_threads(int way)
{
	const pid_t pid = must(fork());

	if (pid) {
		reap(pid);
		return pid;
	}
	if (way == 0) {
		start_sleepers(NR_THREADS);
		_exit(0);
	}
	start_thread(way == 1 ? leave_late : exec_again, NULL);
	if (way == 1)
		syscall(SYS_exit, 0);
	pause();
	die("the leader is still here");
}

static void check_process_ends(struct __test_metadata *_metadata, struct stream *stream)
{
	for (int i = 0; i < 3 * (scaled(10) + 1); i++) {
		const pid_t pid = run_threads(i % 3);
		struct log *log = &stream->log;
		const struct record *end;

		stream_drain(stream);
		KEEP(log, r->pid == pid && (r->type == PERF_RECORD_EXIT ||
					    r->subtype == PERFMIRROR_SYNTH_PROCESS_END));
		ASSERT_EQ(NR_THREADS + (i % 3 ? 2 : 1), COUNT(log, r->type == PERF_RECORD_EXIT));
		ASSERT_EQ(1, COUNT(log, r->subtype));
		end = &log->at[log->nr - 1];
		ASSERT_EQ(PERFMIRROR_SYNTH_PROCESS_END, end->subtype);
		ASSERT_EQ(end[-1].tid, end->tid);
		log_clear(log);
	}
}

TEST(one_process_end_with_hooks)
{
	struct stream stream;

	SKIP_WITHOUT_EXACT_MAPS();
	stream = stream_watch(0, ATTR(ALL_STATE, .inherit = 1), EXACT);
	check_process_ends(_metadata, &stream);
}

TEST(one_process_end_with_all)
{
	struct stream stream;

	SKIP_WITHOUT_EXACT_MAPS();
	stream = stream_open(ATTR(ALL_STATE), EXACT);
	stream_hook(&stream, PERFMIRROR_TARGET_ALL, 0);
	check_process_ends(_metadata, &stream);
}

TEST(needs_all_mappings_and_comm)
{
	const int fd = device_open();

	SKIP_WITHOUT_EXACT_MAPS();
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(.mmap = 1, .comm = 1), EXACT));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(.mmap_data = 1, .comm = 1), EXACT));
	EXPECT_EQ(EINVAL, try_configure(fd, ATTR(.mmap = 1, .mmap_data = 1), EXACT));
	EXPECT_EQ(0, try_configure(fd, ATTR(.mmap = 1, .mmap_data = 1, .comm = 1), EXACT));
}

int main(int argc, char **argv)
{
	if (argc == 2 && !strcmp(argv[1], "--threads")) {
		start_sleepers(NR_THREADS);
		return 0;
	}
	return test_harness_run(argc, argv);
}
