// SPDX-License-Identifier: GPL-2.0-only
/* Loads and unloads the module. */
#include <linux/module.h>

#include "core/damage.h"
#include "core/stream_rings.h"
#include "core/sysctl.h"
#include "core/wakeup.h"
#include "core/watch.h"
#include "counters/counters.h"
#include "event/lifetime.h"
#include "proto/user_return.h"
#include "record/callback.h"
#include "record/container.h"
#include "record/record.h"
#include "sources/kernel_code.h"
#include "sources/probe_attach.h"
#include "sources/process_end.h"
#include "stream/device.h"

static int __init perfmirror_init(void)
{
	int err;

	mirror_process_end_init();
	/* CONFIGURE tries again, but procfs may then call a lack of memory a missing file. */
	mirror_namespaces_prepare();
	err = mirror_sysctls_init();
	if (err)
		return err;
	err = mirror_wakeups_init();
	if (err)
		goto exit_sysctls;
	err = mirror_lost_ends_init();
	if (err)
		goto exit_wakeups;
	err = mirror_watches_init();
	if (err)
		goto exit_lost_ends;
	err = mirror_mappings_init();
	if (err)
		goto exit_watches;
	err = mirror_stream_rings_init();
	if (err)
		goto exit_mappings;
	err = mirror_counters_init();
	if (err)
		goto exit_stream_rings;
	err = mirror_probes_init();
	if (err)
		goto exit_counters;
	err = mirror_kernel_code_init();
	if (err)
		goto exit_probes;
	err = mirror_events_init();
	if (err)
		goto exit_kernel_code;
	err = misc_register(&mirror_device);
	if (err)
		goto free_events;
	return 0;

free_events:
	mirror_events_free_all();
exit_kernel_code:
	mirror_kernel_code_exit();
exit_probes:
	mirror_probes_exit();
exit_counters:
	mirror_counters_exit();
exit_stream_rings:
	mirror_stream_rings_exit();
exit_mappings:
	mirror_mappings_exit();
exit_watches:
	mirror_watches_exit();
exit_lost_ends:
	mirror_lost_ends_exit();
exit_wakeups:
	mirror_wakeups_exit();
exit_sysctls:
	mirror_sysctls_exit();
	return err;
}
module_init(perfmirror_init);

static void __exit perfmirror_exit(void)
{
	misc_deregister(&mirror_device);
	mirror_events_free_all();
	mirror_kernel_code_exit();
	mirror_probes_exit();
	mirror_user_return_exit();
	mirror_callbacks_exit();
	mirror_counters_exit();
	mirror_stream_rings_exit();
	mirror_mappings_exit();
	mirror_watches_exit();
	mirror_lost_ends_exit();
	mirror_wakeups_exit();
	mirror_sysctls_exit();
}
module_exit(perfmirror_exit);

MODULE_DESCRIPTION("Mirror of perf's records for watched tasks");
MODULE_LICENSE("GPL");
