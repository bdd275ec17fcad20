#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perfmirror shared on btrfs and overlayfs, with file ids and without.
# test-runs: twice

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms

mount-scratch btrfs
btrfs=$(mktemp -d /mnt/btrfs/ids.XXXXXX)
ext4=$(mktemp -d /mnt/ext4/ids.XXXXXX)

# A snapshot keeps the inode number and the generation, and so does overwriting the file.
(cd "$btrfs" && subvolume one && cp /usr/bin/true one/app && subvolume two one &&
	cat /usr/bin/sleep >two/app)
mkdir "$ext4/image"
cp /usr/bin/true "$ext4/image/tool"
for box in "$ext4/a" "$ext4/b"; do
	mkdir "$box" "$box.upper" "$box.work"
	mount -t overlay -o "lowerdir=$ext4/image,upperdir=$box.upper,workdir=$box.work" box "$box"
done
load="$btrfs/one/app; $btrfs/one/app; $btrfs/two/app 0; $btrfs/two/app 0
	$ext4/a/tool; $ext4/b/tool; $ext4/image/tool"

# files FILE NAME: for each listed file of that name, its paths and its most processes.
files()
{
	perfmirror shared -i "$1" --json 2>err | sed "s|$btrfs/||g; s|$ext4/||g" |
		jq -cs --arg name "/$2" 'map(select(.filenames[0] | endswith($name))) |
			group_by(.filenames) | map([.[0].filenames, (map(.pids | length) | max)])'
}

apps='[[["one/app"],2],[["two/app"],2]]'
perfmirror record -o ours.data -- sh -c "$load" 2>summary
check_same "two subvolumes have two files" "$apps" "$(files ours.data app)"
check_eq "two overlays and their layer have one" '[[["a/tool","b/tool","image/tool"],3]]' \
	"$(files ours.data tool)"
check_eq "there is no warning" "" "$(cat err)"
check_match "the summary counts as dump does" \
	" $(perfmirror dump -i ours.data --stats --json | jq .records) records" "$(cat summary)"
check_match "trace prints a file id" ' file 00:.* subvolume [0-9]+\]: r-xp .*/one/app$' \
	"$(perfmirror trace -q -- "$btrfs/one/app")"
perfmirror record -q -o - -- sh -c "$load" | cat >piped.data
check_same "a pipe has them too" "$apps" "$(files - app <piped.data)"

for perf in perf perf-latest; do
	$perf script -i ours.data --show-mmap-events >out 2>err
	check_eq "$perf reads the file silently" "0 4 " "$? $(grep -c 'MMAP2.*/app$' out) $(cat err)"
done

"$btrfs/two/app" 100 &
sleeper=$!
eventually is_asleep $sleeper app
perfmirror record -q -o attached.data -e cpu-clock -p $sleeper -- true
stop $sleeper
check_same "a snapshot has the same id, in a file with samples too" \
	"$(perfmirror dump -i ours.data --json | grep two/app | jq -cs '.[0].file_id')" \
	"$(perfmirror dump -i attached.data --json | grep two/app | jq -c '.file_id // "none"')"

perf record -q -e dummy -o perf.data --no-buildid --no-bpf-event -- sh -c "$load"
check_eq "perf's records join the two" '[[["one/app","two/app"],4]]' "$(files perf.data app)"
check_match "which a warning admits" 'uncertain may be several' "$(cat err)"
case $(files perf.data tool) in
*,3\]\]) ok "the overlays are one file, or a warning says so" ;;
*) check_match "the overlays are one file, or a warning says so" 'overlayfs mounts' "$(cat err)" ;;
esac

perf inject -j -i ours.data -o injected.data 2>err
case $(files injected.data app) in
"$apps") ok "after perf inject it is right, or warns" ;;
*) check_match "after perf inject it is right, or warns" 'uncertain may be several' "$(cat err)" ;;
esac

umount "$ext4/a" "$ext4/b"
rm -r "$ext4" "$btrfs"
tap_done
