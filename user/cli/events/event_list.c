// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Parses the argument of -e, and makes an attr for each event. */
#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "events/event_list.h"
#include "options/parse.h"

#define MAX_NAME_LENGTH 31
#define MAX_SUGGESTIONS 3

#define DEFAULT_STACK_SIZE 8192

/*
 * The registers that perf asks for. With a stack, those are all that a 64-bit kernel gives.
 * On arm64 a leaf function has no frame, so only the link register leads to its caller.
 */
#ifdef __aarch64__
#define DWARF_REGISTERS 0x1ffffffffULL
#define FRAME_REGISTERS (1ULL << 30)
#else
#define DWARF_REGISTERS 0xff0fffULL
#define FRAME_REGISTERS 0
#endif

#define SOFTWARE(name, config)                                   \
	{                                                        \
		name, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config \
	}
#define HARDWARE(name, config)                                   \
	{                                                        \
		name, PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config \
	}

static const struct known_event {
	const char *name;
	__u32 type;
	__u32 config;
} known_events[] = {
	SOFTWARE("cpu-clock", CPU_CLOCK),
	SOFTWARE("task-clock", TASK_CLOCK),
	SOFTWARE("page-faults", PAGE_FAULTS),
	SOFTWARE("faults", PAGE_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ),
	SOFTWARE("context-switches", CONTEXT_SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES),
	SOFTWARE("cpu-migrations", CPU_MIGRATIONS),
	SOFTWARE("migrations", CPU_MIGRATIONS),
	SOFTWARE("alignment-faults", ALIGNMENT_FAULTS),
	SOFTWARE("emulation-faults", EMULATION_FAULTS),
	SOFTWARE("cgroup-switches", CGROUP_SWITCHES),
	SOFTWARE("dummy", DUMMY),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	HARDWARE("ref-cycles", REF_CPU_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
};

struct parser {
	struct event_list *list;
	const char *start;
	const char *next;
};

/* Notes the problem. Returns false, as each parsing function does after an error. */
static bool syntax_error(const struct parser *parser, const char *what)
{
	snprintf(parser->list->problem, sizeof(parser->list->problem), "%s at position %td", what,
		 parser->next - parser->start + 1);
	return false;
}

/* The edit distance. Letters of @known after the part that matches count half. */
static size_t edit_distance(const char *typed, size_t length, const char *known)
{
	size_t row[MAX_NAME_LENGTH + 1], best = -1;

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *known; known++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			const size_t changed = diagonal +
					       (tolower((unsigned char)typed[i - 1]) != *known);

			diagonal = row[i];
			row[i] = min_size(changed, min_size(row[i], row[i - 1]) + 1);
		}
		best = min_size(best, row[length] + strlen(known) / 2);
	}
	return best;
}

static bool unknown_event(const struct parser *parser, size_t length)
{
	size_t distances[ARRAY_SIZE(known_events)], nearest = -1, shown = 0, used;
	char *problem = parser->list->problem;

	length = min_size(length, MAX_NAME_LENGTH);
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		distances[i] = edit_distance(parser->next, length, known_events[i].name);
		nearest = min_size(nearest, distances[i]);
	}

	used = sprintf(problem, "there is no event '%.*s'; nearest:", (int)length, parser->next);
	for (size_t step = 0; step <= 1; step++) {
		for (size_t i = 0; i < ARRAY_SIZE(known_events) && shown < MAX_SUGGESTIONS; i++) {
			if (distances[i] == nearest + step)
				used += sprintf(problem + used, "%s %s", shown++ ? "," : "",
						known_events[i].name);
		}
	}
	return false;
}

static bool accept(struct parser *parser, char c)
{
	parser->next += strspn(parser->next, " ");
	if (*parser->next != c)
		return false;
	parser->next++;
	return true;
}

/* The modifiers apply to all events from @first on. */
static bool parse_modifiers(struct parser *parser, size_t first)
{
	struct event_list *list = parser->list;

	if (!accept(parser, ':'))
		return true;
	do {
		const char letter = *parser->next;

		if (!letter || !strchr("ukS", letter))
			return syntax_error(parser, "expected one of the modifiers u, k and S");
		for (size_t i = first; i < list->count; i++) {
			list->items[i].user |= letter == 'u';
			list->items[i].kernel |= letter == 'k';
			list->items[i].read |= letter == 'S';
		}
	} while (!strchr(",} ", *++parser->next));
	return true;
}

static bool parse_event(struct parser *parser)
{
	struct event_list *list = parser->list;
	size_t length;

	parser->next += strspn(parser->next, " ");
	length = strcspn(parser->next, "{},: ");
	if (!length)
		return syntax_error(parser, "expected an event's name");
	if (list->count == PERFMIRROR_MAX_EVENTS)
		return syntax_error(parser, "too many events");

	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		const struct known_event *known = &known_events[i];

		if (strlen(known->name) != length || strncmp(known->name, parser->next, length))
			continue;
		list->items[list->count++] = (struct listed_event){
			.event.name = known->name,
			.attr = { .type = known->type, .config = known->config },
		};
		parser->next += length;
		return parse_modifiers(parser, list->count - 1);
	}
	return unknown_event(parser, length);
}

