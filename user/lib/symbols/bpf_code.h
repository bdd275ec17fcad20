/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Describes the BPF code that is in the kernel now. A module has no way to list it. */
#ifndef LIB_BPF_CODE_H
#define LIB_BPF_CODE_H

#include "file/write/sink.h"

bool perfmirror__may_list_bpf(void);
/* Appends what the caller may see, but for the types of record that have a bit in @raw_numbers. */
int perfmirror__write_bpf_programs(struct sink *sink, const struct perfmirror_event *event,
				   __u64 raw_numbers, __u64 time);

#endif /* LIB_BPF_CODE_H */
