/* SPDX-License-Identifier: GPL-2.0-only */
/* What the macros of <linux/perfmirror_probe.h> are made of. Prototypes use none of this. */
#ifndef _LINUX_PERFMIRROR_MACROS_H
#define _LINUX_PERFMIRROR_MACROS_H

/* clang-format off */

/* The number of pairs after the first argument. An odd one shows in the compiler's error. */
#define __PERFMIRROR_PAIRS(...)								\
	__PERFMIRROR_34TH(__VA_ARGS__, 16, _ODD, 15, _ODD, 14, _ODD, 13, _ODD, 12, _ODD, \
			  11, _ODD, 10, _ODD, 9, _ODD, 8, _ODD, 7, _ODD, 6, _ODD, 5, _ODD, \
			  4, _ODD, 3, _ODD, 2, _ODD, 1, _ODD, 0,)
#define __PERFMIRROR_34TH(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14,	\
			  _15, _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, \
			  _28, _29, _30, _31, _32, _33, n, ...) n

/* m(a, b) for each pair of the other arguments. */
#define __PERFMIRROR_MAP(m, ...) \
	__PASTE(__PERFMIRROR_MAP, __PERFMIRROR_PAIRS(m, ##__VA_ARGS__))(m, ##__VA_ARGS__)
#define __PERFMIRROR_MAP_ODD(...) put_a_comma_between_each_type_and_its_name
#define __PERFMIRROR_MAP0(m)
#define __PERFMIRROR_MAP1(m, a, b) m(a, b)
#define __PERFMIRROR_MAP2(m, a, b, ...) m(a, b) __PERFMIRROR_MAP1(m, __VA_ARGS__)
#define __PERFMIRROR_MAP3(m, a, b, ...) m(a, b) __PERFMIRROR_MAP2(m, __VA_ARGS__)
#define __PERFMIRROR_MAP4(m, a, b, ...) m(a, b) __PERFMIRROR_MAP3(m, __VA_ARGS__)
#define __PERFMIRROR_MAP5(m, a, b, ...) m(a, b) __PERFMIRROR_MAP4(m, __VA_ARGS__)
#define __PERFMIRROR_MAP6(m, a, b, ...) m(a, b) __PERFMIRROR_MAP5(m, __VA_ARGS__)
#define __PERFMIRROR_MAP7(m, a, b, ...) m(a, b) __PERFMIRROR_MAP6(m, __VA_ARGS__)
#define __PERFMIRROR_MAP8(m, a, b, ...) m(a, b) __PERFMIRROR_MAP7(m, __VA_ARGS__)
#define __PERFMIRROR_MAP9(m, a, b, ...) m(a, b) __PERFMIRROR_MAP8(m, __VA_ARGS__)
#define __PERFMIRROR_MAP10(m, a, b, ...) m(a, b) __PERFMIRROR_MAP9(m, __VA_ARGS__)
#define __PERFMIRROR_MAP11(m, a, b, ...) m(a, b) __PERFMIRROR_MAP10(m, __VA_ARGS__)
#define __PERFMIRROR_MAP12(m, a, b, ...) m(a, b) __PERFMIRROR_MAP11(m, __VA_ARGS__)
#define __PERFMIRROR_MAP13(m, a, b, ...) m(a, b) __PERFMIRROR_MAP12(m, __VA_ARGS__)
#define __PERFMIRROR_MAP14(m, a, b, ...) m(a, b) __PERFMIRROR_MAP13(m, __VA_ARGS__)
#define __PERFMIRROR_MAP15(m, a, b, ...) m(a, b) __PERFMIRROR_MAP14(m, __VA_ARGS__)
#define __PERFMIRROR_MAP16(m, a, b, ...) m(a, b) __PERFMIRROR_MAP15(m, __VA_ARGS__)

/* The same for an @m that starts with a comma, as a list without the first comma. */
#define __PERFMIRROR_LIST(m, ...)	__PERFMIRROR_REST(~ __PERFMIRROR_MAP(m, ##__VA_ARGS__))
#define __PERFMIRROR_REST(...)		__PERFMIRROR_DROP_FIRST(__VA_ARGS__)
#define __PERFMIRROR_DROP_FIRST(a, ...)	__VA_ARGS__

/* "void" if there is no pair after the first argument, and else nothing. */
#define __PERFMIRROR_VOID(...) \
	__PERFMIRROR_SECOND(__PASTE(__PERFMIRROR_VOID, __PERFMIRROR_PAIRS(__VA_ARGS__)),,)
#define __PERFMIRROR_VOID0			~, void
#define __PERFMIRROR_SECOND(...)		__PERFMIRROR_TAKE_SECOND(__VA_ARGS__)
#define __PERFMIRROR_TAKE_SECOND(a, b, ...)	b

/* Before gcc 14 and clang 15, a string in place of a number gives only a warning. */
#define __PERFMIRROR_STRICT_CONVERSIONS _Pragma("GCC diagnostic error \"-Wint-conversion\"")

/* For each kind of field, the type of its value, and what makes a perfmirror_value of that. */
#define __PERFMIRROR_TYPE_UNSIGNED	u64
#define __PERFMIRROR_TYPE_U32		u32
#define __PERFMIRROR_TYPE_SIGNED	s64
#define __PERFMIRROR_TYPE_ADDRESS	unsigned long
#define __PERFMIRROR_TYPE_STRING	const char *
#define __PERFMIRROR_TYPE_BYTES		struct perfmirror_value
#define __PERFMIRROR_TYPE_STRINGS	struct perfmirror_value
#define __PERFMIRROR_WRAP_UNSIGNED	perfmirror_number
#define __PERFMIRROR_WRAP_U32		perfmirror_number
#define __PERFMIRROR_WRAP_SIGNED	perfmirror_number
#define __PERFMIRROR_WRAP_ADDRESS	perfmirror_number
#define __PERFMIRROR_WRAP_STRING	perfmirror_string
#define __PERFMIRROR_WRAP_BYTES
#define __PERFMIRROR_WRAP_STRINGS
/* This goes after ".kind =". */
#define PERFMIRROR_FIELD_U32		PERFMIRROR_FIELD_UNSIGNED, .packed_size = sizeof(u32)

/* For a field's kind and name. */
#define __PERFMIRROR_FIELD(k, n)		{ .name = #n, .kind = PERFMIRROR_FIELD_##k },
#define __PERFMIRROR_VALUE_PARAMETER(k, n)	, __PERFMIRROR_TYPE_##k field_##n
#define __PERFMIRROR_VALUE(k, n)		__PERFMIRROR_WRAP_##k(field_##n),

/* For an argument's type and name. */
#define __PERFMIRROR_PARAMETER(t, n)	, __typeof__(t) n
#define __PERFMIRROR_NAME(t, n)		, n
#define __PERFMIRROR_TYPE_ONLY(t, n)	, t
#define __PERFMIRROR_EXAMPLE(t, n)	, *(__typeof__(t) *)NULL
#define __PERFMIRROR_MEMBER(t, n)	__typeof__(t) n __aligned(8);
#define __PERFMIRROR_FROM_MEMBER(t, n)	, arguments->n
#define __PERFMIRROR_FITS_REGISTER(t, n) \
	static_assert(sizeof(t) <= sizeof(long), #n " does not fit in a register");

#define __PERFMIRROR_CALL(func, ...) func(__PERFMIRROR_LIST(__PERFMIRROR_EXAMPLE, ##__VA_ARGS__))

#define __PERFMIRROR_PARAMETER_TYPES(...) \
	(__PERFMIRROR_VOID(__VA_ARGS__) __PERFMIRROR_TYPES(__VA_ARGS__))
#define __PERFMIRROR_TYPES(unused, ...) __PERFMIRROR_LIST(__PERFMIRROR_TYPE_ONLY, ##__VA_ARGS__)

/* @text names @func in the error. */
#define __PERFMIRROR_CHECK_FUNCTION(func, text, ...)					\
	static_assert(__same_type(func, __typeof__(__PERFMIRROR_CALL(func, ##__VA_ARGS__)) \
				  __PERFMIRROR_PARAMETER_TYPES(~, ##__VA_ARGS__)),	\
		      "the probe's arguments are not those of " text);

#define __PERFMIRROR_CHECK_REGISTERS(func, ...)						\
	static_assert(__PERFMIRROR_PAIRS(~, ##__VA_ARGS__) <= PERFMIRROR_MAX_ARGUMENTS,	\
		      #func "() has too many arguments for a probe");			\
	__PERFMIRROR_MAP(__PERFMIRROR_FITS_REGISTER, ##__VA_ARGS__)

/* What @func returns, or int for void. */
#define __PERFMIRROR_RESULT(func, ...)							\
	__typeof__(__builtin_choose_expr(						\
		__same_type(__PERFMIRROR_CALL(func, ##__VA_ARGS__), void), 0,		\
		__PERFMIRROR_CALL(func, ##__VA_ARGS__)))

#define __PERFMIRROR_FIELDS(name, ...)							\
	__PERFMIRROR_STRICT_CONVERSIONS							\
	static const struct perfmirror_field name##_fields[] = {			\
		__PERFMIRROR_MAP(__PERFMIRROR_FIELD, ##__VA_ARGS__) {}			\
	};										\
	static inline int name##_emit(struct perfmirror_output *out			\
			__PERFMIRROR_MAP(__PERFMIRROR_VALUE_PARAMETER, ##__VA_ARGS__))	\
	{										\
		const struct perfmirror_value values[] = {				\
			__PERFMIRROR_MAP(__PERFMIRROR_VALUE, ##__VA_ARGS__) {}		\
		};									\
		return perfmirror_write_values(out, values, ARRAY_SIZE(values) - 1);	\
	}

#define __PERFMIRROR_NO_FIELDS(name) static const struct perfmirror_field name##_fields[] = { {} };

/* The rest initializes its &struct perfmirror_raw. */
#define __PERFMIRROR_FORM(name, form, is_raw, ...)					\
	static const struct perfmirror_raw name##_raw __maybe_unused = { __VA_ARGS__ };	\
	enum { name##_is_raw = is_raw, name##_form = PERFMIRROR_FORM_##form }

#define __PERFMIRROR_TYPE(record, ...) \
	__PERFMIRROR_TYPE_AS(record, (enum perfmirror_form)record##_form, __VA_ARGS__)

#define __PERFMIRROR_TYPE_AS(record, its_form, ...)					\
	static const struct perfmirror_type record##_type = {				\
		.name = #record,							\
		.fields = record##_fields,						\
		.nr_fields = ARRAY_SIZE(record##_fields) - 1,				\
		.raw = record##_is_raw ? &record##_raw : NULL,				\
		.callback = record##_callback,						\
		.form = its_form,							\
		.owner = THIS_MODULE,							\
		__VA_ARGS__								\
	}

/* Each member starts a word, so on a little-endian machine this also fits a list of registers. */
#define __PERFMIRROR_ARGUMENTS(name, result_type, ...)					\
	struct name##_arguments {							\
		result_type __result;							\
		__PERFMIRROR_MAP(__PERFMIRROR_MEMBER, ##__VA_ARGS__)			\
	}

/*
 * A debugger finds a body's parameters in its caller, which keeps them with barrier_data().
 * That works only for a real call, whose parameters the compiler has left as they are.
 */
#define __PERFMIRROR_BODY(name, ...)							\
	static noinline __used void name##_body(struct perfmirror_output *out		\
				__PERFMIRROR_MAP(__PERFMIRROR_PARAMETER, ##__VA_ARGS__))

#define __PERFMIRROR_SITE_BODY(name, ...) \
	__PERFMIRROR_BODY(name, const struct perfmirror_subject *, subject, ##__VA_ARGS__)

#define __PERFMIRROR_SITE_CALLBACK(name)						\
	__PERFMIRROR_SITE_BODY(name);							\
	static void name##_callback(struct perfmirror_output *out, const void *subject)	\
	{										\
		name##_body(out, subject);						\
		barrier_data(out);							\
		barrier_data(subject);							\
	}

#define __PERFMIRROR_CALLBACK(name, ...)						\
	__PERFMIRROR_ARGUMENTS(name, long, ##__VA_ARGS__);				\
	__PERFMIRROR_BODY(name, ##__VA_ARGS__);						\
	static void name##_callback(struct perfmirror_output *out, const void *data)	\
	{										\
		const struct name##_arguments *arguments __maybe_unused = data;		\
		name##_body(out __PERFMIRROR_MAP(__PERFMIRROR_FROM_MEMBER, ##__VA_ARGS__)); \
		barrier_data(out);							\
	}

#define __PERFMIRROR_RETURN_BODY(name, ...) \
	__PERFMIRROR_BODY(name, name##_result, ret, ##__VA_ARGS__)

#define __PERFMIRROR_RETURN_CALLBACK(name, ...)						\
	__PERFMIRROR_ARGUMENTS(name, name##_result, ##__VA_ARGS__);			\
	__PERFMIRROR_RETURN_BODY(name, ##__VA_ARGS__);					\
	static void name##_callback(struct perfmirror_output *out, const void *data)	\
	{										\
		const struct name##_arguments *arguments = data;			\
		name##_body(out, arguments->__result					\
			    __PERFMIRROR_MAP(__PERFMIRROR_FROM_MEMBER, ##__VA_ARGS__));	\
		barrier_data(out);							\
	}

/* @check is called with the probe, and must not compile if that has the wrong type. */
#define __PERFMIRROR_TRACEPOINT(name, point, check, about, ...)				\
	__PERFMIRROR_CALLBACK(name, ##__VA_ARGS__)					\
	static void name##_probe(void *__prototype					\
			__PERFMIRROR_MAP(__PERFMIRROR_PARAMETER, ##__VA_ARGS__))	\
	{										\
		const struct name##_arguments __arguments = {				\
			0 __PERFMIRROR_MAP(__PERFMIRROR_NAME, ##__VA_ARGS__)		\
		};									\
		check(name##_probe);							\
		perfmirror_call_for(__prototype, about, &__arguments);			\
	}										\
	__PERFMIRROR_TYPE(name, .tracepoint = #point, .probe = name##_probe);		\
	__PERFMIRROR_BODY(name, ##__VA_ARGS__)

#define __PERFMIRROR_ENTRY(name, func, ...)						\
	__PERFMIRROR_CHECK_REGISTERS(func, ##__VA_ARGS__)				\
	__PERFMIRROR_CALLBACK(name, ##__VA_ARGS__)					\
	__PERFMIRROR_TYPE(name, .function = #func);					\
	__PERFMIRROR_BODY(name, ##__VA_ARGS__)

/* @declared is a function with the type of @func. */
#define __PERFMIRROR_RETURN(name, func, declared, ...)					\
	__PERFMIRROR_CHECK_REGISTERS(func, ##__VA_ARGS__)				\
	typedef __PERFMIRROR_RESULT(declared, ##__VA_ARGS__) name##_result;		\
	__PERFMIRROR_FITS_REGISTER(name##_result, ret)					\
	__PERFMIRROR_RETURN_CALLBACK(name, ##__VA_ARGS__)				\
	__PERFMIRROR_TYPE(name, .function = #func, .on_return = true);			\
	__PERFMIRROR_RETURN_BODY(name, ##__VA_ARGS__)

/* clang-format on */

#endif /* _LINUX_PERFMIRROR_MACROS_H */
