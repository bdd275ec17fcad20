/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/*
 * What every part of the library uses: errors, options and small helpers.
 *
 * A function that several files of the library share starts with perfmirror__.
 * The shared library hides it, but the static one cannot, so its name must not
 * clash with a name in the user's program.
 */
#ifndef LIB_BASE_H
#define LIB_BASE_H

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <perfmirror/perfmirror.h>

/* The selftests' harness has one too. */
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#endif

#define offsetofend(type, member) (offsetof(type, member) + sizeof(__typeof__(((type *)0)->member)))
#define unlikely(condition)	  __builtin_expect(!!(condition), 0)

#define NSEC_PER_SEC 1000000000ULL

/* A record's size is a u16. The perf tool's records can be larger than the kernel's. */
#define RECORD_SIZE_LIMIT 65536

/* The kernel's greatest NR_CPUS. */
#define MAX_NR_CPUS 8192

/* A UUID of 36 characters, padded with zeros to a multiple of 8. */
#define BOOT_ID_SIZE 40

/* The largest description of a prototype: its name and all its fields. */
#define MAX_DESCRIPTION_SIZE                    \
	(sizeof(struct perfmirror_proto_type) + \
	 PERFMIRROR_MAX_FIELDS * sizeof(struct perfmirror_proto_field))

void perfmirror__set_error(int err, bool add_strerror, const char *format, ...)
	__attribute__((format(printf, 3, 4), cold));

static inline int negative_errno(int err)
{
	return err > 0 ? -err : -EIO;
}

/*
 * Both set the message for perfmirror_last_error(), leave errno alone, and evaluate to
 * -@err. The second adds strerror(@err) to the message.
 */
#define fail_with(err, ...) (perfmirror__set_error(err, false, __VA_ARGS__), negative_errno(err))
#define fail_with_errno(err, ...) \
	(perfmirror__set_error(err, true, __VA_ARGS__), negative_errno(err))
#define fail_no_memory() fail_with(ENOMEM, "out of memory")

int perfmirror__copy_sized(void *copy, size_t copy_size, const void *given, size_t first_size,
			   const char *name);

/*
 * Copies a caller's struct @tag, which starts with its size. The caller may be older
 * or newer than the library. @last is the last member that it had when first released.
 */
#define copy_opts(copy, given, tag, last) \
	perfmirror__copy_sized(copy, sizeof(struct tag), given, offsetofend(struct tag, last), #tag)

int perfmirror__copy_stream_opts(struct perfmirror_stream_opts *copy,
				 const struct perfmirror_stream_opts *given);
void perfmirror__read_boot_id(char boot_id[BOOT_ID_SIZE]);
__u64 perfmirror__now(int clock);
__s64 perfmirror__clock_shift(int clockid, __s64 time_offset);
struct perfmirror_wall_clock perfmirror__read_clocks(int clockid, __s64 time_offset);
bool perfmirror__is_zero(const void *data, size_t size);
int perfmirror__write_all(int fd, const void *data, size_t size);
int perfmirror__each_line(const char *path, int (*take)(void *context, char *line), void *context);

static inline size_t min_size(size_t a, size_t b)
{
	return a < b ? a : b;
}

static inline __u64 min_u64(__u64 a, __u64 b)
{
	return a < b ? a : b;
}

static inline __u64 max_u64(__u64 a, __u64 b)
{
	return a > b ? a : b;
}

static inline size_t align8(size_t size)
{
	return (size + 7) & ~(size_t)7;
}

/* Makes room for @count + 1 elements. Returns the array, or NULL if out of memory. */
static inline void *grow_array(void *array, size_t count, size_t *room, size_t element_size)
{
	if (count < *room)
		return array;
	array = reallocarray(array, 2 * count + 1, element_size);
	if (array)
		*room = 2 * count + 1;
	return array;
}

static inline bool reserve_elements(void **array, size_t count, size_t *room, size_t element_size)
{
	void *grown = grow_array(*array, count, room, element_size);

	if (grown)
		*array = grown;
	return grown;
}

/* Makes room in @array for @count + 1 elements. Is false if out of memory. */
#define array_reserve(array, count, room) \
	reserve_elements((void **)&(array), count, room, sizeof(__typeof__(*(array))))

/* An attr that does not give its size is of the first version. */
static inline size_t attr_size_of(const struct perf_event_attr *attr)
{
	return attr->size ? attr->size : PERF_ATTR_SIZE_VER0;
}

static inline bool is_dummy_attr(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

/* The kernel counts it without a PMU. */
static inline bool is_software(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE || attr->type == PERF_TYPE_TRACEPOINT ||
	       attr->type == PERF_TYPE_BREAKPOINT;
}

/* An attr's bit-fields, as the word that follows its read_format. */
static inline __u64 *attr_flags_of(struct perf_event_attr *attr)
{
	return (__u64 *)((char *)attr + offsetofend(struct perf_event_attr, read_format));
}

/* Whether the type may leave out or alter records that tell what a task has done. */
static inline bool changes_side_band(const struct perfmirror_proto_role *role)
{
	return role->flags & PERFMIRROR_ROLE_REPLACES ||
	       (role->flags & PERFMIRROR_ROLE_EDITS && role->record_type != PERF_RECORD_SAMPLE);
}

/* Then only the module may write such a record, and nobody may add to it. */
static inline bool has_prototypes_layout(const struct perfmirror_record *record)
{
	return record->raw_prototype || record->nr_in_body;
}

#define compare_numbers(a, b) (((a) > (b)) - ((a) < (b)))

/* How many elements are at most @key, in a sorted array whose elements start with a __u64. */
static inline size_t count_up_to(const void *array, size_t count, size_t element_size, __u64 key)
{
	size_t low = 0;

	while (low < count) {
		const size_t middle = low + (count - low) / 2;

		if (*(const __u64 *)((const char *)array + middle * element_size) <= key)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/* For qsort() and tsearch(), where an entry starts with such a number. */
static inline int compare_u32(const void *a, const void *b)
{
	const __u32 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

static inline int compare_u64(const void *a, const void *b)
{
	const __u64 *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* For tdestroy(), where the tree does not own its entries. */
static inline void keep_entry(void *entry)
{
	(void)entry;
}

#endif /* LIB_BASE_H */
