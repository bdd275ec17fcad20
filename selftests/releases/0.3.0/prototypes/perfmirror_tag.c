// SPDX-License-Identifier: GPL-2.0-only
/* An ioctl gives an event a tag, and a bit of read_format puts that beside its value. */
#include <linux/perfmirror_patch.h>

PERFMIRROR_IOCTL(set_tag, _IOW('$', 30, __u64))
{
	u64 *tag = perfmirror_event_state(out);

	WRITE_ONCE(*tag, *(u64 *)data);
	return 0;
}

PERFMIRROR_FORMAT_BIT(tag, 20);

PERFMIRROR_RECORD(tag, UNSIGNED, tag);

PERFMIRROR_INSERT(tag, READ_FORMAT, tag)
{
	const u64 *tag = perfmirror_event_state(out);

	tag_emit(out, READ_ONCE(*tag));
}
module_perfmirror_patch(tag, PERFMIRROR_TYPES(&set_tag_type, &tag_type));

MODULE_DESCRIPTION("PERF_EVENT_IOC_SET_TAG and PERF_FORMAT_TAG");
MODULE_LICENSE("GPL");
