// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/*
 * Each event has a heading, and below it a line in the syntax of uprobe_events for each of its
 * places. The events are in the order of the notes, and the lines of each are sorted.
 */
#include <fcntl.h>
#include <unistd.h>

#include "decode/cursor.h"
#include "symbols/elf_file.h"
#include "symbols/sdt_probes.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE  3
/* perf would read the rest of a longer line as another line. */
#define MAX_LINE 4092
/* Of all the lines. Each repeats the path, so they can be far larger than the notes. */
#define MAX_TEXT (16 << 20)
/* perf cuts a longer name. */
#define MAX_PROVIDER 59

#define DIGITS	   "0123456789"
#define LOWER	   "abcdefghijklmnopqrstuvwxyz"
#define NAME_CHARS DIGITS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ_-."
#define SPACES	   " \t\n\v\f\r"

struct probe {
	/* "p:GROUP/NAME PATH:OFFSET ARGUMENTS" */
	char *line;
	size_t rank;
};

struct scan {
	const char *path;
	GElf_Ehdr file;
	/* Zero if there is no such section. */
	GElf_Shdr base, semaphores;
	struct probe *probes;
	size_t count, room, text_size;
};

/* uprobes have one name for all the widths of a register. */
static void print_x86_register(FILE *out, const char *name, int length)
{
	if (length == 2 && strchr("abcd", name[0]) && strchr("lh", name[1]))
		fprintf(out, "%%%cx", name[0]);
	else if (name[0] == 'r' && strchr(DIGITS, name[1]))
		fprintf(out, "%%r%.*s", (int)strspn(name + 1, DIGITS), name + 1);
	else if (length == 3 && strchr("er", name[0]) && strncmp(name + 1, "ip", 2))
		fprintf(out, "%%%.2s", name + 1);
	else
		fprintf(out, "%%%.*s", length == 3 && name[2] == 'l' ? 2 : length, name);
}

/* Takes %REGISTER and OFFSET(%REGISTER). */
static bool print_x86_operand(FILE *out, size_t number, const char *text)
{
	const char *digits = text + (*text == '-' || *text == '+');
	const int nr_digits = strspn(digits, DIGITS);
	const bool indirect = digits[nr_digits] == '(';
	const char *name = indirect ? digits + nr_digits + 1 : text;
	int length;

	if (*name++ != '%' || !strspn(name, LOWER))
		return false;
	length = strspn(name, LOWER DIGITS);
	if (length < 2 || length > 5 || strcmp(name + length, indirect ? ")" : ""))
		return false;
	fprintf(out, " arg%zu=", number);
	if (indirect)
		fprintf(out, "%c%.*s(", *text == '-' ? '-' : '+', nr_digits ?: 1,
			nr_digits ? digits : "0");
	print_x86_register(out, name, length);
	fputs(name + length, out);
	return true;
}

/* Takes x0 to x29, [sp] and [sp, OFFSET]. */
static bool print_arm64_operand(FILE *out, size_t number, const char *text)
{
	char digits[21] = "0";
	int end = 0;

	if (sscanf(text, "x%2[0-9]%n", digits, &end) == 1 && !text[end] &&
	    strtol(digits, NULL, 10) < 30)
		return fprintf(out, " arg%zu=%%x%s", number, digits) > 0;
	end = 0;
	if (!strcmp(text, "[sp]") ||
	    (sscanf(text, "[sp, %20[0-9]]%n", digits, &end) == 1 && end && !text[end]))
		return fprintf(out, " arg%zu=+%s(%%sp)", number, digits) > 0;
	return false;
}

/* @text is OPERAND or SIZE@OPERAND. The size is in bytes, and negative for a signed value. */
static void print_argument(FILE *out, const struct scan *scan, size_t number, const char *text)
{
	const bool is_x86 = scan->file.e_machine == EM_X86_64 || scan->file.e_machine == EM_386;
	const char *at = strchr(text, '@'), *operand = at ? at + 1 : text;
	const long size = at ? strtol(text, NULL, 10) : 0;

	if (size < -8 || size > 8)
		return;
	if ((is_x86 ? print_x86_operand : print_arm64_operand)(out, number, operand) &&
	    __builtin_popcountl(labs(size)) == 1)
		fprintf(out, ":%c%ld", size < 0 ? 's' : 'u', 8 * labs(size));
}

static void print_arguments(FILE *out, const struct scan *scan, const char *text)
{
	char argument[MAX_LINE];

	for (size_t number = 1; *(text += strspn(text, SPACES)); number++) {
		size_t length = strcspn(text, SPACES);

		/* This operand has a space in it. */
		if (memmem(text, length, "[sp,", 4)) {
			length += strspn(text + length, SPACES);
			length += strcspn(text + length, SPACES);
		}
		if (length < sizeof(argument)) {
			*(char *)mempcpy(argument, text, length) = '\0';
			print_argument(out, scan, number, argument);
		}
		text += length;
	}
}

