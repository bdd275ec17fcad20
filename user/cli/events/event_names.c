// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <ctype.h>
#include <glob.h>

#include "events/event_names.h"
#include "live/device.h"
#include "live/tracefs.h"

#define MAX_NAME_LENGTH 31
#define MAX_SUGGESTIONS 3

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

/* In the order of their numbers, and as "perf list" spells them. */
static bool find_cache_event(const char *name, __u64 *config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const endings[] = { "loads",	       "load-misses", "stores",
					       "store-misses", "prefetches",  "prefetch-misses" };
	char known[MAX_NAME_LENGTH + 1];

	for (size_t cache = 0; cache < ARRAY_SIZE(caches); cache++) {
		for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
			snprintf(known, sizeof(known), "%s-%s", caches[cache], endings[i]);
			*config = cache | i / 2 << 8 | i % 2 << 16;
			if (!strcasecmp(name, known))
				return true;
		}
	}
	return false;
}

static bool find_raw_event(const char *name, __u64 *config)
{
	char *end;

	if (name[0] != 'r' || !isxdigit((unsigned char)name[1]))
		return false;
	errno = 0;
	*config = strtoull(name + 1, &end, 16);
	return !*end && !errno;
}

bool find_generic_event(const char *name, __u32 *type, __u64 *config)
{
	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		*type = known_events[i].type;
		*config = known_events[i].config;
		if (!strcmp(name, known_events[i].name))
			return true;
	}
	*type = PERF_TYPE_HW_CACHE;
	if (find_cache_event(name, config))
		return true;
	*type = PERF_TYPE_RAW;
	return find_raw_event(name, config);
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

bool unknown_event(struct event_list *list, const char *name)
{
	size_t distances[ARRAY_SIZE(known_events)], nearest = -1, shown = 0, used;
	const size_t length = strnlen(name, MAX_NAME_LENGTH);
	char *problem = list->problem;

	for (size_t i = 0; i < ARRAY_SIZE(known_events); i++) {
		distances[i] = edit_distance(name, length, known_events[i].name);
		nearest = min_size(nearest, distances[i]);
	}

	used = sprintf(problem, "there is no event '%.*s'; nearest:", (int)length, name);
	for (size_t step = 0; step <= 1; step++) {
		for (size_t i = 0; i < ARRAY_SIZE(known_events) && shown < MAX_SUGGESTIONS; i++) {
			if (distances[i] == nearest + step)
				used += sprintf(problem + used, "%s %s", shown++ ? "," : "",
						known_events[i].name);
		}
	}
	return false;
}

/* @path ends in SYSTEM/NAME/id. */
static bool add_tracepoint(struct event_list *list, const char *path)
{
	const char *system = path + strlen(TRACEFS_EVENTS), *name = strchr(system, '/') + 1;
	const long id = perfmirror__read_sysctl(path);
	struct listed_event *item;

	if (id < 0)
		return list_problem(list, "cannot read %.200s: %m", path);
	/* They are of use only with a filter, which a module cannot set. */
	if (!strncmp(system, "ftrace/", strlen("ftrace/")))
		return list_problem(list, "the events of ftrace itself are not supported");
	item = event_list_add(list, PERF_TYPE_TRACEPOINT, id);
	if (!item)
		return false;
	snprintf(item->name, sizeof(item->name), "%.*s:%.*s", (int)(name - 1 - system), system,
		 (int)strcspn(name, "/"), name);
	item->has_fixed_name = true;
	return true;
}

bool add_tracepoints(struct event_list *list, const char *system, const char *name)
{
	char pattern[sizeof(TRACEFS_EVENTS "//id") + 2UL * MAX_EVENT_NAME];
	bool ok = true;
	glob_t found;

	if (perfmirror__check_tracefs())
		return list_problem(list, "%s", perfmirror_last_error());
	snprintf(pattern, sizeof(pattern), TRACEFS_EVENTS "%s/%s/id", system, name);
	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return list_problem(list,
				    "there is no tracepoint '%.60s:%.60s'; see " TRACEFS
				    "/available_events",
				    system, name);
	for (size_t i = 0; i < found.gl_pathc && ok; i++)
		ok = add_tracepoint(list, found.gl_pathv[i]);
	globfree(&found);
	return ok;
}
