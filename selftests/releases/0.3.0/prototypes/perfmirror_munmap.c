// SPDX-License-Identifier: GPL-2.0-only
/* A new record behind a new flag of the attr, for each call of munmap(2). */
#include <linux/compat.h>
#include <linux/perfmirror_patch.h>
#include <trace/events/syscalls.h>
#include <asm/syscall.h>

PERFMIRROR_ATTR_FLAG(munmap, 60, TRACKING, "include munmap events");

PERFMIRROR_NEW_RECORD(munmap, 40, munmap, U32, pid, U32, tid, ADDRESS, addr, ADDRESS, len);

PERFMIRROR_TRACEPOINT(munmap, sys_enter, struct pt_regs *, regs, long, number)
{
	unsigned long arguments[6];

	if (number != __NR_munmap || in_compat_syscall())
		return;
	syscall_get_arguments(current, regs, arguments);
	munmap_emit(out, perfmirror_pid(out, current), perfmirror_tid(out, current), arguments[0],
		    arguments[1]);
}
module_perfmirror_patch(munmap, PERFMIRROR_TYPES(&munmap_type));

MODULE_DESCRIPTION("PERF_RECORD_MUNMAP");
MODULE_LICENSE("GPL");
