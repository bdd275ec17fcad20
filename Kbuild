# SPDX-License-Identifier: GPL-2.0-only

obj-m := perfmirror.o

perfmirror-y := $(addprefix kmod/, \
	batch.o build_id.o callchain.o config.o config_event.o control.o counters.o damage.o device.o events.o exact_maps.o hook.o main.o merge.o probes.o process_end.o prototype.o read.o \
	record_mmap.o record_prototype.o record_synth.o record_task.o ring.o sample.o snapshot.o snapshot_process.o \
	target.o wakeup.o wall_clock.o writer.o)

ccflags-y := -I$(src)/uapi -I$(src)/kmod/include

include $(src)/kmod/compat/Kbuild.include
