// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * The one description of each record. Decoding, text, JSON and the manual's table of fields
 * all follow it, in the order of its rows. The labels of perf's records are perf script's.
 */
#include "decode/mmap2_fields.h"

#undef BODY
#define BODY struct perfmirror_mmap_record
static void take_exec_bit(struct decoder *decoder, struct cursor *bytes)
{
	struct perfmirror_mmap_record *map = &decoder->mmap;

	(void)bytes;
	map->prot = decoder->record.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
}

static const struct record_field mmap_fields[] = {
	FIELD("", INT, AT(pid), " "),
	FIELD("", INT, AT(tid), "/"),
	FIELD("addr", ADDRESS, AT(addr), ": ["),
	FIELD("len", ADDRESS, AT(len), "("),
	FIELD("pgoff", ADDRESS, AT(pgoff), ") @ ", .text_kind = FIELD_HEX_OR_ZERO),
	TAKE(take_exec_bit),
	SHOW(FLAG, BITS(prot, PROT_EXEC), "]: x", .otherwise = "]: r"),
	FIELD("filename", NAME, AT(filename), " "),
	END,
};

const struct record_field perfmirror__identity_fields[] = {
	IDENTITY_FIELDS,
	END,
};

#undef BODY
#define BODY struct perfmirror_comm_record
static const struct record_field comm_fields[] = {
	FIELD("", INT, AT(pid), NULL),
	FIELD("", INT, AT(tid), NULL),
	SHOW(FLAG, AT(exec), " exec"),
	FIELD("comm", NAME, AT(comm), ": "),
	FIELD("exec", FLAG, AT(exec), NULL, .misc = PERF_RECORD_MISC_COMM_EXEC),
	SHOW(INT, AT(pid), ":"),
	SHOW(INT, AT(tid), "/"),
	END,
};

#undef BODY
#define BODY struct perfmirror_task_record
static const struct record_field task_fields[] = {
	FIELD("", INT, AT(pid), "("),
	FIELD("ppid", INT, AT(ppid), NULL),
	FIELD("", INT, AT(tid), ":"),
	SHOW(INT, AT(ppid), "):("),
	FIELD("ptid", INT, AT(ptid), ":"),
	FIELD("", UNSIGNED, AT(time), NULL),
	WORDS(")"),
	END,
};

static const struct record_field itrace_start_fields[] = {
	FIELD("", INT, AT(pid), " pid: "),
	FIELD("", INT, AT(tid), " tid: "),
	END,
};

#undef BODY
#define BODY struct perfmirror_switch_record
static const struct record_field switch_fields[] = {
	FIELD("out", FLAG, AT(out), " OUT", .otherwise = " IN",
	      .misc = PERF_RECORD_MISC_SWITCH_OUT),
	FIELD("preempt", FLAG, AT(preempt), " preempt",
	      .misc = PERF_RECORD_MISC_SWITCH_OUT_PREEMPT),
	END,
};

static const struct record_field wide_switch_fields[] = {
	INCLUDE(switch_fields),
	SHOW(FLAG, AT(out), " next", .otherwise = " prev"),
	FIELD("next_prev_pid", INT, AT(next_prev_pid), " pid/tid: "),
	FIELD("next_prev_tid", INT, AT(next_prev_tid), "/"),
	END,
};

#undef BODY
#define BODY struct perfmirror_lost_record
static const struct record_field lost_samples_fields[] = {
	FIELD("lost", NUMBER, AT(lost), " lost "),
	END,
};

static const struct record_field lost_fields[] = {
	FIELD("event_id", UNSIGNED, AT(id), NULL),
	INCLUDE(lost_samples_fields),
	END,
};

#undef BODY
#define BODY struct perfmirror_throttle_record
static const struct record_field throttle_fields[] = {
	FIELD("", UNSIGNED, AT(time), NULL),
	FIELD("event_id", UNSIGNED, AT(id), " id: "),
	FIELD("", UNSIGNED, AT(stream_id), NULL),
	END,
};

#undef BODY
#define BODY struct perfmirror_namespaces_record
static void take_links(struct decoder *decoder, struct cursor *bytes)
{
	struct perfmirror_namespaces_record *namespaces = &decoder->namespaces;

	/* No record holds more, and the count must not overflow below. */
	namespaces->nr_links = min_size(take_u64(bytes), RECORD_SIZE_LIMIT);
	namespaces->links = take_bytes(bytes, namespaces->nr_links * sizeof(*namespaces->links));
}

