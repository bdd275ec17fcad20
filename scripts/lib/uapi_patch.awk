# SPDX-License-Identifier: GPL-2.0-only
# For scripts/write-patch. Reads a prototype's declarations, and then perf_event.h, which it
# prints with the bits, the fields and the comments on the layout that they declare.

function fail(why)
{
	print "write-patch: " why >"/dev/stderr"
	failed = 1
	exit 1
}

# The first line from "from" on that matches, going up if "step" is -1.
function find(pattern, from, step,	i)
{
	for (i = from; i >= 1 && i <= nr_lines; i += step)
		if (line[i] ~ pattern)
			return i
	return 0
}

function need(pattern, from, step,	i)
{
	if (!(i = find(pattern, from, step)))
		fail("this perf_event.h has no line like /" pattern "/")
	return i
}

function add_before(i, text)
{
	added[i] = added[i] text "\n"
}

# Pads with tabs, of which there is at least one.
function tab_to(text, column,	width, i)
{
	for (i = 1; i <= length(text); i++)
		width += substr(text, i, 1) == "\t" ? 8 - width % 8 : 1
	do {
		text = text "\t"
		width += 8 - width % 8
	} while (width < column)
	return text
}

function number(text,	value, i)
{
	text = tolower(text)
	sub(/[ul]+$/, "", text)
	if (text ~ /^[0-9]+$/)
		return text + 0
	if (text !~ /^0x[0-9a-f]+$/)
		fail("'" text "' is not a number; give a literal, or a macro for one")
	for (i = 3; i <= length(text); i++)
		value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
	return value
}

function option(text, name)
{
	if (!match(text, "\\." name " *= *[A-Za-z_0-9&]+"))
		return ""
	text = substr(text, RSTART, RLENGTH)
	sub(/.*= *&?/, "", text)
	return text
}

function quoted(text)
{
	return match(text, /".*"/) ? substr(text, RSTART + 1, RLENGTH - 2) : ""
}

function fields_of(arguments, first, count,	i, kind, name, text)
{
	for (i = first; i < count; i += 2) {
		kind = arguments[i]
		name = arguments[i + 1]
		if (kind == "STRING")
			text = text "char " name "[];\n"
		else if (kind == "BYTES" || kind == "STRINGS")
			text = text "u64 " name "_size;\nchar " name "[" name "_size];\n"
		else
			text = text (kind == "U32" ? "u32 " : kind == "SIGNED" ? "s64 " : "u64 ") name ";\n"
	}
	return text
}

# Lines of a comment. With a condition, they are in braces, and that follows.
function layout(start, fields, condition, column,	count, list, i, parts, brace, text)
{
	count = split(fields, list, "\n") - 1
	for (i = 1; i <= count; i++) {
		split(list[i], parts, " ")
		brace = condition == "" ? "" : i == 1 ? "{ " : "  "
		text = text (i > 1 ? "\n" : "") tab_to(start brace parts[1], column) parts[2]
	}
	return condition == "" ? text : text " } && " condition
}

function add_bit(prefix, name, bit,	max, first, taken, limit)
{
	max = need("^\t" prefix "MAX", 1, 1)
	first = need("^enum ", max, -1)
	taken = find("= 1U(LL)? << " bit ",", first, 1)
	if (taken && taken < max && line[taken] ~ "^\t" prefix name "[ \t]")
		return
	if (taken && taken < max)
		fail("bit " bit " for " prefix name " is taken in this tree:\n" line[taken])
	add_before(max - (line[max - 1] == ""),
		   tab_to("\t" prefix name, 48) "= 1U" (bit > 31 ? "LL" : "") " << " bit ",")
	limit = line[max]
	sub(/.*<< */, "", limit)
	if (bit == 63)
		fail("bit 63 leaves no value for " prefix "MAX")
	if (bit >= limit + 0)
		sub(/1U(LL)? << [0-9]+/, "1U" (bit > 30 ? "LL" : "") " << " bit + 1, line[max])
}

function has_member(name)
{
	return find("[ \t]" name " *[:;]", need("^struct perf_event_attr \\{", 1, 1), 1)
}

