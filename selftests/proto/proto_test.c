// SPDX-License-Identifier: GPL-2.0-only
/* Record types of other modules, through the device. proto/ has the module that is driven here. */
#include <linux/capability.h>

#include "harness.h"
#include "sample_log.h"
#include "sysctl.h"

#define MODULE "perfmirror_test_proto"
/* Bytes of a "kinds" record's fields from task context, but for the blob's own. */
#define FIXED_SIZE (6 * 8 + 8 + 8)

union type_buffer {
	struct perfmirror_proto_type type;
	char room[4096];
};

/* Returns the errno of one of the module's commands, or 0. */
static int command(const char *name, long number)
{
	return try_write_text(format("/sys/kernel/debug/" MODULE "/%s", name),
			      format("%ld", number));
}

static long emit(long count)
{
	return command("task", count);
}

static long emit_in_child(long count)
{
	pid_t child = must(fork());

	if (!child)
		_exit(emit(count));
	reap(child);
	return child;
}

static int try_enable(int fd, const char *name)
{
	struct perfmirror_proto_enable request = { .size = sizeof(request) };

	memcpy(request.name, name, strnlen(name, sizeof(request.name)));
	return errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_ENABLE, &request));
}

static struct sampler subscribe(pid_t tid, struct perf_event_attr attr, size_t ring_size)
{
	struct sampler sampler = sampler_watch(tid, attr, CONFIG(.ring_size = ring_size), NULL);

	require(!try_enable(sampler.stream.fd, "kinds"));
	return sampler;
}

static bool is_proto(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_PROTO;
}

static bool is_type(const struct record *r)
{
	return r->subtype == PERFMIRROR_SYNTH_PROTO_TYPE;
}

static bool has_value(const struct record *r, __u64 first_field)
{
	return is_proto(r) && ((const __u64 *)payload_of(r))[1] == first_field;
}

/* The last description before @r of its type, which must exist. */
static const struct perfmirror_proto_type *type_of(const struct log *log, const struct record *r)
{
	const struct perfmirror_proto *proto = payload_of(r);

	require(is_proto(r) && !proto->reserved);
	while (r-- != log->at)
		if (is_type(r) && !memcmp(payload_of(r), &proto->type_id, sizeof(proto->type_id)))
			return payload_of(r);
	die("type %u is not described", proto->type_id);
}

static void print_field(FILE *out, __u32 kind, const __u64 **word)
{
	const __u64 value = *(*word)++;
	const unsigned char *data = (const void *)*word;

	if (kind == PERFMIRROR_FIELD_UNSIGNED)
		fprintf(out, "%llu", value);
	else if (kind == PERFMIRROR_FIELD_SIGNED)
		fprintf(out, "%lld", (long long)value);
	else if (kind == PERFMIRROR_FIELD_ADDRESS)
		fprintf(out, "%#llx", value);
	if (kind < PERFMIRROR_FIELD_STRING)
		return;

	for (__u64 i = 0; i < value; i++) {
		if (kind == PERFMIRROR_FIELD_BYTES)
			fprintf(out, "%02x", data[i]);
		else
			fputc(data[i] || kind == PERFMIRROR_FIELD_STRING ? data[i] : '|', out);
	}
	for (__u64 i = value; i % 8; i++)
		require(!data[i]);
	*word += (value + 7) / 8;
}

/* Decodes the record at @index by the stream's own description. The next call frees the text. */
static const char *text_of(const struct log *log, size_t index)
{
	const struct record *r = &log->at[index];
	const struct perfmirror_proto_type *type;
	const __u64 *word;
	static char *text;
	size_t size;
	FILE *out;

	require(index < log->nr);
	type = type_of(log, r);
	word = (const __u64 *)payload_of(r) + 1;
	free(text);
	out = open_memstream(&text, &size);
	fputs(type->name, out);
	for (__u32 i = 0; i < type->nr_fields; i++) {
		fprintf(out, " %s=", type->fields[i].name);
		print_field(out, type->fields[i].kind, &word);
	}
	fclose(out);
	require((const char *)word == (const char *)payload_of(r) + payload_size_of(r));
	return text;
}

static void decode_all(const struct log *log)
{
	for (size_t i = 0; i < log->nr; i++)
		if (is_proto(&log->at[i]))
			text_of(log, i);
}

FIXTURE(proto)
{
	struct sampler sampler;
	struct log *log;
};

