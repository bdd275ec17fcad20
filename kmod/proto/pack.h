/* SPDX-License-Identifier: GPL-2.0-only */
/* Lays out a type's fields as perf would. See &enum perfmirror_field_kind. */
#ifndef MIRROR_PROTO_PACK_H
#define MIRROR_PROTO_PACK_H

#include <linux/perfmirror_prototype.h>

size_t mirror_pack(void *room, const struct perfmirror_proto_type *type,
		   const struct perfmirror_value *values);

#endif /* MIRROR_PROTO_PACK_H */
