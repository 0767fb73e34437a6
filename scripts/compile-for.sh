#!/usr/bin/env bash
# Has the compilers of GPUs that are not here compile every pipeline, and fails on a spill. Every
# module must also pass spirv-val and translate to Metal. Nothing runs.
#
# Usage: scripts/compile-for.sh [GPU...], by default all of them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Mesa's driver, its shim, and the variable that tells the shim which GPU to be.
declare -rA GPUS=(
    [vega]="radeon amdgpu AMDGPU_GPU_ID=vega10"
    [rdna2]="radeon amdgpu AMDGPU_GPU_ID=navi21"
    [rdna3]="radeon amdgpu AMDGPU_GPU_ID=navi31"
    [adreno740]="freedreno freedreno FD_GPU_ID=740"
    [m1]="asahi asahi"
    [ampere]="nouveau nouveau NOUVEAU_CHIPSET=174"
)

compile_for() {
    local driver shim choice libraries=$mesa/usr/lib/x86_64-linux-gnu
    read -r driver shim choice <<<"${GPUS[$1]}"
    mkdir "$modules/$1"
    # These drivers need their own C library, and so its loader.
    env ${choice:+"$choice"} MESA_SHADER_CACHE_DISABLE=true "VK_DRIVER_FILES=$mesa/usr/share/vulkan/icd.d/${driver}_icd.json" \
        "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" --preload "$libraries/lib${shim}_noop_drm_shim.so" \
        "$harness" --save "$modules/$1"
}

(($# > 0)) || set -- "${!GPUS[@]}"
for gpu; do
    [[ -v GPUS[$gpu] ]] || { echo "error: there is no GPU $gpu. There are: ${!GPUS[*]}" >&2 && exit 2; }
done
scripts/setup.sh spirv-tools spirv-cross
mesa=$(scripts/fetch.sh mesa)
harness=$(cargo test --test portability --no-run --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\)".*/\1/p')
modules=$(mktemp -d)
trap 'rm -rf "$modules"' EXIT

compilers=() status=0
for gpu; do
    compile_for "$gpu" &
    compilers+=($!)
done
for compiler in "${compilers[@]}"; do wait "$compiler" || status=1; done

# The stored modules, and those that were patched or generated for the first GPU.
for module in spirv/*.spv "$modules/$1"/*.spv; do
    if ! spirv-val --target-env vulkan1.1 "$module" || ! spirv-cross --msl --msl-version 20300 "$module" >/dev/null; then
        echo "error: $(basename "$module") is invalid, or does not translate to Metal" >&2
        status=1
    fi
done
exit $status
