// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a record as one line of JSON. docs/cli.md lists the fields. */
#include "print/json.h"

static char *put_task(char *out, __u32 pid, __u32 tid)
{
	return json_s32(json_s32(out, "pid", pid), "tid", tid);
}

/* The task that a record is about. Returns false if it names none. */
static bool find_subject(const struct perfmirror_record *record, __u32 *pid, __u32 *tid)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		*pid = record->mmap->pid;
		*tid = record->mmap->tid;
		return true;
	case PERF_RECORD_COMM:
		*pid = record->comm->pid;
		*tid = record->comm->tid;
		return true;
	case PERF_RECORD_NAMESPACES:
		*pid = record->namespaces->pid;
		*tid = record->namespaces->tid;
		return true;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_ITRACE_START:
		*pid = record->task->pid;
		*tid = record->task->tid;
		return true;
	}
	if (record->subtype == PERFMIRROR_SYNTH_MISSED_TASK) {
		*pid = record->missed_task->pid;
		*tid = record->missed_task->tid;
		return true;
	}
	*pid = record->pid;
	*tid = record->tid;
	return record->fields & PERF_SAMPLE_TID;
}

static char *put_common(char *out, const struct perfmirror_record *record)
{
	__u32 pid, tid;

	if (record->fields & PERF_SAMPLE_TIME)
		out = json_u64(out, "time", record->time);
	if (record->fields & PERF_SAMPLE_CPU)
		out = json_s32(out, "cpu", record->cpu);
	if (find_subject(record, &pid, &tid))
		out = put_task(out, pid, tid);
	if (record->fields & PERF_SAMPLE_TID && (pid != record->pid || tid != record->tid)) {
		out = json_s32(out, "sample_pid", record->pid);
		out = json_s32(out, "sample_tid", record->tid);
	}
	if (record->fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER))
		out = json_u64(out, "id", record->id);
	if (record->fields & PERF_SAMPLE_STREAM_ID)
		out = json_u64(out, "stream_id", record->stream_id);
	out = json_number(out, "misc", record->misc);
	return record->synthetic ? json_bool(out, "synthetic", true) : out;
}

static char *put_mmap(char *out, const struct perfmirror_mmap_record *map, bool mmap2)
{
	out = json_address(out, "addr", map->addr);
	out = json_address(out, "len", map->len);
	out = json_address(out, "pgoff", map->pgoff);
	if (mmap2) {
		out = json_file_id(json_file_identity(out, map), map->file_id);
		out = json_number(out, "prot", map->prot);
		out = json_number(out, "flags", map->flags);
	}
	return json_string(out, "filename", map->filename);
}

static char *put_switch(char *out, const struct perfmirror_switch_record *context_switch, bool wide)
{
	out = json_bool(out, "out", context_switch->out);
	out = json_bool(out, "preempt", context_switch->preempt);
	if (!wide)
		return out;
	out = json_s32(out, "next_prev_pid", context_switch->next_prev_pid);
	return json_s32(out, "next_prev_tid", context_switch->next_prev_tid);
}

static char *put_counters(char *out, const struct perfmirror_sample_record *sample)
{
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_ENABLED)
		out = json_u64(out, "time_enabled", sample->time_enabled);
	if (sample->read_format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		out = json_u64(out, "time_running", sample->time_running);
	out = json_begin_array(out, "counters");
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = json_u64(json_begin_object(out, NULL), "value", sample->counters[i].value);
		if (sample->read_format & PERF_FORMAT_ID)
			out = json_u64(out, "id", sample->counters[i].id);
		out = json_end_object(out);
	}
	return json_end_array(out);
}

static char *put_callchain(char *out, const __u64 *callchain, size_t count)
{
	out = json_begin_array(out, "callchain");
	for (size_t i = 0; i < count; i++)
		out = json_address(out, NULL, callchain[i]);
	return json_end_array(out);
}

