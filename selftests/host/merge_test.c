// SPDX-License-Identifier: GPL-2.0-only
/* perfmirror_merge() on made-up files: what stays of perf's side-band, and what a kill leaves. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "file/perf_data.h"
#include "harness.h"
#include "made_up.h"

#define SECOND 1000000000ULL
/* Short names, as words. */
#define NAME_A 0x61
#define NAME_B 0x62
#define PATH   0x656e6f6e2f

#define BY(pid, time) PAIR(pid, pid), time, 1, ID

#define EXEC(pid, name, time) \
	RECORD(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, PAIR(pid, pid), name, BY(pid, time))
#define NAMED(misc, pid, name, time) \
	RECORD(PERF_RECORD_COMM, misc, PAIR(pid, pid), name, BY(pid, time))
#define TASK(type, misc, pid, time) \
	RECORD(type, misc, PAIR(pid, 1), PAIR(pid, 1), time, BY(pid, time))
#define MAPPING(misc, pid, addr, ino, prot, time)                                                \
	RECORD(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER | (misc), PAIR(pid, pid), addr, PAGE, 0, \
	       PAIR(8, 0), ino, 0, PAIR(prot, MAP_PRIVATE), PATH, BY(pid, time))
#define CODE(pid, addr, ino, time) MAPPING(0, pid, addr, ino, PROT_EXEC, time)
#define DATA(pid, addr, time)	   MAPPING(PERF_RECORD_MISC_MMAP_DATA, pid, addr, 7, PROT_READ, time)
#define SAMPLE(pid, time) \
	RECORD(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, ID, PAIR(pid, pid), time, 1)
#define LOST(count, time)		RECORD(PERF_RECORD_LOST, 0, ID, count, BY(5, time))
#define LOST_SAMPLES(misc, count, time) RECORD(PERF_RECORD_LOST_SAMPLES, misc, count, BY(5, time))

#define LIST(...) ((const struct perf_event_header *const[]){ __VA_ARGS__, NULL })

static const __u64 event_id = ID;

/* The last of @records is written @repeats more times. */
static void write_theirs(const struct perf_event_header *const *records, size_t repeats)
{
	struct {
		struct file_header header;
		__u64 id;
		struct perf_event_attr attr;
		struct file_section ids;
	} start = { .id = ID,
		    .attr = usual_attr(),
		    .ids = { sizeof(start.header), sizeof(__u64) } };
	FILE *file = fopen("theirs", "we");

	require(file && !fseek(file, sizeof(start), SEEK_SET));
	for (; *records; records++) {
		for (size_t i = 0; i <= (records[1] ? 0 : repeats); i++)
			require(fwrite(*records, (*records)->size, 1, file));
	}
	start.header = (struct file_header){
		.magic = PERF_DATA_MAGIC,
		.size = sizeof(start.header),
		.attr_size = sizeof(start.attr) + sizeof(start.ids),
		.attrs = { offsetof(__typeof__(start), attr),
			   sizeof(start.attr) + sizeof(start.ids) },
		.data = { sizeof(start), ftell(file) - sizeof(start) },
	};
	require(!fseek(file, 0, SEEK_SET) && fwrite(&start, sizeof(start), 1, file));
	require(!fclose(file));
}

static void write_ours(const struct perf_event_header *const *records)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = "ours" };
	const struct perf_event_attr attr = usual_attr();
	const struct perfmirror_event event = { .size = sizeof(event),
						.attr = &attr,
						.ids = &event_id,
						.nr_ids = 1 };
	struct perfmirror_writer *writer;

	require(!perfmirror_writer_open(&output, (const struct perfmirror_event *[]){ &event }, 1,
					&writer));
	for (; *records; records++)
		require(!perfmirror_writer_write(writer, *records));
	require(!perfmirror_writer_close(writer));
}

static int merge(void)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = "both" };
	const struct perfmirror_merge_opts opts = { .size = sizeof(opts),
						    .perf_path = "theirs",
						    .mirror_path = "ours",
						    .output = &output };
	struct perfmirror_merge_result result = { .size = sizeof(result) };

	return perfmirror_merge(&opts, &result);
}

/* Returns the type and time of each record of the result. */
static const char *merged(const struct perf_event_header *const *theirs,
			  const struct perf_event_header *const *ours)
{
	static char text[1024];
	const struct perfmirror_record *record;
	struct perfmirror_reader *reader;
	char *end = text;

	write_theirs(theirs, 0);
	write_ours(ours);
	if (merge())
		return perfmirror_last_error();
	reader = open_reader("both");
	while ((record = read_record(reader)))
		end += sprintf(end, "%s%s %llu", end == text ? "" : ", ", record->name,
			       record->time);
	perfmirror_reader_close(reader);
	return text;
}

static const char *output_of(const char *command)
{
	static char text[1024];
	FILE *pipe = popen(command, "re");

	require(pipe);
	text[fread(text, 1, sizeof(text) - 1, pipe)] = '\0';
	require(!pclose(pipe));
	return text;
}

TEST(ours_takes_the_place_of_its_twin)
{
	EXPECT_STREQ("COMM 10, MMAP2 20, SAMPLE 30, EXIT 40",
		     merged(LIST(NAMED(0, 5, NAME_B, 0), EXEC(5, NAME_A, 11), CODE(5, PAGE, 7, 21),
				 SAMPLE(5, 30), TASK(PERF_RECORD_EXIT, 0, 5, 41)),
			    LIST(EXEC(5, NAME_A, 10), CODE(5, PAGE, 7, 20),
				 TASK(PERF_RECORD_EXIT, 0, 5, 40))));
}

TEST(perfs_fills_in_before_and_after_our_watch)
{
	EXPECT_STREQ("FORK 5, COMM 10, EXIT 20, COMM 22, MMAP2 30, SAMPLE 40, EXIT 50",
		     merged(LIST(TASK(PERF_RECORD_FORK, 0, 5, 5), EXEC(5, NAME_A, 11),
				 TASK(PERF_RECORD_EXIT, 0, 5, 21), EXEC(5, NAME_A, 22),
				 CODE(5, PAGE, 7, 30), SAMPLE(5, 40),
				 TASK(PERF_RECORD_EXIT, 0, 5, 50)),
			    LIST(EXEC(5, NAME_A, 10), TASK(PERF_RECORD_EXIT, 0, 5, 20))));
}

TEST(perfs_fills_in_what_we_have_lost)
{
	EXPECT_STREQ("MMAP2 10, MMAP2 21, MMAP2 31, LOST 40",
		     merged(LIST(CODE(5, PAGE, 7, 11), CODE(5, 2 * PAGE, 8, 21),
				 CODE(5, PAGE, 7, 31)),
			    LIST(CODE(5, PAGE, 7, 10), LOST(2, 40))));
}

/* At time 0, perf would apply them before our FORK, which takes them away. */
TEST(what_perf_has_read_from_proc_comes_after_our_earlier_records)
{
	EXPECT_STREQ("FORK 10, MMAP2 20, MMAP2 30, COMM 0, SAMPLE 30, EXIT 40",
		     merged(LIST(TASK(PERF_RECORD_FORK, 0, 5, 0), NAMED(0, 5, NAME_A, 0),
				 CODE(5, PAGE, 7, 0), DATA(5, 2 * PAGE, 0), NAMED(0, 9, NAME_B, 0),
				 SAMPLE(5, 30)),
			    LIST(TASK(PERF_RECORD_FORK, 0, 5, 10), CODE(5, PAGE, 7, 20),
				 TASK(PERF_RECORD_EXIT, 0, 5, 40))));
}

TEST(a_child_that_is_born_as_perf_begins_inherits_its_data_mappings)
{
	EXPECT_STREQ("COMM 10, MMAP2 19, FORK 20, SAMPLE 30",
		     merged(LIST(DATA(1, PAGE, 0), TASK(PERF_RECORD_FORK, 0, 5, 21), SAMPLE(5, 30)),
			    LIST(EXEC(1, NAME_A, 10), TASK(PERF_RECORD_FORK, 0, 5, 20))));
}

TEST(a_watch_that_ended_before_perf_began_hides_nothing)
{
	EXPECT_STREQ("COMM 10, EXIT 20, COMM 30, MMAP2 30, SAMPLE 30, COMM 40",
		     merged(LIST(NAMED(0, 5, NAME_B, 0), CODE(5, PAGE, 7, 0), SAMPLE(5, 30)),
			    LIST(EXEC(5, NAME_A, 10), TASK(PERF_RECORD_EXIT, 0, 5, 20),
				 EXEC(6, NAME_A, 40))));
}

TEST(a_later_snapshot_does_not_take_perfs_data_mappings_away)
{
	const __u16 snapshot = PERFMIRROR_MISC_SYNTHETIC;

	EXPECT_STREQ("MMAP2 0, SAMPLE 10, COMM 20, FORK 21, SAMPLE 30",
		     merged(LIST(DATA(5, PAGE, 0), SAMPLE(5, 10), SAMPLE(5, 30)),
			    LIST(TASK(PERF_RECORD_FORK, snapshot, 5, 20),
				 NAMED(snapshot, 5, NAME_A, 20),
				 TASK(PERF_RECORD_FORK, snapshot, 6, 21))));
}

