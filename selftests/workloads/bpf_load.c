// SPDX-License-Identifier: GPL-2.0-only
/* bpf_load NAME SECONDS: loads a BPF program, says so, and runs it for that much CPU time. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "bpf_program.h"
#include "work_clock.h"

int main(int argc, char **argv)
{
	static const char packet[64];
	struct work_clock clock = {};
	union bpf_attr attr;
	int fd;

	if (argc != 3)
		errx(2, "usage: bpf_load NAME SECONDS");
	fd = load_bpf_program(argv[1]);
	if (fd < 0)
		err(1, "cannot load the program");
	puts("loaded");
	fflush(stdout);

	while (seconds_worked(&clock) < strtod(argv[2], NULL)) {
		memset(&attr, 0, sizeof(attr));
		attr.test.prog_fd = fd;
		attr.test.data_in = (uintptr_t)packet;
		attr.test.data_size_in = sizeof(packet);
		attr.test.repeat = 1000;
		if (syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attr, sizeof(attr)) && errno != EINTR)
			err(1, "cannot run the program");
	}
	return 0;
}