# The kernel refuses the bits of __reserved_1 by that name, so the first gap keeps it.
function add_flags(	at, free, bit, width, name, text, gaps)
{
	at = need("__reserved_1 *:", 1, 1)
	free = line[at]
	sub(/.*: */, "", free)
	for (bit in flag)
		if (bit + 0 < 64 - free && !has_member(flag[bit]))
			fail("attr flag " bit " for " flag[bit] " is taken in this tree")
	for (bit = 64 - free; bit < 64; bit += width) {
		for (width = 1; !(bit in flag) && bit + width < 64 && !(bit + width in flag);)
			width++
		name = bit in flag ? flag[bit] : gaps++ ? "__reserved_flags_" bit : "__reserved_1"
		text = text sprintf("\t\t\t\t%-15s: %2d%s%s", name, width, bit + width < 64 ? "," : ";",
				    bit in flag ? " /* " flag_text[bit] " */" : "")
		text = text (bit + width < 64 ? "\n" : "")
	}
	if (gaps != 1 || width != free + 0)
		line[at] = text
}

function add_fields(	last, words, size, end, offset, names)
{
	last = need("^#define PERF_ATTR_SIZE_VER", nr_lines, -1)
	split(line[last], words, /[ \t]+/)
	size = words[3]
	end = need("^\\};", need("^struct perf_event_attr \\{", 1, 1), 1)
	for (offset = 0; offset < 256; offset++) {
		if (!(offset in field) || has_member(field[offset]))
			continue
		if (offset < size)
			fail(field[offset] " is at byte " offset ", but this tree's attr goes on to " size)
		if (names == "")
			add_before(end, "")
		if (offset > size)
			add_before(end, "\t__u8\t__reserved_at_" size "[" offset - size "];")
		add_before(end, "\t" field_type[offset] "\t" field[offset] "; /* " field_text[offset] " */")
		size = offset + field_size[offset]
		names = names (names == "" ? "" : ", ") field[offset]
	}
	if (names == "")
		return
	if (size % 8)
		add_before(end, "\t__u8\t__reserved_at_" size "[" 8 - size % 8 "];")
	add_before(need("^$", last, 1), tab_to("#define PERF_ATTR_SIZE_VER" substr(words[2], 19) + 1, 48) \
		   size + (8 - size % 8) % 8 "\t/* Add: " names " */")
}

function add_ioctl(name, command,	nr, taken)
{
	if (find("^#define PERF_EVENT_IOC_" name "[ \t]", 1, 1))
		return
	split(command, nr, / *[,)] */)
	if ((taken = find("^#define PERF_EVENT_IOC_.*'\\$', *" number(nr[2]) "[,)]", 1, 1)))
		fail("the number of PERF_EVENT_IOC_" name " is taken in this tree:\n" line[taken])
	add_before(need("^#define PERF_EVENT_IOC_", nr_lines, -1) + 1,
		   tab_to("#define PERF_EVENT_IOC_" name, 48) command)
}

function add_record(name, nr, fields,	max, taken)
{
	max = need("^\tPERF_RECORD_MAX", 1, 1)
	taken = find("^\tPERF_RECORD_[A-Z_0-9]+\t+= " nr ",", 1, 1)
	if (taken && line[taken] ~ "^\tPERF_RECORD_" name "\t")
		return
	if (taken)
		fail("the number of PERF_RECORD_" name " is taken in this tree:\n" line[taken])
	new_record[nr] = "\t/*\n\t * struct {\n\t *\tstruct perf_event_header\theader;\n" \
		layout("\t *\t", fields == "" ? "char body[];\n" : fields, "", 48) \
		"\n\t *\tstruct sample_id\t\tsample_id;\n\t * };\n\t */\n" \
		tab_to("\tPERF_RECORD_" name, 48) "= " nr ",\n"
}

# Where the lines of the field with this bit start. It can have braces within braces.
function start_of_field(bit, end,	i, depth, text)
{
	if (bit ~ /^PERF_SAMPLE_WEIGHT/)
		return need("union perf_sample_weight", end, -1)
	i = need("&& " bit "$", end, -1) + 1
	do {
		text = line[--i]
		depth += gsub(/\}/, "", text) - gsub(/\{/, "", text)
	} while (depth > 0 && i > 1)
	return i
}

