#!/usr/bin/env bash
# Sets up what is missing, then builds and runs an example.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

usage() {
    local main
    echo "Usage: scripts/run.sh [EXAMPLE] [ARGS...]"
    echo "The examples, of which nullable_column is the default:"
    for main in "$root"/examples/*/main.rs "$root"/examples/*.rs; do
        [[ ! -f $main ]] || echo "  $(basename "${main%/main.rs}" .rs)"
    done | sort
    printf '  %s\n' with_vulkano with_wgpu
}

target=(--example nullable_column)
if [[ ${1:-} == -h || ${1:-} == --help ]]; then
    usage
    exit
elif [[ -f $root/examples/${1:-}/main.rs || -f $root/examples/${1:-}.rs ]]; then
    target=(--example "$1")
    shift
elif [[ ${1:-} == with_vulkano ]]; then
    target=(--package with_vulkano)
    shift
elif [[ ${1:-} == with_wgpu ]]; then
    target=(--package ashsift-wgpu --example with_wgpu)
    shift
elif [[ ${1:-} =~ ^[[:alnum:]_]+$ && ! -e $1 ]]; then
    # Anything but a bare word is taken for the default example's file.
    { echo "error: there is no example named $1" && usage; } >&2
    exit 2
fi

if ! command -v cargo >/dev/null; then
    echo "error: cargo was not found. Install Rust, or add ~/.cargo/bin to PATH." >&2
    exit 1
fi
if [[ ${target[0]} == --package ]]; then
    "$root/scripts/setup.sh" --validation
    # Their dependencies' features make cargo build the library again, which is much quicker unoptimized.
    export CARGO_PROFILE_DEV_OPT_LEVEL=0
else
    "$root/scripts/setup.sh"
fi
# From the caller's folder, which relative paths in ARGS refer to. The profile is the tests', so
# that dependencies are built once; GPU times don't depend on it.
exec cargo run --manifest-path "$root/Cargo.toml" "${target[@]}" -- "$@"
