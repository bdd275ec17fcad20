#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# What "make install" lays down: headers, examples, the manual and the completion.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

unset MAKEFLAGS MFLAGS MAKELEVEL
usr=$PWD/stage/opt/pm
export PKG_CONFIG_PATH=$usr/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$PWD/stage
PATH=$usr/bin:$PATH

# page NAME.SECTION: as text, with no line broken.
page()
{
	mandoc -T ascii -O width=1000 "$usr/share/man/man${1##*.}/$1" | sed 's/.\x08//g'
}

# has_words WORD...: on standard input.
has_words()
{
	local text word status=$(($# == 0))

	text=$(cat)
	for word; do
		grep -qE -- "(^|[^-[:alnum:]_])$word([^-[:alnum:]_]|\$)" <<<"$text" && continue
		echo "missing: $word"
		status=1
	done
	return "$status"
}

# offers WORD...: what the last word of "perfmirror WORD..." is completed to.
offers()
{
	COMP_WORDS=(perfmirror "$@") COMP_CWORD=$#
	_perfmirror perfmirror "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

# The real one works only at a prompt.
compopt()
{
	printf '(%s)' "$2"
}

check "make install" make -s -C "$PERFMIRROR_SOURCE" DESTDIR="$PWD/stage" PREFIX=/opt/pm install
check_eq "nothing lands outside PREFIX" stage/opt/pm "$(echo stage/*/*)"
version=$(pkg-config --modversion libperfmirror)
check_eq "the tool has the library's version" "perfmirror $version" "$(perfmirror --version)"
check "so has dkms.conf" grep -x "PACKAGE_VERSION=\"$version\"" "$PERFMIRROR_SOURCE/dkms.conf"

shim=$usr/lib/perfmirror/libperfmirror-preload.so
check_eq "the shim exports only what it replaces" \
	"execl execle execlp execv execve execveat execvp execvpe fexecve posix_spawn posix_spawnp syscall" \
	"$(nm -D --defined-only "$shim" | awk '{ print $3 }' | xargs)"
check_match "the tool finds it, and gets as far as the device" 'the (perfmirror )?module|no permission' \
	"$(perfmirror run -- true 2>&1)"

mapfile -t functions < <(nm -D --defined-only "$usr/lib/libperfmirror.so" |
	awk '$2 != "A" { sub(/@.*/, ""); print $3 }' | sort)
check_same "the version script lists the exports, and no more" "$(printf '%s\n' "${functions[@]}")" \
	"$(grep -oE 'perfmirror_[a-z_0-9]+' "$PERFMIRROR_SOURCE/user/lib/libperfmirror.map" | sort)"
for header in "$usr"/include/{linux,perfmirror}/*.h; do
	check "${header#"$usr/include/"} stands alone, as C++" \
		clang++ -x c++ -std=c++11 -Wall -Wextra -Werror -fsyntax-only -I"$usr/include" \
		-include "$header" /dev/null
done
folder=$(pkg-config --variable=prototype_includedir libperfmirror)
check "prototypes find both their headers" ls -L "$folder"/linux/perfmirror{,_prototype}.h

cp -R "$PERFMIRROR_SOURCE/user/examples" .
check "the examples build through pkg-config" make -C examples CFLAGS='-Wall -Wextra -Werror'
check_match "live runs with the shared library" 'give a command' \
	"$(LD_LIBRARY_PATH=$usr/lib examples/live 2>&1)"
check_eq "uring does without it" liburing \
	"$(objdump -p examples/uring | grep NEEDED | grep -oE 'lib(uring|perfmirror)')"

check "the manual is well formed" mandoc -T lint -W warning "$usr"/share/man/man?/*
check "libperfmirror(3) declares each function" \
	has_words "${functions[@]}" < <(page libperfmirror.3 | grep -E '^ {8,}[a-z_].*perfmirror_\w+\((.*[;,])?$')
mapfile -t names < <(grep -oE '\<(PERFMIRROR|perfmirror)_\w*[A-Za-z0-9]\>' "$usr/include/linux/perfmirror.h")
check "perfmirror(4) has each name of the device's header" has_words "${names[@]}" < <(page perfmirror.4)

# shellcheck source=user/completion.bash
. "$usr/share/bash-completion/completions/perfmirror"
mapfile -t commands < <(grep -oE '\<cmd_[a-z]+' "$PERFMIRROR_SOURCE/user/cli/main.c" | cut -c5-)
check "each command is completed" has_words "${commands[@]}" < <(offers '')
for command in '' "${commands[@]}"; do
	mapfile -t options < <(perfmirror ${command:+"$command"} --help | grep -E '^ {2,6}-' |
		sed -E 's/^ +//; s/  .*//' | grep -oE -- '(^| )--?[A-Za-z][-a-z0-9]*' | tr -d ' ')
	check "perfmirror(1) has each option of ${command:-the tool}" \
		has_words "${options[@]}" < <(page perfmirror.1)
	check "each option of ${command:-the tool} is completed" \
		has_words "${options[@]}" < <(offers ${command:+"$command"} -)
done
check_eq "a command's start is completed" record "$(offers rec)"
check_eq "a clock is completed" 'monotonic monotonic_raw' "$(offers record -k mono)"
check_eq "also after =" boottime "$(offers record --clockid = b)"
check_eq "a file is left to the shell" '(default)' "$(offers dump -i '')"
check "a pid is completed" has_words $$ < <(offers trace -p '')
check "a program is completed after --" has_words mandoc < <(offers record -- mando)
tap_done
