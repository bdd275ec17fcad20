// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a record as one line of text, laid out much as perf script does. */
#include <sys/mman.h>

#include "print/format.h"

#define COMM_WIDTH 16
#define TID_WIDTH  7

static char *align_right(char *start, char *end, size_t width)
{
	const size_t length = end - start;

	if (length >= width)
		return end;
	memmove(start + width - length, start, length);
	memset(start, ' ', width - length);
	return start + width;
}

static char *put_prefix(char *out, const struct perfmirror_record *record, const char *comm,
			const char *tod)
{
	char *end;

	if (record->fields & PERF_SAMPLE_TID) {
		end = comm ? perfmirror__put_escaped(out, comm) :
			     put_signed(put_char(out, ':'), record->tid);
		out = put_char(align_right(out, end, COMM_WIDTH), ' ');
		out = put_char(align_right(out, put_signed(out, record->tid), TID_WIDTH), ' ');
	}
	if (record->synthetic)
		out = put_text(out, "[syn] ");
	else if (record->cpu != PERFMIRROR_NO_CPU)
		out = put_text(perfmirror__put_padded(put_char(out, '['), record->cpu, 3, '0'),
			       "] ");
	else if (record->fields & PERF_SAMPLE_CPU)
		out = put_text(out, "[---] ");
	if (tod)
		out = put_char(put_text(out, tod), ' ');
	if (record->fields & PERF_SAMPLE_TIME)
		out = put_text(put_seconds(out, record->time, 5), ": ");
	return out;
}

static char *put_task(char *out, const char *before, __u32 pid, char between, __u32 tid)
{
	return put_signed(put_char(put_signed(put_text(out, before), pid), between), tid);
}

static char *put_inode(char *out, __u32 maj, __u32 min, __u64 ino, __u64 generation)
{
	out = perfmirror__put_hex_padded(put_char(out, ' '), maj, 2);
	out = perfmirror__put_hex_padded(put_char(out, ':'), min, 2);
	out = put_decimal(put_char(out, ' '), ino);
	return put_decimal(put_char(out, ' '), generation);
}

static char *put_file_id(char *out, const struct perfmirror_file_id *id)
{
	if (!id)
		return out;
	out = put_inode(put_text(out, " file"), id->maj, id->min, id->ino, id->ino_generation);
	return id->subvolume ? put_decimal(put_text(out, " subvolume "), id->subvolume) : out;
}

static char *put_identity(char *out, const struct perfmirror_mmap_record *map)
{
	if (map->build_id) {
		out = perfmirror__put_hex_bytes(put_text(out, " <"), map->build_id,
						map->build_id_size);
		return put_char(out, '>');
	}
	out = put_inode(out, map->maj, map->min, map->ino, map->ino_generation);
	return put_file_id(out, map->file_id);
}

static char *put_mmap(char *out, const struct perfmirror_mmap_record *map, bool mmap2)
{
	out = put_task(out, " ", map->pid, '/', map->tid);
	out = put_hex(put_text(out, ": ["), map->addr);
	out = put_hex(put_char(out, '('), map->len);
	out = put_text(out, ") @ ");
	out = map->pgoff ? put_hex(out, map->pgoff) : put_char(out, '0');
	if (mmap2) {
		out = put_text(put_identity(out, map), "]: ");
		out = put_char(out, map->prot & PROT_READ ? 'r' : '-');
		out = put_char(out, map->prot & PROT_WRITE ? 'w' : '-');
		out = put_char(out, map->prot & PROT_EXEC ? 'x' : '-');
		out = put_char(out, map->flags & MAP_SHARED ? 's' : 'p');
	} else {
		out = put_char(put_text(out, "]: "), map->prot & PROT_EXEC ? 'x' : 'r');
	}
	return perfmirror__put_escaped(put_char(out, ' '), map->filename);
}

static char *put_comm(char *out, const struct perfmirror_comm_record *comm)
{
	out = perfmirror__put_escaped(put_text(out, comm->exec ? " exec: " : ": "), comm->comm);
	return put_task(out, ":", comm->pid, '/', comm->tid);
}

static char *put_fork_or_exit(char *out, const struct perfmirror_task_record *task)
{
	out = put_task(out, "(", task->pid, ':', task->tid);
	return put_char(put_task(out, "):(", task->ppid, ':', task->ptid), ')');
}

static char *put_switch(char *out, const struct perfmirror_switch_record *context_switch, bool wide)
{
	out = put_text(out, context_switch->out ? " OUT" : " IN");
	if (context_switch->preempt)
		out = put_text(out, " preempt");
	if (!wide)
		return out;
	return put_task(out, context_switch->out ? " next pid/tid: " : " prev pid/tid: ",
			context_switch->next_prev_pid, '/', context_switch->next_prev_tid);
}

