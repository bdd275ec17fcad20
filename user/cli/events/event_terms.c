// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <glob.h>
#include <stdint.h>
#include <unistd.h>

#include "events/event_terms.h"
#include "live/device.h"
#include "options/parse.h"
#include "options/scan.h"

#define DEVICES "/sys/bus/event_source/devices/"

#define DEFAULT_STACK_SIZE 8192

const char *parse_call_graph(const char *text, struct call_graph *call_graph)
{
	const size_t length = strcspn(text, ",");
	const char *number = text[length] ? text + length + 1 + strspn(text + length + 1, " ") :
					    NULL;

	call_graph->is_on = true;
	call_graph->stack_size = 0;
	if (length == strlen("fp") && !strncasecmp(text, "fp", length))
		return number ? parse_count(number, UINT16_MAX, &call_graph->max_frames) : NULL;
	if (length != strlen("dwarf") || strncasecmp(text, "dwarf", length))
		return "the modes are fp and dwarf";
	call_graph->stack_size = DEFAULT_STACK_SIZE;
	if (number && parse_count(number, PERFMIRROR_MAX_RECORD_SIZE, &call_graph->stack_size))
		return "give the stack's size in bytes, up to 65528";
	call_graph->stack_size = align8(call_graph->stack_size);
	return NULL;
}

struct sysfs_text {
	char text[PATH_MAX];
};

static struct sysfs_text path_in(const char *pmu, const char *folder, const char *name)
{
	struct sysfs_text path;

	snprintf(path.text, sizeof(path.text), DEVICES "%s/%s%s", pmu, folder, name);
	return path;
}

static int take_line(void *context, char *line)
{
	struct sysfs_text *result = context;

	snprintf(result->text, sizeof(result->text), "%.*s", (int)strcspn(line, "\n"), line);
	return 1;
}

/* Empty if there is no such file. */
static struct sysfs_text read_pmu_file(const char *pmu, const char *folder, const char *name)
{
	struct sysfs_text result = { "" };

	if (pmu)
		perfmirror__each_line(path_in(pmu, folder, name).text, take_line, &result);
	return result;
}

static __u64 *config_named(struct perf_event_attr *attr, const char *name)
{
	if (!strcmp(name, "config"))
		return &attr->config;
	if (!strcmp(name, "config1"))
		return &attr->config1;
	return strcmp(name, "config2") ? NULL : &attr->config2;
}

/* @format is such as "config:0-7,32-35". */
static const char *set_bits(struct perf_event_attr *attr, char *format, __u64 value)
{
	__u64 *config = config_named(attr, strsep(&format, ":"));
	const char *next = format;
	__u64 bit, last;

	if (!config || !next)
		return "a module cannot set it";
	while (take_number(&next, &bit)) {
		last = bit;
		if (*next == '-') {
			next++;
			take_number(&next, &last);
		}
		for (; bit <= last && bit < 64; bit++, value >>= 1)
			*config = (*config & ~(1ULL << bit)) | (value & 1) << bit;
		next += *next == ',';
	}
	return value ? TOO_LARGE : NULL;
}

static const char *apply_number(struct listed_event *item, const char *pmu, const char *key,
				__u64 value)
{
	struct sysfs_text format = read_pmu_file(pmu, "format/", key);
	__u64 *config = config_named(&item->attr, key);

	if (!strcmp(key, "period")) {
		item->period = value;
		return value && value <= INT64_MAX ? NULL : "give a positive number below 2^63";
	}
	if (!strcmp(key, "freq")) {
		item->frequency = value;
		return value && value <= PERFMIRROR_MAX_SAMPLE_FREQ ? NULL : "give 1 to 100000";
	}
	if (!strcmp(key, "max-stack")) {
		item->call_graph.max_frames = value;
		return value <= UINT16_MAX ? NULL : TOO_LARGE;
	}
	if (!strcmp(key, "stack-size")) {
		item->call_graph.stack_size = align8(value);
		return value <= PERFMIRROR_MAX_RECORD_SIZE ? NULL : TOO_LARGE;
	}
	if (!config)
		return format.text[0] ? set_bits(&item->attr, format.text, value) :
					"it is not known";
	*config = value;
	return NULL;
}

