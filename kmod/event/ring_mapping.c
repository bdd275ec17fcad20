// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/mutex.h>

#include "compat/compat.h"
#include "event/lifetime.h"
#include "event/ring_mapping.h"
#include "record/describe.h"
#include "record/site.h"

/* Guards which ring each event has, and its count of mappings. Nests inside the mmap lock. */
static DEFINE_MUTEX(mapping_lock);

static struct mirror_mapped_ring *ring_of(const struct mirror_event *event)
{
	return rcu_dereference_protected(event->ring, lockdep_is_held(&mapping_lock));
}

/* Before any record of @event is in @ring, as readers could not find its sample_id. */
static void describe_words(struct mirror_event *event, struct mirror_mapped_ring *ring)
{
	struct mirror_writer writer;

	preempt_disable();
	mirror_event_writer_open_on(&writer, event, ring, event->counter, current);
	mirror_describe_words(&writer);
	mirror_event_writer_close(&writer);
	preempt_enable();
}

/* Writers can use the old ring for a grace period. */
static void set_ring(struct mirror_event *event, struct mirror_mapped_ring *ring)
{
	struct mirror_mapped_ring *old = ring_of(event);

	if (old) {
		spin_lock_irq(&old->users_lock);
		list_del(&event->user.node);
		spin_unlock_irq(&old->users_lock);
	}
	if (ring) {
		spin_lock_irq(&ring->users_lock);
		list_add(&event->user.node, &ring->users);
		spin_unlock_irq(&ring->users_lock);
	}
	if (ring && mirror_has_prototypes(&event->stream))
		describe_words(event, ring);
	rcu_assign_pointer(event->ring, ring);
	/* Without a ring, poll() gives POLLHUP. */
	if (old)
		wake_up_all(&event->user.pollers);
}

static void ring_vma_open(struct vm_area_struct *vma)
{
	struct mirror_event *event = vma->vm_file->private_data;

	mutex_lock(&mapping_lock);
	event->nr_mappings++;
	mutex_unlock(&mapping_lock);
}

static void ring_vma_close(struct vm_area_struct *vma)
{
	struct mirror_mapped_ring *ring = vma->vm_private_data;
	struct mirror_event *owner = vma->vm_file->private_data;
	struct mirror_event *event, *next;
	bool last;

	mutex_lock(&mapping_lock);
	last = !--owner->nr_mappings;
	if (last) {
		list_for_each_entry_safe(event, next, &ring->users, user.node)
			set_ring(event, NULL);
	}
	mutex_unlock(&mapping_lock);
	if (last)
		mirror_mapped_ring_destroy(ring, mirror_free_queue);
}

static vm_fault_t ring_fault(struct vm_fault *vmf)
{
	const struct mirror_mapped_ring *ring = vmf->vma->vm_private_data;
	struct page *page;

	if (vmf->pgoff > ring->memory.size >> PAGE_SHIFT)
		return VM_FAULT_SIGBUS;
	page = vmf->pgoff ? ring->memory.pages[vmf->pgoff - 1] : virt_to_page(ring->control);
	return vmf_insert_pfn(vmf->vma, vmf->address, page_to_pfn(page));
}

/* Only the control page can be written. */
static vm_fault_t ring_make_writable(struct vm_fault *vmf)
{
	return vmf->pgoff ? VM_FAULT_SIGBUS : 0;
}

static int ring_may_split(struct vm_area_struct *vma, unsigned long address)
{
	return -EINVAL;
}

static const struct vm_operations_struct ring_vm_ops = {
	.open = ring_vma_open,
	.close = ring_vma_close,
	.fault = ring_fault,
	.pfn_mkwrite = ring_make_writable,
	.may_split = ring_may_split,
};

/* Maps the ring that @event has, or else @fresh. ENODATA if there is neither. */
static int map_ring(struct mirror_event *event, struct vm_area_struct *vma, unsigned long size,
		    struct mirror_mapped_ring *fresh)
{
	struct mirror_mapped_ring *ring;
	int err = 0;

	mutex_lock(&mapping_lock);
	if (!ring_of(event) && fresh)
		set_ring(event, fresh);
	ring = ring_of(event);
	if (!ring) {
		err = -ENODATA;
	} else if (ring->memory.size != size) {
		err = -EINVAL;
	} else if (ring != fresh && !event->nr_mappings) {
		/* As in the newest kernels, only the event that made a ring can map it. */
		err = -EBUSY;
	} else {
		vma->vm_private_data = ring;
		vma->vm_ops = &ring_vm_ops;
		vm_flags_set(vma, VM_PFNMAP | VM_IO | VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP);
		event->nr_mappings++;
	}
	mutex_unlock(&mapping_lock);

	if (fresh && ring != fresh)
		mirror_mapped_ring_destroy(fresh, mirror_free_queue);
	return err;
}

int mirror_event_mmap(struct mirror_event *event, struct vm_area_struct *vma)
{
	const unsigned long size = vma->vm_end - vma->vm_start - PAGE_SIZE;
	const struct perf_event *counter = event->counter;
	struct mirror_mapped_ring *ring;
	int err;

	/* An offset would be that of an AUX area. */
	if ((counter->cpu == -1 && counter->attr.inherit) || !(vma->vm_flags & VM_SHARED) ||
	    vma->vm_pgoff || (size && !is_power_of_2(size)))
		return -EINVAL;
	err = map_ring(event, vma, size, NULL);
	if (err != -ENODATA)
		return err;

	/* Without the lock, as this can wait for memory. */
	ring = mirror_mapped_ring_create(size, !(vma->vm_flags & VM_WRITE),
					 &event->stream.settings.attr, counter->cpu);
	if (IS_ERR(ring))
		return PTR_ERR(ring);
	ring->control->offset = local64_read(&counter->count);
	ring->control->time_enabled = READ_ONCE(counter->total_time_enabled);
	ring->control->time_running = READ_ONCE(counter->total_time_running);
	return map_ring(event, vma, size, ring);
}

static bool can_share_ring(const struct mirror_event *event, const struct mirror_event *output)
{
	const struct perf_event *own = event->counter, *other = output->counter;

	return event != output && own->cpu == other->cpu &&
	       (own->cpu != -1 || own->hw.target == other->hw.target) &&
	       own->clock == other->clock &&
	       event->stream.settings.attr.write_backward ==
		       output->stream.settings.attr.write_backward;
}

/* With @output NULL, @event has no ring afterwards. */
int mirror_event_set_output(struct mirror_event *event, struct mirror_event *output)
{
	int err = 0;

	if (output && !can_share_ring(event, output))
		return -EINVAL;

	mutex_lock(&mapping_lock);
	if (event->nr_mappings || (output && !ring_of(output)))
		err = -EINVAL;
	else
		set_ring(event, output ? ring_of(output) : NULL);
	mutex_unlock(&mapping_lock);
	return err;
}

int mirror_event_pause_output(struct mirror_event *event, bool paused)
{
	struct mirror_mapped_ring *ring;
	int err = 0;

	rcu_read_lock();
	ring = rcu_dereference(event->ring);
	if (ring && ring->memory.size)
		WRITE_ONCE(ring->paused, paused);
	else
		err = -EINVAL;
	rcu_read_unlock();
	return err;
}
