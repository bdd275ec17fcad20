/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks a patch or a type that another module wants to register. */
#ifndef MIRROR_PROTO_CHECK_H
#define MIRROR_PROTO_CHECK_H

#include "core/prototype.h"

/* The attr's flags are one word, in which Linux 6.1 has given a meaning to this many. */
#define MIRROR_NR_OLD_ATTR_FLAGS 38

bool mirror_is_identifier(const char *name, size_t size);

/* These log what is wrong. */
int mirror_name_check(const char *name);
int mirror_type_check(const struct perfmirror_type *type);
int mirror_patch_check(const struct perfmirror_patch *patch);

struct perfmirror_proto_role mirror_prototype_role(const struct perfmirror_type *type);

/* The claim that asks for @type, or NULL. */
static inline const struct perfmirror_claim *mirror_type_when(const struct perfmirror_type *type)
{
	return type->raw ? type->raw->when : type->when;
}

#endif /* MIRROR_PROTO_CHECK_H */
