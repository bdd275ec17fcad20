// SPDX-License-Identifier: GPL-2.0-only
/* The comparison itself: it must find each difference that is planted in a real recording. */
#include "verify/compare.h"
#include "harness.h"
#include "twin.h"

struct verdict {
	struct compare_totals totals;
	int error;
	enum compare_kind kind; /* of the first difference */
	const char *field;
};

static void keep_first(const struct compare_difference *difference, void *context)
{
	struct verdict *verdict = context;

	if (verdict->totals.differences == 1) {
		verdict->kind = difference->kind;
		verdict->field = difference->field ?: "";
	}
}

static struct verdict judge(const struct twin *twin)
{
	struct verdict verdict = { .field = "" };
	struct compare_input input = {
		.attr = &twin->mirror.log.attr,
		.report = keep_first,
		.context = &verdict,
	};
	void *perf = log_bytes(&twin->perf, &input.perf_size);
	void *mirror = log_bytes(&twin->mirror.log, &input.mirror_size);

	input.perf = perf;
	input.mirror = mirror;
	verdict.error = perfmirror__compare_records(&input, &verdict.totals);
	free(perf);
	free(mirror);
	return verdict;
}

static struct record remove_record(struct log *log, struct record *r)
{
	struct record removed = *r;

	memmove(r, r + 1, (log->at + --log->nr - r) * sizeof(*r));
	return removed;
}

static void restore_record(struct log *log, struct record *r, struct record removed)
{
	memmove(r + 1, r, (log->at + log->nr++ - r) * sizeof(*r));
	*r = removed;
}

/* The last @words of a record. */
static __u64 *tail(const struct record *r, int words)
{
	return (__u64 *)((char *)r->raw + r->size) - words;
}

#define TIME(r) (*tail(r, 5))
#define CPU(r)	(*tail(r, 2))

static long work(long unused __attribute__((unused)))
{
	mark(1);
	map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, must(open("/usr/bin/true", O_RDONLY)), 0);
	fork_and_mark(2);
	mark(3);
	return mark(4);
}

FIXTURE(planted)
{
	struct actor actor;
	struct twin twin;
	struct log *mirror;
};

FIXTURE_SETUP(planted)
{
	self->actor = actor_start();
	self->twin = twin_watch(self->actor.pid, ATTR(ALL_STATE, .inherit = 1, .context_switch = 1),
				TWIN_RING_SIZE);
	self->mirror = &self->twin.mirror.log;
	actor_call(&self->actor, work, 0);
	actor_call(&self->actor, mark, 5);
	actor_call(&self->actor, mark, 6);
	ASSERT_EQ(0, twin_differences(&self->twin));
}

FIXTURE_TEARDOWN(planted)
{
	actor_kill(&self->actor);
}

TEST_F(planted, in_any_byte_but_a_time_or_a_stream_id)
{
	static const __u32 types[] = { PERF_RECORD_COMM, PERF_RECORD_MMAP2, PERF_RECORD_FORK,
				       PERF_RECORD_EXIT, PERF_RECORD_SWITCH };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		struct record *victim = FIND(self->mirror, r->type == types[i]);
		bool has_time = types[i] == PERF_RECORD_FORK || types[i] == PERF_RECORD_EXIT;
		unsigned char *bytes = (unsigned char *)victim->raw;

		for (int at = 0; at < victim->size; at++) {
			__u64 *word = (__u64 *)bytes + at / 8;
			struct verdict verdict;

			if (word == &TIME(victim) || word == tail(victim, 3) ||
			    (has_time && word == tail(victim, 7)))
				continue;
			bytes[at] ^= 0x10;
			verdict = judge(&self->twin);
			bytes[at] ^= 0x10;
			EXPECT_TRUE(verdict.error || verdict.totals.differences)
			TH_LOG("byte %d of type %u", at, types[i]);
		}
	}
}

TEST_F(planted, field_is_named)
{
	struct record *victim = FIND(self->mirror, is_mapping_of(r, "/true"));
	struct verdict verdict;

	((__u64 *)victim->raw)[7]++;
	verdict = judge(&self->twin);
	EXPECT_EQ(1, verdict.totals.differences);
	EXPECT_EQ(COMPARE_FIELD, verdict.kind);
	EXPECT_STREQ("ino_generation", verdict.field);
}

