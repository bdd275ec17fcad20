# SPDX-License-Identifier: GPL-2.0-only
# Builds tests by their place and name; docs/testing.md has the table. The top
# Makefile calls this with O, and with USER_O, where libperfmirror.a is.

ifeq ($(and $(O),$(USER_O)),)
$(error run make in the top folder)
endif

top := $(abspath ..)

CFLAGS ?= -O2 -g
flags := -std=gnu11 -D_GNU_SOURCE= -Wall -Wextra $(if $(WERROR),-Werror) \
	 -pthread -fno-omit-frame-pointer \
	 -I$(top)/uapi -I$(top)/user/include -I$(top)/user/lib -I$(top)/user/cli -I$(top)/selftests/lib
sanitizers := -fsanitize=address,undefined -fno-sanitize-recover=all
libs := -luring -lzstd -lelf -ltraceevent

# Asked for late, so that building workloads alone downloads nothing.
harness = -isystem $(or $(shell $(top)/scripts/fetch kernel-tools),$(error no kselftest harness))/include

# See user/Makefile.
ifneq ($(wildcard $(USER_O)/.coverage),)
libs += -lgcov
harness += -DCOVERAGE_OF_TEST -include lib/coverage.h
endif

compile = $(CC) $(flags) $(if $(SANITIZE),$(sanitizers)) $(CFLAGS) -MMD -MP -MF $@.d

names = $(notdir $(basename $(wildcard $(1))))
wanted = $(if $(strip $(TESTS)),$(filter $(TESTS),$(1)),$(1))

guest-sources := $(filter-out host/%,$(wildcard */*_test.c */*_test.sh))
guest-tests := $(call wanted,$(call names,$(guest-sources)))
vpath %_test.c $(sort $(dir $(guest-sources)))
vpath %_test.sh $(sort $(dir $(guest-sources)))
host-tests := $(call wanted,$(call names,host/*_test.c host/*_test.sh))
workloads := $(patsubst lib%,lib%.so,$(call names,workloads/*.c))
released := $(subst /programs/,-,$(patsubst releases/%.c,release-%,$(wildcard releases/*/programs/*.c)))
test-objects := $(patsubst %.c,$(O)/%.o,$(wildcard lib/*.c))
archives := $(O)/libtest.a $(USER_O)/libperfmirror.a

guest-tests: $(guest-tests:%=$(O)/%)
host-tests: $(host-tests:%=$(O)/host/%)
workloads: $(workloads:%=$(O)/bin/%) $(released:%=$(O)/bin/%)

$(O)/bin/lib%.so: workloads/lib%.c Makefile
	@mkdir -p $(@D)
	$(compile) -fPIC -shared -o $@ $<

$(O)/bin/%: workloads/%.c Makefile
	@mkdir -p $(@D)
	$(compile) -o $@ $< -Wl,--as-needed $(libs)

$(O)/bin/spinner_rebuilt: flags += -fomit-frame-pointer

$(O)/bin/example_%: workloads/example_%.c $(USER_O)/libperfmirror.a Makefile
	@mkdir -p $(@D)
	$(compile) -o $@ $< $(USER_O)/libperfmirror.a -Wl,--as-needed $(libs)

# For scripts/bench, and only for the host's architecture.
bench-tools: $(O)/bench/bench_ebpf $(O)/bench/peer.bpf.o $(O)/bench/profile_plugin.so

$(O)/bench/profile_plugin.so: bench/profile_plugin.c Makefile
	@mkdir -p $(@D)
	$(compile) -fPIC -shared -o $@ $<

$(O)/bench/bench_ebpf: bench/ebpf/peer.c Makefile
	@mkdir -p $(@D)
	$(compile) -o $@ $< -lbpf

$(O)/bench/peer.bpf.o: bench/ebpf/peer.bpf.c bench/ebpf/peer.h Makefile
	@mkdir -p $(@D)
	clang -target bpf -O2 -g -Wall $(if $(WERROR),-Werror) \
		-idirafter /usr/include/$$(gcc -print-multiarch) -c -o $@ $<

# perf follows AArch32's frames only in the layout of -mapcs-frame, which clang lacks.
CC32 ?= $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)), \
	arm-linux-gnueabihf-gcc -marm -mapcs-frame,$(CC) -m32)

$(O)/bin/task32 $(O)/bin/vdso32: $(O)/bin/%: workloads/%.c lib/task32.h Makefile
	@mkdir -p $(@D)
	$(CC32) -O0 -Wall -Wextra $(if $(WERROR),-Werror) -Ilib -fno-omit-frame-pointer -fno-pie \
		-fno-stack-protector -ffreestanding -nostdlib -static -Wl,-e,start -o $@ $<

# release-VERSION-NAME is a release's example. It cannot be edited, so it may have warnings.
.SECONDEXPANSION:
$(O)/bin/release-%: releases/$$(subst -,/programs/,$$*).c $(USER_O)/libperfmirror.a Makefile
	@mkdir -p $(@D)
	$(compile) -Wno-error -o $@ $< $(USER_O)/libperfmirror.a -Wl,--as-needed $(libs)

$(O)/lib/%.o: lib/%.c Makefile
	@mkdir -p $(@D)
	$(compile) $(harness) -c -o $@ $<

$(O)/libtest.a: $(test-objects)
	@mkdir -p $(@D)
	rm -f $@
	$(AR) rcs $@ $^

$(O)/%_test: %_test.c $(archives) Makefile
	@mkdir -p $(@D)
	$(compile) $(harness) -o $@ $< $(archives) $(libs)

$(O)/%_test: %_test.sh
	install -D $< $@

# The library is compiled again for fuzzing, with coverage feedback. It is an
# archive so that a fuzzer may #include one of its files.
fuzz-compile = clang $(flags) $(sanitizers) -O1 -g -MMD -MP -MF $@.d
fuzz-objects := $(patsubst ../user/%.c,$(O)/fuzz/%.o,$(wildcard ../user/lib/*/*.c ../user/lib/*/*/*.c))

$(O)/fuzz/lib/%.o: ../user/lib/%.c Makefile
	@mkdir -p $(@D)
	$(fuzz-compile) -fsanitize=fuzzer-no-link -c -o $@ $<

$(O)/fuzz/libperfmirror.a: $(fuzz-objects)
	rm -f $@
	$(AR) rcs $@ $^

$(O)/fuzz/%_fuzz: fuzz/%_fuzz.c $(O)/fuzz/libperfmirror.a
	$(fuzz-compile) -fsanitize=fuzzer -o $@ $< $(O)/fuzz/libperfmirror.a $(libs)

# For clang-tidy.
print-flags:
	@echo $(flags) $(harness)

-include $(wildcard $(O)/*.d $(O)/*/*.d $(O)/fuzz/lib/*/*.d $(O)/fuzz/lib/*/*/*.d)

.PHONY: guest-tests host-tests workloads bench-tools print-flags
.DELETE_ON_ERROR:
