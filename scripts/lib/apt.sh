# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154
# Unpacks signed Debian packages without installing them. apt runs on private
# lists below ./apt, so it needs no privilege and the machine's state stays
# as it is. Needs arch.sh.

keyring=/usr/share/keyrings/debian-archive-keyring.gpg

# The Debian release that this machine runs, if any.
host_suite()
(
	# shellcheck source=/dev/null
	. /etc/os-release
	[[ ${ID-} != debian ]] || echo "${VERSION_CODENAME-}"
)

# The sources of this machine's apt that may be mirrors of Debian. apt knows a
# source's origin only after an update, so on Debian the usual folder names count too.
listed_mirrors()
{
	if [[ ${PERFMIRROR_MIRROR-} ]]; then
		echo "${PERFMIRROR_MIRROR%/}"
	elif command -v apt-get >/dev/null; then
		# shellcheck disable=SC2016 # apt expands these
		{
			apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian'
			[[ -z $(host_suite) ]] ||
				apt-get indextargets --format '$(REPO_URI)' --no-release-info |
				grep -E '/debian(-security)?(\.list)?/?$' || true
		} | sed 's,/$,,'
	fi
}

# mirrors_for SUITE: where to look for it. A mirror has all suites, whichever are
# listed, but security updates are in a folder beside it.
mirrors_for()
{
	local listed

	listed=$(listed_mirrors)
	case $1 in
	*-security) grep security <<<"$listed" || true; sed '/security/d; /./s/$/-security/' <<<"$listed" ;;
	*) sed '/security/d' <<<"$listed"; sed -n 's/-security$//p' <<<"$listed" ;;
	esac | awk 'NF && !seen[$0]++'
}

can_fetch_from_debian()
{
	command -v apt-get >/dev/null && command -v dpkg-deb >/dev/null && [[ $(listed_mirrors) ]]
}

# apt_add SUITE: from the first mirror that has it with Debian's signature.
apt_add()
{
	local mirror

	for mirror in $(mirrors_for "$1"); do
		echo "deb [signed-by=$keyring] $mirror $1 main" >"apt/sources/$1.list"
		apt-get -c apt/conf -qq --error-on=any update 2>>apt/errors && return
	done
	rm -f "apt/sources/$1.list"
	return 1
}

# apt_open ARCH SUITE: makes the other functions see this suite alone. A release
# comes with its security updates, and backports with their release.
apt_open()
{
	local release=${2%-backports}

	can_fetch_from_debian ||
		die "this needs apt, and a mirror of Debian in its sources or in PERFMIRROR_MIRROR;" \
			"'scripts/vm --kernel host' needs neither"
	[[ -r $keyring ]] || die "$keyring is missing; 'make deps' installs it"
	rm -rf apt
	mkdir -p apt/lists/partial apt/archives/partial apt/sources
	touch apt/status apt/sources.list
	cat >apt/conf <<-EOF
		#clear APT::Update;
		#clear APT::Architectures;
		#clear APT::Default-Release;
		APT::Architecture "${deb_arch[$1]}";
		APT::Architectures { "${deb_arch[$1]}"; };
		APT::Sandbox::User "$(id -un)";
		Dir::Etc::SourceList "$PWD/apt/sources.list";
		Dir::Etc::SourceParts "$PWD/apt/sources";
		Dir::Etc::Preferences "/dev/null";
		Dir::Etc::PreferencesParts "/dev/null";
		Dir::State::Lists "$PWD/apt/lists";
		Dir::State::Status "$PWD/apt/status";
		Dir::State::Extended_States "$PWD/apt/extended_states";
		Dir::Cache "$PWD/apt";
		Dir::Cache::pkgcache "pkgcache.bin";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Debug::NoLocking "true";
	EOF
	{ apt_add "$release" && { [[ $2 == "$release" ]] || apt_add "$2"; }; } ||
		die "no mirror in apt's sources has Debian's $2; set PERFMIRROR_MIRROR to one." \
			"apt says: $(<apt/errors)"
	if [[ $2 == "$release" ]]; then
		apt_add "$2-security" || say "no mirror has $2-security; going on without it"
	else
		echo "APT::Default-Release \"$2\";" >>apt/conf
	fi
}

# apt_names PREFIX: the packages whose names start so.
apt_names()
{
	apt-cache -c apt/conf pkgnames "$1"
}

# apt_dependency PACKAGE PATTERN: PACKAGE's dependency that matches PATTERN.
apt_dependency()
{
	apt-cache -c apt/conf depends "$1" |
		awk -v want="$2" '/Depends:/ && $2 ~ want && !n++ { print $2 }
				  END { exit !n }' ||
		die "Debian's $1 is missing, or does not depend on $2"
}

# apt_unpack DIR PACKAGE...: with /bin and /lib merged into /usr.
apt_unpack()
{
	local dir=$1 conf=$PWD/apt/conf name

	shift
	say "downloading $1${2:+ and $(($# - 1)) more}"
	(cd apt/archives && apt-get -c "$conf" -qq download "$@")
	for name in bin sbin lib lib64; do
		mkdir -p "$dir/usr/$name"
		ln -sfn "usr/$name" "$dir/$name"
	done
	for name in apt/archives/*.deb; do
		dpkg-deb --fsys-tarfile "$name" |
			tar -x --no-same-owner --keep-directory-symlink -C "$dir"
	done
	rm -rf apt
}

# apt_unpack_with_dependencies DIR PACKAGE...
apt_unpack_with_dependencies()
{
	local packages

	packages=$(apt-get -c apt/conf --simulate --no-install-recommends install "${@:2}" |
		awk '$1 == "Inst" { print $2 "=" substr($3, 2) }' | tac)
	# shellcheck disable=SC2086 # a list of words
	apt_unpack "$1" $packages
}
