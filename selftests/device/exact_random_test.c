// SPDX-License-Identifier: GPL-2.0-only
/* Replaying a recording of random changes gives what /proc showed. STRESS_SEED varies them. */
/* test-runs: twice */
#include <glob.h>
#include <perfmirror/perfmirror.h>

#include "harness.h"

#define GENERATIONS    4
#define ROUNDS	       26
#define MIN_OPERATIONS 10000
#define CGROUP	       "/sys/fs/cgroup/exact_random"

struct checkpoint {
	const char *name;
	__u64 time;
	__u32 pid;
	/* NULL if the replay has no such process. */
	struct perfmirror_address_space *space;
};

struct tally {
	long checkpoints;
	long marks;
	long files;
	__u32 doubts;
	long in_doubt;
	long gaps;
	long wrong;
	long pages;
	long subtypes[PERFMIRROR_SYNTH_UNWATCHED + 1];
};

/* The part of a mapping from @address on, in the format of /proc/PID/maps. */
static const char *describe(const struct perfmirror_mapping *mapping, __u64 address)
{
	const struct perfmirror_mmap_record *map;

	if (!mapping || mapping->start > address)
		return "nothing";
	map = mapping->record;
	return format("%c%c%c%c %llx %x:%x %llu", map->prot & PROT_READ ? 'r' : '-',
		      map->prot & PROT_WRITE ? 'w' : '-', map->prot & PROT_EXEC ? 'x' : '-',
		      map->flags & MAP_SHARED ? 's' : 'p',
		      mapping->has_file ? mapping->offset + (address - mapping->start) : 0,
		      map->maj, map->min, map->ino);
}

static bool is_hole(struct perfmirror_address_space *space, __u64 start, __u64 end)
{
	const struct perfmirror_mapping *mapping = perfmirror_address_space_find(space, start);

	if (start == end || !mapping || mapping->start >= end)
		return true;
	printf("# /proc has nothing at %llx-%llx, the replay has %llx-%llx %s\n", start, end,
	       mapping->start, mapping->end, mapping->record->filename);
	return false;
}

static bool line_matches(struct perfmirror_address_space *space, const char *line, __u64 *covered,
			 struct tally *tally)
{
	__u64 start, end, offset, ino;
	unsigned int maj, min;
	char perms[5];

	/* NOLINTNEXTLINE(cert-err34-c): the kernel wrote it. */
	require(sscanf(line, "%llx-%llx %4s %llx %x:%x %llu", &start, &end, perms, &offset, &maj,
		       &min, &ino) == 7);
	if (!is_hole(space, *covered, start))
		return false;
	*covered = end;
	tally->pages += (end - start) / PAGE;
	/* Where two mappings agree on a page, they do so until one of them ends. */
	for (__u64 page = start; page < end;) {
		const struct perfmirror_mapping *mapping = perfmirror_address_space_find(space,
											 page);
		const __u64 page_offset = maj || min ? offset + (page - start) : offset;
		const char *got = describe(mapping, page);

		if (strcmp(got, format("%s %llx %x:%x %llu", perms, page_offset, maj, min, ino))) {
			printf("# the replay has %s at %llx, /proc has %s", got, page, line);
			return false;
		}
		page = mapping->end;
	}
	return true;
}

static bool equals_proc(const struct checkpoint *checkpoint, struct tally *tally)
{
	FILE *file = fopen(checkpoint->name, "r");
	__u64 covered = 0;
	char line[1024];
	bool right = true;

	require(file);
	while (right && fgets(line, sizeof(line), file))
		right = strstr(line, "[vsyscall]") ||
			line_matches(checkpoint->space, line, &covered, tally);
	fclose(file);
	return right && is_hole(checkpoint->space, covered, ~0ULL);
}

/* After the whole replay, when all losses are known. */
static void check(const struct checkpoint *checkpoint, struct tally *tally)
{
	const __u32 doubts = checkpoint->space ?
				     perfmirror_address_space_doubts(checkpoint->space) :
				     0;

	tally->doubts |= doubts;
	if (!checkpoint->space || doubts) {
		tally->in_doubt++;
	} else if (tally->wrong < 5 && !equals_proc(checkpoint, tally)) {
		printf("# at checkpoint %s\n", checkpoint->name);
		fflush(stdout);
		tally->wrong++;
	}
	perfmirror_address_space_close(checkpoint->space);
}

/* Checks those from @first on that are older than the file's last record, and returns the next. */
static struct checkpoint *replay_file(const char *path, struct checkpoint *first,
				      struct tally *tally)
{
	const struct perfmirror_reader_opts input = { .size = sizeof(input), .path = path };
	const struct perfmirror_replay_opts opts = { .size = sizeof(opts) };
	const struct perfmirror_record *record;
	struct checkpoint *next = first;
	struct perfmirror_reader *reader;
	struct perfmirror_replay *replay;
	bool begun = false;

	require(!perfmirror_reader_open(&input, &reader));
	require(!perfmirror_replay_open(&opts, &replay));
	while (must(perfmirror_reader_next(reader, &record)) == PERFMIRROR_STEP_RECORD) {
		if (!begun)
			must(perfmirror_replay_begin_run(replay, perfmirror_reader_info(reader)
									 ->stream_flags));
		begun = true;
		for (; next->name && next->time < record->time; next++) {
			const int err = perfmirror_address_space_open(replay, next->pid,
								      &next->space);

			require(!err || err == -ESRCH);
		}
		must(perfmirror_replay_feed(replay, record));
		if (record->subtype <= PERFMIRROR_SYNTH_UNWATCHED)
			tally->subtypes[record->subtype]++;
		tally->gaps += record->type == PERF_RECORD_LOST;
		tally->marks += record->type == PERF_RECORD_COMM && !record->synthetic &&
				record->comm->comm[0] == '@';
	}
	for (; first < next; first++)
		check(first, tally);
	perfmirror_replay_close(replay);
	perfmirror_reader_close(reader);
	return next;
}

