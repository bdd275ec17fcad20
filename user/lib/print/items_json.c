// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Formats a companion's items, and EXEC, as JSON. */
#include <sys/wait.h>

#include "print/json.h"

char *perfmirror__json_file_items(char *out, const struct perfmirror_build_id *build_id,
				  const struct perfmirror_root *root)
{
	if (build_id)
		out = json_bytes(out, "file_build_id", build_id->bytes, build_id->size);
	if (!root)
		return out;
	out = json_begin_object(out, "root");
	out = json_plain_string(out, "kind", perfmirror__root_kind_name(root->kind));
	if (root->ino) {
		out = json_number(json_number(out, "maj", root->maj), "min", root->min);
		out = json_u64(out, "ino", root->ino);
	}
	return json_end_object(out);
}

char *perfmirror__json_container(char *out, __u64 cgroup, __u64 mnt_ns)
{
	if (cgroup)
		out = json_u64(out, "cgroup_id", cgroup);
	return mnt_ns ? json_u64(out, "mnt_ns", mnt_ns) : out;
}

char *perfmirror__json_wait_status(char *out, __u32 status)
{
	if (WIFEXITED(status))
		return json_number(out, "exit_code", WEXITSTATUS(status));
	return json_bool(json_number(out, "signal", WTERMSIG(status)), "core", WCOREDUMP(status));
}

char *perfmirror__json_items(char *out, const struct perfmirror_companion *companion)
{
	const struct perfmirror_container *container = companion->container;
	const struct perfmirror_exit_status *status = companion->exit_status;

	out = perfmirror__json_file_items(out, companion->build_id, companion->root);
	if (container)
		out = perfmirror__json_container(out, container->cgroup, container->mnt_ns);
	if (!status)
		return out;
	out = perfmirror__json_wait_status(out, status->status);
	if (!(status->flags & PERFMIRROR_EXIT_NO_CPU_TIME))
		out = json_u64(out, "cpu_time", status->cpu_time);
	out = json_u64(out, "max_rss", status->max_rss);
	if (status->flags & PERFMIRROR_EXIT_NO_PROGRAM_RSS)
		return out;
	return json_u64(out, "program_max_rss", status->program_max_rss);
}

char *perfmirror__json_exec(char *out, const struct perfmirror_exec_record *exec)
{
	out = json_string(out, "path", exec->path);
	out = json_plain_string(out, "path_root", perfmirror__root_kind_name(exec->path_root));
	out = json_number(json_number(out, "uid", exec->uid), "ns_pid", exec->ns_pid);
	if (exec->flags & PERFMIRROR_EXEC_HIDDEN)
		return json_bool(out, "hidden", true);
	out = json_string(out, "cwd", exec->cwd);
	out = json_plain_string(out, "cwd_root", perfmirror__root_kind_name(exec->cwd_root));
	out = perfmirror__json_strings(out, "argv", exec->argv, exec->argv_size);
	return json_bool(out, "argv_cut", exec->flags & PERFMIRROR_EXEC_ARGV_CUT);
}
