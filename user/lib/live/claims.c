// SPDX-License-Identifier: LGPL-2.1-only OR MIT
#include <ctype.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "live/claims.h"
#include "live/device.h"
#include "live/prototypes.h"

static bool next_claim(int device, struct perfmirror_claim_list *list)
{
	list->size = sizeof(*list);
	return !ioctl(device, PERFMIRROR_IOC_CLAIM_LIST, list);
}

int perfmirror_module_claims(void (*visit)(const char *prototype,
					   const struct perfmirror_claim *claim, void *context),
			     void *context)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int device = perfmirror__device_open(&info);
	struct perfmirror_claim_list list = {};
	int err;

	if (device < 0)
		return device;
	while (next_claim(device, &list))
		visit(list.prototype, &list.claim, context);
	err = errno == ENOENT ? 0 : fail_with_errno(errno, "cannot list the prototypes' claims");
	close(device);
	return err;
}

static void set_in_attr(struct perf_event_attr *attr, const struct perfmirror_claim *claim,
			__u64 value)
{
	const struct attr_bits bits = claim_bits(claim);
	__u64 *word = (__u64 *)attr + bits.word;

	*word = (*word & ~bits.mask) | (value << __builtin_ctzll(bits.mask) & bits.mask);
	if (value)
		attr->size = max_u64(attr_size_of(attr), (bits.word + 1) * sizeof(*word));
}

static int set_claim(struct own_opts *own, const struct perfmirror_claim *claim, __u64 value)
{
	const bool is_format = claim->kind == PERFMIRROR_CLAIM_FORMAT;
	size_t count = 0;

	for (size_t i = 0; i <= own->opts.nr_events; i++) {
		struct perf_event_attr *attr = own->attrs[i];
		const __u32 use = i ? PERFMIRROR_CLAIM_F_SAMPLING : PERFMIRROR_CLAIM_F_TRACKING;

		if (attr && claim->flags & use &&
		    (!is_format || attr->sample_type & PERF_SAMPLE_READ)) {
			set_in_attr(attr, claim, value);
			count++;
		}
	}
	if (count)
		return 0;
	return fail_with(EINVAL, "%s needs an event %s", claim->name,
			 is_format ? "whose samples have values, such as cpu-clock:S" :
				     "to sample, such as cpu-clock");
}

/* A field also takes a negative number. */
static int parse_value(const struct perfmirror_claim *claim, const char *text, __u64 *value)
{
	const __u64 mask = claim_bits(claim).mask, most = mask >> __builtin_ctzll(mask);
	const char *start = text + strspn(text, " \t");
	const bool negative = *start == '-' && claim->kind == PERFMIRROR_CLAIM_FIELD;
	const char *digits = start + (negative || *start == '+');
	char *end;

	errno = 0;
	*value = strtoull(digits, &end, strncasecmp(digits, "0x", 2) ? 10 : 16);
	if (errno || !isdigit((unsigned char)*digits) || end[strspn(end, " \t")] ||
	    *value > (negative ? most / 2 + 1 : most))
		return fail_with(EINVAL, "%s takes a number from 0 to %llu, not '%s'", claim->name,
				 most, start);
	*value = negative ? -*value : *value;
	return 0;
}

/* As a patched tool would for its new option. Fields need a value, so they stay 0. */
static int set_bits_of(struct own_opts *own, int device, const char *prototype)
{
	struct perfmirror_claim_list list = {};
	int err = 0;

	while (!err && next_claim(device, &list)) {
		if (!strcmp(list.prototype, prototype) && list.claim.kind < PERFMIRROR_CLAIM_FIELD)
			err = set_claim(own, &list.claim, 1);
	}
	return err;
}

static bool find_claim(int device, const char *name, bool of_prototype,
		       struct perfmirror_claim_list *found)
{
	for (*found = (struct perfmirror_claim_list){}; next_claim(device, found);) {
		if (!strcmp(of_prototype ? found->prototype : found->claim.name, name) &&
		    claim_bits(&found->claim).mask)
			return true;
	}
	return false;
}

/* Sets what @given says, and changes @name to that of the prototype which has it. */
static int follow_name(struct own_opts *own, int device, const char *given,
		       char name[PERFMIRROR_NAME_SIZE])
{
	const char *value_text = strchr(given, '=');
	const size_t length = value_text ? strcspn(given, " \t=") : strlen(given);
	struct perfmirror_claim_list found;
	__u64 value = 1;
	int err = 0;

	if (length >= PERFMIRROR_NAME_SIZE)
		return perfmirror__explain_enable(ENOENT, given);
	snprintf(name, PERFMIRROR_NAME_SIZE, "%.*s", (int)length, given);
	if (!value_text && find_claim(device, name, true, &found))
		return set_bits_of(own, device, name);
	if (find_claim(device, name, false, &found)) {
		memcpy(name, found.prototype, sizeof(found.prototype));
		if (value_text || found.claim.kind == PERFMIRROR_CLAIM_FIELD)
			err = parse_value(&found.claim, value_text ? value_text + 1 : "", &value);
		return err ?: set_claim(own, &found.claim, value);
	}
	if (value_text)
		return fail_with(ENOENT,
				 "no prototype has claimed '%s' in the attr; load its module, "
				 "or see 'perfmirror list'",
				 name);
	perfmirror__name_patch_of(device, name);
	return set_bits_of(own, device, name);
}

static int follow_names(struct own_opts *own, const char *const *given)
{
	struct perfmirror_info info = { .size = sizeof(info) };
	const int device = perfmirror__device_open(&info);
	int err = 0;

	if (device < 0)
		return device;
	for (size_t i = 0; given[i] && !err; i++) {
		if (i == ARRAY_SIZE(own->names)) {
			err = fail_with(E2BIG, "a stream can name only %zu prototypes", i);
		} else {
			err = follow_name(own, device, given[i], own->names[i]);
			own->prototypes[i] = own->names[i];
		}
	}
	close(device);
	return err;
}

static const struct perf_event_attr *copy_attr(struct own_opts *own, size_t index,
					       const struct perf_event_attr *given)
{
	const size_t size = attr_size_of(given);

	if (size >= PERF_ATTR_SIZE_VER0 && size <= MAX_ATTR_SIZE)
		own->attrs[index] = memcpy(own->attr_words[index], given, size);
	return own->attrs[index] ?: given;
}

int perfmirror__own_opts_make(const struct perfmirror_stream_opts *given, struct own_opts **result)
{
	struct own_opts *own = calloc(1, sizeof(*own) + (1 + given->nr_events) * MAX_ATTR_SIZE);

	*result = own;
	if (!own)
		return fail_no_memory();
	own->opts = *given;
	own->opts.attr = copy_attr(own, 0, given->attr);
	own->opts.events = own->list;
	own->opts.prototypes = own->prototypes;
	for (size_t i = 0; i < given->nr_events; i++) {
		own->events[i] = (struct perfmirror_event){
			.attr = copy_attr(own, i + 1, given->events[i]->attr),
			.name = given->events[i]->name,
			.flags = given->events[i]->flags,
		};
		own->list[i] = &own->events[i];
	}
	return given->prototypes && given->prototypes[0] ? follow_names(own, given->prototypes) : 0;
}
