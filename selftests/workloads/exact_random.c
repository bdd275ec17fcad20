// SPDX-License-Identifier: GPL-2.0-only
/*
 * exact_random SEED GENERATIONS ROUNDS
 *
 * Threads make random changes to the same few pages, fork, and in the end exec
 * the next generation. At each checkpoint a process saves /proc/self/maps in a
 * file named @TIME.PID, and takes that name, which makes a COMM.
 * Each generation prints how many operations it has made.
 *
 * If the variable CGROUP names a cgroup, processes also leave it and come back,
 * and some fork with more mappings than the module will look at.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define PAGE ((unsigned long)getpagesize())
/* Far from all that the kernel and the C library place, so it can be overwritten. */
#define ARENA		     0x200000000000UL
#define ARENA_PAGES	     192
#define MAX_PAGES	     12
#define NR_THREADS	     4
#define OPERATIONS_PER_ROUND 25
#define LARGE_FORK_MAPPINGS  8300
#define NR_FILES	     4
#define ARRAY_SIZE(array)    (sizeof(array) / sizeof((array)[0]))

struct worker {
	uint64_t random;
	char *attached;
	char child_stack[64 << 10] __attribute__((aligned(16)));
};

static struct worker workers[NR_THREADS];
static pthread_barrier_t barrier;
static int files[NR_FILES], segment;
static long seed, generations, rounds, operations;
static char *first_break;
/* The cgroup.procs files, or -1. */
static int inside = -1, outside = -1;

static size_t below(struct worker *worker, size_t limit)
{
	worker->random = worker->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (worker->random >> 24) % limit;
}

static char *some_address(struct worker *worker)
{
	return (char *)ARENA + below(worker, ARENA_PAGES) * PAGE;
}

/* Not always whole pages. */
static size_t some_length(struct worker *worker)
{
	return (1 + below(worker, 1 + below(worker, MAX_PAGES))) * PAGE - below(worker, 2) * 100;
}

/* It must not change the address space, so it allocates nothing. */
static void checkpoint(void)
{
	const int maps = open("/proc/self/maps", O_RDONLY);
	char name[48], text[4096];
	struct timespec time;
	ssize_t size;
	int copy;

	do {
		clock_gettime(CLOCK_MONOTONIC, &time);
		snprintf(name, sizeof(name), "@%010ld%09ld.%d", time.tv_sec, time.tv_nsec,
			 getpid());
		copy = open(name, O_WRONLY | O_CREAT | O_EXCL, 0644);
	} while (copy < 0 && errno == EEXIST);
	while ((size = read(maps, text, sizeof(text))) > 0 && write(copy, text, size) == size)
		;
	if (size || prctl(PR_SET_NAME, name))
		err(1, "checkpoint %s", name);
	close(copy);
	close(maps);
}

static void move_to(int cgroup)
{
	if (cgroup >= 0 && write(cgroup, "0", 1) != 1)
		err(1, "cgroup.procs");
}

static void do_mmap(struct worker *worker)
{
	static const int placements[] = { MAP_FIXED, MAP_FIXED, MAP_FIXED, MAP_FIXED_NOREPLACE };
	const int fd = below(worker, 3) ? files[below(worker, NR_FILES)] : -1;
	const int flags = placements[below(worker, ARRAY_SIZE(placements))] |
			  (below(worker, 3) ? MAP_PRIVATE : MAP_SHARED) |
			  (below(worker, 8) ? 0 : MAP_POPULATE) | (fd < 0 ? MAP_ANONYMOUS : 0);

	/* A call that fails is as good a test as one that works. */
	(void)mmap(some_address(worker), some_length(worker), below(worker, 8), flags, fd,
		   fd < 0 ? 0 : below(worker, 16) * PAGE);
}

static void do_munmap(struct worker *worker)
{
	munmap(some_address(worker), some_length(worker));
}

static void do_mprotect(struct worker *worker)
{
	mprotect(some_address(worker), some_length(worker), below(worker, 8));
}

