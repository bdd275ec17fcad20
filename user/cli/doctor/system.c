// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Checks what the features rest on: the module, real perf and io_uring. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor/feature_list.h"

#define MODULES "/lib/modules/"
#define SYSCTLS "/proc/sys/kernel/"

bool read_line(const char *path, char *text, size_t size)
{
	FILE *file = fopen(path, "re");
	const bool found = file && fgets(text, size, file);

	text[found ? strcspn(text, "\n") : 0] = '\0';
	if (file)
		fclose(file);
	return found;
}

static bool line_has(const char *path, const char *part)
{
	char text[128];

	return read_line(path, text, sizeof(text)) && strstr(text, part);
}

/* Returns NULL if none is known to be missing. Each option brings a file in /proc. */
static const char *missing_option(void)
{
	if (access(SYSCTLS "osrelease", F_OK))
		return NULL;
	if (access("/proc/modules", F_OK))
		return "CONFIG_MODULES";
	if (access(SYSCTLS "perf_event_paranoid", F_OK))
		return "CONFIG_PERF_EVENTS";
	return access(SYSCTLS "ftrace_enabled", F_OK) ? "CONFIG_FUNCTION_TRACER" : NULL;
}

/* Finds a kernel for which the module is installed: @running, if that is one of them. */
static bool find_installed(const char *running, char *release, size_t size)
{
	glob_t found;

	*release = '\0';
	if (glob(MODULES "*/{extra,updates,updates/dkms}/perfmirror.ko*", GLOB_BRACE, NULL, &found))
		return false;
	for (size_t i = 0; i < found.gl_pathc && strcmp(release, running); i++) {
		const char *name = found.gl_pathv[i] + strlen(MODULES);

		snprintf(release, size, "%.*s", (int)strcspn(name, "/"), name);
	}
	globfree(&found);
	return true;
}

/* Improves on the library's advice to load the module, where that is bound to fail. */
static void explain_not_loaded(struct finding *finding)
{
	const char *option = missing_option();
	char release[NAME_MAX + 1];
	struct utsname system;

	uname(&system);
	if (option) {
		conclude(finding, BROKEN, "the module cannot be loaded: this kernel lacks %s",
			 option);
		advise(finding, "boot a kernel that has %s=y", option);
	} else if (line_has(SYSCTLS "modules_disabled", "1")) {
		conclude(finding, BROKEN,
			 "the module is not loaded, and kernel.modules_disabled is 1");
		advise(finding, "reboot, and load the module before that is set");
	} else if (find_installed(system.release, release, sizeof(release)) &&
		   strcmp(release, system.release)) {
		conclude(finding, BROKEN,
			 "the module is not loaded, and is installed for Linux %s, not for %s",
			 release, system.release);
		advise(finding, "install this kernel's headers, and run 'dkms autoinstall' or "
				"'make modules_install'");
	} else if (line_has("/sys/kernel/security/lockdown", "[confidentiality]")) {
		conclude(finding, BROKEN,
			 "the module is not loaded, and kernel lockdown would forbid its use");
		advise(finding, "boot without lockdown=confidentiality");
	} else if (line_has("/sys/kernel/security/lockdown", "[integrity]") ||
		   line_has("/sys/module/module/parameters/sig_enforce", "Y")) {
		conclude(finding, BROKEN,
			 "the module is not loaded, and this kernel loads only signed modules");
		advise(finding, "sign it with a key that the kernel trusts (see mokutil), and run "
				"'modprobe perfmirror'");
	}
}

static void check_module(struct trial *trial)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int err = perfmirror_module_info(&info);

	/* Only a stream attaches probes. */
	if (err || perfmirror_stream_open(&trial->opts, &trial->stream))
		conclude_from_library(trial->finding, BROKEN);
	if ((err == -ENOENT || err == -ENODEV || err == -ENXIO) &&
	    access("/sys/module/perfmirror", F_OK))
		explain_not_loaded(trial->finding);
}

static void check_perf(struct trial *trial)
{
	struct finding *finding = trial->finding;
	struct perf_event_attr attr;
	int fd, err;

	perfmirror_attr_init(&attr, sizeof(attr));
	fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0) {
		close(fd);
		return;
	}
	err = errno;
	conclude(finding, UNAVAILABLE, "perf_event_open() fails (%m), so nothing is compared");
	if (err == EACCES)
		advise(finding, "run as root, or lower kernel.perf_event_paranoid to 2");
	else
		advise(finding, "check CONFIG_PERF_EVENTS, and a container's seccomp filter");
}

static void check_io_uring(struct trial *trial)
{
	struct finding *finding = trial->finding;
	int err = 0;

	trial->opts.io = PERFMIRROR_IO_AUTO;
	if (perfmirror_stream_open(&trial->opts, &trial->stream))
		conclude_from_library(finding, BROKEN);
	else
		perfmirror_stream_io(trial->stream, &err);
	if (!err)
		return;
	conclude(finding, UNAVAILABLE, "%s, so streams are read with poll and read", strerror(err));
	advise(finding, "check CONFIG_IO_URING, kernel.io_uring_disabled, and a container's "
			"seccomp filter");
}

const struct feature system_features[] = {
	{ "module", .check = check_module },
	{ "perf", .check = check_perf },
	{ "io_uring", .check = check_io_uring },
	{ 0 },
};
