#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Usage: perf_abi.sh PERF_EVENT_H
# Lists what that uapi header has of the pieces that a prototype can claim, as calls of macros.

set -e
awk '
	/^struct perf_event_attr \{/ { in_attr = 1 }
	/^\}/ { in_attr = 0 }
	/^[ \t]*\/?\*/ { next }
	{ sub(/\/\*.*/, ""); gsub(/[:,;=]/, " & ") }

	$1 ~ /^PERF_(SAMPLE|FORMAT)_/ && $1 !~ /_MAX$/ && $2 == "=" && in_bits {
		split($1, words, "_")
		print "KERNEL_BIT(" words[2] ", " substr($1, length(words[2]) + 7) ")"
	}
	/^enum / { in_bits = $2 ~ /^perf_event_(sample|read)_format$/ }
	$1 == "#define" && $2 ~ /^PERF_EVENT_IOC_/ { print "KERNEL_IOCTL(" substr($2, 16) ")" }

	in_attr && $(NF > 3 ? NF - 2 : 1) == ":" && !flags_ended {
		name = $(NF - 3)
		if (name !~ /^__reserved/)
			print "KERNEL_FLAGS(" name ", " bit + 0 ", " $(NF - 1) ")"
		bit += $(NF - 1)
		flags_ended = $NF == ";"
	}
	in_attr && NF == 3 && $3 == ";" && $2 !~ /^__reserved/ {
		print "KERNEL_FIELD(" $2 ", sizeof_field(struct perf_event_attr, " $2 "))"
	}
' "$1"
