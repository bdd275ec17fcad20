/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* doctor's checks. Each gets a finding that says "works", and changes it if that is not so. */
#ifndef CLI_DOCTOR_CHECKS_H
#define CLI_DOCTOR_CHECKS_H

#include <stddef.h>

#include "doctor/finding.h"

#define PARAMETERS "/sys/module/perfmirror/parameters/"

/* system.c */
void check_module(struct finding *finding);
void check_perf(struct finding *finding);
void check_io_uring(struct finding *finding);
void check_mm_calls(struct finding *finding);
/* Reads the first line of a file, without its newline. After a failure, @text is empty. */
bool read_line(const char *path, char *text, size_t size);

/* sideband.c */
void check_mmap(struct finding *finding);
void check_build_id(struct finding *finding);
void check_comm(struct finding *finding);
void check_exec(struct finding *finding);
void check_fork(struct finding *finding);
void check_exit(struct finding *finding);
void check_switch(struct finding *finding);
void check_itrace_start(struct finding *finding);
void check_target_all(struct finding *finding);
void check_wall_clock(struct finding *finding);
void check_clock_steps(struct finding *finding);

/* address_space.c */
void check_snapshot(struct finding *finding);
void check_heal(struct finding *finding);
void check_unmap(struct finding *finding);
void check_move(struct finding *finding);
void check_grow(struct finding *finding);
void check_fork_copy(struct finding *finding);

/* overlay.c */
void check_overlay_names(struct finding *finding);
void check_file_id(struct finding *finding);

/* cgroups.c */
void check_cgroup_leave(struct finding *finding);
void check_cgroup_outside(struct finding *finding);
void check_cgroup_removal(struct finding *finding);
void check_new_cgroup(struct finding *finding);

/* optional_records.c */
void check_exec_args(struct finding *finding);
void check_namespaces(struct finding *finding);
void check_ksymbol(struct finding *finding);
void check_bpf_event(struct finding *finding);
void check_text_poke(struct finding *finding);

/* samples.c */
void check_samples(struct finding *finding);
void check_call_chains(struct finding *finding);
void check_group_reads(struct finding *finding);
void check_hardware_events(struct finding *finding);

#endif /* CLI_DOCTOR_CHECKS_H */
