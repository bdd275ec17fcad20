// SPDX-License-Identifier: LGPL-2.1-only OR MIT
/* Decodes the fields that prototypes have packed into perf's records. */
#include "decode/decoder.h"

static void skip_padding(struct cursor *bytes, const char *start, size_t alignment)
{
	take_bytes(bytes, -(size_t)(bytes->next - start) % alignment);
}

/* Returns the copy, which ends in a zero. */
static const char *take_sized(struct cursor *bytes, __u64 size, char **copies)
{
	const void *data = take_bytes(bytes, size);
	char *copy = *copies;

	if (bytes->overrun)
		return "";
	*copies = mempcpy(copy, data, size);
	*(*copies)++ = '\0';
	return copy;
}

void perfmirror__take_packed(const struct perfmirror_proto_type *type, struct cursor *bytes,
			     struct perfmirror_proto_value *values, char **copies)
{
	const char *start = bytes->next;

	for (size_t i = 0; i < type->nr_fields; i++) {
		const struct perfmirror_proto_field *field = &type->fields[i];
		const bool is_short = is_short_field(field);
		struct perfmirror_proto_value *value = &values[i];

		skip_padding(bytes, start, is_short ? sizeof(__u32) : sizeof(__u64));
		*value = (struct perfmirror_proto_value){};
		if (field->kind == PERFMIRROR_FIELD_STRING) {
			value->data = take_string(bytes) ?: "";
			value->number = strlen(value->data);
		} else if (is_short && field->kind == PERFMIRROR_FIELD_SIGNED) {
			value->number = (__s32)take_u32(bytes);
		} else {
			value->number = is_short ? take_u32(bytes) : take_u64(bytes);
		}
		if (field->kind > PERFMIRROR_FIELD_STRING)
			value->data = take_sized(bytes, value->number, copies);
		if (field->kind >= PERFMIRROR_FIELD_STRING)
			skip_padding(bytes, start, sizeof(__u64));
	}
	skip_padding(bytes, start, sizeof(__u64));
}

static bool is_one_word(const struct perfmirror_proto_type *type)
{
	size_t size = 0;

	for (size_t i = 0; i < type->nr_fields; i++) {
		if (type->fields[i].kind >= PERFMIRROR_FIELD_STRING)
			return false;
		size += is_short_field(&type->fields[i]) ? sizeof(__u32) : sizeof(__u64);
	}
	return size && size <= sizeof(__u64);
}

static int compare_places(const struct known_type *a, const struct known_type *b)
{
	return compare_numbers(a->place.when.kind, b->place.when.kind)		   ?:
		       compare_numbers(a->place.when.number, b->place.when.number) ?:
		       compare_numbers(a->role.record_type, b->role.record_type);
}

/* Keeps the insertions in the order in which records have them. False if @new is not valid. */
bool perfmirror__note_insertion(struct decoder *decoder, const struct known_type *new)
{
	const struct perfmirror_claim *when = &new->place.when;
	struct insertions *all = &decoder->insertions;
	const __u32 number = new->role.record_type;
	size_t i = 0;

	if (!claim_bits(when).mask || (!number && !is_one_word(description_of(new))) ||
	    (!number && when->kind != PERFMIRROR_CLAIM_SAMPLE &&
	     when->kind != PERFMIRROR_CLAIM_FORMAT))
		return false;
	while (i < all->count && compare_places(&all->types[i], new) < 0)
		i++;
	if (i == all->count || compare_places(&all->types[i], new)) {
		if (all->count == ARRAY_SIZE(all->types))
			return false;
		memmove(&all->types[i + 1], &all->types[i], (all->count++ - i) * sizeof(*new));
	}
	all->types[i] = *new;

	if (when->kind == PERFMIRROR_CLAIM_SAMPLE)
		all->sample_bits |= 1ULL << when->number;
	if (when->kind == PERFMIRROR_CLAIM_SAMPLE && !number)
		all->id_bits |= 1ULL << when->number;
	if (when->kind == PERFMIRROR_CLAIM_FORMAT && !number)
		all->format_bits |= 1ULL << when->number;
	all->numbers |= numbers_with(number);
	return true;
}

