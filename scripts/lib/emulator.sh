# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Chooses QEMU, its machine and its accelerator. Uses the options of scripts/vm,
# and fills $qemu and $append.

# QEMU's own algorithm for pointer authentication is much faster than the architected one.
declare -A emulated_cpu=([x86_64]='qemu64,+rdrand,+smep,+smap'
			 [arm64]='max,pauth-impdef=on,sve=off,sme=off')
declare -A machine=([x86_64]=pc [arm64]='virt,gic-version=max')

# An openable /dev/kvm may still hang QEMU. With no root, a good boot soon panics.
try_kvm()
{
	timeout --foreground -s KILL 8 "${qemu[@]}" -accel kvm -cpu host -serial file:log \
		-append "console=${console[$arch]} panic=-1" </dev/null >/dev/null 2>&1 || true
	if grep -qs 'Kernel panic.*root' log; then
		touch works
	fi
}

kvm_works()
{
	[[ $arch == "$host_arch" && -w /dev/kvm ]] &&
		[[ -e $(cached "kvm-trial-$(host_key)" try_kvm)/works ]]
}

# A guest on a busy host can get the rate wrong tenfold, and all its time-outs with it.
measure_tsc()
{
	gcc -O2 -o tsc_khz "$top/scripts/lib/tsc_khz.c"
	./tsc_khz >khz
}

tune_emulated_x86()
{
	local tsc

	append="tsc=reliable no_timer_check $append"
	# The guest starts the other CPUs later: see start_cpus in scripts/guest/main. Its
	# kernel need not patch out the lock prefixes until then.
	append="maxcpus=1 noreplace-smp $append"
	if [[ $host_arch == x86_64 ]]; then
		tsc=$(cached "tsc-$(host_key)" measure_tsc)
		append="tsc_early_khz=$(<"$tsc/khz") $append"
	fi
}

choose_emulator()
{
	local program tcg=tcg

	if [[ $kernel_name == host ]]; then
		program=${qemu_program[$arch]}
		command -v "$program" >/dev/null ||
			die "--kernel host uses the host's QEMU, and $program is not installed"
		# One thread for all CPUs avoids the fault that scripts/fetch describes.
		[[ $("$program" --version) != *'emulator version '[0-9].* ]] || tcg+=,thread=single
	else
		program=$("$top/scripts/fetch" qemu "$arch")/bin/qemu || exit "$die_status"
	fi
	qemu=("$program" -nodefaults -no-user-config -display none -no-reboot
	      -machine "${machine[$arch]}" -m "$memory" -kernel "$kernel/vmlinuz")

	if [[ -z $icount ]] && kvm_works; then
		qemu+=(-accel kvm -cpu host)
		return
	fi
	qemu+=(-accel "$tcg" -cpu "${emulated_cpu[$arch]}")
	if [[ $icount ]]; then
		qemu+=(-icount 'shift=0,sleep=off' ${plugin:+-plugin "$plugin"})
		# With one CPU, x86 would patch out the lock prefixes that the plugin counts.
		append="norandmaps noreplace-smp $append"
	else
		# Neither timer checks nor mitigations mean anything under emulation.
		append="mitigations=off $append"
		[[ $arch != x86_64 ]] || tune_emulated_x86
	fi
}
