#!/usr/bin/env bash
# Builds the C interface, and installs its headers, libraries, ashsift.pc and CMake package.
#
# Usage: scripts/install-c.sh PREFIX [CARGO ARGS...]
#   --no-default-features   leaves out shaderc, and with it kernels in GLSL
#   --profile NAME          builds with that profile of cargo's, such as dev, in place of release
#   DESTDIR                 stages the files below another root, for packagers
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
    echo "error: $*" >&2
    exit 1
}

[[ ${1:-} && $1 != -* ]] || fail "usage: scripts/install-c.sh PREFIX [CARGO ARGS...]"
[[ $(uname) == Linux ]] || fail "this installs on Linux only; docs/c.md says how to build elsewhere"
command -v cargo >/dev/null || fail "cargo was not found. Install Rust, or add ~/.cargo/bin to PATH."
prefix=$(realpath --canonicalize-missing --no-symlinks "$1")
lib=${DESTDIR:-}$prefix/lib
shift
mkdir -p "$lib"
[[ -w $lib ]] || fail "cannot write to $lib"
[[ " $* " == *" --no-default-features "* ]] || "$root/scripts/setup.sh"

version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")
# Before 1.0, a minor version may break the ABI.
if [[ $version == 0.* ]]; then abi=${version%.*}; else abi=${version%%.*}; fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
profile=(--release)
[[ " $* " != *" --profile"* ]] || profile=()
cargo rustc --manifest-path "$root/bindings/c/Cargo.toml" --crate-type staticlib,cdylib "${profile[@]}" "$@" \
    --message-format json-render-diagnostics -- --print native-static-libs -C "link-arg=-Wl,-soname,libashsift.so.$abi" \
    2>&1 >"$work/built.json" | tee "$work/log" >&2
archive=$(grep -o '"[^"]*/libashsift_c\.a"' "$work/built.json" | tail -1 | tr -d '"')
# What the archive needs besides. A shaderc that pkg-config found is not inside it.
needed=$(sed -n 's/.*native-static-libs: //p' "$work/log" | tail -1)
[[ $needed != *-lshaderc* ]] || needed="$(pkg-config --libs-only-L shaderc 2>/dev/null || true) $needed"
read -ra needed <<<"$needed"

# Usage: fill_in TEMPLATE FOLDER
fill_in() {
    local text
    text=$(<"$root/bindings/c/package/$1.in")
    text=${text//@VERSION@/$version}
    text=${text//@ABI@/$abi}
    text=${text//@NEEDED@/${needed[*]}}
    install -D --mode=644 <(printf '%s\n' "${text//@PREFIX@/"${prefix// /\\ }"}") "$2/$1"
}

install -D --mode=644 --target-directory="${DESTDIR:-}$prefix/include/ashsift" "$root"/bindings/c/include/*
install --mode=644 "$archive" "$lib/libashsift.a"
install --mode=755 "${archive%.a}.so" "$lib/libashsift.so.$version"
ln -sf "libashsift.so.$version" "$lib/libashsift.so.$abi"
ln -sf "libashsift.so.$version" "$lib/libashsift.so"
fill_in ashsift.pc "$lib/pkgconfig"
fill_in ashsift-config.cmake "$lib/cmake/ashsift"
fill_in ashsift-config-version.cmake "$lib/cmake/ashsift"
echo "Installed ashsift $version in ${DESTDIR:-}$prefix"
