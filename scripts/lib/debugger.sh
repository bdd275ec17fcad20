# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Ties a guest's addresses to the source: for an oops, and for scripts/vm --gdb.

# module_file NAME: the kernel spells a dash in a module's name as an underscore.
module_file()
{
	find "$root/usr/lib/modules/perfmirror" -maxdepth 1 -name "${1//_/[-_]}.ko" -print -quit
}

# binutil NAME ARGUMENT...: that for the guest's architecture.
binutil()
{
	"${sysroot:+${triplet[$arch]}-}$1" "${@:2}"
}

# source_lines MODULE SYMBOL OFFSET: with those of the callers that it is inlined into.
source_lines()
{
	local file start section line

	file=$(module_file "$1")
	[[ $file ]] || return 0
	read -r start section < <(binutil objdump -t "$file" |
		awk -v name="$2" '$NF == name && / F / { print $1, $(NF - 2) }') || return 0
	binutil addr2line -i -e "$file" -j "$section" "$(printf %x $((0x$start + $3)))" |
		sed -n 's/^\([^?].*:[1-9][0-9]*\).*/\1/p' | while read -r line; do
		# The build folder has links to the sources.
		echo "        at $(realpath -m "${line%:*}"):${line##*:}"
	done
}

# Copies a kernel's report, and adds the file and line to each address in one of our modules.
add_source_lines()
{
	local line offset frame='([A-Za-z0-9_.]+)\+(0x[0-9a-f]+)/0x[0-9a-f]+ \[([A-Za-z0-9_]+)'

	while IFS= read -r line; do
		printf '%s\n' "$line"
		[[ $line != *' ? '* && $line =~ $frame ]] || continue
		offset=${BASH_REMATCH[2]}
		# A return address is past its call, and can be in the next line.
		[[ $line == *@(RIP:|pc :|WARNING:)* ]] || offset=$((offset - 1))
		source_lines "${BASH_REMATCH[3]}" "${BASH_REMATCH[1]}" "$offset"
	done
}

# The guest tells where it has loaded the modules' sections.
gdb_commands()
{
	local module sections

	# Debian's vmlinux has no symbols.
	[[ ! -f $kernel/build/System.map ]] || echo "symbol-file \"$kernel/build/vmlinux\""
	echo 'set confirm off'
	sed -n 's/^sections //p' "$run/report" | while read -r module sections; do
		# If the linker gave any section an address, gdb lays all the code over .text.
		binutil objcopy --change-section-address '*=0' "$(module_file "$module")" \
			"$run/$module.symbols"
		echo "add-symbol-file \"$run/$module.symbols\" $sections"
	done
	echo 'set confirm on'
	echo "target remote $run/gdb.socket"
	# The guest has stopped now, and reads this after "continue".
	echo "shell echo >'$run/control.in'"
}

# Runs beside the guest.
invite_debugger()
{
	until grep -qx loaded "$run/report"; do
		sleep 0.1
	done
	gdb_commands >"$run/gdbinit"
	say "waiting for a debugger. Run this, set breakpoints, and type 'continue':"
	echo "    gdb${sysroot:+-multiarch} -q -x $run/gdbinit" >&2
}