/* The heading has the name twice. */
static bool is_name(const char *text)
{
	return text && *text && !text[strspn(text, NAME_CHARS)] && strlen(text) < MAX_LINE / 4;
}

static bool is_one_word(const char *text)
{
	while ((unsigned char)*text > ' ' && *text != '\x7f')
		text++;
	return !*text;
}

static int add_note(struct scan *scan, struct cursor note)
{
	const bool wide = scan->file.e_ident[EI_CLASS] == ELFCLASS64;
	const __u64 mask = wide ? ~0ULL : ~0U;
	__u64 place = wide ? take_u64(&note) : take_u32(&note);
	const __u64 base = wide ? take_u64(&note) : take_u32(&note);
	const __u64 semaphore = wide ? take_u64(&note) : take_u32(&note);
	const char *provider = take_string(&note), *name = take_string(&note);
	const char *arguments = take_string(&note);
	char *line = NULL;
	size_t length = 0;
	FILE *out;
	int err;

	if (!is_name(provider) || !is_name(name))
		return 0;
	if (!array_reserve(scan->probes, scan->count, &scan->room))
		return -ENOMEM;
	out = open_memstream(&line, &length);
	if (!out)
		return -ENOMEM;

	/* The note has addresses, and uprobes take offsets in the file. */
	if (scan->base.sh_offset)
		place += scan->base.sh_offset - base;
	fprintf(out, "p:sdt_%.*s/%s %s:0x%llx", MAX_PROVIDER, provider, name, scan->path,
		place & mask);
	if (semaphore)
		fprintf(out, "(0x%llx)",
			(semaphore + scan->semaphores.sh_offset - scan->semaphores.sh_addr) & mask);
	if (arguments && *arguments != ':')
		print_arguments(out, scan, arguments);

	err = ferror(out);
	err = fclose(out) || err || !line ? -ENOMEM : 0;
	scan->text_size += length;
	if (err || length > MAX_LINE) {
		free(line);
		return err;
	}
	scan->probes[scan->count] = (struct probe){ line, scan->count };
	scan->count++;
	return 0;
}

static int add_notes(struct scan *scan, Elf *elf)
{
	Elf_Data *notes = perfmirror__elf_notes(elf, ".note.stapsdt");
	size_t offset = 0, owner, body;
	GElf_Nhdr header;
	int err = 0;

	if (!notes || !notes->d_buf || !gelf_getehdr(elf, &scan->file))
		return 0;
	perfmirror__elf_section(elf, ".stapsdt.base", &scan->base);
	perfmirror__elf_section(elf, ".probes", &scan->semaphores);
	while (!err && scan->text_size < MAX_TEXT &&
	       (offset = gelf_getnote(notes, offset, &header, &owner, &body))) {
		const char *bytes = notes->d_buf;

		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    !memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)))
			err = add_note(scan, cursor_over(bytes + body, header.n_descsz));
	}
	return err;
}

static int compare_events(const struct probe *a, const struct probe *b)
{
	return strncmp(a->line, b->line, strcspn(a->line, " ") + 1);
}

static int by_event(const void *a, const void *b)
{
	const struct probe *left = a, *right = b;

	return compare_events(left, right) ?: compare_numbers(left->rank, right->rank);
}

static int by_rank(const void *a, const void *b)
{
	const struct probe *left = a, *right = b;

	return compare_numbers(left->rank, right->rank) ?: strcmp(left->line, right->line);
}

static void print_heading(FILE *out, const char *line)
{
	const char *group = line + strlen("p:");
	const int group_length = strcspn(group, "/");
	const char *name = group + group_length + 1;
	const int length = strcspn(name, " ");

	fprintf(out, "%%%.*s:%.*s=%.*s\n", group_length, group, length, name, length, name);
}

static void print_sorted(FILE *out, struct probe *probes, size_t count)
{
	/* All the lines of an event get the rank of its first. */
	qsort(probes, count, sizeof(*probes), by_event);
	for (size_t i = 1; i < count; i++) {
		if (!compare_events(&probes[i - 1], &probes[i]))
			probes[i].rank = probes[i - 1].rank;
	}
	qsort(probes, count, sizeof(*probes), by_rank);
	for (size_t i = 0; i < count; i++) {
		if (!i || probes[i - 1].rank != probes[i].rank)
			print_heading(out, probes[i].line);
		if (!i || by_rank(&probes[i - 1], &probes[i]))
			fprintf(out, "%s\n", probes[i].line);
	}
}

int perfmirror__print_sdt_probes(FILE *out, const char *path, const char *name)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct scan scan = { .path = name };
	Elf *elf;
	int err;

	if (fd < 0)
		return -errno;
	elf = perfmirror__elf_open(fd);
	/* The syntax has no quotes, so the rest of the name would be taken for something else. */
	err = is_one_word(name) ? add_notes(&scan, elf) : 0;
	elf_end(elf);
	close(fd);
	if (!err && scan.count)
		print_sorted(out, scan.probes, scan.count);
	while (scan.count)
		free(scan.probes[--scan.count].line);
	free(scan.probes);
	return err;
}
