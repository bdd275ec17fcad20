// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Chooses the module's sampler, unless the command line has something that it lacks. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "events/event_list.h"
#include "live/command.h"
#include "options/scan.h"
#include "record/sampler.h"

static bool is_hardware_trace(const char *events)
{
	static const char *const pmus[] = { "intel_pt", "intel_bts", "cs_etm",
					    "arm_spe",	"hisi_ptt",  "vpa_dtl" };

	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		if (strstr(events, pmus[i]))
			return true;
	}
	return false;
}

static bool needs_perf_alone(const struct given_option *given)
{
	return given->option->use == NEEDS_PERF_ALONE || given->option->use == RECORDS_NOTHING ||
	       (is_option(given, "event") && is_hardware_trace(given->value));
}

/* Returns NULL if the module's sampler has it, and else why not, which can be empty. */
static const char *find_lack(const struct given_option *given, struct event_list *events)
{
	if (is_option(given, "event"))
		return event_list_parse(events, given->value);
	/* Others are for perf to find or to refuse, such as the vector registers. */
	if (is_option(given, "user-regs") || is_option(given, "intr-regs"))
		return parse_registers(given->value, &(__u64){ 0 });
	if (is_option(given, "delay") && is_word(given->value, "-1"))
		return "nothing would start the samples";
	if (is_option(given, "cgroup") &&
	    (strchr(given->value, ',') || given != find_given("cgroup")))
		return "-G takes one cgroup; name a common ancestor";
	if (has_aux_size(given))
		return "there is no AUX area";
	if (is_option(given, "call-graph"))
		return strstr(given->value, "lbr") || strstr(given->value, "defer") ? "" : NULL;
	return given->option->use >= NEEDS_PERF ? "" : NULL;
}

static bool lacks_cycles(void)
{
	struct perf_event_attr attr, sampled;
	const struct perfmirror_event event = { .size = sizeof(event), .attr = &sampled };
	const struct perfmirror_stream_opts opts = {
		.size = sizeof(opts),
		.attr = &attr,
		.ring_size = sysconf(_SC_PAGESIZE),
		.io = PERFMIRROR_IO_POLL,
		.events = (const struct perfmirror_event *[]){ &event },
		.nr_events = 1,
	};
	struct perfmirror_stream *stream;
	int err;

	/* Without the device, the error would be ENOENT too. */
	if (access(PERFMIRROR_DEVICE, F_OK))
		return false;
	perfmirror_attr_init(&attr, sizeof(attr));
	perfmirror_event_attr_init(&sampled, sizeof(sampled), &attr);
	sampled.type = PERF_TYPE_HARDWARE;
	sampled.config = PERF_COUNT_HW_CPU_CYCLES;
	/* A disabled stream would not ask for a counter. */
	attr.enable_on_exec = 1;
	err = perfmirror_stream_open(&opts, &stream);
	perfmirror_stream_close(stream);
	return err == -ENOENT || err == -EOPNOTSUPP;
}

static bool perf_is_installed(void)
{
	char path[PATH_MAX];

	return perfmirror__find_program("perf", path, sizeof(path)) != -ENOENT;
}

static void choose_perf(struct sampler_choice *choice, const struct given_option *given,
			const char *why)
{
	choice->is_perf = true;
	snprintf(choice->option, sizeof(choice->option), "--%s%s%s", given->option->name,
		 given->value ? "=" : "", given->value ?: "");
	snprintf(choice->why, sizeof(choice->why), "%s", why);
}

/* As perf does. */
static void fall_back_to_clock(const struct event_list *events)
{
	bool has_cycles = false;

	for (size_t i = 0; i < events->count; i++)
		has_cycles |= is_cycles(&events->items[i].attr);
	live.sampling.clock_for_cycles = has_cycles && lacks_cycles();
}

static int refuse(const struct sampler_choice *choice, const char *obstacle)
{
	return usage_error("%s needs perf record, %s%s%s", choice->option, obstacle,
			   choice->why[0] ? "; in the module's sampler, " : "", choice->why);
}

static int check_perf(const struct sampler_choice *choice)
{
	static const char *const module_only[] = { "append", "overwrite", "switch-output",
						   "switch-max-files" };

	if (!perf_is_installed())
		return refuse(choice, "but perf is not installed, or not in PATH");
	/* perf would drop the threads. */
	if (find_given("pid") && find_given("tid"))
		return refuse(choice, "which cannot combine -p and -t");
	for (size_t i = 0; i < ARRAY_SIZE(module_only); i++) {
		if (find_given(module_only[i]))
			return usage_error(
				"%s needs perf record, and --%s cannot be combined with that",
				choice->option, module_only[i]);
	}
	return 0;
}

static int choose(struct sampler_choice *choice, struct event_list *events)
{
	const struct given_option *sampler = find_given("sampler");
	const char *who = sampler ? sampler->value : "auto";

	if (!is_word(who, "auto") && !is_word(who, "module") && !is_word(who, "perf"))
		return check_value("--sampler", who, "the choices are auto, module and perf");
	for (size_t i = 0; i < record_options.nr_given; i++) {
		const struct given_option *given = &record_options.given[i];
		const char *why = choice->is_perf ? NULL : find_lack(given, events);

		if (given->option->refusal)
			return usage_error("perf's --%s is not supported: %s", given->option->name,
					   given->option->refusal);
		if (why || needs_perf_alone(given))
			choose_perf(choice, given, why ?: "");
		choice->perf_is_alone |= needs_perf_alone(given);
		choice->records_nothing |= given->option->use == RECORDS_NOTHING;
	}
	if (sampler && is_word(who, "perf") && !choice->is_perf)
		choose_perf(choice, sampler, "");
	if (is_word(who, "auto") && !choice->is_perf)
		fall_back_to_clock(events);
	if (choice->is_perf && is_word(who, "module"))
		return refuse(choice, "but --sampler=module is given");
	return choice->is_perf ? check_perf(choice) : 0;
}

int choose_sampler(struct sampler_choice *choice)
{
	struct event_list events = {};
	int status;

	*choice = (struct sampler_choice){};
	status = choose(choice, &events);
	free(events.items);
	return status;
}
