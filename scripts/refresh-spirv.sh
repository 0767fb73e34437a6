#!/usr/bin/env bash
# Compiles glsl/ into spirv/, from which the crate builds without the shaderc feature.
# Run it after a change to glsl/, build/ or src/abi.rs, and commit the result. It needs spirv-opt.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# build.rs does the compiling, and only cargo knows which folder it wrote to.
messages=$(cargo check --lib --message-format json-render-diagnostics)
out=$(sed -n '/"build-script-executed"/s|.*"out_dir":"\([^"]*[/\\]ashsift-[0-9a-f]*[/\\]*out\)".*|\1|p' <<<"$messages")
if [[ ! -f $out/spirv/sources.hash ]]; then
    echo "error: cargo did not say where build.rs put the shaders" >&2
    exit 1
fi

rm -f spirv/*.spv
for module in "$out"/spirv/*.spv; do
    # This also validates it.
    spirv-opt --target-env=vulkan1.1 --strip-debug "$module" -o "spirv/$(basename "$module")"
done
cp "$out/spirv/sources.hash" spirv/
echo "spirv/ is up to date"
