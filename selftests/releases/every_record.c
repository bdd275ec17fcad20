// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes story.data, with each type of record and each optional JSON field, many
 * of which no recording can be relied on to have. The script "record" runs it.
 */
#include <kselftest.h>
#include <signal.h>
#include <sys/wait.h>

#include "../host/maps_story.h"

#define SAMPLE_ID 12
#define NOT_UTF8  "/\xff"
/* file_fields() in lib/release.sh asks about this process, and its pages 1, 4 and 6 to 8. */
#define PARENT LEADER(5)
#define CHILD  LEADER(6)
/* It was running before the story began. */
#define ELDER LEADER(7)

#define CGROUP_ID  21
#define MNT_NS	   4026531841
#define RAW_NUMBER 42

enum {
	PLAIN_TYPE = 1,
	EXTENSION_TYPE,
	RAW_TYPE
};

/* For WORDS(): the items of a companion. */
#define BUILD_ID       PAIR(PERFMIRROR_ITEM_BUILD_ID, 24), PAIR(4, 0xcefaedfe), 0, 0
#define CONTAINER      PAIR(PERFMIRROR_ITEM_CONTAINER, 16), CGROUP_ID, MNT_NS
#define ROOT(kind)     PAIR(PERFMIRROR_ITEM_ROOT, 24), PAIR(kind, 8), PAIR(1, 0), 2
#define EXTENSION      PAIR(PERFMIRROR_ITEM_PROTO, 16), EXTENSION_TYPE, 24
#define STATUS(status) PAIR(PERFMIRROR_ITEM_EXIT_STATUS, 32), status, SEC / 2, 3 * PAGE, 2 * PAGE
#define MAPPING_ITEMS \
	FILE_ID(0, 35, 257, 8, 256), BUILD_ID, CONTAINER, ROOT(PERFMIRROR_ROOT_TASK), EXTENSION

static void open_story(void)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = STORY };
	struct perf_event_attr attrs[] = { usual_attr(), usual_attr() };
	const struct perfmirror_event events[] = {
		{ sizeof(events[0]), &attrs[0], "dummy", &(const __u64){ ID }, .nr_ids = 1 },
		{ sizeof(events[1]), &attrs[1], "clock\xff", &(const __u64){ SAMPLE_ID },
		  .nr_ids = 1 },
	};

	attrs[1].config = PERF_COUNT_SW_CPU_CLOCK;
	attrs[1].sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_ADDR | PERF_SAMPLE_STREAM_ID |
				PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN;
	attrs[1].read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING;
	story.time = SEC;
	must(perfmirror_writer_open(&output,
				    (const struct perfmirror_event *[]){ &events[0], &events[1] },
				    ARRAY_SIZE(events), &story.writer));
}

static void tell_payload_of(__u64 task, __u32 subtype, const void *payload, size_t size)
{
	__u64 words[56] = { subtype, ID, task, PAIR(story.cpu, size), story.time };

	memcpy(words + 5, payload, size);
	tell(PERFMIRROR_RECORD_SYNTH, 0, task, words, 5 * sizeof(words[0]) + size, NULL);
}

static void tell_payload(__u32 subtype, const void *payload, size_t size)
{
	tell_payload_of(PARENT, subtype, payload, size);
}

static void tell_arguments(__u64 task, __u32 flags)
{
	struct payload {
		struct perfmirror_exec fixed;
		char path[8], cwd[8], argv[8];
	} exec = { .path = NOT_UTF8, .cwd = NOT_UTF8, .argv = "x\0-\xff" };

	exec.fixed = (struct perfmirror_exec){
		.flags = flags,
		.uid = 1000,
		.ns_pid = 1,
		.path_offset = offsetof(struct payload, path),
		.cwd_offset = offsetof(struct payload, cwd),
		.argv_offset = offsetof(struct payload, argv),
		.argv_size = 4,
		.path_root = PERFMIRROR_ROOT_TASK,
		.cwd_root = PERFMIRROR_ROOT_OUTSIDE,
	};
	tell_payload_of(task, PERFMIRROR_SYNTH_EXEC, &exec, sizeof(exec));
}