FIXTURE_SETUP(proto)
{
	self->log = &self->sampler.stream.log;
	pin(ACTOR_CPU);
	load_module(MODULE, "");
}

FIXTURE_TEARDOWN(proto)
{
	syscall(SYS_delete_module, "perfmirror_signal", O_NONBLOCK);
	unload_module(MODULE);
}

TEST_F(proto, every_kind_of_field_from_every_context)
{
	self->sampler = subscribe(0, ATTR(), 0);
	EXPECT_EQ(0, command("task", 0));
	EXPECT_EQ(0, command("irq", 3));
	EXPECT_EQ(0, command("nmi", 8));
	EXPECT_EQ(0, command("task", 0x100000003));
	sampler_finish(&self->sampler);

	ASSERT_EQ(5, self->log->nr);
	EXPECT_STREQ(
		"kinds count=0 negated=0 address=0xffff0000abcd0000 context=task blob= words=a||b c|",
		text_of(self->log, 1));
	EXPECT_STREQ("kinds count=3 negated=-3 address=0xffff0000abcd0000 context=irq "
		     "blob=000102 words=a||b c|",
		     text_of(self->log, 2));
	EXPECT_STREQ("kinds count=8 negated=-8 address=0xffff0000abcd0000 context=nmi "
		     "blob=0001020304050607 words=a||b c|",
		     text_of(self->log, 3));
	EXPECT_STREQ("kinds count=4294967299 negated=-4294967299 address=0xffff0000abcd0000 "
		     "context=task blob=000102030405060708 words=a||b c|",
		     text_of(self->log, 4));
	EXPECT_EQ(5,
		  COUNT(self->log, r->pid == getpid() && r->tid == gettid() &&
					   r->sample.tid == r->tid && r->cpu == ACTOR_CPU &&
					   r->sample.cpu == r->cpu && r->sample.time == r->time &&
					   r->id == sampler_id(&self->sampler, 0, ACTOR_CPU)));
}

TEST_F(proto, only_watched_tasks_of_streams_that_ask)
{
	struct actor actor = actor_start();
	struct sampler deaf = sampler_watch(actor.pid, ATTR(), CONFIG(), NULL);
	struct sampler alone = subscribe(actor.pid, ATTR(), 0);
	pid_t child;

	self->sampler = subscribe(actor.pid, ATTR(.inherit = 1, .disabled = 1), 0);
	actor_call(&actor, emit, 1);
	stream_ioctl(&self->sampler.stream, PERFMIRROR_IOC_ENABLE, 0);
	actor_call(&actor, emit, 2);
	child = actor_call(&actor, emit_in_child, 3);
	EXPECT_EQ(0, emit(4));
	actor_finish(&actor, NULL, 0);
	sampler_finish(&deaf);
	sampler_finish(&alone);
	sampler_finish(&self->sampler);

	EXPECT_EQ(0, deaf.stream.log.nr);
	EXPECT_EQ(2, COUNT(&alone.stream.log, is_proto(r)));
	EXPECT_EQ(2, COUNT(&alone.stream.log, has_value(r, 1) || has_value(r, 2)));
	EXPECT_EQ(2, COUNT(self->log, is_proto(r)));
	EXPECT_EQ(actor.pid, FIND(self->log, has_value(r, 2))->pid);
	EXPECT_EQ(child, FIND(self->log, has_value(r, 3))->pid);
}

TEST_F(proto, watched_tells_whether_a_record_is_wanted)
{
	struct sampler elsewhere = subscribe(getppid(), ATTR(), PAGE);
	struct stream *stream = &self->sampler.stream;

	self->sampler = sampler_watch(0, ATTR(), CONFIG(), NULL);
	EXPECT_EQ(ESRCH, command("watched", 0));
	EXPECT_EQ(0, try_enable(stream->fd, "kinds"));
	EXPECT_EQ(0, command("watched", 0));
	stream_ioctl(stream, PERFMIRROR_IOC_DISABLE, 0);
	EXPECT_EQ(ESRCH, command("watched", 0));
	stream_hook(&elsewhere.stream, PERFMIRROR_TARGET_THREAD, 0);
	EXPECT_EQ(0, command("watched", 0));
	stream_close(&elsewhere.stream);
	EXPECT_EQ(ESRCH, command("watched", 0));
}

