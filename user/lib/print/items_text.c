// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a companion's items, and EXEC, as text. */
#include <sys/wait.h>

#include "print/format.h"

const char *perfmirror__root_kind_name(__u32 kind)
{
	static const char *const names[] = {
		[PERFMIRROR_ROOT_UNKNOWN] = "unknown",
		[PERFMIRROR_ROOT_TASK] = "task",
		[PERFMIRROR_ROOT_READER] = "reader",
		[PERFMIRROR_ROOT_OUTSIDE] = "outside",
	};

	return names[kind < ARRAY_SIZE(names) ? kind : PERFMIRROR_ROOT_UNKNOWN];
}

char *perfmirror__put_root(char *out, const struct perfmirror_root *root)
{
	out = put_text(out, perfmirror__root_kind_name(root->kind));
	if (!root->ino)
		return out;
	out = perfmirror__put_hex_padded(put_char(out, ' '), root->maj, 2);
	out = perfmirror__put_hex_padded(put_char(out, ':'), root->min, 2);
	return put_decimal(put_char(out, ' '), root->ino);
}

char *perfmirror__put_wait_status(char *out, __u32 status)
{
	const char *name = sigabbrev_np(WTERMSIG(status));

	if (WIFEXITED(status))
		return put_decimal(put_text(out, "exit "), WEXITSTATUS(status));
	out = put_text(out, "SIG");
	out = name ? put_text(out, name) : put_decimal(out, WTERMSIG(status));
	return WCOREDUMP(status) ? put_text(out, " (core)") : out;
}

static char *put_exit_status(char *out, const struct perfmirror_exit_status *status)
{
	out = perfmirror__put_wait_status(put_text(out, " + "), status->status);
	if (!(status->flags & PERFMIRROR_EXIT_NO_CPU_TIME))
		out = put_seconds(put_text(out, " cpu_time: "), status->cpu_time, 0);
	out = put_decimal(put_text(out, " max_rss: "), status->max_rss);
	if (status->flags & PERFMIRROR_EXIT_NO_PROGRAM_RSS)
		return out;
	return put_decimal(put_text(out, " program_max_rss: "), status->program_max_rss);
}

char *perfmirror__put_items(char *out, const struct perfmirror_companion *companion)
{
	const struct perfmirror_container *container = companion->container;

	if (companion->build_id)
		out = perfmirror__put_hex_bytes(put_text(out, " + build_id: "),
						companion->build_id->bytes,
						companion->build_id->size);
	if (companion->root)
		out = perfmirror__put_root(put_text(out, " + root: "), companion->root);
	if (container && container->cgroup)
		out = put_decimal(put_text(out, " + cgroup: "), container->cgroup);
	if (container && container->mnt_ns)
		out = put_decimal(put_text(out, " + mnt_ns: "), container->mnt_ns);
	return companion->exit_status ? put_exit_status(out, companion->exit_status) : out;
}

/* As a rule a live path starts at the task's root, and a snapshot's at the reader's. */
static char *put_path(char *out, const char *label, const char *path, __u32 root)
{
	out = put_char(put_text(out, label), '"');
	out = put_char(perfmirror__put_escaped_in_quotes(out, path), '"');
	return root == PERFMIRROR_ROOT_OUTSIDE ? put_text(out, " (outside the root)") : out;
}

char *perfmirror__put_exec(char *out, const struct perfmirror_exec_record *exec)
{
	out = put_path(out, " path: ", exec->path, exec->path_root);
	out = put_decimal(put_text(out, " uid: "), exec->uid);
	out = put_decimal(put_text(out, " ns_pid: "), exec->ns_pid);
	if (exec->flags & PERFMIRROR_EXEC_HIDDEN)
		return put_text(out, " hidden");
	out = put_path(out, " cwd: ", exec->cwd, exec->cwd_root);
	out = perfmirror__put_strings(put_text(out, " argv: "), exec->argv, exec->argv_size);
	return exec->flags & PERFMIRROR_EXEC_ARGV_CUT ? put_text(out, " cut") : out;
}
