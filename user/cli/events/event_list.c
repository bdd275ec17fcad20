// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Parses the argument of -e: its groups, its events and their modifiers. */
#include <linux/hw_breakpoint.h>

#include "events/arch.h"
#include "events/event_list.h"
#include "events/event_names.h"
#include "events/event_terms.h"
#include "options/scan.h"

#define MODIFIERS "ukhIHSDeWpP"
/* What can follow an event. */
#define ENDS ",} "

struct parser {
	struct event_list *list;
	const char *start;
	const char *next;
};

struct token {
	char text[MAX_EVENT_NAME + 1];
};

static bool syntax_error(const struct parser *parser, const char *what)
{
	return list_problem(parser->list, "%s at position %td", what,
			    parser->next - parser->start + 1);
}

static bool accept(struct parser *parser, char c)
{
	parser->next += strspn(parser->next, " ");
	if (*parser->next != c)
		return false;
	parser->next++;
	return true;
}

/* Takes the text up to one of @ends. */
static bool take_word(struct parser *parser, const char *ends, struct token *word)
{
	const size_t length = strcspn(parser->next, ends);

	if (length > MAX_EVENT_NAME)
		return syntax_error(parser, "too long a name or list of terms");
	*(char *)mempcpy(word->text, parser->next, length) = '\0';
	parser->next += length;
	return true;
}

static bool take_name(struct parser *parser, struct token *name)
{
	parser->next += strspn(parser->next, " ");
	if (!take_word(parser, "{:/" ENDS, name))
		return false;
	return name->text[0] || syntax_error(parser, "expected an event's name");
}

/* The modifiers apply to all events from @first on, but D and e to a group's leader alone. */
static bool take_modifiers(struct parser *parser, size_t first, bool of_group)
{
	struct event_list *list = parser->list;

	do {
		const char letter = *parser->next;
		const size_t end = of_group && strchr("De", letter) ? first + 1 : list->count;

		if (!letter || !strchr(MODIFIERS, letter))
			return syntax_error(parser, "expected one of the modifiers " MODIFIERS);
		for (size_t i = first; i < end; i++) {
			struct listed_event *item = &list->items[i];

			if (strchr("pP", letter) && !is_software(&item->attr))
				return syntax_error(parser, "a module cannot take precise samples");
			if (letter == 'p' && ++item->precision > 3)
				return syntax_error(parser, "more than three p");
			item->modifiers |= MODIFIER(letter);
		}
	} while (!strchr(ENDS, *++parser->next));
	return true;
}

static bool take_terms(struct parser *parser, struct token *terms)
{
	if (!take_word(parser, "/", terms))
		return false;
	return accept(parser, '/') || syntax_error(parser, "expected '/'");
}

/* As in "mem:0x1000/8:rw". The length and the access are optional. */
static bool parse_breakpoint(struct parser *parser, const char *start)
{
	struct listed_event *item = event_list_add(parser->list, PERF_TYPE_BREAKPOINT, 0);
	struct perf_event_attr *attr;
	char *end;

	if (!item)
		return false;
	attr = &item->attr;
	errno = 0;
	attr->bp_addr = strtoull(parser->next, &end, strncasecmp(parser->next, "0x", 2) ? 10 : 16);
	if (!is_digit(*parser->next) || errno)
		return syntax_error(parser, "expected an address");
	parser->next = end;
	if (accept(parser, '/') && (!take_number(&parser->next, &attr->bp_len) || !attr->bp_len))
		return syntax_error(parser, "expected a length");
	if (*parser->next == ':' && strspn(parser->next + 1, "rwx")) {
		while (strspn(++parser->next, "rwx"))
			attr->bp_type |= *parser->next == 'r' ? HW_BREAKPOINT_R :
					 *parser->next == 'w' ? HW_BREAKPOINT_W :
								HW_BREAKPOINT_X;
	}
	attr->bp_type = attr->bp_type ?: HW_BREAKPOINT_RW;
	if (!attr->bp_len)
		attr->bp_len = attr->bp_type == HW_BREAKPOINT_X ? INSTRUCTION_LENGTH : sizeof(int);
	/* As in perf, a length ends the name. */
	snprintf(item->name, sizeof(item->name), "%.*s",
		 (int)((*end == '/' ? end : parser->next) - start), start);
	return true;
}

