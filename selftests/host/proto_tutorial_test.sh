#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Follows the code blocks of docs/prototypes.md, and builds the examples outside the tree.
# test-timeout: 900

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

export PERFMIRROR="$PERFMIRROR_SOURCE"

# block LANGUAGE
block()
{
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$PERFMIRROR/docs/prototypes.md"
}

mkdir tutorial
block make >tutorial/Kbuild
block c >tutorial/rename.c
(cd tutorial && sh -ec "$(block sh)") >output 2>&1
check_eq "the tutorial's command succeeds" 0 $?
check_match "it shows the record" " $(block text)\$" "$(cat output)"
check_eq "it leaves nothing in the folder" "Kbuild rename.c" "$(cd tutorial && echo *)"

echo 'not C' >>tutorial/rename.c
(cd tutorial && sh -ec "$(block sh)") >output 2>&1
check_match "an edit is built, and an error in it shown" 'rename\.c:[0-9:]* error' "$(cat output)"

kdir=$("$PERFMIRROR/scripts/kernel" 6.12)/build
release=$(cut -d'"' -f2 "$kdir/include/generated/utsrelease.h")
mkdir -p headers/linux
cp "$PERFMIRROR"/uapi/linux/*.h "$PERFMIRROR"/kmod/include/linux/*.h headers/linux
cp -R "$PERFMIRROR/kmod/examples" .
check "the examples build with their own Makefile" env -u MAKEFLAGS -u O \
	make -C examples KDIR="$kdir" CONFIG_DEBUG_INFO_BTF_MODULES= PERFMIRROR_HEADERS=../headers \
	PERFMIRROR_SYMVERS="${PERFMIRROR_BUILD:-$PERFMIRROR/build}/$release/Module.symvers"
for name in exec signal; do
	check "$name needs perfmirror.ko" grep -qa depends=perfmirror examples/perfmirror_$name.ko
	check "$name is under 100 lines" test "$(wc -l <examples/perfmirror_$name.c)" -lt 100
done
tap_done