/* As in perf, the members of a group without S each take their own samples. */
static bool parse_group(struct parser *parser)
{
	struct event_list *list = parser->list;
	const size_t first = list->count;

	do {
		if (!parse_event(parser))
			return false;
	} while (accept(parser, ','));
	if (!accept(parser, '}'))
		return syntax_error(parser, "expected ',' or '}'");
	if (!parse_modifiers(parser, first))
		return false;

	for (size_t i = first + 1; i < list->count && list->items[first].read; i++) {
		list->items[i].event.flags = PERFMIRROR_EVENT_F_MEMBER;
		list->items[i].read = true;
	}
	return true;
}

const char *event_list_parse(struct event_list *list, const char *text)
{
	struct parser parser = { .list = list, .start = text, .next = text };

	do {
		if (!(accept(&parser, '{') ? parse_group(&parser) : parse_event(&parser)))
			return list->problem;
	} while (accept(&parser, ','));
	if (!*parser.next)
		return NULL;
	syntax_error(&parser, "expected ',' or the end");
	return list->problem;
}

const char *parse_call_graph(const char *text, struct sampling *sampling)
{
	const size_t length = strcspn(text, ",");
	const char *number = text[length] ? text + length + 1 + strspn(text + length + 1, " ") :
					    NULL;

	sampling->callchains = true;
	sampling->stack_size = 0;
	if (length == strlen("fp") && !strncasecmp(text, "fp", length))
		return number ? parse_count(number, UINT16_MAX, &sampling->max_frames) : NULL;
	if (length != strlen("dwarf") || strncasecmp(text, "dwarf", length))
		return "the modes are fp and dwarf";
	sampling->stack_size = DEFAULT_STACK_SIZE;
	if (number && parse_count(number, PERFMIRROR_MAX_RECORD_SIZE, &sampling->stack_size))
		return "give the stack's size in bytes, up to 65528";
	sampling->stack_size = align8(sampling->stack_size);
	return NULL;
}

static void add_fields(struct perf_event_attr *attr, const struct sampling *sampling)
{
	if (sampling->period)
		attr->sample_type &= ~(__u64)PERF_SAMPLE_PERIOD;
	if (sampling->addresses)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (sampling->data_sources)
		attr->sample_type |= PERF_SAMPLE_DATA_SRC;
	if (sampling->callchains) {
		attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
		attr->sample_regs_user = sampling->stack_size ? DWARF_REGISTERS : FRAME_REGISTERS;
	}
	if (attr->sample_regs_user)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	attr->sample_max_stack = sampling->max_frames;
	if (!sampling->stack_size)
		return;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	attr->sample_stack_user = sampling->stack_size;
	attr->exclude_callchain_user = 1;
}

/* inherit is left off. With it, the newest perf would take an id's total for one thread's. */
static void finish_attr(struct listed_event *item, const struct sampling *sampling,
			const struct perf_event_attr *stream)
{
	struct perf_event_attr *attr = &item->attr;
	const __u64 config = attr->config;
	const __u32 type = attr->type;

	perfmirror_event_attr_init(attr, sizeof(*attr), stream);
	attr->type = type;
	attr->config = config;
	attr->exclude_user = item->kernel && !item->user;
	attr->exclude_kernel = item->user && !item->kernel;
	attr->exclude_hv = item->user || item->kernel;

	add_fields(attr, sampling);
	if (stream->cgroup)
		attr->sample_type |= PERF_SAMPLE_CGROUP;
	if (item->read) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}

	attr->freq = !sampling->period;
	attr->sample_period = sampling->period ?: sampling->frequency ?: attr->sample_freq;
	if (item->event.flags & PERFMIRROR_EVENT_F_MEMBER) {
		attr->freq = 0;
		attr->sample_period = 0;
	}
}

/* Makes @list->events ready for a stream with the attr @stream. */
void event_list_finish(struct event_list *list, const struct sampling *sampling,
		       const struct perf_event_attr *stream)
{
	for (size_t i = 0; i < list->count; i++) {
		struct listed_event *item = &list->items[i];

		finish_attr(item, sampling, stream);
		snprintf(item->name, sizeof(item->name), "%s%s%s%s", item->event.name,
			 item->user || item->kernel ? ":" : "", item->user ? "u" : "",
			 item->kernel ? "k" : "");
		item->event.size = sizeof(item->event);
		item->event.attr = &item->attr;
		item->event.name = item->name;
		list->events[i] = &item->event;
	}
}
