#!/usr/bin/env bash
# Compiles glsl/ into spirv/, from which the crate builds without the shaderc feature.
# Run it after a change to glsl/ or src/abi.rs, and commit the result.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# build.rs does the compiling, and only cargo knows which folder it wrote to.
messages=$(cargo check --lib --message-format json-render-diagnostics)
out=$(sed -n '/"build-script-executed"/s|.*"out_dir":"\([^"]*[/\\]ashsift-[0-9a-f]*[/\\]*out\)".*|\1|p' <<<"$messages")
if [[ ! -f $out/sources.hash ]]; then
    echo "error: cargo did not say where build.rs put the shaders" >&2
    exit 1
fi

# By the sources' names, because that folder keeps the SPIR-V of shaders that have been deleted.
rm -f spirv/*.spv
for source in glsl/*.comp; do
    cp "$out/$(basename "$source" .comp).spv" spirv/
done
cp "$out/sources.hash" spirv/
echo "spirv/ is up to date"
