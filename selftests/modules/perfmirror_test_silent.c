// SPDX-License-Identifier: GPL-2.0-only
/* Raw types that take the numbers of records which the recorder writes too, and write nothing. */
#include <linux/perfmirror_probe.h>

PERFMIRROR_RAW(no_mmap, .number = PERF_RECORD_MMAP, .replace = true);
PERFMIRROR_AT(no_mmap, MMAP)
{
}

PERFMIRROR_RAW(no_fork, .number = PERF_RECORD_FORK, .replace = true);
PERFMIRROR_AT(no_fork, FORK)
{
}

PERFMIRROR_RAW(no_ksymbol, .number = PERF_RECORD_KSYMBOL, .replace = true);
PERFMIRROR_AT(no_ksymbol, FORK)
{
}

module_perfmirror_types(&no_mmap_type, &no_fork_type, &no_ksymbol_type);

MODULE_DESCRIPTION("Test-only raw types that replace records with nothing");
MODULE_LICENSE("GPL");
