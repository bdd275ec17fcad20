// SPDX-License-Identifier: GPL-2.0-only
/* A sample has a cookie, and the user frames follow once, on the way back to user mode. */
#include <linux/perfmirror_patch.h>

#define DEPTH PERF_MAX_STACK_DEPTH
PERFMIRROR_ATTR_FLAG(defer_callchain, 38, SAMPLING, "request deferred user call chains");
PERFMIRROR_ATTR_FLAG(defer_output, 39, TRACKING, "output PERF_RECORD_CALLCHAIN_DEFERRED");

PERFMIRROR_EDIT(defer, SAMPLE)
{
	struct perfmirror_sample *sample = &record->sample;
	u64 *ips = perfmirror_scratch(out, (DEPTH + 2) * sizeof(u64));
	unsigned int nr, end = min_t(unsigned int, sample->nr_ips, DEPTH);

	for (nr = 0; ips && nr < end && sample->ips[nr] != PERF_CONTEXT_USER; nr++)
		ips[nr] = sample->ips[nr];
	if (!ips || nr == end || !perfmirror_claimed(out, &defer_callchain_claim))
		return;
	ips[nr] = -640; /* PERF_CONTEXT_USER_DEFERRED */
	ips[nr + 1] = perfmirror_defer(out);
	if (!ips[nr + 1])
		return;
	sample->ips = ips;
	sample->nr_ips = nr + 2;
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
