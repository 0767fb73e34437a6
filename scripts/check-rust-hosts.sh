#!/usr/bin/env bash
# Runs the wgpu adapter's tests, the program of its manual, and its benchmark at a small size.
# The examples for wgpu and vulkano check themselves, through scripts/run.sh.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

scripts/setup.sh --validation
# As in scripts/run.sh, so that with_wgpu shares this build.
export CARGO_PROFILE_DEV_OPT_LEVEL=0
cargo test --locked --package ashsift-wgpu
cargo test --locked --package ashsift-wgpu --bench beside_lampshade -- 12
