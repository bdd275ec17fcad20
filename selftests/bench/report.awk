# SPDX-License-Identifier: GPL-2.0-only
# Usage: awk -f table.awk -f report.awk RUNS
# Turns the lines of one part of suite.sh into Markdown tables. A line is
# PART|TITLE|GOAL|WHO|COUNT|what bench_measure printed.

BEGIN { FS = "|" }

{
	part = $1
	if (!($2 in goal))
		titles[++nr_titles] = $2
	goal[$2] = $3
	split($6, figures, " ")
	# Several CPUs share one count, of which idle time cannot be taken off.
	cost = figures[part == "cpus" ? 6 : part == "clock" ? 1 : 2]
	if (!(($2, $4, $5 > 0) in least) || cost < least[$2, $4, $5 > 0])
		least[$2, $4, $5 > 0] = cost
	count[$2, $4] = $5
	if ($5 == 0) {
		fixed = cost
		next
	}
	costs[$2, $4, ++runs[$2, $4]] = (cost - fixed) / $5
	fixed = 0
	load_time[$2, $4] = figures[6]
	last_title[$4] = $2
	lost[$2, $4] = figures[4]
	peak[$2, $4] = figures[5]
}

function median(title, who,    n, i, j, sorted, value)
{
	n = runs[title, who]
	for (i = 1; i <= n; i++) {
		value = costs[title, who, i]
		for (j = i; j > 1 && sorted[j - 1] > value; j--)
			sorted[j] = sorted[j - 1]
		sorted[j] = value
	}
	return sorted[int((n + 1) / 2)]
}

# The host only ever adds time, so by the clock the fastest run is the truest.
function cost_of(title, who)
{
	if (part != "clock")
		return median(title, who)
	return (least[title, who, 1] - least[title, who, 0]) / count[title, who]
}

function added(title, who)
{
	return cost_of(title, who) - cost_of(title, "bare")
}

function share(title, who)
{
	if (!runs[title, who] || added(title, "perf") <= 0)
		return "-"
	return sprintf("%.2f", added(title, who) / added(title, "perf"))
}

# How far perfmirror's share has moved from one round to another.
function spread(title,    i, bare, value, low, high)
{
	if (part == "clock" || runs[title, "bare"] < 2)
		return ""
	for (i = 1; i <= runs[title, "bare"]; i++) {
		bare = costs[title, "bare", i]
		value = (costs[title, "perfmirror", i] - bare) / (costs[title, "perf", i] - bare)
		low = i == 1 || value < low ? value : low
		high = i == 1 || value > high ? value : high
	}
	return sprintf("%.2f", high - low)
}

function print_costs(unit,    i, title, verdict)
{
	heading(unit " | Bare | perf adds | eBPF adds | perfmirror adds | eBPF's share | Share | Spread | Goal")
	for (i = 1; i <= nr_titles; i++) {
		title = titles[i]
		if (!runs[title, "bare"])
			continue
		verdict = part == "clock" ? "" : goal[title]
		if (verdict != "" && added(title, "perfmirror") > verdict * added(title, "perf"))
			verdict = verdict ", missed"
		printf "| %s | %s | %s | %s | %s | %s | %s | %s | %s |\n", title,
		       commas(cost_of(title, "bare")), commas(added(title, "perf")),
		       runs[title, "ebpf"] ? commas(added(title, "ebpf")) : "-",
		       commas(added(title, "perfmirror")), share(title, "ebpf"),
		       share(title, "perfmirror"), spread(title), verdict
	}
}

function print_idle(unit,    i, title)
{
	heading(unit " | Without the module | With it")
	for (i = 1; i <= nr_titles; i++) {
		title = titles[i]
		if (runs[title, "loaded"])
			printf "| %s | %s | %s |\n", title, commas(cost_of(title, "unloaded")),
			       commas(cost_of(title, "loaded"))
	}
}

function print_memory(    i, title)
{
	heading("Peak resident KiB | perf, with its ring | perfmirror")
	for (i = 1; i <= nr_titles; i++) {
		title = titles[i]
		printf "| %s | %s | %s |\n", title, commas(peak[title, "perf"]),
		       commas(peak[title, "perfmirror"])
	}
}

# A storm's runs are titled with the size of the ring, and end with the first that is enough.
function print_storm(who, name,    enough)
{
	if (!(who in last_title))
		return
	enough = last_title[who]
	printf "| %s | %s | %s | %s |\n", name, commas(enough),
	       (enough / 2, who) in lost ? commas(lost[enough / 2, who]) : "-",
	       commas(count[enough, who] * 1e6 / load_time[enough, who])
}

END {
	unit = part == "clock" ? "Nanoseconds" : "Instructions"
	if (part == "storm") {
		heading("Storm on 2 CPUs | Smallest ring without loss, KiB for each CPU | Lost with half of that | Records a millisecond")
		print_storm("perf", "perf")
		print_storm("ebpf", "eBPF")
		print_storm("perfmirror", "perfmirror")
		exit
	}
	print_costs(unit)
	if (part == "instructions" || part == "clock")
		print_idle(unit)
	if (part == "records")
		print_memory()
}
