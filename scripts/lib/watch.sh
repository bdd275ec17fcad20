# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154,SC2034
# scripts/vm --watch: keeps a guest up, and runs the command again after each save.
# The guest's half is serve_saves() in scripts/guest/main.

project_sources=("$top"/{Kbuild,kmod,uapi,user,selftests})

# is_saved PATH...: whether a source file there is newer than the last build. An editor's
# swap files do not count, nor does a log that the user keeps beside the sources.
is_saved()
{
	[[ $(find -H "$@" \( -name '.?*' -o -samefile "$build" \) -prune -o -type f \
		\( -name '*.[chS]' -o -name '*.sh' -o -name Kbuild -o -name Makefile \) \
		-cnewer "$run/built" -print -quit 2>/dev/null) ]]
}

perf_is_saved()
{
	[[ $perf_tree ]] && is_saved "$perf_tree"/tools/{perf,lib,include,arch}
}

# A file of --in counts whatever its name.
has_changes()
{
	is_saved "${project_sources[@]}" "${prototypes[@]}" || perf_is_saved ||
		[[ ${#inputs[@]} != 0 &&
		   $(find -L "${inputs[@]}" -type f -cnewer "$run/built" -print -quit 2>/dev/null) ]]
}

guest_is_up()
{
	kill -0 "$qemu_pid" 2>/dev/null
}

# start_watched_guest [KERNEL ARGUMENT]
start_watched_guest()
{
	start_guest "$@"
	exec 5<"$run/stdout" 6<"$run/stderr"
}

# Not in the background, or our word on a run could come before the end of its output.
show_new_output()
{
	cat <&5
	cat <&6 >&2
}

# Fails if the guest has crashed, hung or warned, and shows why.
wait_for_report()
{
	local deadline=$((SECONDS + timeout)) status=0

	until grep -q '^status ' "$run/report" || ! guest_is_up; do
		((SECONDS < deadline)) || { status=124; break; }
		show_new_output
		sleep 0.1
	done
	show_new_output
	guest_is_up || wait "$qemu_pid" || status=$?
	command_status=$(judge_guest "$run/console.log" "$run/report" "$status")
}

# The new guest runs nothing until the next save, which could only end the same way.
boot_again()
{
	local command_status

	say "booting again"
	kill "$qemu_pid" 2>/dev/null || true
	wait
	make_disks
	start_watched_guest perfmirror_idle=1
	wait_for_report || exit "$die_status"
}

# Fails if something does not build. What it has not built stays due for the next save.
rebuild()
{
	local options=()

	! is_saved "${project_sources[@]}" || project_is_due=1
	! perf_is_saved || perf_is_due=1
	touch "$run/built"
	[[ $project_is_due ]] || options=(--prototypes-only)
	(build_project "${options[@]}" >&2) && { [[ -z $perf_is_due ]] || (build_perf); }
}

# The files travel on the disk of --out, which cannot go with --watch.
send_changes()
{
	# File times are coarse, and a copy must not get that of the mark.
	touch -d '0.1 seconds ago' "$run/sent"
	fill_root "$project_is_due"
	project_is_due='' perf_is_due=''
	(cd "$root" && find . ! -type d -newer "$run/sent" -print0 | tar -c --null -T -) >"$run/new.tar"
	dd if="$run/new.tar" of="$run/out.img" bs=1M conv=notrunc status=none
	: >"$run/report"
	wc -c <"$run/new.tar" 1<>"$run/control.in"
}

watch_and_rerun()
{
	local project_is_due='' perf_is_due=''

	start_watched_guest
	while :; do
		if wait_for_report; then
			say "the command ended with status $command_status"
		else
			boot_again
		fi
		until
			say "waiting for a save; Ctrl-C ends the guest"
			until has_changes; do
				sleep 0.1
			done
			rebuild
		do :; done
		send_changes
	done
}
