/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The build ids of one perf.data file. perf looks them up by name, so each name has one id. */
#ifndef LIB_BUILD_ID_TABLE_H
#define LIB_BUILD_ID_TABLE_H

#include "file/write/sink.h"
#include "symbols/build_id.h"

struct named_file {
	/* These two are the key in a search tree. A machine is -1, or a KVM guest's pid. */
	const char *name;
	__s32 machine;
	__u16 cpumode;
	/* Its size is 0 if the file has none. The name is taken all the same. */
	struct perfmirror_build_id id;
	/* These two belong to struct file_names. */
	bool has_version;
	unsigned int nr_spellings;
	struct named_file *next;
};

/* All zeros is an empty table. */
struct build_id_table {
	void *by_name;
	struct named_file *first, *last;
	/* The last entry that perfmirror__ids_announce() has written, or that needs no record. */
	const struct named_file *announced;
};

struct named_file *perfmirror__ids_find(const struct build_id_table *table, const char *name);
/* Adds the name unless it is taken. Returns its entry, or NULL if memory runs out. */
struct named_file *perfmirror__ids_claim(struct build_id_table *table, const char *name,
					 const struct perfmirror_build_id *id, bool in_kernel);
/* Claims the names of the BUILD_ID records in @size bytes, such as a file's feature. */
int perfmirror__ids_read(struct build_id_table *table, const void *records, size_t size);
/* Appends a record for each new entry. These serve in a pipe too, and after a kill. */
int perfmirror__ids_announce(struct build_id_table *table, struct sink *sink);
/* Writes the whole table as a feature. Nothing can be appended afterwards. */
int perfmirror__ids_finish(const struct build_id_table *table, struct sink *sink);
void perfmirror__ids_free(struct build_id_table *table);

#endif /* LIB_BUILD_ID_TABLE_H */