static const struct record_field namespaces_fields[] = {
	FIELD("", INT, AT(pid), " "),
	FIELD("", INT, AT(tid), "/"),
	TAKE(take_links),
	SHOW(UNSIGNED, AT(nr_links), " - nr_namespaces: "),
	FIELD("namespaces", NAMESPACES, AT(links), " ", .length = AT(nr_links)),
	END,
};

#undef BODY
#define BODY struct perfmirror_cgroup_record
static const struct record_field cgroup_fields[] = {
	FIELD("cgroup_id", UNSIGNED, AT(id), " cgroup: "),
	FIELD("path", NAME, AT(path), " "),
	END,
};

#undef BODY
#define BODY struct perfmirror_ksymbol_record
static const struct record_field ksymbol_fields[] = {
	FIELD("addr", ADDRESS, AT(addr), " addr ", .text_kind = FIELD_BARE_HEX),
	FIELD("len", ADDRESS, AT(len), " len ", .text_kind = FIELD_NUMBER),
	FIELD("ksym_type", NUMBER, AT(type), " type "),
	FIELD("flags", NUMBER, AT(flags), " flags ", .text_kind = FIELD_ADDRESS),
	FIELD("name", NAME, AT(name), " name "),
	END,
};

#undef BODY
#define BODY struct perfmirror_bpf_record
static const struct record_field bpf_fields[] = {
	FIELD("bpf_type", NUMBER, AT(type), " type "),
	FIELD("flags", NUMBER, AT(flags), ", flags "),
	FIELD("prog_id", NUMBER, AT(id), ", id "),
	FIELD("tag", ARRAY, AT(tag), ", tag "),
	END,
};

#undef BODY
#define BODY struct perfmirror_text_poke_record
static void take_code(struct decoder *decoder, struct cursor *bytes)
{
	struct perfmirror_text_poke_record *poke = &decoder->text_poke;
	__u16 lengths[2] = { 0 };

	take_copy(bytes, lengths, sizeof(lengths));
	poke->old_len = lengths[0];
	poke->new_len = lengths[1];
	poke->old_bytes = take_bytes(bytes, poke->old_len);
	poke->new_bytes = take_bytes(bytes, poke->new_len);
}

static const struct record_field text_poke_fields[] = {
	FIELD("addr", ADDRESS, AT(addr), " ", .text_kind = FIELD_BARE_HEX),
	TAKE(take_code),
	SHOW(UNSIGNED, AT(old_len), " old len "),
	SHOW(UNSIGNED, AT(new_len), " new len "),
	FIELD("old", BYTES, AT(old_bytes), " old=", .length = AT(old_len)),
	FIELD("new", BYTES, AT(new_bytes), " new=", .length = AT(new_len)),
	END,
};

#undef BODY
#define BODY struct perfmirror_deferred_record
static void take_frames(struct decoder *decoder, struct cursor *bytes)
{
	struct perfmirror_deferred_record *deferred = &decoder->deferred;

	deferred->nr_callchain = min_size(take_u64(bytes), RECORD_SIZE_LIMIT);
	deferred->callchain = take_u64_array(bytes, deferred->nr_callchain);
}

static const struct record_field deferred_fields[] = {
	FIELD("cookie", ADDRESS, AT(cookie), NULL),
	SHOW(ADDRESS, AT(cookie), " cookie: ", .when = AT(cookie)),
	TAKE(take_frames),
	FIELD("callchain", CALLCHAIN, AT(callchain), " callchain: ", .length = AT(nr_callchain)),
	END,
};

#undef BODY
#define BODY struct perfmirror_event
static const struct record_field event_fields[] = {
	FIELD("event", NAME, AT(name), " ", .when = AT(name)),
	END,
};

