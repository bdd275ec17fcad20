// SPDX-License-Identifier: GPL-2.0-only
/* The thread's TLS base in each sample, and the word at an offset from that. */
#include <linux/perfmirror_patch.h>

PERFMIRROR_SAMPLE_BIT(tls, 28);
PERFMIRROR_ATTR_FIELD(tls_offset, 192, __s64, SAMPLING, "of tls_word, from the TLS base");

PERFMIRROR_RECORD(tls, ADDRESS, tls_base, ADDRESS, tls_word);

PERFMIRROR_INSERT(tls, SAMPLE, tls)
{
	const unsigned long base = perfmirror_tls_base(out);
	const unsigned long address = base + perfmirror_claimed(out, &tls_offset_claim);
	const struct perfmirror_value word = perfmirror_user_bytes(out, (void __user *)address, 8);

	tls_emit(out, base, word.number ? *(const u64 *)word.data : 0);
}
module_perfmirror_patch(tls, PERFMIRROR_TYPES(&tls_type), PERFMIRROR_CLAIMS(&tls_offset_claim));

MODULE_DESCRIPTION("PERF_SAMPLE_TLS");
MODULE_LICENSE("GPL");
