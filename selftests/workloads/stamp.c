// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: stamp WORD...
 * A number steps CLOCK_REALTIME by so many seconds. Any other word becomes our
 * name, and is printed with the UTC times of just before and just after.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>

static void print_time(const struct timespec *time)
{
	struct tm utc;
	char date[32];

	strftime(date, sizeof(date), "%FT%T", gmtime_r(&time->tv_sec, &utc));
	printf(" %s.%09ld", date, time->tv_nsec);
}

/* The margin allows for the time between the readings of two clocks. */
static void take_name(const char *name)
{
	const struct timespec margin = { .tv_nsec = 5000000 };
	struct timespec before, after;

	clock_gettime(CLOCK_REALTIME, &before);
	nanosleep(&margin, NULL);
	prctl(PR_SET_NAME, name);
	nanosleep(&margin, NULL);
	clock_gettime(CLOCK_REALTIME, &after);

	fputs(name, stdout);
	print_time(&before);
	print_time(&after);
	putchar('\n');
}

int main(int argc, char **argv)
{
	struct timespec now;

	for (int i = 1; i < argc; i++) {
		const long seconds = strtol(argv[i], NULL, 10);

		if (!seconds) {
			take_name(argv[i]);
			continue;
		}
		clock_gettime(CLOCK_REALTIME, &now);
		now.tv_sec += seconds;
		if (clock_settime(CLOCK_REALTIME, &now))
			err(1, "cannot step the clock");
	}
	return 0;
}