static char *put_sample(char *out, const struct perfmirror_record *record)
{
	const struct perfmirror_sample_record *sample = record->sample;

	if (record->event && record->event->name)
		out = json_string(out, "event", record->event->name);
	if (record->fields & PERF_SAMPLE_IP)
		out = json_address(out, "ip", sample->ip);
	if (record->fields & PERF_SAMPLE_ADDR)
		out = json_address(out, "addr", sample->addr);
	if (record->fields & PERF_SAMPLE_PERIOD)
		out = json_u64(out, "period", sample->period);
	if (record->fields & PERF_SAMPLE_READ)
		out = put_counters(out, sample);
	if (record->fields & PERF_SAMPLE_CGROUP)
		out = json_u64(out, "cgroup_id", sample->cgroup);
	if (sample->deferred_cookie)
		out = json_address(out, "cookie", sample->deferred_cookie);
	if (record->fields & PERF_SAMPLE_CALLCHAIN)
		out = put_callchain(out, sample->callchain, sample->nr_callchain);
	return out;
}

static char *put_namespaces(char *out, const struct perfmirror_namespaces_record *namespaces)
{
	out = json_begin_array(out, "namespaces");
	for (size_t i = 0; i < namespaces->nr_links; i++) {
		out = json_begin_object(out, NULL);
		if (namespace_name(i))
			out = json_plain_string(out, "name", namespace_name(i));
		out = json_u64(out, "dev", namespaces->links[i].dev);
		out = json_end_object(json_u64(out, "ino", namespaces->links[i].ino));
	}
	return json_end_array(out);
}

static char *put_ksymbol(char *out, const struct perfmirror_ksymbol_record *ksymbol)
{
	out = json_address(json_address(out, "addr", ksymbol->addr), "len", ksymbol->len);
	out = json_number(json_number(out, "ksym_type", ksymbol->type), "flags", ksymbol->flags);
	return json_string(out, "name", ksymbol->name);
}

static char *put_bpf(char *out, const struct perfmirror_bpf_record *bpf)
{
	out = json_number(json_number(out, "bpf_type", bpf->type), "flags", bpf->flags);
	return json_bytes(json_number(out, "prog_id", bpf->id), "tag", bpf->tag, sizeof(bpf->tag));
}

static char *put_text_poke(char *out, const struct perfmirror_text_poke_record *poke)
{
	out = json_bytes(json_address(out, "addr", poke->addr), "old", poke->old_bytes,
			 poke->old_len);
	return json_bytes(out, "new", poke->new_bytes, poke->new_len);
}

static char *put_snapshot(char *out, const struct perfmirror_snapshot *snapshot)
{
	out = json_number(out, "sequence", snapshot->sequence);
	out = json_bool(out, "full", snapshot->flags & PERFMIRROR_SNAPSHOT_FULL);
	out = json_bool(out, "heals", snapshot->flags & PERFMIRROR_SNAPSHOT_HEALS);
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_CONTINUES)
		out = json_bool(out, "continues", true);
	return json_bool(out, "abandoned", snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED);
}

static char *put_wall_clock(char *out, const struct perfmirror_wall_clock_record *clock)
{
	out = json_u64(out, "clock_ns", clock->clock_ns);
	out = json_u64(out, "wall_ns", clock->wall_ns);
	out = json_s32(out, "clockid", clock->clockid);
	return clock->boot_id ? json_string(out, "boot_id", clock->boot_id) : out;
}

static char *put_remap(char *out, const struct perfmirror_remap *remap)
{
	out = json_address(json_address(out, "old_addr", remap->old_start), "old_len",
			   remap->old_length);
	out = json_address(json_address(out, "addr", remap->new_start), "len", remap->new_length);
	return json_number(out, "flags", (__u32)remap->flags);
}

