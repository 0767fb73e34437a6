#!/usr/bin/env bash
# Prints the path of a driver manifest for SwiftShader, to put in VK_ICD_FILENAMES. The first time,
# it unpacks the driver from Debian's chromium-common into target/, and installs nothing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

folder=$PWD/target/swiftshader
manifest=$folder/vk_swiftshader_icd.json

if [[ ! -f $manifest ]]; then
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    # Package lists of its own need no root, and are never too old to name the current version.
    mkdir -p "$work/lists/partial"
    apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work" -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update >&2 || true
    if ! (cd "$work" && "${apt[@]}" download chromium-common >&2); then
        echo "error: cannot download chromium-common, which Debian has and Ubuntu does not." >&2
        echo "Put Chromium's vk_swiftshader_icd.json and libvk_swiftshader.so in $folder." >&2
        exit 1
    fi
    dpkg-deb --extract "$work"/chromium-common_*.deb "$work/files"
    mkdir -p "$folder"
    # The manifest goes last, because it marks the folder as complete.
    cp "$work"/files/usr/lib/chromium/{libvk_swiftshader.so,vk_swiftshader_icd.json} "$folder"
fi
echo "$manifest"
