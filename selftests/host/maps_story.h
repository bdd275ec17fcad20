/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a made-up recording, one record a second from second 1, for maps and shared to read. */
#ifndef SELFTESTS_MAPS_STORY_H
#define SELFTESTS_MAPS_STORY_H

#include "made_up.h"

#define STORY "story.data"

static struct {
	struct perfmirror_writer *writer;
	__u64 time;
	__u32 cpu;
	/* As in what perf makes up from /proc. */
	bool timeless;
} story;

static inline void story_begin_with(struct perf_event_attr attr)
{
	const struct perfmirror_output_opts output = { .size = sizeof(output), .path = STORY };
	const struct perfmirror_event event = {
		.size = sizeof(event),
		.attr = &attr,
		.ids = &(const __u64){ ID },
		.nr_ids = 1,
	};
	const struct perfmirror_event *events = &event;

	story.time = SEC;
	must(perfmirror_writer_open(&output, &events, 1, &story.writer));
}

static inline void story_begin(void)
{
	story_begin_with(usual_attr());
}

static inline __u64 story_time(void)
{
	return story.timeless ? 0 : story.time;
}

/* The body is @size bytes of @words, and then @name unless that is NULL. */
static inline void tell(__u32 type, __u16 misc, __u64 task, const __u64 *words, size_t size,
			const char *name)
{
	const __u64 trailer[] = { task, story_time(), story.cpu, ID };
	__u64 record[64] = {};
	char *end = mempcpy(record + 1, words, size);

	if (name)
		end = (char *)memcpy(end, name, strlen(name) + 1) + (strlen(name) / 8 + 1) * 8;
	end = mempcpy(end, trailer, sizeof(trailer));
	record[0] = HEADER(type, misc, end - (char *)record);
	must(perfmirror_writer_write(story.writer, (struct perf_event_header *)record));
	story.time += SEC;
}

#define WORDS(...) (const __u64[]){ __VA_ARGS__ }, sizeof((const __u64[]){ __VA_ARGS__ })

/* A task is PAIR(pid, tid). */
#define LEADER(pid) PAIR(pid, pid)

/* Addresses and offsets are in pages. The file is on device 8:1, unless @ino is 0. */
static inline void tell_inode(__u64 task, __u64 first, __u64 end, __u64 offset, __u64 ino,
			      __u64 generation, const char *name)
{
	tell(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, task,
	     WORDS(task, first * PAGE, (end - first) * PAGE, offset * PAGE, ino ? PAIR(8, 1) : 0,
		   ino, generation, PAIR(PROT_READ | PROT_EXEC, MAP_PRIVATE)),
	     name);
}

/* A file whose name is a slash and a letter, which gives its inode. */
static inline void tell_map(__u64 task, __u64 first, __u64 end, const char *name)
{
	tell_inode(task, first, end, 0, name[1], 1, name);
}

/* A COMPANION of the last record. @items may end in the middle of one. */
static inline void tell_items(__u64 task, const __u64 *items, size_t size)
{
	__u64 words[32] = { PERFMIRROR_SYNTH_COMPANION, ID, task, PAIR(story.cpu, size) };

	story.time -= SEC;
	words[4] = story_time();
	memcpy(words + 5, items, size);
	tell(PERFMIRROR_RECORD_SYNTH, 0, task, words, 5 * sizeof(words[0]) + size, NULL);
}

/* For WORDS(): a FILE_ID item. */
#define FILE_ID(maj, min, ino, generation, subvolume) \
	PAIR(PERFMIRROR_ITEM_FILE_ID, 32), PAIR(maj, min), ino, generation, subvolume

static inline void tell_exec(__u32 pid)
{
	tell(PERF_RECORD_COMM, PERF_RECORD_MISC_COMM_EXEC, LEADER(pid), WORDS(LEADER(pid)), "x");
}

static inline void tell_comm(__u64 task, const char *name)
{
	tell(PERF_RECORD_COMM, 0, task, WORDS(task), name);
}

static inline void tell_task(__u32 type, __u16 misc, __u64 task, __u64 parent)
{
	tell(type, misc, type == PERF_RECORD_FORK && !misc ? parent : task,
	     WORDS(PAIR((__u32)task, (__u32)parent), PAIR(task >> 32, parent >> 32), story_time()),
	     NULL);
}

static inline void tell_fork(__u64 child, __u64 parent)
{
	tell_task(PERF_RECORD_FORK, 0, child, parent);
}

static inline void tell_exit(__u64 task)
{
	tell_task(PERF_RECORD_EXIT, 0, task, LEADER(1));
}

static inline void tell_lost(void)
{
	tell(PERF_RECORD_LOST, 0, LEADER(1), WORDS(ID, 3), NULL);
}

/* Every payload fits in two words, and a longer one than its type needs is allowed. */
static inline void tell_synth(__u32 subtype, __u64 task, __u64 first, __u64 second)
{
	tell(PERFMIRROR_RECORD_SYNTH, 0, task,
	     WORDS(subtype, ID, task, PAIR(story.cpu, 16), story_time(), first, second), NULL);
}

static inline void tell_unmap(__u64 task, __u64 first, __u64 end)
{
	tell_synth(PERFMIRROR_SYNTH_UNMAP, task, first * PAGE, (end - first) * PAGE);
}

/* What a shell command prints, and then its status unless that is 0. */
static inline const char *output_of(const char *command)
{
	static char text[4096];
	FILE *output;
	size_t size;
	int status;

	must(perfmirror_writer_flush(story.writer));
	output = popen(command, "r");
	require(output);
	size = fread(text, 1, sizeof(text) - 32, output);
	status = pclose(output);
	require(WIFEXITED(status));
	text[size] = '\0';
	if (status)
		sprintf(text + size, "status %d", WEXITSTATUS(status));
	return text;
}

/* The harness would evaluate @actual again to report it. */
#define EXPECT_TEXT(expected, actual)        \
	do {                                 \
		const char *got = (actual);  \
                                             \
		EXPECT_STREQ(expected, got); \
	} while (0)

#endif
