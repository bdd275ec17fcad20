// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * With defer_callchain, a sample has a cookie in place of its user frames. The kernel writes
 * those once, when the thread returns to user mode, for all samples since it left.
 */
#include "base/search.h"
#include "file/read/deferred.h"

/* A thread can sleep in the kernel for ever. Beyond this, its samples go without user frames. */
#define MEMORY_LIMIT (256 << 20)
/* Frames can follow their thread's EXIT, but not by more than this. */
#define EXIT_GRACE_NS NSEC_PER_SEC

#define MAX_FRAMES (RECORD_SIZE_LIMIT / sizeof(__u64))

struct user_frames {
	/* First, as it is the key in a search tree. */
	__u32 tid;
	size_t refs;
	__u64 cookie;
	/* Samples wait until then; or not at all, once it is 0. */
	__u64 deadline;
	/* NULL until they have come. */
	__u64 *frames;
	size_t count;
};

struct waiting_record {
	struct waiting_record *next;
	/* NULL, unless it is a sample with a cookie. */
	struct user_frames *user;
	__u64 wall_ns;
	size_t size;
	/* Its companion follows, if this is not 0. */
	size_t companion_offset;
	char bytes[];
};

static void free_frames(void *entry)
{
	struct user_frames *user = entry;

	free(user->frames);
	free(user);
}

static void put_frames(struct deferrals *deferrals, struct user_frames *user)
{
	if (!user || --user->refs)
		return;
	deferrals->memory -= sizeof(*user) + user->count * sizeof(__u64);
	free_frames(user);
}

/* If they have not come yet, they never will. */
static void retire_frames(struct deferrals *deferrals, struct user_frames *user)
{
	user->deadline = 0;
	tdelete(user, &deferrals->by_tid, compare_u32);
	put_frames(deferrals, user);
}

static struct user_frames *get_frames(struct deferrals *deferrals, __u32 tid, __u64 cookie)
{
	const struct user_frames new = { .tid = tid,
					 .refs = 1,
					 .cookie = cookie,
					 .deadline = ~0ULL };
	struct user_frames *user = search_find(&deferrals->by_tid, &tid, compare_u32);

	if (user && user->cookie == cookie)
		return user;
	if (user)
		retire_frames(deferrals, user);
	user = search_put(&deferrals->by_tid, &new, compare_u32);
	if (user)
		deferrals->memory += sizeof(*user);
	return user;
}

/* They are kept for later samples too: one can come just before the return to user mode. */
static int note_frames(struct deferrals *deferrals, const struct perfmirror_record *record)
{
	const struct perfmirror_deferred_record *deferred = record->deferred;
	struct user_frames *user = get_frames(deferrals, record->tid, deferred->cookie);
	const size_t size = deferred->nr_callchain * sizeof(__u64);

	if (!user)
		return fail_no_memory();
	if (user->frames)
		return 0;
	user->frames = malloc(size + 1);
	if (!user->frames)
		return fail_no_memory();
	memcpy(user->frames, deferred->callchain, size);
	user->count = deferred->nr_callchain;
	user->deadline = 0;
	deferrals->memory += size;
	return 0;
}

static void note_exit(struct deferrals *deferrals, __u32 tid)
{
	struct user_frames *user = search_find(&deferrals->by_tid, &tid, compare_u32);

	if (user && user->deadline)
		user->deadline = deferrals->time + EXIT_GRACE_NS;
	else if (user)
		retire_frames(deferrals, user);
}

static int keep(struct deferrals *deferrals, const struct perfmirror_record *record,
		struct user_frames *user)
{
	const struct perf_event_header *raw = record->raw;
	const struct perf_event_header *companion = record->companion ? record->companion->raw :
									raw;
	const size_t offset = companion == raw ? 0 : align8(raw->size);
	const size_t size = sizeof(struct waiting_record) + offset + companion->size;
	struct waiting_record *waiting = malloc(size);

	if (!waiting)
		return fail_no_memory();
	*waiting = (struct waiting_record){
		.user = user,
		.wall_ns = record->wall_ns,
		.size = size,
		.companion_offset = offset,
	};
	memcpy(waiting->bytes, raw, raw->size);
	if (offset)
		memcpy(waiting->bytes + offset, companion, companion->size);
	if (user)
		user->refs++;

