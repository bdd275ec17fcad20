// SPDX-License-Identifier: GPL-2.0-only
#include "sample_log.h"

#include "system.h"

struct words {
	const __u64 *at, *end;
};

int try_configure_events(int fd, struct perf_event_attr attr, struct perfmirror_config config,
			 const struct events *events)
{
	struct perfmirror_config_event list[PERFMIRROR_MAX_EVENTS + 1];

	for (unsigned int i = 0; i < events->nr; i++) {
		list[i].attr = (uintptr_t)&events->at[i];
		list[i].flags = events->at[i].sample_period ? 0 : PERFMIRROR_EVENT_F_MEMBER;
	}
	config.events = events->nr ? (uintptr_t)list : 0;
	config.nr_events = events->nr;
	return try_configure(fd, attr, config);
}

struct sampler sampler_open(struct perf_event_attr attr, struct perfmirror_config config,
			    const struct events *events)
{
	struct sampler sampler = { .stream = { .fd = device_open(), .log.attr = attr } };
	int err;

	if (events)
		sampler.events = *events;
	err = try_configure_events(sampler.stream.fd, attr, config, &sampler.events);
	if (err)
		die("CONFIGURE: %s", strerror(err));
	return sampler;
}

struct sampler sampler_watch(pid_t tid, struct perf_event_attr attr,
			     struct perfmirror_config config, const struct events *events)
{
	struct sampler sampler = sampler_open(attr, config, events);

	stream_hook(&sampler.stream, PERFMIRROR_TARGET_THREAD, tid);
	return sampler;
}

__u64 sampler_id(struct sampler *sampler, __u32 event, __u32 cpu)
{
	struct perfmirror_id ids[256] = {};
	struct perfmirror_ids request = { sizeof(request), 256, (uintptr_t)ids };

	must(ioctl(sampler->stream.fd, PERFMIRROR_IOC_IDS, &request));
	for (__u32 i = 0; i < request.nr && i < 256; i++)
		if (ids[i].event == event && ids[i].cpu == cpu)
			return ids[i].id;
	die("no id for event %u on CPU %u", event, cpu);
}

struct perfmirror_event_stats sampler_event_stats(struct sampler *sampler, __u32 event)
{
	struct perfmirror_event_stats stats = { .size = sizeof(stats), .event = event };

	must(ioctl(sampler->stream.fd, PERFMIRROR_IOC_EVENT_STATS, &stats));
	return stats;
}

static __u64 take_if(struct words *words, bool present)
{
	if (!present)
		return 0;
	require(words->at < words->end);
	return *words->at++;
}

static const __u64 *take_words(struct words *words, __u64 count)
{
	require(count <= (__u64)(words->end - words->at));
	words->at += count;
	return words->at - count;
}

static void take_task_and_time(struct words *words, __u64 fields, struct record *r)
{
	const __u64 task = take_if(words, fields & PERF_SAMPLE_TID);

	r->sample.pid = (__u32)task;
	r->sample.tid = task >> 32;
	r->sample.time = take_if(words, fields & PERF_SAMPLE_TIME);
}

static void take_ids_and_cpu(struct words *words, __u64 fields, struct record *r)
{
	__u64 cpu;

	r->sample.id = take_if(words, fields & PERF_SAMPLE_ID);
	r->sample.stream_id = take_if(words, fields & PERF_SAMPLE_STREAM_ID);
	cpu = take_if(words, fields & PERF_SAMPLE_CPU);
	require(cpu <= UINT32_MAX);
	r->sample.cpu = cpu;
}

/* Where the leaders' samples differ, the IDENTIFIER that starts them tells which it is. */
static const struct perf_event_attr *event_of(struct sampler *sampler, const struct words *words)
{
	const struct perf_event_attr *events = sampler->events.at;

	for (unsigned int i = 1; i < sampler->events.nr; i++) {
		if (!events[i].sample_period || events[i].sample_type == events->sample_type)
			continue;
		for (int cpu = 0; cpu < 2; cpu++)
			if (sampler_id(sampler, i + 1, cpu) == *words->at)
				return &events[i];
	}
	return events;
}

static void take_sample(struct words *words, const struct perf_event_attr *attr, struct record *r)
{
	struct sample *sample = (struct sample *)sample_of(r);
	const __u64 fields = attr->sample_type;

	r->sample.identifier = take_if(words, fields & PERF_SAMPLE_IDENTIFIER);
	sample->ip = take_if(words, fields & PERF_SAMPLE_IP);
	take_task_and_time(words, fields, r);
	sample->addr = take_if(words, fields & PERF_SAMPLE_ADDR);
	take_ids_and_cpu(words, fields, r);
	sample->period = take_if(words, fields & PERF_SAMPLE_PERIOD);
	if (fields & PERF_SAMPLE_READ)
		sample->nr_values = attr->read_format & PERF_FORMAT_GROUP ? take_if(words, true) :
									    1;
	require(sample->nr_values <= MAX_VALUES);
	for (__u64 i = 0; i < sample->nr_values; i++) {
		sample->values[i].value = take_if(words, true);
		sample->values[i].id = take_if(words, attr->read_format & PERF_FORMAT_ID);
	}
	sample->nr_frames = take_if(words, fields & PERF_SAMPLE_CALLCHAIN);
	sample->frames = take_words(words, sample->nr_frames);
	sample->abi = take_if(words, fields & PERF_SAMPLE_REGS_USER);
	sample->nr_regs = sample->abi ? __builtin_popcountll(attr->sample_regs_user) : 0;
	sample->regs = take_words(words, sample->nr_regs);
	sample->stack_size = take_if(words, fields & PERF_SAMPLE_STACK_USER);
	sample->stack = (const char *)take_words(words, sample->stack_size / 8);
	sample->stack_used = take_if(words, sample->stack_size);
	sample->data_src = take_if(words, fields & PERF_SAMPLE_DATA_SRC);
	sample->cgroup = take_if(words, fields & PERF_SAMPLE_CGROUP);
	require(words->at == words->end && sample->stack_used <= sample->stack_size);
}

