// SPDX-License-Identifier: GPL-2.0-only
/* MMAP and MMAP2, against real perf. */
/* test-runs: everywhere */
#include <alloca.h>
#include <linux/ioctl.h>
#include <sys/shm.h>

#include "harness.h"
#include "twin.h"

#define RX	  (PROT_READ | PROT_EXEC)
#define RW	  (PROT_READ | PROT_WRITE)
#define HUGE_PAGE (2UL << 20)
/* <linux/fs.h> clashes with <sys/mount.h>. */
#define GET_GENERATION _IOR('v', 1, long)

static int open_new(const char *name)
{
	int fd = must(open(name, O_RDWR | O_CREAT, 0755));

	must(ftruncate(fd, 8 * PAGE));
	return fd;
}

static void map_new(const char *name)
{
	int fd = open_new(name);

	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	close(fd);
}

static long map_in_every_way(long unused __attribute__((unused)))
{
	int fd = open_new("file");

	for (int prot = 0; prot < 8; prot++) {
		map(PAGE, prot, MAP_PRIVATE, fd, 3 * PAGE);
		map(PAGE, prot, MAP_SHARED, fd, 3 * PAGE);
		map(PAGE, prot, MAP_PRIVATE, -1, 0);
		map(PAGE, prot, MAP_SHARED, -1, 0);
	}
	map(PAGE, RX, MAP_PRIVATE | MAP_LOCKED, open_new("locked"), 0);
	map(PAGE, RX, MAP_PRIVATE, fd, 1L << 40);
	/* Without write access, the VMA has VM_MAYSHARE but not VM_SHARED. */
	close(open_new("read-only"));
	map(PAGE, RX, MAP_SHARED, must(open("read-only", O_RDONLY)), 0);
	return 0;
}

TEST(protections_and_flags)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	enter_scratch("/tmp");
	EXPECT_EQ(0, scene_play(&scene, map_in_every_way, 0));
	for (__u32 prot = 0; prot < 8; prot++) {
		__u16 misc = PERF_RECORD_MISC_USER |
			     (prot & PROT_EXEC ? 0 : PERF_RECORD_MISC_MMAP_DATA);

		EXPECT_EQ(2, COUNT(log, is_mapping_of(r, "/file") && r->prot == prot &&
						r->misc == misc && r->pgoff == 3 * PAGE));
	}
	EXPECT_EQ(8, COUNT(log, is_mapping_of(r, "/file") && r->flags == MAP_SHARED));
	EXPECT_EQ(8, COUNT(log, is_mapping_of(r, "/dev/zero (deleted)")));
	EXPECT_LE(8, COUNT(log, is_mapping_of(r, "//anon") && !r->ino));
	EXPECT_EQ(1, COUNT(log, r->pgoff == 1ULL << 40));
	EXPECT_EQ(MAP_PRIVATE | MAP_LOCKED, FIND(log, is_mapping_of(r, "/locked"))->flags);
	EXPECT_EQ(MAP_SHARED, FIND(log, is_mapping_of(r, "/read-only"))->flags);
	EXPECT_EQ(17, COUNT(&scene.mmap.perf,
			    r->type == PERF_RECORD_MMAP && is_mapping_of(r, "/file")));
}

static long map_nameless_things(long unused __attribute__((unused)))
{
	int deleted = open_new("deleted"), memory = must(memfd_create("jit", 0));
	int segment = must(shmget(IPC_PRIVATE, PAGE, 0600));
	unsigned long aio = 0;

	must(unlink("deleted"));
	map(PAGE, RX, MAP_PRIVATE, deleted, 0);
	map(PAGE, RX, MAP_SHARED, memory, 0);
	map(PAGE, RX, MAP_PRIVATE, must(open("/dev/zero", O_RDONLY)), 0);
	map(HUGE_PAGE, RW, MAP_PRIVATE | MAP_HUGETLB | MAP_NORESERVE, -1, 0);
	must(shmat(segment, NULL, 0));
	must(shmctl(segment, IPC_RMID, NULL));
	must(syscall(SYS_io_setup, 1, &aio));
	return 0;
}

