// SPDX-License-Identifier: GPL-2.0-only
/* COMPANION records: the file ids that they carry, and that each stays with its record. */
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <linux/fs.h>
#include <sys/sysmacros.h>

#include "harness.h"

#define CODE		.mmap = 1, .mmap2 = 1
#define FILE_IDS(...)	CONFIG(.flags = PERFMIRROR_F_FILE_ID, __VA_ARGS__)
#define MAPPING_OF(end) (r->type == PERF_RECORD_MMAP2 && is_mapping_of(r, end))

/* NULL if @mapping has no companion. */
static const struct perfmirror_file_id *file_id_of(const struct log *log,
						   const struct record *mapping)
{
	const struct record *next = mapping + 1;
	const struct perfmirror_item *item;

	if (next == log->at + log->nr || !is_companion(next))
		return NULL;
	item = next->payload;
	require(item->type == PERFMIRROR_ITEM_FILE_ID);
	require(item->size == sizeof(struct perfmirror_file_id));
	require(((struct perfmirror_synth *)next->raw)->payload_size == sizeof(*item) + item->size);
	require(next->pid == mapping->pid && next->tid == mapping->tid);
	require(next->sample.pid == mapping->sample.pid && next->sample.tid == mapping->sample.tid);
	require(next->sample.time == mapping->sample.time);
	require(next->sample.id == mapping->sample.id && next->sample.cpu == mapping->sample.cpu);
	require(next->sample.stream_id == mapping->sample.stream_id);
	require(next->sample.identifier == mapping->sample.identifier);
	return (const void *)(item + 1);
}

/* stat() gives each subvolume a device of its own. This is the file system's. */
static dev_t btrfs_device(void)
{
	FILE *mounts = popen("awk '$5 == \"/mnt/btrfs\" { print $3 }' /proc/self/mountinfo", "r");
	unsigned int maj, min;

	require(mounts && fscanf(mounts, "%u:%u", &maj, &min) == 2);
	pclose(mounts);
	return makedev(maj, min);
}

/* What system calls tell of a file on ext4 or btrfs. */
static struct perfmirror_file_id true_id(const char *path)
{
	struct btrfs_ioctl_ino_lookup_args lookup = { .objectid = BTRFS_FIRST_FREE_OBJECTID };
	const int fd = must(open(path, O_RDONLY));
	struct stat status;
	long generation = 0;

	must(fstat(fd, &status));
	must(ioctl(fd, FS_IOC_GETVERSION, &generation));
	if (!ioctl(fd, BTRFS_IOC_INO_LOOKUP, &lookup))
		status.st_dev = btrfs_device();
	close(fd);
	return (struct perfmirror_file_id){ major(status.st_dev), minor(status.st_dev),
					    status.st_ino, generation, lookup.treeid };
}

/* Whether the mapping whose name ends in @end is known to be of the file @path. */
static bool is_file(const struct log *log, const char *end, const char *path)
{
	const struct record *r = FIND(log, MAPPING_OF(end));
	const struct perfmirror_file_id own = { r->maj, r->min, r->ino, r->generation, 0 };
	const struct perfmirror_file_id expected = true_id(path);

	return !memcmp(file_id_of(log, r) ?: &own, &expected, sizeof(expected));
}

static void enter_btrfs(void)
{
	shell("mount-scratch btrfs");
	enter_scratch("/mnt/btrfs");
	shell("echo >file");
}

static struct stream watch_maps_of(const char *const *paths, struct perf_event_attr attr,
				   struct perfmirror_config config)
{
	struct stream stream = stream_watch(0, attr, config);

	while (*paths)
		map_path((long)*paths++);
	stream_finish(&stream);
	return stream;
}

#define PATHS(...) ((const char *const[]){ __VA_ARGS__, NULL })

TEST(subvolumes_differ)
{
	struct stream stream;
	const struct record *first, *second;

	enter_btrfs();
	shell("subvolume one && echo >one/file && subvolume two one");
	stream = watch_maps_of(PATHS("one/file", "two/file"), ATTR(CODE), FILE_IDS());

	first = FIND(&stream.log, MAPPING_OF("/one/file"));
	second = FIND(&stream.log, MAPPING_OF("/two/file"));
	EXPECT_TRUE(first->min == second->min && first->ino == second->ino &&
		    first->generation == second->generation);
	EXPECT_TRUE(is_file(&stream.log, "/one/file", "one/file"));
	EXPECT_TRUE(is_file(&stream.log, "/two/file", "two/file"));
	EXPECT_FALSE(is_file(&stream.log, "/two/file", "one/file"));
}

