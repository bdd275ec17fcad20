/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lets a module of your own add a record type to perfmirror's streams.
 * docs/prototypes.md is the tutorial. The macros of <linux/perfmirror_probe.h>
 * fill these structures, and check types. If you fill one yourself, use
 * designated initializers: it may gain fields.
 */
#ifndef _LINUX_PERFMIRROR_PROTOTYPE_H
#define _LINUX_PERFMIRROR_PROTOTYPE_H

#include <linux/device.h>
#include <linux/err.h>
#include <linux/module.h>
#include <linux/perfmirror.h>
#include <linux/string.h>

struct inode;
struct path;
struct perf_event;
struct perfmirror_draft;
struct perfmirror_output;
struct perfmirror_prototype;
struct pt_regs;
struct task_struct;
struct vm_area_struct;

/* Of a function's arguments, a callback can get so many. */
#define PERFMIRROR_MAX_ARGUMENTS 6
/* One stream can have so many types at one site, which share so many bytes at each record. */
#define PERFMIRROR_MAX_SITE_TYPES 4
#define PERFMIRROR_MAX_SITE_SIZE  8192
/* What perfmirror_scratch() can give in one call of a callback. */
#define PERFMIRROR_MAX_SCRATCH 12288

/**
 * enum perfmirror_site - a place in perfmirror itself to which a type can attach
 * @PERFMIRROR_SITE_NONE: none
 * @PERFMIRROR_SITE_MMAP: where a stream writes an MMAP or an MMAP2
 * @PERFMIRROR_SITE_MMAP2: the same
 * @PERFMIRROR_SITE_COMM: a COMM
 * @PERFMIRROR_SITE_FORK: a FORK
 * @PERFMIRROR_SITE_EXIT: an EXIT
 * @PERFMIRROR_SITE_SWITCH: a SWITCH or a SWITCH_CPU_WIDE
 * @PERFMIRROR_SITE_SAMPLE: a SAMPLE
 * @PERFMIRROR_SITE_SCHED_IN: for raw types: where perf would schedule its event in,
 *	as a watched task starts to run. The current task is still the previous one. An ioctl
 *	can repeat it for the tasks that are running. Like the next, it also suits a probe.
 * @PERFMIRROR_SITE_USER_RETURN: on the way back to user mode, after perfmirror_defer()
 * @PERFMIRROR_SITE_SAMPLE_ID: for an insertion of one word in every record
 * @PERFMIRROR_SITE_READ_FORMAT: for an insertion of one word in each counter's values
 * @PERFMIRROR_SITE_IOCTL: for a probe that serves the ioctl &perfmirror_type.when
 */
enum perfmirror_site {
	PERFMIRROR_SITE_NONE,
	PERFMIRROR_SITE_MMAP,
	PERFMIRROR_SITE_MMAP2 = PERFMIRROR_SITE_MMAP,
	PERFMIRROR_SITE_COMM,
	PERFMIRROR_SITE_FORK,
	PERFMIRROR_SITE_EXIT,
	PERFMIRROR_SITE_SWITCH,
	PERFMIRROR_SITE_SAMPLE,
	PERFMIRROR_SITE_SCHED_IN,
	PERFMIRROR_SITE_USER_RETURN,
	PERFMIRROR_SITE_SAMPLE_ID,
	PERFMIRROR_SITE_READ_FORMAT,
	PERFMIRROR_SITE_IOCTL,
};

/**
 * struct perfmirror_subject - what a record is about; NULL where it does not apply
 * @task: the task; for a FORK, the child. In a snapshot it is not the current one.
 * @other: for a live FORK the parent, and for a SWITCH the task on the other side
 * @vma: the mapping, with its mmap lock held
 * @end: where the record says that it ends. Only as exec moves its stack is that not vm_end.
 * @name: the mapping's name, as MMAP has it
 * @inode: the one by which perf knows the file. On overlayfs, kernels differ in that.
 * @regs: the registers of a SAMPLE
 * @misc: from the record's header; PERFMIRROR_MISC_SYNTHETIC marks a snapshot
 * @event: perf's counter that has overflowed, or whose values are read; NULL in a sample
 *	that a prototype takes, and for the members of a stream's group
 * @attr: that of a SAMPLE's event, as the program gave it
 * @cookie: at USER_RETURN, what perfmirror_defer() has returned
 * @record: for an edit, the record
 */
