// SPDX-License-Identifier: GPL-2.0-only
/*
 * Usage: subvolume NAME [SOURCE]
 * Makes a btrfs subvolume in the working folder: an empty one, or a snapshot of SOURCE.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <stdio.h>
#include <sys/ioctl.h>

int main(int argc, char **argv)
{
	struct btrfs_ioctl_vol_args args = {};
	const int folder = open(".", O_RDONLY);

	if (argc != 2 && argc != 3)
		errx(2, "usage: subvolume NAME [SOURCE]");
	snprintf(args.name, sizeof(args.name), "%s", argv[1]);
	if (argc == 3)
		args.fd = open(argv[2], O_RDONLY);
	if (ioctl(folder, argc == 3 ? BTRFS_IOC_SNAP_CREATE : BTRFS_IOC_SUBVOL_CREATE, &args))
		err(1, "%s", argv[1]);
	return 0;
}