TEST(deleted_and_special_files)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	enter_scratch("/tmp");
	EXPECT_EQ(0, scene_play(&scene, map_nameless_things, 0));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/deleted (deleted)")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/memfd:jit (deleted)")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/dev/zero")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/SYSV00000000 (deleted)")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/[aio] (deleted)")));
	EXPECT_EQ(1, COUNT(log, (r->flags & MAP_HUGETLB) && r->len == HUGE_PAGE));
}

static long split_and_merge(long unused __attribute__((unused)))
{
	char *start = map(5 * PAGE, PROT_NONE, MAP_PRIVATE, -1, 0) + PAGE;
	int fd = open_new("merged");

	for (int page = 0; page < 3; page++)
		must(mmap(start + page * PAGE, PAGE, RX, MAP_PRIVATE | MAP_FIXED, fd, page * PAGE));
	must(mprotect(start + PAGE, PAGE, PROT_READ));
	must(mprotect(start + PAGE, PAGE, RX));
	/* perf has no record for these. */
	must(mremap(start, 3 * PAGE, 6 * PAGE, MREMAP_MAYMOVE));
	must(munmap(start, PAGE));
	return 0;
}

TEST(a_record_covers_the_merged_vma)
{
	static const __u64 pages[] = { 1, 2, 3, 1, 3 };
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	enter_scratch("/tmp");
	EXPECT_EQ(0, scene_play(&scene, split_and_merge, 0));
	KEEP(log, is_mapping_of(r, "/merged"));
	ASSERT_EQ(ARRAY_SIZE(pages), log->nr);
	for (size_t i = 0; i < log->nr; i++)
		EXPECT_EQ(pages[i] * PAGE, log->at[i].len);
}

static long grow_stack_and_heap(long unused __attribute__((unused)))
{
	volatile char *deep = alloca(1 << 20);
	char *end;

	deep[0] = 1;
	must(sbrk(4 * PAGE));
	end = sbrk(4 * PAGE);
	must(mprotect(end - (long)end % PAGE, PAGE, RX));
	return (long)end;
}

TEST(stack_and_a_heap_in_pieces)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	__u64 in_heap;

	scene_start(&scene, actor_start());
	in_heap = actor_call(&scene.actor, grow_stack_and_heap, 0);
	actor_finish(&scene.actor, NULL, 0);
	EXPECT_EQ(0, scene_differences(&scene));
	EXPECT_LE(2, COUNT(log, in_heap - r->addr < r->len));
	EXPECT_LE(1, COUNT(log, is_mapping_of(r, "[stack]") && r->len > 1 << 20));
}

static long exec_with_small_heap_steps(long unused __attribute__((unused)))
{
	must(setenv("MALLOC_TOP_PAD_", "0", 1));
	return must(execl("/bin/sh", "sh", "-c", "exec ls / >/dev/null", NULL));
}

/* Kernels disagree on whether the first growth is "[heap]" or "//anon". */
TEST(heap_from_its_first_growth)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	const struct record *ls;
	__u64 start;

	EXPECT_EQ(0, scene_play(&scene, exec_with_small_heap_steps, 0));
	/* The shell's heap may grow only once. */
	ls = FIND(log, is_exec(r) && !strcmp(r->name, "ls"));
	start = FIND(log, r > ls && is_mapping_of(r, "[heap]"))->addr;
	EXPECT_LE(2, COUNT(log, is_mapping(r) && r->addr == start));
}

static long exec_with_long_argument(long unused __attribute__((unused)))
{
	static char argument[64 << 10];

	memset(argument, 'a', sizeof(argument) - 1);
	return must(execl("/usr/bin/true", "true", argument, NULL));
}

TEST(stack_growth_in_exec)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	EXPECT_EQ(0, scene_play(&scene, exec_with_long_argument, 0));
	/* The VMA is in an address space that the task does not have yet. */
	EXPECT_LT(FIND(log, is_mapping(r) && r->len >= 64 << 10), FIND(log, is_exec(r)));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "[vdso]")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "[vvar]")));
}

