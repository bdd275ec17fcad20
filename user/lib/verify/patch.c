// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <stdio.h>

#include "live/claims.h"
#include "verify/patch.h"
#include "verify/samples.h"

/* Returns whether the claims have changed @attr. */
static bool take_attr(union long_attr *attr, const struct perf_event_attr *with_claims)
{
	const bool changed = memcmp(attr->words, with_claims, sizeof(attr->words));

	memcpy(attr, with_claims, sizeof(*attr));
	return changed;
}

static int set_claims(struct patch_attrs *attrs, const char *const *names)
{
	const struct perfmirror_event event = { .attr = &attrs->samples.attr };
	const struct perfmirror_stream_opts opts = {
		.attr = &attrs->side_band.attr,
		.events = (const struct perfmirror_event *[]){ &event },
		.nr_events = 1,
		.prototypes = names,
	};
	struct own_opts *own;
	const int err = perfmirror__own_opts_make(&opts, &own);

	if (!err) {
		attrs->has_samples = take_attr(&attrs->samples, own->attrs[1]);
		if (take_attr(&attrs->side_band, own->attrs[0]) || attrs->has_samples)
			snprintf(attrs->asked_for, sizeof(attrs->asked_for), "a piece of the attr");
	}
	free(own);
	return err;
}

static int set_listed_claims(struct patch_attrs *attrs, const char *list)
{
	const char *names[PERFMIRROR_MAX_PROTOTYPES + 1] = {};
	char *copy = strdup(list), *rest = copy;
	int err;

	if (!copy)
		return fail_no_memory();
	for (size_t i = 0; i < PERFMIRROR_MAX_PROTOTYPES && rest; i++) {
		rest += strspn(rest, " ");
		names[i] = strsep(&rest, ",");
	}
	err = set_claims(attrs, names);
	free(copy);
	return err;
}

struct role_search {
	const char *name;
	struct perfmirror_proto_role role;
	bool found;
};

static void match_type(const struct perfmirror_proto_type *type,
		       const struct perfmirror_proto_role *role, void *context)
{
	struct role_search *search = context;

	if (!strcmp(type->name, search->name))
		*search = (struct role_search){ search->name, *role, true };
}

/* For a prototype that has no claim, but maybe an attr_bit. */
static int ask_for_raw_type(struct patch_attrs *attrs, const char *name)
{
	struct role_search search = { .name = name };
	const struct perfmirror_proto_role *role = &search.role;
	const int err = perfmirror_module_prototype_roles(match_type, &search);

	if (err)
		return err;
	if (!search.found)
		return fail_with(ENOENT,
				 "cannot verify: no record type is named '%s', and no prototype of "
				 "that name claims a piece of the attr; see 'perfmirror list'",
				 name);
	if (role->kind != PERFMIRROR_PROTO_RAW)
		return fail_with(EINVAL,
				 "cannot verify: %s is not raw and claims nothing of the attr, so "
				 "no kernel can be asked for the same",
				 name);
	if (role->attr_bit)
		snprintf(attrs->asked_for, sizeof(attrs->asked_for), "bit %u of the attr",
			 role->attr_bit);
	if (role->record_type != PERF_RECORD_SAMPLE) {
		attrs->raw_type = name;
		return 0;
	}
	if (!(1ULL << role->attr_bit & NEW_ATTR_FLAGS))
		return fail_with(EINVAL,
				 "cannot verify: %s adds to samples, but has no new attr_bit with "
				 "which to ask the kernel for the same",
				 name);
	*attr_flags_of(&attrs->samples.attr) |= 1ULL << role->attr_bit;
	attrs->has_samples = true;
	return 0;
}

int perfmirror__ask_for_patch(struct patch_attrs *attrs, const char *names)
{
	struct perf_event_attr *samples = &attrs->samples.attr;
	int err;

	perfmirror__sample_attr_init(samples, sizeof(*samples));
	err = set_listed_claims(attrs, names);
	if (!err && !attrs->asked_for[0])
		err = ask_for_raw_type(attrs, names);
	/* Before Linux 6.12, an event that has values in its samples cannot be inherited. */
	samples->inherit = !samples->read_format;
	if (samples->inherit)
		samples->sample_type &= ~(__u64)PERF_SAMPLE_READ;
	return err;
}
