// SPDX-License-Identifier: GPL-2.0-only
/* A program for i386 that calls getpid() through the vdso until it is killed. It needs no C library. */
#define NR_GETPID  20
#define AT_SYSINFO 32

#ifdef __i386__
/* The stack has argc, the arguments, the environment and the auxiliary vector. */
__attribute__((used)) static void run(unsigned long *stack)
{
	unsigned long result;

	for (stack += stack[0] + 2; *stack++;)
		;
	while (stack[0] && stack[0] != AT_SYSINFO)
		stack += 2;
	for (;;)
		__asm__ volatile("call *%2"
				 : "=a"(result)
				 : "a"(NR_GETPID), "r"(stack[1])
				 : "memory");
}

__asm__(".text\n.globl start\nstart: push %esp\ncall run");
#else
void start(void)
{
	__builtin_trap();
}
#endif
