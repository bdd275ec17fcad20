// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gets the programs' functions from bpf(), and their full names from /proc/kallsyms. */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "symbols/bpf_code.h"

/* The verifier allows 256 functions in a program, and can add one. */
#define MAX_FUNCTIONS 260

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* The kernel refuses an attr whose unused bytes are not zero. */
static int ask_with_id(enum bpf_cmd command, __u32 id, __u32 *next_id)
{
	union bpf_attr attr;
	int ret;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	ret = bpf(command, &attr);
	if (next_id)
		*next_id = attr.next_id;
	return ret;
}

static bool get_info(__u32 id, struct bpf_prog_info *info)
{
	const int fd = ask_with_id(BPF_PROG_GET_FD_BY_ID, id, NULL);
	union bpf_attr attr;
	int ret;

	if (fd < 0)
		return false;
	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = sizeof(*info);
	attr.info.info = (uintptr_t)info;
	ret = bpf(BPF_OBJ_GET_INFO_BY_FD, &attr);
	close(fd);
	return !ret;
}

bool perfmirror__may_list_bpf(void)
{
	return !ask_with_id(BPF_PROG_GET_NEXT_ID, 0, NULL) || errno == ENOENT || errno == ENOSYS;
}

static struct bpf_code *add_code(struct bpf_code_list *list, __u64 start, __u32 length)
{
	struct bpf_code *grown = grow_array(list->at, list->count, &list->room, sizeof(*grown));

	if (!grown)
		return NULL;
	list->at = grown;
	grown[list->count] = (struct bpf_code){ .start = start, .length = length };
	return &grown[list->count++];
}

/* The kernel's own name is longer if it has BTF, but net.core.bpf_jit_kallsyms can hide that. */
static void name_by_tag(struct bpf_code *code, const __u8 *tag, const char *name)
{
	char *end = stpcpy(code->name, "bpf_prog_");

	for (size_t i = 0; i < BPF_TAG_SIZE; i++)
		end += sprintf(end, "%02x", tag[i]);
	if (*name)
		sprintf(end, "_%.*s", BPF_OBJ_NAME_LEN, name);
}

static int add_program(struct bpf_code_list *list, __u32 id)
{
	__u64 starts[MAX_FUNCTIONS] = {};
	__u32 lengths[MAX_FUNCTIONS] = {};
	__u8 tags[MAX_FUNCTIONS][BPF_TAG_SIZE] = {};
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MAX_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = MAX_FUNCTIONS,
		.jited_func_lens = (uintptr_t)lengths,
		.nr_prog_tags = MAX_FUNCTIONS,
		.prog_tags = (uintptr_t)tags,
	};

	/* It has been unloaded since. */
	if (!get_info(id, &info))
		return 0;
	/* A program that is not compiled has no length, and a hidden address stays 0. */
	for (size_t i = 0; i < MAX_FUNCTIONS && starts[i] && lengths[i]; i++) {
		struct bpf_code *code = add_code(list, starts[i], lengths[i]);

		if (!code)
			return fail_no_memory();
		name_by_tag(code, i ? tags[i] : info.tag, i ? "F" : info.name);
		code->program_id = i ? 0 : id;
		memcpy(&code->program_tag, info.tag, sizeof(code->program_tag));
	}
	return 0;
}

static int compare_starts(const void *a, const void *b)
{
	const struct bpf_code *left = a, *right = b;

	return (left->start > right->start) - (left->start < right->start);
}

/* A line is "address type name<tab>[bpf]". The list's first @nr_functions are sorted. */
static int take_symbol(struct bpf_code_list *list, size_t nr_functions, const char *line)
{
	struct bpf_code key = { .start = strtoull(line, NULL, 16) }, *code;

	if (!key.start || sscanf(line, "%*s %*s %511s", key.name) != 1)
		return 0;
	if (!strncmp(key.name, "bpf_prog_", strlen("bpf_prog_"))) {
		code = bsearch(&key, list->at, nr_functions, sizeof(key), compare_starts);
	} else {
		/* Nothing tells the size of a trampoline, but it is at most a page. */
		code = add_code(list, key.start, sysconf(_SC_PAGESIZE));
		if (!code)
			return fail_no_memory();
	}
	if (code)
		memcpy(code->name, key.name, sizeof(code->name));
	return 0;
}

static int read_symbols(struct bpf_code_list *list)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	const size_t nr_functions = list->count;
	char line[2 * BPF_SYMBOL_SIZE];
	int err = 0;

	if (!symbols)
		return 0;
	qsort(list->at, list->count, sizeof(*list->at), compare_starts);
	while (!err && fgets(line, sizeof(line), symbols)) {
		if (strstr(line, "\t[bpf]\n"))
			err = take_symbol(list, nr_functions, line);
	}
	fclose(symbols);
	return err;
}

/* Trampolines share their pages with other code. */
static void remove_overlaps(const struct bpf_code_list *list)
{
	qsort(list->at, list->count, sizeof(*list->at), compare_starts);
	for (size_t i = 1; i < list->count; i++) {
		struct bpf_code *before = &list->at[i - 1];

		before->length = min_size(before->length, list->at[i].start - before->start);
	}
}

int perfmirror__list_bpf_code(struct bpf_code_list *list)
{
	__u32 id = 0;
	int err = 0;

	while (!err && !ask_with_id(BPF_PROG_GET_NEXT_ID, id, &id))
		err = add_program(list, id);
	/* Reading kallsyms is slow, and without a program there is no trampoline. */
	if (err || !list->count)
		return err;
	err = read_symbols(list);
	remove_overlaps(list);
	return err;
}
