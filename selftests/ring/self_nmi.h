/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a function in an NMI on the current CPU, where a module can send one. */
#ifndef SELF_NMI_H
#define SELF_NMI_H

#include <linux/smp.h>

#define HAVE_SELF_NMI IS_ENABLED(CONFIG_X86)

#ifdef CONFIG_X86

#include <asm/apic.h>
#include <asm/nmi.h>

static void (*self_nmi_function)(void);
static int self_nmi_cpu = -1;

static int self_nmi_handler(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(self_nmi_cpu) != smp_processor_id())
		return NMI_DONE;
	self_nmi_function();
	WRITE_ONCE(self_nmi_cpu, -1);
	return NMI_HANDLED;
}

static inline int self_nmi_register(void (*function)(void))
{
	self_nmi_function = function;
	return register_nmi_handler(NMI_LOCAL, self_nmi_handler, 0, KBUILD_MODNAME);
}

static inline void self_nmi_unregister(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

/* Returns once the function has run. One CPU at a time may call this. */
static inline void self_nmi_send(void)
{
	const int cpu = get_cpu();

	WRITE_ONCE(self_nmi_cpu, cpu);
	apic->send_IPI_mask(cpumask_of(cpu), NMI_VECTOR);
	while (READ_ONCE(self_nmi_cpu) >= 0)
		cpu_relax();
	put_cpu();
}

#else

static inline int self_nmi_register(void (*function)(void))
{
	return 0;
}

static inline void self_nmi_unregister(void)
{
}

static inline void self_nmi_send(void)
{
}

#endif

#endif /* SELF_NMI_H */
