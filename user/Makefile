# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# libperfmirror and the perfmirror tool:
#   make O=DIR [SANITIZE=1] [WERROR=1] [all | install [DESTDIR=DIR] [PREFIX=DIR]]

O ?= $(abspath ../build/user)
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man

version := $(shell sed -n 's/^.define PERFMIRROR_VERSION "\(.*\)"/\1/p' include/perfmirror/perfmirror.h)
soname := libperfmirror.so.1
date = $(shell date -u +%F $(if $(SOURCE_DATE_EPOCH),-d @$(SOURCE_DATE_EPOCH)))

CFLAGS ?= -O2 -g
sanitizers := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all \
			       -fno-omit-frame-pointer)
# scripts/coverage marks its build folders.
ifneq ($(wildcard $(O)/.coverage),)
sanitizers :=
override CFLAGS += --coverage -fprofile-update=atomic -fprofile-abs-path
override CPPFLAGS += -include ../selftests/lib/coverage.h
endif
flags := -std=gnu11 -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 -Iinclude -Ilib -I../uapi \
	 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wvla \
	 $(if $(WERROR),-Werror) -fno-strict-aliasing $(sanitizers)
libs := -luring -lzstd -lelf -ltraceevent -pthread

lib-objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard lib/*/*.c lib/*/*/*.c)))
cli-objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard cli/*.c cli/*/*.c)))
shim-objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard preload/*.c)))
headers := $(addprefix include/perfmirror/,perfmirror.h \
	     $(filter-out perfmirror.h,$(sort $(notdir $(wildcard include/perfmirror/*.h)))))
pages := $(addprefix $(O)/man/,perfmirror.1 libperfmirror.3 perfmirror.4)

shim := $(O)/libperfmirror-preload.so

all: $(O)/perfmirror $(O)/libperfmirror.a $(O)/libperfmirror.so $(shim) $(O)/new

$(lib-objects): flags += -fPIC -fvisibility=hidden -fno-semantic-interposition
$(cli-objects): flags += -Icli
$(shim-objects): flags += -fPIC

# So that the call chains that doctor compares have some of its own frames.
$(filter $(O)/cli/doctor/%,$(cli-objects)): flags += -fno-omit-frame-pointer

$(O)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Made anew, since ar would replace a member by another folder's file of the same name.
$(O)/libperfmirror.a: $(lib-objects)
	rm -f $@
	$(AR) rcs $@ $^

$(O)/$(soname): $(lib-objects) lib/libperfmirror.map
	$(CC) $(sanitizers) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(soname) \
		-Wl,--version-script=lib/libperfmirror.map -o $@ $(lib-objects) $(libs)

$(O)/libperfmirror.so: $(O)/$(soname)
	ln -sf $(soname) $@

# It takes a few objects of the library, and exports only what it replaces of libc.
$(shim): $(shim-objects) $(O)/libperfmirror.a
	$(CC) $(sanitizers) $(CFLAGS) $(LDFLAGS) -shared -Wl,--exclude-libs=ALL -o $@ $^

# With the library linked in, the tool is one file that can be copied into a guest.
$(O)/perfmirror: $(cli-objects) $(O)/libperfmirror.a
	$(CC) $(sanitizers) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs)

# Here "perfmirror new" finds the checkout's templates.
$(O)/new:
	@mkdir -p $(@D)
	ln -sfn $(abspath ../scripts/new) $@

# A page is its frame from man/ around a page of docs/ and the headers' comments.
$(O)/man/perfmirror.1: ../docs/cli.md
$(O)/man/libperfmirror.3: ../docs/library.md $(headers)
$(O)/man/perfmirror.4: ../docs/abi.md ../uapi/linux/perfmirror.h

$(pages): $(O)/man/%: man/%.in $(wildcard man/*.awk man/*.sed) include/perfmirror/perfmirror.h
	@mkdir -p $(@D)
	awk -f man/kernel-doc.awk /dev/null $(page-headers) >$@.md
	awk -f man/outline.awk $(filter %.md,$^) $@.md >$@.outline
	lowdown -Tman --nroff-nolinks --nroff-no-skiphtml --out-no-smarty --parse-no-autolink \
		--parse-no-intraemph --parse-no-metadata --parse-no-super -o $@.roff $@.outline
	sed -f man/lowdown.sed $@.roff >$@.body
	sed -e 's/@VERSION@/$(version)/' -e 's/@DATE@/$(date)/' \
		-e '/^@BODY@$$/{r $@.body' -e 'd;}' $< >$@

$(O)/man/libperfmirror.3: page-headers := $(headers)
$(O)/man/perfmirror.4: page-headers := ../uapi/linux/perfmirror.h

# A module must not see the C library's headers, so prototypes get a folder of their own.
prototype-headers := $(DESTDIR)$(INCLUDEDIR)/perfmirror/kmod
kit := $(DESTDIR)$(DATADIR)/perfmirror/new
# What a guest is built from, for the tests of a prototype.
guest-sources := Kbuild Makefile LICENSES docs kmod scripts uapi user \
	selftests/Makefile selftests/config selftests/lib selftests/workloads

install: all $(pages)
	install -D -t $(DESTDIR)$(BINDIR) $(O)/perfmirror
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libperfmirror.a $(O)/$(soname)
	ln -sf $(soname) $(DESTDIR)$(LIBDIR)/libperfmirror.so
	install -D -m 644 -t $(DESTDIR)$(BINDIR)/../lib/perfmirror $(shim)
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/perfmirror $(headers)
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/linux ../uapi/linux/perfmirror.h
	install -D -m 644 -t $(prototype-headers)/linux ../kmod/include/linux/*.h
	ln -sf ../../../linux/perfmirror.h $(prototype-headers)/linux
	install -m 644 -t $(prototype-headers) ../kmod/compat/btf.sh ../kmod/compat/prototype_btf.sh
	install -D -m 644 -t $(kit) ../scripts/new/*
	install -m 644 ../kmod/examples/Makefile $(kit)/module.mk
	tar -C .. -czf $(kit)/source.tar.gz --sort=name --owner=0 --group=0 --mtime='$(date) UTC' \
		$(guest-sources)
	chmod 644 $(kit)/source.tar.gz
	for page in $(pages); do \
		install -D -m 644 -t $(DESTDIR)$(MANDIR)/man$${page##*.} $$page || exit; \
	done
	install -D -m 644 completion.bash $(DESTDIR)$(DATADIR)/bash-completion/completions/perfmirror
	install -D -m 644 -t $(DESTDIR)$(DATADIR)/perfmirror 70-perfmirror.rules
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed -e '/^#/d' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(version)|' lib/libperfmirror.pc.in \
		>$(DESTDIR)$(LIBDIR)/pkgconfig/libperfmirror.pc
	chmod 644 $(DESTDIR)$(LIBDIR)/pkgconfig/libperfmirror.pc

-include $(lib-objects:.o=.d) $(cli-objects:.o=.d) $(shim-objects:.o=.d)

.PHONY: all install
.DELETE_ON_ERROR:
