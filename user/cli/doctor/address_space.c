// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks snapshots and exact maps: a replay of the records must equal /proc/PID/maps. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "doctor/feature_list.h"

/* The child works on an area of a memfd. Its second half is unmapped, to leave room. */
#define AREA_PAGES 16

/* No mapping record is smaller. */
#define MIN_RECORD_SIZE 32

/* /proc lists it, but it is no mapping of the process. */
#define GATE_NAME "[vsyscall]"

struct proc_line {
	__u64 start, end, offset;
	__u32 prot;
};

static size_t pages(size_t count)
{
	return count * sysconf(_SC_PAGESIZE);
}

static bool map_area(struct notes *notes)
{
	notes->fd = memfd_create("doctor", MFD_CLOEXEC);
	if (notes->fd < 0 || ftruncate(notes->fd, pages(AREA_PAGES)))
		return subject_fail(notes, "make a memfd");
	notes->area = mmap(NULL, pages(AREA_PAGES), PROT_READ | PROT_WRITE, MAP_SHARED, notes->fd,
			   0);
	if (notes->area == MAP_FAILED ||
	    munmap(notes->area + pages(AREA_PAGES / 2), pages(AREA_PAGES / 2)))
		return subject_fail(notes, "map a memfd");
	memset(notes->area, 1, pages(AREA_PAGES / 2));
	return true;
}

/* The last thing that a process does, so it must not change the mappings. */
static bool save_maps(struct notes *notes)
{
	const int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	ssize_t size = 0;
	size_t used = 0;

	while (fd >= 0 && (size = read(fd, notes->maps + used, sizeof(notes->maps) - 1 - used)) > 0)
		used += size;
	notes->pid = getpid();
	return (fd >= 0 && !size) || subject_fail(notes, "read /proc/self/maps");
}

static struct proc_line parse_line(char *text)
{
	struct proc_line line;

	line.start = strtoull(text, &text, 16);
	line.end = strtoull(text + 1, &text, 16);
	line.prot = (text[1] == 'r' ? PROT_READ : 0) | (text[2] == 'w' ? PROT_WRITE : 0) |
		    (text[3] == 'x' ? PROT_EXEC : 0);
	line.offset = strtoull(text + strlen(" rwxp"), NULL, 16);
	return line;
}

static bool replay_has(struct perfmirror_address_space *space, const struct proc_line *line)
{
	const struct perfmirror_mapping *mapping;

	for (__u64 address = line->start; address < line->end; address = mapping->end) {
		mapping = perfmirror_address_space_find(space, address);
		if (!mapping || mapping->start > address || mapping->record->prot != line->prot)
			return false;
		if (mapping->has_file &&
		    mapping->offset - mapping->start != line->offset - line->start)
			return false;
	}
	return true;
}

static __u64 replayed_bytes(struct perfmirror_address_space *space)
{
	const struct perfmirror_mapping *mapping;
	__u64 address = 0, total = 0;

	while ((mapping = perfmirror_address_space_find(space, address))) {
		if (strcmp(mapping->record->filename, GATE_NAME))
			total += mapping->end - mapping->start;
		address = mapping->end;
	}
	return total;
}

static bool matches_proc(struct perfmirror_address_space *space, char *maps,
			 struct finding *finding)
{
	__u64 total = 0;
	char *text;

	while ((text = strsep(&maps, "\n")) && *text) {
		const struct proc_line line = parse_line(text);

		if (strstr(text, GATE_NAME))
			continue;
		if (!replay_has(space, &line))
			return blame_module(finding, "the replay differs from /proc in %llx-%llx",
					    line.start, line.end);
		total += line.end - line.start;
	}
	return total == replayed_bytes(space) ||
	       blame_module(finding, "the replay has %llu bytes mapped, and /proc %llu",
			    replayed_bytes(space), total);
}

static bool run_to_end(struct trial *trial)
{
	if (!trial_start(trial) || !trial_await_snapshot(trial))
		return false;
	/* Nothing is read while the child runs, so it overflows the ring before it pauses. */
	if (trial->opts.flags & PERFMIRROR_F_HEAL &&
	    !(subject_resume(&trial->subject, trial->finding) && trial_await_snapshot(trial)))
		return false;
	return trial_finish(trial);
}

static void check_replay(struct trial *trial)
{
	const struct perfmirror_replay_opts opts = { .size = sizeof(opts) };
	struct perfmirror_address_space *space = NULL;

	trial->prepare = map_area;
	trial->opts.flags |= PERFMIRROR_F_SNAPSHOT | PERFMIRROR_F_NOTICES;
	if (trial->opts.flags & PERFMIRROR_F_HEAL)
		trial->opts.ring_size = pages(1);
	if (perfmirror_replay_open(&opts, &trial->replay) ||
	    perfmirror_replay_begin_run(trial->replay, trial->opts.flags)) {
		conclude_from_library(trial->finding, NOT_TRIED);
		return;
	}
	if (!run_to_end(trial) || !trial_has_records(trial))
		return;
	if (perfmirror_address_space_open(trial->replay, trial->subject.notes->pid, &space))
		conclude_from_library(trial->finding, BROKEN);
	else
		matches_proc(space, trial->subject.notes->maps, trial->finding);
	perfmirror_address_space_close(space);
}

/* The last mapping differs from all the others, and its record is lost. */
static bool overflow_ring(struct notes *notes)
{
	for (int left = pages(1) / MIN_RECORD_SIZE; left >= 0; left--) {
		if (mmap(notes->area, pages(1), left ? PROT_READ : PROT_NONE,
			 MAP_SHARED | MAP_FIXED, notes->fd, 0) == MAP_FAILED)
			return subject_fail(notes, "map a memfd");
	}
	subject_pause(notes);
	return save_maps(notes);
}

static bool punch_hole(struct notes *notes)
{
	if (munmap(notes->area + pages(1), pages(2)))
		return subject_fail(notes, "unmap memory");
	return save_maps(notes);
}

static bool move_pages(struct notes *notes)
{
	if (mremap(notes->area + pages(1), pages(2), pages(3), MREMAP_MAYMOVE | MREMAP_FIXED,
		   notes->area + pages(AREA_PAGES - 4)) == MAP_FAILED)
		return subject_fail(notes, "move a mapping");
	return save_maps(notes);
}

static bool grow_in_place(struct notes *notes)
{
	if (mremap(notes->area, pages(AREA_PAGES / 2), pages(AREA_PAGES - 1), 0) == MAP_FAILED)
		return subject_fail(notes, "grow a mapping");
	return save_maps(notes);
}

static bool fork_without_page(struct notes *notes)
{
	pid_t pid;

	if (madvise(notes->area + pages(1), pages(1), MADV_DONTFORK))
		return subject_fail(notes, "use MADV_DONTFORK");
	pid = fork();
	if (!pid)
		_exit(!save_maps(notes));
	return (pid > 0 && waitpid(pid, NULL, 0) == pid) || subject_fail(notes, "fork");
}

static void check_mm_calls(struct trial *trial)
{
	struct finding *finding = trial->finding;
	char source[32];

	if (!read_line(PARAMETERS "mm_calls", source, sizeof(source))) {
		conclude(finding, NOT_TRIED, "cannot read " PARAMETERS "mm_calls");
	} else if (!strcmp(source, "btf")) {
		conclude(finding, WORKS, "known from the kernel's BTF");
	} else if (!strcmp(source, "table")) {
		conclude(finding, WORKS, "known from a table of versions, not from BTF");
	} else {
		conclude(finding, UNAVAILABLE,
			 "the arguments of unmap_vmas() and move_page_tables() are unknown, so "
			 "exact maps are off");
		advise(finding, "build the module with the kernel's BTF, which takes pahole, "
				"and CONFIG_DEBUG_INFO_BTF or the kernel's source");
	}
}

const struct feature address_space_features[] = {
	{ "snapshot", check_replay, save_maps, .subtype = PERFMIRROR_SYNTH_SNAPSHOT_END,
	  .flags = PERFMIRROR_F_SNAPSHOT },
	{ "heal", check_replay, overflow_ring, .subtype = PERFMIRROR_SYNTH_SNAPSHOT_END,
	  .flags = PERFMIRROR_F_HEAL, .needs = { "snapshot", "mmap" } },
	{ "mm_calls", .check = check_mm_calls },
	{ "unmap", check_replay, punch_hole, .subtype = PERFMIRROR_SYNTH_UNMAP,
	  .flags = PERFMIRROR_F_EXACT_MAPS, .probes = { "unmap_vmas" }, .needs = { "snapshot" } },
	{ "move", check_replay, move_pages, .subtype = PERFMIRROR_SYNTH_REMAP,
	  .flags = PERFMIRROR_F_EXACT_MAPS, .probes = { "move_page_tables" },
	  .needs = { "unmap" } },
	{ "grow", check_replay, grow_in_place, .subtype = PERFMIRROR_SYNTH_REMAP,
	  .flags = PERFMIRROR_F_EXACT_MAPS, .probes = { "vm_stat_account" },
	  .needs = { "snapshot" } },
	{ "fork_copy", check_replay, fork_without_page, .subtype = PERFMIRROR_SYNTH_FORK_COPY,
	  .flags = PERFMIRROR_F_EXACT_MAPS, .probes = { "ldt_dup_context", "uprobe_dup_mmap" },
	  .needs = { "snapshot", "fork" } },
	{ 0 },
};
