// SPDX-License-Identifier: GPL-2.0-only
/* NAMESPACES and CGROUP: live against real perf, and in snapshots against /proc and /sys. */

#include <sys/prctl.h>

#include "harness.h"
#include "twin.h"

#define CONTAINERS  ATTR(ALL_STATE, .inherit = 1, .namespaces = 1, .cgroup = 1)
#define CGROUP_ROOT "/sys/fs/cgroup"
#define IS(name)    (r->type == PERF_RECORD_##name)

static const struct {
	const char *name;
	int flag;
} kinds[NR_NAMESPACES] = {
	[NET_NS_INDEX] = { "net", CLONE_NEWNET },	   [UTS_NS_INDEX] = { "uts", CLONE_NEWUTS },
	[IPC_NS_INDEX] = { "ipc", CLONE_NEWIPC },	   [PID_NS_INDEX] = { "pid", CLONE_NEWPID },
	[USER_NS_INDEX] = { "user", CLONE_NEWUSER },	   [MNT_NS_INDEX] = { "mnt", CLONE_NEWNS },
	[CGROUP_NS_INDEX] = { "cgroup", CLONE_NEWCGROUP },
};

/* A kind that the kernel is built without has no link. */
static struct perf_ns_link_info true_link(pid_t tid, int index)
{
	struct stat status = {};

	stat(format("/proc/%d/ns/%s", tid, kinds[index].name), &status);
	return (struct perf_ns_link_info){ status.st_dev, status.st_ino };
}

static int wrong_links(const struct record *r)
{
	const struct perf_ns_link_info *links = r->payload;
	int wrong = 0;

	for (int i = 0; i < NR_NAMESPACES; i++)
		wrong += links[i].dev != true_link(r->tid, i).dev ||
			 links[i].ino != true_link(r->tid, i).ino;
	return wrong;
}

static __u64 inode_of(const char *path)
{
	struct stat status;

	must(stat(path, &status));
	return status.st_ino;
}

static long leave(long flags)
{
	return must(unshare(flags));
}

static long return_to_first_uts(long unused __attribute__((unused)))
{
	return must(setns(must(open("/proc/1/ns/uts", O_RDONLY)), CLONE_NEWUTS));
}

static long fork_and_wait_for_the_end(long unused __attribute__((unused)))
{
	const pid_t pid = must(fork());

	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sleep(PATIENCE_SECONDS);
		_exit(0);
	}
	return pid;
}

TEST(namespaces_of_unshare_setns_and_new_tasks)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, CONTAINERS, TWIN_RING_SIZE);
	long expected = 4;
	pid_t child;

	actor_call(&actor, thread_and_mark, 1);
	actor_call(&actor, leave, CLONE_NEWUTS);
	actor_call(&actor, return_to_first_uts, 0);
	for (int i = 0; i < NR_NAMESPACES; i++) {
		if (!true_link(actor.pid, i).ino)
			continue;
		actor_call(&actor, leave, kinds[i].flag);
		expected++;
	}
	/* It is the first process of a new pid namespace. */
	child = actor_call(&actor, fork_and_wait_for_the_end, 0);

	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(expected, COUNT(&twin.perf, IS(NAMESPACES)));
	EXPECT_EQ(0, wrong_links(FIND(&twin.mirror.log, IS(NAMESPACES) && r->tid == child)));
}

TEST(namespaces_alone_need_no_other_record)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, ATTR(.namespaces = 1), TWIN_RING_SIZE);

	actor_call(&actor, fork_and_mark, 1);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(1, twin.perf.nr);
}

/* Each level makes the path longer by another amount, so that every padding occurs. */
static long make_nested_cgroups(long depth)
{
	must(chdir(make_cgroup(NULL)));
	for (long i = 0; i < depth; i++) {
		const char *name = format("%0*d", 200 + (int)i, 0);

		must(mkdir(name, 0700));
		must(chdir(name));
	}
	return (long)inode_of(".");
}

static long remove_nested_cgroups(long depth)
{
	while (depth--) {
		must(chdir(".."));
		must(rmdir(format("%0*d", 200 + (int)depth, 0)));
	}
	return 0;
}

TEST(cgroups_that_a_watched_task_makes)
{
	struct actor actor = actor_start();
	struct twin twin = twin_watch(actor.pid, CONTAINERS, TWIN_RING_SIZE);
	__u64 deepest;

	enable_cgroup_controllers();
	/* The last paths are too long for a record. */
	deepest = actor_call(&actor, make_nested_cgroups, 22);
	make_cgroup(NULL);
	EXPECT_EQ(0, twin_differences(&twin));
	EXPECT_EQ(23, COUNT(&twin.perf, IS(CGROUP)));
	EXPECT_EQ(1, COUNT(&twin.mirror.log, IS(CGROUP) && r->id == deepest));
	actor_call(&actor, remove_nested_cgroups, 22);
}

TEST(a_snapshot_has_each_thread_and_each_cgroup)
{
	struct actor actor = actor_start();
	const char *outer = make_cgroup(NULL), *inner = make_cgroup(outer);
	struct stream stream;
	struct log *log = &stream.log;

	actor_call(&actor, start_sleepers, 2);
	actor_call(&actor, leave, CLONE_NEWUTS | CLONE_NEWNS);
	stream = stream_attach(PERFMIRROR_TARGET_PROCESS, actor.pid, CONTAINERS, CONFIG());
	stream_read_snapshot(&stream, 0);

	EXPECT_EQ(3, COUNT(log, IS(NAMESPACES) && is_from_snapshot(r) && !wrong_links(r)));
	EXPECT_EQ(3, COUNT(log, IS(NAMESPACES)));
	EXPECT_STREQ("/", FIND(log, IS(CGROUP) && r->id == inode_of(CGROUP_ROOT))->name);
	EXPECT_STREQ(inner + strlen(CGROUP_ROOT),
		     FIND(log, IS(CGROUP) && r->id == inode_of(inner))->name);
	shell(format("test $(find " CGROUP_ROOT " -type d | wc -l) = %ld",
		     COUNT(log, IS(CGROUP) && is_from_snapshot(r))));
}

TEST(both_are_healed)
{
	struct actor actor = actor_start();
	struct stream stream =
		stream_watch(actor.pid, ATTR(.comm = 1, .namespaces = 1, .cgroup = 1),
			     CONFIG(.ring_size = PAGE,
				    .flags = PERFMIRROR_F_HEAL | PERFMIRROR_F_NOTICES));
	__u64 cgroup;

	enable_cgroup_controllers();
	actor_call(&actor, marks, PAGE / MARK_SIZE + 1);
	actor_call(&actor, leave, CLONE_NEWUTS);
	cgroup = actor_call(&actor, make_nested_cgroups, 0);
	stream_read_snapshot(&stream, 0);

	EXPECT_EQ(1, stream_stats(&stream).lost[PERF_RECORD_CGROUP]);
	EXPECT_EQ(1, stream_stats(&stream).lost[PERF_RECORD_NAMESPACES]);
	EXPECT_EQ(1, COUNT(&stream.log, IS(CGROUP) && r->id == cgroup));
	EXPECT_EQ(0, wrong_links(FIND(&stream.log, IS(NAMESPACES))));
}

TEST_HARNESS_MAIN
