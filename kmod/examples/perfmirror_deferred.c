// SPDX-License-Identifier: GPL-2.0-only
/* What Linux 6.19 added: a sample has a cookie, and the user frames follow once, at the return. */
#include <linux/perfmirror_patch.h>

#define CONTEXT_USER_DEFERRED -640ULL
#define DEPTH		      PERF_MAX_STACK_DEPTH

PERFMIRROR_ATTR_FLAG(defer_callchain, 38, SAMPLING, "request deferred user call chains");
PERFMIRROR_ATTR_FLAG(defer_output, 39, TRACKING, "output PERF_RECORD_CALLCHAIN_DEFERRED");

PERFMIRROR_EDIT(defer, SAMPLE)
{
	u64 *ips = perfmirror_scratch(out, (DEPTH + 2) * sizeof(u64));
	const bool asked = record->sample.ips && perfmirror_claimed(out, &defer_callchain_claim);
	const u64 cookie = ips && asked ? perfmirror_defer(out) : 0;

	if (!cookie)
		return;
	record->sample.ips = ips;
	record->sample.nr_ips = perfmirror_callchain(out, ips, DEPTH, PERFMIRROR_CHAIN_KERNEL);
	ips[record->sample.nr_ips++] = CONTEXT_USER_DEFERRED;
	ips[record->sample.nr_ips++] = cookie;
}

PERFMIRROR_RAW(callchain_deferred, .number = 22, .when = &defer_output_claim);
PERFMIRROR_AT(callchain_deferred, USER_RETURN)
{
	u64 *body = perfmirror_scratch(out, (DEPTH + 2) * sizeof(u64));

	/* The number of frames takes the place of the mark before them. */
	body[0] = subject->cookie;
	body[1] = perfmirror_callchain(out, body + 1, DEPTH + 1, PERFMIRROR_CHAIN_USER) - 1;
	perfmirror_write_raw(out, PERF_RECORD_MISC_USER, body, (2 + body[1]) * sizeof(u64));
}
module_perfmirror_patch(deferred, PERFMIRROR_TYPES(&defer_type, &callchain_deferred_type),
			PERFMIRROR_CLAIMS(&defer_callchain_claim));

MODULE_DESCRIPTION("Deferred user call chains");
MODULE_LICENSE("GPL");
