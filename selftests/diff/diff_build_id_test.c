// SPDX-License-Identifier: GPL-2.0-only
/* The build id of MMAP2, against real perf, on ELF files that are made here. */
#include <elf.h>

#include "harness.h"
#include "twin.h"

#define FILE_SIZE (4 * PAGE)
#define NOTE_HEAD (sizeof(Elf64_Nhdr) + 4)

enum outcome {
	FOUND,
	ABSENT,
	DEPENDS_ON_KERNEL
};

/* Each field that is zero stands for that of an ordinary 64-bit library. */
struct elf_case {
	const char *name;
	enum outcome outcome;
	bool elf32, bad_magic, empty_id;
	int type, phoff, phnum, headers_before, notes_before, note_type, id_size, file_size;
	long note_offset, note_size;
	const char *owner;
	/* Pages that are not in the page cache. */
	int uncached_from;
	bool uncached;
};

static struct elf_case cases[32];

/* They depend on the page size. */
static void list_cases(void)
{
	const struct elf_case list[] = {
		{ "elf64", FOUND, .id_size = 20 },
		{ "elf32", FOUND, .elf32 = true },
		{ "executable", FOUND, .type = ET_EXEC },
		{ "id-of-1", FOUND, .id_size = 1 },
		{ "id-of-16", FOUND, .id_size = 16 },
		{ "third-note", FOUND, .notes_before = 2 },
		{ "fourth-header", FOUND, .headers_before = 3 },
		{ "end-of-page-0", FOUND, .note_offset = PAGE - NOTE_HEAD - 20 },
		{ "across-pages", DEPENDS_ON_KERNEL, .note_offset = PAGE - NOTE_HEAD - 8 },
		{ "head-across-pages", DEPENDS_ON_KERNEL, .note_offset = PAGE - 8 },
		{ "beyond-page-0", DEPENDS_ON_KERNEL, .note_offset = 2 * PAGE },
		{ "beyond-page-0-elf32", DEPENDS_ON_KERNEL, .elf32 = true,
		  .note_offset = 2 * PAGE },
		{ "headers-elsewhere", DEPENDS_ON_KERNEL, .phoff = 256 },
		{ "headers-beyond-page-0", DEPENDS_ON_KERNEL, .phoff = PAGE },
		{ "too-many-headers", DEPENDS_ON_KERNEL, .phnum = 0xffff },
		{ "header-256", DEPENDS_ON_KERNEL, .headers_before = 255,
		  .note_offset = FILE_SIZE - 64 },
		{ "header-257", DEPENDS_ON_KERNEL, .headers_before = 256,
		  .note_offset = FILE_SIZE - 64 },
		{ "note-256", DEPENDS_ON_KERNEL, .notes_before = 255 },
		{ "note-257", DEPENDS_ON_KERNEL, .notes_before = 256 },
		{ "long-segment", DEPENDS_ON_KERNEL, .note_size = 1 << 20 },
		{ "segment-size-wraps", ABSENT, .note_size = 0xfffffff0 },
		{ "short-segment", ABSENT, .note_size = NOTE_HEAD + 19 },
		{ "id-of-0", ABSENT, .empty_id = true },
		{ "id-of-21", ABSENT, .id_size = 21 },
		{ "other-owner", ABSENT, .owner = "GNV" },
		{ "other-note", ABSENT, .note_type = NT_GNU_ABI_TAG },
		{ "relocatable", ABSENT, .type = ET_REL },
		{ "bad-magic", ABSENT, .bad_magic = true },
		{ "truncated", ABSENT, .file_size = 100 },
		{ "note-beyond-the-end", ABSENT, .note_offset = 2 * PAGE, .file_size = PAGE },
		{ "uncached", ABSENT, .uncached = true },
		{ "note-uncached", ABSENT, .note_offset = 2 * PAGE, .uncached = true,
		  .uncached_from = 1 },
	};

	_Static_assert(sizeof(list) == sizeof(cases), "count the cases again");
	memcpy(cases, list, sizeof(cases));
}

/* Returns the size of the notes. */
static size_t put_notes(char *start, const struct elf_case *c)
{
	Elf64_Nhdr other = { .n_type = NT_GNU_HWCAP };
	Elf64_Nhdr note = { 4,
			    c->empty_id ? 0 :
			    c->id_size	?:
					  20,
			    c->note_type ?: NT_GNU_BUILD_ID };
	char *at = start;

	for (int i = 0; i < c->notes_before; i++)
		at = mempcpy(at, &other, sizeof(other));
	at = mempcpy(at, &note, sizeof(note));
	at = mempcpy(at, c->owner ?: "GNU", 4);
	for (__u32 i = 0; i < (note.n_descsz + 3) / 4 * 4; i++)
		*at++ = (char)(0xa0 + i);
	return at - start;
}

