// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <stdint.h>
#include <sys/timerfd.h>

#include "session/delay.h"

int delay_prepare(struct perfmirror_stream *stream)
{
	if (!live.delay.count || !live.delay.times[0])
		return 0;
	return perfmirror_stream_pause_samples(stream, true) ? library_error() : 0;
}

static int wait_for_next(struct delay_timer *timer, struct perfmirror_stream *stream)
{
	const __u64 time = timer->start + min_u64(live.delay.times[timer->passed], INT64_MAX / 2);
	const struct itimerspec setting = { .it_value = { time / NSEC_PER_SEC,
							  time % NSEC_PER_SEC } };

	if (timer->fd < 0 || timerfd_settime(timer->fd, TFD_TIMER_ABSTIME, &setting, NULL))
		return failure("cannot start a timer: %m");
	return perfmirror_stream_watch(stream, timer->fd) ? library_error() : 0;
}

int delay_start(struct delay_timer *timer, struct perfmirror_stream *stream)
{
	if (!live.delay.count || timer->fd >= 0)
		return 0;
	timer->start = perfmirror__now(CLOCK_MONOTONIC);
	timer->fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
	return wait_for_next(timer, stream);
}

int delay_expired(struct delay_timer *timer, struct perfmirror_stream *stream)
{
	const bool pauses = timer->passed++ % 2;
	const int err = perfmirror_stream_pause_samples(stream, pauses);

	/* A signal can have stopped the stream. */
	if (err)
		return err == -ESHUTDOWN ? 0 : library_error();
	inform("events %s", pauses ? "disabled" : "enabled");
	return timer->passed < live.delay.count ? wait_for_next(timer, stream) : 0;
}