#define LONGEST_NAME (PATH_MAX - 9)

static long map_long_paths(long unused __attribute__((unused)))
{
	char name[NAME_MAX + 1] = {}, path[PATH_MAX];
	int length;

	require(getcwd(path, sizeof(path)));
	memset(name, 'd', 200);
	for (length = strlen(path); length < LONGEST_NAME - 230; length += 201) {
		must(mkdir(name, 0755));
		must(chdir(name));
	}
	for (int total = LONGEST_NAME - 16; total <= LONGEST_NAME + 8; total++) {
		int fd;

		memset(name, 0, sizeof(name));
		memset(name, 'f', total - length - 1);
		map_new(name);
		fd = open_new(name);
		must(unlink(name));
		map(PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
	}
	return 0;
}

/* The module starts a path at the root, or at what it remembers of another mount. */
FIXTURE(names){};

FIXTURE_VARIANT(names)
{
	const char *parent;
};

FIXTURE_VARIANT_ADD(names, root_mount){ "/var/tmp" };
FIXTURE_VARIANT_ADD(names, other_mount){ "/tmp" };

FIXTURE_SETUP(names)
{
	enter_scratch(variant->parent);
}

FIXTURE_TEARDOWN(names)
{
}

TEST_F(names, paths_around_the_limit)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	EXPECT_EQ(0, scene_play(&scene, map_long_paths, 0));
	EXPECT_EQ(2, COUNT(log, strlen(r->name) == LONGEST_NAME));
	EXPECT_EQ(8, COUNT(log, is_mapping_of(r, "//toolong") && r->prot == RX && !r->ino));
	EXPECT_EQ(18, COUNT(log, is_mapping_of(r, "//toolong") && r->prot == PROT_READ));
}

static long map_after_each_change(long unused __attribute__((unused)))
{
	int fd;

	private_mounts();
	must(mkdir("old", 0755));
	fd = open_new("old/a");
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	must(rename("old/a", "old/a-name-that-is-too-long-to-be-kept-in-its-dentry"));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	must(rename("old/a-name-that-is-too-long-to-be-kept-in-its-dentry", "old/b"));
	must(rename("old", "new"));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	must(mount("none", "new", "tmpfs", 0, NULL));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	must(umount("new"));
	must(unlink("new/b"));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	return 0;
}

TEST_F(names, follow_rename_mount_and_unlink)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;

	EXPECT_EQ(0, scene_play(&scene, map_after_each_change, 0));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/old/a")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "-its-dentry")));
	EXPECT_EQ(2, COUNT(log, is_mapping_of(r, "/new/b")));
	EXPECT_EQ(1, COUNT(log, is_mapping_of(r, "/new/b (deleted)")));
}

#define LONG_FOLDER "a-name-that-is-too-long-to-be-kept-in-its-dentry"

static long rename_for_ever(long unused __attribute__((unused)))
{
	while (!rename("short", LONG_FOLDER) && !rename(LONG_FOLDER, "short"))
		;
	die("rename: %m");
}

/* perf and the mirror can see different names here, so either true name is accepted. */
TEST_F(names, are_whole_during_a_rename)
{
	struct actor renamer = actor_start();
	const char *here = getcwd(NULL, 0);
	const char *paths[] = { format("%s/short/file", here),
				format("%s/" LONG_FOLDER "/file", here) };
	long seen[2] = {}, rounds = 0;
	struct stream stream;
	void *page;

	must(mkdir("short", 0755));
	page = map(PAGE, PROT_READ, MAP_PRIVATE, open_new("short/file"), 0);
	pin(!ACTOR_CPU);
	stream = stream_watch(0, ATTR(.mmap = 1, .mmap2 = 1), CONFIG());
	actor_post(&renamer, rename_for_ever, 0);
	while (rounds < scaled(200) || !seen[0] || !seen[1]) {
		for (int i = 0; i < 200; i++)
			must(mprotect(page, PAGE, i % 2 ? PROT_READ : RX));
		stream_drain(&stream);
		for (int i = 0; i < 2; i++)
			seen[i] += COUNT(&stream.log, !strcmp(r->name, paths[i]));
		ASSERT_EQ(100 * ++rounds, seen[0] + seen[1]);
		log_clear(&stream.log);
	}
	actor_kill(&renamer);
}

