// SPDX-License-Identifier: GPL-2.0-only
/* Checks a patch's claims, and that its types fit them and each other. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/log2.h>

#include "proto/check.h"

static const char *number_error(const struct perfmirror_claim *claim)
{
	switch (claim->kind) {
	case PERFMIRROR_CLAIM_FIELD:
		if (!is_power_of_2(claim->size) || claim->size > sizeof(u64) ||
		    claim->number % claim->size)
			return "must have 1, 2, 4 or 8 bytes, and be aligned to that";
		if (claim->number < PERF_ATTR_SIZE_VER0 ||
		    claim->number >= PERFMIRROR_MAX_ATTR_SIZE)
			return "must be at an offset from 64 to 255";
		return NULL;
	case PERFMIRROR_CLAIM_IOCTL:
		if (_IOC_TYPE(claim->number) != MIRROR_PERF_IOC_MAGIC)
			return "must have perf's type, which is '$'";
		if (_IOC_SIZE(claim->number) > PERFMIRROR_MAX_IOCTL_SIZE)
			return "has too large an argument";
		return NULL;
	case PERFMIRROR_CLAIM_FLAG:
	case PERFMIRROR_CLAIM_SAMPLE:
	case PERFMIRROR_CLAIM_FORMAT:
		if (claim->number > 63 || claim->size)
			return "must be one bit, from 0 to 63";
		return NULL;
	default:
		return "is of an unknown kind";
	}
}

static unsigned int count_types(const struct perfmirror_patch *patch, enum perfmirror_site site,
				const struct perfmirror_claim *when)
{
	const struct perfmirror_type *const *type;
	unsigned int count = 0;

	for (type = patch->types; *type; type++)
		count += (*type)->site == site &&
			 (!when || ((*type)->when && !memcmp((*type)->when, when, sizeof(*when))));
	return count;
}

static const char *claim_error(const struct perfmirror_patch *patch,
			       const struct perfmirror_claim *claim)
{
	if (!claim->flags || claim->flags & ~PERFMIRROR_CLAIM_F_BOTH)
		return "must be for TRACKING, SAMPLING or BOTH";
	if ((claim->kind == PERFMIRROR_CLAIM_SAMPLE || claim->kind == PERFMIRROR_CLAIM_FORMAT) &&
	    !(claim->flags & PERFMIRROR_CLAIM_F_SAMPLING))
		return "must be for SAMPLING";
	if (mirror_claim_is_in_sample_id(claim) &&
	    !count_types(patch, PERFMIRROR_SITE_SAMPLE_ID, claim))
		return "needs an insertion at SAMPLE_ID";
	if (claim->kind == PERFMIRROR_CLAIM_IOCTL &&
	    !count_types(patch, PERFMIRROR_SITE_IOCTL, claim))
		return "needs a probe at IOCTL";
	/* A reader could not tell their order. */
	for (enum perfmirror_site site = 0; site < MIRROR_NR_SITES; site++) {
		if (count_types(patch, site, claim) > 1)
			return "has two types at one site";
	}
	if (mirror_claim_is_in_sample_id(claim) &&
	    count_types(patch, PERFMIRROR_SITE_SAMPLE, claim))
		return "has a word in each sample already";
	return number_error(claim);
}

static int check_claim(const struct perfmirror_patch *patch, const struct perfmirror_claim *claim)
{
	const bool named = memchr(claim->name, 0, sizeof(claim->name)) &&
			   mirror_is_identifier(claim->name, sizeof(claim->name));
	const char *error = named ? claim_error(patch, claim) : "needs an identifier as its name";

	if (!error)
		return 0;
	pr_err("%s: the claim %s %s\n", patch->name, named ? claim->name : "that it has", error);
	return -EINVAL;
}

static const char *patch_error(const struct perfmirror_patch *patch)
{
	unsigned int nr_types = 0;

	while (patch->types && patch->types[nr_types])
		nr_types++;
	if (!nr_types || nr_types > PERFMIRROR_MAX_PATCH_TYPES)
		return "a patch needs 1 to " __stringify(PERFMIRROR_MAX_PATCH_TYPES) " types";
	if (patch->task_state_size > PERFMIRROR_MAX_TASK_STATE)
		return "a task's state can have " __stringify(PERFMIRROR_MAX_TASK_STATE) " bytes";
	if (count_types(patch, PERFMIRROR_SITE_USER_RETURN, NULL) > 1)
		return "a patch can have only one type at USER_RETURN";
	return NULL;
}

/* Logs what is wrong. */
int mirror_patch_check(const struct perfmirror_patch *patch)
{
	const struct perfmirror_claim *const *claim;
	const struct perfmirror_type *const *type;
	const char *error;
	int err = mirror_name_check(patch ? patch->name : NULL);

	if (err)
		return err;
	error = patch_error(patch);
	if (error) {
		pr_err("%s: %s\n", patch->name, error);
		return -EINVAL;
	}
	for (claim = patch->claims; claim && *claim && !err; claim++)
		err = check_claim(patch, *claim);
	for (type = patch->types; *type && !err; type++) {
		err = mirror_type_check(*type);
		if (!err && mirror_type_when(*type))
			err = check_claim(patch, mirror_type_when(*type));
	}
	return err;
}
