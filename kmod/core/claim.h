/* SPDX-License-Identifier: GPL-2.0-only */
/* An attr as a program gave it, with the pieces that prototypes have claimed. */
#ifndef MIRROR_CLAIM_H
#define MIRROR_CLAIM_H

#include <linux/perfmirror.h>
#include <linux/string.h>

/* The flags are bit-fields, and have no name as a whole. */
#define MIRROR_ATTR_FLAGS_OFFSET offsetofend(struct perf_event_attr, read_format)

/* The type of perf's own ioctls. */
#define MIRROR_PERF_IOC_MAGIC _IOC_TYPE(PERF_EVENT_IOC_ENABLE)

struct mirror_asked {
	union {
		struct perf_event_attr attr;
		u64 words[PERFMIRROR_MAX_ATTR_SIZE / sizeof(u64)];
	};
	/* The claimed bits of its sample_type that add a word to the sample_id. */
	u64 id_fields;
};

/* Where a claim is in an attr, on a little-endian machine. The mask is 0 for an ioctl. */
struct mirror_attr_bits {
	unsigned int word;
	u64 mask;
};

static inline struct mirror_attr_bits mirror_claim_bits(const struct perfmirror_claim *claim)
{
	static const unsigned int offsets[] = {
		[PERFMIRROR_CLAIM_FLAG] = MIRROR_ATTR_FLAGS_OFFSET,
		[PERFMIRROR_CLAIM_SAMPLE] = offsetof(struct perf_event_attr, sample_type),
		[PERFMIRROR_CLAIM_FORMAT] = offsetof(struct perf_event_attr, read_format),
	};
	struct mirror_attr_bits bits = {};

	if (claim->kind == PERFMIRROR_CLAIM_FIELD) {
		bits.word = claim->number / sizeof(u64);
		bits.mask = GENMASK_ULL(claim->size * BITS_PER_BYTE - 1, 0)
			    << claim->number % sizeof(u64) * BITS_PER_BYTE;
	} else if (claim->kind && claim->kind < ARRAY_SIZE(offsets)) {
		bits.word = offsets[claim->kind] / sizeof(u64);
		bits.mask = BIT_ULL(claim->number);
	}
	return bits;
}

static inline u64 mirror_claim_value(const struct mirror_asked *asked,
				     const struct perfmirror_claim *claim)
{
	const struct mirror_attr_bits bits = mirror_claim_bits(claim);

	return bits.mask ? (READ_ONCE(asked->words[bits.word]) & bits.mask) >> __ffs(bits.mask) : 0;
}

static inline bool mirror_claim_is_in_sample_id(const struct perfmirror_claim *claim)
{
	return claim->kind == PERFMIRROR_CLAIM_SAMPLE && claim->flags == PERFMIRROR_CLAIM_F_BOTH;
}

#endif /* MIRROR_CLAIM_H */
