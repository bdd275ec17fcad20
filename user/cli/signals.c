// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The signal handlers of record and trace. */
#include <signal.h>
#include <sys/prctl.h>
#include <time.h>

#include "signals.h"

/* timeout(1) signals its child and then the process group. Count that as one request. */
#define SAME_REQUEST_MS 100

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

static struct perfmirror_stream *volatile stream_to_stop;
static struct perfmirror_recorder *volatile recorder_to_switch;
static volatile sig_atomic_t stop_signal;

static void set_handler(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

static bool is_repeat(int number)
{
	static long long last_ms;
	static int last_number;
	struct timespec now;
	long long now_ms;

	clock_gettime(CLOCK_MONOTONIC, &now);
	now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
	if (number == last_number && now_ms - last_ms < SAME_REQUEST_MS)
		return true;
	last_number = number;
	last_ms = now_ms;
	return false;
}

static void on_stop(int number)
{
	static int stops;

	if (is_repeat(number))
		return;
	stop_signal = number;
	stops++;
	if (stream_to_stop && stops <= 2) {
		perfmirror_stream_stop(stream_to_stop, stops == 2 ? PERFMIRROR_STOP_ABANDON : 0);
		return;
	}
	set_handler(number, SIG_DFL);
	raise(number);
}

static void on_switch(int number)
{
	(void)number;
	if (recorder_to_switch)
		perfmirror_recorder_switch(recorder_to_switch);
}

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

/* Call this after the fork, so that the command inherits none of it. */
void signals_catch(struct perfmirror_stream *stream)
{
	stream_to_stop = stream;
	for (size_t i = 0; i < ARRAY_SIZE(stop_signals); i++) {
		/*
		 * Respect nohup. Catch SIGINT even though a shell ignores it for
		 * background jobs.
		 */
		if (stop_signals[i] != SIGHUP || !is_ignored(SIGHUP))
			set_handler(stop_signals[i], on_stop);
	}
}

void signals_switch_on_usr2(struct perfmirror_recorder *recorder)
{
	recorder_to_switch = recorder;
	set_handler(SIGUSR2, on_switch);
}

/* After this the handles may be closed, and a new request to stop ends the process. */
void signals_release(void)
{
	stream_to_stop = NULL;
	recorder_to_switch = NULL;
}

int signals_stop_signal(void)
{
	return stop_signal;
}

/* Dies of the signal that killed the command, so that our parent sees the same status. */
void signals_die_of(int number)
{
	prctl(PR_SET_DUMPABLE, 0);
	set_handler(number, SIG_DFL);
	raise(number);
}
