/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Writes a folder from the templates that came with the tool. */
#ifndef CLI_TEMPLATE_H
#define CLI_TEMPLATE_H

#include <sys/types.h>

struct template_file {
	/* Without the ".in". */
	const char *template;
	const char *name;
	mode_t mode;
};

struct template_variable {
	const char *name;
	const char *value;
};

/*
 * Both lists end in a zeroed entry. @KIT@ is always the templates' own folder. Returns an
 * exit status. After a failure it has said why, and nothing of @folder is left.
 */
int template_write_folder(const char *folder, const struct template_file *files,
			  const struct template_variable *variables);

#endif /* CLI_TEMPLATE_H */
