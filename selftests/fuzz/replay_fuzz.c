// SPDX-License-Identifier: GPL-2.0-only
/* Any records about a few tasks and pages. Address spaces must stay sorted and disjoint. */
#include <stdint.h>
#include <stdlib.h>

#include <perfmirror/perfmirror.h>

#define NR_IDS	    4
#define RECORD_SIZE 6

union body {
	struct perfmirror_mmap_record mmap;
	struct perfmirror_comm_record comm;
	struct perfmirror_task_record task;
	struct perfmirror_range range;
	/* For the payloads that start with two ids, or with flags. */
	__u32 words[10];
};

static void check(bool condition)
{
	if (!condition)
		abort();
}

/* Half the values come from the top of the range, where sums wrap. */
static __u64 near_either_end(uint8_t byte)
{
	return byte < 128 ? byte : byte - 256ULL;
}

static struct perfmirror_record make_record(const uint8_t *data, union body *body)
{
	static const __u32 types[] = {
		PERF_RECORD_MMAP,	 PERF_RECORD_MMAP2,	  PERF_RECORD_COMM,
		PERF_RECORD_FORK,	 PERF_RECORD_EXIT,	  PERF_RECORD_LOST,
		PERFMIRROR_RECORD_SYNTH, PERFMIRROR_RECORD_SYNTH,
	};
	static const struct perfmirror_synth with_payload = { .payload_size = sizeof(*body) };
	const __u32 pid = data[1] % NR_IDS, tid = data[1] / 4 % NR_IDS;
	const __u32 ppid = data[1] / 16 % NR_IDS, ptid = data[1] / 64;
	const __u64 start = near_either_end(data[2]), length = near_either_end(data[3]);
	struct perfmirror_record record = {
		.type = types[data[0] % 8],
		.pid = pid,
		.tid = tid,
		.cpu = ppid,
		.time = data[5] & 1,
		.synthetic = data[5] & 2,
		.body = body,
		.raw = data[5] & 8 ? &with_payload.header : NULL,
	};

	if (record.type == PERFMIRROR_RECORD_SYNTH)
		record.subtype = 1 + data[0] / 8 % PERFMIRROR_SYNTH_PROCESS_END;
	if (record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2)
		body->mmap = (struct perfmirror_mmap_record){
			.pid = pid,
			.tid = tid,
			.addr = start,
			.len = length,
			.pgoff = (int8_t)data[4],
			.ino = ppid,
			.ino_generation = ptid,
			.filename = data[5] & 4 ? "/a" : "//anon",
		};
	else if (record.type == PERF_RECORD_COMM)
		body->comm = (struct perfmirror_comm_record){ pid, tid, "", data[5] & 4 };
	else if (record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT)
		body->task = (struct perfmirror_task_record){ pid, ppid, tid, ptid, record.time };
	else if (data[5] & 4)
		body->range = (struct perfmirror_range){ start, length };
	else
		*body = (union body){ .words = { data[2], data[3] } };
	return record;
}

static void check_space(struct perfmirror_replay *replay, __u32 pid)
{
	const struct perfmirror_mapping *mapping;
	struct perfmirror_address_space *space;

	if (perfmirror_address_space_open(replay, pid, &space))
		return;
	for (__u64 from = 0; (mapping = perfmirror_address_space_find(space, from));
	     from = mapping->end)
		check(from <= mapping->start && mapping->start < mapping->end);
	perfmirror_address_space_close(space);
}

static int check_range(void *context, const struct perfmirror_shared_range *range)
{
	__u64 *last_end = context;

	check(range->start < range->end && (range->first || *last_end <= range->start));
	check(range->nr_pids > 1 && range->nr_names);
	for (size_t i = 1; i < range->nr_pids; i++)
		check(range->pids[i - 1] <= range->pids[i]);
	*last_end = range->end;
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct perfmirror_replay_opts opts = { .size = sizeof(opts) };
	struct perfmirror_sharing *sharing;
	struct perfmirror_replay *replay;
	__u64 last_end = 0;

	check(!perfmirror_replay_open(&opts, &replay) && !perfmirror_sharing_open(&sharing));
	check(!perfmirror_replay_begin_run(replay, PERFMIRROR_F_EXACT_MAPS));
	for (; size >= RECORD_SIZE; data += RECORD_SIZE, size -= RECORD_SIZE) {
		union body body;
		const struct perfmirror_record record = make_record(data, &body);

		check(!perfmirror_replay_feed(replay, &record));
		check(!perfmirror_sharing_feed(sharing, &record));
		check_space(replay, record.pid);
	}
	check(!perfmirror_sharing_finish(sharing, check_range, &last_end));
	perfmirror_sharing_close(sharing);
	perfmirror_replay_close(replay);
	return 0;
}
