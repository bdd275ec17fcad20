// SPDX-License-Identifier: GPL-2.0-only
#include "record/splice.h"

struct mirror_insert *mirror_insert_add(struct mirror_inserts *inserts, struct mirror_insert new)
{
	inserts->size += new.size;
	inserts->list[inserts->nr] = new;
	return &inserts->list[inserts->nr++];
}

static u32 rank_of(const struct mirror_insert *insert)
{
	return (u32)insert->position << 16 | insert->order;
}

/* Of those that have no bit in @done. */
static unsigned int find_last(const struct mirror_inserts *inserts, unsigned long done)
{
	unsigned int i, last = ffz(done);

	for (i = last + 1; i < inserts->nr; i++) {
		if (!(done & BIT(i)) && rank_of(&inserts->list[i]) > rank_of(&inserts->list[last]))
			last = i;
	}
	return last;
}

/* @body has @size bytes, and room for the inserts behind them. Their offsets are set. */
void mirror_splice(void *body, unsigned int size, struct mirror_inserts *inserts)
{
	unsigned int shift = inserts->size, end = size, i;
	struct mirror_insert *insert;
	unsigned long done;

	for (done = 0; done != BIT(inserts->nr) - 1; done |= BIT(i)) {
		i = find_last(inserts, done);
		insert = &inserts->list[i];
		memmove(body + insert->offset + shift, body + insert->offset, end - insert->offset);
		end = insert->offset;
		shift -= insert->size;
		insert->offset += shift;
		if (insert->data)
			memcpy(body + insert->offset, insert->data, insert->size);
		else
			memset(body + insert->offset, 0, insert->size);
	}
}