static char *put_synth(char *out, const struct perfmirror_record *record)
{
	switch (record->subtype) {
	case PERFMIRROR_SYNTH_MISSED_TASK:
		return json_number(out, "error", record->missed_task->error);
	case PERFMIRROR_SYNTH_SNAPSHOT_BEGIN:
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		return put_snapshot(out, record->snapshot);
	case PERFMIRROR_SYNTH_WALL_CLOCK:
		return put_wall_clock(out, record->wall_clock);
	case PERFMIRROR_SYNTH_UNMAP:
	case PERFMIRROR_SYNTH_FORK_OMIT:
		return json_address(json_address(out, "addr", record->range->start), "len",
				    record->range->length);
	case PERFMIRROR_SYNTH_REMAP:
		return put_remap(out, record->remap);
	case PERFMIRROR_SYNTH_SHARE_VM:
		out = json_s32(out, "sharer", record->share_vm->pid);
		return json_s32(out, "owner", record->share_vm->owner);
	case PERFMIRROR_SYNTH_FORK_COPY:
		return record->fork_copy->flags & PERFMIRROR_FORK_COPY_INEXACT ?
			       json_bool(out, "inexact", true) :
			       out;
	case PERFMIRROR_SYNTH_UNWATCHED:
		return json_plain_string(
			out, "reason",
			perfmirror_unwatched_reason_name(record->unwatched->reason) ?: "unknown");
	case PERFMIRROR_SYNTH_COMPANION:
		return json_file_id(out, record->companion->file_id);
	case PERFMIRROR_SYNTH_EXEC:
		return perfmirror__json_exec(out, record->exec);
	case PERFMIRROR_SYNTH_PROTO_TYPE:
		return perfmirror__json_proto_type(out, record->proto_type, record->role);
	case PERFMIRROR_SYNTH_PROTO:
		return perfmirror__json_proto(json_bool(out, "prototype", true), "fields",
					      record->proto);
	default:
		return out;
	}
}

static char *put_body(char *out, const struct perfmirror_record *record)
{
	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return put_mmap(out, record->mmap, record->type == PERF_RECORD_MMAP2);
	case PERF_RECORD_COMM:
		return json_bool(json_string(out, "comm", record->comm->comm), "exec",
				 record->comm->exec);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		out = json_s32(out, "ppid", record->task->ppid);
		return json_s32(out, "ptid", record->task->ptid);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return put_switch(out, record->context_switch, record->type != PERF_RECORD_SWITCH);
	case PERF_RECORD_LOST:
		return json_number(json_u64(out, "event_id", record->lost->id), "lost",
				   record->lost->lost);
	case PERF_RECORD_LOST_SAMPLES:
		return json_number(out, "lost", record->lost->lost);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return json_u64(out, "event_id", record->throttle->id);
	case PERF_RECORD_NAMESPACES:
		return put_namespaces(out, record->namespaces);
	case PERF_RECORD_CGROUP:
		return json_string(json_u64(out, "cgroup_id", record->cgroup->id), "path",
				   record->cgroup->path);
	case PERF_RECORD_KSYMBOL:
		return put_ksymbol(out, record->ksymbol);
	case PERF_RECORD_BPF_EVENT:
		return put_bpf(out, record->bpf);
	case PERF_RECORD_TEXT_POKE:
		return put_text_poke(out, record->text_poke);
	case PERF_RECORD_SAMPLE:
		return put_sample(out, record);
	case PERFMIRROR_RECORD_CALLCHAIN_DEFERRED:
		out = json_address(out, "cookie", record->deferred->cookie);
		return put_callchain(out, record->deferred->callchain,
				     record->deferred->nr_callchain);
	case PERFMIRROR_RECORD_SYNTH:
		return put_synth(out, record);
	default:
		return out;
	}
}

char *perfmirror__format_json(char *out, const struct perfmirror_record *record, const char *tod)
{
	out = json_plain_string(json_begin_object(out, NULL), "type", record->name);
	if (tod)
		out = json_u64(json_string(out, "tod", tod), "tod_ns", record->wall_ns);
	out = put_body(put_common(out, record), record);
	if (unlikely(record->raw_prototype || record->companion))
		out = perfmirror__json_additions(out, record);
	return json_end_line(json_end_object(out));
}
