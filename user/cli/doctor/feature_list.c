// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Lists the features, and runs their checks. Each of the module's probes has a feature here. */
#include <assert.h>
#include <signal.h>

#include "base/base.h"
#include "doctor/feature_list.h"

#define MAX_FEATURES 64

const struct feature *feature_at(size_t index)
{
	static const struct feature *const tables[] = {
		system_features, sideband_features, overlay_features, address_space_features,
		scope_features,	 optional_features, sample_features,
	};

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		for (const struct feature *feature = tables[i]; feature->name; feature++) {
			if (!index--)
				return feature;
		}
	}
	return NULL;
}

const struct feature *feature_named(const char *name)
{
	const struct feature *feature;
	size_t i = 0;

	do
		feature = feature_at(i++);
	while (feature && strcmp(feature->name, name));
	return feature;
}

static bool has_needed(const char *name, struct finding *finding)
{
	return feature_finding(feature_named(name))->verdict == WORKS ||
	       conclude(finding, NOT_TRIED, "needs %s", name);
}

static bool is_offered(const struct feature *feature, struct finding *finding)
{
	struct perfmirror_info info = { .size = sizeof(info) };

	if (perfmirror_module_info(&info))
		return conclude_from_library(finding, BROKEN);
	if (!((feature->flags | feature->bit) & ~info.features))
		return true;

	conclude(finding, UNAVAILABLE, "the module does not offer it on this kernel");
	if (feature->flags == PERFMIRROR_F_EXACT_MAPS)
		advise(finding,
		       "see mm_calls; also, ftrace must be able to probe unmap_vmas(), "
		       "move_page_tables(), vm_stat_account(), and ldt_dup_context() "
		       "(CONFIG_MODIFY_LDT_SYSCALL) or uprobe_dup_mmap() (CONFIG_UPROBES)");
	else if (feature->bit == PERFMIRROR_FEATURE_TARGET_CGROUP)
		advise(finding, "this takes CONFIG_CGROUPS and CONFIG_TRACEPOINTS");
	else if (feature->bit == PERFMIRROR_FEATURE_CGROUP)
		advise(finding, "this takes CONFIG_CGROUP_PERF");
	else if (feature->flags == PERFMIRROR_F_WALL_CLOCK)
		advise(finding, "this takes CONFIG_TIMERFD");
	return false;
}

static bool can_try(const struct feature *feature, struct finding *finding)
{
	if (!strcmp(feature->name, "module") || !strcmp(feature->name, "perf"))
		return true;
	if (!has_needed("module", finding) || !is_offered(feature, finding))
		return false;
	for (size_t i = 0; i < MAX_NEEDS && feature->needs[i]; i++) {
		if (!has_needed(feature->needs[i], finding))
			return false;
	}
	return true;
}

/* A signal waits until the check has cleaned up. */
static void run_check(const struct feature *feature, struct finding *finding)
{
	sigset_t all, before;
	struct trial trial;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	trial_init(&trial, feature, finding);
	feature->check(&trial);
	trial_reset(&trial);
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (finding->blames_probe && !feature->probes[0]) {
		const struct finding first = *finding;

		blame_module(finding, "%s", first.detail);
	}
}

const struct finding *feature_finding(const struct feature *feature)
{
	static struct finding findings[MAX_FEATURES];
	static bool known[MAX_FEATURES];
	size_t i = 0;

	while (feature_at(i) != feature)
		i++;
	assert(i < MAX_FEATURES);
	if (!known[i] && can_try(feature, &findings[i]))
		run_check(feature, &findings[i]);
	known[i] = true;
	return &findings[i];
}
