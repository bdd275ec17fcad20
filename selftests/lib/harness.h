/* SPDX-License-Identifier: GPL-2.0-only */
/* What every test of the device includes. */
#ifndef SELFTESTS_HARNESS_H
#define SELFTESTS_HARNESS_H

#include <kselftest_harness.h>

#include "actor.h"
#include "records.h"
#include "stream.h"
#include "system.h"

/* A busy host can slow an emulated debug kernel a hundredfold. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT (2 * PATIENCE_SECONDS)

/* For a case or a fixture's set-up: exact maps are offered only on some versions of Linux. */
#define SKIP_WITHOUT_EXACT_MAPS()                                                    \
	do {                                                                         \
		if (!(device_info().features & PERFMIRROR_F_EXACT_MAPS))             \
			SKIP(return, "the module has no exact maps on this kernel"); \
	} while (0)

#endif
