# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# libperfmirror and the perfmirror tool:
#   make O=DIR [SANITIZE=1] [WERROR=1] [all | install [DESTDIR=DIR] [PREFIX=DIR]]

O ?= $(abspath ../build/user)
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

version := $(shell sed -n 's/^.define PERFMIRROR_VERSION "\(.*\)"/\1/p' include/perfmirror/perfmirror.h)
soname := libperfmirror.so.1

CFLAGS ?= -O2 -g
sanitizers := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all \
			       -fno-omit-frame-pointer)
flags := -std=gnu11 -D_GNU_SOURCE= -D_FILE_OFFSET_BITS=64 -Iinclude -I../uapi \
	 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wstrict-prototypes -Wvla \
	 $(if $(WERROR),-Werror) -fno-strict-aliasing $(sanitizers)
libs := -luring -lzstd

lib-objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard lib/*.c)))
cli-objects := $(patsubst %.c,$(O)/%.o,$(sort $(wildcard cli/*.c)))

all: $(O)/perfmirror $(O)/libperfmirror.a $(O)/libperfmirror.so

$(lib-objects): flags += -fPIC -fvisibility=hidden -fno-semantic-interposition

$(O)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(flags) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/libperfmirror.a: $(lib-objects)
	rm -f $@
	$(AR) rcs $@ $^

$(O)/$(soname): $(lib-objects) lib/libperfmirror.map
	$(CC) $(sanitizers) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,$(soname) \
		-Wl,--version-script=lib/libperfmirror.map -o $@ $(lib-objects) $(libs)

$(O)/libperfmirror.so: $(O)/$(soname)
	ln -sf $(soname) $@

# With the library linked in, the tool is one file that can be copied into a guest.
$(O)/perfmirror: $(cli-objects) $(O)/libperfmirror.a
	$(CC) $(sanitizers) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(libs)

install: all
	install -D -t $(DESTDIR)$(BINDIR) $(O)/perfmirror
	install -D -m 644 -t $(DESTDIR)$(LIBDIR) $(O)/libperfmirror.a $(O)/$(soname)
	ln -sf $(soname) $(DESTDIR)$(LIBDIR)/libperfmirror.so
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/perfmirror include/perfmirror/*.h
	install -D -m 644 -t $(DESTDIR)$(INCLUDEDIR)/linux ../uapi/linux/perfmirror.h
	install -d $(DESTDIR)$(LIBDIR)/pkgconfig
	sed -e '/^#/d' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@INCLUDEDIR@|$(INCLUDEDIR)|' \
		-e 's|@VERSION@|$(version)|' lib/libperfmirror.pc.in \
		>$(DESTDIR)$(LIBDIR)/pkgconfig/libperfmirror.pc

-include $(lib-objects:.o=.d) $(cli-objects:.o=.d)

.PHONY: all install
.DELETE_ON_ERROR:
