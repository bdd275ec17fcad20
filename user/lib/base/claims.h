/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The pieces of an attr that prototypes own. This is for a little-endian machine. */
#ifndef LIB_BASE_CLAIMS_H
#define LIB_BASE_CLAIMS_H

#include "base/base.h"

#define SAMPLE_ID_FIELDS                                                               \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

/* The bits of sample_type and the attr's flags that Linux 6.1 does not have. */
#define NEW_SAMPLE_BITS (~0ULL << 25)
#define NEW_ATTR_FLAGS	(~0ULL << 38)

/* An attr with room for any claim. */
union long_attr {
	struct perf_event_attr attr;
	__u64 words[PERFMIRROR_MAX_ATTR_SIZE / sizeof(__u64)];
};

/* The flags that raw types have as their attr_bit, for the dummy event and for the others. */
struct raw_attr_flags {
	__u64 tracking, sampling;
};

static inline void note_attr_bit(struct raw_attr_flags *flags,
				 const struct perfmirror_proto_role *role)
{
	__u64 *word = role->record_type == PERF_RECORD_SAMPLE ? &flags->sampling : &flags->tracking;

	if (role->attr_bit && role->attr_bit < 64)
		*word |= 1ULL << role->attr_bit;
}

/* Where a claim is in an attr. */
struct attr_bits {
	size_t word;
	__u64 mask;
};

/* The mask is 0 for an ioctl, and for a claim that is not valid. */
static inline struct attr_bits claim_bits(const struct perfmirror_claim *claim)
{
	static const size_t words[] = {
		[PERFMIRROR_CLAIM_SAMPLE] = offsetof(struct perf_event_attr, sample_type) / 8,
		[PERFMIRROR_CLAIM_FORMAT] = offsetof(struct perf_event_attr, read_format) / 8,
		[PERFMIRROR_CLAIM_FLAG] = offsetof(struct perf_event_attr, read_format) / 8 + 1,
	};

	if (claim->kind == PERFMIRROR_CLAIM_FIELD && claim->size && claim->size <= 8 &&
	    claim->number < PERFMIRROR_MAX_ATTR_SIZE)
		return (struct attr_bits){ claim->number / 8,
					   ~0ULL >> (64 - 8 * claim->size)
							    << claim->number % 8 * 8 };
	if (claim->kind && claim->kind < ARRAY_SIZE(words) && claim->number < 64)
		return (struct attr_bits){ words[claim->kind], 1ULL << claim->number };
	return (struct attr_bits){};
}

static inline bool is_claim_set(const struct perf_event_attr *attr,
				const struct perfmirror_claim *claim)
{
	const struct attr_bits bits = claim_bits(claim);
	__u64 word = 0;

	if (bits.word * sizeof(word) < attr_size_of(attr))
		memcpy(&word, (const char *)attr + bits.word * sizeof(word),
		       min_size(sizeof(word), attr_size_of(attr) - bits.word * sizeof(word)));
	return word & bits.mask;
}

/*
 * A stream's own attr can have only the fields of a sample_id, so each new bit there is a
 * word of that. In a file it can also have CALLCHAIN. perf's dummy events always have IP.
 */
static inline __u64 own_id_words(const struct perf_event_attr *attr)
{
	const __u64 own_bits = NEW_SAMPLE_BITS | SAMPLE_ID_FIELDS | PERF_SAMPLE_CALLCHAIN;
	const __u64 new_bits = attr->sample_type & NEW_SAMPLE_BITS;

	if (!new_bits || !is_dummy_attr(attr))
		return 0;
	return attr->sample_type & ~own_bits ? 0 : new_bits;
}

#endif /* LIB_BASE_CLAIMS_H */
