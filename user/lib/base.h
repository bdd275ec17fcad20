/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What every part of the library uses. Internal names start with pmi_. */
#ifndef PMI_BASE_H
#define PMI_BASE_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <perfmirror/perfmirror.h>

#define ARRAY_SIZE(array)	  (sizeof(array) / sizeof((array)[0]))
#define offsetofend(type, member) (offsetof(type, member) + sizeof(__typeof__(((type *)0)->member)))
#define unlikely(condition)	  __builtin_expect(!!(condition), 0)

#define NSEC_PER_SEC 1000000000ULL

/* A record's size is a u16. Only perf's own records go beyond the kernel's limit. */
#define RECORD_SIZE_LIMIT 65536

/* 36 characters, and zeros. */
#define BOOT_ID_SIZE 40

#define MAX_DESCRIPTION_SIZE                    \
	(sizeof(struct perfmirror_proto_type) + \
	 PERFMIRROR_MAX_FIELDS * sizeof(struct perfmirror_proto_field))

void pmi_set_error(int err, bool explain, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

static inline int pmi_negative(int err)
{
	return err > 0 ? -err : -EIO;
}

/* Both set the message, keep errno, and give -@err. The second appends strerror(@err). */
#define pmi_fail(err, ...)	 (pmi_set_error(err, false, __VA_ARGS__), pmi_negative(err))
#define pmi_fail_errno(err, ...) (pmi_set_error(err, true, __VA_ARGS__), pmi_negative(err))
#define pmi_no_memory()		 pmi_fail(ENOMEM, "out of memory")

int pmi_copy_sized(void *ours, size_t our_size, const void *theirs, size_t first_size,
		   const char *name);

/* Copies a caller's size-prefixed structure, whose first release ended with @last. */
#define pmi_copy_opts(ours, theirs, tag, last) \
	pmi_copy_sized(ours, sizeof(struct tag), theirs, offsetofend(struct tag, last), #tag)

int pmi_copy_stream_opts(struct perfmirror_stream_opts *ours,
			 const struct perfmirror_stream_opts *theirs);
void pmi_read_boot_id(char boot_id[BOOT_ID_SIZE]);
struct perfmirror_wall_clock pmi_read_clocks(int clockid, __s64 time_offset);
bool pmi_is_zero(const void *data, size_t size);
int pmi_write_all(int fd, const void *data, size_t size);

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline size_t align8(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* An attr that does not give its size is of the first version. */
static inline size_t pmi_attr_size(const struct perf_event_attr *attr)
{
	return attr->size ? attr->size : PERF_ATTR_SIZE_VER0;
}

#endif /* PMI_BASE_H */
