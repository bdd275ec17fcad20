// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gets the programs' functions from bpf(), and their full names from /proc/kallsyms. */
#include <linux/bpf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "decode/decoder.h"
#include "symbols/bpf_code.h"

/* The verifier allows 256 functions in a program, and can add one. */
#define MAX_FUNCTIONS 260
/* The kernel's. */
#define KSYM_NAME_LEN 512

/* A function of a program, or a trampoline. */
struct bpf_code {
	/* First, as the list is sorted by it. */
	__u64 start;
	__u32 length;
	/* Set only in the first function of a program. */
	__u32 program_id;
	__u64 program_tag;
	char name[KSYM_NAME_LEN];
};

struct bpf_code_list {
	struct bpf_code *at;
	/* The functions come first. */
	size_t nr_functions, count, room;
};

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
	if (!array_reserve(list->at, list->count, &list->room))
		return NULL;
	list->at[list->count] = (struct bpf_code){ .start = start, .length = length };
	return &list->at[list->count++];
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

/* A line is "address type name<tab>[bpf]". */
static int take_symbol(void *context, char *line)
{
	struct bpf_code_list *list = context;
	struct bpf_code key, *code;

	if (!strstr(line, "\t[bpf]\n"))
		return 0;
	key.start = strtoull(line, NULL, 16);
	if (!key.start || sscanf(line, "%*s %*s %511s", key.name) != 1)
		return 0;
	if (!strncmp(key.name, "bpf_prog_", strlen("bpf_prog_"))) {
		code = bsearch(&key, list->at, list->nr_functions, sizeof(key), compare_u64);
	} else {
		/* Nothing tells the size of a trampoline, but it is at most a page. */
		code = add_code(list, key.start, sysconf(_SC_PAGESIZE));
		if (!code)
			return fail_no_memory();
	}
	if (code)
		memcpy(code->name, key.name, strlen(key.name) + 1);
	return 0;
}

static int list_code(struct bpf_code_list *list)
{
	__u32 id = 0;
	int err = 0;

	while (!err && !ask_with_id(BPF_PROG_GET_NEXT_ID, id, &id))
		err = add_program(list, id);
	/* Reading kallsyms is slow, and without a program there is no trampoline. */
	if (err || !list->count)
		return err;
	list->nr_functions = list->count;
	qsort(list->at, list->count, sizeof(*list->at), compare_u64);
	err = perfmirror__each_line("/proc/kallsyms", take_symbol, list);

	/* Trampolines share their pages with other code. */
	qsort(list->at, list->count, sizeof(*list->at), compare_u64);
	for (struct bpf_code *code = list->at; code + 1 < list->at + list->count; code++)
		code->length = min_size(code->length, code[1].start - code->start);
	return err;
}

int perfmirror__write_bpf_programs(struct sink *sink, const struct perfmirror_event *event,
				   __u64 raw_numbers, __u64 time)
{
	struct bpf_code_list list = {};
	struct builder out = {};
	const int err = list_code(&list);

	for (size_t i = 0; i < list.count && !err; i++) {
		const struct bpf_code *code = &list.at[i];

		if (!has_number(raw_numbers, PERF_RECORD_KSYMBOL)) {
			perfmirror__begin_record(&out, PERF_RECORD_KSYMBOL,
						 PERFMIRROR_MISC_SYNTHETIC);
			add_u64(&out, code->start);
			add_u32(&out, code->length);
			add_u16(&out, PERF_RECORD_KSYMBOL_TYPE_BPF);
			add_u16(&out, 0);
			add_name(&out, code->name);
			perfmirror__end_own_record(&out, event, -1, -1, time);
		}
		if (code->program_id && !has_number(raw_numbers, PERF_RECORD_BPF_EVENT)) {
			perfmirror__begin_record(&out, PERF_RECORD_BPF_EVENT,
						 PERFMIRROR_MISC_SYNTHETIC);
			add_u16(&out, PERF_BPF_EVENT_PROG_LOAD);
			add_u16(&out, 0);
			add_u32(&out, code->program_id);
			add_u64(&out, code->program_tag);
			perfmirror__end_own_record(&out, event, -1, -1, time);
		}
	}
	free(list.at);
	return err ? err : perfmirror__sink_take(sink, &out);
}