static char *put_counters(char *out, const struct perfmirror_sample_record *sample)
{
	for (size_t i = 0; i < sample->nr_counters; i++) {
		out = put_text(out, i ? "," : " counters: ");
		if (sample->read_format & PERF_FORMAT_ID)
			out = put_char(put_decimal(out, sample->counters[i].id), '=');
		out = put_decimal(out, sample->counters[i].value);
	}
	return out;
}

static char *put_callchain(char *out, __u64 cookie, const __u64 *callchain, size_t count)
{
	if (cookie)
		out = put_hex(put_text(out, " cookie: "), cookie);
	for (size_t i = 0; i < count; i++)
		out = put_hex(put_text(out, i ? "," : " callchain: "), callchain[i]);
	return out;
}

static char *put_sample(char *out, const struct perfmirror_record *record)
{
	const struct perfmirror_sample_record *sample = record->sample;

	if (record->event && record->event->name)
		out = perfmirror__put_escaped(put_char(out, ' '), record->event->name);
	if (record->fields & PERF_SAMPLE_IP)
		out = put_hex(put_text(out, " ip: "), sample->ip);
	if (record->fields & PERF_SAMPLE_ADDR)
		out = put_hex(put_text(out, " addr: "), sample->addr);
	if (record->fields & PERF_SAMPLE_PERIOD)
		out = put_decimal(put_text(out, " period: "), sample->period);
	if (record->fields & PERF_SAMPLE_CGROUP)
		out = put_decimal(put_text(out, " cgroup: "), sample->cgroup);
	out = put_counters(out, sample);
	return put_callchain(out, sample->deferred_cookie, sample->callchain, sample->nr_callchain);
}

static char *put_namespaces(char *out, const struct perfmirror_namespaces_record *namespaces)
{
	out = put_task(out, " ", namespaces->pid, '/', namespaces->tid);
	out = put_decimal(put_text(out, " - nr_namespaces: "), namespaces->nr_links);
	out = put_text(out, " [");
	for (size_t i = 0; i < namespaces->nr_links; i++) {
		out = put_char(put_decimal(put_text(out, i ? ", " : ""), i), '/');
		out = put_text(put_text(out, namespace_name(i) ?: "UNKNOWN"), ": ");
		out = put_char(put_decimal(out, namespaces->links[i].dev), '/');
		out = namespaces->links[i].ino ? put_hex(out, namespaces->links[i].ino) :
						 put_char(out, '0');
	}
	return put_char(out, ']');
}

static char *put_ksymbol(char *out, const struct perfmirror_ksymbol_record *ksymbol)
{
	out = perfmirror__put_hex_padded(put_text(out, " addr "), ksymbol->addr, 1);
	out = put_decimal(put_text(out, " len "), ksymbol->len);
	out = put_decimal(put_text(out, " type "), ksymbol->type);
	out = put_hex(put_text(out, " flags "), ksymbol->flags);
	return perfmirror__put_escaped(put_text(out, " name "), ksymbol->name);
}

static char *put_bpf(char *out, const struct perfmirror_bpf_record *bpf)
{
	out = put_decimal(put_text(out, " type "), bpf->type);
	out = put_decimal(put_text(out, ", flags "), bpf->flags);
	out = put_decimal(put_text(out, ", id "), bpf->id);
	return perfmirror__put_hex_bytes(put_text(out, ", tag "), bpf->tag, sizeof(bpf->tag));
}

static char *put_text_poke(char *out, const struct perfmirror_text_poke_record *poke)
{
	out = perfmirror__put_hex_padded(put_char(out, ' '), poke->addr, 1);
	out = put_decimal(put_text(out, " old len "), poke->old_len);
	out = put_decimal(put_text(out, " new len "), poke->new_len);
	out = perfmirror__put_hex_bytes(put_text(out, " old="), poke->old_bytes, poke->old_len);
	return perfmirror__put_hex_bytes(put_text(out, " new="), poke->new_bytes, poke->new_len);
}

static char *put_missed_task(char *out, const struct perfmirror_missed_task *missed)
{
	out = put_task(out, " ", missed->pid, '/', missed->tid);
	switch (missed->error) {
	case ENOMEM:
		return put_text(out, ": not watched: out of memory");
	case ENOSPC:
		return put_text(out, ": not watched: too many watched threads");
	case E2BIG:
		return put_text(out, ": its mappings are not known");
	default:
		return put_decimal(put_text(out, ": not watched: error "), missed->error);
	}
}

static char *put_snapshot(char *out, const struct perfmirror_snapshot *snapshot)
{
	out = put_decimal(put_char(out, ' '), snapshot->sequence);
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_FULL)
		out = put_text(out, " full");
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_HEALS)
		out = put_text(out, " heals");
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_ABANDONED)
		out = put_text(out, " abandoned");
	if (snapshot->flags & PERFMIRROR_SNAPSHOT_CONTINUES)
		out = put_text(out, " continues");
	return out;
}

