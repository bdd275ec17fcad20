#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# perf names the function that ran, or none, whatever becomes of its file.
# test-runs: once

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

shorten_kallsyms
first=$(command -v spinner) second=$(command -v spinner_rebuilt)

# fresh: ./prog is the first build, and the cache is empty.
fresh()
{
	rm -rf prog .debug a.data*
	cp "$first" prog
}

rebuild="rm prog; cp $second prog"

# cached PROGRAM: where its copy will be.
cached()
{
	perf buildid-list -i "$1" | sed -E 's,^(..)(.*),.debug/.build-id/\1/\2/elf,'
}

first_copy=$(cached "$first") second_copy=$(cached "$second")

record()
{
	perfmirror record -q -e cpu-clock:u -F 500 -o a.data "$@"
}

# ids FILE: its build ids, but for those of modules.
ids()
{
	perf buildid-list -i "$1" | grep -E 'prog|libc\.so|kallsyms|vdso' | sort
}

fresh
perfmirror record -q -e cpu-clock -F 500 -o a.data -- ./prog spin 100
perf record -q -N --no-bpf-event --buildid-all -e cpu-clock -o theirs.data -- ./prog spin 20
check_eq "the ids of a program, a library, the kernel and the vdso are perf's" \
	"4 $(ids theirs.data)" "$(ids a.data | wc -l) $(ids a.data)"
check_match "a module has one too" '^[0-9a-f]{40} .*perfmirror' "$(perf buildid-list -i a.data)"
check_eq "all four are in the cache" "elf elf kallsyms probes probes probes vdso" "$(ids a.data |
	sed -E 's,^(..)([^ ]*).*,.debug/.build-id/\1/\2/,' | xargs -n 1 ls | sort | xargs)"
eval "$rebuild"
check_eq "rebuilt afterwards: both perfs name what ran" "count_down count_down" \
	"$(symbols a.data) $(symbols a.data perf-latest)"
perfmirror record -q -A -e cpu-clock -F 500 -o a.data -- ./prog spin 100
check_eq "an appended run has the new name, and the first the old" "count_down rebuilt_loop" \
	"$(symbols a.data)"

fresh
record -N -- ./prog spin 100
eval "$rebuild"
check_eq "-N: no cache, and so no name" "unknown" "$(ls .debug/*/*/prog 2>/dev/null; symbols a.data)"
fresh
record -N -- sh -c "./prog spin 100; $rebuild; ./prog spin 100; ./prog spin 100"
check_eq "-N: the file that is still at the path has names" \
	"rebuilt_loop unknown, rebuilt_loop unknown" "$(symbols a.data), $(symbols a.data perf-latest)"
fresh
record -B -- ./prog spin 100
check_eq "-B: no ids and no cache" 0 "$(ls .debug 2>/dev/null; count a.data build_id)"

fresh
record -- sh -c "./prog spin 100 until $first_copy; $rebuild; ./prog spin 100 until $second_copy; rm prog"
check_eq "replaced, then deleted, during the recording" "count_down rebuilt_loop" "$(symbols a.data)"
check_eq "perf-latest agrees" "count_down rebuilt_loop" "$(symbols a.data perf-latest)"
check_eq "dump shows the stream's mappings alone" 2 "$(count a.data 'MMAP2.*/prog')"

# The recorder is held up until the first file has gone.
fresh
record -- sh -c "kill -STOP \$PPID; ./prog spin 100; $rebuild; kill -CONT \$PPID"
check_eq "gone before it could be copied: no name" unknown "$(symbols a.data)"

# As with Go's linker, the kernel finds no build id.
for options in '' '--overwrite=60s'; do
	fresh
	edit_elf hide-id prog
	# shellcheck disable=SC2086 # no option or one
	record $options -- sh -c "./prog spin 100 until $first_copy; $rebuild"
	check_eq "an id that only a section has $options" count_down "$(symbols a.data)"
done
fresh
edit_elf hide-id prog
record -- sh -c "kill -STOP \$PPID; ./prog spin 100; cp $second prog; kill -CONT \$PPID"
check_eq "such a file, overwritten before it could be read: no name" unknown "$(symbols a.data)"

fresh
edit_elf drop-id prog
record -- ./prog spin 100
check_eq "a file without an id has names" count_down "$(symbols a.data)"
record -- sh -c "./prog spin 100; $rebuild; edit_elf drop-id prog; ./prog spin 100"
check_eq "but not those of its successor" "rebuilt_loop unknown" "$(symbols a.data)"

fresh
mkdir box
record -- unshare -m sh -c "mount -t tmpfs none box; cp prog box; box/prog spin 100 until $first_copy"
cp "$second" box/prog
check_eq "in a container that has gone" count_down "$(symbols a.data)"

fresh
start ./prog create ready until never
eval "$rebuild"
record -o - -p $target -- load ask spin >pipe.data
check_eq "replaced before attaching, and in pipe mode" count_down "$(symbols pipe.data)"
rm -r .debug
# shellcheck disable=SC2016 # the inner shell expands it
record -a --switch-output -- sh -c 'load ask spin; kill -USR2 $PPID
	until [ -e a.data.2* ]; do sleep 0.05; done; load ask spin'
check_eq "in each switched file" "count_down count_down" \
	"$(for file in a.data.2*; do symbols "$file"; done | xargs)"
stop $target

fresh
perfmirror record -q -e cpu-clock:u -F 500 -o a.data -- \
	sh -c "./prog spin 100 until $first_copy; exec load await end" &
eventually has a.data 'COMM exec: load'
kill_recorder $! a.data
: >end
eval "$rebuild"
check_eq "after SIGKILL" "count_down count_down" "$(symbols a.data) $(symbols a.data perf-latest)"
rm -r .debug
check_eq "and without the cache, no name" "unknown unknown" \
	"$(symbols a.data) $(symbols a.data perf-latest)"

fresh
record --exact-maps -- ./prog move spin 100
check_eq "code that is moved over itself keeps its name" count_down "$(symbols a.data)"
perf script -i a.data -F pid,ip,sym | awk '/count_down/ { print $1, "0x" $2; exit }' >sample
read -r pid ip <sample
run perfmirror maps -i a.data --pid "$pid" --addr "$ip"
check_match "while maps knows that it is anonymous now" '^0 .*anon' "$status $(cat out err)"

fresh
touch .debug
ends "a cache that cannot be written is a warning" 0 'cannot fill the build-id cache.*Not a directory' \
	perfmirror record -e cpu-clock:u -o a.data -- ./prog spin 20
tap_done
