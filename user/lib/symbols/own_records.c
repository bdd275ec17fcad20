// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Builds the records that stock perf needs and that the module does not write. */
#include <stdio.h>
#include <unistd.h>

#include "decode/decoder.h"
#include "file/backdated.h"
#include "symbols/bpf_code.h"
#include "symbols/own_records.h"

/* One record at a time is put together in @words, and then added to @out. */
struct batch_builder {
	const struct perfmirror_event *event;
	__u64 time;
	/* Records with these numbers are left out, as they have a prototype's layout. */
	__u64 raw_numbers;
	FILE *out;
	char *bytes;
	size_t size;
	__u64 words[16 + BPF_SYMBOL_SIZE / sizeof(__u64)];
	size_t nr_words;
};

static void add_word(struct batch_builder *builder, __u64 word)
{
	builder->words[builder->nr_words++] = word;
}

static __u64 *put_pair(__u64 *word, __u32 first, __u32 second)
{
	const __u32 pair[] = { first, second };

	return mempcpy(word, pair, sizeof(pair));
}

static void add_pair(struct batch_builder *builder, __u32 first, __u32 second)
{
	put_pair(&builder->words[builder->nr_words++], first, second);
}

static void add_name(struct batch_builder *builder, const char *name)
{
	const size_t size = strlen(name) + 1;
	__u64 *place = &builder->words[builder->nr_words];

	builder->nr_words += align8(size) / sizeof(__u64);
	builder->words[builder->nr_words - 1] = 0;
	memcpy(place, name, size);
}

__u64 *perfmirror__put_sample_id(__u64 *word, const struct perf_event_attr *attr,
				 const struct sample_id *id)
{
	const __u64 fields = attr->sample_id_all ? attr->sample_type : 0;

	if (fields & PERF_SAMPLE_TID)
		word = put_pair(word, id->pid, id->tid);
	if (fields & PERF_SAMPLE_TIME)
		*word++ = id->time;
	if (fields & PERF_SAMPLE_ID)
		*word++ = id->id;
	if (fields & PERF_SAMPLE_STREAM_ID)
		*word++ = id->id;
	if (fields & PERF_SAMPLE_CPU)
		word = put_pair(word, id->cpu, 0);
	if (fields & PERF_SAMPLE_IDENTIFIER)
		*word++ = id->id;
	return word;
}

static void end_record(struct batch_builder *builder, __u32 type, __u16 misc, __u32 pid, __u32 tid)
{
	const struct perfmirror_event *event = builder->event;
	const struct sample_id id = {
		.pid = pid,
		.tid = tid,
		.time = builder->time,
		/* The last id is the one for records that belong to no CPU. */
		.id = event->ids[event->nr_ids - 1],
		.cpu = PERFMIRROR_NO_CPU,
	};
	struct perf_event_header header = { .type = type,
					    .misc = misc | PERFMIRROR_MISC_SYNTHETIC };

	builder->nr_words = perfmirror__put_sample_id(&builder->words[builder->nr_words],
						      event->attr, &id) -
			    builder->words;
	header.size = sizeof(header) + builder->nr_words * sizeof(__u64);
	if (!has_number(builder->raw_numbers, type)) {
		fwrite(&header, sizeof(header), 1, builder->out);
		fwrite(builder->words, sizeof(__u64), builder->nr_words, builder->out);
	}
	builder->nr_words = 0;
}

static int begin_batch(struct batch_builder *builder)
{
	builder->out = open_memstream(&builder->bytes, &builder->size);
	return builder->out ? 0 : fail_no_memory();
}

static bool close_batch(struct batch_builder *builder)
{
	const bool failed = ferror(builder->out);

	return !fclose(builder->out) && !failed;
}

static int end_batch(struct batch_builder *builder, struct sink *sink)
{
	const int err = close_batch(builder) ?
				perfmirror__sink_append(sink, builder->bytes, builder->size) :
				fail_no_memory();

	free(builder->bytes);
	return err;
}

static void add_kernel_map(struct batch_builder *builder, const struct kernel_map *map,
			   __u64 offset)
{
	add_pair(builder, -1, 0);
	add_word(builder, map->start);
	add_word(builder, map->end - map->start);
	add_word(builder, offset);
	add_name(builder, map->name);
	end_record(builder, PERF_RECORD_MMAP, PERF_RECORD_MISC_KERNEL, -1, 0);
}

int perfmirror__write_kernel_maps(struct sink *sink, const struct perfmirror_event *event,
				  struct kernel_map *maps, size_t count, __u64 time)
{
	struct batch_builder builder = { .event = event, .time = time };
	const int err = begin_batch(&builder);

	for (size_t i = 0; i < count && !err; i++) {
		maps[i].file_offset = data_end(sink) + ftell(builder.out);
		/* The image's offset is the address of the symbol in its name. */
		add_kernel_map(&builder, &maps[i], i ? 0 : maps[i].start);
	}
	return err ? err : end_batch(&builder, sink);
}

