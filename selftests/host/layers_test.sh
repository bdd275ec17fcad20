#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# The linter's check of the folders' order finds each way to break it.

. "$PERFMIRROR_TESTLIB/tap.sh"

# verdict FILE LINE: what the check says of a copy of the sources with LINE added to FILE.
verdict()
{
	rm -rf tree
	mkdir tree
	cp -R "$PERFMIRROR_SOURCE/kmod" "$PERFMIRROR_SOURCE/user" tree
	mkdir -p "tree/${1%/*}"
	echo "$2" >>"tree/$1"
	"$PERFMIRROR_SOURCE/scripts/check-layers" tree 2>&1
	echo "status $?"
}

# refused NAME FILE LINE MESSAGE
refused()
{
	check_eq "$1" "$(verdict "$2" "$3")" "$2:1: $4
status 1"
}

check_eq 'an include that points down' \
	"$(verdict kmod/stream/new.c '#include "core/ring.h"')" 'status 0'
refused 'one that points up' kmod/core/new.c '#include "stream/read.h"' \
	'stream/read.h is not in a folder below core/'
refused 'one to the top' kmod/stream/new.c '#include "main.c"' \
	'main.c is not in a folder below stream/'
refused 'one in angle brackets' kmod/core/new.c '#include <stream/read.h>' \
	'stream/read.h is not in a folder below core/'
refused 'one through the parent folder' kmod/core/new.c '#include "core/../main.c"' \
	'core/../main.c must be named by its path from kmod/'
refused 'one to the same level' user/lib/print/new.c '#include "replay/replay.h"' \
	'replay/replay.h is not in a folder below print/'
refused 'an encoder that needs proto/' kmod/record/new.c '#include "proto/write.h"' \
	'proto/write.h is not in a folder below record/'
check_match 'a circle within a folder' 'contains a loop.* proto/registry .*status 1' \
	"$(LC_ALL=C verdict kmod/proto/check.c '#include "proto/registry.h"' | tr '\n' ' ')"
refused 'a new folder' user/lib/new/new.c '' 'scripts/check-layers gives this folder no level'
refused 'one between two parts of a folder' user/lib/file/read/new.c '#include "file/write/sink.h"' \
	'file/write/sink.h is not in a folder below file/read/'
refused 'one that points up in the tool' user/cli/options/new.c '#include "session/session.h"' \
	'session/session.h is not in a folder below options/'
refused 'one from the library to the tool' user/lib/print/new.c '#include "common/cli.h"' \
	'common/cli.h must be named by its path from user/lib/'
tap_done
