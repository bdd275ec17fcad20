// SPDX-License-Identifier: GPL-2.0-only
#include <linux/uaccess.h>

#include "core/arguments.h"

#define REFUSAL_MIN_SIZE offsetofend(struct perfmirror_refusal, message)

/* Returns the size that the structure at @user starts with. */
static int get_size(const void __user *user, size_t min_size)
{
	u32 size;

	if (get_user(size, (const u32 __user *)user))
		return -EFAULT;
	if (size < min_size)
		return -EINVAL;
	return size > PAGE_SIZE ? -E2BIG : size;
}

int mirror_get_struct(void *to, size_t known_size, const void __user *user, size_t min_size)
{
	const int size = get_size(user, min_size);

	return size < 0 ? size : copy_struct_from_user(to, known_size, user, size);
}

/* The first field of @from is a size. It is set to the number of bytes copied. */
int mirror_put_struct(void __user *user, void *from, size_t known_size, size_t min_size)
{
	const int size = get_size(user, min_size);
	u32 *filled = from;

	if (size < 0)
		return size;
	*filled = min_t(size_t, size, known_size);
	if (copy_to_user(user, from, *filled) || clear_user(user + *filled, size - *filled))
		return -EFAULT;
	return 0;
}

int mirror_get_attr(struct mirror_asked *asked, u64 address, u32 event,
		    struct perfmirror_refusal *refusal)
{
	const struct perf_event_attr __user *user = u64_to_user_ptr(address);
	u32 size;
	int err;

	if (get_user(size, &user->size))
		return -EFAULT;
	size = size ?: PERF_ATTR_SIZE_VER0;
	if (size < PERF_ATTR_SIZE_VER0 || size > PAGE_SIZE)
		return mirror_refuse(-E2BIG, refusal, event, "size",
				     "is %u, but must be from %d to %lu", size, PERF_ATTR_SIZE_VER0,
				     PAGE_SIZE);
	err = copy_struct_from_user(asked, offsetof(struct mirror_asked, id_fields), user, size);
	return err == -E2BIG ? mirror_refuse_long_attr(event, refusal) : err;
}

int mirror_refuse_long_attr(u32 event, struct perfmirror_refusal *refusal)
{
	return mirror_refuse(-E2BIG, refusal, event, "size",
			     "covers set bytes past the %zu that this kernel knows",
			     sizeof(struct perf_event_attr));
}

/* Stores @refusal at @address, unless that is 0. Returns @err, or else why it could not. */
int mirror_put_refusal(u64 address, struct perfmirror_refusal *refusal, int err)
{
	int put_err = 0;

	if (address)
		put_err = mirror_put_struct(u64_to_user_ptr(address), refusal, sizeof(*refusal),
					    REFUSAL_MIN_SIZE);
	return put_err ?: err;
}