/* The attr gives a sample's layout, so decode_sample.c decodes it. */
#undef BODY
#define BODY	     struct perfmirror_sample_record
#define SAMPLED(bit) IN_RECORD(fields, PERF_SAMPLE_##bit)
static const struct record_field sample_fields[] = {
	FIELD("", GROUP, IN_RECORD(event, 0), "", .fields = event_fields),
	FIELD("ip", ADDRESS, AT(ip), " ip: ", .when = SAMPLED(IP)),
	FIELD("addr", ADDRESS, AT(addr), " addr: ", .when = SAMPLED(ADDR)),
	FIELD("period", UNSIGNED, AT(period), " period: ", .when = SAMPLED(PERIOD)),
	SHOW(UNSIGNED, AT(cgroup), " cgroup: ", .when = SAMPLED(CGROUP)),
	FIELD("time_enabled", UNSIGNED, AT(time_enabled), NULL,
	      .when = BITS(read_format, PERF_FORMAT_TOTAL_TIME_ENABLED)),
	FIELD("time_running", UNSIGNED, AT(time_running), NULL,
	      .when = BITS(read_format, PERF_FORMAT_TOTAL_TIME_RUNNING)),
	FIELD("counters", COUNTERS, AT(counters), " counters: ", .length = AT(nr_counters),
	      .when = SAMPLED(READ)),
	FIELD("cgroup_id", UNSIGNED, AT(cgroup), NULL, .when = SAMPLED(CGROUP)),
	FIELD("cookie", ADDRESS, AT(deferred_cookie), " cookie: ", .when = AT(deferred_cookie)),
	FIELD("fields", TRACEPOINT, AT(raw), "", .when = AT(raw)),
	FIELD("callchain", CALLCHAIN, AT(callchain), " callchain: ", .length = AT(nr_callchain),
	      .when = SAMPLED(CALLCHAIN)),
	END,
};

#undef BODY
#define BODY struct perfmirror_missed_task
static const struct record_field missed_task_fields[] = {
	FIELD("", INT, AT(pid), " "),
	FIELD("", INT, AT(tid), "/"),
	FIELD("error", NUMBER, AT(error), ": ", .text_kind = FIELD_WHY_MISSED, .note = "an errno"),
	END,
};

#undef BODY
#define BODY struct perfmirror_snapshot
static const struct record_field snapshot_fields[] = {
	FIELD("sequence", NUMBER, AT(sequence), " "),
	FIELD("full", FLAG, BITS(flags, PERFMIRROR_SNAPSHOT_FULL), " full"),
	FIELD("heals", FLAG, BITS(flags, PERFMIRROR_SNAPSHOT_HEALS), " heals"),
	FIELD("continues", MARK, BITS(flags, PERFMIRROR_SNAPSHOT_CONTINUES), NULL),
	FIELD("abandoned", FLAG, BITS(flags, PERFMIRROR_SNAPSHOT_ABANDONED), " abandoned"),
	SHOW(FLAG, BITS(flags, PERFMIRROR_SNAPSHOT_CONTINUES), " continues"),
	END,
};

#undef BODY
#define BODY struct perfmirror_wall_clock_record
static const struct record_field wall_clock_fields[] = {
	FIELD("clock_ns", UNSIGNED, AT(clock_ns), " clock: ", .text_kind = FIELD_SECONDS),
	FIELD("wall_ns", UNSIGNED, AT(wall_ns), " wall: ", .text_kind = FIELD_SECONDS),
	FIELD("clockid", INT, AT(clockid), NULL),
	FIELD("boot_id", NAME, AT(boot_id), " boot: ", .when = AT(boot_id)),
	END,
};

#undef BODY
#define BODY struct perfmirror_range
static const struct record_field range_fields[] = {
	FIELD("addr", ADDRESS, AT(start), " ["),
	FIELD("len", ADDRESS, AT(length), "("),
	WORDS(")]"),
	END,
};

#undef BODY
#define BODY struct perfmirror_remap
static const struct record_field remap_fields[] = {
	FIELD("old_addr", ADDRESS, AT(old_start), " ["),
	FIELD("old_len", ADDRESS, AT(old_length), "("),
	FIELD("addr", ADDRESS, AT(new_start), ")] -> ["),
	FIELD("len", ADDRESS, AT(new_length), "("),
	FIELD("flags", NUMBER, BITS(flags, ~0U), NULL),
	SHOW(FLAG, BITS(flags, MREMAP_DONTUNMAP), ")] dontunmap", .otherwise = ")]"),
	END,
};

#undef BODY
#define BODY struct perfmirror_fork_copy
static const struct record_field fork_copy_fields[] = {
	FIELD("inexact", MARK, BITS(flags, PERFMIRROR_FORK_COPY_INEXACT), " inexact"),
	END,
};

