// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Prints one difference between perf and the mirror as a line of text. */
#include "verify/compare.h"
#include "verify/fields.h"

static void print_value(FILE *out, const char *field, const struct compare_value *value)
{
	const unsigned char *bytes = value->bytes;
	bool text = !strcmp(field, "filename") || !strcmp(field, "comm") ||
		    !strcmp(field, "path") || !strcmp(field, "name");

	if (!text && strcmp(field, "body") && strcmp(field, "bytes") && value->size <= 8) {
		fprintf(out, "%#llx", read_number(bytes, value->size));
		return;
	}
	for (size_t i = 0; i < value->size; i++) {
		if (text && bytes[i] >= ' ' && bytes[i] <= '~' && bytes[i] != '\\')
			fputc(bytes[i], out);
		else
			fprintf(out, text ? "\\x%02x" : "%02x", bytes[i]);
	}
}

void perfmirror__compare_print(const struct compare_difference *difference, void *out)
{
	const struct perf_event_header *record = difference->perf.record ?:
									   difference->mirror.record;
	const char *name = perfmirror_type_name(record->type, 0);

	if (name)
		fputs(name, out);
	else
		fprintf(out, "type %u", record->type);
	fprintf(out, " (misc %#x) by task %d: ", record->misc, (int)difference->tid);
	if (!difference->field) {
		fprintf(out, "only from %s\n", difference->perf.record ? "perf" : "the mirror");
		return;
	}
	fprintf(out, "%s %s: ", difference->field,
		difference->kind == COMPARE_FIELD ? "differs" : "is inconsistent");
	if (difference->perf.record) {
		fputs("perf ", out);
		print_value(out, difference->field, &difference->perf);
		fputs(", ", out);
	}
	fputs("mirror ", out);
	print_value(out, difference->field, &difference->mirror);
	fputc('\n', out);
}
