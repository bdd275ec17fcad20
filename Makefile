# SPDX-License-Identifier: GPL-2.0-only
# "make help" lists the targets. The module's own rules are in Kbuild.

O ?= $(or $(PERFMIRROR_BUILD),build)
KDIR ?= /lib/modules/$(shell uname -r)/build

other-arch := $(if $(filter aarch64,$(shell uname -m)),x86_64,arm64)
other-kernels := 6.12-$(other-arch) rt latest

KERNELS ?= $(if $(filter everywhere,$(SET)),$(other-kernels),6.1 6.12)
# Tests or kernels that are asked for by name run in full. scripts/run-tests has the sets.
SET ?= $(if $(TESTS)$(filter-out file,$(origin KERNELS)),,quick)

build := $(abspath $(O))
export PERFMIRROR_BUILD := $(build)

# Every sub-make gets an O of its own, and kbuild must not see ours.
MAKEOVERRIDES := $(filter-out O=%,$(MAKEOVERRIDES))
MAKEFLAGS += --no-print-directory

user-make = $(MAKE) -C user O=$(build)/user
tests-make = $(MAKE) -C selftests O=$(build)/selftests USER_O=$(build)/user
san-user-make = $(MAKE) -C user O=$(build)/san/user SANITIZE=1
san-tests-make = $(MAKE) -C selftests O=$(build)/san/selftests USER_O=$(build)/san/user SANITIZE=1

all: module user

help:
	@echo 'Offline, installing no package:'
	@echo '  all              module and user space        [KDIR=DIR] [O=DIR] [WERROR=1] [LLVM=1]'
	@echo '  module, user     one of the two'
	@echo '  install          user space                   [DESTDIR=DIR] [PREFIX=DIR]'
	@echo '  modules_install  the module                   [KDIR=DIR] [INSTALL_MOD_PATH=DIR]'
	@echo '  clean'
	@echo 'On Debian 12 or 13, installing and downloading what is missing:'
	@echo '  deps             the packages that demo, the tests and lint need'
	@echo '  deb              Debian packages, in build/deb'
	@echo '  demo             record a pipeline in a guest and show it; on any distribution'
	@echo '  test             host and guest tests         [KERNELS=...] [TESTS=...] [SET=...]'
	@echo '  test-all         every test on every kernel, the debug ones too  [KSRC=DIR]'
	@echo "  test-perf        perf's own tests, on the module and with perfmirror as perf record"
	@echo '  test-install     as root: the packages and a clone, installed in a scratch root'
	@echo '  kselftest-install  guest tests, for run_kselftest.sh [KDIR=DIR] [INSTALL_PATH=DIR]'
	@echo '  coverage         the lines that the tests reach [TESTS=...] [SET=...]'
	@echo '  stress           [SECONDS=60] [SEED=N] [KERNELS=...]'
	@echo '  fuzz             [SECONDS=60] [SEED=N] [FUZZERS=...]'
	@echo '  bench            cost beside perf             [KERNELS=...] [QUICK=1]'
	@echo '  lint             [CHECKS=...]'
	@echo '  baseline         freeze a release for the tests RELEASE=VERSION'
	@echo '  format           apply clang-format'

module:
	scripts/build-module $(KDIR)

user:
	+$(user-make) all

install:
	+$(user-make) install

modules_install: module
	scripts/build-module $(KDIR) INSTALL_MOD_DIR=updates \
		$(if $(INSTALL_MOD_PATH),INSTALL_MOD_PATH=$(abspath $(INSTALL_MOD_PATH))) modules_install
# kbuild skips depmod where the headers have no System.map, as Debian's do not.
	$(if $(INSTALL_MOD_PATH),,/sbin/depmod $(shell cut -d'"' -f2 $(KDIR)/include/generated/utsrelease.h))

clean:
	$(if $(filter $(build)/%,$(CURDIR)/ $(HOME)/)$(filter /,$(build)),$(error O=$(O) is not a build folder))
	rm -rf $(build)

workloads: user
	+$(tests-make) workloads

guest-tests: workloads
	+$(tests-make) guest-tests

# Workloads stay plain: a sanitizer would add mappings and threads of its own.
host-tests: workloads
	+$(san-user-make) all
	+$(san-tests-make) host-tests

deps:
	@scripts/deps

deb:
	@scripts/deps deb
	@scripts/build-deb

cross-deps: deps
	@ARCH=$(other-arch) scripts/deps

demo: deps
	@scripts/demo

test: $(if $(filter %-$(other-arch),$(KERNELS)),cross-deps,deps)
	@$(if $(filter debug%,$(KERNELS)),scripts/deps debug)
	@STRESS_SECONDS=$${STRESS_SECONDS:-30} \
		scripts/run-tests --tests '$(TESTS)' --set '$(SET)' $(KERNELS) host

test-perf: deps
	@scripts/test-perf

test-all:
	@KERNELS='6.1 6.12 6.1-$(other-arch) $(other-kernels) debug debug-rt' STRESS_SECONDS=60 \
		scripts/run-steps test test-perf

coverage: deps
	@scripts/deps coverage
	@STRESS_SECONDS=$${STRESS_SECONDS:-30} scripts/coverage --tests '$(TESTS)' --set '$(SET)'

test-install: deps
	@scripts/deps test-install
	@scripts/test-install

kselftest-install: guest-tests
	@scripts/install-kselftest $(KDIR) $(or $(INSTALL_PATH),$(build)/kselftest_install) $(TESTS)

stress: deps
	@$(if $(SECONDS),STRESS_SECONDS=$(SECONDS)) $(if $(SEED),STRESS_SEED=$(SEED)) \
		scripts/run-tests --tests stress_test $(KERNELS)

fuzz: deps
	@scripts/fuzz $(if $(SECONDS),--seconds $(SECONDS)) $(if $(SEED),--seed $(SEED)) $(FUZZERS)

bench: deps
	@scripts/bench $(if $(QUICK),--quick) $(KERNELS)

lint: cross-deps
	@scripts/lint $(CHECKS)

baseline: deps
	$(if $(RELEASE),,$(error give the version, as in: make baseline RELEASE=0.3.0))
	@scripts/baseline $(RELEASE)

format:
	@scripts/lint --format

.PHONY: all help module user install modules_install clean workloads guest-tests host-tests \
	deps cross-deps deb demo test test-perf test-all test-install \
	kselftest-install coverage stress fuzz bench lint format baseline
