// SPDX-License-Identifier: GPL-2.0-only
/*
 * Registers the type "kinds", and calls the prototype API as a test asks
 * through the files in /sys/kernel/debug/perfmirror_test_proto. A write fails
 * with the API's error.
 */
#include <linux/debugfs.h>
#include <linux/fs_struct.h>
#include <linux/irq_work.h>
#include <linux/perfmirror_prototype.h>

#include "self_nmi.h"

#define FIELD(name_, kind_)                                       \
	{                                                         \
		.name = (name_), .kind = PERFMIRROR_FIELD_##kind_ \
	}
#define TABLE(...)                                                  \
	.fields = (const struct perfmirror_field[]){ __VA_ARGS__ }, \
	.nr_fields = ARRAY_SIZE(((const struct perfmirror_field[]){ __VA_ARGS__ }))

static bool revised;
module_param(revised, bool, 0444);
MODULE_PARM_DESC(revised, "Give the type other fields");

static const struct perfmirror_type first_type = {
	.name = "kinds",
	TABLE(FIELD("count", UNSIGNED), FIELD("negated", SIGNED), FIELD("address", ADDRESS),
	      FIELD("context", STRING), FIELD("blob", BYTES), FIELD("words", STRINGS)),
};

static const struct perfmirror_type revised_type = {
	.name = "kinds",
	TABLE(FIELD("where", STRING), FIELD("number", UNSIGNED)),
};

static struct perfmirror_prototype *prototype;
static struct dentry *folder;
/* Byte n is n, as far as that fits. */
static u8 blob[PERFMIRROR_MAX_PROTO_SIZE];

/* For the interrupt or NMI that is under way. Tests ask for one at a time. */
static u64 pending_count;
static int pending_result;

static int emit(u64 count, size_t blob_size)
{
	const char *context = in_nmi() ? "nmi" : in_hardirq() ? "irq" : "task";

	if (revised)
		return perfmirror_emit(prototype, perfmirror_string(context),
				       perfmirror_number(count));
	return perfmirror_emit(prototype, perfmirror_number(count), perfmirror_number(-count),
			       perfmirror_number(0xffff0000abcd0000), perfmirror_string(context),
			       perfmirror_bytes(blob, blob_size), perfmirror_bytes("a\0\0b c", 7));
}

static int emit_from_task(u64 count)
{
	return emit(count, count % 10);
}

static void on_irq(struct irq_work *work)
{
	pending_result = emit_from_task(pending_count);
}

static int emit_from_irq(u64 count)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(on_irq);

	pending_count = count;
	preempt_disable();
	irq_work_queue(&work);
	while (irq_work_is_busy(&work))
		cpu_relax();
	preempt_enable();
	return READ_ONCE(pending_result);
}

static void on_nmi(void)
{
	pending_result = emit_from_task(pending_count);
}

static int emit_from_nmi(u64 count)
{
	pending_count = count;
	preempt_disable();
	self_nmi_call(on_nmi);
	preempt_enable();
	return READ_ONCE(pending_result);
}

static int emit_blob(u64 size)
{
	return emit(0, size);
}

static int emit_bad_values(u64 which)
{
	struct perfmirror_value values[7] = {};

	if (which == 2)
		values[0] = perfmirror_string("for a number");
	if (which == 3)
		values[3] = perfmirror_number(1);
	return perfmirror_emit_values(prototype, values, which < 2 ? 5 + 2 * which : 6);
}

static int ask_if_watched(u64 unused)
{
	return perfmirror_watched(prototype) ? 0 : -ESRCH;
}

static int find_working_directory(u64 interrupts_off)
{
	char buffer[256], *name;
	struct path path;

	get_fs_pwd(current->fs, &path);
	if (interrupts_off)
		local_irq_disable();
	name = perfmirror_path(&path, buffer, sizeof(buffer));
	if (interrupts_off)
		local_irq_enable();
	path_put(&path);
	return PTR_ERR_OR_ZERO(name);
}

static void idle_probe(void *data)
{
}

static void idle_callback(struct perfmirror_output *out, const void *arguments)
{
}

/* The kernel has one too, which kallsyms finds first and ftrace cannot trace. */
static noinline __used void search_extable(void)
{
	barrier();
}

#define CALLED .name = "t", .callback = idle_callback
#define RAW(...)                                      \
	CALLED, .raw = &(const struct perfmirror_raw) \
	{                                             \
		__VA_ARGS__                           \
	}

static struct perfmirror_field many_fields[PERFMIRROR_MAX_FIELDS + 1];

