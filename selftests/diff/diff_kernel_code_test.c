// SPDX-License-Identifier: GPL-2.0-only
/* KSYMBOL, BPF_EVENT and TEXT_POKE against real perf, and PERFMIRROR_F_KERNEL_CODE. */
#include "bpf_program.h"
#include "harness.h"
#include "twin.h"

#define KERNEL_CODE ATTR(.ksymbol = 1, .bpf_event = 1, .text_poke = 1)
#define IS(name)    (r->type == PERF_RECORD_##name)
#define TRACER	    "/sys/kernel/tracing/instances/perfmirror"
#define MODULE	    "perfmirror_test_spin"

#ifdef __x86_64__
#define TELLS_OF_PATCHES true
#else
#define TELLS_OF_PATCHES false
#endif

static long load_and_unload(long unused __attribute__((unused)))
{
	return must(close(must(load_bpf_program("twin"))));
}

static long count_registered(const struct log *log, bool registered)
{
	return COUNT(log, IS(KSYMBOL) && strstr(r->name, "bpf_prog_") && !r->flags == registered);
}

TEST(bpf_program_with_two_functions)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, KERNEL_CODE, TWIN_RING_SIZE);

	actor_call(&actor, load_and_unload, 0);
	load_and_unload(0);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(2, count_registered(&twin.perf, true));
	EXPECT_EQ(2, count_registered(&twin.perf, false));
	EXPECT_EQ(2, COUNT(&twin.perf, IS(BPF_EVENT)));
}

/* The kernel makes a program's symbols only while a real event asks for them. */
TEST(bpf_program_while_perf_is_not_in_use)
{
	struct stream symbols = stream_watch(0, ATTR(.ksymbol = 1), CONFIG());
	struct stream events = stream_watch(0, ATTR(.bpf_event = 1), CONFIG());

	load_and_unload(0);
	stream_finish(&symbols);
	stream_finish(&events);
	EXPECT_EQ(2, count_registered(&symbols.log, true));
	EXPECT_EQ(0, COUNT(&symbols.log, !IS(KSYMBOL)));
	EXPECT_EQ(2, events.log.nr);
	EXPECT_EQ(PERF_BPF_EVENT_PROG_LOAD, events.log.at[0].flags);
	EXPECT_EQ(PERF_BPF_EVENT_PROG_UNLOAD, events.log.at[1].flags);
}

/* ftrace patches a call while it is running our other probes. */
static long attach_probe(long unused __attribute__((unused)))
{
	stream_open(ATTR(.comm = 1), CONFIG(.flags = PERFMIRROR_F_EXEC_ARGS));
	return 0;
}

/* The probes share a trampoline that is there already. A new tracer gets one of its own. */
static long trace_a_function(long unused __attribute__((unused)))
{
	must(mkdir(TRACER, 0755));
	write_text(TRACER "/set_ftrace_filter", "kernel_restart");
	write_text(TRACER "/current_tracer", "function");
	return must(rmdir(TRACER));
}

static long flip_static_key(long unused __attribute__((unused)))
{
	struct perf_event_attr attr = BARE_ATTR();

	attr.config = PERF_COUNT_SW_PAGE_FAULTS_MAJ;
	return must(close(must(syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0))));
}

TEST(patches_and_trampolines)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, KERNEL_CODE, TWIN_RING_SIZE);

	/* The probes of earlier tests stay for a second. */
	wait_until(system("grep -q finalize_exec /sys/kernel/tracing/enabled_functions"));
	actor_call(&actor, flip_static_key, 0);
	actor_call(&actor, attach_probe, 0);
	actor_call(&actor, trace_a_function, 0);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(TELLS_OF_PATCHES, !!COUNT(&twin.perf, IS(TEXT_POKE)));
	EXPECT_EQ(TELLS_OF_PATCHES, !!COUNT(&twin.perf, IS(KSYMBOL) && strstr(r->name, "ftrace")));
}

TEST(a_stream_can_ask_for_the_changes_of_every_task)
{
	struct actor actor = actor_start();
	struct stream all = stream_watch(actor.pid, KERNEL_CODE,
					 CONFIG(.flags = PERFMIRROR_F_KERNEL_CODE));
	const struct record *code, *end;
	__u64 text;

	actor_call(&actor, load_and_unload, 0);
	load_and_unload(0);
	load_module(MODULE, "");
	text = strtoull(read_text("/sys/module/" MODULE "/sections/.text"), NULL, 16);
	unload_module(MODULE);
	stream_finish(&all);

	EXPECT_EQ(2, COUNT(&all.log, IS(BPF_EVENT) && r->sample.pid == actor.pid));
	EXPECT_EQ(2, COUNT(&all.log, IS(BPF_EVENT) && r->sample.pid == -1));
	code = FIND(&all.log, IS(MMAP) && !strcmp(r->name, "[" MODULE "]"));
	end = FIND(&all.log, IS(KSYMBOL) && !strcmp(r->name, "[" MODULE "]"));
	EXPECT_EQ(PERF_RECORD_MISC_KERNEL, code->misc);
	EXPECT_TRUE(code->addr <= text && text < code->addr + code->len);
	EXPECT_EQ(code->addr, end->addr);
	EXPECT_EQ(PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER, end->flags);
}

TEST(that_needs_ksymbol)
{
	EXPECT_EQ(EINVAL, try_configure(device_open(), ATTR(.bpf_event = 1),
					CONFIG(.flags = PERFMIRROR_F_KERNEL_CODE)));
}

TEST_HARNESS_MAIN