	if (deferrals->first)
		deferrals->last->next = waiting;
	else
		deferrals->first = waiting;
	deferrals->last = waiting;
	deferrals->memory += size;
	return 1;
}

static void free_waiting(struct deferrals *deferrals, struct waiting_record *waiting)
{
	if (!waiting)
		return;
	put_frames(deferrals, waiting->user);
	deferrals->memory -= waiting->size;
	free(waiting);
}

int perfmirror__deferrals_add(struct deferrals *deferrals, const struct perfmirror_record *record)
{
	struct user_frames *user = NULL;
	int err;

	if (!deferrals->first && deferrals->memory > MEMORY_LIMIT)
		perfmirror__deferrals_free(deferrals);
	if (record->time != ~0ULL && record->time > deferrals->time)
		deferrals->time = record->time;

	if (record->type == PERFMIRROR_RECORD_CALLCHAIN_DEFERRED) {
		err = note_frames(deferrals, record);
		if (err)
			return err;
	} else if (record->type == PERF_RECORD_EXIT) {
		note_exit(deferrals, record->task->tid);
	} else if (record->type == PERF_RECORD_SAMPLE && record->sample->deferred_cookie) {
		if (!deferrals->callchain)
			deferrals->callchain = calloc(2 * MAX_FRAMES, sizeof(__u64));
		user = get_frames(deferrals, record->tid, record->sample->deferred_cookie);
		if (!user || !deferrals->callchain)
			return fail_no_memory();
	}
	return user || deferrals->first ? keep(deferrals, record, user) : 0;
}

/* The result is as if nothing had been deferred. */
static void join(struct perfmirror_sample_record *sample, const struct user_frames *user,
		 __u64 *callchain)
{
	const size_t count = sample->nr_callchain;

	memcpy(callchain, sample->callchain, count * sizeof(__u64));
	callchain[count - 1] = PERF_CONTEXT_USER;
	memcpy(callchain + count, user->frames, user->count * sizeof(__u64));
	sample->callchain = callchain;
	sample->nr_callchain += user->count;
}

static bool decode_again(const struct waiting_record *waiting, struct decoder *decoder,
			 const struct event_table *events)
{
	/* The decoder's clock is that of the newest record, and an old WALL_CLOCK would set it. */
	const __u64 wall_minus_clock = decoder->wall_minus_clock;

	if (perfmirror__decode(decoder, events, (const void *)waiting->bytes) != DECODE_OK)
		return false;
	decoder->wall_minus_clock = wall_minus_clock;
	decoder->record.wall_ns = waiting->wall_ns;
	if (waiting->companion_offset)
		perfmirror__join_companion(decoder, (const void *)(waiting->bytes +
								   waiting->companion_offset));
	return true;
}

bool perfmirror__deferrals_take(struct deferrals *deferrals, struct decoder *decoder,
				const struct event_table *events, bool at_end)
{
	while (deferrals->first) {
		struct waiting_record *waiting = deferrals->first;
		const struct user_frames *user = waiting->user;

		if (user && user->deadline > deferrals->time && !at_end &&
		    deferrals->memory <= MEMORY_LIMIT)
			break;
		deferrals->first = waiting->next;
		free_waiting(deferrals, deferrals->taken);
		deferrals->taken = waiting;
		if (!decode_again(waiting, decoder, events))
			continue;
		if (user && user->frames && decoder->record.type == PERF_RECORD_SAMPLE &&
		    decoder->sample.deferred_cookie)
			join(&decoder->sample, user, deferrals->callchain);
		return true;
	}
	return false;
}

void perfmirror__deferrals_free(struct deferrals *deferrals)
{
	while (deferrals->first) {
		struct waiting_record *waiting = deferrals->first;

		deferrals->first = waiting->next;
		free_waiting(deferrals, waiting);
	}
	free_waiting(deferrals, deferrals->taken);
	tdestroy(deferrals->by_tid, free_frames);
	free(deferrals->callchain);
	*deferrals = (struct deferrals){ 0 };
}