FIXTURE(overlay){};

FIXTURE_VARIANT(overlay)
{
	const char *parent;
};

FIXTURE_VARIANT_ADD(overlay, on_ext4){ "/mnt/ext4" };
FIXTURE_VARIANT_ADD(overlay, on_btrfs){ "/mnt/btrfs" };

FIXTURE_SETUP(overlay)
{
	shell("mount-scratch btrfs");
	private_mounts();
	enter_scratch(variant->parent);
	shell("mkdir lower upper work empty a b nested &&"
	      "echo | tee lower/file lower/changed >lower/deep &&"
	      "mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work overlay a &&"
	      "mount -t overlay -o lowerdir=lower:empty overlay b &&"
	      "mount -t overlay -o lowerdir=b:empty overlay nested && echo >>a/changed");
}

FIXTURE_TEARDOWN(overlay)
{
}

TEST_F(overlay, gives_the_layers_file)
{
	struct stream stream =
		watch_maps_of(PATHS("a/file", "b/file", "a/changed", "b/changed", "nested/deep"),
			      ATTR(CODE), FILE_IDS());

	EXPECT_TRUE(is_file(&stream.log, "/a/file", "lower/file"));
	EXPECT_TRUE(is_file(&stream.log, "/b/file", "lower/file"));
	EXPECT_TRUE(is_file(&stream.log, "/a/changed", "upper/changed"));
	EXPECT_TRUE(is_file(&stream.log, "/b/changed", "lower/changed"));
	EXPECT_TRUE(is_file(&stream.log, "/deep", "lower/deep"));
}

TEST(only_where_needed_and_asked_for)
{
	struct stream streams[4];

	enter_btrfs();
	shell("cp /usr/bin/true program && echo >/tmp/companion");
	streams[0] = watch_maps_of(PATHS("/usr/bin/true", "/tmp/companion"), ATTR(CODE),
				   FILE_IDS());
	streams[1] = watch_maps_of(PATHS("file"), ATTR(CODE), CONFIG());
	streams[2] = watch_maps_of(PATHS("file"), ATTR(.mmap = 1), FILE_IDS());
	streams[3] = watch_maps_of(PATHS("program"), ATTR(CODE, .build_id = 1), FILE_IDS());
	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		EXPECT_LT(0, COUNT(&streams[i].log, is_mapping(r)));
		EXPECT_EQ(0, COUNT(&streams[i].log, is_companion(r)));
	}
	must(unlink("/tmp/companion"));
}

