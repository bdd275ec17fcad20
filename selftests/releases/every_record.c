// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes story.data, with each type of record and each optional JSON field, many
 * of which no recording can be relied on to have. The script "record" runs it.
 */
#include <kselftest.h>

#include "../host/maps_story.h"

#define SAMPLE_ID 12
#define NOT_UTF8  "/\xff"
/* file_fields() in lib/release.sh asks about this process, and its pages 1, 4 and 6 to 8. */
#define PARENT LEADER(5)
#define CHILD  LEADER(6)

static void open_story(void)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = STORY };
	struct perf_event_attr attrs[] = { usual_attr(), usual_attr() };
	const struct perfmirror_event events[] = {
		{ sizeof(events[0]), &attrs[0], "dummy", &(const __u64){ ID }, 1, 0 },
		{ sizeof(events[1]), &attrs[1], "clock\xff", &(const __u64){ SAMPLE_ID }, 1, 0 },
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

static void tell_payload(__u32 subtype, const void *payload, size_t size)
{
	__u64 words[56] = { subtype, ID, PARENT, PAIR(story.cpu, size), story.time };

	memcpy(words + 5, payload, size);
	tell(PERFMIRROR_RECORD_SYNTH, 0, PARENT, words, 5 * sizeof(words[0]) + size, NULL);
}

/* A file is known by its inode, its build id or its name alone. */
static void tell_mappings(__u64 task)
{
	tell_inode(task, 1, 3, 5, 97, 1, NOT_UTF8);
	tell_items(task, WORDS(FILE_ID(0, 35, 257, 8, 256)));
	tell_inode(task, 4, 5, 4, 0, 0, "//anon");
	tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID, task,
	     WORDS(task, 6 * PAGE, PAGE, 0, PAIR(4, 0xefbeadde), 0, 0,
		   PAIR(PROT_READ, MAP_PRIVATE)),
	     "/built");
	tell(PERF_RECORD_MMAP, PERF_RECORD_MISC_USER, task, WORDS(task, 7 * PAGE, PAGE, 0),
	     "/named\xff");
}

static void tell_perf_types(void)
{
	tell_exec(5);
	tell(PERF_RECORD_COMM, 0, PARENT, WORDS(PARENT), NOT_UTF8);
	tell(PERF_RECORD_ITRACE_START, 0, PARENT, WORDS(PARENT), NULL);
	tell_task(PERF_RECORD_FORK, PERFMIRROR_MISC_SYNTHETIC, LEADER(7), LEADER(1));
	tell_fork(CHILD, PARENT);
	tell_mappings(PARENT);
	tell_mappings(CHILD);
	tell(PERF_RECORD_SWITCH, PERF_RECORD_MISC_SWITCH_OUT, PARENT, &story.time, 0, NULL);
	tell(PERF_RECORD_SWITCH_CPU_WIDE, 0, PARENT, WORDS(CHILD), NULL);
	tell(PERF_RECORD_THROTTLE, 0, PARENT, WORDS(story.time, SAMPLE_ID, SAMPLE_ID), NULL);
	tell(PERF_RECORD_UNTHROTTLE, 0, PARENT, WORDS(story.time, SAMPLE_ID, SAMPLE_ID), NULL);
	tell(PERF_RECORD_LOST_SAMPLES, 0, PARENT, WORDS(2), NULL);
	tell_lost();
	tell_exit(CHILD);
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
	tell_payload(PERFMIRROR_SYNTH_UNWATCHED, WORDS(PERFMIRROR_UNWATCHED_EXEC));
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
	} type = { .type_id = 1, .nr_fields = ARRAY_SIZE(type.fields), .name = "kinds" };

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
	tell_perf_types();
	tell_sample();
	tell_synth_types();
	tell_prototype();
	must(perfmirror_writer_close(story.writer));
	return 0;
}
