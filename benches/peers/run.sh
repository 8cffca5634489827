#!/usr/bin/env bash
# Times shproj beside numpy, ducc0, pyshtools, OpenEXR and cmgen, and installs them first.
# Usage: run.sh [THREADS [SECTION...]]. Inputs are kept in target/peers, and take about 5 GB.
set -euo pipefail
cd "$(dirname "$0")/../.."
source tests/debian.sh

{ command -v cmgen && [ -x /usr/bin/time ]; } >/dev/null || install_packages libfilament-tools time
python_tools target/peers/venv numpy ducc0 pyshtools OpenEXR OpenImageIO imagecodecs zstandard maturin
cargo build --locked --release
rm -rf target/wheels
target/peers/venv/bin/maturin build --quiet --release
python_tools target/peers/venv --force-reinstall --no-deps target/wheels/*.whl
speed=$(cargo bench --locked --no-run 2>&1 | sed -n 's/.*Executable .*(\(.*speed-.*\))/\1/p')

threads=${1:-$(nproc)}
# A pinned OpenBLAS kernel would slow numpy.
unset OPENBLAS_CORETYPE OPENBLAS_L2_SIZE
OPENBLAS_NUM_THREADS=$threads RAYON_NUM_THREADS=$threads taskset -c "0-$((threads - 1))" \
  target/peers/venv/bin/python -B benches/peers/compare.py target/release/shproj "$speed" target/peers "${@:2}"
