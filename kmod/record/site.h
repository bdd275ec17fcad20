/* SPDX-License-Identifier: GPL-2.0-only */
/* The places where prototypes can edit one of perf's records, add to it, or replace it. */
#ifndef MIRROR_SITE_H
#define MIRROR_SITE_H

#include "record/callback.h"
#include "record/writer.h"

/* A record that an encoder is about to write. */
struct mirror_site_record {
	enum perfmirror_site site;
	u32 type;
	/* But for a sample, its body is so many bytes of the draft's union, and then the name. */
	struct perfmirror_draft draft;
	unsigned int fixed_size;
	unsigned int name_size;
	/* If its task is NULL, the task is gone, and no callback can be called. */
	struct perfmirror_subject subject;
	/* The event of a sample. */
	const struct mirror_event_settings *sampled;
	/* The module's own items for the companion. A mapping can have the most. */
	unsigned int items_size;
	u64 items[(4 * sizeof(struct perfmirror_item) + sizeof(struct perfmirror_file_id) +
		   sizeof(struct perfmirror_build_id) + sizeof(struct perfmirror_container) +
		   sizeof(struct perfmirror_root)) /
		  sizeof(u64)];
};

/* If not, an encoder needs mirror_site_write() only for items of its own. */
static inline bool mirror_has_prototypes(const struct mirror_stream *stream)
{
	return unlikely(mirror_subscribed(stream->subscriptions));
}

void mirror_site_put_item(struct mirror_site_record *record, u32 type, const void *data,
			  unsigned int size);
bool mirror_site_write(struct mirror_writer *writer, struct mirror_site_record *record);
void mirror_site_sched_in(const struct mirror_watch *watch, struct task_struct *task);

/* The steps of mirror_site_write(), for samples. */
void mirror_site_begin(struct mirror_additions *additions, struct mirror_writer *writer,
		       struct mirror_site_record *record, const struct perfmirror_output *caller);
unsigned int mirror_site_overhead(const struct mirror_additions *additions,
				  const struct mirror_site_record *record);
void *mirror_site_reserve(const struct mirror_additions *additions,
			  const struct mirror_site_record *record, int body_size);
void mirror_site_end(const struct mirror_additions *additions);

#endif /* MIRROR_SITE_H */
