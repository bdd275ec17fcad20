// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Puts the feature TRACING_DATA together from the files of tracefs. */
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "file/write/builder.h"
#include "live/device.h"
#include "live/tracefs.h"

int perfmirror__check_tracefs(void)
{
	if (!faccessat(AT_FDCWD, TRACEFS_EVENTS, R_OK | X_OK, AT_EACCESS))
		return 0;
	if (errno == ENOENT)
		return fail_with(ENOENT, "tracepoints need tracefs; as root, run "
					 "'mount -t tracefs none " TRACEFS "'");
	return fail_with_errno(errno, "tracepoints need access to " TRACEFS);
}

static void add_text(struct builder *out, const char *text)
{
	perfmirror__add_bytes(out, text, strlen(text) + 1);
}

static int add_line(void *out, char *line)
{
	perfmirror__add_bytes(out, line, strlen(line));
	return 0;
}

/* With its size before it, in @width bytes. Returns that size. */
static __u64 add_file(struct builder *out, const char *path, size_t width)
{
	const size_t start = out->size;
	__u64 size;

	perfmirror__add_bytes(out, NULL, width);
	perfmirror__each_line(path, add_line, out);
	size = out->size - start - width;
	if (!out->out_of_memory)
		memcpy(out->data + start, &size, width);
	return size;
}

static bool has_id(const char *id_path, __u64 id)
{
	return (__u64)perfmirror__read_sysctl(id_path) == id;
}

/* Sets @path to the tracepoint's file "id". Its name usually tells which that is. */
static bool find_tracepoint(const struct perfmirror_event *event, char path[PATH_MAX])
{
	const char *name = event->name ?: "";
	const int length = strcspn(name, ":");
	bool found = false;
	glob_t all;

	snprintf(path, PATH_MAX, TRACEFS_EVENTS "%.*s/%s/id", length, name,
		 name + length + !!name[length]);
	if (has_id(path, event->attr->config))
		return true;
	if (glob(TRACEFS_EVENTS "*/*/id", GLOB_NOSORT, NULL, &all))
		return false;
	for (size_t i = 0; i < all.gl_pathc && !found; i++) {
		snprintf(path, PATH_MAX, "%s", all.gl_pathv[i]);
		found = has_id(path, event->attr->config);
	}
	globfree(&all);
	return found;
}

/* As a system of its own, which spares us the sorting. */
static int add_tracepoint(struct builder *out, const struct perfmirror_event *event)
{
	char path[PATH_MAX + sizeof("format")];
	const char *system = path + strlen(TRACEFS_EVENTS);

	if (!find_tracepoint(event, path))
		return fail_with(ENOENT, TRACEFS_EVENTS " has no tracepoint with the id %llu",
				 event->attr->config);
	perfmirror__add_bytes(out, system, strcspn(system, "/"));
	add_text(out, "");
	add_u32(out, 1);
	sprintf(strrchr(path, '/'), "/format");
	return add_file(out, path, sizeof(__u64)) ? 0 : fail_with(EIO, "cannot read %s", path);
}

static void add_header(struct builder *out)
{
	add_text(out, TRACING_DATA_MAGIC "0.6");
	/* Little-endian, as all the architectures of the module are. */
	add_value(out, __u8, 0);
	add_value(out, __u8, sizeof(long));
	add_u32(out, sysconf(_SC_PAGESIZE));
	add_text(out, "header_page");
	add_file(out, TRACEFS_EVENTS "header_page", sizeof(__u64));
	add_text(out, "header_event");
	add_file(out, TRACEFS_EVENTS "header_event", sizeof(__u64));
	/* No format of ftrace's own. */
	add_u32(out, 0);
}

/* The kernel's strings, if a field points to one; but no symbols, and no names of tasks. */
static void add_trailer(struct builder *out)
{
	static const char pointer[] = "\tfield:const char *";

	add_u32(out, 0);
	if (!out->out_of_memory && memmem(out->data, out->size, pointer, strlen(pointer)))
		add_file(out, TRACEFS "/printk_formats", sizeof(__u32));
	else
		add_u32(out, 0);
	add_u64(out, 0);
}

static bool is_tracepoint(const struct event_table *events, size_t index)
{
	return perfmirror__events_at(events, index)->attr->type == PERF_TYPE_TRACEPOINT;
}

int perfmirror__read_tracefs(struct event_table *events)
{
	struct builder out = {};
	__u32 count = 0;
	int err;

	for (size_t i = 0; i < events->count; i++)
		count += is_tracepoint(events, i);
	err = count ? perfmirror__check_tracefs() : 0;
	if (err || !count)
		return err;

	add_header(&out);
	add_u32(&out, count);
	for (size_t i = 0; i < events->count && !err; i++) {
		if (is_tracepoint(events, i))
			err = add_tracepoint(&out, perfmirror__events_at(events, i));
	}
	add_trailer(&out);
	if (!err)
		err = out.out_of_memory ?
			      fail_no_memory() :
			      perfmirror__events_add_formats(events, out.data, out.size);
	free(out.data);
	return err;
}