int perfmirror__make_kernel_map(const struct perfmirror_event *event, const struct kernel_map *map,
				__u64 time, struct perf_event_header **record)
{
	struct batch_builder builder = { .event = event, .time = time };
	const int err = begin_batch(&builder);

	if (err)
		return err;
	add_kernel_map(&builder, map, 0);
	if (!close_batch(&builder)) {
		free(builder.bytes);
		return fail_no_memory();
	}
	*record = (void *)builder.bytes;
	return 0;
}

/* KSYMBOL and BPF_EVENT each have a type and flags of 16 bits. */
static __u32 type_and_flags(__u16 type, __u16 flags)
{
	const __u16 halves[] = { type, flags };
	__u32 both;

	memcpy(&both, halves, sizeof(both));
	return both;
}

static void add_bpf_code(struct batch_builder *builder, const struct bpf_code *code)
{
	add_word(builder, code->start);
	add_pair(builder, code->length, type_and_flags(PERF_RECORD_KSYMBOL_TYPE_BPF, 0));
	add_name(builder, code->name);
	end_record(builder, PERF_RECORD_KSYMBOL, 0, -1, -1);
	if (!code->program_id)
		return;
	add_pair(builder, type_and_flags(PERF_BPF_EVENT_PROG_LOAD, 0), code->program_id);
	add_word(builder, code->program_tag);
	end_record(builder, PERF_RECORD_BPF_EVENT, 0, -1, -1);
}

int perfmirror__write_bpf_programs(struct sink *sink, const struct perfmirror_event *event,
				   __u64 raw_numbers, __u64 time)
{
	struct batch_builder builder = { .event = event, .time = time, .raw_numbers = raw_numbers };
	struct bpf_code_list list = {};
	int err = perfmirror__list_bpf_code(&list);

	if (!err && list.count)
		err = begin_batch(&builder);
	for (size_t i = 0; i < list.count && !err; i++)
		add_bpf_code(&builder, &list.at[i]);
	free(list.at);
	return err || !list.count ? err : end_batch(&builder, sink);
}

int perfmirror__write_unregister(struct sink *sink, const struct perfmirror_event *event,
				 __u64 address, __u64 time)
{
	struct batch_builder builder = { .event = event, .time = time };
	__u64 copy[16];
	int err = begin_batch(&builder);

	if (err)
		return err;
	add_word(&builder, address);
	add_pair(&builder, 1,
		 type_and_flags(PERF_RECORD_KSYMBOL_TYPE_UNKNOWN,
				PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER));
	add_name(&builder, "gone");
	end_record(&builder, PERF_RECORD_KSYMBOL, 0, -1, -1);
	if (close_batch(&builder))
		err = perfmirror__sink_append(sink, (const char *)copy,
					      perfmirror__backdate(copy,
								   (const void *)builder.bytes,
								   event->attr, BACKDATED_COPY,
								   time));
	else
		err = fail_no_memory();
	free(builder.bytes);
	return err;
}

/*
 * A command's records start at its exec, with no FORK. If an earlier run had the same
 * pid, perf would keep that process's mappings unless it sees a FORK.
 */
int perfmirror__write_first_fork(struct sink *sink, const struct perfmirror_event *event,
				 const struct perfmirror_record *first)
{
	struct batch_builder builder = { .event = event, .time = first->time };
	const int err = begin_batch(&builder);

	if (err)
		return err;
	add_pair(&builder, first->pid, getpid());
	add_pair(&builder, first->tid, getpid());
	add_word(&builder, first->time);
	end_record(&builder, PERF_RECORD_FORK, PERF_RECORD_MISC_FORK_EXEC, first->pid, first->tid);
	return end_batch(&builder, sink);
}

/*
 * perf applies a feature as soon as it reads it. Two FINISHED_ROUND records make it
 * process all earlier records first, with the old clock.
 */
int perfmirror__write_new_clock(struct sink *sink, const struct perfmirror_wall_clock *pair)
{
	const struct perf_event_header round = { .type = TOOL_RECORD_FINISHED_ROUND,
						 .size = sizeof(round) };
	const struct {
		struct perf_event_header rounds[2];
		struct clock_feature {
			struct perf_event_header header;
			__u64 id;
			struct clock_data data;
		} feature;
	} records = {
		.rounds = { round, round },
		.feature = {
			.header = { .type = TOOL_RECORD_FEATURE, .size = sizeof(struct clock_feature) },
			.id = FEATURE_CLOCK_DATA,
			.data = clock_data_of(pair),
		},
	};

	return perfmirror__sink_append(sink, (const char *)&records, sizeof(records));
}

/* A kill can take away the features in the header, and perf cannot unpack without this one. */
int perfmirror__write_compression(struct sink *sink, __u32 level)
{
	const struct compression_feature {
		struct perf_event_header header;
		__u64 id;
		struct compression_data data;
	} record = {
		.header = { .type = TOOL_RECORD_FEATURE, .size = sizeof(record) },
		.id = FEATURE_COMPRESSED,
		.data = compression_data_of(level),
	};

	return perfmirror__sink_append(sink, (const char *)&record, sizeof(record));
}