/* proto_test.c has the errors, in this order. */
static const struct perfmirror_type trial_types[] = {
	{ .name = "no_fields" },
	{ .name = "the_longest_name_that_there_is1", .fields = many_fields, .nr_fields = 32 },
	{ .name = "kinds" },
	{ .name = "t", .tracepoint = "no_such_tracepoint", .probe = idle_probe },
	{ CALLED, .function = "no_such_function" },
	{ CALLED, .function = "no_such_function", .on_return = true },
	/* Several files of the kernel have one. */
	{ CALLED, .function = "type_show" },
	{ CALLED, .function = "search_extable" },
	{ CALLED, .function = "vfs_*" },
	{ CALLED, .function = "vfs_read", .site = PERFMIRROR_SITE_COMM },
	{ CALLED, .site = PERFMIRROR_SITE_SCHED_IN },
	{ .name = "t", .site = PERFMIRROR_SITE_COMM },
	{ RAW(.number = 0) },
	{ RAW(.number = PERF_RECORD_COMM, .replace = true) },
	{ RAW(.number = 64) },
	{ RAW(.number = PERF_RECORD_MMAP2) },
	{ RAW(.number = PERF_RECORD_LOST, .replace = true) },
	{ RAW(.number = 42, .attr_bit = 18) },
	{ RAW(.number = 42, .attr_bit = 64) },
	{ .name = NULL },
	{ .name = "" },
	{ .name = "1st" },
	{ .name = "a,b" },
	{ .name = "caf\xe9" },
	{ .name = "the_longest_name_that_there_is12" },
	{ .name = "t", .nr_fields = 1 },
	{ .name = "t", .fields = many_fields, .nr_fields = 33 },
	{ .name = "t", TABLE(FIELD(NULL, STRING)) },
	{ .name = "t", TABLE(FIELD("a b", STRING)) },
	{ .name = "t", TABLE(FIELD("a", STRING), FIELD("b", BYTES), FIELD("a", SIGNED)) },
	{ .name = "t", TABLE({ .name = "a" }) },
	{ .name = "t", TABLE({ .name = "a", .kind = PERFMIRROR_FIELD_STRINGS + 1 }) },
	{ .name = "t", .tracepoint = "sched_switch" },
	{ .name = "t", .probe = idle_probe },
};

static int try_type(u64 which)
{
	struct perfmirror_prototype *trial;

	if (which >= ARRAY_SIZE(trial_types))
		return -ERANGE;
	trial = perfmirror_register(&trial_types[which]);
	perfmirror_unregister(trial);
	return PTR_ERR_OR_ZERO(trial);
}

/* Registers @count more types at once. */
static int try_types(u64 count)
{
	static struct perfmirror_prototype *trials[PERFMIRROR_MAX_PROTOTYPES];
	char name[PERFMIRROR_NAME_SIZE];
	const struct perfmirror_type type = { .name = name };
	unsigned int i;
	int err = 0;

	for (i = 0; i < count && i < ARRAY_SIZE(trials) && !err; i++) {
		snprintf(name, sizeof(name), "trial%u", i);
		trials[i] = perfmirror_register(&type);
		err = PTR_ERR_OR_ZERO(trials[i]);
	}
	while (i--)
		perfmirror_unregister(trials[i]);
	return err;
}

static struct command {
	const char *name;
	int (*run)(u64 number);
} commands[] = {
	{ "task", emit_from_task },
	{ "irq", emit_from_irq },
	{ "nmi", emit_from_nmi },
	{ "blob", emit_blob },
	{ "values", emit_bad_values },
	{ "watched", ask_if_watched },
	{ "type", try_type },
	{ "types", try_types },
	{ "path", find_working_directory },
};

/* perfmirror_test_follower probes this. */
static int run_proto_command(void *command, u64 number)
{
	return ((struct command *)command)->run(number);
}

DEFINE_DEBUGFS_ATTRIBUTE(command_fops, NULL, run_proto_command, "%llu\n");

static int __init test_proto_init(void)
{
	static char names[ARRAY_SIZE(many_fields)][8];
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(blob); i++)
		blob[i] = i;
	for (i = 0; i < ARRAY_SIZE(many_fields); i++) {
		snprintf(names[i], sizeof(names[i]), "_%u", i);
		many_fields[i] = (struct perfmirror_field)FIELD(names[i], SIGNED);
	}

	prototype = perfmirror_register(revised ? &revised_type : &first_type);
	if (IS_ERR(prototype))
		return PTR_ERR(prototype);
	err = self_nmi_init();
	if (err) {
		perfmirror_unregister(prototype);
		return err;
	}

	folder = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (i = 0; i < ARRAY_SIZE(commands); i++)
		debugfs_create_file_unsafe(commands[i].name, 0200, folder, &commands[i],
					   &command_fops);
	return 0;
}
module_init(test_proto_init);

static void __exit test_proto_exit(void)
{
	debugfs_remove(folder);
	self_nmi_exit();
	perfmirror_unregister(prototype);
}
module_exit(test_proto_exit);

MODULE_DESCRIPTION("Test-only user of perfmirror's prototype API");
MODULE_LICENSE("GPL");
