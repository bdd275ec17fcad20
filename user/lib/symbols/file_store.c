// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes a mapping's build id from the kernel, or else from its file, and remembers it by inode. */
#include <sys/mman.h>
#include <time.h>

#include "base/search.h"
#include "replay/range_tree.h"
#include "symbols/file_store.h"
#include "tasks/task_event.h"

/* What an inode has held for a while. A file can be overwritten, and a number used again. */
struct sighting {
	/* On the records' clock. First, as an inode's sightings are sorted by @from. */
	__u64 from, until;
	struct file_identity identity;
	__u64 generation;
	bool by_kernel;
	/* With @by_kernel. It is the identity's id, unless the file has two. */
	struct perfmirror_build_id kernel_id;
};

struct inode_key {
	__u32 maj, min;
	__u64 ino;
};

/* Only one that has had a build id. */
struct known_inode {
	/* First, as it is the key in a search tree. */
	struct inode_key key;
	/* In time order. */
	struct sighting *sightings;
	size_t count, room;
};

struct file_store {
	struct file_store_opts opts;
	void *inodes;
	/* The last file without an id, which its process may well map many times in a row. */
	struct inode_key last_key;
	struct sighting last;
	__u32 last_pid;

	struct vdso own_vdso, vdso32;
	bool has_run_helper;
	struct cacher *cacher;
};

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct inode_key));
}

/* perf's records from /proc have no generation. */
static bool has_generation(const struct sighting *sighting, __u64 generation)
{
	return !generation || !sighting->generation || generation == sighting->generation;
}

static bool covers(const struct sighting *sighting, const struct perfmirror_record *record)
{
	return has_generation(sighting, record->mmap->ino_generation) &&
	       sighting->from <= record->time && record->time <= sighting->until;
}

/* The last that began at or before @time, or else the first. NULL if there is none. */
static const struct sighting *sighting_at(const struct file_store *store,
					  const struct inode_key *key, __u64 time)
{
	const struct known_inode *inode = search_find(&store->inodes, key, compare_keys);
	size_t begun;

	if (!inode || !inode->count)
		return NULL;
	begun = count_up_to(inode->sightings, inode->count, sizeof(*inode->sightings), time);
	return &inode->sightings[begun ? begun - 1 : 0];
}

static int remember(struct file_store *store, const struct inode_key *key,
		    const struct sighting *new)
{
	const struct known_inode empty = { .key = *key };
	struct known_inode *inode = search_put(&store->inodes, &empty, compare_keys);
	struct sighting *last;

	if (!inode)
		return fail_no_memory();
	last = inode->count ? &inode->sightings[inode->count - 1] : NULL;
	/* A flight recorder comes by the same records again. */
	if (last && new->from < last->from)
		return 0;
	if (last && same_build_id(&last->identity.id, &new->identity.id) &&
	    has_generation(last, new->generation)) {
		last->until = max_u64(last->until, new->until);
		last->by_kernel |= new->by_kernel;
		if (new->by_kernel)
			last->kernel_id = new->kernel_id;
		return 0;
	}
	if (!array_reserve(inode->sightings, inode->count, &inode->room))
		return fail_no_memory();
	inode->sightings[inode->count++] = *new;
	return 0;
}

/* Without the time of day, no change to a file can be dated. */
static __u64 now_on_clock_of(const struct perfmirror_record *record)
{
	const __u64 now = perfmirror__read_clocks(CLOCK_REALTIME, 0).wall_ns;

	if (!record->wall_ns)
		return ~0ULL;
	return record->time + (now > record->wall_ns ? now - record->wall_ns : 0);
}

