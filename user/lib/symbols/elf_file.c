// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* What the readers of ELF notes share. */
#include <pthread.h>
#include <string.h>

#include "symbols/elf_file.h"

static void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

Elf *perfmirror__elf_open(int fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_libelf);
	/* If it were mapped, a file that is cut short meanwhile would raise SIGBUS. */
	return elf_begin(fd, ELF_C_READ, NULL);
}

Elf_Scn *perfmirror__elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;
	GElf_Shdr own;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return NULL;
	while ((section = elf_nextscn(elf, section)) && gelf_getshdr(section, &own)) {
		const char *own_name = elf_strptr(elf, names, own.sh_name);

		if (own_name && !strcmp(own_name, name)) {
			*header = own;
			return section;
		}
	}
	return NULL;
}

Elf_Data *perfmirror__elf_notes(Elf *elf, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *section = perfmirror__elf_section(elf, name, &header);

	return section && header.sh_size <= MAX_NOTES_SIZE ? elf_getdata(section, NULL) : NULL;
}
