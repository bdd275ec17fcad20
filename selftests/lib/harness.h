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

#endif
