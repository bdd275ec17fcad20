#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The example prototypes, and each kind of field, as the tool and stock perf show them.
# shellcheck disable=SC2016 # the recorded shells and jq expand these

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

load()
{
	insmod "$PERFMIRROR_MODULES/perfmirror_$1.ko" ${2:+"$2"}
}

# found LABEL: what the jq program below has put under LABEL.
found()
{
	sed -n "s/^\[\"$1\",\(.*\)\]\$/\1/p" findings
}

load exec && load signal && load test_proto
check_eq "the modules load" 0 $?

listed=$(perfmirror list)
check_match "list shows exec" '^  exec path:string argv:strings argv_cut:unsigned ns_pid:unsigned$' \
	"$listed"
check_match "list shows signal" '^  signal signal:unsigned target:unsigned target_comm:' "$listed"

traced=$(perfmirror trace --proto exec,signal -- dash -c 'kill -WINCH $$' 2>&1)
check_match "trace shows exec" \
	'_exec path="/usr/bin/dash" argv=\["dash", "-c", "kill -WINCH \$\$"\] argv_cut=0 ns_pid=[0-9]+$' \
	"$traced"
check_match "trace shows signal" '_signal signal=28 target=[0-9]+ target_comm="dash" result="ignored"$' \
	"$traced"
check_match "an unknown type is named in the error" "^[1-9][0-9]* .*'nope'" \
	"$(error=$(perfmirror trace --proto exec,nope -- true 2>&1); echo "$? $error")"

ln -s /usr/bin/true link
cat >workload <<'END'
echo $$ >pid
./link '' 'a b' "$(printf 'e\033[0m')"
./link 'a", "b' '\"'
./link "$(printf %04088d 0)"
./link "$(printf %04089d 0)"
unshare --pid --fork true contained
trap : USR1
kill -USR1 $$
echo 3 >/sys/kernel/debug/perfmirror_test_proto/nmi
rmmod perfmirror_test_proto
insmod "$PERFMIRROR_MODULES/perfmirror_test_proto.ko" revised=1
echo 4 >/sys/kernel/debug/perfmirror_test_proto/irq
END
check "record takes three types" perfmirror record -o all.data --proto exec,signal,kinds -- \
	dash -e workload

mkdir parts
perfmirror record -q -B -o parts/a --switch-output --proto signal -- taskset 1 dash -c '
	kill -WINCH $$; kill -USR2 $PPID; until [ -e parts/a.* ]; do sleep 0.1; done; kill -URG $$'
check_match "a file after a switch still has the names of the fields" '_signal signal=23 ' \
	"$(perfmirror dump -i "$(printf '%s\n' parts/a.* | tail -n 1)")"

# From here on, the file alone must do.
check "the modules unload" rmmod perfmirror_exec perfmirror_signal perfmirror_test_proto
check_eq "list no longer has them" '  none' "$(perfmirror list | tail -n 1)"
dumped=$(perfmirror dump -i all.data)
# jq is slow to start, so it runs once. A field can have 64 bits, so integers come as strings.
perfmirror dump --json -i all.data | jq -c '.type as $type | .pid as $pid | .fields |
	if $type == "exec" then
		["exec", .path],
		(select(.argv[1] == "") | ["odd", .path, .argv, .argv_cut]),
		(select(.argv[1] | length > 4000) | ["long", (.argv[1] | length), .argv_cut]),
		(select(.argv == ["true", "contained"]) | ["contained", .ns_pid, $pid > 1]),
		(select(.argv[0] == "dash") | ["shell", .ns_pid])
	elif $type == "signal" then
		select(.signal == "10") | ["signal", .target, .target_comm, .result]
	else
		select($type == "kinds") | ["kinds", .]
	end' >findings

check_eq "exec resolves the path, and keeps odd arguments" \
	'"/usr/bin/true",["./link","","a b","e\u001b[0m"],"0"' "$(found odd)"
check_eq "argv is flagged just when it is cut" '4088,"0"
4089,"1"' "$(found long)"
check_eq "ns_pid is that of the task's own namespace" '"1",true' "$(found contained)"
check_eq "outside a container it is the pid" "\"$(cat pid)\"" "$(found shell)"
check_eq "signal names its target" "\"$(cat pid)\",\"dash\",\"queued\"" "$(found signal)"
check_eq "JSON has each kind of field, and then the revised type" \
	'{"count":"3","negated":"-3","address":"0xffff0000abcd0000","context":"nmi","blob":"000102","words":["a","","b c"]}
{"where":"irq","number":"4"}' "$(found kinds)"

check_match "dump shows exec, with control characters as text" \
	'_exec path="/usr/bin/true" argv=\["./link", "", "a b", "e\\x1b\[0m"\]' "$dumped"
check_eq "a quote cannot end a string early" 'argv=["./link", "a\", \"b", "\\\""]' \
	"$(printf '%s\n' "$dumped" | grep -o 'argv=."./link", "a.*]')"
check_match "dump shows signal" '_signal signal=10 .* result="queued"$' "$dumped"
check_match "dump shows each kind of field" \
	'_kinds count=3 negated=-3 address=0xffff0000abcd0000 context="nmi" blob=000102 words=\["a", "", "b c"\]$' \
	"$dumped"
check_match "dump shows the revised type" '_kinds where="irq" number=4$' "$dumped"

execs=$(found exec | wc -l)
for perf in perf perf-latest; do
	$perf script -i all.data --show-task-events >events 2>errors
	check_eq "$perf reads the file in silence, and finds as many execs" "0 $execs" \
		"$? $(grep -c 'COMM exec' events)$(cat errors)"
done
tap_done
