// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds the GNU build id among ELF notes, where perf looks and else where the kernel does. */
#include <fcntl.h>
#include <unistd.h>

#include "decode/cursor.h"
#include "print/format.h"
#include "symbols/build_id.h"
#include "symbols/elf_file.h"

/* Of the kernel's, or a module's. */
#define MAX_SYSFS_NOTES_SIZE 4096

/* GNU ld leaves the padding out at the end of a section. */
static const void *take_padded(struct cursor *notes, __u32 size)
{
	const void *bytes = take_bytes(notes, size);

	take_bytes(notes, min_size(-size % 4, notes->left));
	return bytes;
}

/* Not with gelf_getnote(), which takes neither sysfs's bare notes nor a section of another type. */
static bool find_in_notes(const void *bytes, size_t size, struct perfmirror_build_id *id)
{
	struct cursor notes = cursor_over(bytes, size);

	while (notes.left) {
		const __u32 name_size = take_u32(&notes), id_size = take_u32(&notes);
		const __u32 type = take_u32(&notes);
		const char *name = take_padded(&notes, name_size);
		const void *data = take_padded(&notes, id_size);

		if (notes.overrun || type != NT_GNU_BUILD_ID || name_size != sizeof(ELF_NOTE_GNU) ||
		    memcmp(name, ELF_NOTE_GNU, name_size) || !id_size)
			continue;
		*id = build_id_from(data, id_size);
		return true;
	}
	return false;
}

static bool find_in_data(const Elf_Data *data, struct perfmirror_build_id *id)
{
	return data && data->d_buf && find_in_notes(data->d_buf, data->d_size, id);
}

static bool find_in_section(Elf *elf, const char *wanted, struct perfmirror_build_id *id)
{
	return find_in_data(perfmirror__elf_notes(elf, wanted), id);
}

static bool find_in_segments(Elf *elf, struct perfmirror_build_id *id)
{
	size_t room = MAX_NOTES_SIZE;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++) {
		if (header.p_type != PT_NOTE || header.p_filesz > room)
			continue;
		room -= header.p_filesz;
		if (find_in_data(elf_getdata_rawchunk(elf, (int64_t)header.p_offset,
						      header.p_filesz, ELF_T_NHDR),
				 id))
			return true;
	}
	return false;
}

bool perfmirror__kernel_finds_id(int fd, const struct perfmirror_build_id *id)
{
	Elf *elf = perfmirror__elf_open(fd);
	struct perfmirror_build_id own;
	const bool found = find_in_segments(elf, &own) && same_build_id(&own, id);

	elf_end(elf);
	return found;
}

enum elf_verdict perfmirror__examine_elf(int fd, struct perfmirror_build_id *id)
{
	enum elf_verdict verdict = ELF_WITHOUT_ID;
	Elf *elf = perfmirror__elf_open(fd);

	if (elf_kind(elf) != ELF_K_ELF)
		verdict = NOT_ELF;
	else if (find_in_section(elf, ".note.gnu.build-id", id) ||
		 find_in_section(elf, ".notes", id) || find_in_section(elf, ".note", id) ||
		 find_in_segments(elf, id))
		verdict = ELF_WITH_ID;
	elf_end(elf);
	return verdict;
}

bool perfmirror__build_id_of_notes(const char *path, struct perfmirror_build_id *id)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char bytes[MAX_SYSFS_NOTES_SIZE];
	ssize_t count;

	if (fd < 0)
		return false;
	count = read(fd, bytes, sizeof(bytes));
	close(fd);
	return count > 0 && find_in_notes(bytes, count, id);
}

struct build_id_text perfmirror__build_id_text(const struct perfmirror_build_id *id)
{
	struct build_id_text result = {};

	perfmirror__put_hex_bytes(result.text, id->bytes, id->size);
	return result;
}
