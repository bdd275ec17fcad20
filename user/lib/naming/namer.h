/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * The namer sees to it that stock perf can name each sample of one file. It backdates
 * snapshot records, so that perf sorts them before the samples that need them. Every
 * record keeps its place in the file. See docs/file-format.md.
 */
#ifndef LIB_NAMER_H
#define LIB_NAMER_H

#include "decode/decoder.h"
#include "io/io_loop.h"
#include "symbols/build_id_table.h"
#include "symbols/file_store.h"
#include "symbols/kernel_maps.h"
#include "naming/pid_table.h"

struct namer;

struct namer_opts {
	/* The dummy event's attr. */
	const struct perf_event_attr *attr;
	const struct event_table *events;
	struct decoder *decoder;
	__u64 stream_flags;
	/* The pids of the earlier runs, or NULL. The namer frees it, even if it fails to open. */
	struct pid_table *earlier_pids;
	/* The time of the last record of those runs. */
	__u64 earlier_end;
	/* The namer adds to the counts of unnamed samples here. */
	struct perfmirror_recorder_info *info;
	/* It is told of the kernel's code that comes and goes. May be NULL. */
	struct kernel_maps *kernel_maps;
	/* The namer adds the mapped files to @ids. Both are NULL to do without build ids. */
	struct build_id_table *ids;
	struct file_store *store;
	/* PERFMIRROR_RECORDER_* bits. */
	__u64 flags;
};

/* What to append to the file. It is valid until the namer's next call. */
struct namer_output {
	/* Records for perf alone, which go first. */
	struct batch additions;
	struct batch records;
	bool ends_round;
};

int perfmirror__namer_open(const struct namer_opts *opts, struct namer **namer);
/*
 * @batch has whole records, with SYNTH records wrapped, and at most LOOP_BUFFER_SIZE bytes.
 * @caught_up says that the stream had no more.
 */
int perfmirror__namer_rewrite(struct namer *namer, const struct batch *batch, bool caught_up,
			      struct namer_output *output);
/*
 * Deals with the plain samples at the start of @batch ahead of time, so that the caller need not
 * walk them too. Returns their size and *@count. The next batch to be rewritten must start with them.
 */
size_t perfmirror__namer_skip_samples(struct namer *namer, const struct batch *batch, __u64 *count);
/* Call this when the file ends, or makes perf process all that it has queued, at @time. */
int perfmirror__namer_flush(struct namer *namer, __u64 time);
/* Call this last before @ids is written. */
int perfmirror__namer_finish(struct namer *namer);
/* How many bytes of the stream the first @size bytes of the last output stand for. */
size_t perfmirror__namer_stream_size(struct namer *namer, size_t size);
void perfmirror__namer_close(struct namer *namer);

#endif /* LIB_NAMER_H */
