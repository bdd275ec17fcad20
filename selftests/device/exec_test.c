// SPDX-License-Identifier: GPL-2.0-only
/* EXEC records and EXIT_STATUS items, against what the test did and what wait4() says. */
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "harness.h"

#define TASKS	   ATTR(.comm = 1, .task = 1, .inherit = 1)
#define STORY(...) CONFIG(.flags = PERFMIRROR_F_EXEC_ARGS | PERFMIRROR_F_EXIT_STATUS, __VA_ARGS__)
#define SLEEP	   "/usr/bin/sleep"
#define ARGUMENTS    \
	"odd name\0" \
	"1000\0"     \
	"\n1"

#define WITHOUT_PTRACE (~(1ULL << CAP_SYS_PTRACE))

static const struct perfmirror_exec *exec_of(const struct log *log, pid_t pid)
{
	return FIND(log, r->subtype == PERFMIRROR_SYNTH_EXEC && r->pid == pid)->payload;
}

#define TEXT(exec, what) ((const char *)(exec) + (exec)->what##_offset)

static bool has_arguments(const struct perfmirror_exec *exec)
{
	return exec->argv_size == sizeof(ARGUMENTS) &&
	       !memcmp(TEXT(exec, argv), ARGUMENTS, sizeof(ARGUMENTS));
}

/* Starts sleep through a link, in a folder of its own. Returns once it sleeps. */
static pid_t start_sleep(uid_t uid, const char *last_argument)
{
	const pid_t pid = fork_tied();

	if (!pid) {
		must(chdir("/mnt"));
		must(setuid(uid));
		must(prctl(PR_SET_PDEATHSIG, SIGKILL));
		must(execl("/proc/self/root" SLEEP, "odd name", "1000", last_argument, NULL));
	}
	wait_until_blocked(pid, SYS_clock_nanosleep);
	return pid;
}

static struct stream snapshot_of(pid_t pid)
{
	struct stream stream = stream_attach(PERFMIRROR_TARGET_PROCESS, pid, TASKS, STORY());

	stream_read_snapshot(&stream, 0);
	return stream;
}

TEST(live_and_in_a_snapshot)
{
	struct stream live = stream_watch(0, TASKS, STORY());
	const pid_t pid = start_sleep(NOBODY, "\n1");
	struct stream later = snapshot_of(pid);

	stream_drain(&live);
	EXPECT_LT(FIND(&live.log, is_exec(r)),
		  FIND(&live.log, r->subtype == PERFMIRROR_SYNTH_EXEC));
	for (int in_snapshot = 0; in_snapshot <= 1; in_snapshot++) {
		const struct perfmirror_exec *exec = exec_of(in_snapshot ? &later.log : &live.log,
							     pid);
		const __u32 root = in_snapshot ? PERFMIRROR_ROOT_READER : PERFMIRROR_ROOT_TASK;

		EXPECT_EQ(in_snapshot ? PERFMIRROR_EXEC_SNAPSHOT : 0, exec->flags);
		EXPECT_STREQ(SLEEP, TEXT(exec, path));
		EXPECT_STREQ("/mnt", TEXT(exec, cwd));
		EXPECT_TRUE(has_arguments(exec));
		EXPECT_EQ(NOBODY, exec->uid);
		EXPECT_EQ(pid, exec->ns_pid);
		EXPECT_EQ(root, exec->path_root);
		EXPECT_EQ(root, exec->cwd_root);
	}
}

TEST(only_when_asked_for)
{
	struct stream plain = stream_watch(0, TASKS, CONFIG());

	shell("true");
	stream_drain(&plain);
	EXPECT_EQ(1, COUNT(&plain.log, r->type == PERF_RECORD_EXIT));
	EXPECT_EQ(0, COUNT(&plain.log, r->subtype));
	EXPECT_EQ(EINVAL, try_configure(device_open(), ATTR(.task = 1), STORY()));
}

TEST(long_arguments_are_cut_and_flagged)
{
	const size_t others = sizeof("odd name\0"
				     "1000");
	struct stream live = stream_watch(0, TASKS, STORY());
	static char zeros[PERFMIRROR_MAX_ARGV_SIZE];

	for (size_t over = 0; over <= 1; over++) {
		const pid_t pid =
			start_sleep(0, memset(zeros, '0', sizeof(zeros) - others - 1 + over));
		struct stream later = snapshot_of(pid);

		stream_drain(&live);
		for (int i = 0; i < 2; i++) {
			const struct perfmirror_exec *exec = exec_of(i ? &later.log : &live.log,
								     pid);

			EXPECT_EQ(over, !!(exec->flags & PERFMIRROR_EXEC_ARGV_CUT));
			EXPECT_EQ(sizeof(zeros), exec->argv_size);
			EXPECT_EQ(0,
				  memcmp(TEXT(exec, argv) + others, zeros, sizeof(zeros) - others));
		}
	}
}

