#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror maps and perfmirror shared on real recordings.
# test-runs: twice

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# A line for each page of a maps file, with the name if it is a file's.
pages()
{
	awk 'function hex(text,  i, value) {
		for (i = 1; i <= length(text); i++)
			value = value * 16 + index("0123456789abcdef", substr(text, i, 1)) - 1
		return value / 4096
	}
	$6 != "[vsyscall]" {
		split($1, range, "-")
		first = hex(range[1]); count = hex(range[2]) - first; offset = hex($3)
		for (i = 0; i < count; i++)
			printf "%.0f %s %.0f %s %s %s\n", first + i, $2, $5 ? offset + i : 0, $4, $5, $5 ? $6 : ""
	}' "$1"
}

# same_pages NAME PROC OURS
same_pages()
{
	pages "$2" >proc.pages
	pages "$3" >our.pages
	check "$1" sh -c '[ -s proc.pages ] && diff proc.pages our.pages'
}

# last_pid FILE
last_pid()
{
	perfmirror dump -i "$1" --json | sed -n 's/.*"type":"COMM".*"pid":\([0-9]*\).*/\1/p' | tail -n 1
}

cat >sharers <<'END'
set -e
cd "$1"
echo >linked && ln linked link
maps_loader --map linked && maps_loader --map link

mkdir folder mount && echo >folder/bound && mount --bind folder mount
maps_loader --map folder/bound && maps_loader --map mount/bound
umount mount

cp /usr/bin/true replaced && ./replaced && ./replaced
cp /usr/bin/true new && mv new replaced && ./replaced && ./replaced

# The file is freed, and ext4 gives its number to the next one, also in another second.
for pause in 1 0; do
	echo >reused
	maps_loader --map reused && maps_loader --map reused
	rm reused
	sleep $pause
done
END
folder=$(mktemp -d /mnt/ext4/shared.XXXXXX)
check "the sharers run" perfmirror record -o shared.data -- sh sharers "$folder"
perfmirror shared -i shared.data --json | sed "s|$folder/||g" >shared.json
# files NAME FILTER: applies FILTER to the array of the ranges of that name.
files()
{
	jq -cs --arg name "$1" "map(select(.filenames | index([\$name]))) | $2" shared.json
}
summary='map([.filenames, (.pids | length)])'
check_eq "hard links are one file" '[[["link","linked"],2]]' "$(files link "$summary")"
check_eq "a bind mount is one file" '[[["folder/bound","mount/bound"],2]]' \
	"$(files mount/bound "$summary")"
counts='[(map(.ino), map(.ino_generation), map(.pids) | unique | length), map(.pids | length)]'
check_eq "a replaced binary is two" '[2,2,2,[2,2]]' "$(files replaced "$counts")"
check_eq "a reused inode number is two" '[1,2,2,[2,2]]' "$(files reused "$counts")"
rm -r "$folder"

if [ "$(perfmirror list --json | jq .features.exact_maps)" = false ]; then
	skip "exact recordings" "the module has no exact maps on this kernel"
	tap_done
fi

# These come with perf and jq.
libraries='libm.so.6 libz.so.1 libelf.so.1 libjq.so.1'
# shellcheck disable=SC2086
perfmirror record --exact-maps -o exact.data -- maps_loader $libraries >proc 2>err
pid=$(last_pid exact.data)
perfmirror maps -i exact.data --pid "$pid" >ours 2>err
check_eq "an exact recording gives no warning" "0 " "$? $(cat err)"
same_pages "a program that loads and unloads libraries ends as /proc says" proc ours
check_same "a line is the same as in /proc" "$(grep 'r-xp.*libm\.so' proc)" "$(grep 'r-xp.*libm\.so' ours)"
check_eq "an unloaded library is gone" "" "$(grep libjq ours)"

perfmirror dump -i exact.data | grep 'MMAP2.*r-xp.*libjq' | head -n 1 >loaded
offset=$(printf 0x%x "$(sed 's/.*) @ \([0-9a-fx]*\) .*/\1/' loaded)")
check_match "and is found at its time" "is at offset $offset of .*libjq" \
	"$(perfmirror maps -i exact.data --pid "$pid" --at "$(awk '{ print $4 }' loaded)" \
		--addr "$(sed 's/.*\[\(0x[0-9a-f]*\)(.*/\1/' loaded)" 2>&1)"

perfmirror record --exact-maps --append -o exact.data -- maps_loader >proc 2>err
perfmirror maps -i exact.data --pid "$pid" >again 2>err
check_same "an appended run leaves the first as it was" "$(cat ours)" "$(cat again err)"
perfmirror maps -i exact.data --pid "$(last_pid exact.data)" >ours 2>&1
same_pages "an appended run is exact too" proc ours

perfmirror record --exact-maps -o moved.data -- maps_loader --move >address 2>err
for perf in perf perf-latest; do
	$perf script -i moved.data --show-mmap-events >out 2>err
	check_eq "$perf reads an exact recording silently" "0 " "$? $(cat err)"
	check_match "$perf names moved code" "\[$(cat address)\($(printf %#x "$(page_size)")\) .*r-xp .*/maps_loader" \
		"$(cat out)"
done

# Once the shell has written to the FIFO, it maps no more.
mkfifo started
sh -c 'echo >started; read -r _ <started' &
sleeper=$!
cat started >/dev/null
perfmirror record --exact-maps -o attached.data -p $sleeper -- true 2>err
cat /proc/$sleeper/maps >proc
echo >started
wait
perfmirror maps -i attached.data --pid $sleeper >ours 2>err
check_eq "an attached process gives no warning" "0 " "$? $(cat err)"
same_pages "an attached process is as /proc says" proc ours
tap_done
