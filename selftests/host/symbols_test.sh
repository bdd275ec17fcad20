#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The names that libperfmirror brings into a program that links it.

# shellcheck source=selftests/lib/tap.sh
. "$PERFMIRROR_TESTLIB/tap.sh"

# The plain build, since the sanitizers define symbols of their own.
folder=${PERFMIRROR_BUILD:-$PERFMIRROR_SOURCE/build}/user
archive=$folder/libperfmirror.a
shared=$folder/libperfmirror.so

# Prints NAME@@NODE for each function in the version script.
listed()
{
	awk '$2 == "{" { node = $1 } /^\t[[:alnum:]_]+;$/ { sub(/;/, ""); print $1 "@@" node }' \
		"$PERFMIRROR_SOURCE/user/lib/libperfmirror.map" | sort
}

# The absolute symbols are the version nodes themselves.
exported()
{
	nm -D --defined-only "$shared" | awk '$2 != "A" { print $3 }' | sort
}

# Only what the public headers declare has default visibility.
declared_public()
{
	readelf -sW "$archive" | awk '$5 != "LOCAL" && $6 == "DEFAULT" && $7 != "UND" { print $8 }' |
		sort
}

globals=$(nm -g --defined-only "$archive" | awk 'NF == 3 { print $3 }')
check_match "nm lists the static library's globals" '^perfmirror_version$' "$globals"
check_eq "each of them starts with perfmirror_" '' "$(grep -v '^perfmirror_' <<<"$globals")"

check_match "the version script is understood" '^perfmirror_version@@PERFMIRROR_0\.1$' "$(listed)"
check "the shared library exports what the version script lists, and no more" \
	diff <(listed) <(exported)
check "the version script lists every public function" \
	diff <(listed | sed 's/@.*//' | sort) <(declared_public)
tap_done
