// SPDX-License-Identifier: GPL-2.0-only
#include <linux/compat.h>
#include <linux/mman.h>
#include <linux/sched/task_stack.h>
#include <asm/syscall.h>
#include <asm/unistd.h>

#include "core/damage.h"
#include "record/record.h"
#include "sources/exact_maps.h"

#define IA32_NR_MREMAP 163
/* The entry code presets each call's result to minus this: "no such system call". */
#define NO_RESULT_YET 38

/* Bounds the time that a fork spends with preemption off. */
#define MAX_VMAS_PER_FORK 8192

/* What one call did. Each part is optional, and they are written in this order. */
struct change {
	const struct perfmirror_remap *remap;
	struct mirror_mapping *result;
	struct perfmirror_range unmapped;
};

struct mremap_call {
	unsigned long start;
	unsigned long old_length;
	unsigned long new_length;
	unsigned long flags;
};

static bool wants_exact(const struct mirror_hook *hook)
{
	return mirror_is_exact(hook->stream) && mirror_hook_enabled(hook);
}

static void write_change(struct mirror_hook *hook, const struct change *change)
{
	struct mirror_writer writer;
	bool whole;

	for (; hook; hook = mirror_hook_next(hook, current)) {
		if (!wants_exact(hook))
			continue;
		if (change->result && hook->stream->settings.attr.build_id)
			mirror_mapping_add_build_id(change->result);

		whole = true;
		mirror_writer_open(&writer, hook, current);
		if (change->remap)
			whole &= mirror_write_synth(&writer, PERFMIRROR_SYNTH_REMAP, change->remap,
						    sizeof(*change->remap));
		if (change->result)
			whole &= mirror_write_mapping(&writer, 0, change->result);
		if (change->unmapped.length)
			whole &= mirror_write_synth(&writer, PERFMIRROR_SYNTH_UNMAP,
						    &change->unmapped, sizeof(change->unmapped));
		if (!whole)
			mirror_damage_process(hook->stream, writer.pids.pid);
		mirror_writer_close(&writer);
	}
}

/* mremap has no one place to hook, so those that it shares with others look at who called. */
static bool in_mremap(struct mremap_call *call)
{
	struct pt_regs *regs = task_pt_regs(current);
	const int nr = syscall_get_nr(current, regs) & ~__X32_SYSCALL_BIT;
	unsigned long args[6];

	if (nr != (in_ia32_syscall() ? IA32_NR_MREMAP : __NR_mremap))
		return false;
	/* Once it has a result, the call is over: this is a signal's stack, say. */
	if (-(int)regs->ax != NO_RESULT_YET)
		return false;

	syscall_get_arguments(current, regs, args);
	*call = (struct mremap_call){
		.start = untagged_addr(args[0]),
		.old_length = PAGE_ALIGN(args[1]),
		.new_length = PAGE_ALIGN(args[2]),
		.flags = args[3],
	};
	return true;
}

static void write_resize(struct mirror_hook *hook, const struct mremap_call *call,
			 struct perfmirror_range unmapped)
{
	const struct perfmirror_remap remap = {
		.old_start = call->start,
		.old_length = call->old_length,
		.new_start = call->start,
		.new_length = call->new_length,
		.flags = call->flags,
	};
	struct vm_area_struct *vma = vma_lookup(current->mm, call->start);
	struct change change = { .remap = &remap, .unmapped = unmapped };
	struct mirror_mapping result;

	if (vma) {
		mirror_mapping_describe(&result, vma);
		change.result = &result;
	}
	write_change(hook, &change);
}

/* When a driver refuses a mapping, the kernel cleans up a VMA that was never in use. */
static bool was_refused(const struct vm_area_struct *vma)
{
	return !vma->vm_file && vma->vm_ops && !vma->vm_ops->fault && !vma->vm_ops->name;
}

/* The unmap can no longer fail. */
void mirror_exact_unmap(struct mirror_hook *hook, const struct compat_unmap *unmap)
{
	struct change change = {};
	struct mremap_call call;

	/* An address space that is being torn down is nobody's any more. */
	if (!unmap->first || unmap->first->vm_mm != current->mm || was_refused(unmap->first))
		return;

	change.unmapped.start = max(unmap->start, unmap->first->vm_start);
	change.unmapped.length = unmap->end - change.unmapped.start;
	if (in_mremap(&call) && call.new_length < call.old_length && !(call.flags & MREMAP_FIXED))
		write_resize(hook, &call, change.unmapped);
	else
		write_change(hook, &change);
}

