// SPDX-License-Identifier: GPL-2.0-only
#include "event_pair.h"

#include <perfmirror/perfmirror.h>

#include "system.h"

#define MAX_WORDS  (65536 / 8)
#define MAX_IDS	   4096
#define INHERITED  0xffffULL
#define HAS(field) (!!(attr->sample_type & PERF_SAMPLE_##field))

/* Records outlive their event. Its place here stands for its id on both sides. */
static struct known_event {
	__u64 id[NR_SIDES];
	struct perf_event_attr attr;
} known[MAX_IDS];
static size_t nr_known;

int event_open_on(int side, struct perf_event_attr *attr, int pid, int cpu, int group_fd,
		  unsigned long flags)
{
	int fd;

	if (side == OF_KERNEL)
		return syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, flags);
	fd = perfmirror_perf_event_open(attr, pid, cpu, group_fd, flags);
	if (fd >= 0)
		return fd;
	errno = -fd;
	return -1;
}

struct perf_event_mmap_page *event_map(int fd, size_t pages, int prot)
{
	void *ring = mmap(NULL, (pages + 1) * PAGE, prot, MAP_SHARED, fd, 0);

	return ring == MAP_FAILED ? NULL : ring;
}

struct perf_event_header *event_record_at(const struct perf_event_mmap_page *ring, __u64 position)
{
	static __thread __u64 words[MAX_WORDS];
	const char *data = (const char *)ring + ring->data_offset;
	struct perf_event_header *header = (void *)words;
	size_t i = 0;

	do {
		memcpy(&words[i], data + (position + 8 * i) % ring->data_size, 8);
	} while (8 * ++i < header->size);
	require(header->size == 8 * i);
	return header;
}

long event_count(const struct perf_event_mmap_page *ring, __u32 type)
{
	const __u64 head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
	const struct perf_event_header *header;
	long count = 0;

	for (__u64 at = 0; at < head; at += header->size) {
		header = event_record_at(ring, at);
		count += header->type == type;
	}
	return count;
}

static long agree(const char *what, const long *results)
{
	if (results[OF_KERNEL] != results[OF_MODULE])
		die("%s gives %ld on the kernel, but %ld on the module", what, results[OF_KERNEL],
		    results[OF_MODULE]);
	return results[OF_KERNEL];
}

