/* SPDX-License-Identifier: GPL-2.0-only */
/* A BPF program for tests and workloads. It is attached to nothing. */
#ifndef SELFTESTS_BPF_PROGRAM_H
#define SELFTESTS_BPF_PROGRAM_H

#include <linux/bpf.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define BPF_ROUNDS 500

/* It has two functions: the first calls the second, and then counts. Returns a descriptor. */
static inline int load_bpf_program_of_type(const char *name, enum bpf_prog_type type)
{
	const struct bpf_insn code[] = {
		{ .code = BPF_JMP | BPF_CALL, .src_reg = BPF_PSEUDO_CALL, .imm = 3 },
		{ .code = BPF_ALU64 | BPF_ADD, .imm = 1 },
		{ .code = BPF_JMP | BPF_JLT | BPF_K, .off = -2, .imm = BPF_ROUNDS },
		{ .code = BPF_JMP | BPF_EXIT },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.prog_type = type;
	attr.insn_cnt = sizeof(code) / sizeof(code[0]);
	attr.insns = (uintptr_t)code;
	attr.license = (uintptr_t) "GPL";
	strncpy(attr.prog_name, name, sizeof(attr.prog_name) - 1);
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attr, sizeof(attr));
}

static inline int load_bpf_program(const char *name)
{
	return load_bpf_program_of_type(name, BPF_PROG_TYPE_SOCKET_FILTER);
}

#endif
