// SPDX-License-Identifier: GPL-2.0-only
#include <linux/file.h>
#include <linux/uaccess.h>

#include "core/arguments.h"
#include "event/counter_attr.h"
#include "event/file.h"
#include "event/lifetime.h"
#include "proto/subscribe.h"
#include "stream/config.h"
#include "stream/open_event.h"
#include "stream/policy.h"

/* The sizes that the structures had when they were new. */
#define COUNTER_ATTR_MIN_SIZE offsetofend(struct perfmirror_counter_attr, counter_attr)
#define EVENT_OPEN_MIN_SIZE   offsetofend(struct perfmirror_event_open, refusal)

int mirror_ioctl_counter_attr(const void __user *user)
{
	struct perfmirror_counter_attr request;
	struct perf_event_attr __user *given;
	struct mirror_attr attr;
	int err;

	err = mirror_get_struct(&request, sizeof(request), user, COUNTER_ATTR_MIN_SIZE);
	if (err)
		return err;
	given = u64_to_user_ptr(request.attr);
	err = mirror_claims_get_attr(&attr, request.attr, PERFMIRROR_CLAIM_F_BOTH, 0, NULL);
	/* As in perf, the attr may well be read-only. */
	if (err == -E2BIG && put_user(sizeof(attr.stock), &given->size))
		return -E2BIG;
	if (err)
		return err;
	if (request.room < sizeof(attr.stock))
		return -EMSGSIZE;

	mirror_attr_for_counter(&attr.stock);
	if (copy_to_user(u64_to_user_ptr(request.counter_attr), &attr.stock, sizeof(attr.stock)))
		return -EFAULT;
	return 0;
}

static int subscribe(struct mirror_event *event, const char __user *user_name,
		     struct perfmirror_refusal *refusal)
{
	char name[PERFMIRROR_NAME_SIZE];
	int err;

	if (copy_from_user(name, user_name, sizeof(name)))
		return -EFAULT;
	if (!memchr(name, 0, sizeof(name)))
		return -EINVAL;
	err = mirror_policy_check_prototypes();
	if (err)
		return err;

	mutex_lock(&event->stream.control_lock);
	err = mirror_prototype_subscribe(&event->stream, name, false);
	mutex_unlock(&event->stream.control_lock);
	if (err)
		return mirror_refuse(err, refusal, PERFMIRROR_NO_EVENT, "prototypes",
				     "has %s, which %s", name, mirror_subscribe_error(err));
	return 0;
}

/* Returns the new descriptor. The caller keeps @event only after an error. */
static int finish_event(struct mirror_event *event, const struct perfmirror_event_open *request,
			struct perfmirror_refusal *refusal)
{
	const char __user *names = u64_to_user_ptr(request->prototypes);
	unsigned int i;
	int err;

	for (i = 0; i < request->nr_prototypes; i++) {
		err = subscribe(event, names + i * PERFMIRROR_NAME_SIZE, refusal);
		if (err)
			return err;
	}
	err = mirror_event_add_watch(event);
	if (err)
		return err;
	err = mirror_event_insert(event);
	if (err == -ENOSPC)
		return mirror_refuse(err, refusal, PERFMIRROR_NO_EVENT, "",
				     "at most %d events can have the side-band of one task or CPU",
				     MIRROR_MAX_EVENT_WATCHES);
	return err ?: mirror_event_install(event);
}

static noinline int get_settings(struct mirror_settings *settings, u64 address,
				 struct perfmirror_refusal *refusal)
{
	struct mirror_attr attr;
	const int err = mirror_claims_get_attr(&attr, address, PERFMIRROR_CLAIM_F_BOTH, 0, refusal);

	return err ?: mirror_settings_init_event(settings, &attr, refusal);
}

static int open_event(const struct perfmirror_event_open *request,
		      struct perfmirror_refusal *refusal)
{
	struct mirror_settings settings;
	struct mirror_event *event;
	struct file *counter_file;
	int err;

	if (request->flags || request->nr_prototypes > PERFMIRROR_MAX_PROTOTYPES)
		return -EINVAL;
	err = get_settings(&settings, request->attr, refusal);
	if (err)
		return err;
	err = mirror_policy_check_settings(&settings, refusal);
	if (err)
		return err;

	counter_file = fget(request->counter_fd);
	if (!counter_file)
		return -EBADF;
	event = mirror_event_create(&settings, counter_file, refusal);
	fput(counter_file);
	if (IS_ERR(event))
		return PTR_ERR(event);

	err = finish_event(event, request, refusal);
	if (err < 0)
		mirror_event_destroy(event);
	return err;
}

int mirror_ioctl_event_open(const void __user *user)
{
	struct perfmirror_refusal refusal = { .event = PERFMIRROR_NO_EVENT };
	struct perfmirror_event_open request;
	int result;

	result = mirror_get_struct(&request, sizeof(request), user, EVENT_OPEN_MIN_SIZE);
	if (result)
		return result;
	result = open_event(&request, &refusal);
	return result < 0 ? mirror_put_refusal(request.refusal, &refusal, result) : result;
}
