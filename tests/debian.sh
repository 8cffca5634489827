# Sourced by the scripts that need system packages.

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalent of these Debian packages, then run this again: $*" >&2
    return 1
  fi
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
