/* SPDX-License-Identifier: LGPL-2.1-only OR MIT */
/* Formats a sample's raw data, by the names of its tracepoint's fields if those are known. */
#ifndef LIB_PRINT_TRACEPOINT_H
#define LIB_PRINT_TRACEPOINT_H

#include "base/base.h"

char *perfmirror__put_tracepoint(char *out, const struct perfmirror_record *record);
/* An object, without a key. */
char *perfmirror__json_tracepoint(char *out, const struct perfmirror_record *record);

#endif /* LIB_PRINT_TRACEPOINT_H */
