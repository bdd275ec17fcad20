/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Macros that define a prototype, and let the compiler check it. A prototype is one
 * PERFMIRROR_RECORD() or PERFMIRROR_RAW(), and then one probe with the same @name:
 *
 *	PERFMIRROR_RECORD(rename, STRING, from, STRING, to);
 *
 *	PERFMIRROR_TRACEPOINT(rename, task_rename, struct task_struct *, task, const char *, comm)
 *	{
 *		rename_emit(out, task->comm, comm);
 *	}
 *	module_perfmirror_type(rename_type);
 *
 * The probe defines the &struct perfmirror_type @name_type. Its body runs with
 * preemption off, once for each stream that wants the record, and "out" is that
 * stream. As in SYSCALL_DEFINE(), a comma stands between a type and its name.
 */
#ifndef _LINUX_PERFMIRROR_PROBE_H
#define _LINUX_PERFMIRROR_PROBE_H

#include <linux/build_bug.h>
#include <linux/perfmirror_macros.h>
#include <linux/perfmirror_prototype.h>
#include <linux/sched.h>

/* clang-format off */

/*
 * A record with up to 16 fields, each a kind and a name. This defines @name_emit(), which
 * takes "out" and then a value for each: a u64 for UNSIGNED, an s64 for SIGNED, an unsigned
 * long for ADDRESS, a C string for STRING, and perfmirror_bytes() for BYTES and STRINGS.
 * U32 is UNSIGNED, but takes only 4 bytes in a record that is laid out as perf would.
 */
#define PERFMIRROR_RECORD(name, ...)							\
	__PERFMIRROR_FIELDS(name, ##__VA_ARGS__)					\
	__PERFMIRROR_FORM(name, RECORD, false)

/* A raw record, for perfmirror_write_raw(). The rest initializes a &struct perfmirror_raw. */
#define PERFMIRROR_RAW(name, ...)							\
	__PERFMIRROR_NO_FIELDS(name)							\
	__PERFMIRROR_FORM(name, RECORD, true, __VA_ARGS__)

/*
 * A probe at a tracepoint, with the arguments of its TP_PROTO. Include its header, or see
 * <linux/perfmirror_private.h>.
 */
#define PERFMIRROR_TRACEPOINT(name, point, ...)						\
	PERFMIRROR_TRACEPOINT_FOR(name, point, current, ##__VA_ARGS__)

/* The same for the streams that watch @task, which is one of those arguments. */
#define PERFMIRROR_TRACEPOINT_FOR(name, point, task, ...)				\
	__PERFMIRROR_TRACEPOINT(name, point, check_trace_callback_type_##point, task, ##__VA_ARGS__)

/* A probe at the entry of a function, with all its arguments. The same goes for its header. */
#define PERFMIRROR_ENTRY(name, func, ...)						\
	__PERFMIRROR_CHECK_FUNCTION(func, #func "()", ##__VA_ARGS__)			\
	__PERFMIRROR_ENTRY(name, func, ##__VA_ARGS__)

/* The same at its return. "ret" is the result, and the arguments are as they were passed. */
#define PERFMIRROR_RETURN(name, func, ...)						\
	__PERFMIRROR_CHECK_FUNCTION(func, #func "()", ##__VA_ARGS__)			\
	__PERFMIRROR_RETURN(name, func, func, ##__VA_ARGS__)

/*
 * A probe at an &enum perfmirror_site, such as MMAP2, for live records and snapshots.
 * "subject" is a &struct perfmirror_subject. The fields of a PERFMIRROR_RECORD() are
 * added to perf's record there. A raw record comes before it, or in its place.
 */
#define PERFMIRROR_AT(name, place)							\
	__PERFMIRROR_SITE_CALLBACK(name)						\
	__PERFMIRROR_TYPE(name, .site = PERFMIRROR_SITE_##place);			\
	__PERFMIRROR_SITE_BODY(name)

/* Like module_perfmirror_type(), for several types, each given by its address. */
#define module_perfmirror_types(...)							\
	static const struct perfmirror_type *const __perfmirror_types[] = { __VA_ARGS__ }; \
	static struct perfmirror_prototype *__perfmirror_list[ARRAY_SIZE(__perfmirror_types)]; \
	module_driver(__perfmirror_types, __perfmirror_register_all,			\
		      __perfmirror_unregister_all, __perfmirror_list,			\
		      ARRAY_SIZE(__perfmirror_types))

/* clang-format on */

static inline void __perfmirror_unregister_all(const struct perfmirror_type *const (*types)[],
					       struct perfmirror_prototype **list, size_t count)
{
	while (count--)
		perfmirror_unregister(list[count]);
}

static inline int __perfmirror_register_all(const struct perfmirror_type *const (*types)[],
					    struct perfmirror_prototype **list, size_t count)
{
	size_t i;
	int err = 0;

	for (i = 0; i < count && !err; i++)
		err = __perfmirror_register((*types)[i], &list[i]);
	if (err)
		__perfmirror_unregister_all(types, list, i);
	return err;
}

#endif /* _LINUX_PERFMIRROR_PROBE_H */