struct perfmirror_subject {
	struct task_struct *task;
	struct task_struct *other;
	struct vm_area_struct *vma;
	unsigned long end;
	const char *name;
	const struct inode *inode;
	struct pt_regs *regs;
	u16 misc;
	struct perf_event *event;
	const struct perf_event_attr *attr;
	u64 cookie;
	struct perfmirror_draft *record;
};

/**
 * struct perfmirror_raw - makes a type write what a patched kernel would
 * @number: its PERF_RECORD_* number, from 1 to 63, but not LOST
 * @attr_bit: the flag of the attr that would ask for it, counted from "disabled",
 *	so that "mmap2" is 23; or 0 for none
 * @replace: streams leave out their own records of @number. It must be set for a
 *	number that they write. If that record has a site, the type must be there.
 * @when: NULL, or the claim that asks for the record
 *
 * A raw SAMPLE is at the site SAMPLE. perfmirror writes its header and the fields of
 * the sample_type, and the type's bytes follow where a new field would.
 */
struct perfmirror_raw {
	unsigned int number;
	unsigned int attr_bit;
	bool replace;
	const struct perfmirror_claim *when;
};

/**
 * struct perfmirror_field - one field of a record
 * @name: a letter or underscore, then those or digits; at most 31 in all
 * @kind: how readers show it
 * @packed_size: as in &struct perfmirror_proto_field
 */
struct perfmirror_field {
	const char *name;
	enum perfmirror_field_kind kind;
	unsigned int packed_size;
};

/**
 * enum perfmirror_form - what a type does
 * @PERFMIRROR_FORM_RECORD: it writes a record, or at a site extends one
 * @PERFMIRROR_FORM_INSERT: it puts its fields into the site's record itself
 * @PERFMIRROR_FORM_PROBE: it has no record, and keeps state or takes samples
 * @PERFMIRROR_FORM_EDIT: it changes or drops the site's record
 */
enum perfmirror_form {
	PERFMIRROR_FORM_RECORD,
	PERFMIRROR_FORM_INSERT,
	PERFMIRROR_FORM_PROBE,
	PERFMIRROR_FORM_EDIT,
};

/**
 * struct perfmirror_type - a record type
 * @name: what "perfmirror record --proto" takes; spelt as a field's name is
 * @fields: its fields, with distinct names
 * @nr_fields: at most PERFMIRROR_MAX_FIELDS
 * @tracepoint: optional: the name of a tracepoint in the kernel, or in a module that
 *	is loaded and then stays so
 * @probe: to be called there, with the prototype and then the tracepoint's
 *	arguments, for as long as the type is registered
 * @function: or the name of a function that ftrace can trace
 * @on_return: call @callback when @function returns, not when it is entered
 * @site: or a place in perfmirror. A type with fields then extends the record there.
 * @raw: NULL, or what makes this a raw type, whose fields are packed as perf would
 * @callback: called once for each stream that wants the type, with preemption off.
 *	@arguments is the &struct perfmirror_subject of a site; or what was passed
 *	to perfmirror_call(); or a function's return value and then its arguments,
 *	each in an unsigned long; or a &struct perfmirror_ioctl.
 * @form: what it does
 * @when: for an insertion, the claim that asks for it; at the site IOCTL, the ioctl
 * @before: for an insertion in a SAMPLE, the PERF_SAMPLE_* bit of the field that follows it
 * @offset: for one in another record, how many bytes come before it, with the header.
 *	Without either, it follows all that perf has in the record, but for the sample_id.
 * @owner: its module, whose frames perfmirror_callchain() leaves out
 */
