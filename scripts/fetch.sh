#!/usr/bin/env bash
# Prints the folder that holds a set of drivers or tools. The first time, it unpacks them into
# target/. It installs nothing, and needs no root.
#
# Usage: scripts/fetch.sh swiftshader|mesa|lavapipe|rust|vma
#   swiftshader  Chromium's CPU driver, from Debian
#   mesa         Mesa's drivers for real GPUs, with shims that stand in for their kernels, from trixie-backports
#   lavapipe     a current lavapipe and validation layer, from conda-forge
#   rust         a compiler with the standard library for Windows, macOS and Android, from conda-forge
#   vma          the Vulkan Memory Allocator's header, from conda-forge
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# conda-forge has every target's standard library for this one.
readonly RUST=1.93.1

fail() {
    echo "error: $*" >&2
    exit 1
}

# Package lists of its own are never too old to name the current version.
own_apt() {
    mkdir -p "$work"/{lists,archives}/partial
    apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)" "$@"
}

from_conda_forge() {
    command -v micromamba >/dev/null || fail "$name comes from conda-forge, which needs micromamba"
    micromamba create --quiet --yes --root-prefix "$work" --always-copy --prefix "$folder" \
        --override-channels --channel conda-forge "$@"
}

fetch_swiftshader() {
    own_apt update || true
    (cd "$work" && own_apt download chromium-common) || fail "cannot download chromium-common, which Debian has and Ubuntu does not"
    dpkg-deb --extract "$work"/chromium-common_*.deb "$work/files"
    install -D --target-directory="$folder" "$work"/files/usr/lib/chromium/{libvk_swiftshader.so,vk_swiftshader_icd.json}
}

# With all that they need, down to the C library.
fetch_mesa() {
    local suite package mirror
    # shellcheck disable=SC2016 # apt fills it in.
    mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m1 '/debian/$') || fail "apt knows no mirror of Debian"
    for suite in trixie trixie-backports; do
        echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$work/sources.list"
    touch "$work/status"
    local trixie=(-o "Dir::State::status=$work/status" -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-)
    own_apt "${trixie[@]}" update
    own_apt "${trixie[@]}" install --download-only --no-install-recommends --target-release trixie-backports \
        mesa-vulkan-drivers mesa-drm-shim
    mkdir -p "$folder"
    for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$folder"; done
}

fetch_lavapipe() {
    # When they check bounds, 1.4.328 and 1.4.341 can crash in a submission that follows a wait.
    from_conda_forge "mesa-lavapipe>=26" vulkan-validation-layers=1.4.313
    sed -i "s|\"libVkLayer|\"$folder/lib/libVkLayer|" "$folder"/share/vulkan/explicit_layer.d/*.json
}

fetch_rust() {
    from_conda_forge --no-deps {rust,rust-std-{x86_64-unknown-linux-gnu,x86_64-pc-windows-msvc}}=$RUST \
        rust-std-{aarch64-apple-darwin,aarch64-linux-android}=$RUST
}

fetch_vma() {
    from_conda_forge --no-deps "vulkan-memory-allocator=3"
}

name=${1:-}
declare -F "fetch_$name" >/dev/null || fail "usage: scripts/fetch.sh swiftshader|mesa|lavapipe|rust|vma"
folder=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-target}/fetched/$name")
if [[ ! -f $folder/complete ]]; then
    work=$(mktemp -d)
    trap 'status=$?; rm -rf "$work"; ((status == 0)) || echo "error: could not fetch $name" >&2' EXIT
    rm -rf "$folder"
    "fetch_$name" >&2
    touch "$folder/complete"
fi
echo "$folder"
