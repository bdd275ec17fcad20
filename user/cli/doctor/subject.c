// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Forks the child of a trial, and lets it run from one pause to the next. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/base.h"
#include "doctor/subject.h"

void subject_pause(struct notes *notes)
{
	char byte = 0;

	if (send(notes->channel, &byte, 1, MSG_NOSIGNAL) != 1 ||
	    TEMP_FAILURE_RETRY(recv(notes->channel, &byte, 1, 0)) != 1)
		_exit(EXIT_FAILURE);
}

bool subject_fail(struct notes *notes, const char *step)
{
	notes->error = errno;
	notes->failed_step = step;
	return false;
}

bool subject_rename(struct notes *notes)
{
	return !prctl(PR_SET_NAME, "renamed") || subject_fail(notes, "rename a task");
}

bool subject_exec(struct notes *notes)
{
	const int null = open("/dev/null", O_WRONLY);

	if (null < 0 || dup2(null, STDOUT_FILENO) < 0)
		return subject_fail(notes, "open /dev/null");
	execl(OWN_PROGRAM, "perfmirror", "--version", NULL);
	return subject_fail(notes, "run " OWN_PROGRAM);
}

__u64 subject_now(void)
{
	return perfmirror__read_clocks(CLOCK_MONOTONIC, 0).clock_ns;
}

static void __attribute__((noreturn))
run_child(struct notes *notes, subject_step *prepare, subject_step *work)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (prepare && !prepare(notes))
		_exit(EXIT_FAILURE);
	subject_pause(notes);
	_exit(work && !work(notes) ? EXIT_FAILURE : EXIT_SUCCESS);
}

static bool wait_for_child(struct subject *subject, struct finding *finding)
{
	struct pollfd channel = { .fd = subject->channel, .events = POLLIN };
	const struct notes *notes = subject->notes;
	int status = 0;
	char byte;

	if (TEMP_FAILURE_RETRY(poll(&channel, 1, PATIENCE_SECONDS * 1000)) <= 0)
		return conclude(finding, BROKEN, "a test process was stuck for %d seconds",
				PATIENCE_SECONDS);
	if (recv(subject->channel, &byte, 1, 0) == 1)
		return true;

	TEMP_FAILURE_RETRY(waitpid(subject->pid, &status, 0));
	subject->reaped = true;
	if (WIFSIGNALED(status))
		return conclude(finding, BROKEN, "a test process died of signal %d",
				WTERMSIG(status));
	if (!notes->failed_step)
		return true;
	return conclude(finding, NOT_TRIED, "cannot %s: %s", notes->failed_step,
			strerror(notes->error));
}

bool subject_start(struct subject *subject, subject_step *prepare, subject_step *work,
		   struct finding *finding)
{
	struct notes *notes = mmap(NULL, sizeof(*notes), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2];

	*subject = (struct subject){ .channel = -1 };
	if (notes == MAP_FAILED)
		return conclude(finding, NOT_TRIED, "cannot map memory: %m");
	subject->notes = notes;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return conclude(finding, NOT_TRIED, "cannot make a socket pair: %m");
	subject->channel = ends[0];
	notes->channel = ends[1];

	subject->pid = fork();
	if (!subject->pid) {
		close(ends[0]);
		run_child(notes, prepare, work);
	}
	if (subject->pid < 0)
		conclude(finding, NOT_TRIED, "cannot fork: %m");
	close(ends[1]);
	return subject->pid > 0 && wait_for_child(subject, finding);
}

bool subject_resume(struct subject *subject, struct finding *finding)
{
	send(subject->channel, "", 1, MSG_NOSIGNAL);
	return wait_for_child(subject, finding);
}

void subject_end(struct subject *subject)
{
	if (!subject->notes)
		return;
	if (subject->pid > 0 && !subject->reaped) {
		kill(subject->pid, SIGKILL);
		TEMP_FAILURE_RETRY(waitpid(subject->pid, NULL, 0));
	}
	if (subject->channel >= 0)
		close(subject->channel);
	munmap(subject->notes, sizeof(*subject->notes));
}
