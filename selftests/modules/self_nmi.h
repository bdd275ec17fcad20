/* SPDX-License-Identifier: GPL-2.0-only */
/* For test modules: runs a function in an NMI on the calling CPU. */
#ifndef SELFTESTS_SELF_NMI_H
#define SELFTESTS_SELF_NMI_H

#include <linux/irqflags.h>
#include <linux/preempt.h>
#include <linux/smp.h>

#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>

static void (*self_nmi_function)(void);
static int self_nmi_cpu = -1;

static int self_nmi_handle(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(self_nmi_cpu) != smp_processor_id())
		return NMI_DONE;
	READ_ONCE(self_nmi_function)();
	WRITE_ONCE(self_nmi_cpu, -1);
	return NMI_HANDLED;
}

static inline int self_nmi_init(void)
{
	return register_nmi_handler(NMI_LOCAL, self_nmi_handle, 0, KBUILD_MODNAME);
}

static inline void self_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

/* One caller at a time, with preemption off. Returns once @function has run. */
static inline void self_nmi_call(void (*function)(void))
{
	WRITE_ONCE(self_nmi_function, function);
	WRITE_ONCE(self_nmi_cpu, smp_processor_id());
	apic->send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
	while (READ_ONCE(self_nmi_cpu) >= 0)
		cpu_relax();
}
#else
static inline int self_nmi_init(void)
{
	return 0;
}

static inline void self_nmi_exit(void)
{
}

/* Elsewhere no module can raise an NMI. This is a plain call, in which in_nmi() is true. */
static inline void self_nmi_call(void (*function)(void))
{
	unsigned long flags;

	local_irq_save(flags);
	__preempt_count_add(NMI_OFFSET + HARDIRQ_OFFSET);
	function();
	__preempt_count_sub(NMI_OFFSET + HARDIRQ_OFFSET);
	local_irq_restore(flags);
}
#endif

#endif /* SELFTESTS_SELF_NMI_H */
