// SPDX-License-Identifier: GPL-2.0-only
#include <linux/uaccess.h>

#include "compat/perf_policy.h"
#include "core/arguments.h"
#include "core/event.h"
#include "proto/ioctl.h"
#include "proto/patch.h"
#include "proto/subscribe.h"
#include "record/callback.h"

/* The size that the structure had when it was new. */
#define PROTO_STATS_MIN_SIZE offsetofend(struct perfmirror_proto_stats, missed)

/* Needs mirror_slots_lock. */
static const struct perfmirror_prototype *find_handler(unsigned int command)
{
	const struct perfmirror_prototype *prototype;

	for (unsigned int nr = 0; nr < ARRAY_SIZE(mirror_slots); nr++) {
		prototype = mirror_slot_prototype(&mirror_slots[nr]);
		if (prototype && prototype->patch->complete &&
		    prototype->slot->site == PERFMIRROR_SITE_IOCTL &&
		    prototype->slot->place.when.number == command)
			return prototype;
	}
	return NULL;
}

/* Without the lock, which perf's own ioctls must not wait for. */
static bool may_be_claimed(unsigned int command)
{
	for (unsigned int nr = 0; nr < ARRAY_SIZE(mirror_slots); nr++) {
		/* A stale number does no harm: the caller looks again. */
		u32 number = data_race(mirror_slots[nr].place.when.number);

		if (rcu_access_pointer(mirror_slots[nr].prototype) && number == command)
			return true;
	}
	return false;
}

/* Whether an ioctl could turn on a patch that has a probe of its own. */
bool mirror_ioctls_need_watch(void)
{
	const struct perfmirror_claim *claim;
	const struct mirror_patch *patch;
	bool found = false;

	mutex_lock(&mirror_slots_lock);
	mirror_for_each_patch(patch) {
		mirror_for_each_claim(claim, patch)
			found |= claim->kind == PERFMIRROR_CLAIM_IOCTL && patch->needs_watch;
	}
	mutex_unlock(&mirror_slots_lock);
	return found;
}

/* The descriptor may have been handed on, to one who may not turn prototypes on. */
static int turn_on(struct mirror_stream *stream, const struct perfmirror_prototype *handler)
{
	int err;

	if (mirror_subscription_of(stream, handler->slot->nr))
		return 0;
	/* It was opened before the patch was loaded, and so is not as on a patched kernel. */
	if (stream->event && !stream->event->watch && handler->patch->needs_watch)
		return -ENOTTY;
	err = perfmon_capable() ? compat_perf_allow_tracepoint() : -EACCES;
	return err ?: mirror_patch_subscribe(stream, handler->patch, !stream->event);
}

/* Needs both locks. The handler can write no record, as no watch leads to it. */
static long call_handler(struct mirror_stream *stream, unsigned int command, unsigned long arg,
			 void *data)
{
	struct perfmirror_output out = { .prototype = find_handler(command), .task = current };
	long result = -EBUSY;
	const struct perfmirror_ioctl call = { .arg = arg, .data = data, .result = &result };
	int err;

	if (!out.prototype)
		return -ENOIOCTLCMD;
	err = turn_on(stream, out.prototype);
	if (err)
		return err;
	out.subscription = mirror_subscription_of(stream, out.prototype->slot->nr);

	preempt_disable();
	if (mirror_callbacks_enter()) {
		mirror_call_back(&out, &call);
		mirror_callbacks_leave();
	}
	preempt_enable();
	return result;
}

/* -ENOIOCTLCMD if no prototype has @command. Its first use turns the patch on. */
long mirror_claimed_ioctl(struct mirror_stream *stream, unsigned int command, unsigned long arg)
{
	u64 data[PERFMIRROR_MAX_IOCTL_SIZE / sizeof(u64)] = {};
	const size_t size = _IOC_SIZE(command);
	void __user *user = (void __user *)arg;
	long result;

	if (_IOC_TYPE(command) != MIRROR_PERF_IOC_MAGIC || size > sizeof(data) ||
	    !may_be_claimed(command))
		return -ENOIOCTLCMD;
	if (_IOC_DIR(command) & _IOC_WRITE && copy_from_user(data, user, size))
		return -EFAULT;

	if (mutex_lock_killable(&stream->control_lock))
		return -EINTR;
	mutex_lock(&mirror_slots_lock);
	result = call_handler(stream, command, arg, data);
	mutex_unlock(&mirror_slots_lock);
	mutex_unlock(&stream->control_lock);

	if (result >= 0 && _IOC_DIR(command) & _IOC_READ && copy_to_user(user, data, size))
		return -EFAULT;
	return result;
}

int mirror_ioctl_proto_stats(const struct mirror_stream *stream, void __user *user)
{
	struct perfmirror_proto_stats stats;
	int err = mirror_get_struct(&stats, sizeof(stats), user, PROTO_STATS_MIN_SIZE);

	if (err)
		return err;
	if (stats.reserved || !memchr(stats.name, 0, sizeof(stats.name)))
		return -EINVAL;
	err = mirror_prototype_stats(stream, &stats);
	if (err)
		return err;
	return mirror_put_struct(user, &stats, sizeof(stats), PROTO_STATS_MIN_SIZE);
}