static void take_synth(struct words *words, struct record *r)
{
	const struct perfmirror_synth *synth = (const void *)r->raw;
	const char *padding = (const char *)payload_of(r) + synth->payload_size;

	require(sizeof(*synth) + synth->payload_size <= r->size && !synth->reserved);
	r->subtype = synth->subtype;
	r->id = synth->id;
	r->pid = synth->pid;
	r->tid = synth->tid;
	r->cpu = synth->cpu;
	r->time = synth->time;
	for (; (uintptr_t)padding % 8; padding++)
		require(!*padding);
	words->at = (const __u64 *)padding;
}

static void take_throttle(struct words *words, struct record *r)
{
	r->time = take_if(words, true);
	r->id = take_if(words, true);
	require(take_if(words, true) == r->id);
}

static void decode(struct sampler *sampler, struct record *r)
{
	struct words words = { (__u64 *)(r->raw + 1), (__u64 *)r->raw + r->size / 8 };
	const struct perf_event_attr *attr = &sampler->stream.log.attr;
	const __u64 fields = attr->sample_id_all ? attr->sample_type : 0;

	if (is_sample(r)) {
		take_sample(&words, event_of(sampler, &words), r);
		return;
	}
	if (r->type == PERFMIRROR_RECORD_SYNTH)
		take_synth(&words, r);
	else
		take_throttle(&words, r);
	take_task_and_time(&words, fields, r);
	take_ids_and_cpu(&words, fields, r);
	r->sample.identifier = take_if(&words, fields & PERF_SAMPLE_IDENTIFIER);
	require(words.at == words.end);
}

static void append_one(struct sampler *sampler, const struct perf_event_header *header)
{
	struct log *log = &sampler->stream.log;
	/* The decoded sample lies behind the raw record, and is freed with it. */
	struct record *r = log_add(log, header, sizeof(struct sample));

	decode(sampler, r);
	log_account(log, r);
}

void sampler_append(struct sampler *sampler, const void *data, size_t size)
{
	const struct perf_event_header *header;

	for (size_t at = 0; at < size; at += header->size) {
		header = (const void *)((const char *)data + at);
		require(header->size && header->size % 8 == 0 && header->size <= size - at);
		if (header->type == PERF_RECORD_SAMPLE || header->type == PERF_RECORD_THROTTLE ||
		    header->type == PERF_RECORD_UNTHROTTLE ||
		    header->type == PERFMIRROR_RECORD_SYNTH)
			append_one(sampler, header);
		else
			log_append(&sampler->stream.log, header, header->size);
	}
}

void sampler_take(struct sampler *sampler, struct perf_rings *rings)
{
	void *records;
	size_t size;

	require(!perfmirror__perf_rings_take(rings, &records, &size));
	sampler_append(sampler, records, size);
	free(records);
}

/* Returns whether the stream goes on. */
static bool read_all_there_is(struct sampler *sampler)
{
	__u64 buffer[PERFMIRROR_MAX_RECORD_SIZE / 8];
	ssize_t got;

	while ((got = read(sampler->stream.fd, buffer, sizeof(buffer))) > 0)
		sampler_append(sampler, buffer, got);
	if (got && errno != EAGAIN)
		die("read: %m");
	return got;
}

void sampler_drain(struct sampler *sampler)
{
	read_all_there_is(sampler);
}

void sampler_finish(struct sampler *sampler)
{
	stream_ioctl(&sampler->stream, PERFMIRROR_IOC_STOP, 0);
	wait_until(!read_all_there_is(sampler));
	stream_read_to_end(&sampler->stream);
}

bool is_sample(const struct record *r)
{
	return r->type == PERF_RECORD_SAMPLE;
}

const struct sample *sample_of(const struct record *r)
{
	require(is_sample(r));
	return (const void *)((const char *)r->raw + r->size);
}

const void *payload_of(const struct record *r)
{
	return (const struct perfmirror_synth *)r->raw + 1;
}

size_t payload_size_of(const struct record *r)
{
	return ((const struct perfmirror_synth *)r->raw)->payload_size;
}

long touch_pages(long count)
{
	volatile char *start = map(count * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE, -1, 0);

	/* This fails only on a kernel that has no huge pages anyway. */
	madvise((void *)start, count * PAGE, MADV_NOHUGEPAGE);
	for (long i = 0; i < count; i++)
		start[i * PAGE] = 1;
	return must(munmap((void *)start, count * PAGE));
}
