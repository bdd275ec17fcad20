// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: qemu -icount ... -plugin profile_plugin.so,out=FILE|barriers=FILE
 * Counts how often the guest runs each instruction. At each MARK_END, it writes lines of
 * "ADDRESS RUN COUNT" for what ran since the last MARK_START. RUN counts from 1, and all
 * of user space has the address 0. Sampling in the guest would not do: it is blind while
 * interrupts are off, and too coarse for 100 instructions in a fork of 300,000.
 * With barriers=FILE, it writes one line instead: how many barriers and atomic operations ran.
 */
#include <err.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "barrier_kind.h"
#include "mark.h"

#define UNUSED __attribute__((unused))

/* Debian does not package QEMU's header, so these declare what we use of its interface. */
const int qemu_plugin_version = 4;

struct qemu_plugin_tb;
struct qemu_plugin_insn;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*callback)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *insn,
					    void (*callback)(unsigned int, void *),
					    int register_access, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *block);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *insn);
size_t qemu_plugin_insn_data(const struct qemu_plugin_insn *insn, void *bytes, size_t size);

struct counter {
	uint64_t address;
	uint64_t count;
	struct counter *next;
};

/* With -icount, one thread runs all CPUs, so these need no lock. */
static struct counter user_space, *counters = &user_space;
static unsigned int nr_runs;
static FILE *out;
static bool counts_barriers, is_arm64;
static struct counter by_kind[KIND_PLAIN];

static void on_instruction(unsigned int cpu UNUSED, void *data)
{
	struct counter *counter = data;

	counter->count++;
}

static void on_start(unsigned int cpu UNUSED, void *data UNUSED)
{
	for (struct counter *counter = counters; counter; counter = counter->next)
		counter->count = 0;
	memset(by_kind, 0, sizeof(by_kind));
}

static void on_end(unsigned int cpu UNUSED, void *data UNUSED)
{
	nr_runs++;
	if (counts_barriers)
		fprintf(out, "%" PRIu64 " %" PRIu64 "\n", by_kind[KIND_BARRIER].count,
			by_kind[KIND_ATOMIC].count);
	for (const struct counter *counter = counters; counter; counter = counter->next) {
		if (counter->count)
			fprintf(out, "%016" PRIx64 " %u %" PRIu64 "\n", counter->address, nr_runs,
				counter->count);
	}
	if (fflush(out) || ferror(out))
		err(1, "cannot write the counts");
}

/* Code that is translated again gets another counter, and the report adds them up. */
static struct counter *new_counter(uint64_t address)
{
	struct counter *counter = malloc(sizeof(*counter));

	if (!counter)
		err(1, "malloc");
	*counter = (struct counter){ .address = address, .next = counters };
	counters = counter;
	return counter;
}

static bool is_mark(const struct qemu_plugin_insn *insn, enum mark mark)
{
	uint64_t code = 0;
	const size_t size = qemu_plugin_insn_data(insn, &code, sizeof(code));

	return (size == MARK_X86_SIZE && code == MARK_X86(mark)) ||
	       (size == MARK_ARM64_SIZE && code == MARK_ARM64(mark));
}

/* NULL for an instruction that is not counted. */
static struct counter *counter_for(const struct qemu_plugin_insn *insn)
{
	const uint64_t address = qemu_plugin_insn_vaddr(insn);
	enum barrier_kind kind;
	uint64_t code = 0;

	/* The kernel has the upper half of the address space. */
	if (!counts_barriers)
		return address >> 63 ? new_counter(address) : &user_space;
	qemu_plugin_insn_data(insn, &code, sizeof(code));
	kind = is_arm64 ? arm64_kind(code) : x86_kind(code);
	return kind == KIND_PLAIN ? NULL : &by_kind[kind];
}

static void instrument(struct qemu_plugin_insn *insn)
{
	struct counter *counter = counter_for(insn);
	const bool is_user = !(qemu_plugin_insn_vaddr(insn) >> 63);

	if (is_user && is_mark(insn, MARK_START))
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_start, 0, NULL);
	else if (is_user && is_mark(insn, MARK_END))
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_end, 0, NULL);
	else if (counter)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_instruction, 0, counter);
}

static void on_translation(uint64_t id UNUSED, struct qemu_plugin_tb *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++)
		instrument(qemu_plugin_tb_get_insn(block, i));
}

/* @info starts with the name of the guest's architecture. */
int qemu_plugin_install(uint64_t id, const char *const *info, int argc, char **argv)
{
	const char *path = argc == 1 ? strchr(argv[0], '=') : NULL;

	if (!path)
		errx(1, "the plugin takes one argument, out=FILE or barriers=FILE");
	counts_barriers = argv[0][0] == 'b';
	is_arm64 = !strcmp(*info, "aarch64");
	out = fopen(path + 1, "we");
	if (!out)
		err(1, "%s", argv[0]);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
