#!/usr/bin/env bash
# Times ashsift and CUB on this machine's NVIDIA GPU, and prints the ratios. It needs nvcc.
#
# Usage: benches/cub/compare.sh [SIZES] [FOLDER]
#
# SIZES is as for the benchmark's --sizes. Both JSON files go to FOLDER, and for several sizes a
# chart. To use a benchmark executable that was built elsewhere, name it in ASHSIFT_BENCH.
set -euo pipefail

sizes=${1:-16,20,24,28}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${2:-$here/../../target/cub}"
out=$(cd "${2:-$here/../../target/cub}" && pwd)

if ! command -v nvcc >/dev/null; then
    echo "nvcc was not found: install the CUDA toolkit, or run 'cargo bench --bench throughput' for ashsift alone" >&2
    exit 1
fi
if [ ! -x "$out/cub-throughput" ] || [ -n "$(find "$here" -name '*.cu*' -newer "$out/cub-throughput")" ]; then
    nvcc -O3 -std=c++17 -Werror all-warnings -arch=native -o "$out/cub-throughput" "$here/throughput.cu"
fi

if [ -n "${ASHSIFT_BENCH:-}" ]; then
    "$ASHSIFT_BENCH" --sizes "$sizes" --json "$out/ashsift.json"
else
    cargo bench --manifest-path "$here/../../Cargo.toml" --bench throughput -- --sizes "$sizes" --json "$out/ashsift.json"
fi
"$out/cub-throughput" "$sizes" >"$out/cub.json"
echo
python3 "$here/ratios.py" "$out/ashsift.json" "$out/cub.json"
if [[ $sizes == *,* ]]; then
    python3 -B "$here/chart.py" "$out/ashsift.json" "$out/cub.json" >"$out/chart.svg"
fi