/* The kernel gives no id that is long, outside the segments of notes, or not in memory. */
static int find_missing_id(struct file_store *store, const struct perfmirror_record *record,
			   const struct inode_key *key, struct sighting *new)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	const struct sighting *known = sighting_at(store, key, record->time);
	const struct file_store_opts *opts = &store->opts;
	const bool kernel_knew = known && known->by_kernel &&
				 has_generation(known, map->ino_generation);

	/* Long after the recording, what the kernel said then is worth more than the file. */
	if (known && (covers(known, record) || (kernel_knew && !opts->live))) {
		*new = *known;
		return 0;
	}
	if (opts->find_id && opts->find_id(opts->context, map, &new->identity.id))
		return 0;
	if (key->ino && store->last_pid == map->pid && !compare_keys(key, &store->last_key) &&
	    covers(&store->last, record)) {
		*new = store->last;
		return 0;
	}

	new->until = now_on_clock_of(record);
	if (!perfmirror__examine_mapping(map, record->wall_ns, &new->identity) && kernel_knew)
		*new = *known;
	else if (new->identity.id.size && key->ino)
		return remember(store, key, new);
	store->last_key = *key;
	store->last = *new;
	store->last_pid = map->pid;
	return 0;
}

/* perf takes no names from a file in which it finds another id. Each file is read once for this. */
static int take_perfs_id(struct file_store *store, const struct perfmirror_record *record,
			 const struct inode_key *key, struct sighting *new)
{
	const struct sighting *known = sighting_at(store, key, record->time);

	new->kernel_id = new->identity.id;
	if (known && same_build_id(&known->kernel_id, &new->kernel_id))
		new->identity.id = known->identity.id;
	else
		perfmirror__choose_perfs_id(record->mmap, &new->identity.id);
	return remember(store, key, new);
}

int perfmirror__store_identify(struct file_store *store, const struct perfmirror_record *record,
			       struct file_identity *identity)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	const struct inode_key key = { map->maj, map->min, map->ino };
	struct sighting new = {
		.from = record->time,
		.until = record->time,
		.identity.id = build_id_in(map),
		.generation = map->ino_generation,
	};
	int err = 0;

	new.by_kernel = new.identity.id.size;
	if (!new.by_kernel)
		err = find_missing_id(store, record, &key, &new);
	else if (key.ino)
		err = take_perfs_id(store, record, &key, &new);
	*identity = new.identity;
	return err;
}

const struct vdso *perfmirror__store_find_vdso(struct file_store *store,
					       const struct perfmirror_mmap_record *map)
{
	if (!store->opts.live)
		return NULL;
	if (!is_32_bit_vdso(map))
		return &store->own_vdso;
	if (!perfmirror__vdso_of_mapping(&store->vdso32, map) && !store->vdso32.id.size &&
	    !store->has_run_helper) {
		store->has_run_helper = true;
		perfmirror__vdso_of_helper(&store->vdso32);
	}
	return &store->vdso32;
}

int perfmirror__store_preserve(struct file_store *store, const struct perfmirror_record *record)
{
	const struct perfmirror_mmap_record *map = record->mmap;
	struct file_identity identity;
	int err;

	if (!is_user_mapping(record) || !(map->prot & PROT_EXEC))
		return 0;
	if (is_vdso(map))
		perfmirror__store_find_vdso(store, map);
	if (!mmap_has_file(map))
		return 0;
	err = perfmirror__store_identify(store, record, &identity);
	perfmirror__cacher_add_mapping(store->cacher, map, map->pid, &identity.id);
	return err;
}

struct cacher *perfmirror__store_cacher(const struct file_store *store)
{
	return store ? store->cacher : NULL;
}

int perfmirror__store_open(const struct file_store_opts *opts, struct file_store **store)
{
	struct file_store *self;

	*store = NULL;
	if (!(opts->flags & PERFMIRROR_RECORDER_BUILD_IDS))
		return 0;
	self = calloc(1, sizeof(*self));
	*store = self;
	if (!self)
		return fail_no_memory();
	self->opts = *opts;
	if (opts->live)
		perfmirror__vdso_of_self(&self->own_vdso);
	if (!(opts->flags & PERFMIRROR_RECORDER_CACHE))
		return 0;
	self->cacher = perfmirror__cacher_open(opts->uncached_pid);
	return self->cacher ? 0 : fail_no_memory();
}

static void free_inode(void *inode)
{
	free(((struct known_inode *)inode)->sightings);
	free(inode);
}

void perfmirror__store_close(struct file_store *store)
{
	if (!store)
		return;
	perfmirror__cacher_close(store->cacher);
	perfmirror__vdso_free(&store->own_vdso);
	perfmirror__vdso_free(&store->vdso32);
	tdestroy(store->inodes, free_inode);
	free(store);
}