static void do_mremap(struct worker *worker)
{
	static const int forms[] = {
		0,
		MREMAP_MAYMOVE,
		MREMAP_MAYMOVE | MREMAP_FIXED,
		MREMAP_MAYMOVE | MREMAP_DONTUNMAP,
		MREMAP_MAYMOVE | MREMAP_DONTUNMAP | MREMAP_FIXED,
	};
	const int flags = forms[below(worker, ARRAY_SIZE(forms))];
	/* A length of 0 duplicates a shared mapping. */
	const size_t length = below(worker, 10) ? some_length(worker) : 0;
	const size_t new_length = flags & MREMAP_DONTUNMAP || !below(worker, 4) ?
					  length :
					  some_length(worker);
	char *result = (char *)syscall(SYS_mremap, some_address(worker), length, new_length, flags,
				       some_address(worker));

	/* Most of what the kernel has placed elsewhere goes again. */
	if (result != MAP_FAILED && (uintptr_t)result > 2 * ARENA && below(worker, 4))
		munmap(result, new_length);
}

static void do_brk(struct worker *worker)
{
	syscall(SYS_brk, first_break + below(worker, 16 * PAGE));
}

static void do_shmat(struct worker *worker)
{
	worker->attached = some_address(worker);
	shmat(segment, worker->attached,
	      (below(worker, 4) ? SHM_REMAP : 0) | (below(worker, 2) ? SHM_RDONLY : 0));
}

static void do_shmdt(struct worker *worker)
{
	shmdt(worker->attached);
}

static void do_madvise(struct worker *worker)
{
	static const int advice[] = { MADV_DONTFORK, MADV_DONTFORK, MADV_DOFORK, MADV_DONTNEED };

	madvise(some_address(worker), some_length(worker), advice[below(worker, 4)]);
}

static void do_remap_file_pages(struct worker *worker)
{
	remap_file_pages(some_address(worker), PAGE, 0, below(worker, 4), 0);
}

static void change_something(struct worker *worker)
{
	static void (*const changes[])(struct worker *) = {
		do_mmap,   do_mmap,	do_mmap,     do_mmap,
		do_munmap, do_mprotect, do_mprotect, do_mremap,
		do_mremap, do_mremap,	do_mremap,   do_brk,
		do_shmat,  do_shmdt,	do_madvise,  do_remap_file_pages,
	};

	changes[below(worker, ARRAY_SIZE(changes))](worker);
	__atomic_add_fetch(&operations, 1, __ATOMIC_RELAXED);
}

static int live_as_child(void *arg)
{
	struct worker *worker = arg;

	for (int i = 0; i < 5; i++)
		change_something(worker);
	if (below(worker, 4))
		return 0;
	execl("/proc/self/exe", "exact_random", "0", "0", "0", NULL);
	err(1, "exec");
}

/* A copy is the child's alone, so it can be checked while the others go on. */
static int live_in_copy(void *worker)
{
	checkpoint();
	if (!below(worker, 3))
		move_to(outside);
	live_as_child(worker);
	checkpoint();
	return 0;
}

static void run_child(int (*function)(void *), int flags, struct worker *worker, char *stack_end)
{
	const pid_t pid = clone(function, stack_end, flags | SIGCHLD, worker);
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
		errx(1, "a child has failed");
}

static int fork_with_many_mappings(void *worker)
{
	static char stack[64 << 10] __attribute__((aligned(16)));
	const size_t size = LARGE_FORK_MAPPINGS * PAGE;
	char *area = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	/* Each call splits a mapping off, and writes no record. */
	for (size_t offset = 0; offset < size; offset += 2 * PAGE) {
		if (madvise(area + offset, PAGE, MADV_DONTFORK))
			err(1, "madvise");
	}
	run_child(live_in_copy, 0, worker, stack + sizeof(stack));
	return 0;
}

/* The other threads are making their next changes meanwhile. */
static void make_trouble(struct worker *worker, long round)
{
	if (round % 8 == 2)
		move_to(outside);
	if (round % 8 == 3)
		move_to(inside);
	if (round == 5)
		run_child(fork_with_many_mappings, 0, worker,
			  worker->child_stack + sizeof(worker->child_stack));
}