static char *put_wall_clock(char *out, const struct perfmirror_wall_clock_record *clock)
{
	out = put_seconds(put_text(out, " clock: "), clock->clock_ns, 0);
	out = put_seconds(put_text(out, " wall: "), clock->wall_ns, 0);
	return clock->boot_id ? put_text(put_text(out, " boot: "), clock->boot_id) : out;
}

static char *put_range(char *out, __u64 start, __u64 length)
{
	out = put_hex(put_text(out, " ["), start);
	return put_text(put_hex(put_char(out, '('), length), ")]");
}

static char *put_remap(char *out, const struct perfmirror_remap *remap)
{
	out = put_text(put_range(out, remap->old_start, remap->old_length), " ->");
	out = put_range(out, remap->new_start, remap->new_length);
	return remap->flags & MREMAP_DONTUNMAP ? put_text(out, " dontunmap") : out;
}

static char *put_synth(char *out, const struct perfmirror_record *record)
{
	switch (record->subtype) {
	case PERFMIRROR_SYNTH_MISSED_TASK:
		return put_missed_task(out, record->missed_task);
	case PERFMIRROR_SYNTH_SNAPSHOT_BEGIN:
	case PERFMIRROR_SYNTH_SNAPSHOT_END:
		return put_snapshot(out, record->snapshot);
	case PERFMIRROR_SYNTH_WALL_CLOCK:
		return put_wall_clock(out, record->wall_clock);
	case PERFMIRROR_SYNTH_UNMAP:
	case PERFMIRROR_SYNTH_FORK_OMIT:
		return put_range(out, record->range->start, record->range->length);
	case PERFMIRROR_SYNTH_REMAP:
		return put_remap(out, record->remap);
	case PERFMIRROR_SYNTH_SHARE_VM:
		out = put_signed(put_text(out, " pid: "), record->share_vm->pid);
		return put_signed(put_text(out, " owner: "), record->share_vm->owner);
	case PERFMIRROR_SYNTH_FORK_COPY:
		return record->fork_copy->flags & PERFMIRROR_FORK_COPY_INEXACT ?
			       put_text(out, " inexact") :
			       out;
	case PERFMIRROR_SYNTH_UNWATCHED:
		return put_text(put_text(out, " reason: "),
				perfmirror_unwatched_reason_name(record->unwatched->reason) ?:
					"unknown");
	case PERFMIRROR_SYNTH_COMPANION:
		return put_file_id(out, record->companion->file_id);
	case PERFMIRROR_SYNTH_EXEC:
		return perfmirror__put_exec(out, record->exec);
	case PERFMIRROR_SYNTH_PROTO_TYPE:
		return perfmirror__put_proto_type(put_char(out, ' '), record->proto_type,
						  record->role);
	case PERFMIRROR_SYNTH_PROTO:
		return perfmirror__put_proto(out, record->proto);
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
		return put_comm(out, record->comm);
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return put_fork_or_exit(out, record->task);
	case PERF_RECORD_ITRACE_START:
		out = put_signed(put_text(out, " pid: "), record->task->pid);
		return put_signed(put_text(out, " tid: "), record->task->tid);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return put_switch(out, record->context_switch, record->type != PERF_RECORD_SWITCH);
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
		return put_decimal(put_text(out, " lost "), record->lost->lost);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return put_decimal(put_text(out, " id: "), record->throttle->id);
	case PERF_RECORD_NAMESPACES:
		return put_namespaces(out, record->namespaces);
	case PERF_RECORD_CGROUP:
		out = put_char(put_decimal(put_text(out, " cgroup: "), record->cgroup->id), ' ');
		return perfmirror__put_escaped(out, record->cgroup->path);
	case PERF_RECORD_KSYMBOL:
		return put_ksymbol(out, record->ksymbol);
	case PERF_RECORD_BPF_EVENT:
		return put_bpf(out, record->bpf);
	case PERF_RECORD_TEXT_POKE:
		return put_text_poke(out, record->text_poke);
	case PERF_RECORD_SAMPLE:
		return put_sample(out, record);
	case PERFMIRROR_RECORD_CALLCHAIN_DEFERRED:
		return put_callchain(out, record->deferred->cookie, record->deferred->callchain,
				     record->deferred->nr_callchain);
	case PERFMIRROR_RECORD_SYNTH:
		return put_synth(out, record);
	default:
		return out;
	}
}

char *perfmirror__format_text(char *out, const struct perfmirror_record *record, const char *comm,
			      const char *tod)
{
	out = put_prefix(out, record, comm, tod);
	out = record->subtype ? put_text(out, "PERFMIRROR_") : put_text(out, "PERF_RECORD_");
	if (unlikely(record->raw_prototype) && !perfmirror_type_name(record->type, record->subtype))
		out = put_decimal(out, record->type);
	else
		out = put_text(out, record->name);
	out = put_body(out, record);
	if (unlikely(record->raw_prototype || record->companion))
		out = perfmirror__put_additions(out, record);
	return put_char(out, '\n');
}
