// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Takes the ids from /sys and from our own vdso, and the modules' files from modules.dep. */
#include <glob.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "symbols/build_id_cache.h"
#include "symbols/kernel_ids.h"
#include "symbols/vdso.h"

#define MODULES "/sys/module/"

static int add_from_notes(struct build_id_table *table, const char *name, const char *path)
{
	struct perfmirror_build_id id;

	if (perfmirror__build_id_of_notes(path, &id) &&
	    !perfmirror__ids_claim(table, name, &id, true))
		return fail_no_memory();
	return 0;
}

static int add_modules(struct build_id_table *table)
{
	glob_t found = {};
	int err = 0;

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

static int add_kernel(struct build_id_table *table)
{
	const int err = add_from_notes(table, KERNEL_NAME, "/sys/kernel/notes");

	return err ? err : add_modules(table);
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
static const struct named_file *find_module(const struct build_id_table *table, char *line)
{
	char name[NAME_MAX + sizeof("[]")];

	line[strcspn(line, ":")] = '\0';
	snprintf(name, sizeof(name), "[%.*s]", (int)strcspn(basename(line), "."), basename(line));
	for (char *dash = strchr(name, '-'); dash; dash = strchr(dash, '-'))
		*dash = '_';
	return perfmirror__ids_find(table, name);
}

static void visit_modules(const struct build_id_table *table, kernel_file_fn *visit, void *context)
{
	char folder[128], path[PATH_MAX], *line = NULL;
	struct utsname system;
	size_t room = 0;
	FILE *list;

	uname(&system);
	snprintf(folder, sizeof(folder), "/lib/modules/%s", system.release);
	snprintf(path, sizeof(path), "%s/modules.dep", folder);
	list = fopen(path, "re");
	if (!list)
		return;
	while (getline(&line, &room, list) > 0) {
		const struct named_file *file = find_module(table, line);

		if (!file)
			continue;
		snprintf(path, sizeof(path), "%s/%s", folder, line);
		visit(context, &file->id, CACHED_ELF, path, path);
	}
	free(line);
	fclose(list);
}

int perfmirror__kernel_files_visit(kernel_file_fn *visit, void *context)
{
	struct build_id_table now = {};
	const int err = add_kernel(&now);
	const struct named_file *kernel = perfmirror__ids_find(&now, KERNEL_NAME);

	if (kernel)
		visit(context, &kernel->id, CACHED_KALLSYMS, KERNEL_NAME, "/proc/kallsyms");
	visit_modules(&now, visit, context);
	perfmirror__ids_free(&now);
	return err;
}
