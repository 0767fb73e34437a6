#!/usr/bin/env bash
# Sets up what is missing, the validation layers included, then runs every test.
#
# Usage: scripts/test.sh [ARGS...], where ARGS go to `cargo test`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

if ! command -v cargo >/dev/null; then
    echo "error: cargo was not found. Install Rust, or add ~/.cargo/bin to PATH." >&2
    exit 1
fi
scripts/setup.sh --validation
exec cargo test-library --config "target.'cfg(target_os = \"linux\")'.runner = 'scripts/spread-tests.sh'" "$@"
