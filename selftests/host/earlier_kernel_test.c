// SPDX-License-Identifier: GPL-2.0-only
/* Stock perf finds no module or BPF program of an earlier run in a later one. */
#include <kselftest_harness.h>

#include "file/write/deflater.h"
#include "symbols/earlier_kernel.h"
#include "made_up.h"

#define MODULE	0xffffffffe0000000ULL
#define PROGRAM 0xffffffffe1000000ULL
/* "prog" */
#define PROGRAM_NAME 0x676f7270

static const struct kernel_map image = { .start = 0xffffffff81000000,
					 .end = 0xffffffff82000000,
					 .name = "[kernel.kallsyms]_text" };
static struct sink sink;
static __u64 clock_ns = 1000;

static void put_samples(void)
{
	clock_ns += 1000;
	for (__u64 ip = MODULE; ip <= PROGRAM; ip += PROGRAM - MODULE) {
		const struct perf_event_header *sample = RECORD(PERF_RECORD_SAMPLE,
								PERF_RECORD_MISC_KERNEL, ID, ip + 8,
								PAIR(5, 6), clock_ns, 1);

		require(!perfmirror__sink_append(&sink, (const char *)sample, sample->size));
	}
}

static void put_program(bool compressed)
{
	const struct perf_event_header *record = RECORD(PERF_RECORD_KSYMBOL, 0, PROGRAM,
							PAIR(64, PERF_RECORD_KSYMBOL_TYPE_BPF),
							PROGRAM_NAME, TRAILER(clock_ns));
	struct batch batch = { (char *)record, record->size };
	struct deflater *deflater = NULL;

	if (compressed)
		require(!perfmirror__deflater_open(1, &deflater) &&
			!perfmirror__deflate(deflater, &batch));
	require(!perfmirror__sink_append(&sink, batch.data, batch.size));
	perfmirror__deflater_close(deflater);
}

/* Where perf puts a sample in the module and one in the program, in each of two runs. */
static const char *maps_of_samples(const char *earlier_boot, bool compressed)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = "a.data" };
	struct perf_event_attr attr = usual_attr();
	const struct perfmirror_event event = { .attr = &attr, .ids = &(__u64){ ID }, .nr_ids = 1 };
	const struct recording_info facts = {
		.events = &(const struct perfmirror_event *){ &event },
		.nr_events = 1,
		.boot_id = earlier_boot,
		.compression_level = compressed,
	};
	struct kernel_maps maps = { .sink = &sink, .event = &event };
	struct build_id_table ids = {};
	struct perfmirror_reader *reader;
	int step;

	attr.config = PERF_COUNT_SW_CPU_CLOCK;
	attr.sample_type |= PERF_SAMPLE_IP;
	attr.sample_period = 1;
	require(!perfmirror__sink_open(&sink, &output, &facts, NULL, NULL));
	shell(format("echo ghost 4096 0 - Live %#llx >modules", MODULE));
	require(!perfmirror__kernel_maps_write(&maps, "modules", &image, clock_ns));
	free(maps.list.at);
	put_program(compressed);
	put_samples();
	require(!perfmirror__retire_earlier_kernel(&maps, &image, &ids, clock_ns));
	put_samples();
	require(!perfmirror__sink_close(&sink));

	/* Our own reader sees what was recorded, and no more. */
	reader = open_reader("a.data");
	require(count_to_the_end(reader, &step) == 7);
	perfmirror_reader_close(reader);

	shell("perf script -i a.data -F ip,dso 2>errors | awk '{ print $2 }' | tr -d '()[]' | "
	      "xargs >maps");
	return read_text("maps");
}

TEST(a_module_that_has_gone_keeps_only_its_own_samples)
{
	EXPECT_STREQ("ghost prog unknown prog", maps_of_samples(NULL, false));
}

TEST(no_program_outlives_its_boot)
{
	EXPECT_STREQ("ghost prog unknown unknown", maps_of_samples("another", false));
	EXPECT_STREQ("ghost prog unknown unknown", maps_of_samples("another", true));
}

TEST_HARNESS_MAIN