#define PUT_HEADERS(bits, image, c, offset, size)                                              \
	do {                                                                                   \
		Elf##bits##_Ehdr *file = (void *)(image);                                      \
		Elf##bits##_Phdr *segment;                                                     \
                                                                                               \
		file->e_ident[EI_CLASS] = ELFCLASS##bits;                                      \
		file->e_type = (c)->type ?: ET_DYN;                                            \
		file->e_phoff = (c)->phoff ?: (int)sizeof(*file);                              \
		file->e_phnum = (c)->phnum ?: (c)->headers_before + 1;                         \
		file->e_phentsize = sizeof(*segment);                                          \
		segment = (Elf##bits##_Phdr *)((image) + file->e_phoff) + (c)->headers_before; \
		segment->p_type = PT_NOTE;                                                     \
		segment->p_offset = (offset);                                                  \
		segment->p_filesz = (size);                                                    \
	} while (0)

static char *make_image(const struct elf_case *c, size_t default_offset)
{
	static char *image;
	size_t size, offset = c->note_offset ?: (long)default_offset;

	image = image ?: shared_memory(FILE_SIZE);
	memset(image, 0, FILE_SIZE);
	memcpy(image, c->bad_magic ? "\177ELG" : ELFMAG, sizeof(ELFMAG));
	size = put_notes(image + offset, c);
	if (c->elf32)
		PUT_HEADERS(32, image, c, offset, c->note_size ?: (long)size);
	else
		PUT_HEADERS(64, image, c, offset, c->note_size ?: (long)size);
	return image;
}

static bool evicted(int fd, int first_page)
{
	unsigned char cached[FILE_SIZE / PAGE];
	void *start;

	require(!posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED));
	if (first_page)
		require(pread(fd, cached, 1, 0) == 1);
	start = map(FILE_SIZE, PROT_READ, MAP_PRIVATE, fd, 0);
	must(mincore(start, FILE_SIZE, cached));
	must(munmap(start, FILE_SIZE));
	return cached[0] == !!first_page && !cached[2];
}

static void make_file(const struct elf_case *c)
{
	int fd;

	create_file(c->name, make_image(c, 512), c->file_size ?: (int)FILE_SIZE);
	if (!c->uncached)
		return;
	fd = must(open(c->name, O_RDONLY));
	must(fsync(fd));
	require(!posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM));
	wait_until(evicted(fd, c->uncached_from));
	close(fd);
}

static void map_file(const char *name, int prot)
{
	int fd = must(open(name, O_RDONLY));

	map(PAGE, prot, MAP_PRIVATE, fd, PAGE);
	close(fd);
}

static long map_cases(long unused __attribute__((unused)))
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		map_file(cases[i].name, PROT_READ | PROT_EXEC);
	map_file("elf64", PROT_READ);
	return 0;
}

TEST(well_formed_and_not)
{
	struct scene scene;
	struct log *log = &scene.build_id.perf;

	list_cases();
	enter_scratch("/mnt/ext4");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		make_file(&cases[i]);
	EXPECT_EQ(0, scene_play(&scene, map_cases, 0));

	for (const struct elf_case *c = cases; c < cases + ARRAY_SIZE(cases); c++) {
		const struct record *found = FIND(log, is_mapping_of(r, format("/%s", c->name)));

		if (c->outcome == DEPENDS_ON_KERNEL)
			continue;
		EXPECT_EQ(c->outcome == FOUND ? c->id_size ?: 20 : 0, found->build_id_size)
		TH_LOG("in %s", c->name);
		EXPECT_TRUE(found->build_id ? found->build_id[0] == 0xa0 : found->ino != 0);
	}
	EXPECT_EQ(2, COUNT(log, is_mapping_of(r, "/elf64")));
	EXPECT_EQ(0, COUNT(&scene.mmap2.perf, r->build_id));
}

#define MUTANTS 400
/* The headers and the notes of a mutant lie within this many bytes. */
#define MUTABLE_BYTES 176

static long map_mutants(long unused __attribute__((unused)))
{
	for (int i = 0; i < MUTANTS; i++)
		map_file(format("%d", i), PROT_READ | PROT_EXEC);
	return 0;
}

TEST(randomly_damaged)
{
	struct scene scene;
	uint64_t seed = 1;
	long found;

	enter_scratch("/tmp");
	for (int i = 0; i < MUTANTS; i++) {
		struct elf_case c = { .elf32 = i % 2, .notes_before = 1 };
		char *image = make_image(&c, 120);

		for (int n = 0; n < 4; n++)
			image[random_below(&seed, MUTABLE_BYTES)] ^= 1 << random_below(&seed, 8);
		create_file(format("%d", i), image, PAGE);
	}
	EXPECT_EQ(0, scene_play(&scene, map_mutants, 0));
	found = COUNT(&scene.build_id.perf, r->build_id);
	EXPECT_LT(MUTANTS / 10, found);
	EXPECT_GT(MUTANTS - MUTANTS / 10, found);
}

TEST_HARNESS_MAIN
