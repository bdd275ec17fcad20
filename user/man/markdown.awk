# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# Turns the Markdown of docs/ into the body of a man page, so that installing
# needs no converter. A table becomes a tagged list, which fits any width.

function escape(text,    out, i, c) {
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		out = out (c in special ? special[c] : c)
	}
	return out
}

# `code` and **strong** are bold, *emphasis* is italic, and a link is its text.
function inline(text,    out, span) {
	while (match(text, /\]\([^) ]*\)/)) {
		span = substr(text, 1, RSTART - 1)
		text = substr(text, RSTART + RLENGTH)
		match(span, /\[[^[]*$/)
		text = substr(span, 1, RSTART - 1) substr(span, RSTART + 1) text
	}
	while (match(text, /`[^`]+`|\*\*[^*`]+\*\*|\*[A-Za-z]([A-Za-z ]*[A-Za-z])?\*/)) {
		span = substr(text, RSTART, RLENGTH)
		out = out escape(substr(text, 1, RSTART - 1))
		text = substr(text, RSTART + RLENGTH)
		if (span ~ /^\*\*/)
			out = out "\\fB" escape(substr(span, 3, length(span) - 4)) "\\fR"
		else
			out = out (span ~ /^`/ ? "\\fB" : "\\fI") \
			      escape(substr(span, 2, length(span) - 2)) "\\fR"
	}
	return out escape(text)
}

# A line that starts with a dot would be a request.
function put(line) {
	print (line ~ /^\./ ? "\\&" : "") line
}

function end_block() {
	if (paragraph != "")
		put(inline(paragraph))
	if (block == "code")
		print ".EE\n.RE"
	block = paragraph = ""
}

function begin_block(kind, request) {
	end_block()
	if (!(after_heading && request == ".PP"))
		print request
	after_heading = kind == "heading"
	block = kind
}

function code(line) {
	if (block != "code") {
		begin_block("code", ".PP")
		print ".RS 4\n.EX"
		blanks = 0
	}
	for (; blanks; blanks--)
		print ""
	gsub(/\t/, "    ", line)
	put(escape(line))
}

function split_row(row, cells,    count, i) {
	gsub(/\\\|/, "\001", row)
	count = split(row, cells, /\|/) - 2
	for (i = 1; i <= count; i++) {
		cells[i] = cells[i + 1]
		gsub(/^ +| +$/, "", cells[i])
		gsub(/\001/, "|", cells[i])
	}
	return count
}

# Past the second column, a cell needs the column's title to be understood.
function table_row(row,    cells, count, i) {
	begin_block("table", ".TP")
	count = split_row(row, cells)
	put(cells[1] == "" ? "\\&" : inline(cells[1]))
	put(cells[2] == "" ? "\\&" : inline(cells[2]))
	for (i = 3; i <= count; i++) {
		if (cells[i] != "")
			print ".br\n" (titles[i] == "" ? "\\&" : "\\fI" inline(titles[i]) ":\\fR ") \
			      inline(cells[i])
	}
}

BEGIN {
	special["\\"] = "\\e"
	special["-"] = "\\-"
	special["'"] = "\\(aq"
	special["`"] = "\\(ga"
	special["\""] = "\\(dq"
	special["^"] = "\\(ha"
	special["~"] = "\\(ti"
}

/^```/ {
	end_block()
	fenced = !fenced
	next
}

fenced {
	code($0)
	next
}

/^ *$/ {
	if (block == "code")
		blanks++
	else
		end_block()
	next
}

/^    / && (block == "" || block == "code") {
	code(substr($0, 5))
	next
}

/^#+ / {
	level = length($1)
	sub(/^#+ /, "")
	gsub(/`/, "")
	begin_block("heading", level > 2 ? ".SS " escape($0) : \
		    ".SH " (level == 1 ? "DESCRIPTION" : escape(toupper($0))))
	block = ""
	next
}

/^\|/ {
	if (block != "table") {
		end_block()
		split_row($0, titles)
		block = "table"
	} else if ($0 !~ /^[-|: ]+$/) {
		table_row($0)
	}
	next
}

/^ *(-|[0-9]+\.) / && (block != "text" || $1 == "-" || $1 == "1.") {
	begin_block("item", ".IP " ($1 == "-" ? "\\(bu" : $1) " 3")
	sub(/^ *[^ ]+ /, "")
}

{
	if (block != "text" && block != "item")
		begin_block("text", ".PP")
	sub(/^ +/, "")
	paragraph = paragraph (paragraph == "" ? "" : " ") $0
}

END {
	end_block()
}
