/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The BPF code that is in the kernel now. A module has no way to list it. */
#ifndef LIB_BPF_CODE_H
#define LIB_BPF_CODE_H

#include "base/base.h"

/* The kernel's KSYM_NAME_LEN. */
#define BPF_SYMBOL_SIZE 512

/* A function of a program, or a trampoline. */
struct bpf_code {
	__u64 start;
	__u32 length;
	/* Set only in the first function of a program. */
	__u32 program_id;
	__u64 program_tag;
	char name[BPF_SYMBOL_SIZE];
};

struct bpf_code_list {
	struct bpf_code *at;
	size_t count, room;
};

bool perfmirror__may_list_bpf(void);
/* Fills an empty list with what the caller may see. The caller frees @list->at in any case. */
int perfmirror__list_bpf_code(struct bpf_code_list *list);

#endif /* LIB_BPF_CODE_H */
