/* SPDX-License-Identifier: GPL-2.0-only */
/* Puts prototypes' fields into a record that an encoder has written. */
#ifndef MIRROR_SPLICE_H
#define MIRROR_SPLICE_H

#include <linux/perfmirror_prototype.h>

/* The position after all of perf's own fields. */
#define MIRROR_AT_END U16_MAX

struct mirror_insert {
	/* NULL for zeros. */
	const void *data;
	u32 size;
	/* As in &struct mirror_prototype_slot. */
	u16 position;
	/* Among those at one position, the lowest comes first. */
	u16 order;
	/* Into the body: at first without the inserts, and after mirror_splice() with them. */
	u16 offset;
};

/* A sample can have its site's types, the words of its sample_id and values, and a call chain. */
struct mirror_inserts {
	struct mirror_insert list[2 * PERFMIRROR_MAX_SITE_TYPES + 2];
	unsigned int nr;
	unsigned int size;
};

struct mirror_insert *mirror_insert_add(struct mirror_inserts *inserts, struct mirror_insert new);
void mirror_splice(void *body, unsigned int size, struct mirror_inserts *inserts);

static inline void mirror_insert_replace(struct mirror_inserts *inserts, const void *data,
					 unsigned int size)
{
	struct mirror_insert *last = &inserts->list[inserts->nr - 1];

	inserts->size += size - last->size;
	last->data = data;
	last->size = size;
}

/* Never 0, which is for perf's own fields. */
static inline u16 mirror_claim_order(const struct perfmirror_claim *claim)
{
	return claim->kind * PERFMIRROR_MAX_ATTR_SIZE + claim->number;
}

#endif /* MIRROR_SPLICE_H */
