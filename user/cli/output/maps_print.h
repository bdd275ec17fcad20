/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* The output of perfmirror maps. */
#ifndef CLI_MAPS_PRINT_H
#define CLI_MAPS_PRINT_H

#include "common/cli.h"

struct maps_answer {
	__u32 pid;
	__u64 time;
	struct perfmirror_address_space *space;
	/* Some records could not be read, which is a doubt that the replay cannot know of. */
	bool damaged;
	/* The same for a time after the last record. */
	bool after_end;
};

void print_maps(const struct maps_answer *answer, bool json);
/* Returns false if nothing was mapped there. */
bool print_address(const struct maps_answer *answer, __u64 address, bool json);

#endif /* CLI_MAPS_PRINT_H */
