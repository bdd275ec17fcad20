// SPDX-License-Identifier: GPL-2.0-only
/* Usage: killed_at fsync|rename COMMAND...   Runs it, to die of SIGSYS at that system call. */
#include <err.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifndef SYS_rename
#define SYS_rename SYS_renameat
#endif

static void die_at_call(unsigned int number)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = { sizeof(rules) / sizeof(rules[0]), rules };
	const struct rlimit no_core = { 0 };

	if (setrlimit(RLIMIT_CORE, &no_core) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		err(1, "seccomp");
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "no command");
	if (!strcmp(argv[1], "fsync"))
		die_at_call(SYS_fsync);
	else if (!strcmp(argv[1], "rename"))
		die_at_call(SYS_rename);
	else
		errx(2, "unknown system call %s", argv[1]);
	execvp(argv[2], argv + 2);
	err(127, "%s", argv[2]);
}
