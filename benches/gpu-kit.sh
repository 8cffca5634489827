#!/usr/bin/env bash
# Builds a folder that tests and times shproj on another machine's GPU, with no Rust there.
# Usage: gpu-kit.sh [FOLDER]. The default is target/gpu-kit. Copy it, and start its run.sh.
set -euo pipefail
repository=$(cd "$(dirname "$0")/.." && pwd)
kit=${1:-$repository/target/gpu-kit}
if [ -n "$(ls -A "$kit" 2>/dev/null)" ] && [ ! -f "$kit/programs/speed.gz" ]; then
  echo "$kit holds other files; give a new or empty folder" >&2
  exit 1
fi
mkdir -p "$kit/programs" "$kit/tests"
kit=$(cd "$kit" && pwd)
cd "$repository"

programs=$(cargo build --locked --release --bin shproj --test suite --bench speed --message-format json-render-diagnostics |
  sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
while read -r program; do
  name=$(basename "$program")
  strip -o "$kit/programs/${name%-*}" "$program"
  gzip --force "$kit/programs/${name%-*}"
done <<<"$programs"
cp -R assets docs README.md "$kit"
cp -R tests/{files,fuzzed,golden,refused,saved} "$kit/tests"
cp benches/gpu-kit-run.sh "$kit/run.sh"

kilobytes=$(du -sk "$kit" | cut -f 1)
echo "$kit: $kilobytes KiB"
if [ "$kilobytes" -ge $((25000000 / 1024)) ]; then
  echo "The kit must stay under 25 MB." >&2
  exit 1
fi
