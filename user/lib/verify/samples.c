// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <time.h>

#include "base/base.h"
#include "verify/samples.h"

/* How each of those samples starts. */
struct sample {
	struct perf_event_header header;
	__u64 ip;
	__u32 pid, tid;
	__u64 time;
};

struct sample_list {
	const struct sample **at;
	size_t count, room;
};

void perfmirror__sample_attr_init(struct perf_event_attr *attr, size_t size)
{
	*attr = (struct perf_event_attr){
		.type = PERF_TYPE_SOFTWARE,
		.size = size,
		.config = PERF_COUNT_SW_PAGE_FAULTS,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ |
			       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
			       PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |
			       PERF_SAMPLE_CODE_PAGE_SIZE,
		.sample_regs_user = 1,
		.disabled = 1,
		.enable_on_exec = 1,
		.exclude_kernel = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

static int by_thread_and_time(const void *left, const void *right)
{
	const struct sample *a = *(const void *const *)left, *b = *(const void *const *)right;

	return compare_numbers(a->tid, b->tid) ?: compare_numbers(a->time, b->time);
}

static int list_samples(const char *records, size_t size, struct sample_list *list)
{
	const struct perf_event_header *header;

	for (size_t offset = 0; offset < size; offset += header->size) {
		header = (const void *)(records + offset);
		if (header->type != PERF_RECORD_SAMPLE)
			continue;
		if (header->size < sizeof(struct sample))
			return -EBADMSG;
		if (!array_reserve(list->at, list->count, &list->room))
			return -ENOMEM;
		list->at[list->count++] = (const void *)header;
	}
	if (list->count)
		qsort(list->at, list->count, sizeof(const struct sample *), by_thread_and_time);
	return 0;
}

/* The offset of the first word that differs, or else the size. */
static size_t find_difference(const struct sample *a, const struct sample *b)
{
	size_t offset = 0;

	while (offset < a->header.size &&
	       (offset == offsetof(struct sample, time) ||
		!memcmp((const char *)a + offset, (const char *)b + offset, sizeof(__u64))))
		offset += sizeof(__u64);
	return offset;
}

/* One of the two can be NULL. */
static void compare_pair(const struct compare_input *input, struct compare_totals *totals,
			 const struct sample *perf, const struct sample *mirror)
{
	struct compare_difference difference = {
		.kind = perf ? COMPARE_MISSING : COMPARE_EXTRA,
		.tid = (perf ?: mirror)->tid,
		.perf.record = (const void *)perf,
		.mirror.record = (const void *)mirror,
	};
	size_t offset = offsetof(struct perf_event_header, size), size = sizeof(__u16);
	char field[32] = "size";

	if (perf && mirror && perf->header.size == mirror->header.size) {
		offset = find_difference(perf, mirror);
		size = sizeof(__u64);
		snprintf(field, sizeof(field), "the word at byte %zu", offset);
	}
	if (perf && mirror) {
		totals->pairs++;
		if (offset == perf->header.size)
			return;
		difference.kind = COMPARE_FIELD;
		difference.field = field;
		difference.perf.bytes = (const char *)perf + offset;
		difference.mirror.bytes = (const char *)mirror + offset;
		difference.perf.size = size;
		difference.mirror.size = size;
	}
	totals->differences++;
	if (input->report)
		input->report(&difference, input->context);
}

int perfmirror__compare_samples(const struct compare_input *input, struct compare_totals *totals)
{
	struct sample_list perf = {}, mirror = {};
	int err = list_samples(input->perf, input->perf_size, &perf);
	size_t i = 0, j = 0;

	if (!err)
		err = list_samples(input->mirror, input->mirror_size, &mirror);
	while (!err && (i < perf.count || j < mirror.count)) {
		const __u64 of_perf = i < perf.count ? perf.at[i]->tid : ~0ULL;
		const __u64 of_mirror = j < mirror.count ? mirror.at[j]->tid : ~0ULL;

		compare_pair(input, totals, of_perf <= of_mirror ? perf.at[i] : NULL,
			     of_mirror <= of_perf ? mirror.at[j] : NULL);
		i += of_perf <= of_mirror;
		j += of_mirror <= of_perf;
	}
	free(perf.at);
	free(mirror.at);
	return err;
}
