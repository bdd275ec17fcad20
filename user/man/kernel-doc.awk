# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# Turns headers into Markdown: each kernel-doc comment with its declaration, and
# then the macros. The kernel's own kernel-doc is not at hand when installing.

function markup(text) {
	gsub(/&(struct |enum )?[a-z][a-z_0-9]+(\.[a-z_0-9]+)?|@[a-z_0-9]+(->[a-z_0-9]+)?/, "\001&`", text)
	gsub(/\001[&@]/, "`", text)
	gsub(/\|/, "\\|", text)
	return text
}

function take_comment_line(line,    name) {
	sub(/^ \* ?/, "", line)
	if (title == "") {
		title = line
		part = "title"
	} else if (line ~ /^@[A-Za-z_0-9.]+:/) {
		name = substr(line, 2, index(line, ":") - 2)
		sub(/^[^:]*: */, "", line)
		members = members (members == "" ? "" : " |\n") "| `" name "` | " markup(line)
		part = "members"
	} else if (line == "" || part == "text") {
		text = text markup(line) "\n"
		part = "text"
	} else {
		sub(/^[ \t]+/, " ", line)
		if (part == "members")
			members = members markup(line)
		else
			title = title line
	}
}

function print_entry(    dash) {
	dash = index(title, " - ")
	print "### " substr(title, 1, dash - 1) "\n"
	print toupper(substr(title, dash + 3, 1)) markup(substr(title, dash + 4)) ".\n"
	print "```\n" declaration "```\n"
	if (members != "")
		print "| | |\n" members " |\n"
	print text
	title = members = text = declaration = state = ""
}

function print_macros() {
	if (macros != "")
		print "### Macros\n\n| | |\n" macros
	macros = ""
}

FNR == 1 {
	print_macros()
	header = FILENAME
	sub(/.*(include|uapi)\//, "", header)
	print "## Declarations in " header "\n"
}

state == "comment" {
	if ($0 == " */")
		state = "declaration"
	else
		take_comment_line($0)
	next
}

state == "declaration" {
	declaration = declaration $0 "\n"
	if (/^}|^#define.*[^\\]$/ || (/\);$/ && declaration !~ /\{/))
		print_entry()
	next
}

$0 == "/**" {
	state = "comment"
	next
}

# A plain comment explains the macro that follows it.
/^\/\*|^ \*/ {
	gsub(/^\/\* ?|^ \*\/?| \*\/$/, "")
	remark = remark $0
	next
}

/^#define PERFMIRROR_[A-Z_0-9]+[ \t]+[^ \t]/ {
	name = $2
	$1 = $2 = ""
	sub(/^ +/, "")
	macros = macros "| `" name "` = " markup($0) " | " markup(remark) " |\n"
}

{
	remark = ""
}

END {
	print_macros()
}
