// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* The signal handlers of record and trace. */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "session/signals.h"

/* timeout(1) signals its child and then the process group. Count that as one request. */
#define SAME_REQUEST_MS 100

/* How long the output may take after the second request to stop. */
#define GRACE_SECONDS 5

static const int caught_signals[] = { SIGUSR2, SIGINT, SIGTERM, SIGHUP };

/* What we were started with, which the command gets too. */
static struct sigaction inherited_actions[ARRAY_SIZE(caught_signals)];
static sigset_t inherited_mask;

static struct perfmirror_stream *volatile stream_to_stop;
static struct perfmirror_recorder *volatile recorder_to_switch;
static volatile sig_atomic_t switch_is_held;
static volatile sig_atomic_t command_to_end;
static volatile sig_atomic_t command_takes_signal;
static volatile sig_atomic_t stop_signal;
static volatile sig_atomic_t stop_is_fatal;
static const char *volatile last_words;

static void set_handler(int number, void (*handler)(int))
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = SA_RESTART };

	sigfillset(&action.sa_mask);
	sigaction(number, &action, NULL);
}

static bool is_repeat(int number)
{
	const __u64 now_ms = perfmirror__now(CLOCK_MONOTONIC) / 1000000;
	static __u64 last_ms;
	static int last_number;

	if (number == last_number && now_ms - last_ms < SAME_REQUEST_MS)
		return true;
	last_number = number;
	last_ms = now_ms;
	return false;
}

static void end_command(void)
{
	if (command_to_end)
		kill(command_to_end, SIGTERM);
}

/* Standard error may be the very pipe that is blocked, so the message must not wait. */
static void say_at_once(const char *line)
{
	struct pollfd errors = { .fd = STDERR_FILENO, .events = POLLOUT };

	if (line && poll(&errors, 1, 0) > 0)
		TEMP_FAILURE_RETRY(write(STDERR_FILENO, line, strlen(line)));
}

static void on_grace_over(int number)
{
	(void)number;
	if (!stream_to_stop)
		return;
	end_command();
	say_at_once("perfmirror: gave up waiting for the output; its last records are missing\n");
	_exit(EXIT_FAILURE);
}

static void on_stop(int number)
{
	static int stops;

	if (is_repeat(number))
		return;
	stop_signal = number;
	stops++;
	if (!stream_to_stop || stop_is_fatal || stops > 2) {
		end_command();
		say_at_once(last_words);
		set_handler(number, SIG_DFL);
		raise(number);
		return;
	}
	if (stops == 1 && command_takes_signal && command_to_end) {
		kill(command_to_end, number == SIGINT ? SIGINT : SIGTERM);
		return;
	}
	perfmirror_stream_stop(stream_to_stop, stops == 2 ? PERFMIRROR_STOP_ABANDON : 0);
	if (stops == 2) {
		set_handler(SIGALRM, on_grace_over);
		alarm(GRACE_SECONDS);
	}
}

static void on_switch(int number)
{
	(void)number;
	if (recorder_to_switch)
		perfmirror_recorder_switch(recorder_to_switch);
	else
		switch_is_held = true;
}

static void restore_inherited(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(caught_signals); i++)
		sigaction(caught_signals[i], &inherited_actions[i], NULL);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
}

/*
 * Call this first of all. Until there is a stream, a request to stop ends the process, and
 * SIGUSR2 is held. So is one that our parent had blocked for us. A child inherits none of this.
 */
void signals_catch(void)
{
	sigset_t usr2;

	for (size_t i = 0; i < ARRAY_SIZE(caught_signals); i++) {
		const int number = caught_signals[i];

		sigaction(number, NULL, &inherited_actions[i]);
		/* Respect nohup. Catch SIGINT even though a shell ignores it for background jobs. */
		if (number != SIGHUP || inherited_actions[i].sa_handler != SIG_IGN)
			set_handler(number, number == SIGUSR2 ? on_switch : on_stop);
	}
	sigemptyset(&usr2);
	sigaddset(&usr2, SIGUSR2);
	sigprocmask(SIG_UNBLOCK, &usr2, &inherited_mask);
	pthread_atfork(NULL, NULL, restore_inherited);
}

void signals_stop_stream(struct perfmirror_stream *stream)
{
	stream_to_stop = stream;
}

/* While @fatal, a request to stop ends the process at once. So does one that came before. */
void signals_set_fatal(bool fatal)
{
	stop_is_fatal = fatal;
	if (fatal && stop_signal)
		signals_die_of(stop_signal);
}

/*
 * The command gets SIGTERM if a signal ends the process before signals_release(). With
 * @takes_signal it gets the first request to stop, and the stream goes on until it exits.
 */
void signals_command_started(pid_t pid, bool takes_signal)
{
	command_takes_signal = takes_signal;
	command_to_end = pid;
}

void signals_switch_on_usr2(struct perfmirror_recorder *recorder)
{
	recorder_to_switch = recorder;
}

/* Serves a SIGUSR2 that came before signals_switch_on_usr2(). */
void signals_serve_held_usr2(void)
{
	if (!switch_is_held || !recorder_to_switch)
		return;
	switch_is_held = false;
	perfmirror_recorder_switch(recorder_to_switch);
}

/* After this the handles may be closed, and a new request to stop ends the process. */
void signals_release(void)
{
	stream_to_stop = NULL;
	recorder_to_switch = NULL;
	command_to_end = 0;
}

void signals_set_last_words(const char *line)
{
	last_words = line;
}

int signals_stop_signal(void)
{
	return stop_signal;
}

/* Dies of a signal, such as the one that killed the command, so that our parent sees it. */
void signals_die_of(int number)
{
	sigset_t set;

	prctl(PR_SET_DUMPABLE, 0);
	set_handler(number, SIG_DFL);
	raise(number);
	sigemptyset(&set);
	sigaddset(&set, number);
	sigprocmask(SIG_UNBLOCK, &set, NULL);
}