static void take_insertion(struct decoder *decoder, const struct known_type *known,
			   struct cursor *bytes)
{
	struct perfmirror_record *record = &decoder->record;
	struct insertions *all = &decoder->insertions;
	struct proto_fields *fields = &all->fields[known - all->types];
	char *copies = all->data + all->data_used;

	perfmirror__take_packed(description_of(known), bytes, fields->values, &copies);
	all->data_used = copies - all->data;
	fields->record = (struct perfmirror_proto_record){ description_of(known), fields->values };
	all->taken[record->nr_inserted++] = &fields->record;
	record->inserted = all->taken;
}

static bool is_in_body(const struct known_type *known, __u32 type)
{
	if (!known->role.record_type)
		return type == PERF_RECORD_SAMPLE &&
		       known->place.when.kind == PERFMIRROR_CLAIM_SAMPLE;
	return has_number(numbers_with(known->role.record_type), type);
}

/* Takes those that the record being decoded has at @position. */
void perfmirror__take_inserted(struct decoder *decoder, const struct perf_event_attr *attr,
			       __u32 position, struct cursor *body)
{
	struct perfmirror_record *record = &decoder->record;
	const struct insertions *all = &decoder->insertions;

	for (const struct known_type *known = all->types; known < all->types + all->count;
	     known++) {
		if (known->place.position == position && is_in_body(known, record->type) &&
		    is_claim_set(attr, &known->place.when))
			take_insertion(decoder, known, body);
	}
	record->nr_in_body = record->nr_inserted;
}

/* Takes those that come before the name, and returns the body as it is without them. */
struct cursor perfmirror__take_early_inserted(struct decoder *decoder,
					      const struct perf_event_attr *attr,
					      struct cursor body)
{
	__u64 *const start = decoder->insertions.stock_body;
	struct cursor stock;
	size_t count = 0;

	for (;; count++) {
		perfmirror__take_inserted(decoder, attr, (count + 1) * sizeof(__u64), &body);
		if (count == MAX_FIXED_WORDS || body.left < sizeof(__u64))
			break;
		start[count] = take_u64(&body);
	}
	memcpy(start + count, body.next, body.left);
	stock = cursor_over(start, count * sizeof(__u64) + body.left);
	stock.overrun = body.overrun;
	return stock;
}

/* NULL if no description has come yet. */
static const struct known_type *find_word(const struct insertions *all, __u32 kind, __u32 bit)
{
	for (const struct known_type *known = all->types; known < all->types + all->count;
	     known++) {
		if (!known->role.record_type && known->place.when.kind == kind &&
		    known->place.when.number == bit)
			return known;
	}
	return NULL;
}

void perfmirror__take_id_words(struct decoder *decoder, __u64 bits, struct cursor *trailer)
{
	for (; bits; bits &= bits - 1) {
		const struct known_type *known = find_word(&decoder->insertions,
							   PERFMIRROR_CLAIM_SAMPLE,
							   __builtin_ctzll(bits));

		if (known)
			take_insertion(decoder, known, trailer);
		else
			take_u64(trailer);
	}
}

/* @bits are among the insertions' format_bits. */
void perfmirror__name_counter_words(struct decoder *decoder, __u64 bits)
{
	struct insertions *all = &decoder->insertions;
	struct perfmirror_sample_record *sample = &decoder->sample;

	for (; bits; bits &= bits - 1)
		all->counter_types[sample->nr_counter_types++] = description_of(
			find_word(all, PERFMIRROR_CLAIM_FORMAT, __builtin_ctzll(bits)));
	sample->counter_types = all->counter_types;
	sample->counter_words = all->counter_words;
}
