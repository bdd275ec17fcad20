# SPDX-License-Identifier: GPL-2.0-only
# The rules of a folder that "perfmirror new" has written. Its Makefile lists the targets.

KDIR ?= /lib/modules/$(shell uname -r)/build
KERNEL ?= 6.12
# More options for scripts/vm, such as --gdb.
VM_OPTIONS ?=
# Your kernel's source tree, for "make patch". With PERF=1, a guest has the perf of that tree.
KSRC ?=
need-ksrc = $(or $(KSRC),$(error give your kernel's source tree, as in KSRC=~/linux))

archive := $(wildcard $(PERFMIRROR_KIT)/source.tar.gz)
tests := $(wildcard *_test.sh)

ifeq ($(archive),)
# In a checkout.
source := $(abspath $(PERFMIRROR_KIT)/../..)

modules:
	$(source)/scripts/build-module $(KDIR) --module . --copy-back

clean:
	rm -f *.ko
else
# Installed. A guest needs perfmirror's source, since it has another kernel.
source := .perfmirror

modules clean:
	$(MAKE) -f $(PERFMIRROR_KIT)/module.mk KDIR=$(KDIR) \
		PERFMIRROR_HEADERS=$(PERFMIRROR_KIT)/../../../include/perfmirror/kmod $@

$(source)/Makefile: $(archive)
	rm -rf $(source)
	mkdir $(source)
	tar -xmf $< -C $(source)
endif

vm = $(source)/scripts/vm --kernel $(KERNEL) $(VM_OPTIONS) --module . $(tests:%=--in %) \
	$(if $(PERF),--perf $(need-ksrc))

deps: $(source)/Makefile
	@$(source)/scripts/deps

test watch: deps
	@$(vm) $(if $(filter watch,$@),--watch) -- sh -ec '$(tests:%=sh %;)'

# As it was typed, with no expansion by make.
override COMMAND := $(value COMMAND)
export COMMAND

run: deps
	@$(vm) $(if $(COMMAND),-- sh -c "$$COMMAND")

patch: $(source)/Makefile
	@$(source)/scripts/write-patch $(need-ksrc) $(filter-out %.mod.c,$(wildcard *.c)) >.uapi.patch
	@mv .uapi.patch uapi.patch
	@sed '/^---$$/,$$d' uapi.patch
	@echo "Wrote uapi.patch; in that tree, run: git apply $(CURDIR)/uapi.patch"

.PHONY: modules clean deps patch test watch run
