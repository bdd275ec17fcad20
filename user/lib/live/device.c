// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Opens the device, and explains each refusal with its cause and a remedy. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/device.h"

long perfmirror__read_sysctl(const char *path)
{
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	char text[32] = "";
	ssize_t size;

	if (fd < 0)
		return -1;
	size = read(fd, text, sizeof(text) - 1);
	close(fd);
	return size > 0 ? strtol(text, NULL, 10) : -1;
}

static int explain_no_permission(void)
{
	const long paranoid = perfmirror__read_sysctl("/proc/sys/kernel/perf_event_paranoid");
	char level[160] = "";

	if (paranoid > 2)
		snprintf(level, sizeof(level),
			 ". kernel.perf_event_paranoid is %ld, at which Debian's kernels and some "
			 "others also demand CAP_SYS_ADMIN; root can lower it to 2",
			 paranoid);
	return fail_with(EACCES,
			 "no permission to use " PERFMIRROR_DEVICE
			 "; run as root, or with CAP_PERFMON and access to the device, "
			 "outside any user namespace%s",
			 level);
}

int perfmirror__explain_open(int err)
{
	switch (err) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
		if (!access("/sys/module/perfmirror", F_OK))
			return fail_with(err, "the module is loaded, but " PERFMIRROR_DEVICE
					      " is missing; in a container, pass the device in");
		return fail_with(err, "the perfmirror module is not loaded; as root, run "
				      "'modprobe perfmirror' or 'insmod perfmirror.ko'");
	case EACCES:
		return explain_no_permission();
	case EPERM:
		return fail_with(err, "the use of " PERFMIRROR_DEVICE " is forbidden, by kernel "
				      "lockdown (see /sys/kernel/security/lockdown) or by a "
				      "container's device rules");
	case EUSERS:
		return fail_with(err, "the module's limit on open streams is reached; "
				      "end another recording first");
	default:
		return fail_with_errno(err, "cannot open " PERFMIRROR_DEVICE);
	}
}

int perfmirror__device_check(int fd, struct perfmirror_info *info)
{
	int err;

	if (fd < 0)
		return perfmirror__explain_open(errno);
	if (ioctl(fd, PERFMIRROR_IOC_INFO, info))
		err = fail_with_errno(errno, PERFMIRROR_DEVICE " is not the module's device");
	else if (info->abi_version < PERFMIRROR_ABI_VERSION)
		err = fail_with(EPROTO,
				"the module's ABI is too old: version %u, where %u is needed; "
				"load the module that came with libperfmirror " PERFMIRROR_VERSION,
				info->abi_version, PERFMIRROR_ABI_VERSION);
	else
		return fd;
	close(fd);
	return err;
}

int perfmirror__device_open(struct perfmirror_info *info)
{
	return perfmirror__device_check(open(PERFMIRROR_DEVICE, O_RDONLY | O_CLOEXEC), info);
}

int perfmirror_module_info(struct perfmirror_info *info)
{
	const int fd = perfmirror__device_open(info);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}