static const char *apply_call_graph(struct listed_event *item, const char *mode)
{
	const __u64 stack_size = item->call_graph.stack_size;
	const char *problem;

	item->has_call_graph = true;
	item->call_graph.is_on = false;
	problem = strcmp(mode, "no") ? parse_call_graph(mode, &item->call_graph) : NULL;
	if (stack_size && item->call_graph.stack_size)
		item->call_graph.stack_size = stack_size;
	return problem;
}

static const char *apply_term(struct listed_event *item, const char *pmu, const char *key,
			      const char *value)
{
	__u64 number;
	char *end;

	if (!strcmp(key, "name")) {
		snprintf(item->name, sizeof(item->name), "%s", value);
		item->has_fixed_name = true;
		return *value ? NULL : "it is empty";
	}
	if (!strcmp(key, "call-graph"))
		return apply_call_graph(item, value);
	errno = 0;
	number = strtoull(value, &end, strncasecmp(value, "0x", 2) ? 10 : 16);
	if (!is_digit(*value) || *end || errno)
		return "give a number";
	return apply_number(item, pmu, key, number);
}

/* Without blanks and quotes around it. */
static char *trim(char *text)
{
	char *end;

	text += strspn(text, BLANKS "'");
	for (end = text + strlen(text); end > text && strchr(BLANKS "'", end[-1]);)
		*--end = '\0';
	return text;
}

static bool apply_key_and_value(struct event_list *list, struct listed_event *item, const char *pmu,
				char *term)
{
	const char *key = trim(strsep(&term, "="));
	const char *problem = apply_term(item, pmu, key, term ? trim(term) : "1");

	return !problem || list_problem(list, "the term '%.60s': %s", key, problem);
}

bool apply_terms(struct event_list *list, struct listed_event *item, const char *pmu,
		 const char *terms)
{
	struct sysfs_text copy, alias;
	bool ok = true;

	snprintf(copy.text, sizeof(copy.text), "%s", terms);
	for (char *rest = copy.text, *term; ok && (term = strsep(&rest, ","));) {
		term = trim(term);
		/* One of the PMU's events stands for its terms. */
		alias = read_pmu_file(*term ? pmu : NULL, "events/", term);
		for (char *parts = alias.text[0] ? alias.text : term; ok && parts && *parts;)
			ok = apply_key_and_value(list, item, pmu, strsep(&parts, ","));
	}
	return ok;
}

bool is_pmu(const char *name)
{
	return !access(path_in(name, "", "type").text, F_OK);
}

static bool is_cpus_pmu(const char *pmu)
{
	return !strcmp(pmu, "cpu") || !access(path_in(pmu, "", "cpus").text, F_OK);
}

bool add_pmu_event(struct event_list *list, const char *pmu, const char *terms)
{
	const long type = perfmirror__read_sysctl(path_in(pmu, "", "type").text);
	struct listed_event *item;

	if (type != PERF_TYPE_SOFTWARE && !is_cpus_pmu(pmu))
		return list_problem(list, "%.60s is not a PMU of the CPU's cores", pmu);
	if (strstr(terms, "topdown-"))
		return list_problem(list, "a module cannot form the group that %.60s needs", terms);
	item = event_list_add(list, type, 0);
	if (!item)
		return false;
	snprintf(item->name, sizeof(item->name), "%.60s/%.190s/", pmu, terms);
	return apply_terms(list, item, pmu, terms);
}

bool add_named_pmu_events(struct event_list *list, const char *name)
{
	const size_t first = list->count;
	bool ok = true;
	glob_t pmus;

	if (glob(DEVICES "*", 0, NULL, &pmus))
		return true;
	for (size_t i = 0; i < pmus.gl_pathc && ok; i++) {
		const char *pmu = pmus.gl_pathv[i] + strlen(DEVICES);

		if (read_pmu_file(pmu, "events/", name).text[0])
			ok = add_pmu_event(list, pmu, name);
	}
	globfree(&pmus);
	if (list->count == first + 1)
		snprintf(list->items[first].name, sizeof(list->items[first].name), "%s", name);
	return ok;
}
