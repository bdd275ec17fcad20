#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# scripts/vm --watch follows a prototype through edits and a crash, and --gdb stops in it.
# test-timeout: 900
# test-runs: slow

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

vm=$PERFMIRROR_SOURCE/scripts/vm
mkdir proto
echo 'obj-m := loop-test.o' >proto/Kbuild
source=$(realpath proto)/loop-test.c

# save STATEMENT: a prototype whose probe has that as line 6. An editor's rename puts it in place.
save()
{
	cat >proto/.new <<-EOF
		#include <linux/perfmirror_prototype.h>
		struct task_struct;
		static void on_rename(void *prototype, struct task_struct *task, const char *name)
		{
			if (perfmirror_watched(prototype))
				$1;
		}
		static const struct perfmirror_field fields[] = { { "n", PERFMIRROR_FIELD_UNSIGNED } };
		static const struct perfmirror_type type = { .name = "loop", .fields = fields,
			.nr_fields = 1, .tracepoint = "task_rename", .probe = on_rename };
		module_perfmirror_type(type);
		MODULE_DESCRIPTION("A test");
		MODULE_LICENSE("GPL");
	EOF
	mv proto/.new "$source"
}

# await COUNT REGEX: until that many lines of the log match, or scripts/vm has ended.
await()
{
	until [ "$(grep -cE "$2" log)" -ge "$1" ] || ! kill -0 $pid 2>/dev/null; do
		sleep 0.2
	done
}

# Waits for the end of a run, and leaves what it printed in $new.
next_run()
{
	runs=$((runs + 1))
	await $runs 'waiting for a save'
	new=$(tail -n "+$((seen + 1))" log)
	seen=$(wc -l <log)
}

save 'perfmirror_emit(prototype, perfmirror_number(1))'
echo 'cat /proc/sys/kernel/random/boot_id; perfmirror trace --proto loop -- env true' >script
: >log
"$vm" --watch --module proto --in script -- sh script >>log 2>&1 &
pid=$! runs=0 seen=0
next_run
check_match "the first run needs no save" 'PERFMIRROR_loop n=1$' "$new"
boot=$(grep -Ex '[0-9a-f-]{36}' log)

save 'perfmirror_emit(prototype, perfmirror_number(2))'
next_run
check_match "a save is built, loaded and run" 'PERFMIRROR_loop n=2$' "$new"
check_eq "in the same guest" 2 "$(grep -cx -e "${boot:-none}" log)"

save 'not C'
next_run
check_match "a compile error is shown" 'loop-test\.c:6:[0-9]+: error' "$new"
check_eq "and the old module is not run" 0 "$(echo "$new" | grep -c PERFMIRROR_loop)"

save 'WRITE_ONCE(*(int *)8, 0)'
next_run
check_match "an oops has its file and line" "at $source:6\$" "$new"

# Both changes are to be seen at once.
kill -STOP $pid
echo 'exit 7' >>script
save 'perfmirror_emit(prototype, perfmirror_number(3))'
kill -CONT $pid
next_run
check_match "a new guest takes the next save" 'PERFMIRROR_loop n=3$' "$new"
check_match "with the new file of --in" 'ended with status 7$' "$new"
kill $pid
wait $pid 2>/dev/null

: >log
cat >proto/kept.c <<-END
	#include <linux/perfmirror_probe.h>
	PERFMIRROR_RECORD(kept, UNSIGNED, pid);
	PERFMIRROR_AT(kept, EXIT)
	{
		kept_emit(out, subject->task->pid);
		barrier();
	}
	module_perfmirror_type(kept_type);
	MODULE_DESCRIPTION("A test");
	MODULE_LICENSE("GPL");
END
echo 'obj-m += kept.o' >>proto/Kbuild
"$vm" --gdb --timeout 300 --module proto -- perfmirror trace --proto loop,kept -- env true >>log 2>&1 &
pid=$!
await 1 '^ +gdb '
# shellcheck disable=SC2046 # the words of a command
$(grep -E '^ +gdb ' log) -batch -ex 'break perfmirror_emit_values' -ex continue -ex backtrace \
	-ex delete -ex 'tbreak kept_body' -ex continue \
	-ex 'break perfmirror_write_values' -ex continue -ex 'up 2' \
	-ex 'print subject->task->comm' -ex 'print out' -ex delete -ex detach >gdb.log 2>&1
check_match "gdb stops in the module" '^#0 +perfmirror_emit_values .*deliver\.c:' "$(cat gdb.log)"
check_match "and knows the prototype's code" '^#1 .* on_rename .*loop-test\.c:6$' "$(cat gdb.log)"
check_match "a body is known by its name" 'hit Temporary breakpoint .* kept_body ' "$(cat gdb.log)"
check_match "a body has its subject and its stream, even after their last use" \
	'= "true.* = \(struct perfmirror_output \*\) 0xf' "$(tr '\n' ' ' <gdb.log)"
wait $pid
check_match "the command then goes on" '^0 .*PERFMIRROR_loop n=3' "$? $(tr '\n' ' ' <log)"
tap_done
