# SPDX-License-Identifier: GPL-2.0-only
# Usage: awk -f table.awk -f profile.awk RUNS LINES
# Prints what each recorder adds to one call of a row, by function: the mean of all
# rounds. RUNS has the lines of suite.sh. LINES has the guest's /proc/kallsyms and the
# lines of profile_plugin.c, sorted by address, with a symbol before the counts at its own.

BEGIN {
	nr_shown = 40
	nr_columns = split("bare perf ebpf perfmirror", columns)
	symbol = "(user space)"
}

# An empty run has the fixed cost, which is taken off the run that follows it.
NR == FNR {
	split($0, fields, "|")
	who[NR] = fields[4]
	if (!fields[5])
		next
	weight[NR] = 1 / fields[5]
	if (NR > 1 && !weight[NR - 1])
		weight[NR - 1] = -weight[NR]
	rounds[who[NR]]++
	next
}

$2 ~ /^[tTwW]$/ {
	charge_pending($4 != module)
	symbol = $3
	module = $4
	page = page_of($1)
}

$2 ~ /^[0-9]+$/ { pending[++nr_pending] = $0 }

function page_of(address)
{
	return substr(address, 1, length(address) - 3)
}

# Trampolines and BPF programs have no symbol at boot. They lie behind a module's last one.
function charge_pending(is_last,    i, fields, name, part, cost)
{
	for (i = 1; i <= nr_pending; i++) {
		split(pending[i], fields)
		name = symbol (module == "" ? "" : " " module)
		if (is_last && page != "" && page_of(fields[1]) != page)
			name = "(trampolines and BPF programs)"
		part = page == "" ? "User space" : name ~ / \[perfmirror\]$/ ? "The module" : "The kernel"
		cost = fields[3] * weight[fields[2]] / rounds[who[fields[2]]]
		names[name]
		costs[name, who[fields[2]]] += cost
		costs[part, who[fields[2]]] += cost
		costs["All", who[fields[2]]] += cost
	}
	nr_pending = 0
}

function added(name, recorder)
{
	return costs[name, recorder] - costs[name, "bare"]
}

function print_row(name,    i, line)
{
	line = "| " name " | " commas(costs[name, "bare"]) " |"
	for (i = 2; i <= nr_columns; i++)
		line = line " " (rounds[columns[i]] ? commas(added(name, columns[i])) : "-") " |"
	print line
}

# The one of @names whose cost perfmirror changes most, up or down.
function take_largest(    name, largest)
{
	for (name in names) {
		if (largest == "" || added(name, "perfmirror") ^ 2 > added(largest, "perfmirror") ^ 2)
			largest = name
	}
	delete names[largest]
	return largest
}

END {
	charge_pending(1)
	heading("Instructions | Bare | perf adds | eBPF adds | perfmirror adds")
	print_row("All")
	print_row("User space")
	print_row("The module")
	print_row("The kernel")
	heading("By function | Bare | perf adds | eBPF adds | perfmirror adds")
	while (nr_shown-- && (name = take_largest()) != "")
		print_row(name)
}
