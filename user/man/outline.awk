# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# Gives Markdown the outline of a man page, for lowdown. A table becomes a
# definition list, since lowdown's tables are too wide for a terminal.

/^```/ {
	fenced = !fenced
}

!fenced && /^#+ / {
	gsub(/`/, "")
	$0 = /^# / ? "# DESCRIPTION" : /^## / ? toupper(substr($0, 2)) : substr($0, 2)
}

fenced || !/^\|/ {
	rows = 0
	print
	next
}

{
	gsub(/\\\|/, "\001")
	count = split($0, cells, / *\| */) - 1
	for (i = 2; i <= count; i++)
		gsub(/\001/, "|", cells[i])
}

!rows++ {
	for (i = 2; i <= count; i++)
		titles[i] = cells[i] == "" ? "" : "*" cells[i] ":* "
	next
}

# Past the second column, a cell needs the column's title to be understood.
!/^[-|: ]+$/ {
	for (i = 2; i <= 3; i++)
		cells[i] = cells[i] == "" ? "&nbsp;" : cells[i]
	printf "%s\n: %s", cells[2], cells[3]
	for (i = 4; i <= count; i++) {
		if (cells[i] != "")
			printf "  \n%s%s", titles[i], cells[i]
	}
	print "\n"
}
