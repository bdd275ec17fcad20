# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Unpacks signed Debian packages without installing them. apt runs on private
# lists below ./apt, so it needs no privilege and the machine's state stays
# as it is.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# mirror_of SUITE: where this machine's apt gets SUITE from.
mirror_of()
{
	local uri

	# shellcheck disable=SC2016 # apt expands these
	uri=$(apt-get indextargets --no-release-info \
		--format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v suite="$1" '$1 == suite && $2 == "main" && !n++ { print $3 }')
	[[ $uri ]] || die "apt has no source for Debian's $1; add one"
	echo "$uri"
}

# apt_open SUITE...: makes the other functions see these suites alone.
apt_open()
{
	local suite mirror

	need apt-get dpkg-deb
	mkdir -p apt/lists/partial apt/archives/partial apt/none
	: >apt/status
	for suite; do
		case $suite in
		*-security) mirror=$(mirror_of "$suite") ;;
		*) mirror=$(mirror_of bookworm) ;;
		esac
		echo "deb [arch=amd64 signed-by=$keyring] $mirror $suite main"
	done >apt/sources.list
	apt_options=(
		-o "Dir::Etc::SourceList=$PWD/apt/sources.list"
		-o "Dir::Etc::SourceParts=$PWD/apt/none"
		-o "Dir::State::Lists=$PWD/apt/lists"
		-o "Dir::State::Status=$PWD/apt/status"
		-o "Dir::State::Extended_States=$PWD/apt/extended_states"
		-o "Dir::Cache=$PWD/apt"
		-o "APT::Sandbox::User=$(id -un)"
		-o Acquire::Languages=none -o Acquire::Retries=3
		-o Debug::NoLocking=1
	)
	apt-get "${apt_options[@]}" -qq --error-on=any update
}

# apt_dependency PACKAGE PATTERN: PACKAGE's dependency that matches PATTERN.
apt_dependency()
{
	apt-cache "${apt_options[@]}" depends "$1" |
		awk -v want="$2" '/Depends:/ && $2 ~ want && !n++ { print $2 }
				  END { exit !n }' ||
		die "Debian's $1 is missing, or does not depend on $2"
}

# apt_closure PACKAGE: it and all that it needs, each as NAME=VERSION.
apt_closure()
{
	apt-get "${apt_options[@]}" --simulate --no-install-recommends install "$1" |
		awk '$1 == "Inst" { print $2 "=" substr($3, 2) }'
}

# apt_unpack DIR PACKAGE...
apt_unpack()
{
	local dir=$1 deb

	shift
	say "downloading $1${2:+ and $(($# - 1)) more}"
	(cd apt/archives && apt-get "${apt_options[@]}" -qq download "$@")
	for deb in apt/archives/*.deb; do
		dpkg-deb -x "$deb" "$dir"
	done
	rm -rf apt
}
