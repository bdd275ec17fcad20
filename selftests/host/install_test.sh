#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The installed library: its exports, and a program built against it in C and in C++.
# shellcheck disable=SC2046 # pkg-config prints a list of words

# shellcheck source=selftests/lib/cli.sh
. "$PERFMIRROR_TESTLIB/cli.sh"

prefix=$PWD/prefix
check "make install" env -u MAKEFLAGS make -s -j2 -C "$PERFMIRROR_SOURCE/user" O="$PWD/build" \
	CFLAGS=-O0 SANITIZE= PREFIX="$prefix" install
library=$prefix/lib/libperfmirror.so
check_match "the soname" 'SONAME +libperfmirror\.so\.1$' "$(objdump -p "$library")"
check_same "it exports what the headers declare, with versions, and no more" \
	"$(sed -nE 's/^ \* (perfmirror_[a-z_]+)\(\) - .*/\1/p' "$prefix"/include/perfmirror/*.h | sort)" \
	"$(nm -D --defined-only "$library" | awk '$2 != "A" { print $3 }' |
		sed -E 's/^([^@]*)$/\1 has no version/; s/@@PERFMIRROR_[0-9.]+$//' | sort)"

# The program is the one that the documentation shows.
awk '/^```c$/ { n++; on = n == 1; next } /^```$/ { on = 0 } on' \
	"$PERFMIRROR_SOURCE/docs/library.md" >example.c
export PKG_CONFIG_PATH="$prefix/lib/pkgconfig" LD_LIBRARY_PATH="$prefix/lib"
file=$PERFMIRROR_FIXTURES/format-1.data
for compiler in 'cc -std=c11' 'clang++ -x c++ -std=c++11'; do
	rm -f example
	# shellcheck disable=SC2086 # several words
	check "$compiler builds the example" $compiler -Wall -Wextra -Werror -o example example.c \
		$(pkg-config --cflags --libs libperfmirror)
	check_same "which lists the mapped files" \
		"$(jq -r 'select(.type == "MMAP2") | "\(.pid) \(.filename)"' "${file%.*}.json")" \
		"$(./example "$file")"
done
tap_done
