// SPDX-License-Identifier: GPL-2.0-only
/* Attaches a BPF program to an event as libbpf does, and prints how: by a link, or by the ioctl. */
#include <err.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <sys/ioctl.h>

#include "bpf_program.h"

int main(void)
{
	struct perf_event_attr clock = {
		.size = sizeof(clock),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = 1000000000,
	};
	const int event = syscall(SYS_perf_event_open, &clock, 0, -1, -1, 0);
	const int program = load_bpf_program_of_type("on_event", BPF_PROG_TYPE_PERF_EVENT);
	union bpf_attr link;

	if (event < 0 || program < 0)
		err(1, "cannot make the event or the program");
	memset(&link, 0, sizeof(link));
	link.link_create.prog_fd = program;
	link.link_create.target_fd = event;
	link.link_create.attach_type = BPF_PERF_EVENT;
	if (syscall(SYS_bpf, BPF_LINK_CREATE, &link, sizeof(link)) >= 0)
		puts("link");
	else if (errno == EINVAL && !ioctl(event, PERF_EVENT_IOC_SET_BPF, program))
		puts("ioctl");
	else
		err(1, "cannot attach the program");
	return 0;
}