/* Exec builds the stack at the top of memory, where perf reports it, and then moves it down. */
static void write_stack_move(struct mirror_hook *hook, const struct compat_move *move)
{
	const unsigned long new_end = move->new_start + move->length;
	const unsigned long vacated = max(move->old_start, new_end);
	struct mirror_mapping stack;
	const struct change change = {
		.result = &stack,
		.unmapped = { vacated, move->old_start + move->length - vacated },
	};

	/* For the moment, the VMA spans both places. */
	mirror_mapping_describe(&stack, move->new_vma);
	stack.end = new_end;
	write_change(hook, &change);
}

/*
 * The new range is mapped already. The old one is unmapped next, or the new
 * one if the move fails, and mirror_exact_unmap() reports that.
 */
void mirror_exact_move(struct mirror_hook *hook, const struct compat_move *move)
{
	struct mirror_mapping result;
	struct perfmirror_remap remap;
	const struct change change = { .remap = &remap, .result = &result };
	struct mremap_call call;

	if (move->new_vma->vm_mm != current->mm)
		return;
	if (current->in_execve) {
		write_stack_move(hook, move);
		return;
	}
	/* From anywhere else, the pages are being moved back. */
	if (!in_mremap(&call) || move->old_start - call.start >= max(call.old_length, 1UL))
		return;

	remap = (struct perfmirror_remap){
		.old_start = move->old_start,
		.old_length = call.old_length,
		.new_start = move->new_start,
		.new_length = call.new_length,
		.flags = call.flags,
	};
	/* Such a call may take several VMAs along, one at a time. */
	if (call.old_length == call.new_length) {
		remap.old_length = move->length;
		remap.new_length = move->length;
	}
	mirror_mapping_describe(&result, move->new_vma);
	write_change(hook, &change);
}

/* Growth in place accounts for the difference, and a move for the whole new length. */
void mirror_exact_pages_added(struct mirror_hook *hook, struct mm_struct *mm, long nr_pages)
{
	struct mremap_call call;

	if (nr_pages > 0 && mm == current->mm && in_mremap(&call) && call.old_length &&
	    call.new_length - call.old_length == nr_pages << PAGE_SHIFT)
		write_resize(hook, &call, (struct perfmirror_range){});
}

static void write_left_out(struct mirror_hook *hook, const struct vm_area_struct *vma)
{
	const struct perfmirror_range range = { vma->vm_start, vma->vm_end - vma->vm_start };
	struct mirror_writer writer;

	mirror_writer_open(&writer, hook, current);
	if (!mirror_write_synth(&writer, PERFMIRROR_SYNTH_FORK_OMIT, &range, sizeof(range)))
		mirror_damage_process(hook->stream, writer.pids.pid);
	mirror_writer_close(&writer);
}

static void write_copy(struct mirror_hook *hook, struct mm_struct *mm)
{
	VMA_ITERATOR(iterator, mm, 0);
	const bool too_many = mm->map_count > MAX_VMAS_PER_FORK;
	struct mirror_writer writer;
	struct vm_area_struct *vma;

	mirror_writer_open(&writer, hook, current);
	if (!mirror_add_synth(&writer, PERFMIRROR_SYNTH_FORK_COPY, 0))
		mirror_damage_process(hook->stream, writer.pids.pid);
	mirror_writer_close(&writer);

	mirror_damage_copy(hook->stream, writer.pids, too_many);
	if (too_many)
		return;
	for_each_vma(iterator, vma) {
		if (vma->vm_flags & VM_DONTCOPY)
			write_left_out(hook, vma);
	}
}

/* Other threads can change @mm between here and the FORK record. */
void mirror_exact_copy(struct mirror_hook *hook, struct mm_struct *mm)
{
	if (mm != current->mm)
		return;

	for (; hook; hook = mirror_hook_next(hook, current)) {
		if (wants_exact(hook))
			write_copy(hook, mm);
	}
}

void mirror_exact_write_sharing(struct mirror_writer *writer, struct mirror_pids process,
				struct mirror_pids owner)
{
	const struct perfmirror_share_vm share = { .pid = process.pid, .owner = owner.pid };

	if (!mirror_write_synth(writer, PERFMIRROR_SYNTH_SHARE_VM, &share, sizeof(share)))
		mirror_damage_process(writer->stream, process.pid);
}
