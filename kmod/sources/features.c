// SPDX-License-Identifier: GPL-2.0-only
#include "compat/mm_calls.h"
#include "sources/features.h"
#include "sources/probe_attach.h"

/* A configuration's flags have the same bits as their features. The other features are above. */
#define FLAG_BITS GENMASK_ULL(31, 0)

#define PROBE(name)    BIT(MIRROR_PROBE_##name)
#define ASKED_BY(flag) (&(const struct attr_flag){ #flag, { .flag = 1 } })

/* One of perf's flags, and an attr that has only that. */
struct attr_flag {
	const char *name;
	struct perf_event_attr attr;
};

static const struct feature {
	u64 bit;
	unsigned long probes;
	const struct attr_flag *asked_by;
} features[] = {
	{ PERFMIRROR_F_ITRACE_START, PROBE(SWITCH) },
	{ PERFMIRROR_F_NOTICES },
	{ PERFMIRROR_F_SNAPSHOT },
	{ PERFMIRROR_F_HEAL },
	{ PERFMIRROR_F_WALL_CLOCK, PROBE(CLOCK) },
	{ PERFMIRROR_F_EXACT_MAPS, MIRROR_PROBES_EXACT_MAPS },
	{ PERFMIRROR_F_FILE_ID },
	{ PERFMIRROR_F_EXEC_ARGS, PROBE(EXEC_ARGS) },
	{ PERFMIRROR_F_EXIT_STATUS },
	{ PERFMIRROR_F_BUILD_ID },
	{ PERFMIRROR_F_CONTAINER },
	{ PERFMIRROR_F_KERNEL_CODE, MIRROR_PROBES_KSYMBOL },
	{ PERFMIRROR_FEATURE_BUILD_ID },
	{ PERFMIRROR_FEATURE_TARGET_ALL },
	{ PERFMIRROR_FEATURE_TARGET_CGROUP, MIRROR_PROBES_CGROUP },
	{ PERFMIRROR_FEATURE_PROTOTYPES },
	{ PERFMIRROR_FEATURE_SAMPLES, PROBE(SWITCH) },
	{ PERFMIRROR_FEATURE_USER_STATE, PROBE(SWITCH) },
	{ PERFMIRROR_FEATURE_EVENTS, PROBE(SAMPLE) },
	{ PERFMIRROR_FEATURE_BREAKPOINTS, PROBE(SAMPLE) },
	{ PERFMIRROR_FEATURE_SWITCH, PROBE(SWITCH), ASKED_BY(context_switch) },
	{ PERFMIRROR_FEATURE_NAMESPACES, PROBE(NAMESPACES), ASKED_BY(namespaces) },
	{ PERFMIRROR_FEATURE_CGROUP, PROBE(NEW_CGROUP), ASKED_BY(cgroup) },
	{ PERFMIRROR_FEATURE_KSYMBOL, MIRROR_PROBES_KSYMBOL, ASKED_BY(ksymbol) },
	{ PERFMIRROR_FEATURE_BPF_EVENT, PROBE(BPF), ASKED_BY(bpf_event) },
	{ PERFMIRROR_FEATURE_TEXT_POKE, PROBE(TEXT_POKE), ASKED_BY(text_poke) },
};

/* Those that this kernel allows. */
u64 mirror_features(void)
{
	u64 offered = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(features); i++) {
		if (mirror_probes_exist(features[i].probes))
			offered |= features[i].bit;
	}
	return compat_mm_calls_known() ? offered : offered & ~PERFMIRROR_F_EXACT_MAPS;
}

u64 mirror_known_flags(void)
{
	u64 known = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(features); i++)
		known |= features[i].bit;
	return known & FLAG_BITS;
}

static bool asks_for(const struct perf_event_attr *attr, const struct feature *feature)
{
	return feature->asked_by &&
	       mirror_attr_flags(attr) & mirror_attr_flags(&feature->asked_by->attr);
}

/* Returns NULL if this kernel allows all that @attr asks for. */
const char *mirror_attr_field_not_offered(const struct perf_event_attr *attr)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(features); i++) {
		if (asks_for(attr, &features[i]) && !mirror_probes_exist(features[i].probes))
			return features[i].asked_by->name;
	}
	return NULL;
}

unsigned long mirror_probes_for(const struct mirror_settings *settings)
{
	const struct perf_event_attr *attr = &settings->attr;
	unsigned long probes = PROBE(EXIT);

	if (attr->inherit || settings->task_records || attr->namespaces)
		probes |= PROBE(FORK);
	if (attr->enable_on_exec)
		probes |= PROBE(EXEC);
	if (attr->comm)
		probes |= PROBE(COMM);
	if (attr->mmap || attr->mmap_data)
		probes |= PROBE(MMAP);
	if (settings->breakpoints)
		probes |= PROBE(SAMPLE);
	for (unsigned int i = 0; i < ARRAY_SIZE(features); i++) {
		if (settings->flags & features[i].bit || asks_for(attr, &features[i]))
			probes |= features[i].probes;
	}
	return probes;
}