/* An extension of MMAP2, and a raw type whose number perf has no name for. */
static void tell_roles(void)
{
	const struct {
		__u32 type_id;
		__u32 nr_fields;
		char name[PERFMIRROR_NAME_SIZE];
		struct perfmirror_proto_field field;
		struct perfmirror_proto_role role;
	} extension = {
		.type_id = EXTENSION_TYPE,
		.nr_fields = 1,
		.name = "more",
		.field = { .name = "number", .kind = PERFMIRROR_FIELD_UNSIGNED },
		.role = { .kind = PERFMIRROR_PROTO_EXTENSION, .record_type = PERF_RECORD_MMAP2 },
	};
	const struct {
		__u32 type_id;
		__u32 nr_fields;
		char name[PERFMIRROR_NAME_SIZE];
		struct perfmirror_proto_role role;
	} raw = {
		.type_id = RAW_TYPE,
		.name = "patch",
		.role = { .kind = PERFMIRROR_PROTO_RAW, .record_type = RAW_NUMBER, .attr_bit = 63 },
	};

	tell_payload(PERFMIRROR_SYNTH_PROTO_TYPE, &extension, sizeof(extension));
	tell_payload(PERFMIRROR_SYNTH_PROTO_TYPE, &raw, sizeof(raw));
	tell(RAW_NUMBER, 0, PARENT, WORDS(0xefcdab), NULL);
}

/* A file is known by its inode, its build id or its name alone. */
static void tell_mappings(__u64 task)
{
	tell_inode(task, 1, 3, 5, 97, 1, NOT_UTF8);
	tell_items(task, WORDS(MAPPING_ITEMS));
	tell_inode(task, 4, 5, 4, 0, 0, "//anon");
	tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, task,
	     WORDS(task, 6 * PAGE, PAGE, 0, PAIR(4, 0xefbeadde), 0, 0,
		   PAIR(PROT_READ, MAP_PRIVATE)),
	     "/built");
	tell(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, task, WORDS(task, 7 * PAGE, PAGE, 0),
	     "/named\xff");
	tell_items(task, WORDS(BUILD_ID, CONTAINER, ROOT(PERFMIRROR_ROOT_READER), EXTENSION));
	/* On such a device, a file without a file id is uncertain. */
	tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, task,
	     WORDS(task, 9 * PAGE, PAGE, 0, PAIR(0, 36), 98, 1, PAIR(PROT_READ, MAP_PRIVATE)),
	     "/uncertain");
}

static void tell_kernel_code(void)
{
	const __u64 address = 0xffffffffc0001000;

	tell(PERF_RECORD_KSYMBOL, 0, PARENT, WORDS(address, PAIR(64, PERF_RECORD_KSYMBOL_TYPE_BPF)),
	     "bpf_prog_\xff");
	tell(PERF_RECORD_BPF_EVENT, 0, PARENT,
	     WORDS(PAIR(PERF_BPF_EVENT_PROG_LOAD, 17), 0xefcdab8967452301), NULL);
	/* Two lengths of 2, then the old bytes and the new ones. */
	tell(PERF_RECORD_TEXT_POKE, 0, PARENT, WORDS(address, PAIR(0x00020002, 0x0aeb90cc)), NULL);
}

static void tell_perf_types(void)
{
	tell(PERF_RECORD_CGROUP, 0, PARENT, WORDS(CGROUP_ID), NOT_UTF8);
	tell_exec(5);
	tell_arguments(PARENT, PERFMIRROR_EXEC_ARGV_CUT);
	tell(PERF_RECORD_NAMESPACES, 0, PARENT, WORDS(PARENT, 2, 4, MNT_NS - 1, 4, MNT_NS - 2),
	     NULL);
	tell(PERF_RECORD_COMM, 0, PARENT, WORDS(PARENT), NOT_UTF8);
	tell(PERF_RECORD_ITRACE_START, 0, PARENT, WORDS(PARENT), NULL);
	tell_task(PERF_RECORD_FORK, PERFMIRROR_MISC_SYNTHETIC, ELDER, LEADER(1));
	tell_arguments(ELDER, PERFMIRROR_EXEC_SNAPSHOT | PERFMIRROR_EXEC_HIDDEN);
	tell_fork(CHILD, PARENT);
	tell_items(PARENT, WORDS(CONTAINER));
	tell_mappings(PARENT);
	tell_mappings(CHILD);
	tell(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, PARENT, &story.time, 0, NULL);
	tell(PERF_RECORD_SWITCH_CPU_WIDE, 0, PARENT, WORDS(CHILD), NULL);
	tell(PERF_RECORD_SWITCH_CPU_WIDE, PERF_RECORD_MISC_SWITCH_OUT, PARENT, WORDS(CHILD), NULL);
	tell(PERF_RECORD_THROTTLE, 0, PARENT, WORDS(story.time, SAMPLE_ID, SAMPLE_ID), NULL);
	tell(PERF_RECORD_UNTHROTTLE, 0, PARENT, WORDS(story.time, SAMPLE_ID, SAMPLE_ID), NULL);
	tell(PERF_RECORD_LOST_SAMPLES, 0, PARENT, WORDS(2), NULL);
	/* No sample waits for these frames, so they have a line of their own. */
	tell(PERFMIRROR_RECORD_CALLCHAIN_DEFERRED, 0, PARENT, WORDS(100, 1, 0x1234), NULL);
	tell_lost();
	tell_exit(CHILD);
	tell_items(CHILD, WORDS(CONTAINER, STATUS(SIGSEGV | WCOREFLAG)));
	tell_exit(ELDER);
	tell_items(ELDER, WORDS(STATUS(PAIR(W_EXITCODE(3, 0), PERFMIRROR_EXIT_NO_PROGRAM_RSS))));
}