TEST(a_moved_mapping_has_one)
{
	struct stream stream;
	void *old, *new;

	SKIP_WITHOUT_EXACT_MAPS();
	enter_btrfs();
	old = map(PAGE, PROT_READ, MAP_PRIVATE, must(open("file", O_RDONLY)), 0);
	new = map(PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	stream = stream_watch(0, ATTR(ALL_STATE),
			      CONFIG(.flags = PERFMIRROR_F_FILE_ID | PERFMIRROR_F_EXACT_MAPS));
	ASSERT_EQ(new, mremap(old, PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, new));
	stream_finish(&stream);
	EXPECT_TRUE(is_file(&stream.log, "/file", "file"));
}

/* A ring holds its records in one of two ways, by whether they can be ordered by their times. */
FIXTURE(pairs)
{
	struct perf_event_attr attr;
};

FIXTURE_VARIANT(pairs)
{
	bool timed;
};

FIXTURE_VARIANT_ADD(pairs, with_times){ true };
FIXTURE_VARIANT_ADD(pairs, without_times){ false };

FIXTURE_SETUP(pairs)
{
	enter_btrfs();
	self->attr = variant->timed ? ATTR(CODE, .comm = 1) : BARE_ATTR(CODE, .comm = 1);
}

FIXTURE_TEARDOWN(pairs)
{
}

static long map_file(long count)
{
	const int fd = must(open("file", O_RDONLY));

	for (long i = 0; i < count; i++) {
		void *address = map(PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

		/* A few stay, for snapshots. */
		if (i >= 300)
			must(munmap(address, PAGE));
		if (i % 3 == 0)
			mark(i);
	}
	return close(fd);
}

/* It is fatal if a read ends between the two of a pair. Returns as stream_read(). */
static ssize_t read_whole_pairs(struct stream *stream, size_t size)
{
	const ssize_t got = stream_read(stream, size);

	if (got > 0 && is_mapping_of(&stream->log.at[stream->log.nr - 1], "/file"))
		die("a read of %zu bytes ends before a companion", size);
	return got;
}

static long count_pairs(const struct log *log)
{
	const long count = COUNT(log, is_companion(r));

	require(count == COUNT(log, MAPPING_OF("/file")));
	require(count == COUNT(log, MAPPING_OF("/file") && file_id_of(log, r)));
	return count;
}

TEST_F(pairs, a_read_has_both_or_neither)
{
	struct actor actor = actor_start();
	struct stream stream =
		stream_watch(actor.pid, self->attr,
			     CONFIG(.flags = PERFMIRROR_F_FILE_ID | PERFMIRROR_F_SNAPSHOT));
	long too_small = 0;
	ssize_t got;

	actor_call(&actor, map_file, 300);
	stream_ioctl(&stream, PERFMIRROR_IOC_SNAPSHOT, 0);
	stream_ioctl(&stream, PERFMIRROR_IOC_STOP, 0);
	for (size_t i = 0; (got = read_whole_pairs(&stream, 8 + i % 101 * 8)); i++) {
		ASSERT_TRUE(got > 0 || got == -EMSGSIZE || got == -EAGAIN);
		too_small += got == -EMSGSIZE;
	}
	stream_read_to_end(&stream);
	EXPECT_LT(0, too_small);
	EXPECT_EQ(600, count_pairs(&stream.log));
	EXPECT_EQ(300, COUNT(&stream.log, is_companion(r) && r->cpu == PERFMIRROR_NO_CPU));
	actor_kill(&actor);
}

TEST_F(pairs, a_fault_in_the_companion_keeps_both)
{
	char *buffer = map(2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const struct stream whole = watch_maps_of(PATHS("file"), self->attr, FILE_IDS());
	struct stream stream = stream_watch(0, self->attr, FILE_IDS());

	must(mprotect(buffer + PAGE, PAGE, PROT_NONE));
	map_path((long)"file");
	EXPECT_EQ(EFAULT,
		  errno_of(read(stream.fd, buffer + PAGE - whole.log.at[0].size - 8, PAGE)));
	stream_finish(&stream);
	EXPECT_EQ(1, count_pairs(&stream.log));
}

static long map_file_and_exit(long count)
{
	_exit(map_file(count));
}

TEST_F(pairs, lost_together_and_never_parted_by_another_cpu)
{
	struct stream stream = stream_open(self->attr, FILE_IDS(.ring_size = PAGE));
	struct actor actors[] = { actor_start(), actor_start() };
	const long count = scaled(3000);
	struct perfmirror_stats stats;
	uint64_t seed = 1;

	for (int cpu = 0; cpu < 2; cpu++) {
		stream_hook(&stream, PERFMIRROR_TARGET_THREAD, actors[cpu].pid);
		actor_call(&actors[cpu], pin, cpu);
		actor_call(&actors[cpu], map_file, 100);
	}
	for (int cpu = 0; cpu < 2; cpu++)
		actor_post(&actors[cpu], map_file_and_exit, count);
	while (read_whole_pairs(&stream, 512 + random_below(&seed, PAGE)))
		stream_poll(&stream, 1000);
	stream_read_to_end(&stream);

	stats = stream_stats(&stream);
	EXPECT_EQ(2 * (count + 100), stats.produced[PERFMIRROR_STATS_SYNTH]);
	EXPECT_LT(0, stats.lost[PERF_RECORD_MMAP2]);
	EXPECT_EQ(stats.lost[PERF_RECORD_MMAP2], stats.lost[PERFMIRROR_STATS_SYNTH]);
	EXPECT_EQ(stats.delivered[PERF_RECORD_MMAP2], count_pairs(&stream.log));
	for (int cpu = 0; cpu < 2; cpu++)
		reap(actors[cpu].pid);
}

TEST_HARNESS_MAIN
