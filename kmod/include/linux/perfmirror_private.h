/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Probes on what no header of the kernel declares. The build looks each name up in the
 * kernel's BTF, so write it out in the macro's call. Without BTF, or for a name in a
 * module, the compiler warns that nothing is checked.
 */
#ifndef _LINUX_PERFMIRROR_PRIVATE_H
#define _LINUX_PERFMIRROR_PRIVATE_H

#include <linux/perfmirror_probe.h>
#include <linux/stringify.h>

/* Defined if the kernel's whole source is there, so that <../fs/mount.h> and the like work. */
#ifdef __has_include
#if __has_include(<../fs/internal.h>)
#define PERFMIRROR_HAS_SOURCE
#endif
#endif

/* clang-format off */

/* Like PERFMIRROR_ENTRY(). A probe that needs no argument may leave them all out. */
#define PERFMIRROR_PRIVATE_ENTRY(name, func, ...)					\
	__PERFMIRROR_IF_ANY(__PERFMIRROR_BY_BTF, ##__VA_ARGS__)				\
		(__PERFMIRROR_VERIFY_ENTRY, name, func, ##__VA_ARGS__)			\
	__PERFMIRROR_ENTRY(name, func, ##__VA_ARGS__)

/* Like PERFMIRROR_RETURN(), with the type that @func returns before its arguments. */
#define PERFMIRROR_PRIVATE_RETURN(name, func, result_type, ...)				\
	__typeof__(result_type) name##_declared __PERFMIRROR_PARAMETER_TYPES(~, ##__VA_ARGS__); \
	__PERFMIRROR_BY_BTF(__PERFMIRROR_VERIFY_DECLARED, name, func)			\
	__PERFMIRROR_RETURN(name, func, name##_declared, ##__VA_ARGS__)

/* Like PERFMIRROR_TRACEPOINT(). Here too all arguments may be left out, unless there is CFI. */
#define PERFMIRROR_PRIVATE_TRACEPOINT(name, point, ...)					\
	static_assert(__PERFMIRROR_PAIRS(~, ##__VA_ARGS__) ||				\
		      !(IS_ENABLED(CONFIG_CFI_CLANG) || IS_ENABLED(CONFIG_CFI)),	\
		      "with CFI, a probe needs the arguments of " #point);		\
	int name##_declared(void *data __PERFMIRROR_MAP(__PERFMIRROR_TYPE_ONLY, ##__VA_ARGS__)); \
	__PERFMIRROR_IF_ANY(__PERFMIRROR_BY_BTF, ##__VA_ARGS__)				\
		(__PERFMIRROR_VERIFY_DECLARED, name, __traceiter_##point)		\
	__PERFMIRROR_TRACEPOINT(name, point, (void), current, ##__VA_ARGS__)

/* Defines the constant @tag_@member_offset: the member's in struct @tag, or -1 without BTF. */
#define PERFMIRROR_PRIVATE_MEMBER(tag, member)						\
	__PASTE(__PERFMIRROR_OFFSET, __is_defined(__PERFMIRROR_HAS_BTF_##tag##__##member))	\
		(tag, member)

/* The rest is what those are made of. */

/* @m if there are pairs after it, and else a macro that gives nothing. */
#define __PERFMIRROR_IF_ANY(m, ...) \
	__PERFMIRROR_SECOND(__PASTE(__PERFMIRROR_NONE, __PERFMIRROR_PAIRS(m, ##__VA_ARGS__)), m,)
#define __PERFMIRROR_NONE0	~, __PERFMIRROR_NOTHING
#define __PERFMIRROR_NOTHING(...)

/* Unlike a real warning, this does not stop a kernel's build that has CONFIG_WERROR. */
#define __PERFMIRROR_WARN(text) _Pragma(__stringify(message("warning: " text)))

/* sparse would miss __user in what BTF says. */
#ifdef __CHECKER__
#define __PERFMIRROR_BY_BTF(...)
#else
#define __PERFMIRROR_BY_BTF(verify, name, func, ...)					\
	__PASTE(__PERFMIRROR_BY_BTF, __is_defined(__PERFMIRROR_HAS_BTF_##func))		\
		(verify, name, func, ##__VA_ARGS__)
#endif
#define __PERFMIRROR_BY_BTF0(verify, name, func, ...)					\
	__PERFMIRROR_WARN("no BTF has " #func "(), so nothing checks the arguments of its probe")
#define __PERFMIRROR_BY_BTF1(verify, name, func, ...)					\
	__PERFMIRROR_BTF_##func(name##_in_btf);						\
	verify(name, __PERFMIRROR_BTF_TEXT_##func, ##__VA_ARGS__)

#define __PERFMIRROR_VERIFY_ENTRY(name, text, ...)					\
	__PERFMIRROR_CHECK_FUNCTION(name##_in_btf, text, ##__VA_ARGS__)
#define __PERFMIRROR_VERIFY_DECLARED(name, text)					\
	static_assert(__same_type(name##_in_btf, name##_declared),			\
		      "the probe's types are not those of " text);

#define __PERFMIRROR_OFFSET0(tag, member)						\
	__PERFMIRROR_WARN("no BTF has the member " #member " of struct " #tag)		\
	enum { tag##_##member##_offset = -1 }
#define __PERFMIRROR_OFFSET1(tag, member)						\
	enum { tag##_##member##_offset = __PERFMIRROR_BTF_##tag##__##member }

/* clang-format on */

#endif /* _LINUX_PERFMIRROR_PRIVATE_H */
