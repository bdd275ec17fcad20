/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* What record and trace say of their prototypes. */
#ifndef CLI_PROTO_REPORT_H
#define CLI_PROTO_REPORT_H

#include "common/cli.h"

void proto_warn_of_raw(const struct perfmirror_stream *stream);
void proto_summarise(const struct perfmirror_stream *stream);
/* A bit for each PERF_RECORD_* number that a raw prototype writes in the module's place. */
__u64 proto_replaced_numbers(const struct perfmirror_stream *stream);

#endif /* CLI_PROTO_REPORT_H */
