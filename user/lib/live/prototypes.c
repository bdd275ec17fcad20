// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Lists the registered prototypes, turns them on in a stream, and asks how they have fared. */
#include <stdint.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/device.h"
#include "live/live_stream.h"
#include "live/prototypes.h"

static bool copy_name(char copy[PERFMIRROR_NAME_SIZE], const char *name)
{
	return snprintf(copy, PERFMIRROR_NAME_SIZE, "%s", name) < PERFMIRROR_NAME_SIZE;
}

int perfmirror_stream_proto_stats(const struct perfmirror_stream *stream, const char *name,
				  struct perfmirror_proto_stats *stats)
{
	struct perfmirror_proto_stats own = { .size = sizeof(own) };
	int err = -ENOENT;

	if (stats->size < offsetofend(struct perfmirror_proto_stats, missed))
		return fail_with(EINVAL, "struct perfmirror_proto_stats cannot have %u bytes",
				 stats->size);
	if (copy_name(own.name, name))
		err = perfmirror__device_ioctl(stream, PERFMIRROR_IOC_PROTO_STATS, (uintptr_t)&own);
	if (err == -ENOENT)
		return fail_with(-err, "the stream has no prototype named '%s'", name);
	if (err)
		return fail_with_errno(-err, "cannot get the counts of the prototype %s", name);

	own.size = min_size(own.size, stats->size);
	memcpy(stats, &own, own.size);
	return 0;
}

int perfmirror__explain_enable(int err, const char *name)
{
	switch (err) {
	case ENOENT:
		return fail_with(err,
				 "no record type is named '%s'; load its module, "
				 "or see 'perfmirror list'",
				 name);
	case ENOSPC:
		return fail_with(err,
				 "cannot turn on %s: the stream has too many types at that record",
				 name);
	case EBUSY:
		return fail_with(
			err,
			"cannot turn on %s: another raw type of the stream has its number, "
			"or the stream has asked for perf's record of that number",
			name);
	default:
		return fail_with_errno(err, "cannot turn on the record type %s", name);
	}
}

static int enable_prototype(struct perfmirror_stream *stream, const char *name)
{
	struct perfmirror_proto_enable enable = {
		.size = sizeof(enable),
		.flags = PERFMIRROR_PROTO_F_DESCRIBE,
	};
	int err = -ENOENT;

	if (copy_name(enable.name, name))
		err = perfmirror__device_ioctl(stream, PERFMIRROR_IOC_PROTO_ENABLE,
					       (uintptr_t)&enable);
	return err ? perfmirror__explain_enable(-err, name) : 0;
}

bool perfmirror__next_type(int device, struct listed_type *listed)
{
	listed->list.size = sizeof(listed->list);
	listed->list.type = (uintptr_t)listed->room;
	listed->list.type_size = sizeof(listed->room);
	return !ioctl(device, PERFMIRROR_IOC_PROTO_LIST, &listed->list);
}

/* Leaves @name as it is unless a type has it. */
void perfmirror__name_patch_of(int device, char name[PERFMIRROR_NAME_SIZE])
{
	struct listed_type listed = {};

	while (perfmirror__next_type(device, &listed)) {
		if (!strcmp(listed.type.name, name)) {
			memcpy(name, listed.list.prototype, PERFMIRROR_NAME_SIZE);
			return;
		}
	}
}

/* The attrs turn types on too, so this asks the module for each. */
static void note_types(struct perfmirror_stream *stream)
{
	struct perfmirror_proto_stats stats = { .size = sizeof(stats) };
	const struct perfmirror_proto_role *role = &stats.role;
	struct listed_type listed = {};

	while (perfmirror__next_type(stream->fd, &listed)) {
		copy_name(stats.name, listed.type.name);
		if (perfmirror__device_ioctl(stream, PERFMIRROR_IOC_PROTO_STATS, (uintptr_t)&stats))
			continue;
		copy_name(stream->types[stream->nr_types++], stats.name);
		note_attr_bit(&stream->raw_flags, role);
		if (role->kind == PERFMIRROR_PROTO_RAW)
			stream->raw_numbers |= 1ULL << role->record_type;
		if (role->kind == PERFMIRROR_PROTO_INSERT)
			stream->raw_numbers |= numbers_with(role->record_type);
		stream->has_replaced_records |= changes_side_band(role);
		if (role->kind == PERFMIRROR_PROTO_RAW || role->kind == PERFMIRROR_PROTO_INSERT)
			stream->has_fields_inside |= listed.type.nr_fields != 0;
	}
}

int perfmirror__enable_prototypes(struct perfmirror_stream *stream, const char *const *names)
{
	int err = 0;

	for (; *names && !err; names++)
		err = enable_prototype(stream, *names);
	if (!err)
		note_types(stream);
	return err;
}

bool perfmirror__stream_next_type(const struct perfmirror_stream *stream, size_t *index,
				  struct perfmirror_proto_stats *stats)
{
	stats->size = sizeof(*stats);
	return *index < stream->nr_types &&
	       !perfmirror_stream_proto_stats(stream, stream->types[(*index)++], stats);
}

int perfmirror_module_prototype_roles(void (*visit)(const struct perfmirror_proto_type *type,
						    const struct perfmirror_proto_role *role,
						    void *context),
				      void *context)
{
	struct listed_type listed = {};
	struct perfmirror_info info = { .size = sizeof(info) };
	const int fd = perfmirror__device_open(&info);
	int err;

	if (fd < 0)
		return fd;
	while (perfmirror__next_type(fd, &listed))
		visit(&listed.type, &listed.list.role, context);
	err = errno == ENOENT ? 0 : fail_with_errno(errno, "cannot list the record types");
	close(fd);
	return err;
}

struct type_visitor {
	void (*visit)(const struct perfmirror_proto_type *type, void *context);
	void *context;
};

static void visit_without_role(const struct perfmirror_proto_type *type,
			       const struct perfmirror_proto_role *role, void *context)
{
	const struct type_visitor *visitor = context;

	(void)role;
	visitor->visit(type, visitor->context);
}

int perfmirror_module_prototypes(void (*visit)(const struct perfmirror_proto_type *type,
					       void *context),
				 void *context)
{
	struct type_visitor visitor = { visit, context };

	return perfmirror_module_prototype_roles(visit_without_role, &visitor);
}