#undef BODY
#define BODY struct perfmirror_share_vm
static const struct record_field share_vm_fields[] = {
	FIELD("sharer", INT, AT(pid), " pid: "),
	FIELD("owner", INT, AT(owner), " owner: "),
	END,
};

#undef BODY
#define BODY struct perfmirror_unwatched
const char *perfmirror_unwatched_reason_name(__u32 reason)
{
	static const char *const names[] = {
		[PERFMIRROR_UNWATCHED_EXEC] = "exec",
		[PERFMIRROR_UNWATCHED_LEFT_CGROUP] = "left_cgroup",
		[PERFMIRROR_UNWATCHED_CGROUP_REMOVED] = "cgroup_removed",
		[PERFMIRROR_UNWATCHED_UNHOOK] = "unhook",
		[PERFMIRROR_UNWATCHED_DISABLE] = "disable",
		[PERFMIRROR_UNWATCHED_STOP] = "stop",
		[PERFMIRROR_UNWATCHED_OUTSIDE] = "outside",
		[PERFMIRROR_UNWATCHED_EXITING] = "exiting",
	};

	return reason < ARRAY_SIZE(names) ? names[reason] : NULL;
}

static const struct record_field unwatched_fields[] = {
	FIELD("reason", ENUM, AT(reason), " reason: ", .name_of = perfmirror_unwatched_reason_name),
	END,
};

