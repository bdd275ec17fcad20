// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>

#include "proto/kernel_abi.h"

/* A claim, but for @size, which in a flag is the number of bits. */
struct kernel_piece {
	const char *full_name, *name;
	u32 kind, number, size;
};

/* clang-format off */
#define KERNEL_BIT(kind, name) \
	{ "PERF_" #kind "_" #name, #name, PERFMIRROR_CLAIM_##kind, \
	  __builtin_ctzll(PERF_##kind##_##name) },
#define KERNEL_IOCTL(name) \
	{ "PERF_EVENT_IOC_" #name, #name, PERFMIRROR_CLAIM_IOCTL, PERF_EVENT_IOC_##name },
#define KERNEL_FLAGS(name, bit, nr_bits) \
	{ "attr." #name, #name, PERFMIRROR_CLAIM_FLAG, bit, nr_bits },
#define KERNEL_FIELD(name, size) \
	{ "attr." #name, #name, PERFMIRROR_CLAIM_FIELD, offsetof(struct perf_event_attr, name), \
	  size },
/* clang-format on */

/* compat/perf_abi.sh makes the list from the kernel's header. */
static const struct kernel_piece kernel_pieces[] = {
#include <compat/perf_abi.h>
};

static bool covers(const struct kernel_piece *piece, const struct perfmirror_claim *claim)
{
	if (piece->kind != claim->kind)
		return false;
	if (claim->kind == PERFMIRROR_CLAIM_IOCTL)
		return _IOC_NR(piece->number) == _IOC_NR(claim->number);
	return claim->number < piece->number + (piece->size ?: 1) &&
	       piece->number < claim->number + (claim->size ?: 1);
}

bool mirror_claims_overlap(const struct perfmirror_claim *a, const struct perfmirror_claim *b)
{
	return covers(&(struct kernel_piece){ .kind = a->kind,
					      .number = a->number,
					      .size = a->size },
		      b);
}

static bool is_same(const struct kernel_piece *piece, const struct perfmirror_claim *claim)
{
	return piece->kind == claim->kind && piece->number == claim->number &&
	       (piece->size ?: 1) == (claim->size ?: 1) && !strcasecmp(piece->name, claim->name);
}

/* Returns the kernel's name for it, or NULL if the place is free or has this very claim. */
const char *mirror_kernel_abi_collision(const struct perfmirror_claim *claim)
{
	const char *found = NULL;

	for (unsigned int i = 0; i < ARRAY_SIZE(kernel_pieces); i++) {
		if (is_same(&kernel_pieces[i], claim))
			return NULL;
		if (!found && covers(&kernel_pieces[i], claim))
			found = kernel_pieces[i].full_name;
	}
	return found;
}
