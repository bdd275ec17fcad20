// SPDX-License-Identifier: GPL-2.0-only
/* The module remembers where mounts are. No name may be stale for that, and real perf is the judge. */
/* test-runs: everywhere */
#include <stdatomic.h>

#include "harness.h"
#include "twin.h"

#define RX	  (PROT_READ | PROT_EXEC)
#define NR_PLACES 8

static void mount_new(const char *folder)
{
	must(mkdir(folder, 0755));
	must(mount("none", folder, "tmpfs", 0, NULL));
}

static void move_mount_to(const char *from, const char *to)
{
	must(mount(from, to, NULL, MS_MOVE, NULL));
}

static int open_new(const char *name)
{
	return must(open(name, O_RDONLY | O_CREAT, 0755));
}

/* The first mapping fills the cache, and the second uses it. */
static void map_twice(int fd)
{
	for (int i = 0; i < 2; i++)
		must(munmap(map(PAGE, RX, MAP_PRIVATE, fd, 0), PAGE));
}

/* Makes the mounts outer and outer/folder/inner. Returns a file on the second, mapped twice. */
static int set_up(void)
{
	int fd;

	private_mounts();
	mount_new("outer");
	must(mkdir("outer/folder", 0755));
	mount_new("outer/folder/inner");
	fd = open_new("outer/folder/inner/file");
	map_twice(fd);
	return fd;
}

FIXTURE(mounts)
{
	struct scene scene;
};

FIXTURE_SETUP(mounts)
{
	enter_scratch("/var/tmp");
}

FIXTURE_TEARDOWN(mounts)
{
}

#define PLAY(function) EXPECT_EQ(0, scene_play(&self->scene, function, 0))
#define ENDING_IN(end) COUNT(&self->scene.mmap2.perf, is_mapping_of(r, end))
#define NAMED(path)    COUNT(&self->scene.mmap2.perf, !strcmp(r->name, path))

static long move_and_rename(long unused __attribute__((unused)))
{
	const int fd = set_up();

	must(rename("outer/folder", "outer/renamed"));
	map_twice(fd);
	must(mkdir("outer/moved", 0755));
	move_mount_to("outer/renamed/inner", "outer/moved");
	map_twice(fd);
	must(mkdir("elsewhere", 0755));
	move_mount_to("outer", "elsewhere");
	map_twice(fd);
	must(umount2("elsewhere", MNT_DETACH));
	map_twice(fd);
	return 0;
}

TEST_F(mounts, follow_what_is_above_them)
{
	PLAY(move_and_rename);
	EXPECT_EQ(2, ENDING_IN("/outer/renamed/inner/file"));
	EXPECT_EQ(2, ENDING_IN("/outer/moved/file"));
	EXPECT_EQ(2, ENDING_IN("/elsewhere/moved/file"));
	EXPECT_EQ(2, NAMED("/file"));
}

static long change_root(long unused __attribute__((unused)))
{
	const int fd = set_up(), home = must(open(".", O_PATH));

	must(mkdir("aside", 0755));
	must(chroot("outer/folder"));
	map_twice(fd);
	must(chroot("outer/folder/inner"));
	map_twice(fd);
	must(chroot("aside"));
	map_twice(fd);
	must(fchdir(home));
	must(chroot("outer"));
	map_twice(fd);
	return 0;
}

TEST_F(mounts, follow_the_root)
{
	PLAY(change_root);
	EXPECT_EQ(2, NAMED("/inner/file"));
	EXPECT_EQ(2, NAMED("/file"));
	EXPECT_EQ(2, NAMED("/folder/inner/file"));
	EXPECT_EQ(4, ENDING_IN("/outer/folder/inner/file"));
}

static long pivot(long unused __attribute__((unused)))
{
	const int on_old_root = open_new("left"), fd = set_up();

	must(mkdir("outer/old", 0755));
	must(syscall(SYS_pivot_root, "outer", "outer/old"));
	map_twice(fd);
	map_twice(must(open("left", O_RDONLY)));
	map_twice(on_old_root);
	return 0;
}

TEST_F(mounts, follow_a_pivot_root)
{
	PLAY(pivot);
	EXPECT_EQ(2, NAMED("/folder/inner/file"));
	EXPECT_EQ(2, COUNT(&self->scene.mmap2.perf, !strncmp(r->name, "/old/var/tmp/", 13)));
}

/* The file stays on a mount of the first namespace, where a child moves that mount. */
static long leave_namespace(long unused __attribute__((unused)))
{
	const int fd = set_up(), first = must(open("/proc/self/ns/mnt", O_RDONLY));
	const char *here = getcwd(NULL, 0);
	pid_t child;

	must(mkdir("moved", 0755));
	private_mounts();
	mount_new("another");
	map_twice(fd);
	child = must(fork());
	if (!child) {
		must(setns(first, CLONE_NEWNS));
		must(chdir(here));
		move_mount_to("outer", "moved");
		_exit(0);
	}
	reap(child);
	map_twice(fd);
	must(setns(first, CLONE_NEWNS));
	map_twice(fd);
	return 0;
}

TEST_F(mounts, follow_a_move_in_another_namespace)
{
	PLAY(leave_namespace);
	EXPECT_EQ(4, ENDING_IN("/outer/folder/inner/file"));
	EXPECT_EQ(4, ENDING_IN("/moved/folder/inner/file"));
}

static long bind_and_take_away(long unused __attribute__((unused)))
{
	int fd;

	close(set_up());
	close(open_new("bound"));
	must(mount("outer/folder/inner/file", "bound", NULL, MS_BIND, NULL));
	fd = must(open("bound", O_RDONLY));
	map_twice(fd);
	must(unlink("outer/folder/inner/file"));
	map_twice(fd);

	/* A mount whose mount point is then moved out of the bind mount that it is on. */
	must(mkdir("view", 0755));
	must(mkdir("outer/folder/escapes", 0755));
	must(mount("outer/folder", "view", NULL, MS_BIND, NULL));
	mount_new("view/escapes/point");
	fd = open_new("view/escapes/point/file");
	map_twice(fd);
	must(rename("outer/folder/escapes", "outer/escaped"));
	map_twice(fd);
	return 0;
}

TEST_F(mounts, bind_mounts_lose_their_files)
{
	PLAY(bind_and_take_away);
	EXPECT_EQ(2, ENDING_IN("/bound"));
	EXPECT_EQ(2, ENDING_IN("/bound (deleted)"));
	EXPECT_EQ(2, ENDING_IN("/view/escapes/point/file"));
	EXPECT_EQ(2, NAMED("/"));
}

/* More mounts than the cache holds, with paths on both sides of the longest that it takes. */
static long use_many_mounts(long unused __attribute__((unused)))
{
	int fds[NAME_MAX];

	private_mounts();
	for (int i = 0; i < NAME_MAX; i++) {
		mount_new(format("%0*d", i + 1, 0));
		fds[i] = open_new(format("%0*d/file", i + 1, 0));
	}
	for (int i = 0; i < NAME_MAX; i++)
		map_twice(fds[i]);
	return 0;
}

TEST_F(mounts, with_names_of_every_length)
{
	PLAY(use_many_mounts);
	EXPECT_EQ(2 * NAME_MAX, ENDING_IN("0/file"));
}

/* The kernel soon gives the memory of a mount to the next one. */
static long mount_again_and_again(long unused __attribute__((unused)))
{
	private_mounts();
	for (int i = 0; i < 20; i++) {
		int fd;

		mount_new(format("place-%d", i));
		fd = open_new(format("place-%d/file", i));
		map_twice(fd);
		close(fd);
		must(umount(format("place-%d", i)));
	}
	return 0;
}

TEST_F(mounts, that_come_and_go)
{
	PLAY(mount_again_and_again);
	EXPECT_EQ(40, ENDING_IN("/file"));
}

/* One thread keeps changing a file's path, which after change number N is paths[N % NR_PLACES]. */
static struct {
	char *paths[NR_PLACES];
	int roots[NR_PLACES];
	atomic_long begun, finished, mappings;
	atomic_bool over;
} race_state;

static void name_places(const char *pattern)
{
	const char *here = getcwd(NULL, 0);

	for (int i = 0; i < NR_PLACES; i++)
		must(asprintf(&race_state.paths[i], "%s/%d%s/file", here, i, pattern));
}

static int prepare_renames(void)
{
	name_places("/mount");
	must(mkdir("0", 0755));
	mount_new("0/mount");
	return open_new("0/mount/file");
}

static void rename_folder(int from, int to)
{
	must(rename(format("%d", from), format("%d", to)));
}

static int prepare_moves(void)
{
	name_places("");
	mount_new("0");
	for (int i = 1; i < NR_PLACES; i++)
		must(mkdir(format("%d", i), 0755));
	return open_new("0/file");
}

static void move_own_mount(int from, int to)
{
	move_mount_to(format("%d", from), format("%d", to));
}

static int prepare_moves_above(void)
{
	close(prepare_moves());
	name_places("/mount");
	mount_new("0/mount");
	return open_new("0/mount/file");
}

static void enter_root(int from __attribute__((unused)), int to)
{
	must(fchdir(race_state.roots[to]));
	must(chroot("."));
}

static int prepare_chroots(void)
{
	static char deepest[] = "/a/a/a/a/a/a/a/a/mount/file";
	int fd;

	for (size_t i = 0; i < NR_PLACES; i++) {
		race_state.roots[i] = must(open(".", O_PATH));
		race_state.paths[i] = deepest + i * strlen("/a");
		must(mkdir("a", 0755));
		must(chdir("a"));
	}
	mount_new("mount");
	fd = open_new("mount/file");
	enter_root(0, 0);
	return fd;
}

FIXTURE(race){};

FIXTURE_VARIANT(race)
{
	int (*prepare)(void);
	void (*change)(int from, int to);
};

FIXTURE_VARIANT_ADD(race, renames){ prepare_renames, rename_folder };
FIXTURE_VARIANT_ADD(race, moves){ prepare_moves, move_own_mount };
FIXTURE_VARIANT_ADD(race, moves_above){ prepare_moves_above, move_own_mount };
FIXTURE_VARIANT_ADD(race, chroots){ prepare_chroots, enter_root };

FIXTURE_SETUP(race)
{
	enter_scratch("/var/tmp");
}

FIXTURE_TEARDOWN(race)
{
}

static void *keep_changing(void *argument)
{
	const FIXTURE_VARIANT(race) *variant = argument;

	pin(ACTOR_CPU);
	for (long number = 1; !race_state.over; number++) {
		/* Enough mappings for the cache to be filled and used, and then some at random. */
		const long due = race_state.mappings + 3;

		while (race_state.mappings < due && !race_state.over)
			sched_yield();
		race_state.begun = number;
		variant->change((number - 1) % NR_PLACES, number % NR_PLACES);
		race_state.finished = number;
	}
	return NULL;
}

/* The changes whose paths a mapping may show. */
struct window {
	long first, last;
};

static bool is_within(const char *name, struct window window)
{
	for (long number = window.first; number <= window.last; number++) {
		if (!strcmp(name, race_state.paths[number % NR_PLACES]))
			return true;
	}
	return false;
}

/* perf writes a moment later, so the two must be equal only if no change was under way. */
TEST_F(race, no_name_is_stale)
{
	struct perf_event_attr attr = ATTR(.mmap = 1, .mmap2 = 1);
	struct window windows[200];
	long raced = 0, calm = 0;
	pthread_t changer;
	struct twin twin;
	void *page;

	private_mounts();
	pin(!ACTOR_CPU);
	attr.sample_type = USUAL_SAMPLE_ID;
	twin = twin_watch(gettid(), attr, TWIN_RING_SIZE);
	page = map(PAGE, PROT_READ, MAP_PRIVATE, variant->prepare(), 0);
	changer = start_thread(keep_changing, (void *)variant);

	while (race_state.finished < scaled(200) || !raced || !calm) {
		for (size_t i = 0; i < ARRAY_SIZE(windows); i++) {
			windows[i].first = race_state.finished;
			must(mprotect(page, PAGE, RX));
			windows[i].last = race_state.begun;
			must(mprotect(page, PAGE, PROT_READ));
			race_state.mappings++;
		}
		twin_read(&twin);
		KEEP(&twin.perf, r->type != PERF_RECORD_FORK);
		KEEP(&twin.mirror.log, r->type != PERF_RECORD_FORK);
		ASSERT_EQ(ARRAY_SIZE(windows), twin.perf.nr);
		ASSERT_EQ(ARRAY_SIZE(windows), twin.mirror.log.nr);
		for (size_t i = 0; i < ARRAY_SIZE(windows); i++) {
			const char *ours = twin.mirror.log.at[i].name;

			ASSERT_TRUE(is_within(twin.perf.at[i].name, windows[i]));
			ASSERT_TRUE(is_within(ours, windows[i]))
			{
				TH_LOG("ours is %s, and perf's is %s", ours, twin.perf.at[i].name);
			}
			raced += windows[i].first < windows[i].last;
			calm += windows[i].first == windows[i].last;
		}
		log_clear(&twin.perf);
		log_clear(&twin.mirror.log);
	}
	race_state.over = true;
	pthread_join(changer, NULL);
}

TEST_HARNESS_MAIN