struct perfmirror_type {
	const char *name;
	const struct perfmirror_field *fields;
	unsigned int nr_fields;
	const char *tracepoint;
	void *probe;
	const char *function;
	bool on_return;
	enum perfmirror_site site;
	const struct perfmirror_raw *raw;
	void (*callback)(struct perfmirror_output *out, const void *arguments);
	enum perfmirror_form form;
	const struct perfmirror_claim *when;
	unsigned int before;
	unsigned int offset;
	struct module *owner;
};

/**
 * struct perfmirror_value - the value of one field
 * @number: an integer or an address; for other kinds, the size of @data
 * @data: kernel memory, for strings and bytes
 */
struct perfmirror_value {
	u64 number;
	const void *data;
};

static inline struct perfmirror_value perfmirror_number(u64 number)
{
	return (struct perfmirror_value){ .number = number };
}

/* For BYTES, for STRINGS, and for a STRING whose length is known. */
static inline struct perfmirror_value perfmirror_bytes(const void *data, size_t size)
{
	return (struct perfmirror_value){ .number = size, .data = data };
}

/* NULL gives an empty string. */
static inline struct perfmirror_value perfmirror_string(const char *string)
{
	return perfmirror_bytes(string, string ? strlen(string) : 0);
}

/* The number rises when a structure above grows, so that a module built before cannot load. */
struct perfmirror_prototype *perfmirror_register_v3(const struct perfmirror_type *type);

/**
 * perfmirror_register() - make a record type known
 * @type: is copied
 *
 * Streams that had turned on an earlier type of this name get this one.
 *
 * Context: Sleeps.
 * Return: The prototype, or an ERR_PTR(), with the reason in the kernel's log:
 * -EINVAL for a bad @type, -EEXIST if the name is taken, -ENOENT if there is no such
 * tracepoint or function, -ENOTUNIQ if several functions have the name, -ENOSPC past
 * PERFMIRROR_MAX_PROTOTYPES, -EBUSY if a stream has turned on an earlier type of this
 * name that had another site or @type->raw.
 */
static inline struct perfmirror_prototype *perfmirror_register(const struct perfmirror_type *type)
{
	return perfmirror_register_v3(type);
}

/**
 * perfmirror_unregister() - undo perfmirror_register()
 * @prototype: no call with it may be under way or follow, but for those of
 *	&perfmirror_type.probe and &perfmirror_type.callback, which this waits for
 *
 * Context: Sleeps.
 */
void perfmirror_unregister(struct perfmirror_prototype *prototype);

/**
 * perfmirror_watched() - tell whether a record is worth preparing
 * @prototype: its type
 *
 * Context: Any.
 * Return: Whether a stream wants this type of the current task.
 */
bool perfmirror_watched(const struct perfmirror_prototype *prototype);

/**
 * perfmirror_emit_values() - write a record to each stream that wants it
 * @prototype: its type
 * @values: one for each field, in their order
 * @nr_values: how many that is
 *
 * A record that finds a ring full is counted as lost, and is no error. Streams count
 * the first two errors below, and the first of a type goes to the kernel's log.
 *
 * Context: Any, NMI included.
 * Return: 0; -EINVAL if @values do not fit the fields; -EMSGSIZE if they take
 * more than PERFMIRROR_MAX_PROTO_SIZE; -EBUSY if called from within itself or a
 * callback, or where RCU is not watching.
 */
int perfmirror_emit_values(const struct perfmirror_prototype *prototype,
			   const struct perfmirror_value *values, unsigned int nr_values);

/**
 * perfmirror_path() - d_path() for a probe
 * @path: a file
 * @buffer: where the result goes, though not always at its start
 * @size: of @buffer
 *
 * d_path() is unsafe with interrupts off, and on PREEMPT_RT with preemption off.
 * This then finds only a file that is linked and on the mount of the task's root.
 *
 * Context: Any, but for under the locks of dentries and mounts.
 * Return: The path, or an ERR_PTR(): -ENAMETOOLONG, or -EAGAIN if it cannot be
 * found in this context. It never can in an interrupt.
 */
char *perfmirror_path(const struct path *path, char *buffer, unsigned int size);

