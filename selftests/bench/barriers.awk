# SPDX-License-Identifier: GPL-2.0-only
# Usage: awk -f table.awk -f barriers.awk RUNS TOTALS
# Prints the barriers and atomic operations that each recorder adds to one call of a row.
# RUNS has the lines of suite.sh, and TOTALS one of profile_plugin.c for each of them.

NR == FNR {
	split($0, fields, "|")
	title[NR] = fields[2]
	who[NR] = fields[4]
	calls[NR] = fields[5]
	if (title[NR] != title[NR - 1])
		titles[++nr_titles] = title[NR]
	next
}

# An empty run has the fixed cost, which is taken off the run that follows it.
{
	for (kind = 1; kind <= 2; kind++) {
		if (calls[FNR])
			each[title[FNR], who[FNR], kind] = ($kind - fixed[kind]) / calls[FNR]
		fixed[kind] = $kind
	}
}

function added(row, recorder, kind,    text)
{
	text = sprintf("%.2f", each[row, recorder, kind] - each[row, "bare", kind])
	return text == "-0.00" ? "0.00" : text
}

END {
	heading("Added | perf's barriers | perfmirror's | perf's atomic operations | perfmirror's")
	for (i = 1; i <= nr_titles; i++)
		printf "| %s | %s | %s | %s | %s |\n", titles[i], added(titles[i], "perf", 1),
		       added(titles[i], "perfmirror", 1), added(titles[i], "perf", 2),
		       added(titles[i], "perfmirror", 2)
}
