// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Gives each event the attr that perf record would. A term counts for more than an option. */
#include "events/arch.h"
#include "events/sampling.h"
#include "options/scan.h"

/* Returns 0 if there is none. */
static __u64 find_register(const char *name, size_t length)
{
	const char *known = REGISTER_NAMES;

	for (__u64 bit = 1; *known; bit <<= 1) {
		if (strcspn(known, " ") == length && !strncasecmp(known, name, length))
			return bit & ALL_REGISTERS;
		known = skip_blanks(known + strcspn(known, " "));
	}
	return 0;
}

const char *parse_registers(const char *text, __u64 *registers)
{
	*registers = text ? 0 : ALL_REGISTERS;
	while (text) {
		const char *name = skip_blanks(text);
		const size_t length = strcspn(name, "," BLANKS);
		const __u64 bit = find_register(name, length);

		text = skip_blanks(name + length);
		if (!bit)
			return "the registers are " REGISTER_NAMES;
		*registers |= bit;
		text = *text ? text + (*text == ',') : NULL;
	}
	return NULL;
}

static bool has(const struct listed_event *item, char letter)
{
	return item->modifiers & MODIFIER(letter);
}

static void apply_modifiers(struct listed_event *item, const struct sampling *sampling)
{
	const bool some_modes = has(item, 'u') || has(item, 'k') || has(item, 'h');
	struct perf_event_attr *attr = &item->attr;

	attr->exclude_user = some_modes && !has(item, 'u');
	attr->exclude_kernel = some_modes && !has(item, 'k');
	attr->exclude_hv = some_modes && !has(item, 'h');
	if (sampling->all_user || sampling->all_kernel) {
		attr->exclude_user = sampling->all_kernel;
		attr->exclude_kernel = !sampling->all_kernel;
	}
	attr->exclude_idle = has(item, 'I');
	attr->pinned = has(item, 'D');
	attr->exclusive = has(item, 'e');
	attr->precise_ip = has(item, 'P') ? 3 : item->precision;
	if (has(item, 'S')) {
		attr->sample_type |= PERF_SAMPLE_READ;
		attr->read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID;
	}
}

static void choose_period(struct listed_event *item, const struct sampling *sampling)
{
	struct perf_event_attr *attr = &item->attr;
	const bool is_tracepoint = attr->type == PERF_TYPE_TRACEPOINT;
	const bool by_term = item->period || item->frequency;
	const __u64 frequency = by_term ? item->frequency : sampling->frequency;
	__u64 period = by_term ? item->period : sampling->period;

	if (!period && !frequency && (is_tracepoint || attr->type == PERF_TYPE_BREAKPOINT))
		period = 1;
	attr->freq = !period;
	attr->sample_period = period ?: frequency ?: attr->sample_freq;
	/* One hit of a tracepoint can count for many, such as the nanoseconds of a wait. */
	if (sampling->no_period ||
	    (period && !sampling->with_period && (!is_tracepoint || item->period)))
		attr->sample_type &= ~(__u64)PERF_SAMPLE_PERIOD;
	if (item->event.flags & PERFMIRROR_EVENT_F_MEMBER) {
		attr->freq = 0;
		attr->sample_period = 0;
	}
}

static void add_call_graph(struct listed_event *item, const struct sampling *sampling)
{
	const struct call_graph *own = &item->call_graph;
	const struct call_graph *chosen = item->has_call_graph ? own : &sampling->call_graph;
	struct perf_event_attr *attr = &item->attr;

	if (!chosen->is_on && (item->has_call_graph || !own->max_frames))
		return;
	attr->sample_type |= PERF_SAMPLE_CALLCHAIN;
	attr->sample_max_stack = own->max_frames ?: chosen->max_frames;
	attr->exclude_callchain_kernel = sampling->user_callchains;
	attr->exclude_callchain_user = sampling->kernel_callchains || chosen->stack_size;
	if (sampling->call_graph.is_on)
		attr->sample_regs_user = FRAME_REGISTERS;
	if (!chosen->stack_size)
		return;
	attr->sample_regs_user = sampling->user_registers ? MINIMAL_REGISTERS : ALL_REGISTERS;
	attr->sample_type |= PERF_SAMPLE_STACK_USER;
	/* perf does this for the term alone. */
	if (item->has_call_graph)
		attr->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC;
	attr->sample_stack_user = own->stack_size ?: chosen->stack_size;
}

static void add_fields(struct perf_event_attr *attr, const struct sampling *sampling)
{
	attr->sample_regs_user |= sampling->user_registers;
	attr->sample_regs_intr = sampling->interrupted_registers;
	if (attr->sample_regs_user)
		attr->sample_type |= PERF_SAMPLE_REGS_USER;
	if (attr->sample_regs_intr)
		attr->sample_type |= PERF_SAMPLE_REGS_INTR;
	if (sampling->addresses)
		attr->sample_type |= PERF_SAMPLE_ADDR;
	if (sampling->data_sources)
		attr->sample_type |= PERF_SAMPLE_DATA_SRC;
	if (sampling->raw_samples || attr->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
}

static void add_modifiers_to_name(struct listed_event *item)
{
	const size_t length = strlen(item->name);
	char letters[16] = "", *end = letters;

	for (const char *letter = "ukhIHDeP"; *letter; letter++) {
		if (has(item, *letter))
			*end++ = *letter;
	}
	memset(end, 'p', item->precision);
	if (letters[0] && !item->has_fixed_name)
		snprintf(item->name + length, sizeof(item->name) - length, "%s%s",
			 item->name[length - 1] == '/' ? "" : ":", letters);
}

/* inherit is left off. With it, the newest perf would take an id's total for one thread's. */
void finish_event(struct listed_event *item, const struct sampling *sampling,
		  const struct perf_event_attr *stream)
{
	struct perf_event_attr *attr = &item->attr;
	const struct perf_event_attr typed = *attr;

	perfmirror_event_attr_init(attr, sizeof(*attr), stream);
	if (!sampling->clock_for_cycles || !is_cycles(&typed)) {
		attr->type = typed.type;
		attr->config = typed.config;
		attr->config1 = typed.config1;
		attr->config2 = typed.config2;
		attr->bp_type = typed.bp_type;
	} else if (!item->has_fixed_name) {
		snprintf(item->name, sizeof(item->name), "cpu-clock");
	}
	apply_modifiers(item, sampling);
	choose_period(item, sampling);
	add_call_graph(item, sampling);
	add_fields(attr, sampling);
	if (stream->cgroup)
		attr->sample_type |= PERF_SAMPLE_CGROUP;

	add_modifiers_to_name(item);
	item->event.size = sizeof(item->event);
	item->event.attr = attr;
	item->event.name = item->name;
}