TEST_F(proto, losses_are_counted_and_descriptions_made_up_for)
{
	static const char *const contexts[] = { "task", "irq", "nmi" };
	__u64 lost;

	self->sampler = subscribe(0, ATTR(.comm = 1), PAGE);
	/* The first description finds no room. */
	marks(PAGE / MARK_SIZE);
	EXPECT_EQ(0, emit(0));
	sampler_drain(&self->sampler);
	EXPECT_EQ(0, COUNT(self->log, r->subtype));
	for (int i = 1; i < 120; i++) {
		pin(i / 60);
		EXPECT_EQ(0, command(contexts[i % 3], i));
	}
	sampler_finish(&self->sampler);

	lost = stream_stats(&self->sampler.stream).lost[PERFMIRROR_STATS_SYNTH];
	EXPECT_LT(1, lost);
	EXPECT_EQ(120, COUNT(self->log, is_proto(r)) + lost);
	EXPECT_EQ(2, COUNT(self->log, is_type(r)));
	decode_all(self->log);
}

TEST_F(proto, loaded_again_with_other_fields)
{
	self->sampler = subscribe(0, ATTR(), 0);
	emit(1);
	unload_module(MODULE);
	EXPECT_EQ(ENOENT, try_enable(self->sampler.stream.fd, "kinds"));
	load_module(MODULE, "revised=1");
	emit(2);
	sampler_finish(&self->sampler);

	ASSERT_EQ(4, self->log->nr);
	EXPECT_STREQ("kinds count=1 negated=-1 address=0xffff0000abcd0000 context=task "
		     "blob=00 words=a||b c|",
		     text_of(self->log, 1));
	EXPECT_STREQ("kinds where=task number=2", text_of(self->log, 3));
	EXPECT_NE(type_of(self->log, &self->log->at[1])->type_id,
		  type_of(self->log, &self->log->at[3])->type_id);
}

static long signal_for_ever(long cpu)
{
	pin(cpu);
	while (!kill(getpid(), SIGWINCH))
		;
	return 0;
}

TEST_F(proto, unloaded_while_its_probe_is_busy)
{
	struct actor actor = actor_start();

	load_module("perfmirror_signal", "");
	self->sampler = sampler_watch(actor.pid, ATTR(), CONFIG(.ring_size = PAGE), NULL);
	ASSERT_EQ(0, try_enable(self->sampler.stream.fd, "signal"));
	actor_post(&actor, signal_for_ever, !ACTOR_CPU);
	for (int round = 1; round <= 4; round++) {
		wait_until(stream_stats(&self->sampler.stream).produced[PERFMIRROR_STATS_SYNTH] >
			   self->log->seen[PERFMIRROR_STATS_SYNTH] + self->log->lost + 1);
		unload_module("perfmirror_signal");
		sampler_drain(&self->sampler);
		EXPECT_EQ(round, COUNT(self->log, is_type(r)));
		load_module("perfmirror_signal", "");
	}
	actor_kill(&actor);
	sampler_finish(&self->sampler);
	EXPECT_LE(4, COUNT(self->log, has_value(r, SIGWINCH)));
	decode_all(self->log);
}

TEST_F(proto, clashes_and_bad_tables_are_refused)
{
	/* The rest of the module's trial_types are malformed. */
	static const int errors[] = { 0, 0, EEXIST, ENOENT, ENOENT, ENOENT, ENOTUNIQ, ENOTUNIQ };

	self->sampler = subscribe(0, ATTR(), 0);
	for (size_t i = 0; i < 34; i++) {
		EXPECT_EQ(i < ARRAY_SIZE(errors) ? errors[i] : EINVAL, command("type", i))
		TH_LOG("with trial_types[%zu]", i);
	}
	EXPECT_EQ(ERANGE, command("type", 34));
	EXPECT_EQ(ENOSPC, command("types", PERFMIRROR_MAX_PROTOTYPES));
	EXPECT_EQ(0, command("types", PERFMIRROR_MAX_PROTOTYPES - 1));

	/* The type that had the name first still works. */
	emit(7);
	sampler_finish(&self->sampler);
	EXPECT_EQ(1, COUNT(self->log, has_value(r, 7)));
}

/* d_path() could deadlock there, and only it can cross a mount. */
TEST_F(proto, paths_with_interrupts_off)
{
	must(chdir("/sys/kernel"));
	EXPECT_EQ(0, command("path", 0));
	EXPECT_EQ(EAGAIN, command("path", 1));
	must(chdir("/etc"));
	EXPECT_EQ(0, command("path", 1));
}

