// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* perfmirror doctor: tries each feature on the running kernel, and says what it found. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "doctor/feature_list.h"
#include "options/command.h"
#include "output/json_output.h"

#define NAME_WIDTH 16

static bool json;

static const struct cli_option options[] = {
	{ "json", .help = "as one JSON object", .set = &json },
	{ 0 },
};

static const struct {
	const char *text, *json;
} verdict_names[] = {
	[WORKS] = { "works", "works" },
	[BROKEN] = { "BROKEN", "broken" },
	[UNAVAILABLE] = { "unavailable", "unavailable" },
	[NOT_TRIED] = { "not tried", "not_tried" },
};

static size_t counts[ARRAY_SIZE(verdict_names)];

static bool is_needed_by(const struct feature *feature, const struct feature *user)
{
	for (size_t i = 0; i < MAX_NEEDS && user->needs[i]; i++) {
		const struct feature *needed = feature_named(user->needs[i]);

		if (needed == feature || is_needed_by(feature, needed))
			return true;
	}
	return !strcmp(feature->name, "module");
}

/* Returns NULL for a feature that was not asked for, and that none of those needs. */
static const struct finding *examine(const struct feature *feature)
{
	const struct finding *finding;
	bool wanted = !operands[0];

	for (char **name = operands; *name; name++)
		wanted |= !strcmp(*name, feature->name) ||
			  is_needed_by(feature, feature_named(*name));
	if (!wanted)
		return NULL;
	finding = feature_finding(feature);
	counts[finding->verdict]++;
	return finding;
}

static void print_finding(const struct feature *feature, const struct finding *finding)
{
	printf("%-*s %s%s%s\n", NAME_WIDTH, feature->name, verdict_names[finding->verdict].text,
	       finding->detail[0] ? ": " : "", finding->detail);
	if (finding->blames_probe) {
		printf("%*s suspect: the probe on ", NAME_WIDTH, "");
		for (size_t i = 0; i < MAX_PROBES && feature->probes[i]; i++)
			printf("%s%s()", i ? " or " : "", feature->probes[i]);
		printf(" is silent\n");
	}
	if (finding->remedy[0])
		printf("%*s %s: %s\n", NAME_WIDTH, "",
		       finding->verdict == BROKEN ? "to do" : "hint", finding->remedy);
}

static void print_text(const struct utsname *system)
{
	printf("perfmirror " PERFMIRROR_VERSION " on Linux %s, %s\n\n", system->release,
	       system->machine);
	for (size_t i = 0; feature_at(i); i++) {
		const struct finding *finding = examine(feature_at(i));

		if (finding)
			print_finding(feature_at(i), finding);
	}
	printf("\n%zu working, %zu broken, %zu unavailable, %zu not tried\n", counts[WORKS],
	       counts[BROKEN], counts[UNAVAILABLE], counts[NOT_TRIED]);
}

static char *put_finding(char *out, const struct feature *feature, const struct finding *finding)
{
	out = json_plain_string(json_begin_object(out, NULL), "name", feature->name);
	out = json_plain_string(out, "status", verdict_names[finding->verdict].json);
	if (finding->detail[0])
		out = json_string(out, "detail", finding->detail);
	if (finding->remedy[0])
		out = json_string(out, "remedy", finding->remedy);
	if (finding->blames_probe) {
		out = json_begin_array(out, "suspects");
		for (size_t i = 0; i < MAX_PROBES && feature->probes[i]; i++)
			out = json_plain_string(out, NULL, feature->probes[i]);
		out = json_end_array(out);
	}
	return json_end_object(out);
}

static char *put_parameters(char *out)
{
	char value[32];

	out = json_begin_object(out, "parameters");
	if (read_line(PARAMETERS "mm_calls", value, sizeof(value)))
		out = json_string(out, "mm_calls", value);
	if (read_line(PARAMETERS "overlay_names", value, sizeof(value)))
		out = json_string(out, "overlay_names", value);
	return json_end_object(out);
}

static void print_json(const struct utsname *system)
{
	char *out = json_output_begin();

	out = json_plain_string(out, "version", PERFMIRROR_VERSION);
	out = json_string(out, "kernel", system->release);
	out = json_string(out, "machine", system->machine);
	out = json_begin_array(put_parameters(out), "features");
	for (size_t i = 0; feature_at(i); i++) {
		const struct finding *finding = examine(feature_at(i));

		if (finding)
			out = json_output_flush(put_finding(out, feature_at(i), finding));
	}
	json_output_end(json_bool(json_end_array(out), "ok", !counts[BROKEN]));
}

static int run(void)
{
	struct utsname system;

	for (char **name = operands; *name; name++) {
		if (**name == '-')
			return usage_error("%s must come before the features", *name);
		if (!feature_named(*name))
			return usage_error(
				"there is no feature '%s'; 'perfmirror doctor' shows all", *name);
	}

	signal(SIGCHLD, SIG_DFL);
	trial_pin_to_cpu();
	uname(&system);
	if (json)
		print_json(&system);
	else
		print_text(&system);
	return finish_output() || counts[BROKEN] ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command cmd_doctor = {
	.name = "doctor",
	.summary = "try each feature on this kernel, and say what to do if one fails",
	.usage =
		"Usage: perfmirror doctor [OPTION]... [FEATURE]...\n"
		"Try each feature, or those named, on the running kernel, against real perf and\n"
		"/proc. For each, print that it works, or why not and what to do. It exits with 1\n"
		"if one is broken; a feature that this machine lacks is no failure.\n",
	.examples =
		"  perfmirror doctor\n"
		"  perfmirror doctor overlay_names\n"
		"  perfmirror doctor --json | jq '.features[] | select(.status == \"broken\")'\n",
	.options = options,
	.help_column = 21,
	.run = run,
};