static void make_child(struct worker *worker)
{
	static const int kinds[] = { 0, 0, CLONE_VM, CLONE_VM | CLONE_VFORK };
	const int flags = kinds[below(worker, ARRAY_SIZE(kinds))];

	run_child(flags ? live_as_child : live_in_copy, flags, worker,
		  worker->child_stack + sizeof(worker->child_stack));
}

static void *work(void *arg)
{
	struct worker *worker = arg;

	/* Until all threads exist, the C library needs the break. */
	pthread_barrier_wait(&barrier);
	for (long round = 0; round < rounds; round++) {
		if (inside >= 0 && worker == workers)
			make_trouble(worker, round);
		for (int i = 0; i < OPERATIONS_PER_ROUND; i++) {
			change_something(worker);
			if (!below(worker, 100))
				make_child(worker);
		}
		if (pthread_barrier_wait(&barrier))
			checkpoint();
		pthread_barrier_wait(&barrier);
	}
	/* Each thread in turn is the one to exec, the leader too. */
	if (worker == &workers[generations % NR_THREADS]) {
		char args[3][24];

		printf("%ld\n", operations);
		sprintf(args[0], "%ld", seed + 1);
		sprintf(args[1], "%ld", generations - 1);
		sprintf(args[2], "%ld", rounds);
		execl("/proc/self/exe", "exact_random", args[0], args[1], args[2], NULL);
		err(1, "exec");
	}
	for (;;)
		pause();
}

static __attribute__((noinline)) void grow_stack(void)
{
	char deep[1 << 20];

	explicit_bzero(deep, sizeof(deep));
}

static void open_files(void)
{
	files[0] = open("a", O_RDWR | O_CREAT | O_CLOEXEC, 0644);
	/* Its shared mappings refuse to become writable. */
	files[1] = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
	files[2] = memfd_create("b", MFD_CLOEXEC);
	/* It refuses a mapping only once the old one is gone. */
	files[3] = open("/proc/version", O_RDONLY | O_CLOEXEC);
	if (ftruncate(files[0], 32 * PAGE) || files[1] < 0 || ftruncate(files[2], 32 * PAGE) ||
	    files[3] < 0)
		err(1, "files");

	/* The segment lasts for as long as this first attachment. */
	segment = shmget(IPC_PRIVATE, 6 * PAGE, 0600);
	if (shmat(segment, NULL, 0) == MAP_FAILED || shmctl(segment, IPC_RMID, NULL))
		err(1, "shared memory");
}

static void open_cgroups(void)
{
	const char *cgroup = getenv("CGROUP");
	char path[256];

	if (!cgroup)
		return;
	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	inside = open(path, O_WRONLY | O_CLOEXEC);
	outside = open("/sys/fs/cgroup/cgroup.procs", O_WRONLY | O_CLOEXEC);
	if (inside < 0 || outside < 0)
		err(1, "%s", cgroup);
	move_to(inside);
}

int main(int argc, char **argv)
{
	pthread_t thread;

	if (argc != 4)
		errx(2, "usage: exact_random SEED GENERATIONS ROUNDS");
	seed = strtol(argv[1], NULL, 0);
	generations = strtol(argv[2], NULL, 0);
	rounds = strtol(argv[3], NULL, 0);
	checkpoint();
	if (!generations)
		return 0;

	/* Once the threads move the break, nothing may call malloc(). */
	setvbuf(stdout, NULL, _IONBF, 0);
	grow_stack();
	open_files();
	open_cgroups();
	pthread_barrier_init(&barrier, NULL, NR_THREADS);
	for (int i = 0; i < NR_THREADS; i++) {
		workers[i].random = seed * NR_THREADS + i;
		if (i && pthread_create(&thread, NULL, work, &workers[i]))
			errx(1, "cannot make a thread");
	}
	first_break = (char *)sbrk(0);
	work(&workers[0]);
}