TEST_F(proto, bad_and_oversized_records_are_refused)
{
	const long greatest = PERFMIRROR_MAX_PROTO_SIZE - FIXED_SIZE;

	self->sampler = subscribe(0, ATTR(), 0);
	for (int i = 0; i < 4; i++)
		EXPECT_EQ(EINVAL, command("values", i));
	EXPECT_EQ(EMSGSIZE, command("blob", greatest + 1));
	EXPECT_EQ(EMSGSIZE, command("blob", LONG_MAX));
	EXPECT_EQ(0, command("blob", greatest));
	sampler_finish(&self->sampler);

	EXPECT_EQ(6, stream_stats(&self->sampler.stream).proto_refused);
	ASSERT_EQ(2, self->log->nr);
	EXPECT_EQ(sizeof(struct perfmirror_proto) + PERFMIRROR_MAX_PROTO_SIZE,
		  payload_size_of(&self->log->at[1]));
	EXPECT_NE(NULL, strstr(text_of(self->log, 1), "bdbebf words=a||b c|"));
}

TEST_F(proto, listing)
{
	const size_t size = sizeof(struct perfmirror_proto_type) +
			    6 * sizeof(struct perfmirror_proto_field);
	union type_buffer buffer;
	struct perfmirror_proto_list list = { .size = sizeof(list),
					      .type = (uintptr_t)&buffer,
					      .type_size = size - 1 };
	const int fd = device_open();

	load_module("perfmirror_signal", "");
	EXPECT_EQ(EMSGSIZE, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	list.type_size = size;
	ASSERT_EQ(0, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));

	self->sampler = subscribe(0, ATTR(), 0);
	emit(1);
	sampler_finish(&self->sampler);
	ASSERT_EQ(size, payload_size_of(self->log->at));
	EXPECT_EQ(0, memcmp(&buffer, payload_of(self->log->at), size));

	ASSERT_EQ(0, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	EXPECT_STREQ("signal", buffer.type.name);
	EXPECT_EQ(ENOENT, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	list.index = UINT32_MAX;
	EXPECT_EQ(ENOENT, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	list = (struct perfmirror_proto_list){ .size = sizeof(list), .type_size = size };
	EXPECT_EQ(EFAULT, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	/* A caller that knows no role gets none. */
	list.type = (uintptr_t)&buffer;
	list.size = offsetof(struct perfmirror_proto_list, role);
	list.role.kind = 77;
	EXPECT_EQ(0, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	EXPECT_EQ(77, list.role.kind);
	list.size--;
	EXPECT_EQ(EINVAL, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	EXPECT_EQ(EFAULT, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, NULL)));
}

TEST_F(proto, enabling)
{
	struct perfmirror_proto_enable request = { sizeof(request), 2, "kinds" };
	union type_buffer buffer;
	struct perfmirror_proto_list list = { .size = sizeof(list),
					      .type = (uintptr_t)&buffer,
					      .type_size = sizeof(buffer) };
	const int fresh = device_open(), fd = stream_open(ATTR(), CONFIG()).fd;

	EXPECT_EQ(EBADFD, try_enable(fresh, "kinds"));
	EXPECT_EQ(ENOENT, try_enable(fd, "kind"));
	EXPECT_EQ(ENOENT, try_enable(fd, ""));
	EXPECT_EQ(EINVAL, try_enable(fd, "a_name_of_thirty_two_characters_"));
	EXPECT_EQ(EINVAL, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_ENABLE, &request)));
	request = (struct perfmirror_proto_enable){ sizeof(request) - 1, 0, "kinds" };
	EXPECT_EQ(EINVAL, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_ENABLE, &request)));
	EXPECT_EQ(EFAULT, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_ENABLE, NULL)));

	set_capabilities(~(1ULL << CAP_PERFMON | 1ULL << CAP_SYS_ADMIN));
	EXPECT_EQ(EACCES, try_enable(fd, "kinds"));
	EXPECT_EQ(0, errno_of(ioctl(fd, PERFMIRROR_IOC_PROTO_LIST, &list)));
	set_capabilities(1ULL << CAP_PERFMON);
	EXPECT_EQ(0, try_enable(fd, "kinds"));
	EXPECT_EQ(0, try_enable(fd, "kinds"));
	set_capabilities(~0ULL);
}

int main(int argc, char **argv)
{
	let_cap_perfmon_suffice();
	return test_harness_run(argc, argv);
}
