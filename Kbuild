# SPDX-License-Identifier: GPL-2.0-only

obj-m := perfmirror.o

# From the top down: a folder uses only those below it.
perfmirror-y := kmod/main.o
perfmirror-y += $(addprefix kmod/stream/, config.o config_attr.o config_event.o control.o \
	device.o open_event.o policy.o read.o snapshot.o snapshot_exec.o \
	snapshot_mm_users.o snapshot_process.o target.o)
perfmirror-$(CONFIG_CGROUP_PERF) += kmod/stream/snapshot_cgroups.o
perfmirror-y += $(addprefix kmod/event/, counter_attr.o file.o lifetime.o ring_mapping.o)
perfmirror-y += $(addprefix kmod/proto/, check.o check_patch.o claims.o deliver.o function.o \
	helpers.o ioctl.o kernel_abi.o pack.o patch.o registry.o sample.o subscribe.o task_state.o \
	tracepoint.o user_return.o write.o)
perfmirror-y += $(addprefix kmod/sources/, containers.o events.o exact_maps.o exec.o \
	features.o function_lookup.o kernel_code.o probe_attach.o probes.o process_end.o sample.o \
	scope.o sideband.o unwatched.o wall_clock.o)
perfmirror-y += $(addprefix kmod/counters/, counter_set.o counters.o cpu_counters.o event.o \
	parking.o task_counters.o)
perfmirror-y += $(addprefix kmod/record/, build_id.o callback.o container.o describe.o \
	event_writer.o exec.o exit_status.o file_id.o kernel_code.o mmap.o mount_cache.o root.o \
	sample.o sample_site.o site.o splice.o synth.o task.o values.o words.o writer.o)
perfmirror-y += $(addprefix kmod/core/, arguments.o batch.o damage.o event.o mapped_ring.o \
	memlock.o merge.o pool.o refusal.o ring.o stream_rings.o switch_demand.o sysctl.o \
	user_copy.o wakeup.o watch.o)
perfmirror-y += $(addprefix kmod/arch/, callchain.o walk.o $(SRCARCH)/callchain.o \
	$(SRCARCH)/syscall.o $(SRCARCH)/user_state.o)
perfmirror-y += kmod/compat/parameters.o kmod/compat/perf_policy.o

ifeq ($(wildcard $(src)/kmod/arch/$(SRCARCH)/),)
$(error perfmirror does not support $(SRCARCH): there is no kmod/arch/$(SRCARCH))
endif

ccflags-y := -I$(src)/uapi -I$(src)/kmod -I$(src)/kmod/include

# For "make coverage". Only a kernel with CONFIG_GCOV_KERNEL heeds it.
GCOV_PROFILE := y
ccflags-$(CONFIG_GCOV_KERNEL) += -fprofile-update=atomic

include $(src)/kmod/compat/Kbuild.include
