# SPDX-License-Identifier: GPL-2.0-only
# The benchmark's parallel build: gcc's compiler and the assembler, on preprocessed files.

sources := $(wordlist 1,$(LIMIT),$(wildcard /work/build/*.i))

all: $(notdir $(sources:.i=.o))

%.o: /work/build/%.i
	cc1 -quiet -fpreprocessed -O2 -g -o $*.s $<
	as -o $@ $*.s
