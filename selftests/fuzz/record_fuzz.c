// SPDX-License-Identifier: GPL-2.0-only
/*
 * One record, with any attr. It has an allocation of its exact size, so that
 * a read past its end is seen, and it must print as one harmless line.
 */
#include <locale.h>
#include <stdint.h>
#include <wchar.h>

#include "decode/decoder.h"
#include "print/format.h"

#define MAX_TYPE 24

static void check_line(const char *line, const char *end, size_t record_size)
{
	mbstate_t state = { 0 };
	wchar_t code;

	/* The bound that MAX_LINE_SIZE rests on. */
	if (end[-1] != '\n' || (size_t)(end - line) > 8 * record_size + 4096)
		abort();
	while (line < end - 1) {
		const ssize_t length = mbrtowc(&code, line, end - line, &state);

		if (length <= 0 || code < 0x20 || (code >= 0x7f && code <= 0x9f) || code > 0x10ffff)
			abort();
		line += length;
	}
}

static void add_event(struct event_table *events, struct cursor *input, __u64 id)
{
	struct perf_event_attr attr = { 0 };
	const __u32 bits = take_u32(input);

	attr.sample_type = take_u32(input);
	attr.read_format = bits & 0xff;
	attr.sample_id_all = bits >> 8;
	if (perfmirror__events_add(events, &attr, sizeof(attr), &id, 1))
		abort();
}

static struct perf_event_header *make_record(struct cursor *input)
{
	const __u32 bits = take_u32(input);
	const size_t size = min_size(sizeof(struct perf_event_header) + input->left, UINT16_MAX);
	struct perf_event_header *record = malloc(size);

	if (!record)
		abort();
	record->type = (bits & 0xff) % MAX_TYPE;
	if (!record->type)
		record->type = PERFMIRROR_RECORD_SYNTH;
	record->misc = bits >> 16;
	record->size = size;
	memcpy(record + 1, input->next, size - sizeof(*record));
	return record;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static char line[MAX_LINE_SIZE];
	static struct decoder decoder;
	static bool have_locale;
	struct cursor input = cursor_over(data, size);
	struct event_table events = { 0 };
	struct perf_event_header *record;

	if (!have_locale && !setlocale(LC_CTYPE, "C.UTF-8"))
		abort();
	have_locale = true;
	for (__u64 id = take_u32(&input) % 3; id; id--)
		add_event(&events, &input, id);
	record = make_record(&input);
	if (perfmirror__decode(&decoder, &events, record) == DECODE_OK) {
		check_line(line, perfmirror__format_text(line, &decoder.record, NULL, NULL),
			   record->size);
		check_line(line, perfmirror__format_json(line, &decoder.record, NULL),
			   record->size);
	}
	free(record);
	perfmirror__events_free(&events);
	return 0;
}
