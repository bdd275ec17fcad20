/* SPDX-License-Identifier: GPL-2.0-only */
/* The site on a task's way back to user mode. */
#ifndef MIRROR_PROTO_USER_RETURN_H
#define MIRROR_PROTO_USER_RETURN_H

#include "proto/attachment.h"

struct mirror_attachment *mirror_attach_to_user_return(struct perfmirror_prototype *prototype);
void mirror_user_return_exit(void);

#endif /* MIRROR_PROTO_USER_RETURN_H */