static long map_in_chroot(long unused __attribute__((unused)))
{
	int outside = open_new("outside");

	must(mkdir("jail", 0755));
	must(chroot("jail"));
	map_new("/inside");
	map(PAGE, RX, MAP_PRIVATE, outside, 0);
	return 0;
}

TEST_F(names, inside_a_chroot)
{
	struct scene scene;

	EXPECT_EQ(0, scene_play(&scene, map_in_chroot, 0));
	EXPECT_EQ(1, COUNT(&scene.mmap2.perf, !strcmp(r->name, "/inside")));
	EXPECT_EQ(1, COUNT(&scene.mmap2.perf, is_mapping_of(r, "/outside")));
}

static long map_from_detached_mount(long unused __attribute__((unused)))
{
	int fd;

	private_mounts();
	must(mkdir("mount", 0755));
	must(mount("none", "mount", "tmpfs", 0, NULL));
	fd = open_new("mount/file");
	must(umount2("mount", MNT_DETACH));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	return 0;
}

TEST(detached_mount)
{
	struct scene scene;

	enter_scratch("/tmp");
	EXPECT_EQ(0, scene_play(&scene, map_from_detached_mount, 0));
	EXPECT_EQ(1, COUNT(&scene.mmap2.perf, !strcmp(r->name, "/file")));
}

FIXTURE(filesystem){};

FIXTURE_VARIANT(filesystem)
{
	const char *parent;
	/* Puts the program at ./dir/true. */
	const char *prepare;
	bool has_generation;
};

#define PLAIN_FOLDER "mkdir dir && cp /usr/bin/true dir"

FIXTURE_VARIANT_ADD(filesystem, ext4){ "/mnt/ext4", PLAIN_FOLDER, true };
FIXTURE_VARIANT_ADD(filesystem, tmpfs){ "/tmp", PLAIN_FOLDER, false };
FIXTURE_VARIANT_ADD(filesystem, btrfs){ "/mnt/btrfs", PLAIN_FOLDER, true };
FIXTURE_VARIANT_ADD(filesystem, overlayfs){
	"/mnt/ext4",
	"mkdir lower upper work dir && cp /usr/bin/true lower && "
	"mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay dir",
	false,
};

FIXTURE_SETUP(filesystem)
{
	if (!strcmp(variant->parent, "/mnt/btrfs"))
		shell("mount-scratch btrfs");
	private_mounts();
	enter_scratch(variant->parent);
	shell(variant->prepare);
}

FIXTURE_TEARDOWN(filesystem)
{
}

static long map_and_exec(long unused __attribute__((unused)))
{
	int fd = open_new("dir/new");

	must(mprotect(map(PAGE, PROT_READ, MAP_SHARED, fd, 0), PAGE, RX));
	must(unlink("dir/new"));
	map(PAGE, RX, MAP_PRIVATE, fd, 0);
	return must(execl("dir/true", "true", NULL));
}

TEST_F(filesystem, identity)
{
	struct scene scene;
	struct log *log = &scene.mmap2.perf;
	const struct record *program;
	struct stat status;
	long generation = 0;

	EXPECT_EQ(0, scene_play(&scene, map_and_exec, 0));
	program = FIND(log, is_mapping_of(r, "/true") && r->prot == RX);
	must(stat("dir/true", &status));
	EXPECT_EQ(status.st_ino, program->ino);
	if (variant->has_generation) {
		must(ioctl(must(open("dir/true", O_RDONLY)), GET_GENERATION, &generation));
		EXPECT_EQ((__u32)generation, program->generation);
	}
	EXPECT_EQ(3, COUNT(log, strstr(r->name, "/new")));
	EXPECT_LE(1, COUNT(&scene.build_id.perf, is_mapping_of(r, "/true") && r->build_id));
}

TEST_HARNESS_MAIN
