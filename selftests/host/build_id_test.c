// SPDX-License-Identifier: GPL-2.0-only
/* Build ids, their cache's place and its lists of probes, against perf; and the cache's limits. */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <kselftest_harness.h>

#include "symbols/build_id_cache.h"
#include "symbols/perf_config.h"
#include "system.h"

#define LINK(options) "echo 'void _start(void) {}' | cc -xc - -nostdlib -static -o a " options
/* A note that no segment covers. */
#define ADD_NOTE(section, bytes)    \
	LINK("-Wl,--build-id=none") \
	" && printf '" bytes "' >note && objcopy --add-section " section "=note a"
#define ID_NOTE	   "\\4\\0\\0\\0\\10\\0\\0\\0\\3\\0\\0\\0GNU\\0abcdefgh"
#define LARGE_NOTE "\\4\\0\\0\\0\\0\\40\\0\\0\\4\\0\\0\\0Go\\0\\0%8192s"
#define LONG_ID	   "0x00112233445566778899aabbccddeeff0123456789abcdef0123456789abcdef"

static const char *output_of(const char *command)
{
	shell(format("%s >output", command));
	return read_text("output");
}

TEST(ids_are_perfs)
{
	static const char *const recipes[] = {
		LINK("-Wl,--build-id=sha1"),
		LINK("-Wl,--build-id=md5"),
		LINK("-Wl,--build-id=0x112233445566"),
		LINK("-Wl,--build-id=" LONG_ID),
		LINK("-Wl,--build-id") " && objcopy --only-keep-debug a",
		ADD_NOTE(".note.gnu.build-id", ID_NOTE),
		ADD_NOTE(".notes", ID_NOTE),
		ADD_NOTE(".note", LARGE_NOTE ID_NOTE),
		"printf '" ID_NOTE "' >note && objcopy -I binary -O elf32-little "
		"--rename-section .data=.notes note a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(recipes); i++) {
		struct perfmirror_build_id id = {};
		int fd;

		shell(recipes[i]);
		fd = must(open("a", O_RDONLY));
		EXPECT_TRUE(perfmirror__build_id_of_elf(fd, &id)) TH_LOG("%s", recipes[i]);
		shell("rm -rf cache && perf --buildid-dir $PWD/cache buildid-cache -a a");
		EXPECT_STREQ(output_of("ls cache$PWD/a"), perfmirror__build_id_text(&id).text);
		close(fd);
	}
}

TEST(a_file_that_is_cut_short_has_its_id_or_none)
{
	struct perfmirror_build_id whole, id;
	size_t found = 0;
	int fd;

	shell(LINK("-Wl,--build-id"));
	fd = must(open("a", O_RDWR));
	ASSERT_TRUE(perfmirror__build_id_of_elf(fd, &whole));
	for (off_t size = lseek(fd, 0, SEEK_END); size >= 0; size -= 7) {
		must(ftruncate(fd, size));
		if (!perfmirror__build_id_of_elf(fd, &id))
			continue;
		ASSERT_TRUE(same_build_id(&whole, &id));
		found++;
	}
	/* Without its sections, it still has the segment. */
	EXPECT_GT(found, 10);
}

TEST(configuration_is_read_as_by_perf)
{
	static const char *const files[] = {
		"[buildid]\ndir=/a",
		"\xef\xbb\xbf# [x]\r\n[BuildId]\r\n  Dir  =  /a   b ; c\r\n",
		"[buildid] dir = \" /a#\\\"\\\\\"\\\n b\n",
		"[buildid]\ndir = /old\n[report]\ndir = /x\n[buildid]\ndir = /new\n",
		"[buildid]\ndir = /a\n[buildid \"other\"]\ndir = /b\n",
	};
	char value[PERF_CONFIG_VALUE_SIZE];

	setenv("HOME", ".", 1);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		shell("rm -f .perfconfig");
		create_file(".perfconfig", files[i], strlen(files[i]));
		perfmirror__perf_config("buildid.dir", value);
		EXPECT_STREQ(output_of("perf config buildid.dir"), format("buildid.dir=%s", value));
	}
	shell("echo '[buildid] dir = /only' >other");
	setenv("PERF_CONFIG", "other", 1);
	perfmirror__perf_config("buildid.dir", value);
	EXPECT_STREQ("/only", value);
	unsetenv("PERF_CONFIG");
	setenv("PERF_CONFIG_NOGLOBAL", "1", 1);
	setenv("PERF_CONFIG_NOSYSTEM", "yes", 1);
	perfmirror__perf_config("buildid.dir", value);
	EXPECT_STREQ("", value);
}

static int add_zeros(struct build_id_cache *cache, const char *id_text, off_t size)
{
	const struct perfmirror_build_id id = build_id_from(id_text, strlen(id_text));
	const int fd = must(memfd_create("zeros", 0));
	int err;

	must(ftruncate(fd, size));
	err = perfmirror__cache_add(cache, &id, CACHED_ELF, "/zeros", fd);
	require(perfmirror__cache_has(cache, &id, CACHED_ELF) == !err);
	close(fd);
	return err;
}

