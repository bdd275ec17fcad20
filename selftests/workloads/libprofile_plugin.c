// SPDX-License-Identifier: GPL-2.0-only
/* What profile_load opens at run time. */

void plugin_work(unsigned long rounds);

void plugin_work(unsigned long rounds)
{
	while (rounds--)
		__asm__ volatile("");
}