/* From "/proc/self/stat": where the arguments start, and where they and the environment end. */
struct argument_area {
	char *start, *end, *environment_end;
};

static struct argument_area find_argument_area(void)
{
	const char *field = strrchr(read_text("/proc/self/stat"), ')');
	unsigned long values[4];
	char *end;

	for (int number = 2; number < 48; number++)
		field = strchr(field, ' ') + 1;
	for (size_t i = 0; i < ARRAY_SIZE(values); i++, field = end)
		values[i] = strtoul(field, &end, 10);
	return (struct argument_area){ (char *)values[0], (char *)values[1], (char *)values[3] };
}

enum title {
	SHORT_TITLE,
	SHORT_TITLE_WITH_PADDING,
	INTO_THE_ENVIRONMENT,
	WITHOUT_AN_END,
	NR_TITLES
};

static long set_title(long title)
{
	const struct argument_area area = find_argument_area();

	require(area.environment_end > area.end + 8);
	memset(area.start, title == SHORT_TITLE ? 0 : 'x', area.environment_end - area.start);
	if (title == SHORT_TITLE || title == SHORT_TITLE_WITH_PADDING)
		memcpy(area.start, "abc", sizeof("abc"));
	if (title == INTO_THE_ENVIRONMENT)
		area.end[7] = '\0';
	return 0;
}

TEST(a_title_is_as_in_proc)
{
	for (long title = 0; title < NR_TITLES; title++) {
		static char expected[PERFMIRROR_MAX_ARGV_SIZE];
		struct actor actor = actor_start();
		const struct perfmirror_exec *exec;
		struct stream stream;
		long size;
		int fd;

		actor_call(&actor, set_title, title);
		stream = snapshot_of(actor.pid);
		fd = must(open(format("/proc/%d/cmdline", actor.pid), O_RDONLY));
		size = must(read(fd, expected, sizeof(expected)));
		close(fd);
		exec = exec_of(&stream.log, actor.pid);
		EXPECT_EQ(PERFMIRROR_EXEC_SNAPSHOT, exec->flags);
		ASSERT_EQ(size, exec->argv_size);
		EXPECT_EQ(0, memcmp(expected, TEXT(exec, argv), size));
	}
}

static void run_true(void *unused __attribute__((unused)))
{
	exec_true(0);
}

TEST(pid_in_a_container)
{
	struct stream live = stream_watch(0, TASKS, STORY());
	const pid_t pid = start_container(run_true, NULL);

	reap(pid);
	stream_drain(&live);
	EXPECT_EQ(1, exec_of(&live.log, pid)->ns_pid);
}

TEST(arguments_of_another_user_or_a_more_capable_task_need_ptrace)
{
	struct stream live, later;
	pid_t own, other, capable;
	char cwd[16];

	set_capabilities(WITHOUT_PTRACE);
	live = stream_watch(0, TASKS, STORY());
	/* It counts as it was at CONFIGURE. */
	set_capabilities(~0ULL);
	capable = start_sleep(0, "\n1");
	must(prctl(PR_CAPBSET_DROP, CAP_SYS_PTRACE));
	own = start_sleep(0, "\n1");
	other = start_sleep(NOBODY, "\n1");
	stream_drain(&live);
	set_capabilities(WITHOUT_PTRACE);
	later = snapshot_of(other);

	EXPECT_TRUE(has_arguments(exec_of(&live.log, own)));
	EXPECT_LT(0, readlink(format("/proc/%d/cwd", own), cwd, sizeof(cwd)));
	EXPECT_TRUE(exec_of(&live.log, capable)->flags & PERFMIRROR_EXEC_HIDDEN);
	EXPECT_EQ(-1, readlink(format("/proc/%d/cwd", capable), cwd, sizeof(cwd)));
	for (int i = 0; i < 2; i++) {
		const struct perfmirror_exec *exec = exec_of(i ? &later.log : &live.log, other);

		EXPECT_TRUE(exec->flags & PERFMIRROR_EXEC_HIDDEN);
		EXPECT_EQ(0, exec->argv_size);
		EXPECT_STREQ("", TEXT(exec, cwd));
		EXPECT_STREQ(SLEEP, TEXT(exec, path));
	}
}

enum disguise {
	NO_DISGUISE,
	UNDUMPABLE,
	OTHER_GROUP,
	NR_DISGUISES
};

/* Drops all capabilities, so that nothing but the disguise hides the task. */
static long hide(long disguise)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct none[2] = {};

	if (disguise == OTHER_GROUP)
		must(setgid(NOBODY));
	must(syscall(SYS_capset, &header, none));
	return must(prctl(PR_SET_DUMPABLE, disguise != UNDUMPABLE));
}