TEST(a_quiet_process_is_no_cause_to_refuse)
{
	EXPECT_STREQ("COMM 10, SAMPLE 5000000000",
		     merged(LIST(SAMPLE(5, 5 * SECOND)), LIST(EXEC(5, NAME_A, 10))));
	EXPECT_STREQ("SAMPLE 10, COMM 5000000000",
		     merged(LIST(SAMPLE(5, 10)), LIST(EXEC(5, NAME_A, 5 * SECOND))));
	EXPECT_NE(NULL, strstr(merged(LIST(SAMPLE(6, 5 * SECOND)), LIST(EXEC(5, NAME_A, 10))),
			       "not recorded at the same time"));
}

/* Gives "theirs" the feature BUILD_ID, with one name in the host and in two guests. */
static void add_ids_of_machines(void)
{
	const __u16 has_size = 1 << 15;
	const struct {
		struct perf_event_header header;
		__s32 pid;
		char id[20], size[4], name[12];
	} ids[] = {
		{ { 0, has_size | PERF_RECORD_MISC_USER, 48 }, -1, "host", { 4 }, "/none" },
		{ { 0, has_size | PERF_RECORD_MISC_GUEST_USER, 48 }, 70, "one.", { 4 }, "/none" },
		{ { 0, has_size | PERF_RECORD_MISC_GUEST_USER, 48 }, 80, "two.", { 4 }, "/none" },
	};
	FILE *file = fopen("theirs", "r+e");
	struct file_section section;
	struct file_header header;

	require(file && fread(&header, sizeof(header), 1, file) && !fseek(file, 0, SEEK_END));
	section = (struct file_section){ ftell(file) + sizeof(section), sizeof(ids) };
	header.features[0] = 1 << FEATURE_BUILD_ID;
	require(fwrite(&section, sizeof(section), 1, file) && fwrite(ids, sizeof(ids), 1, file));
	require(!fseek(file, 0, SEEK_SET) && fwrite(&header, sizeof(header), 1, file));
	require(!fclose(file));
}

TEST(the_build_ids_of_guests_stay)
{
	write_theirs(LIST(SAMPLE(5, 10)), 0);
	add_ids_of_machines();
	write_ours(LIST(EXEC(5, NAME_A, 5)));
	ASSERT_EQ(0, merge());
	/* perf lists the host's first, and then each guest's. */
	EXPECT_STREQ("686f7374 /none 6f6e652e /none 74776f2e /none\n",
		     output_of("perf buildid-list -i both | grep /none | xargs"));
}

#define LOSSES                                                                              \
	"for f in theirs both; do perfmirror dump --stats --json -i $f | jq .lost; done | " \
	"xargs; perfmirror merge theirs ours -o both 2>&1 | sed 's/.*, //'"

TEST(each_loss_counts_once)
{
	const __u16 filtered = 1 << 15;

	/* perf's totals have the 300 again, and 20 for which no LOST had room. A PMU has lost 4000. */
	merged(LIST(SAMPLE(5, 10), LOST(100, 20), LOST(200, 30), LOST_SAMPLES(0, 4000, 35),
		    LOST_SAMPLES(0, 250, 0), LOST_SAMPLES(0, 70, 0),
		    LOST_SAMPLES(filtered, 50000, 0)),
	       LIST(LOST(1, 15)));
	EXPECT_STREQ("4320 4321\n4321 lost\n", output_of(LOSSES));
	/* An older perf writes no totals. */
	merged(LIST(SAMPLE(5, 10), LOST(100, 20)), LIST(LOST(1, 15)));
	EXPECT_STREQ("100 101\n101 lost\n", output_of(LOSSES));
}

/* The limit on a file's size ends the merge in the middle: by its signal, or else by an error. */
TEST(a_merge_that_is_cut_short_leaves_all_as_it_was)
{
	write_theirs(LIST(SAMPLE(5, 10)), 100000);
	write_ours(LIST(EXEC(5, NAME_A, 5)));
	output_of("echo new >both; echo old >both.old");

	for (int killed = 0; killed <= 1; killed++) {
		const pid_t pid = fork();
		int status;

		if (!pid) {
			signal(SIGXFSZ, killed ? SIG_DFL : SIG_IGN);
			setrlimit(RLIMIT_CORE, &(const struct rlimit){});
			setrlimit(RLIMIT_FSIZE, &(const struct rlimit){ 2 << 20, 2 << 20 });
			_exit(-merge());
		}
		ASSERT_EQ(pid, waitpid(pid, &status, 0));
		EXPECT_EQ(killed ? SIGXFSZ : EFBIG,
			  killed ? WTERMSIG(status) : WEXITSTATUS(status));
		EXPECT_STREQ("both:new\nboth.old:old\n", output_of("grep '' both both.old"));
		/* Without O_TMPFILE there is one, but it is not a perf.data file. */
		EXPECT_STREQ("", output_of("! grep -ls PERFILE2 both*"));
	}
	ASSERT_EQ(0, merge());
	EXPECT_STREQ("both\nboth.old\nnew\n", output_of("ls both*; cat both.old"));
}

TEST_HARNESS_MAIN
