// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs code that only a mapping record or a jitdump can name. It takes these steps in order:
 *   fill COUNT    map that many pages of code, low in memory, so that a snapshot takes long
 *   file NAME     write a loop to the file NAME, map it, and use it from now on
 *   jit           do so in anonymous memory, as the function "jitted_loop" of a jitdump
 *   move          move a copy of the loop's page over it, as a huge-page loader does
 *   crash         die of SIGSEGV
 *   create NAME   create that file
 *   spin MS       run the loop for that much CPU time
 *   until NAME    run it until that file exists; "load ask spin" returns after 100 ms of that
 *   kernel MS     keep the kernel busy for that much CPU time
 */
#include <err.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "work_clock.h"

#define PAGE	  ((long)getpagesize())
#define ROUNDS	  1000000
#define CODE_SIZE 256
#define JIT_MAGIC 0x4a695444
/* Long names make large records. */
#define FILLER_NAME_SIZE 200

extern const ElfW(Ehdr) __ehdr_start;

/* It refers to nothing, so a copy of it works anywhere. */
static __attribute__((noinline, aligned(CODE_SIZE), no_sanitize("address", "undefined"))) void
count_down(long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}

static void (*volatile loop)(long rounds) = count_down;

static uint64_t now(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static int create(const char *name, const void *data, size_t size)
{
	const int fd = open(name, O_RDWR | O_CREAT, 0644);

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		err(1, "%s", name);
	return fd;
}

static void *map_code(void *address, int fd)
{
	void *code = mmap(address, PAGE, PROT_READ | PROT_EXEC | (fd < 0 ? PROT_WRITE : 0),
			  MAP_PRIVATE | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);

	if (code == MAP_FAILED)
		err(1, "mmap");
	return code;
}

static void fill(long count)
{
	static char *next = (char *)0x10000000;
	char name[FILLER_NAME_SIZE + 1] = "";
	const int fd = create(memset(name, 'x', FILLER_NAME_SIZE), "", 0);

	for (; count--; next += PAGE)
		map_code(next, fd);
	close(fd);
}

/* The layout is that of tools/perf/Documentation/jitdump-specification.txt in Linux. */
static void jit(void)
{
	void *code = memcpy(map_code(NULL, -1), count_down, CODE_SIZE);
	struct {
		struct {
			uint32_t magic, version, size, machine, pad, pid;
			uint64_t time, flags;
		} header;
		struct {
			uint32_t type, size;
			uint64_t time;
			uint32_t pid, tid;
			uint64_t vma, address, code_size, index;
			char name[16];
			char code[CODE_SIZE];
		} load;
	} dump = {
		.header = { JIT_MAGIC, 1, sizeof(dump.header), __ehdr_start.e_machine, 0, getpid(),
			    now(CLOCK_MONOTONIC), 0 },
		.load = { 0, sizeof(dump.load), now(CLOCK_MONOTONIC), getpid(), getpid(),
			  (uintptr_t)code, (uintptr_t)code, CODE_SIZE, 1, "jitted_loop", "" },
	};
	char name[32];

	memcpy(dump.load.code, code, CODE_SIZE);
	snprintf(name, sizeof(name), "jit-%d.dump", getpid());
	map_code(NULL, create(name, &dump, sizeof(dump)));
	loop = code;
}

static void move_code(void)
{
	char *page = (char *)count_down - (uintptr_t)count_down % PAGE;
	char *copy = memcpy(map_code(NULL, -1), page, PAGE);

	__builtin___clear_cache(copy, copy + PAGE);
	if (mremap(copy, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, page) != page)
		err(1, "mremap");
}

/* The statement after each call keeps that from becoming a jump. */
static __attribute__((noinline)) void inner_caller(void)
{
	loop(ROUNDS);
	__asm__ volatile("");
}

static __attribute__((noinline)) void outer_caller(void)
{
	inner_caller();
	__asm__ volatile("");
}

static void call_kernel(void)
{
	static char bytes[64 * 1024];

	/* getrandom() may stay in the vdso. */
	if (syscall(SYS_getrandom, bytes, sizeof(bytes), 0) < 0)
		err(1, "getrandom");
}

static void repeat(void (*round)(void), long milliseconds)
{
	struct work_clock clock = {};

	while (seconds_worked(&clock) * 1000 < (double)milliseconds)
		round();
}

static void spin_until(const char *name)
{
	while (access(name, F_OK)) {
		loop(ROUNDS);
		if (access("spin", F_OK))
			continue;
		repeat(outer_caller, 100);
		unlink("spin");
	}
}

static void take_step(const char *step, const char *value)
{
	const long number = strtol(value, NULL, 10);

	if (!strcmp(step, "fill")) {
		fill(number);
	} else if (!strcmp(step, "file")) {
		loop = map_code(NULL, create(value, count_down, CODE_SIZE));
	} else if (!strcmp(step, "create")) {
		close(create(value, "", 0));
	} else if (!strcmp(step, "until")) {
		spin_until(value);
	} else if (!strcmp(step, "spin")) {
		repeat(outer_caller, number);
	} else if (!strcmp(step, "kernel")) {
		repeat(call_kernel, number);
	} else {
		errx(2, "unknown step %s", step);
	}
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (!strcmp(argv[i], "jit")) {
			jit();
		} else if (!strcmp(argv[i], "move")) {
			move_code();
		} else if (!strcmp(argv[i], "crash")) {
			raise(SIGSEGV);
		} else if (i + 1 < argc) {
			take_step(argv[i], argv[i + 1]);
			i++;
		} else {
			errx(2, "%s needs a value", argv[i]);
		}
	}
	return 0;
}
