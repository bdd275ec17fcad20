# SPDX-License-Identifier: GPL-2.0-only
# Checks the includes of the files under root, for scripts/check-layers.

# A folder within another belongs to that one, unless it has a level of its own.
function folder_of(path)
{
	if (!index(path, "/"))
		return "."
	do
		sub(/\/[^\/]*$/, "", path)
	while (index(path, "/") && !(path in depth))
	return path
}

function is_file(path,    line, found)
{
	found = (getline line <path) >= 0
	close(path)
	return found
}

function complain(message)
{
	print FILENAME ":" FNR ": " message
	failed = 1
}

BEGIN {
	for (level = split(levels, lists, ","); level; level--)
		for (i = split(lists[level], names, " "); i; i--)
			depth[names[i]] = level
}

FNR == 1 {
	from = folder_of(substr(FILENAME, length(root) + 1))
	if (!(from in depth))
		complain("scripts/check-layers gives this folder no level")
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ && (from in depth) {
	split($0, parts, /["<>]/)
	header = parts[2]
	# The root is on the include path, so <> finds our headers too.
	exists = is_file(root header)
	to = folder_of(header)
	if (exists || (library && is_file(library header)) ? header ~ /(^|\/)\.\.?\// : index($0, "\"" header))
		complain(header " must be named by its path from " root)
	else if (exists && to != from && !(to in depth && depth[to] > depth[from]))
		complain(header " is not in a folder below " from "/")
}

END {
	exit failed
}
