#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# scripts/run-tests fails on each way in which a test can go wrong. It runs in a
# copy of the scripts, on planted tests, with a stand-in for the guest.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

unset PERFMIRROR_PERF_DATA STRESS_SECONDS
export PERFMIRROR_BUILD="$PWD/build"
mkdir -p selftests/host selftests/device build/san/selftests/host
cp -R "$PERFMIRROR_SOURCE/scripts" .
echo timeout=60 >selftests/settings
echo 'host allowed_test a?case it is planted' >selftests/expected-skips
echo 'host-tests:' >Makefile

# plant NAME SCRIPT
plant()
{
	printf '#!/bin/sh\n%s\n' "$2" >"selftests/host/$1.sh"
	install "selftests/host/$1.sh" "build/san/selftests/host/$1"
}

# outcome TEST PLACE: the status, the failures and the count, on one line.
outcome()
{
	scripts/run-tests --tests "$1" "$2" >log 2>&1
	echo "$? $(grep -E '^failed: |passed, ' log | paste -sd '|')"
}

# accepts NAME COUNT SCRIPT
accepts()
{
	plant "$1" "$3"
	check_eq "accepts $1" "0 $2" "$(outcome "$1" host)"
}

# rejects NAME MESSAGE SCRIPT
rejects()
{
	plant "$1" "$3"
	check_match "rejects $1" "^1 failed: host $1: $2\|[0-9] passed, 1 failed\$" \
		"$(outcome "$1" host)"
}

one='echo 1..2; echo ok 1 fine'
accepts good_test '2 passed, 0 failed' "$one; printf 'ok 2 no newline'"
accepts allowed_test '1 passed, 0 failed, 1 skipped' "$one; echo 'ok 2 a case # SKIP why'"
accepts no_data_test '1 passed, 0 failed, 1 skipped' \
	"$one; echo 'ok 2 files # SKIP PERFMIRROR_PERF_DATA is unset'"
check_match "rejects that skip when there is data" '^1 .*unexpected skip' \
	"$(export PERFMIRROR_PERF_DATA="$PWD"; outcome no_data_test host)"
rejects not_ok_test 'broken' "$one; echo not ok 2 broken"
rejects skip_test 'unexpected skip: a case # SKIP why' "$one; echo 'ok 2 a case # SKIP why'"
rejects status_test 'exit status 3' "$one; echo ok 2; exit 3"
rejects short_test 'planned 2 cases, ran 1' "$one"
rejects planless_test 'no plan' 'echo ok 1'
rejects empty_test 'no cases' 'echo "1..0 # SKIP everything"'
rejects hang_test 'timed out' "# test-timeout: 1
$one; echo ok 2; sleep 30"
rejects tap_sh_test 'b' ". '$PERFMIRROR_TESTLIB/tap.sh'; check a true; check b false; tap_done"
check_eq "rejects an unknown name" '1 ' "$(outcome absent_test host)"
check_match "rejects a run of nothing" '^1 .*nothing ran' "$(outcome good_test 6.1)"

# in_set SET: how many of the planted tests that set runs.
in_set()
{
	scripts/run-tests --tests 'good_test lengthy_test' --set "$1" host 2>&1 | tail -n 1
}

plant lengthy_test "# test-runs: slow
echo 1..1; echo ok 1"
check_eq "a set leaves tests out by their own comments" \
	'2 passed, 0 failed; 1 passed, 0 failed; 3 passed, 0 failed' \
	"$(in_set quick); $(in_set slow); $(in_set '')"

plant wordy_test "echo 1..2; echo '# early'; echo ok 1; seq 9; echo not ok 2 broken"
cat >>Makefile <<'END'
wordy:; @scripts/run-tests --tests wordy_test host host
good:; @scripts/run-tests --tests good_test host
unbuilt:; @seq 11 19; false
END
env -u MAKEFLAGS -u MAKELEVEL scripts/run-steps wordy unbuilt good >log 2>&1
check_eq "run-steps ends with the failures of each step, and a few lines of each" "1
== failures of make wordy
failed: host wordy_test: broken
$(seq -f '  | %g' 6)
== failures of make unbuilt
$(seq -f '  | %g' 15 19)
3 passed, 2 failed" "$?
$(sed '1,/^== make good took/d; /^  | make: /d' log)"

# guest SCRIPT: the outcome when scripts/vm does that.
guest()
{
	printf '#!/bin/sh\necho "$*" >vm-arguments\n%s\n' "$1" >scripts/vm
	outcome guest_test 6.1
}

echo '/* test-guest: --cpus 4 */' >selftests/device/guest_test.c
begin='echo @@ begin guest_test; echo 1..1; echo ok 1'
check_eq "accepts a good guest" '0 1 passed, 0 failed' "$(guest "$begin; echo @@ end 0 0")"
check_match "passes on a test's options" ' --cpus 4 -- ' "$(cat vm-arguments)"
check_match "rejects a failed guest whose tests passed" '^1 failed: 6.1[-a-z0-9]*: a warning' \
	"$(guest "$begin; echo @@ end 0 0; echo a warning; exit 125")"
check_match "rejects a test that never ends" '^1 .*never ended' "$(guest "$begin")"
check_match "rejects a silent guest" '^1 .*did not run' "$(guest true)"
stale='echo vm: the emulator ran stale code; exit 125'
check_eq "boots again after a fault of the emulator" '0 1 passed, 0 failed' \
	"$(guest "$begin; mkdir first 2>/dev/null && { $stale; }; echo @@ end 0 0")"
check_match "but only once" '^1 .*stale code' "$(guest "$begin; $stale")"
check_match "and not after another crash" '^1 .*crashed' \
	"$(guest "$begin; mkdir second 2>/dev/null && { echo crashed; exit 125; }; echo @@ end 0 0")"

# skips CONDITION: the outcome of a skip that is expected on such kernels.
skips()
{
	echo "$1 guest_test b it is planted" >selftests/expected-skips
	guest "echo @@ begin guest_test; echo 1..2; echo ok 1; echo 'ok 2 b # SKIP'; echo @@ end 0 0"
}

for condition in '6.1*' no:KASAN with:PERF_EVENTS from:6.1; do
	check_match "accepts a skip on 6.1 for $condition" '^0 .*1 skipped' "$(skips "$condition")"
done
for condition in 6.12 no:PERF_EVENTS with:KASAN from:6.2; do
	check_match "rejects a skip on 6.1 for $condition" '^1 .*unexpected skip' \
		"$(skips "$condition")"
done

echo tick_seconds=1 >>scripts/lib/common.sh
accepts silent_test '1 passed, 0 failed' "echo 1..1
until grep -q 'still running silent_test on host, 2 s' '$PWD/log'; do sleep 0.1; done
echo ok 1 it shows progress"
tap_done