TEST(nothing_is_copied_beyond_the_limits)
{
	static struct build_id_cache cache = { .folder = "cache" };

	EXPECT_EQ(EFBIG, add_zeros(&cache, "huge", MAX_CACHED_FILE + 1));
	EXPECT_EQ(0, cache.copied);
	cache.copied = MAX_CACHED_TOTAL - 150;
	EXPECT_EQ(0, add_zeros(&cache, "fits", 100));
	EXPECT_EQ(EFBIG, add_zeros(&cache, "more", 100));
}

TEST(a_file_with_another_id_is_not_cached)
{
	static struct build_id_cache cache = { .folder = "cache" };
	const struct perfmirror_build_id id = build_id_from("else", 4);

	shell(LINK("-Wl,--build-id"));
	EXPECT_EQ(0,
		  perfmirror__cache_add(&cache, &id, CACHED_ELF, "/a", must(open("a", O_RDONLY))));
	EXPECT_FALSE(perfmirror__cache_has(&cache, &id, "."));
}

/* Links "a", with an SDT note for each line "sdt PROVIDER, NAME, ARGUMENTS[, SEMAPHORE]". */
static void link_with_notes(const char *notes)
{
	static const char start[] = ".macro sdt provider, name, arguments, semaphore=0\n"
				    ".text; 1: .fill 100\n"
				    ".section .note.stapsdt, \"\", %note\n"
				    ".4byte 8, 3f - 2f, 3; .asciz \"stapsdt\"\n"
				    "2: .dc.a 1b, base, \\semaphore\n"
				    ".asciz \"\\provider\", \"\\name\", \"\\arguments\"\n"
				    "3: .balign 4\n"
				    ".endm\n"
				    ".section .stapsdt.base, \"a\"; base: .byte 0\n"
				    ".section .probes, \"aw\"; enabled: .2byte 0\n"
				    ".text; .globl _start; _start: .fill 100\n";
	FILE *source = fopen("a.s", "w");

	require(source);
	fprintf(source, "%s%s\n", start, notes);
	must(fclose(source));
	shell("rm -rf a ours theirs && cc a.s -nostdlib -static -Wl,--build-id -o a");
}

/* Adds "a" to the cache "ours" as @name, and copies its list to "probes". */
static void cache_as(const char *name)
{
	static struct build_id_cache cache = { .folder = "ours" };
	const int fd = must(open("a", O_RDONLY));
	struct perfmirror_build_id id;

	require(perfmirror__build_id_of_elf(fd, &id));
	require(!perfmirror__cache_add(&cache, &id, CACHED_ELF, name, fd));
	close(fd);
	shell("cp ours/.build-id/*/*/probes probes");
}

TEST(lists_of_probes_are_perfs)
{
	static const struct {
		const char *notes, *lines;
	} files[] = {
		{ "", "0" },
		{ "sdt z, often, \"\"\n"
		  "sdt a, registers, \"-1@%al 1@%bh 2@%cx -2@%si -4@%edi 8@%rsp 1@%bpl 4@%r8d\"\n"
		  "sdt a, more, \"8@%r15 1@%r10b %rax 3@%rdx 8f@%xmm0\", enabled\n"
		  "sdt a, memory, \"8@(%rdi) -4@-20(%rbp) 8@16(%r12) 2@+2(%rax) 8@8(%rip)\"\n"
		  "sdt a, skipped, \"4@$5 8@x(%rip) 8@(%rax,%rsi,8) 8@%fs:40  -8@%rbx\"\n"
		  "sdt a, arm64, \"8@x0 -4@x29 8@x30 4@[sp] -4@[sp, 12] 4@5 8@[x1] 8@%rcx\"\n"
		  "sdt a, often, \":\"\n"
		  ".rept 50; sdt z, often, \"8@%rax\"; .endr",
		  "64" },
	};
	char path[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		link_with_notes(files[i].notes);
		require(realpath("a", path));
		cache_as(path);
		shell("perf --buildid-dir $PWD/theirs buildid-cache -a a");
		shell("diff theirs/.build-id/*/*/probes probes");
		EXPECT_STREQ(files[i].lines, output_of("wc -l <probes"));
	}
}

TEST(a_file_forges_no_line_in_its_list_of_probes)
{
	link_with_notes("sdt \"a\\np:x\", name, \"\"\n"
			"sdt a, \"b c\", \"\"\n"
			"sdt a, good, \"8@\\n#x\"\n"
			/* A line that is too long, and a note that ends too soon. */
			".4byte 8, 8032, 3; .asciz \"stapsdt\"; .fill 24; .asciz \"a\", \"long\"\n"
			".rept 800; .ascii \"%rax [sp] \"; .endr; .byte 0\n"
			".4byte 8, 28, 3; .asciz \"stapsdt\"; .fill 24; .ascii \"a\\0bc\"");
	cache_as("/a");
	EXPECT_STREQ("%sdt_a:good=good\np:sdt_a/good /a",
		     output_of("sed 's/:0x[0-9a-f]*$//' probes"));

	shell("rm -r ours");
	cache_as("/a\np:x");
	EXPECT_STREQ("0", output_of("wc -c <probes"));
}

TEST(a_list_of_probes_that_is_there_is_kept)
{
	link_with_notes("sdt a, b, \"\"");
	cache_as("/a");
	shell("rm ours/a/*/elf && echo '#own' | tee ours/a/*/probes >/dev/null");
	cache_as("/a");
	EXPECT_STREQ("#own", read_text("probes"));
}

TEST_HARNESS_MAIN