TEST_F(planted, missing_or_extra_record_costs_one_difference)
{
	size_t pairs = judge(&self->twin).totals.pairs;

	for (int side = 0; side < 2; side++) {
		struct log *log = side ? self->mirror : &self->twin.perf;

		/* The actor's own records: a child's last switch can race with its exit. */
		for (struct record *r = log->at; r < log->at + log->nr; r++) {
			struct verdict verdict;
			struct record removed;

			if (r->sample.tid != self->actor.pid)
				continue;
			removed = remove_record(log, r);
			verdict = judge(&self->twin);
			restore_record(log, r, removed);
			EXPECT_EQ(1, verdict.totals.differences);
			EXPECT_EQ(pairs - 1, verdict.totals.pairs);
			EXPECT_EQ(side ? COMPARE_MISSING : COMPARE_EXTRA, verdict.kind);
		}
	}
}

TEST_F(planted, exchanged_records)
{
	struct record *first = FIND(self->mirror, is_mark(r, 3));
	struct record *second = FIND(self->mirror, is_mark(r, 4));

	*(char *)tail(first, 7) = '4';
	*(char *)tail(second, 7) = '3';
	EXPECT_EQ(2, judge(&self->twin).totals.differences);
}

TEST_F(planted, times)
{
	struct record *fork = FIND(self->mirror, r->type == PERF_RECORD_FORK);
	struct record *last = &self->mirror->at[self->mirror->nr - 1];
	__u64 time = TIME(last);

	TIME(last) = TIME(last - 1) - 1;
	EXPECT_STREQ("order", judge(&self->twin).field);
	TIME(last) = time;

	*tail(fork, 7) += 1000 * SEC;
	EXPECT_STREQ("time", judge(&self->twin).field);
	*tail(fork, 7) -= 1000 * SEC;

	/* Another clock: the order is right, but not beside perf's. */
	for (struct record *r = self->mirror->at; r <= last; r++)
		TIME(r) += 1000 * SEC;
	EXPECT_STREQ("time", judge(&self->twin).field);
}

TEST_F(planted, ids)
{
	struct record *own = FIND(self->mirror, is_mark(r, 4));
	struct record *inherited = FIND(self->mirror, is_mark(r, 2));

	*tail(inherited, 3) = inherited->sample.id;
	EXPECT_STREQ("stream_id", judge(&self->twin).field);
	*tail(inherited, 3) = inherited->sample.stream_id;

	*tail(own, 1) = *tail(own, 3) = *tail(own, 4) = own->sample.id + 1;
	EXPECT_STREQ("id", judge(&self->twin).field);
}

/* perf's record comes after a switch to another CPU, and the mirror's before it. */
TEST_F(planted, migration_between_the_two_is_no_difference)
{
	struct log *perf = &self->twin.perf;
	struct record *late = FIND(perf, is_mark(r, 6));

	CPU(late) = 0;
	EXPECT_EQ(0, judge(&self->twin).totals.differences);
	EXPECT_LE(1, judge(&self->twin).totals.raced);

	/* But not if the switches say that the task was never where the mirror says. */
	CPU(late) = ACTOR_CPU;
	CPU(FIND(self->mirror, is_mark(r, 6))) = 0;
	EXPECT_STREQ("sample_id.cpu", judge(&self->twin).field);
}

TEST_F(planted, many_migrations_are_no_race)
{
	struct log *perf = &self->twin.perf;

	actor_call(&self->actor, marks, 100);
	twin_read(&self->twin);
	CPU(FIND(perf, is_mark(r, 99))) = 0;
	EXPECT_EQ(0, twin_compare(&self->twin));

	for (int i = 50; i < 99; i++)
		CPU(FIND(perf, is_mark(r, i))) = 0;
	EXPECT_EQ(0, judge(&self->twin).totals.differences);
	EXPECT_LE(50, twin_compare(&self->twin));
}

TEST_HARNESS_MAIN
