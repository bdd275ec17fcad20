// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: turns ROUNDS [FIFO]
 * Two threads take turns on CPU 0. "faulter" makes 50 page faults in each round,
 * and "spinner" none. With FIFO, they begin once that is opened, and keep it open.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define FAULTS 50

static sem_t faulters_turn, spinners_turn;
static pthread_barrier_t ready;
static long rounds;

static long thread_time(void)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

static void spin(long milliseconds)
{
	for (const long end = thread_time() + milliseconds * 1000000; thread_time() < end;)
		;
}

static void fault(void)
{
	const size_t page = getpagesize();
	volatile char *memory = mmap(NULL, FAULTS * page, PROT_READ | PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	for (int i = 0; i < FAULTS; i++)
		memory[i * page] = 1;
	munmap((void *)memory, FAULTS * page);
}

static void *faulter(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&ready);
	for (long i = 0; i < rounds; i++) {
		sem_wait(&faulters_turn);
		fault();
		sem_post(&spinners_turn);
	}
	/* A count shows only in a later sample. */
	spin(100);
	return NULL;
}

static void *spinner(void *name)
{
	prctl(PR_SET_NAME, name);
	pthread_barrier_wait(&ready);
	for (long i = 0; i < rounds; i++) {
		sem_wait(&spinners_turn);
		spin(3);
		sem_post(&faulters_turn);
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t threads[2];
	cpu_set_t cpus;

	if (argc != 2 && argc != 3)
		errx(2, "usage: turns ROUNDS [FIFO]");
	rounds = strtol(argv[1], NULL, 10);
	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "sched_setaffinity");

	sem_init(&faulters_turn, 0, 0);
	sem_init(&spinners_turn, 0, 0);
	pthread_barrier_init(&ready, NULL, 3);
	if (pthread_create(&threads[0], NULL, faulter, "faulter") ||
	    pthread_create(&threads[1], NULL, spinner, "spinner"))
		errx(1, "cannot start a thread");
	pthread_barrier_wait(&ready);
	if (argc == 3 && open(argv[2], O_WRONLY) < 0)
		err(1, "%s", argv[2]);
	sem_post(&faulters_turn);
	pthread_join(threads[0], NULL);
	pthread_join(threads[1], NULL);
	return 0;
}
