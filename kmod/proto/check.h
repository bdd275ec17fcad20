/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a type that another module wants to register. */
#ifndef MIRROR_PROTO_CHECK_H
#define MIRROR_PROTO_CHECK_H

#include "core/prototype.h"

int mirror_prototype_check(const struct perfmirror_type *type);
struct perfmirror_proto_role mirror_prototype_role(const struct perfmirror_type *type);

#endif /* MIRROR_PROTO_CHECK_H */