/* Asks by time, as a checkpoint's own COMM is not recorded if its process is not watched. */
static struct tally replay_files(const char *pattern)
{
	struct checkpoint *checkpoints, *next;
	struct tally tally = {};
	glob_t saved, files;
	char *end;

	require(!glob("@*", 0, NULL, &saved) && !glob(pattern, 0, NULL, &files));
	checkpoints = calloc(saved.gl_pathc + 1, sizeof(*checkpoints));
	require(checkpoints);
	for (size_t i = 0; i < saved.gl_pathc; i++) {
		checkpoints[i].name = saved.gl_pathv[i];
		checkpoints[i].time = strtoull(checkpoints[i].name + 1, &end, 10);
		checkpoints[i].pid = strtoul(end + 1, NULL, 10);
	}
	next = checkpoints;
	for (size_t i = 0; i < files.gl_pathc; i++)
		next = replay_file(files.gl_pathv[i], next, &tally);
	require(!next->name);
	/* The threads interleave otherwise in each run, so a failure may not come again. */
	if (tally.wrong)
		shell("[ ! -d /out ] || cp -R . $(mktemp -d /out/exact_random.XXXXXX)");

	tally.checkpoints = saved.gl_pathc;
	tally.files = files.gl_pathc;
	free(checkpoints);
	globfree(&saved);
	globfree(&files);
	return tally;
}

static long count_operations(void)
{
	char *next = (char *)read_text("operations");
	long total = 0;

	for (int i = 0; i < GENERATIONS; i++)
		total += strtol(next, &next, 10);
	return total;
}

TEST(replay_equals_proc)
{
	const char *seed = getenv("STRESS_SEED") ?: "1";
	struct tally tally;

	SKIP_WITHOUT_EXACT_MAPS();
	enter_scratch("/tmp");
	shell(format("perfmirror record --exact-maps -m 16M -o a.data -- "
		     "exact_random %s %d %d >operations",
		     seed, GENERATIONS, ROUNDS));
	tally = replay_files("a.data");
	TH_LOG("seed %s: %ld operations, %ld checkpoints, %ld pages, %ld UNMAP, %ld REMAP", seed,
	       count_operations(), tally.checkpoints, tally.pages,
	       tally.subtypes[PERFMIRROR_SYNTH_UNMAP], tally.subtypes[PERFMIRROR_SYNTH_REMAP]);

	EXPECT_EQ(0, tally.wrong);
	EXPECT_EQ(0, tally.in_doubt);
	EXPECT_GE(count_operations(), MIN_OPERATIONS);
	EXPECT_GT(tally.checkpoints, GENERATIONS * ROUNDS);
	EXPECT_EQ(tally.checkpoints, tally.marks);
	for (int subtype = PERFMIRROR_SYNTH_UNMAP; subtype <= PERFMIRROR_SYNTH_PROCESS_END;
	     subtype++)
		EXPECT_GT(tally.subtypes[subtype], 10);
}

/* The first run is safe. During the first part of the second, the recorder is stopped. */
TEST(after_a_loss_right_or_in_doubt)
{
	const char *seed = getenv("STRESS_SEED") ?: "1";
	struct tally tally;

	SKIP_WITHOUT_EXACT_MAPS();
	enter_scratch("/tmp");
	shell(format(
		"perfmirror record --exact-maps -m 16K -o a.data -- sh -c '"
		"exact_random 0 0 0; kill -STOP $PPID; exact_random %s 1 %d >/dev/null & "
		"until set -- @*; [ $# -ge 20 ]; do sleep 0.1; done; kill -CONT $PPID; wait $!'",
		seed, ROUNDS));
	tally = replay_files("a.data");
	TH_LOG("seed %s: %ld gaps, %ld checkpoints, %ld in doubt", seed, tally.gaps,
	       tally.checkpoints, tally.in_doubt);

	EXPECT_EQ(0, tally.wrong);
	EXPECT_GT(tally.gaps, 0);
	EXPECT_GT(tally.checkpoints, tally.in_doubt);
}

/* Each new file, and each return to the cgroup, brings a snapshot. */
TEST(with_snapshots_large_forks_and_leaving_right_or_in_doubt)
{
	const char *seed = getenv("STRESS_SEED") ?: "1";
	struct tally tally;

	SKIP_WITHOUT_EXACT_MAPS();
	enter_scratch("/tmp");
	shell(format("mkdir " CGROUP " && CGROUP=" CGROUP
		     " perfmirror record -q --exact-maps -m 4M "
		     "--switch-output=100K -G " CGROUP
		     " -o a.data -- exact_random %s 2 %d >/dev/null "
		     "&& rmdir " CGROUP,
		     seed, ROUNDS));
	tally = replay_files("a.data.*");
	TH_LOG("seed %s: %ld files, %ld snapshots, %ld checkpoints, %ld in doubt", seed,
	       tally.files, tally.subtypes[PERFMIRROR_SYNTH_SNAPSHOT_END], tally.checkpoints,
	       tally.in_doubt);

	EXPECT_EQ(0, tally.wrong);
	EXPECT_GT(tally.files, 1);
	EXPECT_LT(tally.marks, tally.checkpoints);
	EXPECT_NE(0, tally.doubts & PERFMIRROR_DOUBT_UNWATCHED);
	/* Doubting everything would be right too, but of no use. */
	EXPECT_LT(tally.in_doubt, tally.checkpoints * 2 / 3);
}

TEST_HARNESS_MAIN
