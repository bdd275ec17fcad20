// SPDX-License-Identifier: GPL-2.0-only
/* The BUILD_ID, ROOT and CONTAINER items of a mapping. */
#include <sys/sysmacros.h>

#include "harness.h"
#include "twin.h"

#define CODE	   .mmap = 1, .mmap2 = 1, .task = 1
#define ALL_ITEMS  CONFIG(.flags = PERFMIRROR_F_BUILD_ID | PERFMIRROR_F_CONTAINER)
#define ITEM(name) PERFMIRROR_ITEM_##name

static const void *mapping_item(const struct log *log, const char *suffix, __u32 type)
{
	return item_of(log, FIND(log, is_mapping_of(r, suffix)), type);
}

static struct stat status_of(const char *path)
{
	struct stat status;

	must(stat(path, &status));
	return status;
}

static struct stream snapshot_of(pid_t pid)
{
	struct stream stream = stream_attach(PERFMIRROR_TARGET_PROCESS, pid, ATTR(CODE), ALL_ITEMS);

	stream_read_snapshot(&stream, 0);
	return stream;
}

TEST(build_id_is_that_of_perf_and_the_inode_stays)
{
	struct actor actor;
	struct twin by_id, by_inode;
	struct stream later;
	const struct record *perf;

	enter_scratch("/mnt/ext4");
	shell("cp /usr/bin/true program && echo >text");
	actor = actor_start();
	by_id = twin_watch(actor.pid, ATTR(CODE, .build_id = 1), TWIN_RING_SIZE);
	by_inode = twin_of(stream_watch(actor.pid, ATTR(CODE), ALL_ITEMS), ATTR(CODE), actor.pid, 0,
			   TWIN_RING_SIZE);
	actor_call(&actor, map_path, (long)"program");
	actor_call(&actor, map_path, (long)"text");
	twin_read(&by_id);
	twin_read(&by_inode);
	later = snapshot_of(actor.pid);

	perf = FIND(&by_id.perf, is_mapping_of(r, "/program"));
	ASSERT_NE(0, perf->build_id_size);
	for (int i = 0; i < 2; i++) {
		const struct log *log = i ? &later.log : &by_inode.mirror.log;
		const struct perfmirror_build_id *id = mapping_item(log, "/program",
								    ITEM(BUILD_ID));

		ASSERT_NE(NULL, id);
		EXPECT_EQ(perf->build_id_size, id->size);
		EXPECT_EQ(0, memcmp(perf->build_id, id->bytes, sizeof(id->bytes)));
		EXPECT_EQ(NULL, mapping_item(log, "/text", ITEM(BUILD_ID)));
	}
	KEEP(&by_inode.mirror.log, !r->subtype);
	EXPECT_EQ(0, twin_compare(&by_inode));
}

TEST(no_mount_is_held)
{
	struct stream stream = stream_watch(0, ATTR(CODE), ALL_ITEMS);
	void *code;
	int fd;

	private_mounts();
	enter_scratch("/mnt/ext4");
	shell("mkdir disk && mount -t tmpfs none disk && cp /usr/bin/true disk/program");
	fd = must(open("disk/program", O_RDONLY));
	code = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);
	must(munmap(code, PAGE));
	close(fd);
	EXPECT_EQ(0, errno_of(umount("disk")));
	stream_drain(&stream);
	EXPECT_NE(NULL, mapping_item(&stream.log, "/disk/program", ITEM(BUILD_ID)));
}

static bool is_root(const struct perfmirror_root *root, __u32 kind, const char *path)
{
	return root && root->kind == kind && root->ino == status_of(path).st_ino &&
	       makedev(root->maj, root->min) == status_of(path).st_dev;
}

/* The working directory stays outside the new root. */
static long map_in_and_outside_a_box(long unused __attribute__((unused)))
{
	must(chroot("box"));
	map_path((long)"/inside");
	return map_path((long)"outside");
}

TEST(each_path_tells_its_root)
{
	struct stream live, later;
	const struct perfmirror_root *root;
	struct actor actor;

	enter_scratch("/mnt/ext4");
	shell("mkdir box && echo >box/inside && echo >outside");
	actor = actor_start();
	live = stream_watch(actor.pid, ATTR(CODE), ALL_ITEMS);
	actor_call(&actor, map_in_and_outside_a_box, 0);
	actor_call(&actor, map_code, 0);
	stream_drain(&live);
	later = snapshot_of(actor.pid);

	EXPECT_STREQ("/inside", FIND(&live.log, is_mapping_of(r, "/inside"))->name);
	EXPECT_TRUE(is_root(mapping_item(&live.log, "/inside", ITEM(ROOT)), PERFMIRROR_ROOT_TASK,
			    "box"));
	EXPECT_TRUE(is_root(mapping_item(&later.log, "/box/inside", ITEM(ROOT)),
			    PERFMIRROR_ROOT_READER, "/"));
	root = mapping_item(&live.log, "/outside", ITEM(ROOT));
	EXPECT_TRUE(root && root->kind == PERFMIRROR_ROOT_OUTSIDE);
	EXPECT_EQ(NULL, mapping_item(&live.log, "//anon", ITEM(ROOT)));
}

static long map_with_own_mounts(long unused __attribute__((unused)))
{
	private_mounts();
	return map_path((long)"/usr/bin/true");
}

TEST(container_of_mappings_forks_and_snapshots)
{
	struct actor actor = actor_start();
	struct stream live = stream_watch(actor.pid, ATTR(CODE), ALL_ITEMS), later;
	const char *cgroup = make_cgroup(NULL);
	const struct perfmirror_container *told[4];
	const struct perfmirror_root *root;
	pid_t child;

	join_cgroup(cgroup, actor.pid);
	actor_call(&actor, map_with_own_mounts, 0);
	child = actor_call(&actor, fork_sleeper, 0);
	stream_drain(&live);
	later = snapshot_of(child);

	told[0] = mapping_item(&live.log, "/true", ITEM(CONTAINER));
	told[1] = item_of(&live.log, FIND(&live.log, is_fork(r, child)), ITEM(CONTAINER));
	told[2] = mapping_item(&later.log, "/true", ITEM(CONTAINER));
	told[3] = item_of(&later.log, FIND(&later.log, is_fork(r, child)), ITEM(CONTAINER));
	for (size_t i = 0; i < ARRAY_SIZE(told); i++) {
		ASSERT_NE(NULL, told[i]);
		EXPECT_EQ(status_of(cgroup).st_ino, told[i]->cgroup);
		EXPECT_EQ(status_of(format("/proc/%d/ns/mnt", child)).st_ino, told[i]->mnt_ns);
	}
	/* Its mounts are not the reader's. */
	root = mapping_item(&later.log, "/true", ITEM(ROOT));
	EXPECT_TRUE(root && root->kind == PERFMIRROR_ROOT_OUTSIDE);
}

TEST_HARNESS_MAIN
