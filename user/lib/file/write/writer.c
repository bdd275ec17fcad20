// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The writer: buffers the caller's records, and appends them to a perf.data file. */
#include "decode/decoder.h"
#include "file/write/sink.h"

struct perfmirror_writer {
	struct sink sink;
	/* It sees only PROTO_TYPE records, to learn the numbers of raw prototypes. */
	struct decoder decoder;
	size_t used;
	char buffer[LOOP_BUFFER_SIZE] __attribute__((aligned(8)));
};

int perfmirror_writer_open(const struct perfmirror_output_opts *output,
			   const struct perfmirror_event *const *events, size_t nr_events,
			   struct perfmirror_writer **writer)
{
	struct recording_info facts = { .events = events, .nr_events = nr_events };
	struct perfmirror_output_opts opts;
	struct perfmirror_writer *self;
	int err;

	*writer = NULL;
	err = perfmirror__copy_output_opts(&opts, output);
	if (!err)
		err = perfmirror__check_events(events, nr_events);
	if (err)
		return err;
	self = calloc(1, sizeof(*self));
	if (!self)
		return fail_no_memory();
	facts.argv = opts.argv;
	err = perfmirror__sink_open(&self->sink, &opts, &facts, NULL, NULL);
	if (err) {
		free(self);
		return err;
	}
	*writer = self;
	return 0;
}

int perfmirror_writer_flush(struct perfmirror_writer *writer)
{
	const size_t size = writer->used;

	writer->used = 0;
	return perfmirror__sink_append(&writer->sink, writer->buffer, size);
}

int perfmirror_writer_write(struct perfmirror_writer *writer,
			    const struct perf_event_header *record)
{
	const bool synth = record->type == PERFMIRROR_RECORD_SYNTH;
	struct perfmirror_synth *copy;
	size_t needed;
	int err;

	if (record->size % 8 || record->size < (synth ? sizeof(struct perfmirror_synth) : 8))
		return fail_with(EINVAL, "a record cannot have %u bytes", record->size);
	/* perf stops reading a file at a type that it does not know. */
	if (!synth && !perfmirror_type_name(record->type, 0) &&
	    !has_number(writer->decoder.raw_numbers, record->type))
		return fail_with(EINVAL, "%u is not a type of the kernel's records", record->type);
	/* A flush ends a round, which must not come between a record and its companion. */
	needed = is_companion_header(record) ? record->size : PERFMIRROR_MAX_RECORD_SIZE;
	if (needed > sizeof(writer->buffer) - writer->used || writer->sink.error) {
		err = perfmirror_writer_flush(writer);
		if (err)
			return err;
	}
	copy = memcpy(writer->buffer + writer->used, record, record->size);
	writer->used += record->size;
	if (!synth)
		return 0;
	if (copy->subtype == PERFMIRROR_SYNTH_PROTO_TYPE)
		perfmirror__decode(&writer->decoder, &(const struct event_table){ 0 },
				   &copy->header);
	wrap_synth(copy);
	return 0;
}

int perfmirror_writer_close(struct perfmirror_writer *writer)
{
	int err, close_err;

	if (!writer)
		return 0;
	err = perfmirror_writer_flush(writer);
	close_err = perfmirror__sink_close(&writer->sink);
	free(writer);
	return close_err ? close_err : err;
}
