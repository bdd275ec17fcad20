// SPDX-License-Identifier: GPL-2.0-only
/*
 * The variables are not exported, so their files are read. They are opened on a
 * mount of our own, as a caller's /proc can be missing, or covered by other files.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/kstrtox.h>
#include <linux/module.h>
#include <linux/mount.h>

#include "core/sysctl.h"

static const char *const paths[MIRROR_NR_SYSCTLS] = {
	[MIRROR_SYSCTL_PARANOID] = "sys/kernel/perf_event_paranoid",
	[MIRROR_SYSCTL_MLOCK_KB] = "sys/kernel/perf_event_mlock_kb",
	[MIRROR_SYSCTL_MAX_STACK] = "sys/kernel/perf_event_max_stack",
};

static struct vfsmount *proc;
static struct file *files[MIRROR_NR_SYSCTLS];

/* Sets @value to the present one. It may sleep. */
int mirror_sysctl_read(enum mirror_sysctl sysctl, int *value)
{
	char text[sizeof("-2147483648\n")] = "";
	struct file *file = files[sysctl];
	const struct cred *caller;
	loff_t position = 0;
	ssize_t size;

	/* perf does not need a security module to let its caller read the file. */
	caller = override_creds(file->f_cred);
	size = kernel_read(file, text, sizeof(text) - 1, &position);
	revert_creds(caller);
	return size < 0 ? size : kstrtoint(text, 10, value);
}

int __init mirror_sysctls_init(void)
{
	struct file_system_type *type = get_fs_type("proc");
	struct file *file;
	unsigned int i;

	if (!type)
		return -ENODEV;
	proc = kern_mount(type);
	module_put(type->owner);
	if (IS_ERR(proc))
		return PTR_ERR(proc);

	for (i = 0; i < MIRROR_NR_SYSCTLS; i++) {
		file = file_open_root_mnt(proc, paths[i], O_RDONLY, 0);
		if (IS_ERR(file)) {
			pr_err("perfmirror: cannot open /proc/%s: %pe\n", paths[i], file);
			mirror_sysctls_exit();
			return PTR_ERR(file);
		}
		files[i] = file;
	}
	return 0;
}

void mirror_sysctls_exit(void)
{
	unsigned int i;

	for (i = 0; i < MIRROR_NR_SYSCTLS && files[i]; i++)
		fput(files[i]);
	kern_unmount(proc);
}