static void tell_sample(void)
{
	const __u64 ip = 0x1234, addr = 0x4321, period = 1000, enabled = 30, running = 20;

	must(perfmirror_writer_write(story.writer,
				     RECORD(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, SAMPLE_ID,
					    ip, PARENT, story.time, addr, SAMPLE_ID, story.cpu,
					    period,
					    /* One counter */ 1, enabled, running, 77, SAMPLE_ID,
					    /* The call chain */ 2, PERF_CONTEXT_USER, ip)));
	story.time += SEC;
}

static void tell_synth_types(void)
{
	tell_payload(PERFMIRROR_SYNTH_MISSED_TASK, WORDS(LEADER(8), ENOSPC));
	tell_payload(PERFMIRROR_SYNTH_SNAPSHOT_BEGIN, WORDS(PAIR(PERFMIRROR_SNAPSHOT_HEALS, 1)));
	tell_payload(PERFMIRROR_SYNTH_SNAPSHOT_END, WORDS(PAIR(PERFMIRROR_SNAPSHOT_CONTINUES, 1)));
	tell_payload(PERFMIRROR_SYNTH_UNMAP, WORDS(20 * PAGE, PAGE));
	tell_payload(PERFMIRROR_SYNTH_REMAP, WORDS(20 * PAGE, PAGE, 30 * PAGE, 2 * PAGE, 1));
	tell_payload(PERFMIRROR_SYNTH_FORK_COPY, WORDS(PERFMIRROR_FORK_COPY_INEXACT));
	tell_payload(PERFMIRROR_SYNTH_FORK_OMIT, WORDS(30 * PAGE, PAGE));
	tell_payload(PERFMIRROR_SYNTH_SHARE_VM, WORDS(PAIR(9, 7)));
	/* As after perf inject, which can part a companion from its record. */
	tell_payload(PERFMIRROR_SYNTH_COMPANION, WORDS(MAPPING_ITEMS, STATUS(0)));
	for (__u32 reason = 1; perfmirror_unwatched_reason_name(reason); reason++)
		tell_payload(PERFMIRROR_SYNTH_UNWATCHED, WORDS(reason));
	tell_payload(PERFMIRROR_SYNTH_PROCESS_END, "", 0);
}

/* A type with a field of each kind, and a record of it whose texts are not UTF-8. */
static void tell_prototype(void)
{
	struct {
		__u32 type_id;
		__u32 nr_fields;
		char name[PERFMIRROR_NAME_SIZE];
		struct perfmirror_proto_field fields[PERFMIRROR_FIELD_STRINGS];
	} type = { .type_id = PLAIN_TYPE, .nr_fields = ARRAY_SIZE(type.fields), .name = "kinds" };

	for (size_t i = 0; i < type.nr_fields; i++) {
		type.fields[i].kind = i + 1;
		snprintf(type.fields[i].name, sizeof(type.fields[i].name), "%s",
			 perfmirror_field_kind_name(i + 1));
	}
	tell_payload(PERFMIRROR_SYNTH_PROTO_TYPE, &type, sizeof(type));
	tell_payload(PERFMIRROR_SYNTH_PROTO,
		     WORDS(type.type_id, 3, -3, 0xabc, 2, 0xff61, 2, 0xcdab, 4, 0x00ff0061));
}

int main(void)
{
	open_story();
	tell_payload(PERFMIRROR_SYNTH_WALL_CLOCK, WORDS(SEC, 1700000000 * SEC, CLOCK_MONOTONIC));
	tell_roles();
	tell_perf_types();
	tell_kernel_code();
	tell_sample();
	tell_synth_types();
	tell_prototype();
	must(perfmirror_writer_close(story.writer));
	return 0;
}
