// SPDX-License-Identifier: GPL-2.0-only
/* Prints the rate of this machine's time-stamp counter, which an emulated guest shares. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>

struct reading {
	unsigned long long ticks;
	double milliseconds;
};

/* Of many tries, the quickest is one that nothing has interrupted. */
static struct reading read_both_clocks(void)
{
	unsigned long long before, taken, quickest = -1;
	struct reading best = {};
	struct timespec now;

	for (int i = 0; i < 1000; i++) {
		before = __rdtsc();
		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		taken = __rdtsc() - before;
		if (taken < quickest) {
			quickest = taken;
			best = (struct reading){ before, now.tv_sec * 1e3 + now.tv_nsec / 1e6 };
		}
	}
	return best;
}

int main(void)
{
	struct reading start = read_both_clocks(), end;

	usleep(200000);
	end = read_both_clocks();
	printf("%.0f\n", (end.ticks - start.ticks) / (end.milliseconds - start.milliseconds));
	return 0;
}