/**
 * perfmirror_copy_string() - copy a string of the current task, without a page fault
 * @buffer: where it goes; it always ends in a zero
 * @size: of @buffer
 * @string: in user memory
 *
 * Context: Any.
 * Return: Its length; -E2BIG if it was cut; -EFAULT if a page of it is not present.
 */
ssize_t perfmirror_copy_string(char *buffer, size_t size, const char __user *string);

/**
 * perfmirror_call() - call a type's callback for each stream that watches the current task
 * @prototype: a type without a site
 * @arguments: passed on
 *
 * Context: Any, NMI included.
 */
void perfmirror_call(const struct perfmirror_prototype *prototype, const void *arguments);

/* The same for the streams that watch @task, such as one that is being woken. */
void perfmirror_call_for(const struct perfmirror_prototype *prototype, struct task_struct *task,
			 const void *arguments);

/* The rest of the functions are for a callback, and take the @out that it was given. */

/**
 * perfmirror_write_values() - write a record with fields, or add them to the site's record
 * @out: the stream
 * @values: one for each field, in their order
 * @nr_values: how many that is
 *
 * Return: 0, -EINVAL or -EMSGSIZE, as for perfmirror_emit_values().
 */
int perfmirror_write_values(struct perfmirror_output *out, const struct perfmirror_value *values,
			    unsigned int nr_values);

/**
 * perfmirror_write_raw() - write a record of a raw type
 * @out: the stream
 * @misc: for its header
 * @body: all between the header and the sample_id
 * @size: of @body, which is padded with zeros to 8 bytes
 *
 * Return: 0, -EINVAL or -EMSGSIZE, as for perfmirror_emit_values().
 */
int perfmirror_write_raw(struct perfmirror_output *out, u16 misc, const void *body, size_t size);

/* As perf_event_pid() and perf_event_tid(): numbered as in the stream's pid namespace. */
u32 perfmirror_pid(const struct perfmirror_output *out, const struct task_struct *task);
u32 perfmirror_tid(const struct perfmirror_output *out, const struct task_struct *task);

/* The stream's attr, with what prototypes have claimed in it. */
const struct perf_event_attr *perfmirror_attr(const struct perfmirror_output *out);

/* A word for this type, stream and CPU, like a member of perf's event. It is 0 in a new stream. */
u64 *perfmirror_state(const struct perfmirror_output *out);

/* Zeroed memory that lasts until the callback returns, or NULL past PERFMIRROR_MAX_SCRATCH. */
void *perfmirror_scratch(struct perfmirror_output *out, size_t size);

/*
 * These copy from the current task to scratch memory, without a page fault. A string is
 * cut at PATH_MAX. If a page is not present, if there is no room, or if the record is
 * another task's, the string is "(fault)" and the bytes are empty.
 */
const char *perfmirror_user_string(struct perfmirror_output *out, const char __user *string);
struct perfmirror_value perfmirror_user_bytes(struct perfmirror_output *out,
					      const void __user *data, size_t size);

/* perfmirror_emit(prototype, perfmirror_number(1), perfmirror_string("two")) */
#define perfmirror_emit(prototype, ...)                                            \
	({                                                                         \
		const struct perfmirror_value __values[] = { __VA_ARGS__ };        \
		perfmirror_emit_values(prototype, __values, ARRAY_SIZE(__values)); \
	})

static inline int __perfmirror_register(const struct perfmirror_type *type,
					struct perfmirror_prototype **prototype)
{
	*prototype = perfmirror_register(type);
	return PTR_ERR_OR_ZERO(*prototype);
}

static inline void __perfmirror_unregister(const void *declaration,
					   struct perfmirror_prototype **prototype)
{
	perfmirror_unregister(*prototype);
}

/* The init and exit functions of a module that has one type. */
#define module_perfmirror_type(type)                                \
	static struct perfmirror_prototype *__perfmirror_prototype; \
	module_driver(type, __perfmirror_register, __perfmirror_unregister, &__perfmirror_prototype)

#endif /* _LINUX_PERFMIRROR_PROTOTYPE_H */