function add_insertion(site, fields, condition, before, offset,	end, at)
{
	if (find("&& " condition "$", 1, 1))
		return
	if (site == "READ_FORMAT") {
		at = need("^ \\*\t\\} && !PERF_FORMAT_GROUP", 1, 1)
		add_before(at, layout(" *\t  ", fields, condition, 24))
		add_before(need("cntr\\[nr\\]", at, 1), layout(" *\t    ", fields, condition, 24))
		return
	}
	if (site == "SAMPLE_ID") {
		at = need("&& PERF_SAMPLE_IDENTIFIER", need("struct sample_id \\{", 1, 1), 1)
		add_before(at, layout("\t *\t", fields, condition, 40))
		site = "SAMPLE"
	}
	end = need("^\t \\* \\};", need("^\tPERF_RECORD_" (site == "MMAP" ? "MMAP2" : site) "\t", 1, 1), -1)
	if (site == "SAMPLE") {
		add_before(before == "" ? end : start_of_field(before, end),
			   layout("\t *\t", fields, condition, 40))
		return
	}
	at = need("struct sample_id", end, -1)
	if (offset != "" && line[at - 1] ~ /char/)
		at--
	add_before(at, layout("\t *\t", fields, condition, 48) (offset == "" ? "" : " # at byte " offset))
}

FNR == NR {
	macro = $1
	sub(/^[A-Z_]+ */, "")
	count = split($0, argument, / *, */)
	name = argument[1]
	if (macro == "ATTR_FLAG") {
		flag[number(argument[2])] = name
		flag_text[number(argument[2])] = quoted($0)
		condition[name] = "attr." name
		order[name] = number(argument[2])
	} else if (macro == "ATTR_FIELD") {
		offset = number(argument[2])
		field[offset] = name
		if (!match(argument[3], /[us](8|16|32|64)$/))
			fail("the type of " name " must be one like __u32")
		field_type[offset] = "__" substr(argument[3], RSTART)
		field_size[offset] = substr(argument[3], RSTART + 1) / 8
		field_text[offset] = quoted($0)
		condition[name] = "attr." name
		order[name] = 192 + offset
	} else if (macro ~ /_BIT$/) {
		prefix = macro == "FORMAT_BIT" ? "PERF_FORMAT_" : "PERF_SAMPLE_"
		bit_name[prefix, number(argument[2])] = toupper(name)
		condition[name] = prefix toupper(name)
		order[name] = (macro == "FORMAT_BIT" ? 128 : 64) + number(argument[2])
	} else if (macro == "RECORD") {
		fields[name] = fields_of(argument, 2, count)
	} else if (macro == "RAW" && option($0, "attr_bit") + 0 >= 38) {
		flag[number(option($0, "attr_bit"))] = name
		flag_text[number(option($0, "attr_bit"))] = "include " name " events"
	}
	if (macro == "RAW" || macro == "NEW_RECORD" || macro == "INSERT" || macro == "IOCTL")
		later[++nr_later] = macro " " $0
	if (macro == "INSERT")
		claim_of[nr_later] = argument[3]
	next
}

{ line[++nr_lines] = $0 }

function add_later(text,	macro, argument, count, name)
{
	macro = text
	sub(/ .*/, "", macro)
	sub(/^[A-Z_]+ */, "", text)
	count = split(text, argument, / *, */)
	name = toupper(argument[1])
	if (macro == "INSERT")
		add_insertion(argument[2], fields[argument[1]], condition[argument[3]],
			      option(text, "before"), option(text, "offset"))
	else if (macro == "NEW_RECORD")
		add_record(name, number(argument[2]), fields_of(argument, 4, count))
	else if (macro == "IOCTL" && sub(/^[^,]*, */, "", text))
		add_ioctl(name, text)
	else if (macro == "RAW" && option(text, "replace") == "")
		add_record(name, number(option(text, "number")), "")
}

END {
	if (failed)
		exit 1
	for (bit = 0; bit < 64; bit++) {
		if (("PERF_SAMPLE_", bit) in bit_name)
			add_bit("PERF_SAMPLE_", bit_name["PERF_SAMPLE_", bit], bit)
		if (("PERF_FORMAT_", bit) in bit_name)
			add_bit("PERF_FORMAT_", bit_name["PERF_FORMAT_", bit], bit)
	}
	add_flags()
	add_fields()
	# Fields at one place are in the order of their claims.
	for (rank = 0; rank < 512; rank++)
		for (i = 1; i <= nr_later; i++)
			if (order[claim_of[i]] + 0 == rank)
				add_later(later[i])
	for (i = 1; i < 64; i++)
		if (i in new_record)
			add_before(need("^\tPERF_RECORD_MAX", 1, 1), new_record[i])
	for (i = 1; i <= nr_lines; i++)
		printf "%s%s\n", added[i], line[i]
}