static bool has_modifiers_only(const char *text)
{
	return *text == ':' && strspn(text + 1, MODIFIERS) == strcspn(text + 1, ENDS);
}

/* Adds the events that @name stands for, with what follows it up to any terms. */
static bool add_events(struct parser *parser, const char *start, const char *name)
{
	struct event_list *list = parser->list;
	const size_t first = list->count;
	struct listed_event *item;
	struct token second;
	__u64 config;
	__u32 type;

	if (find_generic_event(name, &type, &config)) {
		item = event_list_add(list, type, config);
		if (item)
			snprintf(item->name, sizeof(item->name), "%s", name);
		return item;
	}
	if (!strcmp(name, "mem") && accept(parser, ':'))
		return parse_breakpoint(parser, start);
	if (!has_modifiers_only(parser->next) && accept(parser, ':'))
		return take_name(parser, &second) && add_tracepoints(list, name, second.text);
	if (!add_named_pmu_events(list, name))
		return false;
	return list->count > first || unknown_event(list, name);
}

static bool add_terms(struct event_list *list, size_t first, const char *terms)
{
	for (struct listed_event *item = &list->items[first]; item < list->items + list->count;
	     item++) {
		const size_t length = strlen(item->name);

		if (!item->has_fixed_name)
			snprintf(item->name + length, sizeof(item->name) - length, "/%.250s/",
				 terms);
		if (!apply_terms(list, item, NULL, terms))
			return false;
	}
	return true;
}

static bool parse_event(struct parser *parser)
{
	const char *start = parser->next + strspn(parser->next, " ");
	struct event_list *list = parser->list;
	const size_t first = list->count;
	struct token name, terms;
	bool has_terms = true;

	if (!take_name(parser, &name))
		return false;
	if (*parser->next == '/' && is_pmu(name.text)) {
		parser->next++;
		if (!take_terms(parser, &terms) || !add_pmu_event(list, name.text, terms.text))
			return false;
	} else {
		if (!add_events(parser, start, name.text))
			return false;
		has_terms = accept(parser, '/');
		if (has_terms &&
		    !(take_terms(parser, &terms) && add_terms(list, first, terms.text)))
			return false;
	}
	/* After terms they need no colon. */
	if (accept(parser, ':') || (has_terms && !strchr(ENDS, *parser->next)))
		return take_modifiers(parser, first, false);
	return true;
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
	if (accept(parser, ':') && !take_modifiers(parser, first, true))
		return false;

	if (!(list->items[first].modifiers & MODIFIER('S')))
		return true;
	for (size_t i = first + 1; i < list->count; i++) {
		if (list->items[i].period || list->items[i].frequency)
			return list_problem(list, "a member of a group with S cannot take samples");
		list->items[i].event.flags = PERFMIRROR_EVENT_F_MEMBER;
		list->items[i].modifiers |= MODIFIER('S');
	}
	return true;
}

static bool is_within_limits(struct event_list *list)
{
	size_t nr_values = 0;

	for (size_t i = 0; i < list->count; i++)
		nr_values += !!(list->items[i].modifiers & MODIFIER('S'));
	return nr_values <= PERFMIRROR_MAX_VALUES ||
	       list_problem(list, "samples can read at most %d counters", PERFMIRROR_MAX_VALUES);
}

const char *event_list_parse(struct event_list *list, const char *text)
{
	struct parser parser = { .list = list, .start = text, .next = text };

	do {
		if (!(accept(&parser, '{') ? parse_group(&parser) : parse_event(&parser)))
			return list->problem;
	} while (accept(&parser, ','));
	if (!*parser.next)
		return is_within_limits(list) ? NULL : list->problem;
	syntax_error(&parser, "expected ',' or the end");
	return list->problem;
}