#undef BODY
#define BODY struct perfmirror_exec_record
static const char *root_name(__u32 kind)
{
	static const char *const names[] = {
		[PERFMIRROR_ROOT_TASK] = "task",
		[PERFMIRROR_ROOT_READER] = "reader",
		[PERFMIRROR_ROOT_OUTSIDE] = "outside",
	};

	return kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

/* As a rule a live path starts at the task's root, and a snapshot's at the reader's. */
static const char *root_remark(__u32 kind)
{
	return kind == PERFMIRROR_ROOT_OUTSIDE ? " (outside the root)" : "";
}

#define HIDDEN BITS(flags, PERFMIRROR_EXEC_HIDDEN)
const struct record_field perfmirror__exec_fields[] = {
	FIELD("path", STRING, AT(path), " path: "),
	FIELD("path_root", ENUM, AT(path_root), NULL, .name_of = root_name),
	SHOW(ENUM, AT(path_root), "", .name_of = root_remark),
	FIELD("uid", NUMBER, AT(uid), " uid: "),
	FIELD("ns_pid", NUMBER, AT(ns_pid), " ns_pid: "),
	FIELD("hidden", MARK, HIDDEN, " hidden", .note = "in place of the rest"),
	FIELD("cwd", STRING, AT(cwd), " cwd: ", .unless = HIDDEN),
	FIELD("cwd_root", ENUM, AT(cwd_root), NULL, .name_of = root_name, .unless = HIDDEN),
	SHOW(ENUM, AT(cwd_root), "", .name_of = root_remark, .unless = HIDDEN),
	FIELD("argv", STRINGS, AT(argv), " argv: ", .length = AT(argv_size), .unless = HIDDEN),
	FIELD("argv_cut", FLAG, BITS(flags, PERFMIRROR_EXEC_ARGV_CUT), " cut", .unless = HIDDEN),
	END,
};

static const struct record_field proto_type_fields[] = {
	{ KEY("name"), .kind = FIELD_PROTO_TYPE, .label = " ", .note = "and more: see below" },
	END,
};

static const struct record_field proto_fields[] = {
	{ KEY("fields"), .kind = FIELD_PROTO, .label = "", .note = "and more: see below" },
	END,
};

#undef BODY
#define BODY struct perfmirror_build_id
static void take_build_id_item(struct decoder *decoder, struct cursor *item)
{
	const struct perfmirror_build_id *id = take_bytes(item, sizeof(*id));

	item->overrun |= id && id->size > sizeof(id->bytes);
	decoder->companion.build_id = id;
}

static const struct record_field build_id_fields[] = {
	FIELD("file_build_id", ARRAY, AT(bytes), " + build_id: ", .length = AT(size)),
	END,
};

#undef BODY
#define BODY struct perfmirror_root
static const struct record_field root_fields[] = {
	FIELD("kind", ENUM, AT(kind), " + root: ", .name_of = root_name),
	FIELD("maj", NUMBER, AT(maj), " ", .text_kind = FIELD_DEVICE, .when = AT(ino)),
	FIELD("min", NUMBER, AT(min), ":", .text_kind = FIELD_DEVICE, .when = AT(ino)),
	FIELD("ino", UNSIGNED, AT(ino), " ", .when = AT(ino)),
	END,
};

#undef BODY
#define BODY struct perfmirror_container
static const struct record_field container_fields[] = {
	FIELD("cgroup_id", UNSIGNED, AT(cgroup), " + cgroup: ", .when = AT(cgroup)),
	FIELD("mnt_ns", UNSIGNED, AT(mnt_ns), " + mnt_ns: ", .when = AT(mnt_ns)),
	END,
};

#undef BODY
#define BODY   struct perfmirror_exit_status
#define SIGNAL BITS(status, 0x7f)
const struct record_field perfmirror__wait_status_fields[] = {
	FIELD("exit_code", NUMBER, BITS(status, 0xff00), NULL, .unless = SIGNAL),
	FIELD("signal", NUMBER, SIGNAL, NULL, .when = SIGNAL),
	FIELD("core", FLAG, BITS(status, 0x80), NULL, .when = SIGNAL),
	SHOW(WAIT_STATUS, AT(status), " + "),
	END,
};

/* It has grown since its first version. The members that an item lacks are zero. */
static void take_exit_status(struct decoder *decoder, struct cursor *item)
{
	struct perfmirror_exit_status *status = &decoder->exit_status;

	decoder->companion.exit_status = memset(status, 0, sizeof(*status));
	memcpy(status, item->next, min_size(item->left, sizeof(*status)));
	item->overrun = item->left < offsetofend(BODY, max_rss);
	if (item->left < offsetofend(BODY, program_max_rss))
		status->flags |= PERFMIRROR_EXIT_NO_PROGRAM_RSS;
}

static const struct record_field exit_status_fields[] = {
	INCLUDE(perfmirror__wait_status_fields),
	FIELD("cpu_time", UNSIGNED, AT(cpu_time), " cpu_time: ", .text_kind = FIELD_SECONDS,
	      .unless = BITS(flags, PERFMIRROR_EXIT_NO_CPU_TIME), .note = "ns"),
	FIELD("max_rss", UNSIGNED, AT(max_rss), " max_rss: ", .note = "bytes"),
	FIELD("program_max_rss", UNSIGNED, AT(program_max_rss), " program_max_rss: ",
	      .unless = BITS(flags, PERFMIRROR_EXIT_NO_PROGRAM_RSS), .note = "bytes"),
	END,
};

#undef BODY
#define BODY		   struct perfmirror_companion
#define ITEM(type, member) .item = PERFMIRROR_ITEM_##type, .item_size = sizeof(*((BODY *)0)->member)
/* The file id is only decoded here: it is printed by the list after this one. */
const struct record_field perfmirror__item_fields[] = {
	FIELD("", NONE, AT(file_id), NULL, ITEM(FILE_ID, file_id)),
	FIELD("", GROUP, AT(build_id), "", ITEM(BUILD_ID, build_id), .fields = build_id_fields,
	      .take = take_build_id_item),
	FIELD("root", GROUP, AT(root), "", ITEM(ROOT, root), .fields = root_fields),
	FIELD("", GROUP, AT(container), "", ITEM(CONTAINER, container), .fields = container_fields),
	FIELD("", GROUP, AT(exit_status), "", ITEM(EXIT_STATUS, exit_status),
	      .fields = exit_status_fields, .take = take_exit_status),
	END,
};

/* Where a companion is joined to its record, the file id is among the record's fields. */
const struct record_field perfmirror__file_id_item[] = {
	FIELD("file_id", GROUP, AT(file_id), " file", .fields = file_id_fields),
	END,
};

static const struct record_field companion_fields[] = {
	FIELD("", GROUP, IN_RECORD(companion, 0), "", .fields = perfmirror__file_id_item),
	END,
};

#define PERF(type, list, body) \
	.name = #type, .fields = (list), .size = sizeof(struct perfmirror_##body)
#define SYNTH(type, list, payload, ...) \
	[PERFMIRROR_SYNTH_##type] = { PERF(type, list, payload), __VA_ARGS__ }
#define ABOUT(body) \
	.pid = MEMBER(struct perfmirror_##body, pid), .tid = MEMBER(struct perfmirror_##body, tid)

/* Indexed by number, since the system's headers may not name the newest types. */
static const struct record_type perf_types[] = {
	[1] = { PERF(MMAP, mmap_fields, mmap_record), ABOUT(mmap_record), .in_snapshots = true,
		.has_items = true },
	[2] = { PERF(LOST, lost_fields, lost_record) },
	[3] = { PERF(COMM, comm_fields, comm_record), ABOUT(comm_record), .in_snapshots = true },
	[4] = { PERF(EXIT, task_fields, task_record), ABOUT(task_record), .in_snapshots = true,
		.has_items = true },
	[5] = { PERF(THROTTLE, throttle_fields, throttle_record) },
	[6] = { PERF(UNTHROTTLE, throttle_fields, throttle_record) },
	[7] = { PERF(FORK, task_fields, task_record), ABOUT(task_record), .in_snapshots = true,
		.has_items = true },
	[8] = { .name = "READ" },
	[9] = { .name = "SAMPLE", .fields = sample_fields },
	[10] = { PERF(MMAP2, mmap2_fields, mmap_record), ABOUT(mmap_record), .in_snapshots = true,
		 .has_items = true },
	[11] = { .name = "AUX" },
	[12] = { PERF(ITRACE_START, itrace_start_fields, task_record), ABOUT(task_record) },
	[13] = { PERF(LOST_SAMPLES, lost_samples_fields, lost_record) },
	[14] = { PERF(SWITCH, switch_fields, switch_record) },
	[15] = { PERF(SWITCH_CPU_WIDE, wide_switch_fields, switch_record) },
	[16] = { PERF(NAMESPACES, namespaces_fields, namespaces_record), ABOUT(namespaces_record),
		 .in_snapshots = true },
	[17] = { PERF(KSYMBOL, ksymbol_fields, ksymbol_record), .in_snapshots = true },
	[18] = { PERF(BPF_EVENT, bpf_fields, bpf_record), .in_snapshots = true },
	[19] = { PERF(CGROUP, cgroup_fields, cgroup_record), .in_snapshots = true },
	[20] = { PERF(TEXT_POKE, text_poke_fields, text_poke_record) },
	[21] = { .name = "AUX_OUTPUT_HW_ID" },
	[22] = { PERF(CALLCHAIN_DEFERRED, deferred_fields, deferred_record) },
};

static const struct record_type synth_types[] = {
	SYNTH(MISSED_TASK, missed_task_fields, missed_task, ABOUT(missed_task)),
	SYNTH(SNAPSHOT_BEGIN, snapshot_fields, snapshot),
	SYNTH(SNAPSHOT_END, snapshot_fields, snapshot),
	SYNTH(WALL_CLOCK, wall_clock_fields, wall_clock, .decode = perfmirror__decode_wall_clock),
	SYNTH(UNMAP, range_fields, range),
	SYNTH(REMAP, remap_fields, remap),
	SYNTH(FORK_OMIT, range_fields, range),
	SYNTH(SHARE_VM, share_vm_fields, share_vm),
	SYNTH(PROTO_TYPE, proto_type_fields, proto_type, .decode = perfmirror__decode_proto_type),
	SYNTH(PROTO, proto_fields, proto, .decode = perfmirror__decode_proto),
	SYNTH(UNWATCHED, unwatched_fields, unwatched),
	SYNTH(EXEC, perfmirror__exec_fields, exec, .decode = perfmirror__decode_exec),
	/* These may have no payload. */
	[PERFMIRROR_SYNTH_FORK_COPY] = { "FORK_COPY", fork_copy_fields,
					 .decode = perfmirror__decode_fork_copy },
	[PERFMIRROR_SYNTH_PROCESS_END] = { .name = "PROCESS_END" },
	[PERFMIRROR_SYNTH_COMPANION] = { "COMPANION", companion_fields,
					 .decode = perfmirror__decode_items },
};

const struct record_type *perfmirror__record_type(__u32 type, __u32 subtype)
{
	const struct record_type *found = NULL;

	if (type < ARRAY_SIZE(perf_types))
		found = &perf_types[type];
	else if (type == PERFMIRROR_RECORD_SYNTH && subtype < ARRAY_SIZE(synth_types))
		found = &synth_types[subtype];
	return found && found->name ? found : NULL;
}

const char *perfmirror_type_name(__u32 type, __u32 subtype)
{
	const struct record_type *found = perfmirror__record_type(type, subtype);

	return found ? found->name : NULL;
}
