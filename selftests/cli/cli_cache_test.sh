#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# What goes to the build-id cache, where that is, and that the recording never waits for it.
# shellcheck disable=SC2016 # the recorded shells expand these
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

export HOME="$PWD"
first=$(command -v spinner)
id=$(perf buildid-list -i "$first")
entry=.build-id/$(echo "$id" | sed 's,^..,&/,')

record()
{
	perfmirror record -e cpu-clock:u -F 500 -o a.data "$@" 2>err
}

debug=/usr/lib/debug/$entry.debug
mkdir -p "${debug%/*}"
cp "$first" prog
edit_elf strip prog
record -- ./prog spin 100
check_eq "a stripped program has no names" unknown "$(symbols a.data)"
cp "$first" "$debug"
record -- ./prog spin 100
rm prog "$debug"
check_eq "its debug file joins it in the cache" "count_down count_down" \
	"$(symbols a.data) $(symbols a.data perf-latest)"

rm -r .debug
printf '[buildid]\n\tdir = "%s/other place"\n' "$PWD" >.perfconfig
cp "$first" prog
record -- ./prog spin 100
rm prog
check_eq "the cache is where ~/.perfconfig says" count_down "$(symbols a.data; ls -d .debug 2>/dev/null)"
echo '[buildid] dir = /dev/null' >.perfconfig
record -- spinner
check_eq "and /dev/null turns it off" 0 "$?$(grep warning err; ls -d .debug 2>/dev/null)"
echo '[record] build-id = no-cache' >.perfconfig
record -- spinner
check_eq "record.build-id can stand for -N" 1 \
	"$(perf buildid-list -i a.data | grep -c spinner; ls -d .debug 2>/dev/null)"
record --buildid-cache -- spinner
check "which an option takes back" test -e ".debug/$entry/elf"
echo '[record] build-id = skip' >.perfconfig
record -- spinner
check_match "or for -B" 'missing features:.* BUILD_ID' "$(perf report --header-only -i a.data)"
rm .perfconfig

cp "$first" prog
edit_elf second-id prog
record -- sh -c './prog spin 100; ./prog spin 100'
perf --buildid-dir "$PWD/theirs" buildid-cache -a prog
check_same "a file with two ids gets the one that perf takes" "$(ls "theirs$PWD/prog")" \
	"$(perf buildid-list -i a.data | awk '/prog$/ { print $1 }')"
rm prog
check_eq "and has names by it" "count_down count_down" \
	"$(symbols a.data) $(symbols a.data perf-latest)"
rm -r .debug

# The cache's disk takes no write until the command has seen its own mappings in the file.
mkdir /mnt/ext4/home
fsfreeze --freeze /mnt/ext4
cp "$first" prog
HOME=/mnt/ext4/home record -- sh -c './prog; timeout 30 sh -c "until perfmirror dump -i a.data 2>&1 |
	grep -q MMAP2.*/perfmirror; do sleep 0.1; done" && : >read_on; fsfreeze --unfreeze /mnt/ext4'
check "a cache that hangs does not hold up the recording" test -e read_on
check "and gets the file afterwards" cmp "$first" "/mnt/ext4/home/.debug/$entry/elf"
rm -r /mnt/ext4/home

# The copies are made in order, so prog has failed once the marker is there.
mkdir small
cp "$(command -v spinner_rebuilt)" marker
truncate -s 24M prog
for option in '' --overwrite=60s; do
	mount -t tmpfs -o size=16m none small
	# shellcheck disable=SC2086 # no option or one
	HOME=$PWD/small record $option -- sh -c './prog; ./marker
		until [ -e "$HOME/.debug$PWD/marker"/*/elf ]; do sleep 0.1; done
		mount -o remount,size=64m small; ./prog; ./prog'
	check_match "a full cache is a warning $option" '^0 .*No space left' "$? $(grep cache err)"
	check "and the copy is not tried again $option" test ! -e "small/.debug/$entry"
	umount small
done

truncate -s 1025M prog
mount -t tmpfs none small
HOME=$PWD/small record -- ./prog spin 100
check_match "a file above the limit is a warning" '^0 .*cannot fill the build-id cache' \
	"$? $(grep cache err)"
check_eq "and has names while it is at its path" count_down "$(HOME=$PWD/small symbols a.data)"
umount small
record -- ./prog
check_eq "on the cache's own disk it is linked" 2 "$(stat -c %h prog)"
rm -r prog .debug
tap_done
