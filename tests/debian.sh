# Sourced by the scripts that need system packages.

install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "Install your system's equivalent of these Debian packages, then run this again: $*" >&2
    return 1
  fi
  local as_root=()
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  # Scripts that run side by side take turns, since apt refuses a second caller.
  local apt=(flock tests/debian.sh "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# Makes the virtual environment $1, with the PyPI packages that follow.
python_tools() {
  python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv
  [ -x "$1/bin/pip" ] || python3 -m venv "$1"
  "$1/bin/pip" install --quiet --no-compile --disable-pip-version-check "${@:2}"
}
