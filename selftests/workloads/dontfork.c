// SPDX-License-Identifier: GPL-2.0-only
/*
 * dontfork RANGES FORKS [hold]
 *
 * Forks with MADV_DONTFORK pages from 0x10000000 on. Each child has none of
 * them, and prints its pid and the time: at once, and when the file "again" exists.
 * With "hold", a userfaultfd holds each fork between the copy and the FORK record,
 * until the file "held", which appears then, is removed.
 */
#include <err.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#define PAGE	((unsigned long)getpagesize())
#define FIRST	((char *)0x10000000)
#define POLL_US 10000

static int uffd;

static void *release_forks(void *unused)
{
	struct pollfd ready = { .fd = uffd, .events = POLLIN };
	struct uffd_msg message;

	while (poll(&ready, 1, -1) > 0) {
		close(creat("held", 0644));
		while (!access("held", F_OK))
			usleep(POLL_US);
		if (read(uffd, &message, sizeof(message)) > 0 && message.event == UFFD_EVENT_FORK)
			close(message.arg.fork.ufd);
	}
	return unused;
}

static void hold_forks(void)
{
	void *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct uffdio_register range = {
		.range = { (unsigned long)page, PAGE },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};
	struct uffdio_api api = { .api = UFFD_API, .features = UFFD_FEATURE_EVENT_FORK };
	pthread_t thread;

	uffd = syscall(SYS_userfaultfd, O_NONBLOCK);
	if (uffd < 0 || ioctl(uffd, UFFDIO_API, &api) || ioctl(uffd, UFFDIO_REGISTER, &range))
		err(1, "userfaultfd");
	if (pthread_create(&thread, NULL, release_forks, NULL))
		errx(1, "cannot make a thread");
}

static void report(void)
{
	struct timespec now;
	char line[64];

	clock_gettime(CLOCK_MONOTONIC, &now);
	snprintf(line, sizeof(line), "%d %ld.%09ld", getpid(), now.tv_sec, now.tv_nsec);
	dprintf(STDOUT_FILENO, "%s\n", line);
}

int main(int argc, char **argv)
{
	if (argc != 3 && argc != 4)
		errx(2, "usage: dontfork RANGES FORKS [hold]");
	for (long i = 0; i < strtol(argv[1], NULL, 0); i++) {
		char *page = mmap(FIRST + 2 * i * PAGE, PAGE, PROT_READ,
				  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);

		if (madvise(page, PAGE, MADV_DONTFORK))
			err(1, "madvise");
	}
	if (argc == 4)
		hold_forks();

	for (long i = 0; i < strtol(argv[2], NULL, 0); i++) {
		/* fork() would hold the locks of malloc(), which the other thread may need. */
		if (_Fork())
			continue;
		report();
		while (access("again", F_OK))
			usleep(POLL_US);
		report();
		_exit(0);
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
