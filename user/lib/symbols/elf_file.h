/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Opens a task's ELF file, and finds its sections. All return NULL on failure, and accept it. */
#ifndef LIB_ELF_FILE_H
#define LIB_ELF_FILE_H

#include <gelf.h>

/* Notes are read whole, and a task chooses their size. */
#define MAX_NOTES_SIZE (16 << 20)

Elf *perfmirror__elf_open(int fd);
/* Changes *@header only if there is such a section. */
Elf_Scn *perfmirror__elf_section(Elf *elf, const char *name, GElf_Shdr *header);
/* The contents of a section of at most MAX_NOTES_SIZE. */
Elf_Data *perfmirror__elf_notes(Elf *elf, const char *name);

#endif /* LIB_ELF_FILE_H */