/* @expression can use the variable side. */
#define on_both(expression)                            \
	({                                             \
		long results_[NR_SIDES];               \
		for_each_side(side)                    \
			results_[side] = (expression); \
		agree(#expression, results_);          \
	})

int pair_try_open(struct pair **result, struct perf_event_attr attr, int pid, int cpu,
		  const struct pair *group, unsigned long flags)
{
	struct pair *pair = calloc(1, sizeof(*pair));
	/* With zeroes behind them, for a size that is too large. */
	static struct {
		struct perf_event_attr attr;
		char rest[4096];
	} given[NR_SIDES];
	int err;

	require(pair && nr_known < MAX_IDS);
	given[OF_KERNEL].attr = given[OF_MODULE].attr = pair->attr = attr;
	err = on_both(
		errno_of(pair->fd[side] = event_open_on(side, &given[side].attr, pid, cpu,
							group ? group->fd[side] : -1, flags)));
	on_both(given[side].attr.size);
	*result = err ? NULL : pair;
	if (err) {
		free(pair);
		return err;
	}
	pair->redirected = group && flags & PERF_FLAG_FD_OUTPUT;
	on_both(fcntl(pair->fd[side], F_GETFD));
	for_each_side(side)
		must(ioctl(pair->fd[side], PERF_EVENT_IOC_ID, &pair->id[side]));
	known[nr_known++] = (struct known_event){ { pair->id[0], pair->id[1] }, attr };
	return 0;
}

struct pair *pair_open(struct perf_event_attr attr, int pid, int cpu, const struct pair *group)
{
	struct pair *pair;
	const int err = pair_try_open(&pair, attr, pid, cpu, group, 0);

	if (err)
		die("perf_event_open: %s", strerror(err));
	return pair;
}

struct pair *pair_watch(struct perf_event_attr attr, int pid, int cpu, size_t pages)
{
	struct pair *pair = pair_open(attr, pid, cpu, NULL);

	require(!pair_map(pair, pages, PROT_READ | PROT_WRITE));
	return pair;
}

void pair_close(struct pair *pair)
{
	pair_unmap(pair);
	for_each_side(side)
		must(close(pair->fd[side]));
	free(pair);
}

int pair_map(struct pair *pair, size_t pages, int prot)
{
	struct perf_event_mmap_page *rings[NR_SIDES];
	const int err = on_both((rings[side] = event_map(pair->fd[side], pages, prot)) ? 0 : errno);

	if (err)
		return err;
	require(rings[OF_KERNEL] && rings[OF_MODULE]);
	pair_unmap(pair);
	memcpy(pair->ring, rings, sizeof(rings));
	pair->map_size = (pages + 1) * PAGE;
	pair->overwrite = !(prot & PROT_WRITE);
	on_both(rings[side]->data_offset);
	on_both(rings[side]->data_size);
	on_both(rings[side]->size);
	on_both(rings[side]->cap_bit0_is_deprecated);
	return 0;
}

void pair_unmap(struct pair *pair)
{
	for_each_side(side) {
		if (pair->ring[side])
			must(munmap(pair->ring[side], pair->map_size));
		pair->ring[side] = NULL;
	}
}

int pair_ioctl(struct pair *pair, unsigned long request, unsigned long arg)
{
	return on_both(errno_of(ioctl(pair->fd[side], request, arg)));
}

int pair_set_output(struct pair *pair, const struct pair *output)
{
	const int err = on_both(errno_of(
		ioctl(pair->fd[side], PERF_EVENT_IOC_SET_OUTPUT, output ? output->fd[side] : -1L)));

	if (!err)
		pair->redirected = output;
	return err;
}

int pair_poll(struct pair *pair)
{
	struct pollfd fds[] = { { pair->fd[0], POLLIN, 0 }, { pair->fd[1], POLLIN, 0 } };

	must(poll(fds, NR_SIDES, 0));
	return on_both(fds[side].revents);
}

/* The functions blur_*() take out what must differ, and return the word after it. */
static __u64 *blur_id(__u64 *word, int side, bool may_be_inherited)
{
	size_t i = 0;

	while (i < nr_known && known[i].id[side] != *word)
		i++;
	require(i < nr_known || (may_be_inherited && *word));
	*word = i < nr_known ? i : INHERITED;
	return word + 1;
}

static __u64 *blur_time(__u64 *word)
{
	require(*word);
	*word = 0;
	return word + 1;
}

static __u64 *blur_values(__u64 *word, int side, __u64 format)
{
	const bool group = format & PERF_FORMAT_GROUP;
	const __u64 count = group ? *word : 1;

	word++;
	if (format & PERF_FORMAT_TOTAL_TIME_ENABLED && format & PERF_FORMAT_TOTAL_TIME_RUNNING)
		require(word[0] >= word[1]);
	for (__u64 bit = PERF_FORMAT_TOTAL_TIME_ENABLED; bit < PERF_FORMAT_ID; bit *= 2) {
		if (format & bit) {
			*word = !!*word;
			word++;
		}
	}
	for (__u64 i = 0; i < count; i++) {
		word += group;
		if (format & PERF_FORMAT_ID)
			word = blur_id(word, side, false);
		word += !!(format & PERF_FORMAT_LOST);
	}
	return word;
}

/* From the TID to the CPU. */
static __u64 *blur_id_fields(__u64 *word, int side, const struct perf_event_attr *attr,
			     bool in_sample)
{
	word += HAS(TID);
	if (HAS(TIME))
		word = blur_time(word);
	word += in_sample && HAS(ADDR);
	if (HAS(ID))
		word = blur_id(word, side, false);
	if (HAS(STREAM_ID))
		word = blur_id(word, side, attr->inherit);
	return word + HAS(CPU);
}

static void blur_sample(__u64 *word, int side, const struct perf_event_attr *attr)
{
	if (HAS(IDENTIFIER))
		word = blur_id(word, side, false);
	word = blur_id_fields(word + HAS(IP), side, attr, true) + HAS(PERIOD);
	if (HAS(READ))
		word = blur_values(word, side, attr->read_format);
	if (HAS(CALLCHAIN))
		word += 1 + *word;
	if (HAS(RAW))
		word += (4 + (__u32)*word) / 8;
	if (HAS(REGS_USER))
		word += 1 + (*word ? __builtin_popcountll(attr->sample_regs_user) : 0);
	if (HAS(STACK_USER) && *word) {
		const __u64 size = *word, used = word[1 + size / 8];

		require(used <= size);
		memset((char *)(word + 1) + used, 0, size - used);
	}
}

static const struct perf_event_attr *attr_of(const struct pair *pair, int side,
					     const struct perf_event_header *header)
{
	const __u64 *words = (const void *)header;
	__u64 id = words[header->type == PERF_RECORD_SAMPLE ? 1 : header->size / 8 - 1];

	if (!(pair->attr.sample_type & PERF_SAMPLE_IDENTIFIER) || !pair->attr.sample_id_all)
		return &pair->attr;
	blur_id(&id, side, false);
	return &known[id].attr;
}

static void blur_record(const struct pair *pair, int side, struct perf_event_header *header)
{
	const struct perf_event_attr *attr = attr_of(pair, side, header);
	__u64 *word = (__u64 *)(header + 1);

	if (header->type == PERF_RECORD_SAMPLE) {
		blur_sample(word, side, attr);
		return;
	}
	if (header->type == PERF_RECORD_FORK || header->type == PERF_RECORD_EXIT)
		blur_time(word + 2);
	if (header->type == PERF_RECORD_LOST)
		blur_id(word, side, false);
	if (header->type == PERF_RECORD_READ)
		blur_values(word + 1, side, attr->read_format);
	if (!attr->sample_id_all)
		return;
	word += header->size / 8 - 1 - __builtin_popcountll(attr->sample_type & FULL_SAMPLE_ID);
	word = blur_id_fields(word, side, attr, false);
	if (HAS(IDENTIFIER))
		blur_id(word, side, false);
}

static void compare_words(const char *what, __u64 words[NR_SIDES][MAX_WORDS], size_t size)
{
	for (size_t i = 0; i < size / 8; i++) {
		if (words[OF_KERNEL][i] != words[OF_MODULE][i])
			die("word %zu of %s is %#llx on the kernel, but %#llx on the module", i,
			    what, words[OF_KERNEL][i], words[OF_MODULE][i]);
	}
}

int pair_read(struct pair *pair, size_t size)
{
	static __u64 words[NR_SIDES][MAX_WORDS];
	long got;

	got = on_both((got = read(pair->fd[side], words[side], size)) < 0 ? -errno : got);
	if (got <= 0)
		return -got;
	for_each_side(side)
		blur_values(words[side], side, pair->attr.read_format);
	compare_words("read()", words, got);
	return 0;
}

/* Returns its size, or 0 if the ring's first bytes have overwritten some of it. */
static size_t compare_record(struct pair *pair, __u64 position, __u64 left)
{
	static __u64 words[NR_SIDES][MAX_WORDS];
	const struct perf_event_header *header = (void *)words[OF_KERNEL];

	for_each_side(side) {
		struct perf_event_header *record = event_record_at(pair->ring[side], position);

		if (record->size > left)
			return 0;
		blur_record(pair, side, record);
		memcpy(words[side], record, record->size);
	}
	compare_words(format("a record of type %u, sample_type %#llx", header->type,
			     pair->attr.sample_type),
		      words, header->size);
	pair->taken[header->type]++;
	return header->size;
}

static __u64 head_of(const struct pair *pair, int side)
{
	return __atomic_load_n(&pair->ring[side]->data_head, __ATOMIC_ACQUIRE);
}

long pair_take(struct pair *pair)
{
	const struct perf_event_mmap_page *ring = pair->ring[OF_KERNEL];
	const bool backward = pair->attr.write_backward;
	__u64 heads[NR_SIDES], position, left = -1, size;
	long count = 0;

	for_each_side(side) {
		heads[side] = head_of(pair, side);
		size = backward ? ring->data_tail - heads[side] : heads[side] - ring->data_tail;
		left = size < left ? size : left;
	}
	position = backward ? on_both(heads[side]) : (long)ring->data_tail;
	/* No one can tell where the records start in a forward ring that has overrun. */
	if (left > ring->data_size)
		left = backward ? ring->data_size : 0;
	for (; left && (size = compare_record(pair, position, left)); count++) {
		position += size;
		left -= size;
	}
	on_both(heads[side]);
	require(!left || pair->overwrite);
	for (int side = 0; side < NR_SIDES && !pair->overwrite; side++)
		__atomic_store_n(&pair->ring[side]->data_tail, heads[side], __ATOMIC_RELEASE);
	return count;
}

long never_yield(long unused __attribute__((unused)))
{
	return must(sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 99 }));
}
