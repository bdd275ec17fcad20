// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: edit_elf CHANGE FILE. Changes a 64-bit program in its place:
 *   hide-id   no segment covers its notes, so that only a section has the build id, as in Go's
 *   drop-id   it has no build id
 *   second-id the next note is a build id too, and only that one is in the section
 *   strip     it has no table of symbols
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

static bool hide_id(char *file, const Elf64_Ehdr *header)
{
	Elf64_Phdr *segments = (void *)(file + header->e_phoff);
	bool found = false;

	for (int i = 0; i < header->e_phnum; i++) {
		if (segments[i].p_type != PT_NOTE)
			continue;
		segments[i].p_type = PT_NULL;
		found = true;
	}
	return found;
}

static bool edit_section(char *file, const Elf64_Ehdr *header, const char *change)
{
	Elf64_Shdr *sections = (void *)(file + header->e_shoff);
	const char *names = file + sections[header->e_shstrndx].sh_offset;

	for (Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
		const char *name = names + section->sh_name;

		if (!strcmp(change, "drop-id") && !strcmp(name, ".note.gnu.build-id")) {
			((Elf64_Nhdr *)(file + section->sh_offset))->n_type = 0;
			return true;
		}
		if (!strcmp(change, "second-id") && !strcmp(name, ".note.gnu.build-id")) {
			((Elf64_Nhdr *)(file + section[1].sh_offset))->n_type = NT_GNU_BUILD_ID;
			section->sh_offset = section[1].sh_offset;
			section->sh_size = section[1].sh_size;
			return section[1].sh_type == SHT_NOTE;
		}
		if (!strcmp(change, "strip") && section->sh_type == SHT_SYMTAB) {
			*section = (Elf64_Shdr){};
			return true;
		}
	}
	return false;
}

int main(int argc, char **argv)
{
	struct stat status;
	char *file;
	int fd;

	if (argc != 3)
		errx(2, "needs a change and a file");
	fd = open(argv[2], O_RDWR);
	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", argv[2]);
	file = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (file == MAP_FAILED)
		err(1, "mmap");
	if (strcmp(argv[1], "hide-id") ? !edit_section(file, (void *)file, argv[1]) :
					 !hide_id(file, (void *)file))
		errx(1, "found nothing to %s", argv[1]);
	return 0;
}
