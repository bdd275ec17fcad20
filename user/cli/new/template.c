// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Finds the templates, and copies them with their variables filled in. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/cli.h"
#include "new/template.h"

struct job {
	char kit[PATH_MAX];
	const char *folder;
	int folder_fd;
	const struct template_variable *variables;
};

/* In a build folder, a link beside the tool leads to the checkout's templates. */
static bool find_kit(char kit[PATH_MAX])
{
	return find_installed("share", "new/rules.mk", kit) && dirname(kit);
}

/* If a variable is at *@text, this returns its value, and moves past it. */
static const char *take_variable(const struct job *job, const char **text)
{
	const struct template_variable kit = { "@KIT@", job->kit }, *variable = job->variables;

	while (variable->name && strncmp(*text, variable->name, strlen(variable->name)))
		variable++;
	if (!variable->name)
		variable = &kit;
	if (strncmp(*text, variable->name, strlen(variable->name)))
		return NULL;
	*text += strlen(variable->name);
	return variable->value;
}

/* For free(); or NULL, after a message. */
static char *read_template(const struct job *job, const char *name)
{
	char path[2 * PATH_MAX], *text = NULL;
	size_t room = 0;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s.in", job->kit, name);
	file = fopen(path, "re");
	if (!file || getdelim(&text, &room, '\0', file) < 0) {
		say("cannot read %s: %m", path);
		free(text);
		text = NULL;
	}
	if (file)
		fclose(file);
	return text;
}

static bool write_text(const struct job *job, const struct template_file *file, const char *text)
{
	const int fd = openat(job->folder_fd, file->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			      file->mode);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

	while (out && *text) {
		const char *value = take_variable(job, &text);

		if (value)
			fputs(value, out);
		else
			fputc(*text++, out);
	}
	if (out && !fclose(out))
		return true;
	say("cannot write %s/%s: %m", job->folder, file->name);
	return false;
}

static bool write_files(const struct job *job, const struct template_file *files)
{
	bool written = true;

	for (; files->name && written; files++) {
		char *text = read_template(job, files->template);

		written = text && write_text(job, files, text);
		free(text);
	}
	return written;
}

int template_write_folder(const char *folder, const struct template_file *files,
			  const struct template_variable *variables)
{
	struct job job = { .folder = folder, .variables = variables };
	bool written;

	if (!find_kit(job.kit))
		return EXIT_FAILURE;
	if (mkdir(folder, 0777))
		return failure("cannot make the folder %s: %m", folder);
	job.folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	written = write_files(&job, files);
	for (; !written && files->name; files++)
		unlinkat(job.folder_fd, files->name, 0);
	if (job.folder_fd >= 0)
		close(job.folder_fd);
	if (!written)
		rmdir(folder);
	return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
