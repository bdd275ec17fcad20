# SPDX-License-Identifier: GPL-2.0-only
# Parts of a Markdown table, for report.awk and profile.awk.

function commas(number,    text)
{
	text = sprintf("%.0f", number)
	sub(/^-0$/, "0", text)
	while (match(text, /[0-9][0-9][0-9][0-9](,|$)/))
		text = substr(text, 1, RSTART) "," substr(text, RSTART + 1)
	return text
}

function heading(columns,    rule)
{
	rule = columns
	gsub(/[^|]+/, "--:", rule)
	sub(/--:/, "---", rule)
	printf "\n| %s |\n|%s|\n", columns, rule
}
