# shellcheck shell=bash
# Functions that the scripts share. Like scripts/setup, this file must work with bash 3.2.

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# Prints the comment at the top of the running script, from its "usage:" line on, and exits.
usage() {
  # shellcheck disable=SC2154  # Each script sets it.
  sed -n -e '/^[^#]/q' -e '/^# usage:/,$s/^# \{0,1\}//p' "$checkout/scripts/${0##*/}" >&2
  exit 2
}

# Prints this machine's Debian mirrors as a sources.list for the given release.
debian_sources() {
  local sources
  # shellcheck disable=SC2016  # apt expands these.
  sources=$(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Origin: Debian' |
    sed -nE "s/^(\S+) [a-z]+(-updates|-security)?$/deb \1 $1\2 main/p" | sort -u)
  [ -n "$sources" ] || fail "apt knows no mirror of Debian. Run apt-get update."
  echo "$sources"
}