TEST(so_do_those_of_an_undumpable_task_or_of_another_group)
{
	for (long disguise = 0; disguise < NR_DISGUISES; disguise++) {
		struct actor actor = actor_start();
		struct stream stream;

		actor_call(&actor, hide, disguise);
		set_capabilities(WITHOUT_PTRACE);
		stream = snapshot_of(actor.pid);
		set_capabilities(~0ULL);
		EXPECT_EQ(disguise == NO_DISGUISE ? 0 : PERFMIRROR_EXEC_HIDDEN,
			  exec_of(&stream.log, actor.pid)->flags & PERFMIRROR_EXEC_HIDDEN);
	}
}

TEST(a_lost_exec_is_healed)
{
	struct stream stream =
		stream_watch(0, TASKS,
			     CONFIG(.ring_size = PAGE, .flags = PERFMIRROR_F_EXEC_ARGS |
								PERFMIRROR_F_HEAL |
								PERFMIRROR_F_NOTICES));
	pid_t pid;

	pin(0);
	marks(PAGE / MARK_SIZE + 1);
	pid = start_sleep(0, "\n1");
	stream_read_snapshot(&stream, 0);
	EXPECT_EQ(PERFMIRROR_EXEC_SNAPSHOT, exec_of(&stream.log, pid)->flags);
	EXPECT_TRUE(has_arguments(exec_of(&stream.log, pid)));
}

struct ending {
	struct perfmirror_exit_status told;
	long nr_told;
	int status;
	struct rusage usage;
};

static struct ending end_of(void (*function)(void))
{
	struct stream stream = stream_watch(0, TASKS, STORY());
	const pid_t pid = fork_tied();
	struct ending ending = {};

	if (!pid)
		function();
	must(wait4(pid, &ending.status, 0, &ending.usage));
	stream_finish(&stream);
	for (const struct record *r = stream.log.at; r < stream.log.at + stream.log.nr; r++) {
		const struct perfmirror_exit_status *item = item_of(&stream.log, r,
								    PERFMIRROR_ITEM_EXIT_STATUS);

		if (!item || r->pid != pid)
			continue;
		require(r->type == PERF_RECORD_EXIT);
		ending.told = *item;
		ending.nr_told++;
	}
	return ending;
}

static void exit_with_3(void)
{
	_exit(3);
}

static void be_killed_with_threads(void)
{
	start_sleepers(3);
	raise(SIGTERM);
}

static void leave_alone(void)
{
	syscall(SYS_exit, 4);
}

static void *leave_after(void *leader)
{
	pthread_join((pthread_t)leader, NULL);
	wait_until(is_in_state(getpid(), 'Z'));
	syscall(SYS_exit, 6);
	return NULL;
}

static void leave_before_a_thread(void)
{
	start_thread(leave_after, (void *)pthread_self());
	syscall(SYS_exit, 5);
}

TEST(status_is_what_the_parent_gets)
{
	void (*const ways[])(void) = { exit_with_3, be_killed_with_threads, leave_alone,
				       leave_before_a_thread };

	for (size_t i = 0; i < ARRAY_SIZE(ways); i++) {
		const struct ending ending = end_of(ways[i]);

		EXPECT_NE(0, ending.status);
		EXPECT_EQ(ending.status, ending.told.status);
		EXPECT_LE(1, ending.nr_told);
	}
}

#define WORK_TIME (100 * MSEC)
#define WORK_SIZE (24 << 20)

static void *work(void *unused __attribute__((unused)))
{
	spin(WORK_TIME);
	return NULL;
}

static void work_and_exec(void)
{
	map(WORK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	pthread_join(start_thread(work, NULL), NULL);
	work(NULL);
	exec_true(0);
}

static __u64 nanoseconds(struct timeval time)
{
	return time.tv_sec * SEC + time.tv_usec * 1000;
}

TEST(time_and_memory_include_dead_threads_and_earlier_programs)
{
	const struct ending ending = end_of(work_and_exec);

	EXPECT_EQ(1, ending.nr_told);
	EXPECT_EQ(0, ending.told.flags);
	EXPECT_LE(2 * WORK_TIME, ending.told.cpu_time);
	/* Each of the two is rounded down to a microsecond. */
	EXPECT_GE(nanoseconds(ending.usage.ru_utime) + nanoseconds(ending.usage.ru_stime) + 2000,
		  ending.told.cpu_time);
	EXPECT_LE(WORK_SIZE, ending.told.max_rss);
	EXPECT_EQ(ending.usage.ru_maxrss * 1024, ending.told.max_rss);
	EXPECT_LT(0, ending.told.program_max_rss);
	EXPECT_GT(WORK_SIZE / 2, ending.told.program_max_rss);
}

static void use_memory_and_free_it(void)
{
	munmap(map(WORK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
		   -1, 0),
	       WORK_SIZE);
	_exit(0);
}

TEST(a_programs_memory_is_its_peak)
{
	const struct ending ending = end_of(use_memory_and_free_it);

	EXPECT_LE(WORK_SIZE * 9 / 10, ending.told.program_max_rss);
	EXPECT_EQ(ending.usage.ru_maxrss * 1024, ending.told.program_max_rss);
}

TEST_HARNESS_MAIN
