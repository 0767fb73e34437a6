#!/usr/bin/env bash
# Installs what ashsift needs besides Rust, if it is missing: the Vulkan loader, lavapipe, a C++
# toolchain and shaderc. docs/install.md explains each, and what to install on other systems.
#
# Usage: scripts/setup.sh [--validation] [PACKAGE...]
#   --validation   also the validation layers, which the tests need
#   PACKAGE        further Debian packages
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

readonly MERGED_DIR=/usr/local/lib/ashsift-shaderc
readonly PKG_CONFIG_DIR=/usr/local/lib/pkgconfig

say() { echo "setup: $*" >&2; }

fail() {
    say "$@"
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "that needs root, and there is no sudo. Run this once as root: $PWD/scripts/setup.sh $arguments"
    fi
}

# Installs those of the packages that are missing.
install_packages() {
    local package missing=()
    for package; do
        # A package that is installed for two architectures has two lines.
        [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    say "installing ${missing[*]}"
    # One unreachable third-party source fails the update, but need not fail the installation.
    as_root apt-get update -qq || say "apt-get update failed; trying the package lists as they are"
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
        -o DPkg::Lock::Timeout=300 -o Dpkg::Use-Pty=0 "${missing[@]}" >"$work/apt.log" || {
        cat "$work/apt.log" >&2
        fail "could not install ${missing[*]}"
    }
}

# Whether the user has pointed shaderc-sys at a library, in which case it looks at no other.
shaderc_is_chosen() { [[ -n ${SHADERC_LIB_DIR:-}${VULKAN_SDK:-} ]]; }

# Whether a program links with the shaderc that pkg-config names, and starts.
shaderc_works() {
    local libraries
    read -ra libraries < <(pkg-config --libs shaderc 2>/dev/null) || return 1
    cat >"$work/probe.cpp" <<'CPP'
extern "C" void* shaderc_compiler_initialize();
int main() { return shaderc_compiler_initialize() ? 0 : 1; }
CPP
    { c++ "$work/probe.cpp" -o "$work/probe" "${libraries[@]}" -pthread && LD_BIND_NOW=1 "$work/probe"; } 2>/dev/null
}

# Debian 12's libshaderc.so has undefined symbols, and its libshaderc_combined.a lacks glslang and
# SPIRV-Tools. This builds a complete archive, where pkg-config finds it first, so that projects
# outside this checkout link too.
merge_shaderc() {
    local system version name
    system=/usr/lib/$(c++ -print-multiarch)
    version=$(pkg-config --modversion "$system/pkgconfig/shaderc.pc")
    say "the system's shaderc does not link; merging its archives into $MERGED_DIR, with $PKG_CONFIG_DIR/shaderc.pc"
    {
        echo "CREATE libshaderc_combined.a"
        for name in shaderc_combined glslang MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV HLSL \
            SPIRV-Tools-opt SPIRV-Tools; do
            # Later releases of glslang have fewer archives.
            [[ ! -f $system/lib$name.a ]] || echo "ADDLIB $system/lib$name.a"
        done
        echo SAVE
    } | (cd "$work" && ar -M)
    cat >"$work/shaderc.pc" <<PC
Name: shaderc
Description: shaderc, glslang and SPIRV-Tools in one archive, merged by ashsift's scripts/setup.sh
Version: $version
Libs: -L$MERGED_DIR -lshaderc_combined -lstdc++
PC
    as_root install -D --mode=644 --target-directory="$MERGED_DIR" "$work/libshaderc_combined.a"
    as_root install -D --mode=644 --target-directory="$PKG_CONFIG_DIR" "$work/shaderc.pc"
    shaderc_works || fail "shaderc still does not link, with: $(pkg-config --libs shaderc). See docs/install.md."
}

# shaderc-sys remembers the library that an earlier build found.
forget_old_shaderc() {
    if [[ -d ${CARGO_TARGET_DIR:-target} ]] && command -v cargo >/dev/null; then
        cargo clean --quiet --package shaderc-sys
        cargo clean --quiet --package shaderc-sys --release
    fi
}

set_up_debian() {
    local packages=(g++ pkg-config libvulkan1 mesa-vulkan-drivers "$@")
    if shaderc_is_chosen || shaderc_works; then
        install_packages "${packages[@]}"
    elif grep -qE '^(VERSION|UBUNTU)_CODENAME="?(bullseye|focal|jammy)' /etc/os-release; then
        # These have no package of shaderc, so shaderc-sys builds it from source.
        install_packages "${packages[@]}" cmake git make python3
    else
        install_packages "${packages[@]}" libshaderc-dev glslang-dev spirv-tools
        shaderc_works || merge_shaderc
        forget_old_shaderc
    fi
}

# Only shaderc is checked, because ashsift's own errors name a missing loader, driver or layer.
advise_other_system() {
    if shaderc_is_chosen || shaderc_works; then return; fi
    fail "packages are installed only on Debian and Ubuntu. Here, install these and run this again:
  a C++ compiler, pkg-config, shaderc, the Vulkan loader, a Vulkan driver (lavapipe needs no GPU)
  and, for the tests, the Vulkan validation layers.
  Fedora:          gcc-c++ pkgconf libshaderc-devel vulkan-loader mesa-vulkan-drivers vulkan-validation-layers
  Arch:            gcc pkgconf shaderc vulkan-icd-loader vulkan-swrast vulkan-validation-layers
  macOS, Windows:  the Vulkan SDK, with VULKAN_SDK set"
}

arguments=$*
extra=()
for argument; do
    case $argument in
    --validation) extra+=(vulkan-validationlayers) ;;
    -*) fail "usage: scripts/setup.sh [--validation] [PACKAGE...]" ;;
    *) extra+=("$argument") ;;
    esac
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if command -v apt-get >/dev/null && command -v dpkg-query >/dev/null; then
    set_up_debian "${extra[@]}"
else
    advise_other_system
fi
