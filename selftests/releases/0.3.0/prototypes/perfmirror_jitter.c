// SPDX-License-Identifier: GPL-2.0-only
/* Varies each period by up to a half either way, so that samples keep no step with a loop. */
#include <linux/hash.h>
#include <linux/perfmirror_patch.h>

PERFMIRROR_EDIT(jitter, SAMPLE)
{
	const u64 period = record->sample.next_period;
	/* The kernel's random numbers take a lock, which an NMI must not. */
	const u32 random = hash_64(++*perfmirror_state(out) ^ ktime_get_mono_fast_ns(), 32);

	record->sample.next_period = period - period / 2 + mul_u64_u32_shr(period, random, 32);
}
module_perfmirror_type(jitter_type);

MODULE_DESCRIPTION("Jitter of the period");
MODULE_LICENSE("GPL");
