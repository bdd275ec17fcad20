// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes the ids from /sys and from our own vdso, and the modules' files from modules.dep. */
#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "symbols/build_id_cache.h"
#include "symbols/kernel_ids.h"
#include "symbols/vdso.h"

#define MODULES "/sys/module/"

struct module_search {
	struct build_id_table loaded;
	char folder[128];
	kernel_file_fn *visit;
	void *context;
};

static int add_from_notes(struct build_id_table *table, const char *name, const char *path)
{
	struct perfmirror_build_id id;

	if (perfmirror__build_id_of_notes(path, &id) &&
	    !perfmirror__ids_claim(table, name, &id, true))
		return fail_no_memory();
	return 0;
}

static int add_kernel(struct build_id_table *table)
{
	int err = add_from_notes(table, KERNEL_NAME, "/sys/kernel/notes");
	glob_t found = {};

	glob(MODULES "*/notes/.note.gnu.build-id", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !err; i++) {
		const char *module = found.gl_pathv[i] + strlen(MODULES);
		char name[NAME_MAX + sizeof("[]")];

		snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(module, "/"), module);
		err = add_from_notes(table, name, found.gl_pathv[i]);
	}
	globfree(&found);
	return err;
}

int perfmirror__kernel_ids_add(struct build_id_table *table, bool with_kernel)
{
	struct vdso vdso = {};
	const bool failed = perfmirror__vdso_of_self(&vdso) &&
			    !perfmirror__ids_claim(table, VDSO_NAME, &vdso.id, false);

	perfmirror__vdso_free(&vdso);
	if (failed)
		return fail_no_memory();
	return with_kernel ? add_kernel(table) : 0;
}

/* A line is "path: dependencies". A dash in the file's name is an underscore in the module's. */
static int visit_module(void *context, char *line)
{
	const struct module_search *search = context;
	char name[NAME_MAX + sizeof("[]")], path[PATH_MAX];
	const struct named_file *file;

	line[strcspn(line, ":")] = '\0';
	snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(basename(line), "."), basename(line));
	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	file = perfmirror__ids_find(&search->loaded, name);
	if (!file)
		return 0;
	snprintf(path, sizeof(path), "%s/%s", search->folder, line);
	search->visit(search->context, &file->id, CACHED_ELF, path, path);
	return 0;
}

int perfmirror__kernel_files_visit(kernel_file_fn *visit, void *context)
{
	struct module_search search = { .visit = visit, .context = context };
	const int err = add_kernel(&search.loaded);
	const struct named_file *kernel = perfmirror__ids_find(&search.loaded, KERNEL_NAME);
	struct utsname system;
	char list[PATH_MAX];

	if (kernel)
		visit(context, &kernel->id, CACHED_KALLSYMS, KERNEL_NAME, "/proc/kallsyms");
	uname(&system);
	snprintf(search.folder, sizeof(search.folder), "/lib/modules/%s", system.release);
	snprintf(list, sizeof(list), "%s/modules.dep", search.folder);
	perfmirror__each_line(list, visit_module, &search);
	perfmirror__ids_free(&search.loaded);
	return err;
}
